"""The random-forest meta-model. With two inputs of five and three steps, all that it learns is a table."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.isotonic import isotonic_regression

from risk.inference.bands import Band, Level
from risk.inference.dbn import Floats
from risk.inference.fusion import ACTIVITY_WEIGHTS, VITALS_WEIGHTS, Table

_SHAPE = (len(Level), len(Band))
_LEAST = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 1], [1, 1, 2], [2, 2, 2]])
"""Whatever the data say, one High is never Low, and two Highs or an Emergency are High."""


class Example(NamedTuple):
    subject: str
    vitals: int
    activity: int
    morse: int


def votes(examples: Sequence[Example], seed: int = 0) -> Floats:
    """Each Morse band weighs the same, since most patients in the open data are High."""
    forest = RandomForestClassifier(100, max_depth=10, min_samples_split=4, class_weight="balanced", random_state=seed)
    forest.fit(
        [(VITALS_WEIGHTS[e.vitals], ACTIVITY_WEIGHTS[e.activity]) for e in examples], [e.morse for e in examples]
    )
    return np.asarray(forest.predict(list(product(VITALS_WEIGHTS, ACTIVITY_WEIGHTS))), float).reshape(_SHAPE)


def _nearest_rising(cells: Floats, weights: Floats) -> Floats:
    """Isotonic regression along both axes, by Dykstra's method, so that a thinly filled cell gives way."""
    corrections = [np.zeros(_SHAPE[::-1]), np.zeros(_SHAPE)]
    for turn in range(60):
        cells, weights = cells.T + corrections[turn % 2], weights.T
        fitted = np.array([isotonic_regression(row, sample_weight=w) for row, w in zip(cells, weights, strict=True)])
        corrections[turn % 2], cells = cells - fitted, fitted
    return cells


def fit(examples: Sequence[Example], seed: int = 0) -> Table:
    counts = np.ones(_SHAPE)
    np.add.at(counts, ([e.vitals for e in examples], [e.activity for e in examples]), 1)
    cells = np.maximum(_nearest_rising(votes(examples, seed), counts).round(), _LEAST)
    cells[Level.NORMAL, Band.LOW] = Band.LOW
    table: Table = np.maximum.accumulate(np.maximum.accumulate(cells, 0), 1).astype(int).tolist()
    return table
