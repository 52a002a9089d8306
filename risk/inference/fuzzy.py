"""Fuzzy inference over vital signs. The memberships and rules are in rules.toml.

Every membership only grows away from the normal range, and rules combine by minimum and maximum,
so a worse reading can never give a milder level.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from core import translation
from core.translation import gettext as _
from risk.inference import labels
from risk.inference.bands import Level

RULES_FILE = Path(__file__).with_name("rules.toml")
_HOLDS = 0.5


class Range(NamedTuple):
    """One sign over a day. Only a device that reads all day long has `low` and `high` inside the extremes."""

    lowest: float
    low: float
    middle: float
    high: float
    highest: float

    @classmethod
    def at(cls, value: float) -> "Range":
        return cls(value, value, value, value, value)


class Sign(NamedTuple):
    name: str
    unit: str
    axis: tuple[int, int]

    @property
    def label(self) -> str:
        """As it is written in the middle of a sentence."""
        return _(labels.SIGNS[self.name])

    def amount(self, value: float) -> str:
        return translation.number(round(value, 1), "g") + " " * self.unit.isalpha() + self.unit


@dataclass(frozen=True)
class Term:
    """A fuzzy set, such as “pulse fast”: the readings of one sign from a cut-off outwards."""

    name: str
    sign: str
    side: str
    at: float
    width: float
    topic: str

    def __str__(self) -> str:
        return _(labels.TERMS[self.name][0])

    @property
    def word(self) -> str:
        return _(labels.TERMS[self.name][1])

    @property
    def limit(self) -> str:
        amount = SIGNS[self.sign].amount(self.at)
        return (
            _("%(amount)s or less") % {"amount": amount}
            if self.side == "low"
            else _("%(amount)s or more") % {"amount": amount}
        )

    def beyond(self, value: float) -> float:
        return self.at - value if self.side == "low" else value - self.at

    def membership(self, value: float) -> float:
        return min(max(_HOLDS + self.beyond(value) / self.width, 0.0), 1.0)

    def reaches(self, values: Range) -> bool:
        """Whether the day's most extreme reading belongs to the term at all."""
        return self.beyond(values.lowest if self.side == "low" else values.highest) > -_HOLDS * self.width

    def pick(self, values: Range, level: Level) -> float:
        """An emergency is judged on the extremes, so it cannot be averaged away."""
        if level is Level.EMERGENCY:
            return values.lowest if self.side == "low" else values.highest
        return values.low if self.side == "low" else values.high


class Rule(NamedTuple):
    level: Level
    terms: tuple[str, ...]


class Finding(NamedTuple):
    """A term that holds for a day's readings, with the level of the rule that it set off."""

    level: Level
    term: Term
    values: Range

    @property
    def value(self) -> float:
        return self.term.pick(self.values, self.level)

    @property
    def extent(self) -> Literal["often", "extreme", "typical"]:
        """Whether the value was passed many times, was the day's worst, or was its middle reading too."""
        if self.value != (self.values.lowest if self.term.side == "low" else self.values.highest):
            return "often"
        return "typical" if self.value == self.values.middle else "extreme"


class Verdict(NamedTuple):
    level: Level
    severity: float
    """From 0 to 1."""
    findings: list[Finding]
    """The worst first, and one for each side of a sign."""


_DATA = tomllib.loads(RULES_FILE.read_text("utf-8"))
SIGNS = {name: Sign(name, **fields) for name, fields in _DATA["signs"].items()}
TERMS = {name: Term(name, **fields) for name, fields in _DATA["terms"].items()}
RULES = [Rule(level, tuple(terms)) for level in reversed(Level) for terms in _DATA["rules"].get(level.name.lower(), [])]
LOW_OXYGEN_TARGET: dict[str, float] = _DATA["low_oxygen_target"]


def terms_with(overrides: Mapping[str, float]) -> dict[str, Term]:
    return TERMS | {name: replace(TERMS[name], at=at) for name, at in overrides.items() if name in TERMS}


def out_of_order(terms: Mapping[str, Term]) -> list[tuple[Term, Term]]:
    """Neighbouring terms of one sign whose cut-offs have met or crossed."""
    wrong = []
    for sign in SIGNS:
        own = [term for term in terms.values() if term.sign == sign]
        ascending = [t for t in reversed(own) if t.side == "low"] + [t for t in own if t.side == "high"]
        wrong += [(below, above) for below, above in pairwise(ascending) if below.at >= above.at]
    return wrong


def judge(signs: Mapping[str, Range], terms: Mapping[str, Term] = TERMS) -> Verdict:
    """A sign that was not measured sets off no rule."""
    at_least = [0.0] * len(Level)
    findings: dict[tuple[str, str], Finding] = {}
    # On most days few terms are within reach of any reading, which saves weighing most of the rules.
    within_reach = {name for name, term in terms.items() if term.sign in signs and term.reaches(signs[term.sign])}
    for level, names in RULES:
        if within_reach.issuperset(names):
            own = [terms[name] for name in names]
            strength = min(term.membership(term.pick(signs[term.sign], level)) for term in own)
            at_least[: level + 1] = (max(strength, so_far) for so_far in at_least[: level + 1])
            for term in own if strength >= _HOLDS else ():
                findings.setdefault((term.sign, term.side), Finding(level, term, signs[term.sign]))
    found = list(findings.values())
    return Verdict(found[0].level if found else Level.NORMAL, sum(at_least[1:]) / Level.EMERGENCY, found)
