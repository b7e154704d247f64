"""All of a base's facts, and the actions on one fact."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from kb.admin.clocks import ClocksForm, clocks_context, read_clocks
from kb.admin.decisions import DecisionForm, decide
from kb.admin.documents import document_in
from kb.admin.fact_rows import rows_for
from kb.admin.forms import EndField, LongSelect, PeriodField
from kb.admin.lookups import fact_in
from kb.admin.paging import FACTS_A_PAGE, number_in, paged
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.ask.export import MEDIA_TYPES, download
from kb.ledger.queries import facts_from, find_facts
from kb.models import Fact, Role
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of


class FactsForm(ClocksForm):
    property = forms.ChoiceField(label=_("Property"), required=False, widget=LongSelect)
    document = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, ontology: Ontology) -> None:
        super().__init__(*args)
        titles = sorted((declared.shown_title, key) for key, declared in ontology.properties.items())
        self.fields["property"].choices = [("", _("All")), *((key, title) for title, key in titles)]  # type: ignore[attr-defined]


class CorrectionForm(DecisionForm):
    valid_from = PeriodField(label=_("It started"), required=False)
    valid_to = EndField(
        label=_("It ended"),
        required=False,
        help_text=_("Write “unknown” if it is over, date unknown. Empty it if it has not ended."),
    )

    def clean(self) -> None:
        if not {"valid_from", "valid_to"}.intersection(self.changed_data):
            raise ValidationError(_("Change the start or the end."))
        if self._emptied("valid_from"):
            self.add_error("valid_from", _("A start can be changed, but not removed."))

    def arguments(self) -> dict[str, Any]:
        """A date that was left alone is not a correction: a later document may still move it."""
        changed = {name: value for name, value in super().arguments().items() if name in self.changed_data}
        return changed | {"ongoing": self._emptied("valid_to")}

    def _emptied(self, name: str) -> bool:
        return name in self.changed_data and self.cleaned_data.get(name) == ""


@base_page(Role.VIEWER)
def facts(visit: BaseVisit) -> HttpResponseBase:
    form = FactsForm(visit.request.GET, ontology=ontology_of(visit.base))
    clocks = read_clocks(visit, form)
    context = clocks_context(visit, clocks)
    if clocks:
        found = find_facts(visit.base, clocks.moment, property=form.cleaned_data["property"] or None, at=clocks.at)
        if document_id := number_in(visit.request, "document"):
            context["document"] = document_in(visit, document_id)
            found &= facts_from(context["document"], clocks.moment)
        for format in MEDIA_TYPES:
            if visit.request.GET.get("format") == format:
                return download(visit.base, found, clocks.moment, format)
        listed = paged(visit.request, found.order_by("-id"), size=FACTS_A_PAGE)
        context |= {"page": listed, "rows": rows_for(visit.base, listed.rows, clocks.moment)}
    return visit.render("facts", _("Facts"), form=form, **context)


@base_page(Role.EDITOR, FORM)
def confirm(visit: BaseVisit, fact_id: int) -> HttpResponse:
    lead = _("You vouch for this fact. It is then certain, and can end the facts that came before it.")
    return _decide(visit, fact_in(visit, fact_id), "confirm", _("Confirm this fact"), lead)


@base_page(Role.EDITOR, FORM)
def reject(visit: BaseVisit, fact_id: int) -> HttpResponse:
    lead = _("Reject a fact that was never true. If it was true and has ended, correct its end instead.")
    return _decide(visit, fact_in(visit, fact_id), "reject", _("Reject this fact"), lead)


@base_page(Role.EDITOR, FORM)
def correct(visit: BaseVisit, fact_id: int) -> HttpResponse:
    fact = fact_in(visit, fact_id)
    form = CorrectionForm.of(visit.request, initial={"valid_from": fact.valid_from, "valid_to": fact.valid_to})
    lead = _("Your dates beat whatever any document says about this fact, now or later.")
    return _decide(visit, fact, "correct", _("Correct the dates"), lead, form)


def _decide(
    visit: BaseVisit, fact: Fact, kind: str, title: object, lead: object, form: DecisionForm | None = None
) -> HttpResponse:
    return decide(
        visit,
        {"kind": kind, "fact": fact.id},
        title,
        back=visit.url("entity", fact.subject_id),
        form=form,
        lead=lead,
        rows=rows_for(visit.base, [fact], visit.base.head),
    )
