"""A base's classes and properties. Every change is a declaration, and so an action that can be reverted."""

from collections.abc import Mapping

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.admin.forms import SearchForm
from kb.admin.paging import paged
from kb.admin.previews import sides_of
from kb.admin.term_forms import DATATYPES, ClassForm, PropertyForm, TermForm
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.errors import NotFound
from kb.ledger.actions import preview_declaration
from kb.ledger.declarations import declare
from kb.models import Role
from kb.names import fold
from kb.ontology.schema import Term
from kb.ontology.store import ontology_of
from kb.wording import class_titles


@base_page(Role.VIEWER)
def ontology(visit: BaseVisit) -> HttpResponse:
    declared = ontology_of(visit.base)
    search = SearchForm(visit.request.GET)
    words = fold(search.words)

    def matching(terms: Mapping[str, Term]) -> list[Term]:
        return [
            term
            for term in terms.values()
            if any(words in fold(name) for name in (term.shown_title, term.title, term.key))
        ]

    return visit.render(
        "ontology",
        _("Ontology"),
        form=search,
        classes=paged(visit.request, matching(declared.classes), "classes"),
        properties=paged(visit.request, matching(declared.properties)),
        class_titles=class_titles(declared),
        datatypes=DATATYPES,
    )


@base_page(Role.ADMIN, FORM)
def edit_class(visit: BaseVisit, key: str | None = None) -> HttpResponse:
    return _edit(visit, ClassForm, "classes", key, _("Edit class") if key else _("New class"))


@base_page(Role.ADMIN, FORM)
def edit_property(visit: BaseVisit, key: str | None = None) -> HttpResponse:
    return _edit(visit, PropertyForm, "properties", key, _("Edit property") if key else _("New property"))


def _edit(visit: BaseVisit, form_class: type[TermForm], section: str, key: str | None, title: object) -> HttpResponse:
    declared = ontology_of(visit.base)
    terms: Mapping[str, Term] = getattr(declared, section)
    if key and key not in terms:
        raise NotFound(_("The ontology has nothing with this key."))
    form = form_class.of(visit.request, ontology=declared, terms=terms, key=key)
    back, sides = visit.url("ontology"), None
    if form.is_valid():
        with form.showing_refusals():
            body = {section: [form.cleaned_data]}
            if "preview" not in visit.request.POST:
                messages.success(visit.request, declare(visit.base, visit.actor, body).summary)
                return redirect(back)
            sides = sides_of(visit.base, preview_declaration(visit.base, visit.actor, body))
    suggestions = {"classes": declared.classes.values(), "properties": declared.properties.values()}
    crumbs = [(_("Ontology"), back)]
    return visit.render("term", title, crumbs=crumbs, form=form, back=back, sides=sides, suggestions=suggestions)
