"""A base's classes and properties. Every change is a declaration, and so an action that can be reverted."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from kb.admin.forms import PageForm, SearchForm
from kb.admin.paging import paged
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.admin.wording import class_titles
from kb.errors import NotFound
from kb.inputs import MAX_NAME, MAX_QUOTE
from kb.ledger.declarations import declare
from kb.models import Role
from kb.names import fold
from kb.ontology.schema import Ontology, Term
from kb.ontology.store import ontology_of

DATATYPES = {"text": _("Text"), "number": _("A number"), "date": _("A date"), "boolean": _("Yes or no")}


class ClassesField(forms.MultipleChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=forms.CheckboxSelectMultiple({"class": "inline"}), **options)


class TermForm(PageForm):
    key = forms.RegexField(
        r"^\w[\w.:-]*\Z",
        label=_("Key"),
        max_length=100,
        strip=True,
        help_text=_("Its name in the API, such as “works_for”. It cannot be changed later."),
        error_messages={"invalid": _("Use letters, digits and underscores, with no spaces.")},
    )
    label = forms.CharField(label=_("Label"), max_length=MAX_NAME, required=False, empty_value=None)
    description = forms.CharField(
        label=_("Description"),
        max_length=MAX_QUOTE,
        required=False,
        help_text=_("The model reads this to know what to look for."),
        widget=forms.Textarea({"rows": 2}),
    )

    def __init__(
        self, *args: Any, ontology: Ontology, terms: Mapping[str, Term], key: str | None, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self.initial = terms[key].model_dump() if key else {}
        self.taken = terms.keys() - {key}
        self.fields["key"].disabled = bool(key)
        for field in self.fields.values():
            if isinstance(field, ClassesField):
                field.choices = list(class_titles(ontology).items())

    def clean_key(self) -> str:
        key: str = self.cleaned_data["key"]
        if key in self.taken:
            raise ValidationError(_("This key is taken. Edit that one, or choose another key."))
        return key


class ClassForm(TermForm):
    parents = ClassesField(label=_("It is a kind of"))


class PropertyForm(TermForm):
    domain = ClassesField(label=_("It is said of"), help_text=_("Tick none to allow every class."))
    datatype = forms.TypedChoiceField(
        label=_("Its value is"),
        choices=[("", _("Another entity")), *DATATYPES.items()],
        required=False,
        empty_value=None,
    )
    range = ClassesField(label=_("If another entity, of which class?"), help_text=_("Tick none to allow every class."))
    unit = forms.CharField(
        label=_("If a number, in which unit?"), max_length=MAX_NAME, required=False, empty_value=None
    )
    temporal = forms.ChoiceField(
        label=_("In time, it is"),
        choices=[
            ("state", _("A state: it holds from a start until an end, like a job")),
            ("event", _("An event: it happens on a date, like a signing")),
            ("timeless", _("Timeless: it always holds, like a date of birth")),
        ],
        initial="state",
        widget=forms.RadioSelect,
    )
    functional = forms.BooleanField(
        label=_("One value at a time (functional)"),
        help_text=_("A person has one salary, so a new salary ends the old one."),
        required=False,
    )
    inverse_functional = forms.BooleanField(
        label=_("One subject at a time (inverse functional)"),
        help_text=_("A project has one lead, so a new lead ends the old one."),
        required=False,
    )


@base_page(Role.VIEWER)
def ontology(visit: BaseVisit) -> HttpResponse:
    declared = ontology_of(visit.base)
    search = SearchForm(visit.request.GET)
    words = fold(search.words)

    def matching(terms: Mapping[str, Term]) -> list[Term]:
        return [term for term in terms.values() if words in fold(term.title) or words in fold(term.key)]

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
    back = visit.url("ontology")
    if form.is_valid():
        with form.showing_refusals():
            # The declaration keeps whatever the form has no field for.
            action = declare(visit.base, visit.actor, {section: [{**form.initial, **form.cleaned_data}]})
            messages.success(visit.request, action.summary)
            return redirect(back)
    return visit.render("form", title, crumbs=[(_("Ontology"), back)], form=form, submit=_("Save"), back=back)
