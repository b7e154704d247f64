"""The list of bases, and a base's overview and settings."""

from django import forms
from django.contrib import messages
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.access import bases_of
from kb.admin.documents import BUSY, documents_of
from kb.admin.forms import PageForm
from kb.admin.log import actions_of, revertible
from kb.admin.paging import paged
from kb.admin.visits import FORM, BaseVisit, Visit, base_page, page
from kb.inputs import MAX_ID, MAX_NAME
from kb.ledger.bases import create_base
from kb.ledger.queries import find_entities, find_facts, open_conflicts
from kb.llm.usage import charged_today
from kb.models import Base, Member, Reading, Role
from kb.ontology.store import ontology_of

LATEST = 6


class NewBaseForm(PageForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME)
    pack = forms.ChoiceField(
        label=_("What will it keep track of?"),
        choices=[
            ("business", _("Business: people, organizations, projects, contracts and places")),
            ("", _("Something else: I will declare my own classes and properties")),
        ],
        initial="business",
        required=False,
        widget=forms.RadioSelect,
    )


class SettingsForm(PageForm):
    name = forms.CharField(label=_("Name"), max_length=MAX_NAME)
    date_order = forms.ChoiceField(
        label=_("How do your documents write dates?"),
        help_text=_("It applies to documents read from now on."),
        choices=[("", _("Do not guess: 03/04/2024 could be either")), *Base.DateOrder.choices],
        required=False,
        widget=forms.RadioSelect,
    )
    daily_token_budget = forms.IntegerField(
        label=_("Daily token budget"),
        help_text=_(
            "The most model tokens that this base may use in a day (UTC). Empty means no limit; 0 pauses reading."
        ),
        min_value=0,
        max_value=MAX_ID,
        required=False,
        widget=forms.NumberInput({"class": "short"}),
    )


@page()
def index(visit: Visit) -> HttpResponse:
    own_role = Member.objects.filter(base=OuterRef("id"), user=visit.user).values("role")
    listed = paged(visit.request, bases_of(visit.user).annotate(own_role=Subquery(own_role)).order_by("name", "id"))
    rows = [(base, Role.ADMIN if visit.user.is_superuser else Role(base.own_role)) for base in listed.rows]
    return visit.render("bases", _("Bases"), page=listed, rows=rows)


@page(FORM)
def create(visit: Visit) -> HttpResponse:
    form = NewBaseForm.of(visit.request)
    if form.is_valid():
        with form.showing_refusals():
            base = create_base(visit.user, form.cleaned_data["name"], form.cleaned_data["pack"] or None)
            return redirect("admin:base", base.id)
    lead = _("A base is a set of documents, the facts read from them, and the people who may see them.")
    return visit.render("form", _("New base"), form=form, lead=lead, submit=_("Create the base"))


@base_page(Role.VIEWER)
def overview(visit: BaseVisit) -> HttpResponse:
    base, now = visit.base, visit.base.head
    counts = base.documents.filter(current__counts=True).aggregate(
        documents=Count("id"),
        busy=Count("id", filter=Q(current__reading__state__in=BUSY)),
        failed=Count("id", filter=Q(current__reading__state=Reading.State.FAILED)),
    )
    counts |= {
        "entities": find_entities(base, now).count(),
        "facts": find_facts(base, now).count(),
        "conflicts": open_conflicts(base, now).count(),
    }
    actions = actions_of(base)[:LATEST]
    return visit.render(
        "overview",
        _("Overview"),
        counts=counts,
        documents=documents_of(base)[:LATEST],
        actions=actions,
        revertible=revertible(visit, actions),
        has_properties=bool(ontology_of(base).properties),
    )


@base_page(Role.ADMIN, FORM)
def settings(visit: BaseVisit) -> HttpResponse:
    saved = {name: getattr(visit.base, name) for name in SettingsForm.base_fields}
    form = SettingsForm.of(visit.request, initial=saved)
    if form.is_valid():
        Base.objects.filter(id=visit.base.id).update(**form.cleaned_data)
        messages.success(visit.request, _("The settings are saved."))
        return redirect(visit.url("settings"))
    lead = _("This base has used %(tokens)s model tokens today.") % {"tokens": f"{charged_today(visit.base):,}"}
    return visit.render("form", _("Settings"), form=form, lead=lead, submit=_("Save"))
