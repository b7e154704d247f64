"""What starts, ends or falls due soon."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from kb.admin.fact_rows import FactRow, fact_rows
from kb.admin.paging import number_in, paged, rows_needed
from kb.admin.visits import BaseVisit, base_page
from kb.ask.upcoming import DAYS, MOST_DAYS, coming_up, describe_upcoming
from kb.errors import Invalid
from kb.models import Base, Role
from kb.periods import period

SPANS = (30, DAYS, 365)
KINDS = {
    "starts": (_("starts"), "good"),
    "ends": (_("ends"), "warn"),
    "happens": (_("happens"), "info"),
    "due": (_("falls due"), "bad"),
}


class Entry(NamedTuple):
    month: str
    date: str
    # None when no exact day is known.
    days_left: int | None
    label: object
    tone: str
    row: FactRow


@base_page(Role.VIEWER)
def upcoming(visit: BaseVisit) -> HttpResponse:
    days, today = number_in(visit.request, "days") or DAYS, timezone.localdate()
    if days > MOST_DAYS:
        raise Invalid(_("must be at most %(days)d") % {"days": MOST_DAYS}, "days")
    listed = paged(visit.request, coming_up(visit.base, today, days, rows_needed(visit.request)))
    entries = entries_of(visit.base, listed.rows, today)
    return visit.render("coming_up", _("Coming up"), page=listed, entries=entries, days=days, spans=SPANS)


def entries_of(base: Base, found: Sequence[Any], today: date) -> list[Entry]:
    described = describe_upcoming(base, found, quotes=1)
    rows = fact_rows(base, [one["fact"] for one in described])
    entries = []
    for (day, *_rest), one, row in zip(found, described, rows, strict=True):
        written = period(one["date"])
        days_left = (day - today).days if written.first == written.last else None
        entries.append(Entry(day.isoformat()[:7], one["date"], days_left, *KINDS[one["kind"]], row))
    return entries
