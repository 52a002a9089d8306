"""Tries a forest on a home's own Morse assessments. As a program, it reads examples and writes its finding, in JSON."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from sklearn.metrics import recall_score
from sklearn.model_selection import GroupKFold

from risk.inference import shipped
from risk.training import forest

_FOLDS = 5
_MARGIN = 0.03


def compare(examples: Sequence[forest.Example]) -> dict[str, Any]:
    """By balanced accuracy, on residents whom each forest has not seen."""
    truth, guessed = [], []
    for known, unseen in GroupKFold(_FOLDS).split(examples, groups=[e.subject for e in examples]):
        table = forest.fit([examples[i] for i in known])
        truth += [examples[i].morse for i in unseen]
        guessed += [table[examples[i].vitals][examples[i].activity] for i in unseen]
    as_shipped = [shipped.load().table[e.vitals][e.activity] for e in examples]
    bands = sorted(set(truth))
    own = recall_score(truth, guessed, labels=bands, average="macro")
    theirs = recall_score([e.morse for e in examples], as_shipped, labels=bands, average="macro")
    return {
        "cells": forest.fit(examples),
        "own_accuracy": own,
        "shipped_accuracy": theirs,
        "adopted": bool(own >= theirs + _MARGIN),
    }


if __name__ == "__main__":
    print(json.dumps(compare([forest.Example(*row) for row in json.load(sys.stdin)])))
