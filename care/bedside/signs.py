"""Which red flags an examination shows, and whether they are worse than before. Nothing here reads the database.

Signs map a code to its severity, from 1 upwards. The codes are stored: never rename or remove one.
"""

from collections.abc import Mapping
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _

from care.models import FallRecord, Observation, Protocol
from care.models.examination import Examination
from care.models.protocol import RedFlag
from care.models.record import Answer, Breathing
from risk.feeds import Kind
from risk.inference import fuzzy
from risk.inference.bands import Level

Signs = dict[str, int]

UNRESPONSIVE, NOT_BREATHING, DROWSY, OTHERWISE_WORSE = "unresponsive", "not_breathing", "drowsy", "otherwise_worse"
LABELS: dict[str, object] = {
    UNRESPONSIVE: _("Unresponsive"),
    NOT_BREATHING: _("Not breathing, or gasping"),
    DROWSY: _("Drowsy"),
    "pupils": _("Pupils unequal, or not reacting"),
    **dict(RedFlag.choices),
    "slow_breathing": _("Breathing very slow"),
    "fast_breathing": _("Breathing very fast"),
    "worrying_vitals": _("Vital signs of serious concern"),
    OTHERWISE_WORSE: _("Staff find them worse"),
    **fuzzy.TERMS,
}
"""The gravest first."""
_CONSCIOUSNESS: dict[str, Signs] = {
    Observation.Consciousness.CONFUSED: {RedFlag.NEW_CONFUSION.value: 1},
    Observation.Consciousness.VOICE: {DROWSY: 1},
    Observation.Consciousness.PAIN: {DROWSY: 2},
    Observation.Consciousness.UNRESPONSIVE: {UNRESPONSIVE: 1},
}
_MILDER_THAN = {UNRESPONSIVE: (DROWSY, RedFlag.NEW_CONFUSION), DROWSY: (RedFlag.NEW_CONFUSION,)}
_STEPS = {"spo2": 2}
_USUAL_STEP = 5
"""A reading that is already past its limit counts as worse for each step further, so that noise does not ring."""


class Limits(NamedTuple):
    """What one person's answers are judged by."""

    protocol: Protocol
    terms: Mapping[str, fuzzy.Term]
    may_take_anticoagulants: bool


def _of_vitals(examination: Examination, limits: Limits) -> tuple[Signs, Level]:
    protocol, vitals = limits.protocol, examination.vitals
    verdict = fuzzy.judge({kind.value: fuzzy.Range.at(value) for kind, value in vitals.items()}, limits.terms)
    signs = {
        found.term.name: 1 + int(found.term.beyond(found.value) // _STEPS.get(found.term.sign, _USUAL_STEP))
        for found in verdict.findings
        if found.level is Level.EMERGENCY
    }
    if breaths := vitals.get(Kind.BREATHING_RATE):
        if breaths <= protocol.slow_breathing:
            signs["slow_breathing"] = 1 + int(protocol.slow_breathing - breaths) // 2
        elif breaths >= protocol.fast_breathing:
            signs["fast_breathing"] = 1 + int(breaths - protocol.fast_breathing) // _USUAL_STEP
    return signs, verdict.level


def at_scene(record: FallRecord, limits: Limits) -> Signs:
    chosen = limits.protocol.red_flags
    shown = {
        RedFlag.LABOURED_BREATHING: record.breathing == Breathing.LABOURED,
        RedFlag.LOST_CONSCIOUSNESS: record.lost_consciousness == Answer.YES,
        RedFlag.HEAD_STRIKE: record.head_strike == Answer.YES,
        RedFlag.PAIN: record.pain == Answer.YES,
        RedFlag.LIMBS: record.limbs == Answer.YES,
        RedFlag.BLEEDING: record.bleeding == Answer.YES,
        RedFlag.NEW_CONFUSION: record.new_confusion == Answer.YES,
    }
    found = {flag.value: is_shown and flag in chosen for flag, is_shown in shown.items()}
    # Leaving out head strikes in general does not leave out a certain one in someone on anticoagulants.
    may_be_struck = record.head_strike in (Answer.YES, Answer.UNKNOWN) and not found[RedFlag.HEAD_STRIKE]
    found |= {
        RedFlag.POSSIBLE_HEAD_STRIKE.value: (
            may_be_struck and limits.may_take_anticoagulants and RedFlag.POSSIBLE_HEAD_STRIKE in chosen
        ),
        UNRESPONSIVE: record.responsive == Answer.NO,
        NOT_BREATHING: record.breathing == Breathing.ABSENT,
    }
    signs = {code: 1 for code, is_found in found.items() if is_found}
    return signs | (_of_vitals(record, limits)[0] if RedFlag.VITALS in chosen else {})


def in_observation(observation: Observation, limits: Limits) -> Signs:
    """Observations are there to notice a decline, so the home's choice of red flags at the scene does not apply."""
    signs, level = _of_vitals(observation, limits)
    if level is Level.HIGH:
        signs["worrying_vitals"] = 1
    if observation.pupils in (Observation.Pupils.UNEQUAL, Observation.Pupils.FIXED):
        signs["pupils"] = 2 if observation.pupils == Observation.Pupils.FIXED else 1
    if observation.otherwise_worse == Answer.YES:
        signs[OTHERWISE_WORSE] = 1
    return signs | _CONSCIOUSNESS.get(observation.consciousness, {})


def worse_than(signs: Signs, before: Signs) -> Signs:
    """Those that are new or graver. Going from unresponsive to drowsy is not worse, nor from very ill to ill."""
    outranked = {milder for code in before for milder in _MILDER_THAN.get(code, ())}
    if before.keys() & fuzzy.TERMS.keys():
        outranked.add("worrying_vitals")
    return {code: level for code, level in signs.items() if level > before.get(code, 0) and code not in outranked}


def is_grave(signs: Signs) -> bool:
    """They may need CPR."""
    return UNRESPONSIVE in signs or NOT_BREATHING in signs
