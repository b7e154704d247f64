"""Recomputes a base from its inputs alone, and names every difference from what is stored."""

from collections import defaultdict
from collections.abc import Iterator

from kb.ledger.claims import load_said
from kb.ledger.derivation.axioms import axioms_of
from kb.ledger.derived import amendments, triples_of
from kb.ledger.entities import Directory
from kb.ledger.recompute import compute_timelines
from kb.ledger.recording import compare, load_stored
from kb.ledger.rules import missing_copies, standing
from kb.ledger.standing import DOCUMENT_KINDS, standings, switched_off
from kb.ledger.timeline.outcome import Content
from kb.models import Action, Alias, Base, Conflict, Fact, Rule, Version, Violation
from kb.ontology.schema import Ontology
from kb.ontology.store import load_ontology


def differences(base: Base) -> Iterator[str]:
    """Run it on one snapshot of the database, or while nothing writes."""
    yield from _in_the_log(base)
    yield from _in_documents(base)
    ontology = load_ontology(base.id)
    yield from _in_rules(base, ontology)
    directory = Directory(base.id, Alias.objects.filter(base=base).values_list("id", flat=True), ontology)
    stored = directory.stored().keys()
    for links, fault in ((directory.links - stored, "is missing"), (stored - directory.links, "should not be stored")):
        for link in sorted(links):
            yield f"the link of {link.name!r} (alias {link.alias_id}) to entity {link.entity_id} {fault}"
    in_use = Fact.objects.current().filter(base=base).values_list("property", flat=True).distinct()
    keys = {*ontology.properties, *in_use}
    for family in sorted({tuple(ontology.ending_together.get(key, [key])) for key in keys}):
        yield from _in_timelines(base, list(family), directory, ontology)
    yield from _in_derived_facts(base, ontology)


def _in_the_log(base: Base) -> Iterator[str]:
    off = switched_off(base.actions.exclude(reverts=None).values_list("id", "reverts"))
    for action in sorted(off ^ set(base.actions.filter(active=False).values_list("id", flat=True))):
        yield f"action {action} should be {'reverted' if action in off else 'active'}"


def _in_documents(base: Base) -> Iterator[str]:
    versions: dict[int, list[Version]] = defaultdict(list)
    for version in Version.objects.filter(document__base=base).defer("text").order_by("id"):
        versions[version.document_id].append(version)
    actions: dict[int | None, list[Action]] = defaultdict(list)
    for action in base.actions.filter(active=True, kind__in=DOCUMENT_KINDS).order_by("id"):
        actions[action.document_id].append(action)
    for document, current in base.documents.values_list("id", "current"):
        stored = {version.id: (version.counts, version.date) for version in versions[document]}
        if standings(versions[document], actions[document]) != (stored, current):
            yield f"the versions of document {document} do not stand as the log says"


def _in_rules(base: Base, ontology: Ontology) -> Iterator[str]:
    rules = list(Rule.objects.filter(signature__base=base).select_related("action", "object").order_by("id"))
    stand = standing(rules)
    for rule in rules:
        if rule.stands != (rule.id in stand):
            yield f"rule {rule.id} should {'not ' if rule.stands else ''}stand"
    for copy in missing_copies([rule for rule in rules if rule.id in stand], base.statements.all(), ontology):
        yield f"rule {copy.rule_id} was not applied to statement {copy.source_id}"


def _in_derived_facts(base: Base, ontology: Ontology) -> Iterator[str]:
    axioms = axioms_of(ontology)
    derived = Fact.objects.current().filter(base=base, derived=True).values_list("property", flat=True).distinct()
    violated = Violation.objects.current().filter(base=base).values_list("property", flat=True).distinct()
    due = amendments(axioms, triples_of(base.id, {*axioms.properties, *derived, *violated}), from_nothing=True)
    yield from (f"a derived fact is missing: {triple}" for triple, *_ in due.new_facts)
    yield from (f"derived fact {fact} does not follow from the inputs" for fact in due.closed_facts)
    yield from (f"derived fact {fact} has the wrong proof" for fact, _ in due.new_proofs)
    yield from (f"a violation is missing: {triple}" for triple, *_ in due.new_violations)
    yield from (f"violation {violation} should be withdrawn" for violation in due.closed_violations)


def _in_timelines(base: Base, keys: list[str], directory: Directory, ontology: Ontology) -> Iterator[str]:
    whole = "(SELECT * FROM {} WHERE base_id = %s AND property = ANY(%s))"
    said = load_said(whole.format("kb_statement"), [base.id, keys])
    timeline = compute_timelines(base.id, said, directory, ontology)
    difference = compare(load_stored(whole.format("kb_fact"), [base.id, keys]), timeline.facts)
    for finding in difference.added:
        yield f"a fact is missing: {_spell(finding.says)}"
    for fact in difference.removed:
        yield f"fact {fact.id} does not follow from the inputs: {_spell(fact.says)}"
    for finding, fact in difference.kept.items():
        if finding.evidence != fact.evidence:
            yield f"fact {fact.id} has the wrong evidence"

    ids = {finding: fact.id for finding, fact in difference.kept.items()}
    found = {(str(reason), ids.get(old), ids.get(new)) for reason, old, new in timeline.conflicts}
    stored = set(
        Conflict.objects.current().filter(base=base, old__property__in=keys).values_list("reason", "old", "new")
    )
    for reason, old_id, new_id in found ^ stored:
        fault = "is missing" if (reason, old_id, new_id) in found else "should be withdrawn"
        yield f"the {reason} conflict between facts {old_id} and {new_id} {fault}"


def _spell(says: Content) -> str:
    return ", ".join(f"{field}={value}" for field, value in says._asdict().items() if value)
