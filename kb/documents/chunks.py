"""Cuts a text into the pieces that are read one at a time."""

import re
import zlib
from itertools import pairwise
from typing import NamedTuple

from semantic_text_splitter import TextSplitter

MAX_CHUNK = 2400
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_SENTENCE_END = (".", "!", "?")


class Chunk(NamedTuple):
    start: int
    text: str


def chunks(text: str) -> list[Chunk]:
    """A text that is too long is halved at its best break, and so on.

    Breaks are ranked by the words around them and not by their position, so an edit moves few of them and a new
    version shares most of its chunks with the old one.
    """
    pieces = _pieces(text)
    ranks = [0, *(_rank(text, before, after) for before, after in pairwise(pieces))]
    found, runs = [], [(0, len(pieces))] if pieces else []
    while runs:
        first, stop = runs.pop()
        start, end = pieces[first][0], pieces[stop - 1][1]
        if end - start <= MAX_CHUNK:
            found.append(Chunk(start, text[start:end]))
            continue
        # The margins keep chunks from being tiny, and the halving from being lopsided when ranks are equal.
        margin = max(MAX_CHUNK // 4, (end - start) // 50)
        inner = [n for n in range(first + 1, stop) if start + margin <= pieces[n][0] <= end - margin]
        cut = max(inner or range(first + 1, stop), key=ranks.__getitem__)
        runs += [(cut, stop), (first, cut)]
    return found


def _pieces(text: str) -> list[tuple[int, int]]:
    """The spans that are never cut: lines, or runs of sentences where a line is too long."""
    splitter = TextSplitter(MAX_CHUNK // 2)
    pieces = []
    for line in _LINE.finditer(text):
        parts = splitter.chunk_indices(line[0]) if len(line[0]) > MAX_CHUNK else [(0, line[0])]
        pieces += [(line.start() + start, line.start() + start + len(part)) for start, part in parts]
    return pieces


def _rank(text: str, before: tuple[int, int], after: tuple[int, int]) -> int:
    """Before a heading, then between paragraphs, then after a sentence; a hash decides among equals."""
    last, following = text[slice(*before)], text[slice(*after)]
    between_paragraphs = text.count("\n", before[1], after[0]) > 1
    kind = (
        0
        if last.startswith("#")
        else 4 * following.startswith("#") + 2 * between_paragraphs + last.endswith(_SENTENCE_END)
    )
    return kind << 32 | zlib.crc32(following.encode(errors="replace"))
