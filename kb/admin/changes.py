"""What changed between two moments, in a base or for one entity."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from kb.admin.fact_rows import FactRow, fact_rows
from kb.admin.forms import MomentField, PageForm
from kb.admin.log import revertible
from kb.admin.lookups import entity_in
from kb.admin.paging import link_with, number_in
from kb.admin.visits import BaseVisit, base_page
from kb.ask.changes import Change, changes_between, moments_between
from kb.ask.feed import parse_cursor
from kb.models import Action, Role

SHOWN = 40
SPANS = {1: _("Today"), 7: _("The last 7 days"), 30: _("The last 30 days"), 365: _("The last year")}
USUAL_SPAN = 7


class ChangesForm(PageForm):
    since = MomentField(label=_("Compare what we knew on"), help_text=_("A day means its end: 2024-07-05"))
    until = MomentField(_("now"), label=_("With what we knew on"), required=False)
    entity = forms.CharField(required=False, widget=forms.HiddenInput)


class Difference(NamedTuple):
    """With both, it is one fact whose dates or marks changed."""

    before: FactRow | None
    after: FactRow | None


class Step(NamedTuple):
    action: Action
    differences: list[Difference]


@base_page(Role.VIEWER)
def changes(visit: BaseVisit) -> HttpResponse:
    query = visit.request.GET
    entity = entity_in(visit, entity_id) if (entity_id := number_in(visit.request, "entity")) else None
    form = ChangesForm(query.dict() | {"since": query.get("since") or _days_ago(USUAL_SPAN)})
    context: dict[str, Any] = {"spans": [(title, _days_ago(days)) for days, title in SPANS.items()]}
    if form.is_valid():
        with form.showing_refusals():
            since, until = moments_between(visit.base, form.cleaned_data["since"], form.cleaned_data["until"])
            before = parse_cursor(query["cursor"]) if query.get("cursor") else None
            found = changes_between(
                visit.base, since, until, entity_id=entity_id or None, limit=SHOWN + 1, before=before, quotes=1
            )
            steps = list(_steps(visit, found[:SHOWN]))
            context |= {
                "steps": steps,
                "revertible": revertible(visit, (step.action for step in steps)),
                "older": link_with(visit.request, "cursor", found[SHOWN - 1].position) if found[SHOWN:] else "",
            }
    crumbs = [(entity.name, visit.url("entity", entity.id))] if entity else []
    return visit.render("changes", _("What changed"), crumbs=crumbs, form=form, entity=entity, **context)


def _days_ago(days: int) -> str:
    return (timezone.localdate() - timedelta(days=days)).isoformat()


def _steps(visit: BaseVisit, found: Sequence[Change]) -> Iterator[Step]:
    rows = fact_rows(visit.base, [change.fact for change in found])
    for action, group in groupby(zip(found, rows, strict=True), key=lambda pair: pair[0].action):
        sides: dict[tuple[Any, ...], tuple[list[FactRow], list[FactRow]]] = {}
        for change, row in reversed(list(group)):
            fact = change.fact
            claim = (fact["subject"]["id"], fact["property"], fact["object"] and fact["object"]["id"], fact["value"])
            sides.setdefault(claim, ([], []))[change.added].append(row)
        yield Step(action, [Difference(*pair) for both in sides.values() for pair in zip_longest(*both)])
