"""Keeps the stored derived facts, their proofs and the violations equal to what `derivation` finds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

from kb.ledger.derivation.axioms import Axioms
from kb.ledger.derivation.derive import Derived, derive, reach
from kb.ledger.derivation.graph import Graph
from kb.ledger.derivation.runs import Run, Triple
from kb.ledger.slots import Slot
from kb.ledger.sql import array, close, in_slots, insert, rows
from kb.models import Fact, Proof, Violation
from kb.names import fold

_COUNTED_AT_MOST = 200
_FOREVER = date.max.toordinal()
_COMMON = "f.id, property, subject_id, object_id, value, unit, holds_from, holds_to"
_FACTS = f"""
    SELECT {_COMMON}, f.derived, f.disputed, confidence, p.id, p.steps, p.disputed, p.premises, p.axiom FROM {{}} f
    LEFT JOIN LATERAL (
        SELECT * FROM kb_proof WHERE f.derived AND fact_id = f.id AND recorded_to IS NULL OFFSET 0
    ) p ON true
    WHERE f.recorded_to IS NULL AND holds_from IS NOT NULL
"""
_VIOLATIONS = f"SELECT {_COMMON}, premises, axiom, contradicts_id FROM {{}} f WHERE recorded_to IS NULL"
_SIZES = f"""
    SELECT (SELECT count(*) FROM (
        SELECT FROM kb_fact WHERE subject_id = slot.subject AND property = slot.key AND recorded_to IS NULL UNION ALL
        SELECT FROM kb_fact WHERE object_id = slot.object AND property = slot.key AND recorded_to IS NULL
        LIMIT {_COUNTED_AT_MOST}
    ) found) FROM unnest(%s::text[], %s::bigint[], %s::bigint[]) WITH ORDINALITY slot(key, subject, object, place)
    ORDER BY place
"""


def triple_of(key: str, subject: int, target: int | None, value: str, unit: str) -> Triple:
    return Triple(key, subject, target or (fold(value), fold(unit)))


class Shown(NamedTuple):
    """What a derived fact's row says besides its triple. It keeps its id while this stays the same."""

    first: int
    last: int
    confidence: float
    disputed: bool


class Breach(NamedTuple):
    first: int
    last: int
    premises: tuple[int, ...]
    axiom: str
    contradicts: int


class Store:
    """The derivation's source. It remembers the rows it gave, to compare them with the result."""

    def __init__(self) -> None:
        self.seen: set[int] = set()
        # For each derived row: its id, its proof's id and its run.
        self.facts: dict[Triple, dict[Shown, tuple[int, int, Run]]] = defaultdict(dict)
        self.violations: dict[Triple, dict[Breach, int]] = defaultdict(dict)

    def load(self, slots: Collection[Slot]) -> Iterator[tuple[Triple, Run | None]]:
        facts, params = in_slots("kb_fact", slots)
        for row in rows(_FACTS.format(facts), params):
            if row[0] in self.seen:
                continue
            self.seen.add(row[0])
            triple, days = triple_of(*row[1:6]), _day_numbers(*row[6:8])
            derived, disputed, confidence, proof, steps, rests_on_disputed, premises, axiom = row[8:]
            if derived:
                # Only a damaged row has no proof. It must still count as derived, for `verify` to find it.
                grounds = tuple(premises or ()), axiom or ""
                run = Run(*days, steps or 1, bool(rests_on_disputed), confidence, *grounds, *row[4:6])
                self.facts[triple][Shown(*days, confidence, disputed)] = row[0], proof, run
            else:
                run = Run(*days, 0, disputed, confidence, (row[0],), "", *row[4:6])
            yield triple, run
        for row in rows(_VIOLATIONS.format(in_slots("kb_violation", slots)[0]), params):
            triple = triple_of(*row[1:6])
            self.violations[triple][Breach(*_day_numbers(*row[6:8]), tuple(row[8]), *row[9:])] = row[0]
            yield triple, None

    def sizes(self, slots: Collection[Slot]) -> dict[Slot, int]:
        counts = rows(_SIZES, [array(column) for column in zip(*slots, strict=True)])
        return {slot: count for slot, (count,) in zip(slots, counts, strict=True)}


