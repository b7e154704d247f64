"""The page on which an entity is split."""

from django import forms
from django.http import HttpResponse
from django.urls import path
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from governance.duplicates.sources import Source, sources_of
from kb.admin.decisions import DecisionForm, decide
from kb.admin.forms import SearchForm
from kb.admin.lookups import entity_in
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.models import Role

DOCUMENTS_SHOWN = 300
_QUOTE_SHOWN = 160


class SplitForm(DecisionForm):
    documents = forms.TypedMultipleChoiceField(
        label=_("Documents that speak of the namesake"),
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": _("Choose at least one document.")},
    )

    def offer(self, sources: list[Source]) -> None:
        field = self.fields["documents"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [(source.document, _label(source)) for source in sources]
        if len(sources) == DOCUMENTS_SHOWN:
            field.help_text = _(
                "Only the latest are listed. For others, add ?q= and part of their name to the address."
            )


@base_page(Role.EDITOR, FORM)
def split(visit: BaseVisit, entity_id: int) -> HttpResponse:
    shown, back = entity_in(visit, entity_id), visit.url("entity", entity_id)
    form = SplitForm.of(visit.request)
    form.offer(sources_of([entity_id], DOCUMENTS_SHOWN, SearchForm(visit.request.GET).words)[entity_id])
    lead = _("What the chosen documents say of “%(name)s” moves to a new entity of the same name. The rest stays.")
    return decide(
        visit,
        {"kind": "split", "entity": entity_id},
        _("Split"),
        back=back,
        form=form,
        crumbs=[(_("Entities"), visit.url("entities")), (shown.name, back)],
        lead=lead % {"name": shown.name},
    )


def _label(source: Source) -> str:
    quote = source.quote and f"“{Truncator(source.quote).chars(_QUOTE_SHOWN)}”"
    return " · ".join(filter(None, (source.name, source.date, quote)))


PAGES = [path("entities/<int:entity_id>/split/", split, name="split")]
