"""Dates, values and intervals as a person would say them."""

from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from django.utils.dateformat import format as format_date
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from kb.ledger.describe import FactView
from kb.ontology.schema import Ontology, Property
from kb.periods import UNKNOWN, Period, day_period, optional_period, period


class Interval(NamedTuple):
    words: str
    # Why the days differ from what the documents state.
    notes: tuple[str, ...] = ()


def class_titles(ontology: Ontology) -> dict[str, str]:
    return {key: declared.shown_title for key, declared in ontology.classes.items()}


def period_words(days: Period) -> str:
    return _period_words(days, get_language())


@lru_cache(maxsize=4096)
def _period_words(days: Period, language: str) -> str:
    # Translators: Django date formats for a year, a month and a day.
    formats = (_("Y"), _("F Y"), _("j F Y"))
    return format_date(days.first, formats[days.text.count("-")])


def target_words(view: FactView, declared: Property | None) -> str:
    return view["object"]["name"] if view["object"] else value_words(view["value"] or "", view["unit"] or "", declared)


def value_words(value: str, unit: str, declared: Property | None) -> str:
    """A value that is not of its datatype, such as "45 days after signing", is shown as written."""
    datatype = declared.datatype if declared else None
    try:
        if datatype == "date":
            return period_words(period(value))
        if datatype == "number" and unit:
            return f"{Decimal(value):,} {unit}"
    except (ValueError, ArithmeticError):
        pass
    return f"{value} {unit}".strip()


def days_words(first: date, last: date | None) -> str:
    """For days that were computed, and that nobody stated."""
    if first == date.min:
        return _("Always")
    return interval_words(first.isoformat(), last.isoformat() if last else None, first, last).words


def fact_interval(fact: FactView, declared: Property | None) -> Interval:
    first, last = (date.fromisoformat(day) if day else None for day in (fact["holds_from"], fact["holds_to"]))
    if first and declared and declared.temporal == "timeless":
        return Interval(_("Always"))
    if first and fact["derived"]:
        return Interval(days_words(first, last))
    return interval_words(fact["valid_from"], fact["valid_to"], first, last, fact["opening"])


def interval_words(
    valid_from: str | None,
    valid_to: str | None,
    holds_from: date | None,
    holds_to: date | None,
    opening: str | None = None,
) -> Interval:
    """Each end is shown at its written precision, unless something else moved it to another day."""
    if holds_from is None:
        return Interval(_("On no day"), (_("Its dates leave no day on which it holds."),))
    start, start_note = _start(optional_period(valid_from), holds_from, optional_period(opening))
    words = {"start": period_words(start)}
    if holds_to is None:
        return Interval(_("From %(start)s onwards") % words, start_note)
    last_day = day_period(holds_to)
    if valid_to == UNKNOWN:
        note = _("Counted through %(day)s, the last day it can have held.") % {"day": period_words(last_day)}
        return Interval(_("%(start)s to an unknown date") % words, (*start_note, note))
    if not valid_to and start.last == holds_to:
        return Interval(period_words(start), start_note)
    end, end_note = _end(optional_period(valid_to), last_day)
    if (end.first, end.last) == (holds_from, holds_to):
        return Interval(period_words(end), end_note)
    return Interval(_("%(start)s to %(end)s") % (words | {"end": period_words(end)}), start_note + end_note)


def _start(stated: Period | None, first_day: date, opening: Period | None) -> tuple[Period, tuple[str, ...]]:
    if stated is None:
        start = opening if opening and opening.first == first_day else day_period(first_day)
        return start, (_("No start is stated: it counts from when it was first reported."),)
    if stated.first == first_day:
        return stated, ()
    note = _("Its stated start is %(start)s, but another fact holds first.") % {"start": period_words(stated)}
    return day_period(first_day), (note,)


def _end(stated: Period | None, last_day: Period) -> tuple[Period, tuple[str, ...]]:
    if stated is None:
        return last_day, (_("No end is stated: a later fact ends it."),)
    if stated.last == last_day.last:
        return stated, ()
    return last_day, (_("Its stated end is %(end)s, but a later fact ends it sooner.") % {"end": period_words(stated)},)
