"""Recomputes the timelines that a write connects, and no others."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice, product

from django.db.models import Q

from kb.ledger import timeline
from kb.ledger.changes import Changes
from kb.ledger.claims import Said, as_claims, load_decisions, load_said
from kb.ledger.derivation.axioms import axioms_of
from kb.ledger.derived import amendments, record_derived, triple_of, triples_of
from kb.ledger.entities import Directory
from kb.ledger.recording import Stored, load_stored, record
from kb.ledger.slots import Slot
from kb.ledger.sql import in_slots, rows
from kb.ledger.timeline.claims import rival_slots
from kb.ledger.timeline.outcome import Content, Timeline
from kb.models import Base, Statement
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of

SLOTS_AT_ONCE = 2000
_SUPPORTED = """
    SELECT DISTINCT f.property, f.subject_id, f.object_id FROM kb_evidence e JOIN kb_fact f ON f.id = e.fact_id
    WHERE e.statement_id = ANY(%s::bigint[]) AND e.recorded_to IS NULL AND f.recorded_to IS NULL
"""


def recompute(base: Base, at: datetime, changes: Changes) -> None:
    ontology = ontology_of(base)
    axioms = axioms_of(ontology)
    changed = triples_of(base.id, changes.derivations)
    for says in _recompute_timelines(base, at, changes, ontology) if changes.aliases else ():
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
    pending = set(_slots_of_mentions(changes.touches, directory, ontology))
    for key, subject, target in rows(_SUPPORTED, [list(changes.earlier)]) if changes.earlier else ():
        pending.update(_slots(key, subject, target, ontology))
    while pending:
        slots, said, stored = _connected(set(islice(pending, SLOTS_AT_ONCE)), directory, ontology)
        difference = record(base.id, at, stored, compute_timelines(base.id, said, directory, ontology))
        yield from (finding.says for finding in difference.added)
        yield from (fact.says for fact in difference.removed)
        pending -= slots


def compute_timelines(base_id: int, said: list[Said], directory: Directory, ontology: Ontology) -> Timeline:
    decisions = load_decisions(base_id, {one.claim for one in said})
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


def _slots(key: str, subject: int, target: int | None, ontology: Ontology) -> Iterator[Slot]:
    """Where the claims are that can bear on this one."""
    declared = ontology.properties.get(key)
    yield from (Slot(tied, subject, None) for tied in ontology.ending_together.get(key, ()))
    yield from (rival_slots(declared, subject, target) if declared else []) or [Slot(key, subject, target)]


def _slots_of_mentions(
    statements: Iterable[tuple[str, int, int | None, int | None]], directory: Directory, ontology: Ontology
) -> Iterator[Slot]:
    declared = [statement for statement in statements if statement[0] in ontology.properties]
    directory.look_up_mentions((alias, document) for _, *ends, document in declared for alias in ends)
    for key, subject_alias, object_alias, document in declared:
        subject, target = directory.entity(subject_alias, document), directory.entity(object_alias, document)
        if subject and (target or not object_alias):
            yield from _slots(key, subject, target, ontology)


def _connected(new: set[Slot], directory: Directory, ontology: Ontology) -> tuple[set[Slot], list[Said], list[Stored]]:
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
        new = set(
            _slots_of_mentions(((s.property, s.subject, s.object, s.document) for s in found), directory, ontology)
        )
        for fact in facts:
            new.update(_slots(fact.says.property, fact.says.subject_id, fact.says.object_id, ontology))
        new -= slots
    return slots, list(said.values()), list(stored.values())


def _said_in(slots: set[Slot], directory: Directory) -> list[Said]:
    """After a split this can include statements of another entity, whose slots are then loaded as well."""
    directory.look_up(end for slot in slots for end in slot[1:] if end)
    by_alias = [
        Slot(slot.property, subject, target)
        for slot in slots
        for subject, target in product(*(directory.aliases(end) if end else [None] for end in slot[1:]))
    ]
    return load_said(*in_slots("kb_statement", by_alias)) if by_alias else []
