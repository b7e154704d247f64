"""Paragraphs and tables from where lines lie on a page, for PDF, which records nothing else."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from kb.documents.blocks import Block
from kb.documents.tables import table_of
from kb.documents.wrapping import continues, ends_sentence, joined

_PAGE_NUMBER = re.compile(r"(page |[-–] ?)?\d{1,4}( ?(of|/) ?\d{1,4}| ?[-–])?", re.IGNORECASE)
_NUMBERED = re.compile(r"(?i)\bpage \d+")
_MARKER = re.compile(r"\W|\(?\w{1,3}[.)]|\d+(\.\d+)+\.?")
_BROKEN_WORD = re.compile(r"(\w{0,40})\ufffe ?(\w*)")
_COMPOUND = re.compile(r"(?<!\w)(?=(\w+-\w+))")
# Distances between lines, in line heights.
_SAME_PARAGRAPH, _SAME_TABLE = 2.2, 3.5
_LEAST_MEASURE = 12


class Cell(NamedTuple):
    text: str
    left: float
    right: float


class Line(NamedTuple):
    cells: list[Cell]
    bottom: float
    height: float
    first_word_width: float

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)


def page_blocks(pages: list[list[Line]]) -> Iterator[Block]:
    lines = list(_without_page_furniture(pages))
    compounds = {word for line in lines if "-" in (text := line.text) for word in _COMPOUND.findall(text.lower())}
    prose: list[Line] = []
    index = 0
    while index < len(lines):
        rows, end = _table_at(lines, index)
        if rows:
            yield from (_mended(paragraph, compounds) for paragraph in _paragraphs(prose))
            yield table_of([_mended(cell, compounds) for cell in cells] for cells in rows)
            prose = []
        else:
            prose += lines[index:end]
        index = end
    yield from (_mended(paragraph, compounds) for paragraph in _paragraphs(prose))


def _without_page_furniture(pages: list[list[Line]]) -> Iterator[Line]:
    """Page numbers and running heads would land inside the sentence that crosses the page. Each is kept once."""

    def edges(lines: list[Line]) -> set[int]:
        by_height = sorted(range(len(lines)), key=lambda index: lines[index].bottom)
        return {*by_height[:1], *by_height[-1:]}

    def mark(line: Line) -> tuple[str, int]:
        return _NUMBERED.sub("page", line.text), round(line.bottom)

    repeats = Counter(mark(lines[index]) for lines in pages for index in edges(lines))
    running: dict[tuple[str, int], Line] = {}
    for number, lines in enumerate(pages):
        outer = edges(lines)
        for index, line in enumerate(lines):
            if index not in outer:
                yield line
            elif _PAGE_NUMBER.fullmatch(line.text) and int(re.findall(r"\d+", line.text)[0]) <= len(pages) + 100:
                continue
            elif repeats[mark(line)] < max(2, len(pages) / 3):
                yield line
            elif number == 0 and line.bottom == max(other.bottom for other in lines):
                running[mark(line)] = line._replace(cells=[])
                yield line
            else:
                running.setdefault(mark(line), line)
    yield from (line for line in running.values() if line.cells)


def _drop(line: Line, following: Line) -> float:
    """How far below it is, in line heights. Negative on a new page or in a new column."""
    return (line.bottom - following.bottom) / max(line.height, 1)


def _table_at(lines: list[Line], start: int) -> tuple[list[list[str]], int]:
    """The rows of the table that starts there, if one does, and the index of the next line to look at."""
    header = lines[start].cells
    if len(header) < 2 or _MARKER.fullmatch(header[0].text):
        return [], start + 1
    rows = [[cell.text for cell in header]]
    end = start + 1
    while end < len(lines) and _drop(lines[end - 1], lines[end]) <= _SAME_TABLE:
        columns = [column for cell in lines[end].cells if (column := _column(cell, header)) is not None]
        if len(columns) < len(lines[end].cells) or (columns == [0] and not _is_wrapped_cell(lines, end, header)):
            break
        if columns[0] == 0 and any(rows[-1][1:]):
            rows.append([""] * len(header))
        for column, cell in zip(columns, lines[end].cells, strict=True):
            rows[-1][column] = joined([rows[-1][column], cell.text])
        end += 1
    return (rows, end) if len(rows) > 1 else ([], start + 1)


def _is_wrapped_cell(lines: list[Line], index: int, header: list[Cell]) -> bool:
    """For a line in the first column alone. A wrapped cell is drawn whole, and the next cell then starts higher up."""
    for before, following in pairwise(lines[index : index + 6]):
        if _column(following.cells[0], header) != 0:
            return -_SAME_TABLE * 2 < _drop(before, following) < 0
        if len(following.cells) > 1:
            break
    return False


def _column(cell: Cell, header: list[Cell]) -> int | None:
    """The header that the cell lies under, or is nearest to. None when it runs under several, as prose does."""
    overlaps = [min(cell.right, head.right) - max(cell.left, head.left) for head in header]
    return None if sum(overlap > 0 for overlap in overlaps) > 1 else overlaps.index(max(overlaps))


def _paragraphs(lines: list[Line]) -> Iterator[str]:
    run: list[str] = []
    for index, line in enumerate(lines):
        run.append(line.text)
        if index + 1 == len(lines) or not _wraps(lines, index):
            yield joined(run)
            run = []


def _wraps(lines: list[Line], index: int) -> bool:
    line, following = lines[index : index + 2]
    text, drop = line.text, _drop(line, following)
    if text.endswith("\ufffe"):
        return True
    if drop > _SAME_PARAGRAPH or abs(line.height - following.height) > 0.15 * line.height:
        return False
    if ends_sentence(text) and (drop < 0 or drop > 1.5):
        return following.text[0].islower() and continues(text, following.text, full=False)
    left, right = line.cells[0].left, line.cells[-1].right
    near = lines[max(index - 8, 0) : index + 9]
    # The page may have several columns, so the margin is that of the neighbours which start where this line does.
    margin = max(other.cells[-1].right for other in near if abs(other.cells[0].left - left) <= 4 * line.height)
    wide = margin - left > _LEAST_MEASURE * line.height
    full = wide and right + following.first_word_width + 0.1 * (margin - left) > margin
    return continues(text, following.text, full=full)


def _mended(text: str, compounds: set[str]) -> str:
    """A hyphen that ended a line stays only in a name, or in a word that the document hyphenates elsewhere."""

    def mend(match: re.Match[str]) -> str:
        compound = f"{match[1]}-{match[2]}"
        return match[1] + match[2] if match[2][:1].islower() and compound.lower() not in compounds else compound

    return _BROKEN_WORD.sub(mend, text) if "\ufffe" in text else text
