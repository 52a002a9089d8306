"""Commands that need no database."""

import json
import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from vision.detector import Detector

_PATH = click.Path(path_type=Path, readable=False)
_heads_option = click.option("--heads", type=_PATH, help="Trained heads to use instead of the shipped ones.")


def _detector(heads: Path | None) -> "Detector":
    from vision.detector import SHIPPED_HEADS, Detector

    return Detector(heads or SHIPPED_HEADS)


def _in_words(result: dict[str, Any]) -> str:
    findings = [
        f"{alert['kind'].replace('_', ' ')} at {alert['down_at_s']:.1f} s, alert at {alert['alert_at_s']:.1f} s"
        + (" (after the end)" if alert["after_end"] else "")
        for alert in result.get("alerts", [])
    ]
    if result.get("blind_s"):
        findings.append(f"COULD NOT SEE for {result['blind_s']:.1f} s of {result['duration_s']:.1f} s")
    if "error" in result:
        findings.append(result["error"])
    return f"{result['video']}: {'; '.join(findings) or 'no alert'}"


def _annotated_paths(videos: tuple[str, ...], folder: Path | None) -> list[Path | None]:
    if folder is None:
        return [None] * len(videos)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise click.ClickException(f"The folder {folder} cannot be made: {error.strerror}.") from error
    stems = [Path(video).stem for video in videos]
    names = (stem if stems.count(stem) == 1 else f"{stem}-{number}" for number, stem in enumerate(stems, 1))
    paths: list[Path | None] = [(folder / f"{name}.annotated.mp4").resolve() for name in names]
    if set(paths) & {Path(video).resolve() for video in videos}:
        raise click.ClickException("An annotated video would overwrite one of the inputs. Name another folder.")
    return paths


@click.command()
@click.argument("videos", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each video.")
@click.option("--annotate", "folder", type=_PATH, metavar="FOLDER", help="Write NAME.annotated.mp4 here.")
@_heads_option
def detect(videos: tuple[str, ...], as_json: bool, folder: Path | None, heads: Path | None) -> None:
    """Run the live pipeline on video files, at default settings."""
    from vision.analysis import analyse

    detector, failed = _detector(heads), False
    for video, annotated_path in zip(videos, _annotated_paths(videos, folder), strict=True):
        result = {"video": video} | analyse(Path(video), detector, annotated_path=annotated_path).summary()
        click.echo(json.dumps(result) if as_json else _in_words(result))
        failed |= "error" in result
    raise SystemExit(int(failed))


@click.command()
@click.argument("clips_csv", type=_PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@_heads_option
def evaluate(clips_csv: Path, as_json: bool, heads: Path | None) -> None:
    """Measure accuracy on labelled clips."""
    from tqdm.contrib.concurrent import thread_map

    from vision.evaluation import clips, report, scoring

    labelled, detector = clips.read(clips_csv), _detector(heads)
    outcomes = thread_map(
        lambda clip: scoring.score_clip(clip, detector), labelled, max_workers=os.cpu_count(), disable=None, unit="clip"
    )
    click.echo(json.dumps(report.as_data(outcomes)) if as_json else report.as_text(outcomes))
    raise SystemExit(int(any(outcome.analysis.error for outcome in outcomes)))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--output", type=_PATH, help="Where to write the heads. By default, over the shipped ones.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=4, show_default=True)
@click.option("--heads", type=click.IntRange(1), default=2, show_default=True, help="How many to train and average.")
@click.option(
    "--scale", type=click.FloatRange(0, 10, min_open=True), default=1.0, help="Multiplies the number of pictures."
)
def train(data: Path, output: Path | None, seed: int, epochs: int, heads: int, scale: float) -> None:
    """Rebuild the detector's heads from a data folder."""
    if not (find_spec("torch") and find_spec("transformers")):
        raise click.ClickException(
            "Training needs the train extra. In the clone, run: .venv/bin/pip install -e '.[train]'"
        )
    from vision.detector import SHIPPED_HEADS
    from vision.training.train import train as run

    output = output or SHIPPED_HEADS
    if not output.parent.is_dir():
        raise click.ClickException(f"There is no folder {output.parent}.")
    run(data, output, seed=seed, epochs=epochs, heads=heads, scale=scale)
    click.echo(f"Wrote {output}")


COMMANDS = [detect, evaluate, train]
