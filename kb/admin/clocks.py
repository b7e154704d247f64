"""The two questions that a page of facts asks: true on which day, and as we knew it when."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from kb.admin.forms import MomentField, PageForm, PeriodField
from kb.admin.visits import BaseVisit
from kb.ledger.queries import moment, spell_instant
from kb.models import Action
from kb.periods import MICROSECOND, Period, optional_period
from kb.wording import period_words


class ClocksForm(PageForm):
    at = PeriodField(
        _("any date"), label=_("True on"), required=False, help_text=_("Write 2024, 2024-07 or 2024-07-05")
    )
    as_of = MomentField(
        _("now"), label=_("As we knew it on"), required=False, help_text=_("Leaves out whatever the base learnt later")
    )


@dataclass(frozen=True)
class Clocks:
    at: Period | None
    moment: datetime
    is_past: bool
    # Both as typed, for links that keep them.
    query: str

    @property
    def at_words(self) -> str:
        return period_words(self.at) if self.at else ""

    def kept_in(self, link: str, **more: object) -> str:
        query = "&".join(filter(None, (self.query, urlencode(more))))
        return f"{link}?{query}" if query else link


def read_clocks(visit: BaseVisit, form: ClocksForm) -> Clocks | None:
    """None when the form is refused: facts for other dates than were asked would mislead."""
    if form.is_valid():
        with form.showing_refusals():
            known = moment(visit.base, form.cleaned_data["as_of"] or None)
            typed = {name: form.data[name] for name in ("at", "as_of") if form.cleaned_data[name]}
            return Clocks(optional_period(form.cleaned_data["at"]), known, known < visit.base.head, urlencode(typed))
    return None


def clocks_context(visit: BaseVisit, clocks: Clocks | None, actions: QuerySet[Action] | None = None) -> dict[str, Any]:
    """In the past, it names the next of those actions, and offers no action on facts that may be gone."""
    if not (clocks and clocks.is_past):
        return {"clocks": clocks}
    following = (visit.base.actions if actions is None else actions).filter(at__gt=clocks.moment).order_by("at").first()
    return {"clocks": clocks, "following": following, "can_edit": False}


def just_before(instant: datetime) -> str:
    return spell_instant(instant - MICROSECOND)
