"""Open conflicts in plain words, and the four ways to settle one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.admin.decisions import DecisionForm, decide
from kb.admin.fact_rows import FactRow, rows_for
from kb.admin.forms import PeriodField
from kb.admin.paging import paged
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.errors import NotFound
from kb.ledger.queries import open_conflicts
from kb.models import Conflict, Role

REASONS = {
    "simultaneous": _("Neither clearly comes after the other, so neither replaces the other."),
    "undated": _("One of them has no date at all, so there is no telling which came first."),
    "overlap": _("Their stated dates overlap: the earlier one has not ended when the later one holds."),
    "low_confidence": _("The later one would replace the earlier one, but its evidence is too weak to do so unasked."),
    "backdated": _(
        "The earlier one comes from a newer document, which dates it back to before the later one. "
        "It may be meant to replace the later one."
    ),
}


class CloseOldForm(DecisionForm):
    valid_to = PeriodField(
        label=_("The earlier one ended"),
        required=False,
        help_text=_("Leave it empty to end it where the later one starts. Or write 2024, 2024-07 or 2024-07-05."),
    )


class RetimeNewForm(DecisionForm):
    valid_from = PeriodField(label=_("The later one started"))


class Settlement(NamedTuple):
    title: object
    meaning: object
    form: type[DecisionForm] = DecisionForm


SETTLEMENTS = {
    "close_old": Settlement(_("End the earlier one"), _("Both were true, one after the other."), CloseOldForm),
    "retime_new": Settlement(_("Move the later one's start"), _("It began on another date."), RetimeNewForm),
    "keep_both": Settlement(_("Keep both"), _("Both are true at the same time.")),
    "reject_new": Settlement(_("Reject the later one"), _("It was never true.")),
}


@dataclass(frozen=True)
class ConflictRow:
    id: int
    reason: object
    old: FactRow
    new: FactRow


@base_page(Role.VIEWER)
def conflicts(visit: BaseVisit) -> HttpResponse:
    found = open_conflicts(visit.base, visit.base.head).order_by("id")
    listed = paged(visit.request, found)
    rows = _rows(visit, listed.rows)
    return visit.render("conflicts", _("Conflicts"), page=listed, conflicts=rows, settlements=SETTLEMENTS)


@base_page(Role.EDITOR, FORM)
def settle(visit: BaseVisit, conflict_id: int, kind: str) -> HttpResponse:
    conflict = Conflict.objects.filter(base=visit.base, id=conflict_id).select_related("old", "new").first()
    if conflict is None or kind not in SETTLEMENTS:
        raise NotFound(_("This base has no such conflict."))
    settlement, back = SETTLEMENTS[kind], visit.url("conflicts")
    return decide(
        visit,
        {"kind": kind, "conflict": conflict_id},
        settlement.title,
        back=back,
        form=settlement.form.of(visit.request),
        crumbs=[(_("Conflicts"), back)],
        lead=settlement.meaning,
        conflict=_rows(visit, [conflict])[0],
    )


def _rows(visit: BaseVisit, found: Sequence[Conflict]) -> list[ConflictRow]:
    facts = {fact.id: fact for conflict in found for fact in (conflict.old, conflict.new)}
    rows = {row.fact["id"]: row for row in rows_for(visit.base, facts.values(), visit.base.head)}
    return [ConflictRow(one.id, REASONS[one.reason], rows[one.old_id], rows[one.new_id]) for one in found]
