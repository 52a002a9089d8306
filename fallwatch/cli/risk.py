"""Commands that train and measure the fall-risk models."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from risk.training.cohorts import Case

_cohorts = click.argument("cohorts", type=click.Path(exists=True, file_okay=False, path_type=Path))


def _load(folder: Path) -> "list[Case]":
    from risk.training import cohorts

    try:
        return cohorts.load(folder)
    except OSError as error:
        raise click.ClickException(f"{error.filename} cannot be read: {error.strerror}.") from error
    except (KeyError, ValueError) as error:
        raise click.ClickException(f"A cohort in {folder} has a missing column or a wrong value: {error}") from error


@click.group()
def risk() -> None:
    """Train and measure the fall-risk models."""


@risk.command()
@_cohorts
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def evaluate(cohorts: Path, as_json: bool) -> None:
    """Cross-validate each model on the cohorts in a folder, grouped by subject."""
    from tabulate import tabulate

    from risk.inference import shipped
    from risk.training import evaluation

    cases = _load(cohorts)
    figures, nhanes = evaluation.cross_validate(cases), evaluation.on_nhanes(cases, shipped.load())
    if as_json:
        click.echo(json.dumps({"models": [row._asdict() for row in figures], "nhanes": nhanes}))
        return
    for cohort, subjects in {row.cohort: row.subjects for row in figures}.items():
        rows = [
            (r.model, f"{r.auc:.2f} ({r.auc_low:.2f}-{r.auc_high:.2f})", f"{r.sensitivity:.0%}", f"{r.specificity:.0%}")
            for r in figures
            if r.cohort == cohort
        ]
        click.echo(f"{cohort}: {subjects:,} people, against {evaluation.target_of(cohort)}\n")
        click.echo(tabulate(rows, ["Model", "AUC (95%)", "Sensitivity", "Specificity"], "github") + "\n")
    click.echo(
        "Sensitivity and specificity are for Moderate or worse. Where past falls are the target, fall history "
        "cannot be a model.\nThe shipped model on NHANES: {high_share:.1%} High; mean score "
        "{mean_with_falling_problems:.0f} with falling problems and {mean_without:.0f} without; vital signs Moderate "
        "or worse in {vitals_moderate_or_worse_share:.1%}, Emergency in {vitals_emergency_share:.1%}.".format(**nhanes)
    )


@risk.command()
@_cohorts
@click.argument("output", type=click.Path(dir_okay=False, writable=True, path_type=Path))
def train(cohorts: Path, output: Path) -> None:
    """Train the belief network and the forest, and write them to a JSON file."""
    from risk.inference import shipped
    from risk.training import recipe

    shipped.save(recipe.fit(_load(cohorts)), output)


COMMANDS = [risk]
