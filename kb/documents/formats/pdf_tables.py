"""Tables from where text lies on a page. Writers draw a table row by row, and each row from the left."""

import re
from dataclasses import dataclass

from kb.documents.formats.pdf_lines import Line, Piece
from kb.documents.wrapping import joined

_LIST_MARKER = re.compile(r"\W|\(?\w{1,3}[.)]|\d+(\.\d+)+\.?")
# In line heights: the furthest from one line of a cell to its next, and the most room between rows.
_IN_CELL, _BETWEEN_ROWS = 1.4, 2.5
_MOST_LINES_IN_CELL = 10


@dataclass
class Cell:
    lines: list[str]
    left: float
    right: float
    top: float
    bottom: float

    def widen(self, other: "Cell | Piece") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)

    def overlap(self, other: "Cell | Piece") -> float:
        """Across the page. Negative for the distance between them."""
        return min(self.right, other.right) - max(self.left, other.left)


def table_at(lines: list[Line], start: int) -> tuple[list[list[str]], int]:
    """The rows of the table that starts at that line, if one does, and the index of the next line to look at."""
    header, end = _row_at(lines, start)
    height = lines[start].height
    if not _can_head(header, height):
        return [], start + 1
    rows, above = [[joined(cell.lines) for cell in header]], header
    while end < len(lines):
        cells, after = _row_at(lines, end)
        columns = _columns(cells, header)
        room = (min(cell.bottom for cell in above) - max(cell.top for cell in cells)) / height
        if not columns or columns == [0] or room > _BETWEEN_ROWS:
            break
        # Some writers draw line by line, so the rest of a wrapped cell comes after its row.
        if not (columns[0] and 2 * len(cells) <= len(header) and 0 <= 1 + room <= _IN_CELL):
            rows.append([""] * len(header))
        for column, cell in zip(columns, cells, strict=True):
            rows[-1][column] = joined([rows[-1][column], *cell.lines])
            # A short header may be centred over its column. The rows show how wide that is.
            header[column].widen(cell)
        above, end = cells, after
    return (rows, end) if len(rows) > 1 else ([], start + 1)


def _row_at(lines: list[Line], start: int) -> tuple[list[Cell], int]:
    cells: list[Cell] = []
    for index in range(start, len(lines)):
        line = lines[index]
        first, *others = line.pieces
        if cells and _is_below(cells, line):
            last = cells[-1]
            last.lines.append(first.text)
            last.widen(first)
            last.bottom = line.bottom
        elif not cells or _is_beside(cells, line):
            others = line.pieces
        else:
            return cells, index
        cells += (Cell([piece.text], piece.left, piece.right, line.top, line.bottom) for piece in others)
    return cells, len(lines)


def _is_below(cells: list[Cell], line: Line) -> bool:
    last, piece = cells[-1], line.pieces[0]
    clear = len(cells) == 1 or piece.left > cells[-2].right
    close = 0 < last.bottom - line.bottom <= _IN_CELL * line.height
    return clear and close and last.overlap(piece) > 0 and len(last.lines) < _MOST_LINES_IN_CELL


def _is_beside(cells: list[Cell], line: Line) -> bool:
    level = any(line.bottom < cell.top and line.top > cell.bottom for cell in cells)
    return level and line.pieces[0].left > cells[-1].right


def _can_head(cells: list[Cell], height: float) -> bool:
    """Not a list item, not columns of prose, and not with a title caught in its first cell."""
    if len(cells) < 2 or _LIST_MARKER.fullmatch(cells[0].lines[0]) or all(len(cell.lines) > 2 for cell in cells):
        return False
    first, *others = cells
    over, under = first.top - max(cell.top for cell in others), min(cell.bottom for cell in others) - first.bottom
    return over <= max(under, 0) + height / 2 and first.overlap(others[0]) < 0


def _columns(cells: list[Cell], header: list[Cell]) -> list[int]:
    """The header that each cell lies under, or is nearest to. Empty when one runs under several, as prose does."""
    overlaps = [[head.overlap(cell) for head in header] for cell in cells]
    if any(sum(overlap > 0 for overlap in row) > 1 for row in overlaps):
        return []
    return list(range(len(header))) if len(cells) == len(header) else [row.index(max(row)) for row in overlaps]
