import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from kb.documents.blocks import Block
from kb.documents.decimals import unmistakable
from kb.documents.formats.archive import checked_archive
from kb.documents.limits import MAX_CELLS, check_count
from kb.documents.tables import table_of

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_CURRENCY = re.compile(r"[€£¥₹]|(?<!\[)\$|(?<=[\"$ ])[A-Z]{3}(?=[\"\]-])")
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')

# They tell of styles and extensions that it leaves out, none of them text.
warnings.filterwarnings("ignore", module="openpyxl")


def read(data: bytes) -> Iterator[Block]:
    with closing(
        openpyxl.load_workbook(checked_archive(data), read_only=True, data_only=True, keep_links=False)
    ) as book:
        grids = []
        room = MAX_CELLS
        for sheet in book.worksheets:
            grid = _grid(sheet, room)
            room -= len(grid) + sum(map(len, grid))
            if any(map(any, grid)):
                grids.append((sheet.title, grid))
    for title, grid in grids:
        yield table_of(grid, f"Sheet: {title}" if len(grids) > 1 else "")


def _check_room(cells: int, room: int) -> None:
    check_count(MAX_CELLS - room + cells, MAX_CELLS, "cells, counting the empty ones between them")


def _grid(sheet: Any, room: int) -> list[list[str]]:
    # The streaming reader tells neither how many cells there are nor which are merged. The sheet's XML does, at once.
    with sheet._get_source() as source:
        xml = source.read()
    _check_room(xml.count(b"</c>"), room)
    merged = [CellRange(span.decode()) for span in _MERGED.findall(xml)]
    # The size a sheet declares may be far too large, or too small.
    sheet.reset_dimensions()
    grid = []
    used = 0
    for row in sheet.iter_rows():
        used += len(row) + 1
        _check_room(used, room)
        grid.append(["" if cell.value is None else _shown(cell.value, cell.number_format) for cell in row])
    width = max(map(len, grid), default=0)
    for span in merged:
        left, top, right, bottom = span.bounds
        rows, right = grid[top - 1 : bottom], min(right, width)
        used += len(rows) * right
        _check_room(used, room)
        for cells in rows:
            cells += [""] * (right - len(cells))
            cells[left - 1 : right] = rows[0][left - 1 : left] * (right - left + 1)
    return grid


def _shown(value: object, number_format: str) -> str:
    """What the cell means, in one spelling: dates at the precision shown, amounts with their currency."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, date):
        codes = _codes(number_format)
        if isinstance(value, datetime) and "h" in codes and value.time() != time():
            return value.isoformat(" ", "minutes")
        return value.isoformat()[: 10 if "d" in codes or "y" not in codes else 7 if "m" in codes else 4]
    if isinstance(value, int | float):
        percent = "%" in _codes(number_format)
        # Spreadsheets show 15 digits. The rest of a float is noise.
        number = Decimal(f"{value:.15g}" if isinstance(value, float) else value).scaleb(2 * percent)
        digits = unmistakable(f"{number.normalize():f}", ".")
        if set(number_format) == {"0"}:
            return digits.zfill(len(number_format))
        currency = _CURRENCY.search(number_format)
        return f"{digits}%" if percent else f"{digits} {currency[0]}" if currency else digits
    return str(value)


@lru_cache(maxsize=256)
def _codes(number_format: str) -> str:
    return _LITERALS.sub("", number_format).lower()
