"""Dates in the world, at the precision they were written with."""

import calendar
import re
from datetime import date, timedelta
from functools import lru_cache
from typing import Final, Literal, NamedTuple

UNKNOWN: Final = "unknown"
DAY = timedelta(days=1)
MICROSECOND = timedelta(microseconds=1)
_SPELLING = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)


class Period(NamedTuple):
    """A year, a month or a day. `text` is `2024`, `2024-07` or `2024-07-05`."""

    first: date
    last: date
    text: str

    def __str__(self) -> str:
        return self.text

    @property
    def precision(self) -> int:
        """Greater is more precise."""
        return len(self.text)

    def shares_a_day(self, other: "Period") -> bool:
        return self.first <= other.last and other.first <= self.last

    def contains(self, other: "Period") -> bool:
        return self.first <= other.first and other.last <= self.last


End = Period | Literal["unknown"]


@lru_cache(maxsize=65536)
def period(text: str) -> Period:
    """Raises ValueError for anything but a real year, month or day."""
    if match := _SPELLING.fullmatch(text):
        year, month, day = (int(part) if part else None for part in match.groups())
        try:
            first = date(year or 0, 1 if month is None else month, 1 if day is None else day)
        except ValueError:
            raise ValueError(f"{text!r} is not in the calendar") from None
        last_month = month or 12
        return Period(first, date(first.year, last_month, day or calendar.monthrange(first.year, last_month)[1]), text)
    raise ValueError(f"{text[:40]!r} is not a date: write 2024, 2024-07 or 2024-07-05")


def day_period(day: date) -> Period:
    return Period(day, day, day.isoformat())


def optional_period(text: str | None) -> Period | None:
    return period(text) if text else None


def optional_end(text: str | None) -> End | None:
    return UNKNOWN if text == UNKNOWN else optional_period(text)


def day_before(day: date) -> date:
    return day - DAY if day > date.min else day
