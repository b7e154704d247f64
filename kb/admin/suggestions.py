"""What the ontology seems to lack, with one button for each answer."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from kb.admin.fact_rows import fact_rows
from kb.admin.paging import paged
from kb.admin.previews import sides_of
from kb.admin.signatures import titles
from kb.admin.term_forms import DATATYPES
from kb.admin.visits import WRITE, BaseVisit, base_page
from kb.alignment import suggestions as offers
from kb.alignment.describe import describe_drafts, describe_surveys
from kb.inputs import parse
from kb.ledger.actions import preview_declaration
from kb.models import Role

KINDS = {
    "new_property": _("new property"),
    "functional": _("one value at a time"),
    "inverse_functional": _("one subject at a time"),
}


@base_page(Role.VIEWER)
def suggestions(visit: BaseVisit) -> HttpResponse:
    listed = paged(visit.request, offers.uniqueness(visit.base))
    surveys = describe_surveys(visit.base, listed.rows)
    facts = [fact for survey in surveys for turn in survey["examples"] for fact in (turn["old"], turn["new"])]
    rows = {row.fact["id"]: row for row in fact_rows(visit.base, facts)}
    return visit.render(
        "suggestions",
        _("Suggestions"),
        drafts=describe_drafts(offers.new_properties(visit.base)),
        page=listed,
        surveys=[
            {**survey, "turns": [(rows[turn["old"]["id"]], rows[turn["new"]["id"]]) for turn in survey["examples"]]}
            for survey in surveys
        ],
        answers=paged(visit.request, offers.answers_of(visit.base).order_by("-id"), "answers"),
        kinds=KINDS,
        datatypes=DATATYPES,
        **titles(visit),
    )


@base_page(Role.ADMIN, WRITE)
def answer(visit: BaseVisit) -> HttpResponse:
    action = offers.answer_suggestion(visit.base, visit.actor, parse(offers.Answer, _posted(visit, offers.Answer)))
    if action:
        messages.success(visit.request, action.summary)
    return redirect(visit.url("suggestions"))


@base_page(Role.ADMIN, WRITE)
def preview(visit: BaseVisit) -> HttpResponse:
    """Exact, and so only on request: it recomputes the whole property."""
    body = offers.declaration_for(visit.base, parse(offers.Suggestion, _posted(visit, offers.Suggestion)))
    sides = sides_of(visit.base, preview_declaration(visit.base, visit.actor, body))
    return render(visit.request, "pages/parts/preview.html", {"sides": sides})


def _posted(visit: BaseVisit, shape: type[offers.Suggestion]) -> dict[str, Any]:
    return {name: visit.request.POST.get(name) for name in shape.model_fields}
