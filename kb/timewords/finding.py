"""Where the time words of a text are."""

import re
from typing import NamedTuple

from kb.quotes import squeeze
from kb.timewords.resolving import DateOrder, resolve
from kb.timewords.spellings import MONTHS, OFFSET, SPELLINGS

_MONEY_BEFORE = re.compile(
    r"(?:[$€£¥#§]|\b(?:USD|EUR|GBP|CHF|no\.?|number|suite|room|unit|ext\.?|ISO)|\d[.,]|[a-z]{2}-(?<!mid-))\s?$", re.I
)
_QUANTITY_AFTER = re.compile(
    r"[.,]\d|\s?(?:[$€£%]|(?:USD|EUR|GBP|CHF|euros?|dollars|pounds|square|sq|per|units|people|employees|staff)\b)", re.I
)
_BEFORE_BARE_MONTH = re.compile(
    r"\b(?:in|since|from|until|till|to|through|by|of|effective|between|and|early|late|mid|starting|beginning|ending)[\s-]+$",
    re.I,
)
_NAME_GOES_ON = re.compile(r" [A-Z][a-z]")
_RANGE_LINK = re.compile(r"\s*(?:to|until|till|through|and|[-–—])\s*", re.I)
_OPENS_RANGE = re.compile(rf"\s*(?:to|through|[-–—])\s*(?:{'|'.join(MONTHS)})[a-z]*\.? \d{{4}}", re.I)
_SHORT_YEAR = re.compile(r"\s?[-–—/]\s?(\d\d)\b(?![-/.,]?\d)")
_DAY_BEFORE = re.compile(r"\b(?:from|between)\s+([0-3]?\d)(?:st|nd|rd|th)?\s*(?:to|until|and|[-–])\s*$", re.I)
_FULL_YEAR = re.compile(r"\d{4}")
_NUMERIC = re.compile(r"\b(\d\d?)[/-](\d\d?)[/-]\d{4}\b|\b(\d\d?)/(\d\d?)/\d\d\b")
_LOOK_BACK = 30


class TimeWords(NamedTuple):
    """`words` resolve alone, so they may say more than the span: the "March" of "March to May 2023" has its year."""

    start: int
    end: int
    words: str
    relative: bool
    kind: str


def find(text: str) -> list[TimeWords]:
    matches = [(kind, match) for kind, spelling in SPELLINGS for match in spelling.finditer(text)]
    found: list[TimeWords] = []
    for kind, match in sorted(matches, key=lambda each: (each[1].start(), -each[1].end())):
        if (not found or match.start() >= found[-1].end) and _is_a_date(text, match):
            words = squeeze(match[0])
            found.append(TimeWords(*match.span(), words, kind not in ("calendar", "numeric"), kind))
    return _with_narrative_anchors(_with_whole_ranges(text, found))


def find_offsets(text: str) -> list[TimeWords]:
    """Spans counted from an event, such as "30 days after completion". They resolve to nothing."""
    return [TimeWords(*match.span(), squeeze(match[0]), False, "offset") for match in OFFSET.finditer(text)]


def order_shown(text: str) -> DateOrder:
    """The order that the text's numeric dates prove, unless they prove both."""
    pairs = [(int(match[1] or match[3]), int(match[2] or match[4])) for match in _NUMERIC.finditer(text)]
    day_first = any(second <= 12 < first <= 31 for first, second in pairs)
    month_first = any(first <= 12 < second <= 31 for first, second in pairs)
    return "" if day_first == month_first else "dmy" if day_first else "mdy"


def _is_a_date(text: str, match: re.Match[str]) -> bool:
    """A lone number may be an amount, and a lone month a name or a verb."""
    before = text[max(0, match.start() - _LOOK_BACK) : match.start()]
    parts = {name for name, part in match.groupdict().items() if part}
    if parts == {"year"}:
        return not _MONEY_BEFORE.search(before) and not _QUANTITY_AFTER.match(text, match.end())
    if parts == {"month"}:
        if _OPENS_RANGE.match(text, match.end()):
            return True
        return (
            match[0] != "may" and bool(_BEFORE_BARE_MONTH.search(before)) and not _NAME_GOES_ON.match(text, match.end())
        )
    return "year" in parts or match.groupdict().get("month") != "may"


def _with_whole_ranges(text: str, found: list[TimeWords]) -> list[TimeWords]:
    """Gives each end of a range what it borrows from the other: "3 to 9 May 2023", "March to May 2023", "1995-98"."""
    whole = []
    for this, following in zip(found, [*found[1:], None], strict=False):
        if (day := _DAY_BEFORE.search(text, max(0, this.start - _LOOK_BACK), this.start)) and this.words[0].isdigit():
            whole.append(TimeWords(*day.span(1), f"{day[1]} {this.words.partition(' ')[2]}", this.relative, this.kind))
        linked = following and _RANGE_LINK.fullmatch(text, this.end, following.start)
        if following and linked and this.kind == "yearless" and (year := _FULL_YEAR.search(following.words)):
            this = _in_year_of(this, following, int(year[0]))
        whole.append(this)
        if this.words.isdigit() and (short := _SHORT_YEAR.match(text, this.end)):
            years_on = (int(short[1]) - int(this.words)) % 100
            if 0 < years_on < 50:
                whole.append(TimeWords(*short.span(1), str(int(this.words) + years_on), False, "calendar"))
    return whole


def _in_year_of(first: TimeWords, second: TimeWords, year: int) -> TimeWords:
    start = resolve(f"{first.words} {year}", None)
    end = resolve(second.words, None, "dmy")
    if start is None or end is None:
        return first
    return first._replace(words=f"{first.words} {year - (start.first > end.last)}", relative=False, kind="calendar")


def _with_narrative_anchors(found: list[TimeWords]) -> list[TimeWords]:
    anchored: list[TimeWords] = []
    for this in found:
        wants_a_day = this.words.endswith(("day", "date"))
        if (
            this.kind == "narrative"
            and anchored
            and len(anchored[-1].words) < 100
            and not (wants_a_day and anchored[-1].words.isdigit())
        ):
            this = this._replace(words=f"{this.words} ({anchored[-1].words})", relative=anchored[-1].relative)
        anchored.append(this)
    return anchored
