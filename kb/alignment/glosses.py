"""Reads an implication's target once in each distinct wording."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from kb.alignment import batches, entailment
from kb.alignment.inquiries import ALIGNER, BATCH, Step
from kb.alignment.rules import implications_of
from kb.alignment.signatures import statements_of, target_words
from kb.errors import Changed, Invalid
from kb.ledger.actions import act
from kb.ledger.purges import was_purged_meanwhile
from kb.ledger.rules import other_end
from kb.ledger.write import writing
from kb.llm.client import Model
from kb.models import Base, Rule, Statement
from kb.ontology.schema import Ontology, Property
from kb.ontology.store import ontology_of

_LOCAL_BATCH = 5
_MOST_CLASSES = 50


def to_gloss(base: Base) -> Iterator[tuple[Rule, list[Statement]]]:
    """One statement for each wording that has never had a gloss. One that was reverted is not read again."""
    for rule in implications_of(base).filter(reads=True, property__in=ontology_of(base).properties):
        statements = statements_of(base).filter(signature=rule.signature).exclude(property=rule.property)
        distinct = statements.distinct("subject" if rule.reversed else "object", "value")
        wordings = {other_end(each, rule.reversed): each for each in distinct.select_related("subject", "object")}
        glossed = {"", *rule.glosses.values_list("words", flat=True)}
        if unread := [statement for words, statement in wordings.items() if words not in glossed]:
            yield rule, unread


def gloss_steps(base: Base, is_local: bool) -> Iterator[Step]:
    size = _LOCAL_BATCH if is_local else BATCH
    for rule, unread in to_gloss(base):
        for start in range(0, len(unread), size):
            yield partial(_gloss, base, rule, unread[start : start + size])


def target_classes(declared: Property, ontology: Ontology) -> list[str]:
    return [] if declared.datatype else list(declared.range or ontology.classes)


def target_of(declared: Property, words: str, class_key: str) -> dict[str, Any]:
    """As the arguments of `imply` and `gloss`. No words give no target."""
    if not words:
        return {}
    return {"value": words} if declared.datatype else {"object": {"name": words, "class": class_key}}


def _gloss(base: Base, rule: Rule, statements: Sequence[Statement], model: Model) -> None:
    ontology = ontology_of(base)
    declared = ontology.properties[rule.property]
    classes = target_classes(declared, ontology)[:_MOST_CLASSES]
    wordings = [each.subject.name if rule.reversed else target_words(each) for each in statements]
    for index, (target, class_key) in batches.targets(model, rule, declared, classes, wordings).items():
        statement, why = statements[index], f"Read by {model.name}."
        if target and not declared.datatype and class_key not in classes:
            target, why = "", f"{model.name} read a target outside the property's range."
        elif target and model.is_local and not entailment.supports(model, statement, declared, rule.reversed, target):
            target, why = "", f"{model.name} was not sure."
        end = statement.subject if rule.reversed else statement.object
        _record(base, rule, end.name if end else statement.value, target_of(declared, target, class_key), why)


def _record(base: Base, rule: Rule, words: str, target: dict[str, Any], why: str) -> None:
    body = {"kind": "gloss", "implication": rule.id, "words": words}
    # The rule may have been reverted meanwhile.
    with suppress(Changed), writing(Base(id=base.id), ALIGNER):
        if was_purged_meanwhile(base):
            return
        try:
            act(Base(id=base.id), ALIGNER, body | target | {"why": why})
        except Invalid as refusal:
            act(Base(id=base.id), ALIGNER, body | {"why": f"The model's target was refused: {refusal.message}."})
