"""What a kind of short list must say of itself to be imported."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from django_stubs_ext import StrOrPromise

from residents.models import User
from sheets.columns import Columns, Row

T = TypeVar("T")


@dataclass
class Plan(Generic[T]):
    new: list[T] = field(default_factory=list)
    known: list[str] = field(default_factory=list)
    """Names those that are already here."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ListKind(Generic[T]):
    name: str
    title: StrOrPromise
    intro: StrOrPromise
    columns: Columns
    labels: Mapping[str, StrOrPromise]
    required: Sequence[Sequence[str]]
    plan: Callable[[Sequence[Row]], Plan[T]]
    shown: Sequence[StrOrPromise]
    cells: Callable[[T], Sequence[object]]
    """What the preview shows of a new row, under the headings in `shown`."""
    store: Callable[[Sequence[T], User], str]
    """Returns what to tell the user."""
    back: str
    next_page: str
