"""Quotes in the words around them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kb.ledger.sql import rows
from kb.models import Base
from kb.review.cards import Quote

AROUND = 130
LONGEST_QUOTE = 700

_EXCERPTS = """
    SELECT wanted.number, v.document_id, v.name, v.date, v.id <> d.current_id,
        CASE WHEN length > 0 THEN substr(v.text, first + 1, length) END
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
    windows = [_window(quote, around) for quote in placed]
    parameters = [[quote.version for quote in placed], *map(list, zip(*windows, strict=True)), base.id]
    for number, *source, text in rows(_EXCERPTS, parameters) if placed else ():
        quote, (start, length) = placed[number - 1], windows[number - 1]
        marked, before, after = found[quote].marked, "", ""
        if text:
            first, last = (quote.start or 0) - start, (quote.end or 0) - start
            marked = _shortened(text[first:last])
            before = _context(text[:first][::-1], is_cut=start > 0)[::-1]
            after = _context(text[last:], is_cut=len(text) == length)
        found[quote] = Excerpt(quote, marked, before, after, *source)
    return found


def _window(quote: Quote, around: int) -> tuple[int, int]:
    """Where to read, and how much."""
    if not around or quote.start is None or quote.end is None:
        return 0, 0
    start = max(quote.start - around, 0)
    return start, min(quote.end, quote.start + LONGEST_QUOTE) + around - start


def _context(text: str, *, is_cut: bool) -> str:
    """What follows a quote, to the end of the next line at most."""
    lines = re.split(r"\s*\n\s*", text.rstrip())
    kept = "\n".join(lines[:2])
    if len(lines) > 2:
        return kept
    return kept.rsplit(" ", 1)[0] + " …" if is_cut and kept else kept


def _shortened(words: str) -> str:
    return words if len(words) <= LONGEST_QUOTE else f"{words[:LONGEST_QUOTE]}…"
