"""Statements in the documents' own words, and binding them to properties."""

from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from kb.admin.decisions import DecisionForm, decide
from kb.admin.paging import FACTS_A_PAGE, paged
from kb.admin.visits import FORM, WRITE, BaseVisit, base_page
from kb.alignment.candidates import Candidate, fitting
from kb.alignment.describe import describe_signatures
from kb.alignment.job import alignment
from kb.alignment.signatures import Standing, commonest_first, examples_of, find_signatures, target_words
from kb.errors import NotFound
from kb.models import Role, Signature, Statement
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.wording import class_titles

TABS: dict[Standing, object] = {"unbound": _("Unbound"), "bound": _("Bound"), "all": _("All phrases")}
# No key or code has this spelling.
NO_PROPERTY = "-"


class Shape:
    """A signature, with the statements and the ontology in which a form words its choices."""

    def __init__(self, visit: BaseVisit, signature_id: int, *, any_property: bool) -> None:
        signature = visit.base.signatures.filter(id=signature_id).first()
        examples = examples_of([signature], any_property=any_property)[signature_id] if signature else []
        if signature is None or not examples:
            raise NotFound(_("This base has no such phrase."))
        self.signature: Signature = signature
        self.examples: Sequence[Statement] = examples
        self.ontology: Ontology = ontology_of(visit.base)
        self.ends = [Truncator(end).chars(40) for end in (examples[0].subject.name, target_words(examples[0]))]

    def __str__(self) -> str:
        return f"{self.ends[0]} {self.signature.phrase} {self.ends[1]}"

    def every_candidate(self) -> list[Candidate]:
        directions = (False, True) if self.signature.object_class else (False,)
        return [Candidate(each, turned) for each in self.ontology.properties.values() for turned in directions]


class CandidateForm(DecisionForm):
    """A choice of a property and a direction."""

    property = forms.ChoiceField(label=_("Property"), widget=forms.Select({"class": "short wide-choice"}))

    def offer(self, groups: Iterable[tuple[object, Sequence[tuple[Candidate, str]]]], *more: Any) -> None:
        self.candidates: dict[str, Candidate] = {}
        choices: list[Any] = [("", _("Choose…")), *more]
        for title, worded in groups:
            self.candidates |= {candidate.code: candidate for candidate, _words in worded}
            if worded:
                choices.append((title, [(candidate.code, words) for candidate, words in worded]))
        field = self.fields["property"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def arguments(self) -> dict[str, Any]:
        chosen = self.candidates.get(self.cleaned_data["property"])
        return {
            "why": self.cleaned_data["why"],
            "property": chosen and chosen.declared.key,
            "reversed": bool(chosen and chosen.reversed),
        }


class BindForm(CandidateForm):
    def __init__(self, *args: Any, shape: Shape, **options: Any) -> None:
        super().__init__(*args, **options)
        fit = list(fitting(shape.signature, shape.examples, shape.ontology))
        codes, takes_a_value = {each.code for each in fit}, not shape.signature.object_class
        others = [
            each
            for each in shape.every_candidate()
            if each.code not in codes
            and (bool(each.declared.datatype) if takes_a_value else each.declared.datatype in (None, "text"))
        ]

        def worded(candidate: Candidate) -> tuple[Candidate, str]:
            subject, target = reversed(shape.ends) if candidate.reversed else shape.ends
            return candidate, f"{subject} · {candidate.declared.shown_title} · {target}"

        groups = [(_("These fit"), fit), (_("These expect other classes or values"), others)]
        self.offer(((title, [*map(worded, group)]) for title, group in groups), (NO_PROPERTY, _("No property")))


def titles(visit: BaseVisit) -> dict[str, Any]:
    ontology = ontology_of(visit.base)
    properties = {key: declared.shown_title for key, declared in ontology.properties.items()}
    return {"class_titles": class_titles(ontology), "property_titles": properties}


@base_page(Role.VIEWER)
def signatures(visit: BaseVisit) -> HttpResponse:
    standing: Standing = next((tab for tab in TABS if tab == visit.request.GET.get("show")), "unbound")
    listed = paged(visit.request, commonest_first(find_signatures(visit.base, standing)), size=FACTS_A_PAGE)
    return visit.render(
        "signatures",
        _("Phrases"),
        page=listed,
        signatures=describe_signatures(visit.base, listed.rows, any_property=standing == "all"),
        tabs=TABS,
        standing=standing,
        job=alignment.describe(visit.base),
        **titles(visit),
    )


@base_page(Role.EDITOR, FORM)
def bind(visit: BaseVisit, signature_id: int) -> HttpResponse:
    shape, back = Shape(visit, signature_id, any_property=False), visit.url("signatures")
    lead = _("What does “%(example)s” mean? Your answer holds for every statement of this shape, now and later.")
    return decide(
        visit,
        {"kind": "bind", "signature": signature_id},
        _("Bind"),
        back=back,
        form=BindForm.of(visit.request, shape=shape),
        crumbs=[(_("Phrases"), back)],
        lead=lead % {"example": shape},
    )


@base_page(Role.EDITOR, WRITE)
def retry(visit: BaseVisit) -> HttpResponse:
    alignment.retry(visit.base)
    return redirect(visit.url("signatures"))
