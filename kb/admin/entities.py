"""Finding an entity, and merging it."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.admin.decisions import decide
from kb.admin.forms import SearchForm
from kb.admin.lookups import entity_in
from kb.admin.paging import number_in, paged
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.ask.search import look_up
from kb.ledger.queries import find_entities
from kb.models import Identity, Role
from kb.ontology.store import ontology_of
from kb.wording import class_titles

MOST_MATCHES = 200


@base_page(Role.VIEWER)
def entities(visit: BaseVisit) -> HttpResponse:
    return visit.render("entities", _("Entities"), **_search(visit))


@base_page(Role.EDITOR, FORM)
def merge(visit: BaseVisit, entity_id: int) -> HttpResponse:
    """First the other entity is chosen, then the merge is decided."""
    shown = entity_in(visit, entity_id)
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
        lead=lead % {"name": shown.name, "into": entity_in(visit, into_id).name},
    )


def _search(visit: BaseVisit, but: int | None = None) -> dict[str, Any]:
    form = SearchForm(visit.request.GET)
    base = visit.base
    found: QuerySet[Identity] | list[Identity]
    if form.words:
        matches = look_up(base, base.head, form.words, MOST_MATCHES)
        found = [match.entity for match in matches if match.entity.entity_id != but]
    else:
        found = find_entities(base, base.head).exclude(entity_id=but).order_by("folded", "id")
    return {
        "form": form,
        "page": paged(visit.request, found),
        "class_titles": class_titles(ontology_of(visit.base)),
    }
