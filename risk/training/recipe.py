"""Trains both models from the open cohorts."""

import random
from collections.abc import Sequence
from dataclasses import replace

from risk.inference import fuzzy
from risk.inference.dbn import Network
from risk.inference.shipped import Model
from risk.training import forest, network
from risk.training.cohorts import Case

_PARTNERS = 5


def paired(cases: Sequence[Case], seed: int = 0) -> list[Case]:
    """Synthetic people: each Morse patient with the activity of strangers who match only in having fallen or not.

    No open cohort has both. Matching on the Morse score, as the method's authors did, would hand over the label.
    """
    draw = random.Random(seed)
    active = {fell: [c for c in cases if c.inputs.minutes and c.has_fallen == fell] for fell in (False, True)}
    return [
        replace(patient, inputs=replace(partner.inputs, signs=patient.inputs.signs))
        for patient in cases
        if patient.morse is not None
        for partner in draw.choices(active[patient.has_fallen], k=_PARTNERS)
    ]


def examples(cases: Sequence[Case], net: Network) -> list[forest.Example]:
    return [
        forest.Example(c.subject, fuzzy.judge(c.inputs.signs).level, net.band(float(net.output(c.features))), c.morse)
        for c in cases
        if c.morse is not None
    ]


def fit(cases: Sequence[Case], seed: int = 0) -> Model:
    net = network.fit([case for case in cases if case.inputs.minutes], seed)
    return Model(net, forest.fit(examples(paired(cases, seed), net), seed))
