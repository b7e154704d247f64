"""One entity on both clocks: its timeline, its neighbours and its facts."""

from typing import Any

from django import forms
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import F, Func, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.admin import lanes
from kb.admin.clocks import Clocks, ClocksForm, clocks_context, read_clocks
from kb.admin.fact_rows import rows_for
from kb.admin.graphs import neighbourhood
from kb.admin.links import link_to
from kb.admin.lookups import entity_in
from kb.admin.paging import paged
from kb.admin.timelines import MOST_ROWS, draw
from kb.admin.visits import BaseVisit, base_page
from kb.ledger.queries import find_entities, find_facts, names_of
from kb.models import Action, Alias, Fact, Role
from kb.models.spelled import among
from kb.ontology.store import ontology_of
from kb.wording import class_titles

LATEST_CHANGES = 6
OTHER_NAMES = 10


class EntityForm(ClocksForm):
    """With `property`, the page is about one lane. `incoming` is for the lane where the entity is the object."""

    property = forms.CharField(required=False, max_length=100, widget=forms.HiddenInput)
    incoming = forms.BooleanField(required=False, widget=forms.HiddenInput)


@base_page(Role.VIEWER)
def entity(visit: BaseVisit, entity_id: int) -> HttpResponse:
    shown, form = entity_in(visit, entity_id), EntityForm(visit.request.GET)
    clocks, causes = read_clocks(visit, form), _causes(visit, shown)
    context = clocks_context(visit, clocks, causes)
    if clocks:
        joined = find_entities(visit.base, clocks.moment, entity_id=entity_id).first()
        if joined and joined.entity_id != entity_id:
            return redirect(f"{visit.url('entity', joined.entity_id)}?{visit.request.GET.urlencode()}")
        names = [name for name in names_of(visit.base, clocks.moment, entity_id) if name != shown.name]
        lane = (form.cleaned_data["property"], form.cleaned_data["incoming"]) if form.cleaned_data["property"] else None
        context |= {"identity": joined, "other_names": names[:OTHER_NAMES], **_facts(visit, shown, clocks, lane)}
    return visit.render(
        "entity",
        shown.name,
        crumbs=[(_("Entities"), visit.url("entities"))],
        entity=shown,
        class_titles=class_titles(ontology_of(visit.base)),
        form=form,
        changes=causes.select_related("user").defer("arguments", "claims", "aliases").order_by("-at")[:LATEST_CHANGES],
        **context,
    )


def _facts(visit: BaseVisit, shown: Alias, clocks: Clocks, lane: lanes.LaneKey | None) -> dict[str, Any]:
    def link(route: str, row_id: int, **more: object) -> str:
        return clocks.kept_in(link_to(f"admin:{route}", visit.base.id, row_id), **more)

    def lane_link(key: lanes.LaneKey) -> str:
        return link("entity", shown.id, property=key[0], **({"incoming": 1} if key[1] else {}))

    context: dict[str, Any] = {}
    found = find_facts(visit.base, clocks.moment, entity_id=shown.id, at=clocks.at)
    if lane:
        ever = lanes.in_lane(find_facts(visit.base, clocks.moment, entity_id=shown.id), shown.id, lane)
        found = lanes.in_lane(found, shown.id, lane)
        listed = paged(visit.request, found.order_by(*lanes.LATEST_FIRST), size=MOST_ROWS)
        facts, totals = listed.rows, {lane: found.count()}
        context = {"page": listed, "lane": lane[0], "years": lanes.starts_by_year(ever)}
    else:
        facts, totals = lanes.latest_of_each_lane(found, shown.id)
    rows, ontology = rows_for(visit.base, facts, clocks.moment), ontology_of(visit.base)
    views = [row.fact for row in rows]
    picture = draw(ontology, views, around=shown.id, at=clocks.at, link=lambda fact: link("fact", fact["id"]))
    drawn = [one._replace(link=lane_link(one.key), left_out=totals[one.key] - len(one.bars)) for one in picture.lanes]
    graph = neighbourhood(shown.name, shown.id, rows, totals, lambda other: link("entity", other), lane_link)
    total = sum(totals.values())
    return context | {"rows": rows, "picture": picture._replace(lanes=drawn), "graph": graph, "total": total}


def _causes(visit: BaseVisit, shown: Alias) -> QuerySet[Action]:
    """The actions that began or ended one of its facts."""
    ever = Fact.objects.filter(Q(subject=shown) | Q(object=shown))
    stamps = Func(F("recorded_from"), F("recorded_to"), template="unnest(ARRAY[%(expressions)s])")
    # As an array: in a join, the planner may go through all of the facts for each action.
    moments = ArraySubquery(ever.values_list(stamps).distinct())
    return visit.base.actions.filter(among("at", moments, "timestamptz"))
