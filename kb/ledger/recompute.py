"""Recomputes the timelines that a write connects, and no others."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import product

from django.db.models import Q

from kb.ledger import timeline
from kb.ledger.bulk import batches
from kb.ledger.changes import Changes
from kb.ledger.claims import Entities, Said, as_claims, load_decisions, load_said
from kb.ledger.derivation.axioms import axioms_of
from kb.ledger.derived import amendments, record_derived, triple_of, triples_of
from kb.ledger.entities import Directory
from kb.ledger.recording import Stored, load_stored, record
from kb.ledger.slots import Slot
from kb.ledger.sql import array, in_slots
from kb.ledger.timeline.claims import Decisions, rival_slots
from kb.ledger.timeline.outcome import Content, Timeline
from kb.models import Base, Statement
from kb.models.spelled import planned_once
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of

SLOTS_AT_ONCE = 2000
_STATEMENTS_AT_ONCE = 10_000
_SUPPORTED = """
    SELECT DISTINCT f.* FROM unnest(%s::bigint[]) statement,
        LATERAL (SELECT fact_id FROM kb_evidence WHERE statement_id = statement AND recorded_to IS NULL OFFSET 0) e,
        LATERAL (
            SELECT property, subject_id, object_id FROM kb_fact WHERE id = fact_id AND recorded_to IS NULL OFFSET 0
        ) f
"""
# A property, and the entities at its ends.
Ends = tuple[str, int, int | None]


def recompute(base: Base, at: datetime, changes: Changes) -> None:
    ontology = ontology_of(base)
    axioms = axioms_of(ontology)
    changed = set(triples_of(base.id, changes.derivations))
    for says in _recompute_timelines(base, at, changes, ontology) if changes.aliases or changes.touches else ():
        if says.property in axioms.properties or says.property in changes.derivations:
            changed.add(triple_of(says.property, says.subject_id, says.object_id, says.value, says.unit))
    if changed:
        record_derived(base.id, at, amendments(axioms, changed))


def _recompute_timelines(base: Base, at: datetime, changes: Changes, ontology: Ontology) -> Iterator[Content]:
    """Yields each asserted fact that came or went."""
    directory = Directory(base.id, changes.aliases, ontology)
    if moved := directory.store(base.id, at, changes.regrouped):
        changes.add_stored(Statement.objects.filter(Q(subject_id__in=moved) | Q(object_id__in=moved)))

    # The slots where the touched statements are now, and those where they were.
    pending: set[Slot] = set()
    for touches in batches(changes.touches, _STATEMENTS_AT_ONCE):
        pending |= slots_of(ends_of_mentions(touches, directory, ontology), ontology)
    for statements in batches(changes.earlier, _STATEMENTS_AT_ONCE):
        pending |= slots_of(planned_once(_SUPPORTED, [array(statements)]), ontology)
    # By entity, which keeps together the slots that lead to one another.
    in_order = sorted(pending, key=lambda slot: slot.subject or slot.object or 0)
    for batch in batches((slot for slot in in_order if slot in pending), SLOTS_AT_ONCE):
        slots, said, stored = connected(set(batch), directory, ontology)
        difference = record(base.id, at, stored, compute_timelines(base.id, said, directory, ontology))
        yield from (finding.says for finding in difference.added)
        yield from (fact.says for fact in difference.removed)
        pending -= slots


def compute_timelines(base_id: int, said: list[Said], directory: Directory, ontology: Ontology) -> Timeline:
    return timelines_under(load_decisions(base_id, {one.claim for one in said}), said, directory, ontology)


def timelines_under(decisions: Decisions, said: list[Said], directory: Entities, ontology: Ontology) -> Timeline:
    claims = as_claims(said, directory, ontology)
    parts: dict[str | None, Timeline] = {}
    for key in dict.fromkeys(tied for one in claims for tied in ontology.ending_together.get(one, [one])):
        if key in claims:
            declared = ontology.properties[key]
            anchors = parts.get(declared.ends_with, Timeline()).facts
            parts[key] = timeline.compute(declared, claims[key], decisions, anchors)
    return Timeline(
        [fact for part in parts.values() for fact in part.facts],
        [conflict for part in parts.values() for conflict in part.conflicts],
    )


def slots_around(key: str, subject: int, target: int | None, ontology: Ontology) -> list[Slot]:
    """Where the claims are that can bear on this one."""
    declared = ontology.properties.get(key)
    slots = (rival_slots(declared, subject, target) if declared else []) or [Slot(key, subject, target)]
    if family := ontology.ending_together.get(key):
        return [Slot(tied, subject, None) for tied in family] + [slot for slot in slots if not slot.subject]
    return slots


def slots_of(ends: Iterable[Ends], ontology: Ontology) -> set[Slot]:
    return {slot for one in ends for slot in slots_around(*one, ontology)}


def ends_of_mentions(
    statements: Iterable[tuple[str, int, int | None, int | None]], directory: Directory, ontology: Ontology
) -> set[Ends]:
    """Each statement is its property, its two aliases and its document."""
    declared = {statement for statement in statements if statement[0] in ontology.properties}
    directory.look_up_mentions({(alias, document) for _, *ends, document in declared for alias in ends})
    found = set()
    for key, subject_alias, object_alias, document in declared:
        subject, target = directory.entity(subject_alias, document), directory.entity(object_alias, document)
        if subject and (target or not object_alias):
            found.add((key, subject, target))
    return found


def connected(new: set[Slot], directory: Directory, ontology: Ontology) -> tuple[set[Slot], list[Said], list[Stored]]:
    """Those slots and all that their contents lead to, with the statements and the facts in them."""
    slots: set[Slot] = set()
    said: dict[int, Said] = {}
    stored: dict[int, Stored] = {}
    while new:
        slots |= new
        found = _said_in(new, directory)
        facts = load_stored(*in_slots("kb_fact", new))
        said.update((one.id, one) for one in found)
        stored.update((fact.id, fact) for fact in facts)
        ends = ends_of_mentions(((s.property, s.subject, s.object, s.document) for s in found), directory, ontology)
        ends.update((fact.says.property, fact.says.subject_id, fact.says.object_id) for fact in facts)
        new = slots_of(ends, ontology) - slots
    return slots, list(said.values()), list(stored.values())


def _said_in(slots: set[Slot], directory: Directory) -> list[Said]:
    """After a split this can include statements of another entity, whose slots are then loaded as well."""
    entities = {end for slot in slots for end in slot[1:] if end}
    directory.look_up(entities)
    aliases: dict[int | None, Iterable[int | None]] = {entity: directory.aliases(entity) for entity in entities}
    aliases[None] = [None]
    by_alias = [(key, *ends) for key, subject, target in slots for ends in product(aliases[subject], aliases[target])]
    return load_said(*in_slots("kb_statement", by_alias)) if by_alias else []
