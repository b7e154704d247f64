"""The dates of a question, and the days or the moment that they stand for."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from django.utils.translation import gettext as _

from kb import timewords
from kb.ask.chat import cues
from kb.ask.tools.clocks import TO, span
from kb.errors import Invalid
from kb.ledger.queries import parse_instant
from kb.periods import DAY, MICROSECOND, Period, day_before, day_period, period
from kb.timewords.spellings import COUNTS

_COUNT = rf"(\d{{1,3}}|an|{'|'.join(COUNTS)})"
_INSTANT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?", re.ASCII)
_MOMENTS_AGO = re.compile(rf"\b{_COUNT}\s+(minute|hour)s?\s+ago\b", re.I)
_LATELY = re.compile(
    rf"\b(?:the\s+(?:last|past|next|coming)\s+(?:{_COUNT}\s+)?(day|week|month|year)s?|(last|this|next)\s+week)\b"
    r"(?!\s+of\b)",
    re.I,
)
_PART_OF_YEAR = re.compile(
    r"\b(?:([QH])([1-4])|(first|second|third|fourth)\s+(q|h)(?:uarter|alf))\s+(?:of\s+)?([12]\d{3})\b", re.I
)
_NEAR_QUARTER = re.compile(r"(?<!the )\b(last|this|next)\s+quarter\b(?!\s+of\b)", re.I)
# Time words that name no days without a calendar that the base lacks. Passing over them would answer for other days.
_UNREAD = re.compile(
    r"\bFY\s?['’]?[\d·]|\b(?:financial|fiscal|tax)\s+year\b|(?<!\w)['’]\d\d\b|\b[QH][1-4]\b|\b(?:19|20)?\d0['’]?s\b"
    r"|\b(?:last|this|next|in(?:\s+the)?)\s+(?:spring|summer|autumn|fall|winter)\b(?!\s+(?:of\s+)?·)"
    r"|\b(?:at|last|before|after|since|by)\s+(?:christmas|easter)\b|\bago\b",
    re.I,
)
_CHINESE = re.compile(r"(?:(\d{4})\s*年|([前去今明])年)(?:\s*(\d\d?)\s*月(?:\s*(\d\d?)\s*[日号])?)?|([昨今明])天")
_CHINESE_STEPS = {"前": -2, "去": -1, "昨": -1, "今": 0, "明": 1}
_ORDINALS = ("first", "second", "third", "fourth")
_STEPS = {"last": -1, "this": 0, "next": 1}
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
# How the words on either side of a date stretch it: those before it in English, and after it in Chinese.
_SIDES = {
    "before": (r"before|prior\s+to|earlier\s+than", "[之以]?前"),
    "until": (r"until|till|up\s+to|(?:expir\w+|due|ends?)\s+by(?:\s+the\s+end\s+of)?", "为止"),
    "since": (r"since|from", "以来|起"),
    "after": (r"after|later\s+than", "[之以]?后"),
    "end": (r"end\s+of", "年?[底末]"),
    "start": (r"(?:start|beginning)\s+of", "年?初"),
}


class UnclearDate(Exception):
    """Answering for another date than was meant would mislead. The message is for the asker."""


class Dated(NamedTuple):
    start: int
    end: int
    days: Period
    # Only the base's own clock has times of day.
    instant: datetime | None = None
    side: str = ""

    @property
    def first_moment(self) -> datetime:
        """The last moment before it."""
        return self.instant or datetime.combine(max(self.days.first, date.min + DAY), time.min, UTC) - MICROSECOND

    @property
    def last_moment(self) -> datetime:
        return self.instant or datetime.combine(self.days.last, time.max, UTC)

    @property
    def as_of(self) -> datetime:
        return self.first_moment if self.side in ("before", "start") else self.last_moment


def find_dates(text: str, now: datetime, order: timewords.DateOrder) -> list[Dated]:
    try:
        found = list(_beyond_timewords(text, now))
    except (ValueError, Invalid):
        raise UnclearDate(_("That date is not in the calendar.")) from None
    rest = blanked(text, *((one.start, one.end) for one in found))
    is_present = cues.PRESENT.search(text) and not re.search(r"\b(?:since|was|were|did)\b", text, re.I)
    tense = " (future)" if cues.FUTURE.search(text) else "" if is_present else " (past)"
    for words in timewords.find(rest):
        if words.kind == "narrative":
            continue
        try:
            noted = words.words + (tense if words.kind in ("yearless", "weekday") else "")
            days = timewords.resolve(noted, day_period(now.date()), order)
        except timewords.Ambiguous:
            raise UnclearDate(_("That date can be read two ways. Write the month as a word.")) from None
        if days is None:
            raise UnclearDate(_("That date is not in the calendar."))
        found.append(Dated(words.start, words.end, days))
    if _UNREAD.search(blanked(text, *((one.start, one.end) for one in found))):
        raise UnclearDate(_("It is not clear which days that means. Give a day, a month or a year."))
    return [one._replace(side=_side(text, one)) for one in sorted(found)]


def blanked(text: str, *spans: tuple[int, int]) -> str:
    """Of the same length, so that offsets still hold."""
    for start, end in spans:
        text = f"{text[:start]}{'·' * (end - start)}{text[end:]}"
    return text


def _beyond_timewords(text: str, now: datetime) -> Iterator[Dated]:
    today = now.date()
    for match in _INSTANT.finditer(text):
        instant = parse_instant(match[0])
        yield Dated(*match.span(), day_period(instant.date()), instant)
    for match in _MOMENTS_AGO.finditer(text):
        instant = now - timedelta(**{f"{match[2].lower()}s": _number(match[1])})
        yield Dated(*match.span(), day_period(instant.date()), instant)
    for match in _LATELY.finditer(text):
        if match[3]:
            first = today - DAY * (today.weekday() - 7 * _STEPS[match[3].lower()])
            yield Dated(*match.span(), span(f"{first}{TO}{first + 6 * DAY}"))
        else:
            length = DAY * _number(match[1]) * _DAYS_IN[match[2].lower()]
            first = today if re.search("next|coming", match[0], re.I) else today - length
            yield Dated(*match.span(), span(f"{first}{TO}{first + length}"))
    for match in _NEAR_QUARTER.finditer(text):
        its_year, quarter = divmod(today.year * 4 + (today.month - 1) // 3 + _STEPS[match[1].lower()], 4)
        yield Dated(*match.span(), span(f"{its_year}-{3 * quarter + 1:02}{TO}{its_year}-{3 * quarter + 3:02}"))
    for match in _PART_OF_YEAR.finditer(text):
        months = 3 if (match[1] or match[4]).lower() == "q" else 6
        last = months * (int(match[2]) if match[2] else _ORDINALS.index(match[3].lower()) + 1)
        yield Dated(*match.span(), span(f"{match[5]}-{last - months + 1:02}{TO}{match[5]}-{last:02}"))
    for match in _CHINESE.finditer(text):
        if match[5]:
            yield Dated(*match.span(), day_period(today + DAY * _CHINESE_STEPS[match[5]]))
        else:
            year = match[1] or today.year + _CHINESE_STEPS[match[2]]
            yield Dated(
                *match.span(), period("-".join(f"{int(part):02}" for part in (year, match[3], match[4]) if part))
            )


def _number(word: str | None) -> int:
    return int(word) if word and word.isdecimal() else COUNTS.get((word or "a").lower(), 1)


def _side(text: str, dated: Dated) -> str:
    for side, (before, after) in _SIDES.items():
        if re.search(rf"\b(?:{before})\s+(?:the\s+)?$", text[: dated.start], re.I) or re.match(
            after, text[dated.end :]
        ):
            return side
    return ""


def days_of(dates: list[Dated]) -> str | None:
    """As the tools take `at`."""
    if not dates:
        return None
    days = dates[0].days
    start, end = min(one.days for one in dates), max((one.days for one in dates), key=lambda days: days.last)
    start_text, end_text = start.text.partition(TO)[0], end.text.rpartition(TO)[2]
    if len(dates) > 1:
        return f"{start_text}{TO}{end_text}"
    return {
        "before": f"{TO}{day_before(days.first)}",
        "until": f"{TO}{end_text}",
        "since": f"{start_text}{TO}",
        "after": f"{min(days.last, date.max - DAY) + DAY}{TO}",
        "end": str(days.last),
        "start": str(days.first),
    }.get(dates[0].side, days.text)


def surely_believed_on(text: str, dates: list[Dated]) -> Dated | None:
    """The date on the base's own clock, when it has a time of day or stands right beside words such as "we knew"."""
    if exact := [one for one in dates if one.instant]:
        return exact[0]
    for belief in cues.BELIEF.finditer(text):
        for one in dates:
            if one.start >= belief.end() and _ONLY_LINKS.fullmatch(text, belief.end(), one.start):
                return one
        for one in dates:
            if one.end <= belief.start() and _ONLY_ASKS.fullmatch(text, one.end, belief.start()):
                return one
    return None


_ONLY_LINKS = re.compile(r"(?:\s|\b(?:it|them|back|as|of|on|in|at|by|before|the|end|start|stood|were)\b)*", re.I)
_ONLY_ASKS = re.compile(r"(?:[\s,，时的]|我们|\b(?:who|what|which|where|when|how\s+much)\b)*", re.I)
