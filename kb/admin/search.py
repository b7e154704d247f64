"""Searching a base's facts and passages, on both clocks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.admin.clocks import Clocks, ClocksForm, clocks_context, read_clocks
from kb.admin.fact_rows import FactRow, Mark, fact_rows
from kb.admin.visits import BaseVisit, base_page
from kb.ask.search import MAX_QUERY, FactHit, Hit, Kind, PassageHit, look_up
from kb.ask.search import search as search_base
from kb.ask.search.excerpts import excerpt
from kb.models import Base, Role

FACTS_SHOWN, PASSAGES_SHOWN, ENTITIES_SHOWN = 8, 6, 6
MOST_SHOWN = 100
WORDS_OF_A_NAME = 4

TENSES = {
    "ended": Mark(_("ended"), "", _("It no longer holds.")),
    "upcoming": Mark(_("not yet"), "info", _("It starts on a day that is still to come.")),
}


class QueryForm(ClocksForm):
    q = forms.CharField(label=_("Search for"), required=False, max_length=MAX_QUERY, widget=forms.SearchInput)
    field_order = ["q"]


@base_page(Role.VIEWER)
def search(visit: BaseVisit) -> HttpResponse:
    form = QueryForm(visit.request.GET)
    clocks = read_clocks(visit, form)
    context = clocks_context(visit, clocks)
    if clocks and form.cleaned_data["q"]:
        with form.showing_refusals():
            context |= _found(visit, clocks, form.cleaned_data["q"])
    return visit.render("search", _("Search"), form=form, **context)


def _found(visit: BaseVisit, clocks: Clocks, q: str) -> dict[str, Any]:
    """The best few of each kind, so that many facts cannot hide the passages, or a long list of one kind."""
    only = next((kind for kind in get_args(Kind) if kind == visit.request.GET.get("kind")), None)
    results = search_base(visit.base, clocks.moment, q, clocks.at, MOST_SHOWN, only)
    facts = [hit for hit in results.hits if isinstance(hit, FactHit)]
    passages = [hit.passage for hit in results.hits if isinstance(hit, PassageHit)]
    most_facts, most_passages = (MOST_SHOWN, MOST_SHOWN) if only else (FACTS_SHOWN, PASSAGES_SHOWN)
    return {
        "q": q,
        "only": only,
        "notes": results.notes,
        "entities": []
        if only or len(q.split()) > WORDS_OF_A_NAME
        else look_up(visit.base, clocks.moment, q, ENTITIES_SHOWN),
        "rows": rows_of(visit.base, facts[:most_facts]),
        "passages": [(passage, excerpt(passage["text"], results.stems)) for passage in passages[:most_passages]],
        "has_more_facts": len(facts) > most_facts,
        "has_more_passages": len(passages) > most_passages,
        "passages_lead": bool(results.hits) and isinstance(results.hits[0], PassageHit),
        "is_cut": bool(only) and len(results.hits) == MOST_SHOWN,
    }


def rows_of(base: Base, hits: Sequence[Hit]) -> list[FactRow]:
    """Of the facts among them, marked where they are not present ones."""
    facts = [hit for hit in hits if isinstance(hit, FactHit)]
    return [
        replace(row, marks=[TENSES[hit.tense], *row.marks]) if hit.tense in TENSES else row
        for hit, row in zip(facts, fact_rows(base, [hit.fact for hit in facts]), strict=True)
    ]
