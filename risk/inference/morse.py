"""The Morse Fall Scale (Morse 1989)."""

from collections.abc import Mapping
from typing import NamedTuple

from risk.inference.bands import Band


class Answer(NamedTuple):
    text: str
    points: int


class Item(NamedTuple):
    question: str
    answers: dict[str, Answer]


def _yes_or_no(question: str, points: int) -> Item:
    return Item(question, {"no": Answer("No", 0), "yes": Answer("Yes", points)})


ITEMS = {
    "history": _yes_or_no("Have they fallen in the last 3 months?", 25),
    "diagnoses": _yes_or_no("Do they have more than one diagnosis?", 15),
    "aid": Item(
        "What do they walk with?",
        {
            "none": Answer("Nothing, a carer’s help, a wheelchair, or bed rest", 0),
            "aid": Answer("A stick, crutches or a frame", 15),
            "furniture": Answer("They hold on to furniture", 30),
        },
    ),
    "line": _yes_or_no("Do they have an intravenous line or lock?", 20),
    "gait": Item(
        "How do they walk?",
        {
            "normal": Answer("Normally, or not at all", 0),
            "weak": Answer("Weakly: stooped, with short steps", 10),
            "impaired": Answer("With difficulty: hard to rise, and needs support", 20),
        },
    ),
    "mental": Item(
        "Do they know what they can manage?",
        {"knows": Answer("Yes", 0), "forgets": Answer("They overestimate it, or forget their limits", 15)},
    ),
}


def total(answers: Mapping[str, str]) -> int:
    return sum(item.answers[answers[name]].points for name, item in ITEMS.items())


def band(points: int) -> Band:
    return Band.LOW if points < 25 else Band.MODERATE if points <= 45 else Band.HIGH
