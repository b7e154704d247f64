"""Tables as text: one row a line, each cell behind its header, so that a row can be read and quoted alone."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import Literal, NamedTuple

from kb import timewords
from kb.documents.decimals import decimal_mark, doubtful_mark, unmistakable
from kb.documents.limits import MAX_CELLS, check_count
from kb.quotes import squeeze

TOP_ROWS = 30
_DIGITS = re.compile(r"\d+")
_YEAR = re.compile(r"(19|20)\d\d")
_RULE = re.compile(r"[-=_:+ ]*")

Heads = Literal["top", "side", ""]


class Row(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """`heads` is where the file's own markup puts the headers, if it says."""

    rows: list[Row]
    title: str = ""
    heads: Heads = ""


def table_of(grid: Iterable[Iterable[str]], title: str = "", heads: Heads = "") -> Table:
    """Tidies the cells and leaves out empty rows and ruled lines. Rows keep the numbers they have in the file."""
    rows = []
    count = 0
    for number, raw in enumerate(grid, 1):
        cells = [squeeze(cell) for cell in raw]
        count += len(cells) or 1
        check_count(count, MAX_CELLS, "cells in a table")
        while cells and not cells[-1]:
            cells.pop()
        if not all(map(_RULE.fullmatch, cells)):
            rows.append(Row(number, cells))
    _settle_decimals(rows)
    return Table(rows, title, heads)


def _settle_decimals(rows: list[Row]) -> None:
    columns: dict[int, list[list[str]]] = {
        index: [] for _, cells in rows for index, cell in enumerate(cells) if doubtful_mark(cell)
    }
    for _, cells in rows if columns else ():
        for index in columns.keys() & range(len(cells)):
            columns[index].append(cells)
    for index, reaching in columns.items():
        mark = decimal_mark(cells[index] for cells in reaching)
        for cells in reaching:
            cells[index] = unmistakable(cells[index], mark)


def table_lines(table: Table) -> Iterator[str]:
    if table.title:
        yield table.title
    rows = [row.cells for row in table.rows]
    start = None if _is_form(rows, table.heads) else _header_index(rows, table.heads)
    if start is None:
        yield from map(plain_line, rows)
        return
    yield from map(plain_line, rows[:start])
    header, *body = rows[start:]
    repeated = header
    if len(body) > 1 and _extends_header(header, body[0], body[1]):
        header = [" ".join(dict.fromkeys(parts)).strip() for parts in zip_longest(header, body[0], fillvalue="")]
        body = body[1:]
    for cells in body:
        if _spans_row(cells):
            yield cells[0]
        elif cells != repeated:
            yield headed_line(_pairs(header, cells))


def headed_line(pairs: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f"{head.rstrip(':')}: {cell}" if head else cell for head, cell in pairs if cell)


def plain_line(cells: list[str]) -> str:
    """A row with no header above it: a title, a label and its value, or bare cells."""
    filled = cells[:1] if _spans_row(cells) else [cell for cell in cells if cell]
    if len(filled) == 2:
        return headed_line([(filled[0], filled[1])])
    return "; ".join(filled).replace(":; ", ": ")


def _pairs(header: list[str], cells: list[str]) -> Iterator[tuple[str, str]]:
    return ((header[index] if index < len(header) else "", cell) for index, cell in enumerate(cells))


def _spans_row(cells: list[str]) -> bool:
    return len(cells) > 1 and len(set(cells)) == 1


def _extends_header(header: list[str], cells: list[str], below: list[str]) -> bool:
    """Whether the row names the columns under a merged heading, or gives their units."""
    if any(left and left == right for left, right in pairwise(header)):
        return not _looks_like_data(cells, below)
    above_numbers = (_DIGITS.search(under) and not _DIGITS.search(cell) for under, cell in _pairs(below, cells) if cell)
    return not cells[0] and all(above_numbers)


def _width(cells: list[str]) -> int:
    return 1 if _spans_row(cells) else sum(map(bool, cells))


def _is_form(rows: list[list[str]], heads: Heads) -> bool:
    """Whether it is labels down the side with a value each, like the particulars of a lease."""
    if heads == "top" or any(_width(cells) > 2 for cells in rows):
        return False
    kinds = [_kind(cells[-1]) for cells in rows[:TOP_ROWS] if _width(cells) == 2]
    if heads == "side" or len(kinds) < 2:
        return heads == "side"
    # Values under one header are of one kind, but for the odd gap. Those of a form are not.
    usual, count = Counter(kinds[1:]).most_common(1)[0]
    return count < 0.8 * len(kinds[1:]) or (usual == "words" and kinds[0] != "words")


def _kind(cell: str) -> str:
    if not _DIGITS.search(cell):
        return "words"
    return "date" if not cell.isdigit() and timewords.find(cell[:100]) else "number"


def _header_index(rows: list[list[str]], heads: Heads) -> int | None:
    """The first row as wide as the table. Those above it are titles."""
    widths = Counter(width for cells in rows[: 10 * TOP_ROWS] if (width := _width(cells)) > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=2)
    for index, cells in enumerate(rows[:-1][:TOP_ROWS]):
        blank_corner = not cells[0]
        if _width(cells) + blank_corner >= usual and not cells[0].endswith(":"):
            return index if heads == "top" or not _looks_like_data(cells, rows[index + 1]) else None
    return None


def _looks_like_data(cells: list[str], below: list[str]) -> bool:
    """A number or date above another of the same shape. Years do head columns."""
    return any(
        _DIGITS.search(cell)
        and _DIGITS.sub("0", cell) == _DIGITS.sub("0", under)
        and (not _YEAR.fullmatch(cell) or _YEAR.fullmatch(under))
        for cell, under in zip(cells, below, strict=False)
    )
