"""Cross-validates every model beside a logistic baseline and fall history alone, with no subject on both sides."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from risk.inference import formula, fusion, fuzzy
from risk.inference.bands import Band, Level
from risk.inference.shipped import Model
from risk.training import recipe
from risk.training.cohorts import INTENSIVE_CARE, NHANES, Case

FOLDS = 5
PAIRED = "Synthetic pairs"
_DRAWS = 200
_SIGNS = ("systolic", "diastolic", "pulse_pressure", "heart_rate", "spo2")


class Guess(NamedTuple):
    rank: float
    flagged: bool
    """Moderate or worse."""


class Figures(NamedTuple):
    cohort: str
    model: str
    subjects: int
    auc: float
    auc_low: float
    auc_high: float
    sensitivity: float
    specificity: float


def _is_positive(case: Case) -> bool:
    return case.has_fallen if case.morse is None else case.morse is Band.HIGH


def _guesses(case: Case, model: Model) -> Iterator[tuple[str, Guess]]:
    result = formula.score(case.inputs, model)
    if case.morse is not None:
        yield "Fall history alone", Guess(case.has_fallen, case.has_fallen)
    if result.vitals is not None:
        yield "Fuzzy vitals", Guess(fuzzy.judge(case.inputs.signs).severity, result.vitals >= Level.MODERATE)
    if result.activity is not None:
        for name, shown in (("Belief network", case), ("Belief network, no history", case.without_history)):
            output = float(model.network.output(shown.features))
            yield name, Guess(output, model.network.band(output) > Band.LOW)
    if result.vitals is not None and result.activity is not None and result.value is not None:
        bands: dict[str, int] = {
            name: join(result.vitals, result.activity) for name, join in fusion.COMPARATORS.items()
        }
        bands["Random forest"] = model.table[result.vitals][result.activity]
        yield from ((name, Guess(band, band > Band.LOW)) for name, band in bands.items())
        yield "Score, 0-100", Guess(result.value, Band.of_score(result.value) > Band.LOW)


def _baseline(known: Sequence[Case], unseen: Sequence[Case]) -> list[Guess]:
    """On the same inputs as the models, and from the same cohort alone."""

    def columns(case: Case) -> list[float]:
        signs = case.inputs.signs
        return [*(signs[name].middle if name in signs else np.nan for name in _SIGNS), *case.features]

    steps = SimpleImputer(keep_empty_features=True), StandardScaler(), LogisticRegression(class_weight="balanced")
    logistic = make_pipeline(*steps).fit(list(map(columns, known)), list(map(_is_positive, known)))
    return [Guess(chance, chance >= 0.5) for chance in logistic.predict_proba(list(map(columns, unseen)))[:, 1]]


def splits(cases: Sequence[Case], seed: int) -> Iterator[tuple[list[Case], list[Case]]]:
    strata = [f"{case.cohort} {_is_positive(case)}" for case in cases]
    subjects = [f"{case.cohort} {case.subject}" for case in cases]
    for known, unseen in StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed).split(strata, strata, subjects):
        yield [cases[i] for i in known], [cases[i] for i in unseen]


def _by_cohort(cases: Sequence[Case], seed: int) -> dict[str, list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.cohort].append(case)
    return {**groups, PAIRED: recipe.paired(cases, seed)}


def _figures(cohort: str, model: str, rows: Sequence[tuple[Case, Guess]], seed: int) -> Figures:
    """The interval comes from drawing subjects again, with replacement."""
    truth = np.array([_is_positive(case) for case, _ in rows])
    ranks, flagged = np.array([float(g.rank) for _, g in rows]), np.array([g.flagged for _, g in rows])
    subjects, whose = np.unique([case.subject for case, _ in rows], return_inverse=True)
    draws = np.random.default_rng(seed).multinomial(len(subjects), np.full(len(subjects), 1 / len(subjects)), _DRAWS)
    low, high = np.percentile([roc_auc_score(truth, ranks, sample_weight=d[whose]) for d in draws], (2.5, 97.5))
    auc = roc_auc_score(truth, ranks)
    return Figures(cohort, model, len(subjects), auc, low, high, flagged[truth].mean(), (~flagged[~truth]).mean())


def cross_validate(cases: Sequence[Case], seed: int = 0) -> list[Figures]:
    rows: dict[tuple[str, str], list[tuple[Case, Guess]]] = defaultdict(list)
    for known, unseen in splits(cases, seed):
        model, known_groups = recipe.fit(known, seed), _by_cohort(known, seed)
        for cohort, group in _by_cohort(unseen, seed).items():
            for case, baseline in zip(group, _baseline(known_groups[cohort], group), strict=True):
                for name, guess in (*_guesses(case, model), ("Logistic baseline", baseline)):
                    rows[cohort, name].append((case, guess))
    return [_figures(cohort, name, found, seed) for (cohort, name), found in rows.items()]


def target_of(cohort: str) -> str:
    return "Morse over 45" if cohort in (INTENSIVE_CARE, PAIRED) else "past falls"


def on_nhanes(cases: Sequence[Case], model: Model) -> dict[str, float]:
    """Whether the defaults leave most older people alone."""
    people = [case for case in cases if case.cohort == NHANES]
    results = [formula.score(case.inputs, model) for case in people]
    scores, fell = np.array([r.value for r in results]), np.array([case.has_fallen for case in people])
    return {
        "high_share": float(np.mean(scores >= Band.HIGH.scores[0])),
        "vitals_moderate_or_worse_share": float(np.mean([(r.vitals or 0) >= Level.MODERATE for r in results])),
        "vitals_emergency_share": float(np.mean([r.vitals is Level.EMERGENCY for r in results])),
        "mean_with_falling_problems": float(scores[fell].mean()),
        "mean_without": float(scores[~fell].mean()),
    }
