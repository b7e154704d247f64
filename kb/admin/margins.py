"""A passage with each quote marked, and beside it what the base made of that quote."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Value
from django.db.models.functions import StrIndex

from kb.admin.fact_rows import FactRow, rows_for
from kb.admin.passages import Passage, Span
from kb.models import Base, Evidence, Fact, Statement
from kb.ontology.store import ontology_of

MOST_STATEMENTS = 80


class Unused(NamedTuple):
    """A statement that supports no fact."""

    statement: Statement
    relation: str
    fits: bool


@dataclass
class Note:
    number: int
    span: Span
    facts: dict[int, FactRow] = field(default_factory=dict)
    unused: list[Unused] = field(default_factory=list)


class Piece(NamedTuple):
    """Words that lie in the same quotes. `closes` lists those that end with them."""

    text: str
    notes: list[int]
    closes: list[int]
    is_sought: bool
    is_anchor: bool


class Block(NamedTuple):
    pieces: list[Piece]
    notes: list[Note]


class Margin(NamedTuple):
    blocks: list[Block]
    is_cut: bool


def annotated(base: Base, passage: Passage, sought: Span | None) -> Margin:
    placed = _placed(passage)
    notes = _notes(base, sorted(placed[:MOST_STATEMENTS], key=lambda pair: pair[0]))
    return Margin(list(_blocks(passage, notes, sought)), len(placed) > MOST_STATEMENTS)


def _placed(passage: Passage) -> list[tuple[Span, Statement]]:
    """With those of earlier versions whose quote carried over."""
    version = passage.version
    statements = Statement.objects.filter(action__active=True).select_related("subject", "object")
    own = statements.filter(version=version, quote_start__lt=passage.end, quote_end__gt=passage.start)
    placed = [
        ((one.quote_start or 0, one.quote_end or 0), one)
        for one in own.order_by("quote_start", "id")[: MOST_STATEMENTS + 1]
    ]
    if earlier := list(version.document.versions.filter(id__lt=version.id, counts=True).values_list("id", flat=True)):
        restated = Statement.objects.filter(version=version, claim=OuterRef("claim"))
        carried = statements.filter(~Exists(restated), version__in=earlier).exclude(quote="")
        found = carried.annotate(place=StrIndex(Value(passage.text), F("quote"))).filter(place__gt=0)
        for one in found.order_by("claim").distinct("claim")[:MOST_STATEMENTS]:
            start = passage.start + one.place - 1
            placed.append(((start, start + len(one.quote)), one))
    return placed


def _notes(base: Base, placed: list[tuple[Span, Statement]]) -> list[Note]:
    same_claims = Statement.objects.filter(base=base, claim__in={one.claim for _, one in placed})
    evidence = Evidence.objects.as_of(base.head).filter(statement__in=same_claims)
    links = set(evidence.values_list("statement__claim", "fact_id"))
    facts = Fact.objects.as_of(base.head).filter(id__in={fact for _, fact in links})
    rows = {row.fact["id"]: row for row in rows_for(base, facts, base.head, quotes=1)}
    supported: dict[int, list[FactRow]] = defaultdict(list)
    for claim, fact in sorted(links):
        supported[claim] += [rows[fact]] if fact in rows else []
    copied = {one.source_id for _, one in placed if supported[one.claim]}
    properties = ontology_of(base).properties
    notes: dict[Span, Note] = {}
    for span, one in placed:
        if not supported[one.claim] and (one.rule_id or one.id in copied):
            continue
        note = notes.setdefault(span, Note(len(notes) + 1, span))
        note.facts |= {row.fact["id"]: row for row in supported[one.claim]}
        if not supported[one.claim]:
            declared = properties.get(one.property)
            note.unused.append(
                Unused(one, declared.shown_title if declared else one.phrase or one.property, bool(declared))
            )
    return list(notes.values())


def _blocks(passage: Passage, notes: list[Note], sought: Span | None) -> Iterator[Block]:
    """The lines that have quotes stand apart from the others, so that their notes are level with them."""
    text, offset = passage.text, passage.start
    stretches: list[tuple[int, int, list[Note]]] = []
    for note in notes:
        first = text.rfind("\n", 0, max(note.span[0] - offset, 0)) + 1
        last = text.find("\n", note.span[1] - offset - 1) + 1 or len(text)
        if stretches and first < stretches[-1][1]:
            first, reached, beside = stretches.pop()
            stretches.append((first, max(last, reached), [*beside, note]))
        else:
            stretches.append((first, last, [note]))
    done = 0
    for first, last, beside in [*stretches, (len(text), len(text), [])]:
        for start, end, shown in ((done, first, []), (first, last, beside)):
            if words := text[start:end].strip("\n"):
                place = offset + text.index(words, start)
                yield Block(list(_pieces(words, place, shown, sought)), shown)
        done = last


def _pieces(words: str, offset: int, notes: list[Note], sought: Span | None) -> Iterator[Piece]:
    limit = offset + len(words)
    spans = [note.span for note in notes] + ([sought] if sought else [])
    cuts = {offset, limit, *(cut for span in spans for cut in span if offset < cut < limit)}
    for start, end in pairwise(sorted(cuts)):
        inside = [note for note in notes if note.span[0] <= start < note.span[1]]
        is_sought = sought is not None and sought[0] <= start < sought[1]
        yield Piece(
            words[start - offset : end - offset],
            [note.number for note in inside],
            [note.number for note in inside if min(note.span[1], limit) == end],
            is_sought,
            is_sought and sought is not None and start == sought[0],
        )
