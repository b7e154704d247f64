"""Cuts a chunk into sentences, headings and table rows."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_MARKER = re.compile(r"(?:(?:#{1,6}|[-*•>]+|\d{1,2}(?:\.\d{1,2})*[.)]|\d{1,2}(?:\.\d{1,2})+|\([a-z\d]{1,3}\))\s+)*")
_LABEL = r"[*_]*[^\W\d][^:;.,\n]{0,40}:[*_]*\s"
FIELD = re.compile(_LABEL)
_ROW = re.compile(rf"{_LABEL}[^;]*;\s{_LABEL}")
_STOP = re.compile(r"""[.!?]["”’)*]*(\s+)(?=["“*]*\w)""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|No|Nos|Jr|Sr|Lt|Gen|Col|vs|approx|e\.g|i\.e|(?<!\w )[A-Z]|(?<=[a-z.] )[A-Z])"
    r"|\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)) ?$"
)
_DATELINE = re.compile(r"([A-Z]\w+,[\w ,.]{3,30}\d{4})\s+[-–—]+\s+(?=[A-Z])")
_WRAPPED_LINE = 55
_MOST_WORDS_IN_A_LABEL = 16


class Sentence(NamedTuple):
    """`is_quoted` marks the lines of an earlier e-mail. `lead_in` is the line above a list or a table."""

    start: int
    text: str
    paragraph: int
    is_heading: bool
    is_quoted: bool
    lead_in: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_row(self) -> bool:
        return is_row(self.text)


def is_row(text: str) -> bool:
    return bool(_ROW.match(text))


@lru_cache(maxsize=32)
def sentences(text: str) -> tuple[Sentence, ...]:
    found: list[Sentence] = []
    paragraph, above = 0, ""
    for start, end in _blocks(text):
        paragraph += bool(found) and text.count("\n", found[-1].end, start) > 1
        marker = _MARKER.match(text, start, end)
        first = marker.end() if marker else start
        block = text[first:end]
        is_short = len(block.split()) <= _MOST_WORDS_IN_A_LABEL
        is_label = is_short and block[-1] not in ".!?," and not is_row(block)
        is_heading = text[start] == "#" or (is_label and first == start and not found)
        is_item = text[start] in "-*•" and first > start
        lead_in = above if is_row(block) or (is_item and (is_label or above.endswith(":"))) else ""
        for left, right in [(0, len(block))] if is_row(block) or (is_item and is_label) else _spans(block):
            found.append(Sentence(first + left, block[left:right], paragraph, is_heading, text[start] == ">", lead_in))
        if not is_item and not is_row(block):
            above = found[-1].text if (is_short and not FIELD.match(block)) or block.endswith(":") else ""
    return tuple(found)


def sentence_at(text: str, position: int) -> Sentence:
    every = sentences(text)
    return next((sentence for sentence in every if position < sentence.end), every[-1])


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Lines, with those that were only wrapped joined again."""
    lines = list(_LINE.finditer(text))
    start = None
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        start = line.start() if start is None else start
        if not (following and text.count("\n", line.end(), following.start()) == 1 and _runs_on(line[0], following[0])):
            yield start, line.end()
            start = None


def _runs_on(line: str, following: str) -> bool:
    marker = _MARKER.match(following)
    if (marker and marker[0]) or line[0] == "#" or FIELD.match(following) or is_row(line):
        return False
    return following[0].islower() or (len(line) >= _WRAPPED_LINE and not FIELD.match(line))


def _spans(block: str) -> Iterator[tuple[int, int]]:
    start = 0
    if dateline := _DATELINE.match(block):
        yield 0, dateline.end(1)
        start = dateline.end()
    for stop in _STOP.finditer(block, start):
        if not block[stop.end()].islower() and not _ABBREVIATION.search(
            block[max(0, stop.start() - 12) : stop.start()]
        ):
            yield start, stop.start(1)
            start = stop.end()
    yield start, len(block)
