"""One cell to its machine spelling. Each function raises ValueError with what to write instead."""

import re
from functools import lru_cache

from kb import amounts, timewords
from kb.documents.decimals import doubtful_mark
from kb.periods import UNKNOWN
from kb.timewords import DateOrder
from kb.values import canonical

_NOTHING = frozenset({"", "-", "–", "—", "n/a", "na", "null", "none", "nan"})
_STILL_HOLDS = frozenset({"present", "current", "now", "ongoing", "open"})
_TRUTH = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}
_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d[\d:.]*(?: ?[AP]M)?(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?$", re.IGNORECASE)
_ACCOUNTANTS_MINUS = re.compile(r"\((.+)\)|(.+\d)-")
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_SHEET_ERROR = re.compile(r"#[A-Z/0]{3,7}[!?]?")


def check_filled(cell: str, column: str) -> str:
    if not cell:
        raise ValueError(f"the {column} is empty")
    if _SHEET_ERROR.fullmatch(cell) or cell.lower() in ("-", "–", "—", "n/a"):
        raise ValueError(f"the {column} is {cell!r}, which stands for a missing value")
    return cell


@lru_cache(maxsize=16384)
def date(cell: str, order: DateOrder) -> str:
    try:
        found = timewords.resolve(_TIME_OF_DAY.sub("", cell[:100]), None, order)
    except timewords.Ambiguous:
        raise ValueError(
            f"{cell[:40]!r} could have the day or the month first: write it as 2024-07-05, or set the base's date order"
        ) from None
    if found is None:
        raise ValueError(f"{cell[:40]!r} is not a date: write 2024, 2024-07 or 2024-07-05")
    return found.text


def start(cell: str, order: DateOrder) -> str | None:
    return None if cell.lower() in _NOTHING or cell.lower() == UNKNOWN else date(cell, order)


def end(cell: str, order: DateOrder) -> str | None:
    if cell.lower() == UNKNOWN:
        return UNKNOWN
    return None if cell.lower() in _STILL_HOLDS else start(cell, order)


def truth(cell: str) -> bool:
    if cell.lower() not in _TRUTH:
        raise ValueError(f"{cell[:40]!r} is neither yes nor no")
    return _TRUTH[cell.lower()]


def number(cell: str, decimal_mark: str) -> amounts.Amount:
    """`decimal_mark` is the one that the column proves, if it does."""
    cell = cell.translate(_FULL_WIDTH)
    if negative := _ACCOUNTANTS_MINUS.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    if mark := doubtful_mark(cell):
        if not decimal_mark:
            raise ValueError(
                f"the {mark!r} in {cell!r} could be a decimal mark or set off thousands: "
                f"write {cell.replace(mark, '')!r}, or add a fourth decimal"
            )
        cell = cell.replace(mark, "." if mark == decimal_mark else "")
    try:
        return amounts.Amount(canonical(cell, "number"), "")
    except ValueError:
        found = amounts.find(cell[:200])
    if len(found) != 1 or found[0].words != cell:
        raise ValueError(f"{cell[:40]!r} is not a number: write 1234.5, with its currency or unit if it has one")
    return found[0].amount
