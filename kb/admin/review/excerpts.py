"""Quotes in the words around them."""

from collections.abc import Iterable
from typing import NamedTuple

from kb.ledger.sql import rows
from kb.models import Base
from kb.review.cards import Quote

AROUND = 160
LONGEST_QUOTE = 700

_EXCERPTS = """
    SELECT wanted.number, v.document_id, v.name, v.date, v.id <> d.current_id, substr(v.text, first + 1, length)
    FROM unnest(%s::bigint[], %s::int[], %s::int[]) WITH ORDINALITY wanted(version, first, length, number)
    JOIN kb_version v ON v.id = wanted.version JOIN kb_document d ON d.id = v.document_id AND d.base_id = %s
"""


class Excerpt(NamedTuple):
    quote: Quote
    marked: str
    before: str = ""
    after: str = ""
    # None for words that no document holds.
    document: int | None = None
    name: str = ""
    date: str = ""
    is_superseded: bool = False


def excerpts_of(base: Base, quotes: Iterable[Quote], around: int = AROUND) -> dict[Quote, Excerpt]:
    """In one query, which reads only those parts of the texts."""
    found = {quote: Excerpt(quote, _shortened(quote.words)) for quote in quotes}
    placed = [quote for quote in found if quote.version]
    starts = [max((quote.start or 0) - around, 0) for quote in placed]
    lengths = [
        min(quote.end or 0, start + around + LONGEST_QUOTE) - start + around
        for quote, start in zip(placed, starts, strict=True)
    ]
    parameters = [[quote.version for quote in placed], starts, lengths, base.id]
    for number, *source, text in rows(_EXCERPTS, parameters) if placed else ():
        quote, start, length = placed[number - 1], starts[number - 1], lengths[number - 1]
        marked, before, after = found[quote].marked, "", ""
        if around and quote.start is not None and quote.end is not None:
            first, last = quote.start - start, quote.end - start
            marked, before, after = _shortened(text[first:last]), text[:first].lstrip(), text[last:].rstrip()
            if start:
                before = "… " + before.split(" ", 1)[-1]
            if after and len(text) == length:
                after = after.rsplit(" ", 1)[0] + " …"
        found[quote] = Excerpt(quote, marked, before, after, *source)
    return found


def _shortened(words: str) -> str:
    return words if len(words) <= LONGEST_QUOTE else f"{words[:LONGEST_QUOTE]}…"
