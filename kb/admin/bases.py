"""The list of bases, and making one."""

from django import forms
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.access import bases_of
from kb.admin.forms import PageForm
from kb.admin.paging import paged
from kb.admin.visits import FORM, Visit, page
from kb.inputs import MAX_NAME
from kb.ledger.bases import create_base
from kb.models import Member, Role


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
