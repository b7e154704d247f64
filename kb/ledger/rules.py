"""Executes bindings and implications: each gives its signature's statements a copy under its property."""

from collections.abc import Collection, Iterator, Sequence
from copy import copy
from functools import cache, partial
from hashlib import blake2b
from typing import Any

from django.db.models import Q, QuerySet

from kb.ledger.changes import Changes
from kb.models import Definition, Rule, Statement
from kb.models.spelled import among, spelled_once
from kb.names import fold
from kb.ontology.schema import Ontology


def claim_key(*parts: Any) -> int:
    return int.from_bytes(blake2b(ascii(parts).encode(), digest_size=8).digest(), signed=True)


def standing(rules: Sequence[Rule]) -> set[int]:
    """Of all the rules of some signatures, oldest first. A person's binding beats an agent's, however late."""
    active = [rule for rule in rules if rule.action.active]
    bindings = sorted((rule for rule in active if rule.kind == Rule.Kind.BINDING), key=lambda r: not r.action.agent)
    implications = {rule.id for rule in active if rule.kind == Rule.Kind.IMPLICATION}
    glosses = sorted((rule for rule in active if rule.implication_id in implications), key=lambda r: not r.action.agent)
    latest = {(rule.signature_id, rule.implication_id, rule.words): rule.id for rule in bindings + glosses}
    return implications | set(latest.values())


def refresh_rules(signature_id: int, ontology: Ontology, changes: Changes) -> None:
    rules = list(Rule.objects.filter(signature_id=signature_id).select_related("action", "object").order_by("id"))
    stand = standing(rules)
    changed = [rule for rule in rules if rule.stands != (rule.id in stand)]
    for rule in changed:
        rule.stands = not rule.stands
        rule.save(update_fields=["stands"])
    raised = [rule for rule in changed if rule.stands]
    Statement.objects.bulk_create(missing_copies(raised, _sources(signature_id, raised), ontology), 2000)
    changes.add_stored(Statement.objects.filter(rule__in=changed))


def _sources(signature_id: int, rules: Sequence[Rule]) -> QuerySet[Statement]:
    """Glosses come one action each, and must not each load every statement of their signature."""
    sources = Statement.objects.filter(signature_id=signature_id)
    words = {rule.words for rule in rules}
    if not words or "" in words:
        return sources
    values = [value for value in sources.values_list("value", flat=True).distinct() if fold(value) in words]
    return sources.filter(Q(value__in=values) | Q(object__folded__in=words) | Q(subject__folded__in=words))


def apply_rules(sources: QuerySet[Statement], signatures: Collection[int], ontology: Ontology) -> list[Statement]:
    """For statements that have just arrived."""
    rules = _standing_rules(list(signatures))
    return Statement.objects.bulk_create(missing_copies(rules, sources, ontology), 2000)


@spelled_once
def _standing_rules(signatures: list[int]) -> QuerySet[Rule]:
    return Rule.objects.filter(among("signature_id", signatures), stands=True).select_related("object")


def missing_copies(rules: Sequence[Rule], sources: QuerySet[Statement], ontology: Ontology) -> Iterator[Statement]:
    """Those that do not exist yet, so that executing a rule again adds nothing."""
    shapes: dict[tuple[int | None, str], list[Rule]] = {}
    for rule in rules:
        gives_nothing = rule.reads or (rule.kind == Rule.Kind.GLOSS and not (rule.object_id or rule.value))
        if rule.property and not gives_nothing:
            shapes.setdefault((rule.signature_id, rule.words), []).append(rule)
    if not shapes:
        return
    datatype_of = cache(partial(_datatype, ontology))
    made = set(Statement.objects.filter(source__in=sources, rule__in=rules).values_list("source_id", "rule_id"))
    for source in sources.filter(signature__in={rule.signature_id for rule in rules}).select_related(
        "subject", "object"
    ):
        wordings = {"", other_end(source, reversed=False), other_end(source, reversed=True)}
        for rule in (rule for words in wordings for rule in shapes.get((source.signature_id, words), ())):
            if (source.id, rule.id) not in made and _applies(rule, source):
                yield _copy(rule, source, datatype_of(source.base_id, rule.property))


def other_end(source: Statement, reversed: bool) -> str:
    """The words that an implication reads its target in."""
    end = source.subject if reversed else source.object
    return end.folded if end else fold(source.value)


def _applies(rule: Rule, source: Statement) -> bool:
    if rule.kind == Rule.Kind.BINDING:
        return not source.property
    return rule.property != source.property and rule.words in ("", other_end(source, rule.reversed))


def _datatype(ontology: Ontology, base_id: int, key: str) -> str | None:
    """A property whose declaration is reverted may be restored, and its copies must then be ready."""
    if key in ontology.properties:
        return ontology.properties[key].datatype
    last = Definition.objects.filter(base_id=base_id, kind=Definition.Kind.PROPERTY, key=key).last()
    return last.body.get("datatype") if last else None


def _copy(rule: Rule, source: Statement, datatype: str | None) -> Statement:
    """It counts only while its source and its rule both do."""
    made = copy(source)
    made.pk, made.signature, made.source, made.rule, made.property = None, None, source, rule, rule.property
    # Keyed by the pair, so that a retraction holds whichever rule makes it again.
    made.claim = claim_key(source.claim, rule.property)
    if rule.reversed and source.object:
        made.subject, made.object = source.object, source.subject
    if rule.object or rule.value:
        made.object, made.value, made.value_words, made.unit = rule.object, rule.value, "", ""
    if datatype and made.object:
        made.value, made.object = made.object.name, None
    return made
