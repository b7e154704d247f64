"""Facts drawn as bars over time, a lane for each property. Positions are percentages, so text keeps its size."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from kb.admin.fact_rows import FactRow, plain_row
from kb.ledger.describe import FactView
from kb.ontology.schema import Ontology
from kb.periods import UNKNOWN, Period, optional_period, period

ROW_HEIGHT = 26
MOST_ROWS = 12
_LONGEST_LABEL = 40
# In hundredths of a lane as narrow as a tablet's.
_LETTER, _THINNEST = 1.25, 0.6
_MOST_TICKS = 8
_MONTHS_BETWEEN_TICKS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 24000)


class Span(NamedTuple):
    left: float
    right: float

    @property
    def x(self) -> str:
        return f"{self.left:.2f}%"

    @property
    def end(self) -> str:
        return f"{self.right:.2f}%"

    @property
    def width(self) -> str:
        return f"{self.right - self.left:.2f}%"


@dataclass(frozen=True)
class Axis:
    """In ordinal days. Pictures that share one can be compared at a glance."""

    first: int
    last: int

    def span(self, first: date, last: date | None) -> Span:
        left = min(self._place(first.toordinal()), 100 - _THINNEST)
        return Span(left, max(self._place(last.toordinal() + 1) if last else 100, left + _THINNEST))

    def shows(self, day: date) -> bool:
        return self.first <= day.toordinal() <= self.last

    @property
    def ticks(self) -> list[tuple[str, str]]:
        ends = (date.fromordinal(min(max(day, 1), date.max.toordinal())) for day in (self.first, self.last))
        first, last = (day.year * 12 + day.month - 1 for day in ends)
        step = next(step for step in _MONTHS_BETWEEN_TICKS if last - first <= step * _MOST_TICKS)
        days = [date(month // 12, month % 12 + 1, 1) for month in range(first + step - first % step, last + 1, step)]
        return [
            (self.span(day, day).x, day.isoformat()[: 4 if step >= 12 else 7])
            for day in days
            if self._place(day.toordinal()) < (93 if step >= 12 else 87)
        ]

    def _place(self, day: int) -> float:
        return min(max(100 * (day - self.first) / (self.last - self.first), 0), 100)


@dataclass
class Bar:
    label: str
    description: str
    link: str
    classes: str
    # None for a fact that holds on no day.
    days: Span | None
    # The days on which it surely holds. The rest lie in a month or a year that was given with no day.
    sure: Span | None
    # What the bar and its label take up, and where the label starts or, with the anchor "end", ends.
    room: Span
    label_x: str
    anchor: str
    ending: str
    y: int = 0


class Lane(NamedTuple):
    title: str
    bars: list[Bar]
    height: int
    left_out: int
    # Its property, and whether the entity that the picture is around is the object.
    key: tuple[str, bool]
    # Where all of its facts are listed.
    link: str = ""


class Picture(NamedTuple):
    lanes: list[Lane]
    ticks: list[tuple[str, str]]
    today: Span | None
    at: Span | None


def axis_for(facts: Iterable[FactView], *also: date) -> Axis:
    days = [*also]
    for fact in facts:
        first, last = _days(fact)
        days += [day for day in (first, last or timezone.localdate()) if first and day and date.min < day < date.max]
    ordinals = [day.toordinal() for day in days or [timezone.localdate()]]
    margin = max((max(ordinals) - min(ordinals)) // 14, 45)
    return Axis(min(ordinals) - margin, max(ordinals) + margin)


def draw(
    ontology: Ontology,
    facts: Sequence[FactView],
    *,
    around: int | None = None,
    at: Period | None = None,
    link: Callable[[FactView], str] = lambda fact: "",
    axis: Axis | None = None,
    letter: Callable[[FactView], str] = lambda fact: "",
) -> Picture:
    """`around` is the entity whose name goes without saying. `letter` picks out facts, and names them."""
    axis = axis or axis_for(facts, *([at.first, at.last] if at else []))
    lanes: dict[tuple[str, tuple[str, bool]], list[Bar]] = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: (fact["holds_from"] or "~", letter(fact), fact["id"])):
        row = plain_row(fact, ontology)
        subject, target = fact["subject"]["name"], fact["object"]["name"] if fact["object"] else row.value
        if fact["subject"]["id"] == around:
            title, label = row.property, target
        elif fact["object"] and fact["object"]["id"] == around:
            title, label = f"{row.property} {target}", subject
        else:
            title, label = row.property, f"{subject} → {target}"
        description = f"{subject} · {row.property} · {target}. {row.interval.words}"
        key = fact["property"], title != row.property
        lanes[title, key].append(_bar(row, axis, label, description, link(fact), letter(fact)))
    today = timezone.localdate()
    return Picture(
        [_stacked(title, key, bars) for (title, key), bars in sorted(lanes.items())],
        axis.ticks,
        axis.span(today, today) if axis.shows(today) else None,
        axis.span(at.first, at.last) if at else None,
    )


def _days(fact: FactView) -> tuple[date | None, date | None]:
    first, last = (date.fromisoformat(day) if day else None for day in (fact["holds_from"], fact["holds_to"]))
    return first, last


def _bar(row: FactRow, axis: Axis, label: str, description: str, link: str, letter: str) -> Bar:
    fact, (first, last) = row.fact, _days(row.fact)
    label = (f"{letter} · " if letter else "") + Truncator(label).chars(_LONGEST_LABEL)
    description = " · ".join([description, *(str(mark.label) for mark in row.marks)])
    marks = {
        "disputed": fact["disputed"],
        "derived": fact["derived"],
        "doubtful": row.needs_confirming,
        "picked": letter,
    }
    classes = " ".join(name for name, applies in marks.items() if applies)
    if first is None:
        label = _("%(label)s (on no day)") % {"label": label}
        return Bar(label, description, link, classes, None, None, Span(0, 100), "0%", "start", "")
    days, needed = axis.span(first, last), (len(label.encode()) + len(label) + 8) / 2 * _LETTER
    if days.right - days.left >= needed:
        room, label_x, anchor = days, days.x, "start"
    elif days.right + needed <= 100 or days.left < needed:
        room, label_x, anchor = Span(days.left, days.right + needed), days.end, "start"
    else:
        room, label_x, anchor = Span(days.left - needed, days.right), days.x, "end"
    ending = "?" if fact["valid_to"] == UNKNOWN else "" if last else "›"
    return Bar(label, description, link, classes, days, _sure(fact, axis, first, last), room, label_x, anchor, ending)


def _sure(fact: FactView, axis: Axis, first: date, last: date | None) -> Span | None:
    start = optional_period(fact["opening"])
    if start and start.first == first:
        first = start.last
    if fact["valid_to"] == UNKNOWN:
        # It ended on some day before the document that says so.
        return axis.span(first, first) if last and first <= last else None
    if fact["valid_to"] and (end := period(fact["valid_to"])).last == last:
        last = end.first
    return axis.span(first, last) if last is None or first <= last else None


def _stacked(title: str, key: tuple[str, bool], bars: list[Bar]) -> Lane:
    """Each bar takes the first row with room for it, so facts that follow one another share a row."""
    filled: list[float] = []
    placed = []
    for bar in bars:
        row = next((row for row, right in enumerate(filled) if right <= bar.room.left + 0.01), len(filled))
        if row < MOST_ROWS:
            filled[row : row + 1] = [bar.room.right]
            bar.y = row * ROW_HEIGHT
            placed.append(bar)
    return Lane(title, placed, len(filled) * ROW_HEIGHT, len(bars) - len(placed), key)
