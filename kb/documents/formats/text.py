"""Plain text and Markdown, which is also what e-mail bodies and pasted text are."""

import re
from collections.abc import Iterator
from itertools import groupby

from kb.documents.blocks import Block, visible
from kb.documents.formats.decoding import decode
from kb.documents.tables import table_of
from kb.documents.wrapping import continues, ends_sentence, joined

# Text is wrapped at a margin in this range. Longer lines are whole paragraphs.
_MARGINS = range(36, 133)
_QUOTED = re.compile(r"(> ?)*")
_PIPE = re.compile(r"(?<!\\)\|")
_UNDER_HEADER = re.compile(r"[\s|:+]*-[-\s|:+]*")


def read(data: bytes) -> Iterator[Block]:
    return text_blocks(decode(data))


def text_blocks(text: str) -> Iterator[Block]:
    for depth, quoted in groupby(map(_unquoted, text.splitlines()), key=lambda pair: pair[0]):
        for filled, lines in groupby((line for _, line in quoted), key=bool):
            for block in _paragraph_blocks(list(lines)) if filled else ():
                yield re.sub(r"(?m)^", "> " * depth, block) if depth and isinstance(block, str) else block


def _unquoted(line: str) -> tuple[int, str]:
    """How deep a reply quotes the line, and the line."""
    line = visible(line).rstrip()
    marks = match[0] if line.startswith(">") and (match := _QUOTED.match(line)) else ""
    return marks.count(">"), line[len(marks) :]


def _paragraph_blocks(lines: list[str]) -> Iterator[Block]:
    for separator, group in groupby(lines, key=_separator):
        run = list(group)
        if separator == "|" and len(run) > 2 and _UNDER_HEADER.fullmatch(run[1]):
            yield table_of(map(_piped_cells, run), heads="top")
        elif separator == "\t" and len(run) > 1 and not all(map(ends_sentence, run)):
            yield table_of(line.split("\t") for line in run)
        else:
            yield "\n".join(_unwrapped(run))


def _separator(line: str) -> str:
    return "|" if "|" in line else "\t" if "\t" in line.strip() else ""


def _piped_cells(line: str) -> list[str]:
    return [cell.replace("\\|", "|") for cell in _PIPE.split(line.strip().removeprefix("|"))]


def _unwrapped(lines: list[str]) -> Iterator[str]:
    margin = max(map(len, lines))
    # An address or a list of names also has a longest line, but no sentence.
    wrapped = margin in _MARGINS and any(map(ends_sentence, lines[1:]))
    sentence_a_line = all(map(ends_sentence, lines))
    run = lines[:1]
    for following in lines[1:]:
        next_word = following.split(maxsplit=1)[0]
        full = wrapped and not sentence_a_line and len(run[-1]) + 1 + len(next_word) > 0.9 * margin
        if not continues(run[-1], following, full=full):
            yield joined(run)
            run = []
        run.append(following)
    yield joined(run)
