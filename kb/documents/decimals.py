"""Whether 1.234 is about one or about a thousand: only the other numbers of its column can tell."""

import re
from collections.abc import Iterable

_EITHER_WAY = re.compile(r"\D{0,5}(?<![.,])[1-9]\d{0,2}([.,])\d{3}(?![.,])\D{0,12}")
_NUMBER = re.compile(r"\D{0,5}(\d[\d .,'’]{0,40})(?<=\d)\D{0,12}")
_FRACTION = re.compile(r"(?:[\d '’]+|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3})([.,])\d+")
_GROUPED = re.compile(r"\d{1,3}([.,])(?:\d{2,3}\1)+\d{3}")


def doubtful_mark(cell: str) -> str:
    """The mark that could be a decimal one or set off thousands, if the cell has one."""
    match = _EITHER_WAY.fullmatch(cell)
    return match[1] if match else ""


def decimal_mark(column: Iterable[str]) -> str:
    """The decimal mark that the column's numbers prove, unless they prove both."""
    proven = set()
    for cell in column:
        if (number := _NUMBER.fullmatch(cell)) and not doubtful_mark(cell):
            if grouped := _GROUPED.fullmatch(number[1]):
                proven.add("," if grouped[1] == "." else ".")
            elif (fraction := _FRACTION.fullmatch(number[1])) and number[1].count(fraction[1]) == 1:
                proven.add(fraction[1])
    return proven.pop() if len(proven) == 1 else ""


def unmistakable(cell: str, mark: str) -> str:
    """1.234 becomes 1.2340 where the point is decimal, so that it reads right away from its column."""
    return re.sub(r"(?<=[.,]\d{3})", "0", cell) if mark and doubtful_mark(cell) == mark else cell
