"""Finding an entity, its facts on both clocks, and merging it."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.admin.clocks import ClocksForm, clocks_context, read_clocks
from kb.admin.decisions import decide
from kb.admin.fact_rows import rows_for
from kb.admin.forms import SearchForm
from kb.admin.paging import number_in, paged
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.admin.wording import class_titles
from kb.errors import NotFound
from kb.ledger.queries import find_entities, find_facts, names_of
from kb.models import Action, Alias, Fact, Role
from kb.ontology.store import ontology_of

LATEST_CHANGES = 8
OTHER_NAMES = 10


@base_page(Role.VIEWER)
def entities(visit: BaseVisit) -> HttpResponse:
    return visit.render("entities", _("Entities"), **_search(visit))


@base_page(Role.VIEWER)
def entity(visit: BaseVisit, entity_id: int) -> HttpResponse:
    shown = _alias(visit, entity_id)
    form = ClocksForm(visit.request.GET)
    clocks = read_clocks(visit, form)
    context = clocks_context(visit, clocks)
    if clocks:
        joined = find_entities(visit.base, clocks.moment, entity_id=entity_id).first()
        if joined and joined.entity_id != entity_id:
            return redirect(f"{visit.url('entity', joined.entity_id)}?{clocks.query}")
        found = find_facts(visit.base, clocks.moment, entity_id=entity_id, at=clocks.at)
        listed = paged(visit.request, found.order_by("property", "holds_from", "id"))
        names = [name for name in names_of(visit.base, clocks.moment, entity_id) if name != shown.name]
        context |= {
            "page": listed,
            "rows": rows_for(visit.base, listed.rows, clocks.moment),
            "other_names": names[:OTHER_NAMES],
        }
    return visit.render(
        "entity",
        shown.name,
        crumbs=[(_("Entities"), visit.url("entities"))],
        entity=shown,
        class_titles=class_titles(ontology_of(visit.base)),
        form=form,
        changes=_latest_changes(visit, shown),
        **context,
    )


@base_page(Role.EDITOR, FORM)
def merge(visit: BaseVisit, entity_id: int) -> HttpResponse:
    """First the other entity is chosen, then the merge is decided."""
    shown = _alias(visit, entity_id)
    back = visit.url("entity", entity_id)
    crumbs = [(_("Entities"), visit.url("entities")), (shown.name, back)]
    into_id = number_in(visit.request, "into")
    if into_id is None:
        return visit.render("entities", _("Merge"), crumbs=crumbs, merging=shown, **_search(visit, but=entity_id))
    lead = _("“%(name)s” and “%(into)s” become one entity, named “%(into)s”, with the facts of both.")
    return decide(
        visit,
        {"kind": "merge", "entity": entity_id, "into": into_id},
        _("Merge"),
        back=back,
        crumbs=crumbs,
        lead=lead % {"name": shown.name, "into": _alias(visit, into_id).name},
    )


def _search(visit: BaseVisit, but: int | None = None) -> dict[str, Any]:
    form = SearchForm(visit.request.GET)
    found = find_entities(visit.base, visit.base.head, containing=form.words or None).exclude(entity_id=but)
    return {
        "form": form,
        "page": paged(visit.request, found.order_by("folded", "id")),
        "class_titles": class_titles(ontology_of(visit.base)),
    }


def _alias(visit: BaseVisit, alias_id: int) -> Alias:
    alias = Alias.objects.filter(base=visit.base, id=alias_id).first()
    if alias is None:
        raise NotFound(_("This base has no such entity."))
    return alias


def _latest_changes(visit: BaseVisit, shown: Alias) -> list[Action]:
    """The actions that last began or ended one of its facts."""
    ever = Fact.objects.filter(subject=shown) | Fact.objects.filter(object=shown)
    stamps = ever.values("recorded_from").union(ever.exclude(recorded_to=None).values("recorded_to"))
    return list(visit.base.actions.filter(at__in=stamps).order_by("-at")[:LATEST_CHANGES])