def _day_numbers(first: date, last: date | None) -> tuple[int, int]:
    return first.toordinal(), last.toordinal() if last else _FOREVER


def triples_of(base_id: int, properties: Collection[str]) -> Iterator[Triple]:
    """All that is stored under those properties, asserted, derived or contradicted, by subject."""
    if properties:
        columns = ("property", "subject_id", "object_id", "value", "unit")
        facts, violations = (
            found.filter(base_id=base_id, property__in=properties).values_list(*columns)
            for found in (Fact.objects.current(), Violation.objects.current())
        )
        yield from (triple_of(*row) for row in facts.union(violations, all=True).order_by("subject_id").iterator())


@dataclass(slots=True)
class Amendments:
    """What would make the stored rows equal to a derivation."""

    new_facts: list[tuple[Triple, Run, bool]] = field(default_factory=list)
    new_proofs: list[tuple[int, Run]] = field(default_factory=list)
    new_violations: list[tuple[Triple, Run, int]] = field(default_factory=list)
    closed_facts: list[int] = field(default_factory=list)
    closed_proofs: list[int] = field(default_factory=list)
    closed_violations: list[int] = field(default_factory=list)


def amendments(
    axioms: Axioms,
    changed: Collection[Triple],
    extent: Callable[[Axioms, Graph, Collection[Triple]], list[Triple]] = reach,
) -> Amendments:
    store = Store()
    graph = Graph(store)
    found = derive(axioms, graph, extent(axioms, graph, changed))
    due = Amendments()
    for triple in found.holds:
        _amend_facts(due, triple, found, store.facts[triple])
        stored = store.violations[triple]
        for run, contradicted in found.contradicts[triple]:
            if not stored.pop(Breach(run.first, run.last, run.premises, run.axiom, contradicted), None):
                due.new_violations.append((triple, run, contradicted))
        due.closed_violations += stored.values()
    return due


def _amend_facts(due: Amendments, triple: Triple, found: Derived, stored: dict[Shown, tuple[int, int, Run]]) -> None:
    for run in found.holds[triple]:
        disputed = run.disputed or (triple, run) in found.contested
        same = stored.pop(Shown(run.first, run.last, run.confidence, disputed), None)
        if same is None:
            due.new_facts.append((triple, run, disputed))
        elif same[2]._replace(value=run.value, unit=run.unit) != run:
            due.closed_proofs.append(same[1])
            due.new_proofs.append((same[0], run))
    for fact, proof, _ in stored.values():
        due.closed_facts.append(fact)
        due.closed_proofs.append(proof)


def record_derived(base_id: int, at: datetime, due: Amendments) -> None:
    for model, ids in ((Fact, due.closed_facts), (Proof, due.closed_proofs), (Violation, due.closed_violations)):
        close(model, ids, at)

    def columns(triple: Triple, run: Run) -> dict[str, Any]:
        return {
            "property": triple.property,
            "subject_id": triple.subject,
            "object_id": triple.target if isinstance(triple.target, int) else None,
            "value": run.value,
            "unit": run.unit,
            "holds_from": date.fromordinal(run.first),
            "holds_to": None if run.last == _FOREVER else date.fromordinal(run.last),
        }

    facts = (
        columns(t, run) | {"confidence": run.confidence, "disputed": disputed} for t, run, disputed in due.new_facts
    )
    ids = insert(Fact, facts, base_id=base_id, recorded_from=at, derived=True)
    proofs = due.new_proofs + [(fact, run) for fact, (_, run, _) in zip(ids, due.new_facts, strict=True)]
    insert(
        Proof,
        (
            {
                "fact_id": fact,
                "premises": run.premises,
                "axiom": run.axiom,
                "steps": run.steps,
                "disputed": run.disputed,
            }
            for fact, run in proofs
        ),
        recorded_from=at,
    )
    insert(
        Violation,
        [
            columns(triple, run) | {"premises": run.premises, "axiom": run.axiom, "contradicts_id": contradicted}
            for triple, run, contradicted in due.new_violations
        ],
        base_id=base_id,
        recorded_from=at,
    )
