"""Runs of days on which one triple holds for one reason."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

# An entity's id, or a value and its unit in the form in which they compare.
Target = int | tuple[str, str]
Days = tuple[int, int]


class Triple(NamedTuple):
    property: str
    subject: int
    target: Target


class Run(NamedTuple):
    """`first` and `last` are day numbers. An asserted fact is a run of no steps, and its own premise."""

    first: int
    last: int
    steps: int
    disputed: bool
    confidence: float
    premises: tuple[int, ...]
    axiom: str
    value: str
    unit: str

    def on(self, days: Days) -> "Run":
        return self if days == self[:2] else self._replace(first=days[0], last=days[1])


def restated(run: Run, axiom: str) -> Run:
    return run._replace(steps=run.steps + 1, axiom=axiom)


def joined(one: Run, other: Run, axiom: str) -> Run | None:
    first, last = max(one.first, other.first), min(one.last, other.last)
    if first > last:
        return None
    return Run(
        first,
        last,
        one.steps + other.steps + 1,
        one.disputed or other.disputed,
        min(one.confidence, other.confidence),
        one.premises + other.premises,
        axiom,
        other.value,
        other.unit,
    )


def without(days: Days, taken: Iterable[Days]) -> list[Days]:
    first, last = days
    left = []
    for start, end in sorted(taken):
        if start > last:
            break
        if start > first:
            left.append((first, start - 1))
        first = max(first, end + 1)
    return [*left, (first, last)] if first <= last else left


def _merit(run: Run) -> tuple[Any, ...]:
    # Fewest steps first, so that no proof goes round a cycle. Ids decide only between runs alike in all else.
    return run.steps, run.disputed, -run.confidence, run.first, -run.last, run.premises, run.axiom


def best_for_each_day(candidates: list[Run], asserted: Sequence[Run]) -> list[Run]:
    """The days on which some candidate holds and nothing is asserted, each with its best proof."""
    taken = [run[:2] for run in asserted]
    chosen = []
    for run in sorted(candidates, key=_merit):
        for days in without(run[:2], taken):
            chosen.append(run.on(days))
            taken.append(days)
    return chosen
