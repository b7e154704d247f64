"""Implications: listing them, writing one, and correcting what it reads."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from kb.admin.decisions import DecisionForm, decide
from kb.admin.paging import paged
from kb.admin.signatures import CandidateForm, Shape, titles
from kb.admin.visits import FORM, BaseVisit, base_page
from kb.alignment.describe import describe_glosses, describe_rules
from kb.alignment.glosses import target_classes, target_of
from kb.alignment.job import alignment
from kb.alignment.rules import glosses_of, implication, implications_of
from kb.errors import Invalid, NotFound
from kb.inputs import MAX_NAME, MAX_QUOTE
from kb.models import Role
from kb.ontology.schema import Ontology, Property
from kb.ontology.store import ontology_of
from kb.wording import class_titles


class TargetForm(DecisionForm):
    target = forms.CharField(
        label=_("Target"), max_length=MAX_NAME, required=False, widget=forms.TextInput({"class": "short"})
    )
    target_class = forms.ChoiceField(
        label=_("The target's class"),
        required=False,
        help_text=_("Needed only when the property admits several."),
        widget=forms.Select({"class": "short"}),
    )

    def __init__(self, *args: Any, ontology: Ontology, **options: Any) -> None:
        super().__init__(*args, **options)
        self.ontology = ontology
        field = self.fields["target_class"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", "–"), *class_titles(ontology).items()]

    def target_for(self, declared: Property) -> dict[str, Any]:
        words, chosen = self.cleaned_data["target"], self.cleaned_data["target_class"]
        classes = target_classes(declared, self.ontology)
        if words and len(classes) > 1 and not chosen:
            raise Invalid(str(_("This property admits several classes. Choose one.")), "target_class")
        return target_of(declared, words, chosen or "".join(classes))


class ImplyForm(CandidateForm, TargetForm):
    source = forms.ChoiceField(
        label=_("Its target is"),
        choices=[
            ("end", _("The statement's other end")),
            ("reads", _("Read by the model in the other end's words, once for each wording")),
            ("fixed", _("Always the one below")),
        ],
        widget=forms.Select({"class": "short wide-choice"}),
    )
    field_order = ["property", "source"]

    def __init__(self, *args: Any, shape: Shape, **options: Any) -> None:
        super().__init__(*args, ontology=shape.ontology, **options)
        classes = shape.signature.subject_class, shape.signature.object_class
        groups: dict[bool, list[Any]] = {True: [], False: []}
        for each in shape.every_candidate():
            fits = shape.ontology.fits(classes[each.reversed], each.declared.domain)
            groups[fits].append((each, f"{shape.ends[each.reversed]} · {each.declared.shown_title} · …"))
        self.offer([(_("These fit"), groups[True]), (_("These expect other classes"), groups[False])])

    def arguments(self) -> dict[str, Any]:
        arguments, source = super().arguments(), self.cleaned_data["source"]
        if (source == "fixed") != bool(self.cleaned_data["target"]):
            raise Invalid(str(_("Write a target if it is always the same, and none otherwise.")), "target")
        target = self.target_for(self.ontology.properties[arguments["property"]])
        return arguments | target | {"reads": source == "reads"}


class GlossForm(TargetForm):
    words = forms.CharField(label=_("These words"), max_length=MAX_QUOTE, widget=forms.TextInput({"class": "short"}))
    field_order = ["words"]

    def __init__(self, *args: Any, declared: Property, **options: Any) -> None:
        super().__init__(*args, **options)
        self.declared = declared
        self.fields["target"].help_text = _("Leave it empty if the words give none.")

    def arguments(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("words", "why")} | self.target_for(self.declared)


@base_page(Role.VIEWER)
def rules(visit: BaseVisit) -> HttpResponse:
    in_force = paged(visit.request, implications_of(visit.base).order_by("-id"))
    return visit.render(
        "rules",
        _("Rules"),
        page=in_force,
        rules=describe_rules(in_force.rows),
        job=alignment.describe(visit.base),
        **titles(visit),
    )


@base_page(Role.EDITOR, FORM)
def imply(visit: BaseVisit, signature_id: int) -> HttpResponse:
    shape = Shape(visit, signature_id, any_property=True)
    lead = _("What else follows from “%(example)s”? It will follow from every statement of this shape.")
    return decide(
        visit,
        {"kind": "imply", "signature": signature_id},
        _("Add a rule"),
        back=visit.url("rules"),
        form=ImplyForm.of(visit.request, shape=shape),
        crumbs=[(_("Phrases"), visit.url("signatures"))],
        lead=lead % {"example": shape},
    )


@base_page(Role.VIEWER)
def glosses(visit: BaseVisit, rule_id: int) -> HttpResponse:
    rule = implication(visit.base, rule_id)
    listed = paged(visit.request, glosses_of(rule).order_by("words"))
    return visit.render(
        "glosses",
        _("Glosses"),
        crumbs=[(_("Rules"), visit.url("rules"))],
        rule=describe_rules([rule])[0],
        page=listed,
        glosses=describe_glosses(listed.rows),
        job=alignment.describe(visit.base),
        **titles(visit),
    )


@base_page(Role.EDITOR, FORM)
def gloss(visit: BaseVisit, rule_id: int) -> HttpResponse:
    rule, ontology = implication(visit.base, rule_id), ontology_of(visit.base)
    declared = ontology.properties.get(rule.property)
    if declared is None:
        raise NotFound(_("This rule's property is no longer declared."))
    back, initial = visit.url("glosses", rule_id), {"words": visit.request.GET.get("words", "")}
    return decide(
        visit,
        {"kind": "gloss", "implication": rule_id},
        _("Save the gloss"),
        back=back,
        form=GlossForm.of(visit.request, ontology=ontology, declared=declared, initial=initial),
        crumbs=[(_("Rules"), visit.url("rules")), (_("Glosses"), back)],
        lead=_("What do these words give for “%(property)s”?") % {"property": declared.shown_title},
    )
