"""Scores what was read from a document against its labelled statements."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from bench.results import share
from bench.temporal.sheet import Label, Sheet, Triple
from kb.models import Statement


class Said(NamedTuple):
    fact: Triple
    start: str = ""
    end: str = ""
    temporary: bool = False

    def __str__(self) -> str:
        marks = [self.start and f"from {self.start}", self.end and f"to {self.end}", self.temporary and "temporary"]
        return " | ".join([*self.fact, *(mark for mark in marks if mark)])


class Comparison(BaseModel):
    right: list[str]
    wrong: list[str]
    missed: list[str]
    # Optional labels that were read. They count neither for nor against.
    tolerated: list[str]


class ReadingScore(BaseModel):
    precision: float | None
    recall: float | None
    right: int
    wrong: int
    missed: int
    tolerated: int


def said_in(document_id: int) -> list[Said]:
    """Doubtful statements are included, since they become facts. Those under no property do not."""
    rows = Statement.objects.filter(version__document=document_id, rule=None).exclude(property="")
    return [
        Said(
            (row.subject.name, row.property, row.object.name if row.object else row.value),
            row.valid_from,
            row.valid_to,
            row.temporary,
        )
        for row in rows.select_related("subject", "object").order_by("id")
    ]


def compare(sheet: Sheet, labels: Sequence[Label], read: Iterable[Said]) -> Comparison:
    """A statement is right when its names, value, both dates and temporary mark all agree with a label."""

    def comparable(fact: Triple) -> Triple:
        return sheet.comparable(fact[0]), fact[1], sheet.comparable(fact[2])

    def agrees(said: Said, label: Label) -> bool:
        same_dates = said.start in label.starts and said.end in label.ends
        return said.fact == comparable(label.fact) and same_dates and said.temporary == label.temporary

    distinct = _join_ends(list(dict.fromkeys(said._replace(fact=comparable(said.fact)) for said in read)))
    found = [label for label in labels if any(agrees(said, label) for said in distinct)]
    return Comparison(
        right=[_worded(label) for label in found if not label.optional],
        wrong=[str(said) for said in distinct if not any(agrees(said, label) for label in labels)],
        missed=[_worded(label) for label in labels if not label.optional and label not in found],
        tolerated=[_worded(label) for label in found if label.optional],
    )


def reading_score(comparisons: Sequence[Comparison]) -> ReadingScore:
    counts = {kind: sum(len(getattr(each, kind)) for each in comparisons) for kind in Comparison.model_fields}
    right = counts["right"]
    return ReadingScore(
        precision=share(right, right + counts["wrong"]), recall=share(right, right + counts["missed"]), **counts
    )


def _join_ends(read: list[Said]) -> list[Said]:
    """A start and a later ending, read apart, make one fact in the ledger, and so count as one here."""
    joined = list(read)
    for fact in dict.fromkeys(said.fact for said in read):
        starts = [said for said in read if said.fact == fact and said.start and not said.end]
        endings = [said for said in read if said.fact == fact and said.end and not said.start]
        if len(starts) == len(endings) == 1:
            joined.remove(endings[0])
            joined[joined.index(starts[0])] = starts[0]._replace(end=endings[0].end)
    return joined


def _worded(label: Label) -> str:
    return str(Said(label.fact, label.starts[0], label.ends[0], label.temporary))
