"""Signatures, rules and suggestions as the API and the pages show them."""

from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict

from kb.alignment.phrases import Draft
from kb.alignment.signatures import bindings_of, count_of, examples_of, target_words
from kb.alignment.uniqueness import Axiom, Survey
from kb.ledger.describe import FactView, Named, describe_facts
from kb.models import Base, Fact, Inquiry, ProposedRule, Rule, Signature, Statement


class ExampleView(TypedDict):
    statement: int
    subject: str
    phrase: str
    target: str
    quote: str
    document: Named | None


class Shape(TypedDict):
    """`object_class` is null for statements with a value."""

    id: int
    phrase: str
    subject_class: str
    object_class: str | None


class Made(TypedDict):
    """Revert `action` to take it back. `agent` is null when a person made it."""

    action: int
    agent: str | None


class BindingView(Made):
    property: str | None
    reversed: bool


class SignatureView(Shape):
    """`asked` says whether the model has been asked what it means."""

    statements: int
    examples: list[ExampleView]
    binding: BindingView | None
    asked: bool


class RuleShape(TypedDict):
    id: int
    signature: Shape
    property: str
    reversed: bool
    reads: bool


class ProposalView(RuleShape):
    examples: list[ExampleView]


class RuleView(RuleShape, Made):
    """`target` is the fixed name or value, if it has one."""

    target: str | None


class GlossView(Made):
    id: int
    words: str
    target: str | None


class NewPropertyView(TypedDict):
    property: str
    declaration: dict[str, Any]
    statements: int
    examples: list[ExampleView]


class Turn(TypedDict):
    old: FactView
    new: FactView


class UniquenessView(TypedDict):
    """Of `timelines` sampled, `closing` would close a fact, as in `examples`, and `clashing` would be in conflict."""

    kind: Axiom
    property: str
    timelines: int
    closing: int
    clashing: int
    examples: list[Turn]


def describe_signatures(base: Base, signatures: Sequence[Signature], *, any_property: bool) -> list[SignatureView]:
    examples = examples_of(signatures, any_property=any_property)
    bindings: dict[int, BindingView] = {
        rule.signature_id: {**_made(rule), "property": rule.property or None, "reversed": rule.reversed}
        for rule in bindings_of(base).filter(signature__in=signatures).select_related("action")
    }
    asked = set(Inquiry.objects.filter(signature__in=signatures).exclude(candidates=[]).values_list("pk", flat=True))
    return [
        {
            **_shape(signature),
            "statements": count_of(signature),
            "examples": _examples(examples[signature.id]),
            "binding": bindings.get(signature.id),
            "asked": signature.id in asked,
        }
        for signature in signatures
    ]


def describe_proposals(proposals: Sequence[ProposedRule]) -> list[ProposalView]:
    examples = examples_of({proposal.signature for proposal in proposals}, any_property=True)
    return [{**_rule(each), "examples": _examples(examples[each.signature_id])} for each in proposals]


def describe_rules(rules: Sequence[Rule]) -> list[RuleView]:
    return [{**_rule(rule), **_made(rule), "target": _target(rule)} for rule in rules]


def describe_glosses(glosses: Sequence[Rule]) -> list[GlossView]:
    return [{**_made(gloss), "id": gloss.id, "words": gloss.words, "target": _target(gloss)} for gloss in glosses]


def describe_drafts(drafts: Sequence[Draft]) -> list[NewPropertyView]:
    return [
        {
            "property": draft.declared.key,
            "declaration": draft.declared.model_dump(mode="json", exclude_defaults=True),
            "statements": draft.statements,
            "examples": _examples(draft.examples),
        }
        for draft in drafts
    ]


def describe_surveys(base: Base, surveys: Sequence[Survey]) -> list[UniquenessView]:
    shown = Fact.objects.filter(id__in={fact for survey in surveys for turn in survey.turns for fact in turn})
    facts = {view["id"]: view for view in describe_facts(shown, base.head)}
    return [
        {
            "kind": survey.axiom,
            "property": survey.property,
            "timelines": survey.timelines,
            "closing": survey.closing,
            "clashing": survey.clashing,
            "examples": [{"old": facts[old], "new": facts[new]} for old, new in survey.turns],
        }
        for survey in surveys
    ]


def _shape(signature: Signature) -> Shape:
    return {
        "id": signature.id,
        "phrase": signature.phrase,
        "subject_class": signature.subject_class,
        "object_class": signature.object_class or None,
    }


def _rule(rule: Rule | ProposedRule) -> RuleShape:
    return {
        "id": rule.id,
        "signature": _shape(rule.signature),
        "property": rule.property,
        "reversed": rule.reversed,
        "reads": rule.reads,
    }


def _made(rule: Rule) -> Made:
    return {"action": rule.action_id, "agent": rule.action.agent or None}


def _target(rule: Rule) -> str | None:
    return rule.object.name if rule.object else rule.value or None


def _examples(statements: Sequence[Statement]) -> list[ExampleView]:
    return [
        {
            "statement": each.id,
            "subject": each.subject.name,
            "phrase": each.phrase,
            "target": target_words(each),
            "quote": each.quote,
            "document": {"id": each.version.document_id, "name": each.version.name} if each.version else None,
        }
        for each in statements
    ]
