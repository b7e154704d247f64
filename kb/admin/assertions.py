"""A person states a fact: a new one, or one in place of a wrong one."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.admin.decisions import DecisionForm, decide
from kb.admin.fact_rows import rows_for
from kb.admin.forms import EndField, LongSelect, PeriodField, SearchForm
from kb.admin.lookups import entity_in, fact_in
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.ask.search import look_up
from kb.errors import Invalid
from kb.inputs import MAX_NAME
from kb.ledger.queries import find_entities
from kb.models import Alias, Base, Role
from kb.ontology.store import ontology_of
from kb.wording import class_titles

# Before a property's key, it says that the entity is the object.
INCOMING = "<"
SUGGESTED = 10


class AssertionForm(DecisionForm):
    relation = forms.ChoiceField(label=_("What do you want to say?"), widget=LongSelect)
    value = forms.CharField(
        label=_("Who, what or how much?"),
        max_length=MAX_NAME,
        help_text=_("A name, some words, a number such as 1200.50, or a date such as 2024-07-05."),
        widget=forms.TextInput({"class": "short wide-choice", "list": "names", "autocomplete": "off"}),
    )
    unit = forms.CharField(
        label=_("Unit, for a number (optional)"),
        max_length=MAX_NAME,
        required=False,
        widget=forms.TextInput({"class": "short"}),
    )
    class_key = forms.ChoiceField(label=_("Class, for a name"), required=False, widget=LongSelect)
    valid_from = PeriodField(label=_("It started (optional)"), required=False)
    valid_to = EndField(
        label=_("It ended (optional)"), required=False, help_text=_("Write “unknown” if it is over, date unknown.")
    )
    temporary = forms.BooleanField(label=_("It only stands in for a while, as an acting lead does"), required=False)

    def __init__(self, *args: Any, base: Base, entity: Alias, **options: Any) -> None:
        super().__init__(*args, **options)
        self.base, self.entity, self.ontology = base, entity, ontology_of(base)
        own, incoming = [], []
        for declared in sorted(self.ontology.properties.values(), key=lambda declared: declared.shown_title):
            if self.ontology.fits(entity.class_key, declared.domain) or declared.key == self.initial.get("relation"):
                own.append((declared.key, f"{entity.name} · {declared.shown_title} · …"))
            if not declared.datatype and self.ontology.fits(entity.class_key, declared.range):
                incoming.append((INCOMING + declared.key, f"… · {declared.shown_title} · {entity.name}"))
        classes = sorted(class_titles(self.ontology).items(), key=lambda pair: pair[1])
        self.fields["relation"].choices = own + incoming  # type: ignore[attr-defined]
        self.fields["class_key"].choices = [("", _("Work it out")), *classes]  # type: ignore[attr-defined]

    def arguments(self) -> dict[str, Any]:
        typed = self.cleaned_data
        declared = self.ontology.properties[typed["relation"].removeprefix(INCOMING)]
        statement = {name: typed[name] for name in ("valid_from", "valid_to", "temporary") if typed[name]}
        statement |= {"property": declared.key, "subject": _mention(self.entity)}
        if declared.datatype:
            statement |= {"value": typed["value"], "unit": typed["unit"] or None}
        elif typed["relation"].startswith(INCOMING):
            statement |= {"subject": self._other(declared.domain), "object": statement["subject"]}
        else:
            statement["object"] = self._other(declared.range)
        return {"statement": statement, "why": typed["why"]}

    def _other(self, allowed: tuple[str, ...]) -> dict[str, Any]:
        """The entity of that name, or else a new one."""
        name, chosen = self.cleaned_data["value"], self.cleaned_data["class_key"]
        classes = (chosen,) if chosen else allowed
        named = find_entities(self.base, self.base.head, name=name).select_related("alias")
        fitting = [one.alias for one in named if self.ontology.fits(one.class_key, classes)]
        if len(fitting) > 1:
            raise Invalid(
                str(_("Several entities have that name. Add the fact on the page of the one you mean.")), "value"
            )
        if not fitting and len(classes) != 1:
            raise Invalid(str(_("The base does not know that name. Choose its class.")), "class_key")
        return _mention(fitting[0]) if fitting else {"name": name, "class": classes[0]}


def _mention(alias: Alias) -> dict[str, Any]:
    if alias.split_off:
        # A mention of its name would join the entity that it was split from.
        raise Invalid(
            _("“%(name)s” was split off from a namesake, so only documents can speak of it.") % {"name": alias}
        )
    return {"name": alias.name, "class": alias.class_key, "key": alias.key or None}


@base_page(Role.EDITOR, FORM)
def add(visit: BaseVisit, entity_id: int) -> HttpResponse:
    entity = entity_in(visit, entity_id)
    form = AssertionForm.of(visit.request, base=visit.base, entity=entity)
    lead = _("It counts like a fact from a document, with you as its source.")
    return _decide(visit, entity, {}, _("Add a fact"), form, lead=lead)


@base_page(Role.EDITOR, FORM)
def revise(visit: BaseVisit, fact_id: int) -> HttpResponse:
    fact = fact_in(visit, fact_id)
    initial = {name: getattr(fact, name) for name in ("unit", "valid_to", "temporary")}
    initial |= {"relation": fact.property, "value": fact.object or fact.value, "valid_from": fact.opening}
    form = AssertionForm.of(visit.request, base=visit.base, entity=fact.subject, initial=initial)
    lead = _("This fact is rejected, and yours takes its place. If it was true and then changed, add a fact instead.")
    rows = rows_for(visit.base, [fact], visit.base.head)
    return _decide(visit, fact.subject, {"replaces": fact.id}, _("Replace this fact"), form, lead=lead, rows=rows)


def _decide(
    visit: BaseVisit, entity: Alias, body: dict[str, Any], title: object, form: AssertionForm, **context: Any
) -> HttpResponse:
    if visit.request.method == "GET" and "value" in visit.request.GET:
        typed = SearchForm({"q": visit.request.GET["value"]}).words
        matches = look_up(visit.base, visit.base.head, typed, SUGGESTED) if typed else []
        return visit.fragment("names", names=dict.fromkeys(match.entity.name for match in matches))
    back = visit.url("entity", entity.id)
    crumbs = [(entity.name, back)]
    return decide(
        visit, {"kind": "assert"} | body, title, back=back, form=form, crumbs=crumbs, suggests_names=True, **context
    )
