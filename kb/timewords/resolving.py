"""From time words to the period they name, at the precision they were written with."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Literal

from kb.periods import Period, day_period, period
from kb.quotes import squeeze
from kb.timewords.spellings import COUNTS, MONTHS, SPELLINGS, WEEKDAYS

DateOrder = Literal["dmy", "mdy", ""]
Parts = Mapping[str, str]

_STEPS = {"last": -1, "previous": -1, "yesterday": -1, "next": 1, "following": 1, "tomorrow": 1}
_NOTED = re.compile(r"([^()]+) \((.+)\)")
_LEAD_IN = re.compile(r"^(?:(?:on|in|since|from|until|by|effective|as of|at|the|early|late|mid|end of|start of)[ -])+")
_CENTURY_PIVOT = 69


class Ambiguous(ValueError):
    """Nothing says which number is the month."""


def resolve(words: str, anchor: Period | None, order: DateOrder = "") -> Period | None:
    """The period, or None when the words name none or need an anchor that is missing or too coarse.

    A note in brackets carries what the sentence around the words said: "5 July (past)" and "Monday (future)" give
    the direction, and "a year later (March 2019)" gives the date to count from.
    """
    words, tense = squeeze(words.lower()).strip(" .,"), ""
    counts_from_note = False
    if noted := _NOTED.fullmatch(words):
        words, note = noted.groups()
        if note in ("past", "future"):
            tense = note
        else:
            anchor, counts_from_note = resolve(note, anchor, order), True
    for spelled in (words, _LEAD_IN.sub("", words)):
        for kind, spelling in SPELLINGS:
            if match := spelling.fullmatch(spelled):
                parts = {name: part for name, part in match.groupdict().items() if part}
                if kind == "narrative" and not counts_from_note:
                    return None
                if kind == "yearless" and counts_from_note:
                    parts.setdefault("shift", "this")
                try:
                    return _compute(kind, parts, anchor, order, tense)
                except Ambiguous:
                    raise
                except (ValueError, OverflowError):
                    return None
    return None


def _compute(kind: str, parts: Parts, anchor: Period | None, order: DateOrder, tense: str) -> Period | None:
    if kind == "calendar":
        return _period(_year(parts["year"]), parts.get("month"), parts.get("day"))
    if kind == "numeric":
        return _numeric(parts, order)
    if anchor is None:
        return None
    if kind == "yearless":
        return _yearless(parts, anchor, tense)
    if kind == "weekday":
        return _weekday(parts, anchor, tense)
    if kind == "day":
        steps = _STEPS.get(parts.get("word", ""), 0)
        return _shift(anchor, steps, "day") if steps else anchor
    steps = _STEPS.get(parts.get("shift", ""), 0)
    if "new" in parts:
        steps = int(anchor.first.month > 6)
    if count := parts.get("count"):
        steps = (COUNTS.get(count) or int(count)) * (-1 if "back" in parts else 1)
    return _shift(anchor, steps, parts["unit"]) if "unit" in parts else anchor


def _year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) == 4 else year + (1900 if year >= _CENTURY_PIVOT else 2000)


def _period(year: int, month: str | None, day: str | None) -> Period:
    text = f"{year:04}"
    if month:
        text += f"-{int(month) if month.isdigit() else MONTHS.index(month[:3]) + 1:02}"
    return period(f"{text}-{int(day):02}" if day else text)


def _numeric(parts: Parts, order: DateOrder) -> Period:
    first, second = int(parts["first"]), int(parts["second"])
    if first > 12 or first == second:
        order = "dmy"
    elif second > 12:
        order = "mdy"
    elif not order:
        raise Ambiguous(f"nothing says whether {parts['first']} or {parts['second']} is the month")
    day, month = (first, second) if order == "dmy" else (second, first)
    return _period(_year(parts["year"]), str(month), str(day))


def _yearless(parts: Parts, anchor: Period, tense: str) -> Period | None:
    year, month, day = anchor.first.year, parts["month"], parts.get("day")
    if "shift" in parts or len(anchor.text) == 4:
        return _period(year + _STEPS.get(parts.get("shift", ""), 0), month, day)
    near = []
    for candidate in (year - 1, year, year + 1):
        try:
            near.append(_period(candidate, month, day))
        except ValueError:  # 29 February
            continue
    return _nearest(near, anchor, parts.get("direction", ""), tense)


def _weekday(parts: Parts, anchor: Period, tense: str) -> Period | None:
    if anchor.first != anchor.last:
        return None
    ahead = (WEEKDAYS.index(parts["weekday"]) - anchor.first.weekday()) % 7
    near = [day_period(anchor.first + timedelta(days=ahead + days)) for days in (-7, 0, 7)]
    return _nearest(near, anchor, parts.get("direction", ""), tense)


def _nearest(near: list[Period], anchor: Period, direction: str, tense: str) -> Period | None:
    if direction == "last":
        near = [each for each in near if each.last < anchor.first]
    elif direction == "next":
        near = [each for each in near if each.first > anchor.last]
    elif tense == "past":
        near = [each for each in near if each.first <= anchor.last]
    elif tense == "future":
        near = [each for each in near if each.last >= anchor.first]
    return min(near, key=lambda each: abs(each.first - anchor.first), default=None)


def _shift(anchor: Period, steps: int, unit: str) -> Period | None:
    start = anchor.first
    if unit == "year":
        return period(f"{start.year + steps:04}")
    if unit == "month" and len(anchor.text) > 4:
        year, month = divmod(start.year * 12 + start.month - 1 + steps, 12)
        return period(date(year, month + 1, 1).isoformat()[:7])
    if start != anchor.last:
        return None
    if unit == "week":
        # A week is no precision of the ledger's: its month is the nearest that claims no more than was said.
        return period((start + timedelta(weeks=steps)).isoformat()[:7])
    return day_period(start + timedelta(days=steps))
