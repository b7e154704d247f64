"""Facts as every interface shows them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import Any, cast

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from typing_extensions import TypedDict

from kb.ledger.sql import array, as_sql, by_id
from kb.models import Conflict, Evidence, Fact, Proof, Violation
from kb.models.spelled import planned_once

EVIDENCE_SHOWN = 20

_OF_A_STATEMENT = ("quote", "quote_start", "quote_end", "version_id", "version__document_id", "version__name")
_COLUMNS = ("statement_id", "dated", *(f"statement__{column}" for column in _OF_A_STATEMENT))
# The ORM takes longer to spell this than PostgreSQL takes to answer it.
_EVIDENCE = """
    SELECT fact, total, statement_id, dated, quote, quote_start, quote_end, version_id, document_id, name
    FROM unnest(%(facts)s::bigint[]) fact
    CROSS JOIN LATERAL (
        SELECT statement_id, dated, count(*) OVER () total FROM {} e WHERE fact_id = fact
        ORDER BY statement_id LIMIT %(most)s
    ) e
    CROSS JOIN LATERAL (SELECT * FROM kb_statement WHERE id = e.statement_id OFFSET 0) s
    LEFT JOIN LATERAL (SELECT document_id, name FROM kb_version WHERE id = s.version_id OFFSET 0) v ON true
    ORDER BY statement_id
"""
_NAMES = f"SELECT id, name FROM {by_id('kb_alias')} alias"


class Named(TypedDict):
    id: int
    name: str


class Source(Named):
    date: str | None


class EvidenceView(TypedDict):
    """`document` is null for what a person asserted. The offsets count characters of that version's text."""

    statement: int
    document: Source | None
    version: int | None
    quote: str
    start: int | None
    end: int | None


class FactView(TypedDict):
    id: int
    subject: Named
    property: str
    object: Named | None
    value: str | None
    unit: str | None
    valid_from: str | None
    valid_to: str | None
    opening: str | None
    holds_from: str | None
    holds_to: str | None
    confidence: float
    temporary: bool
    disputed: bool
    stale: bool
    implied: bool
    derived: bool
    axiom: str | None
    premises: list[int]
    flags: list[str]
    evidence: list[EvidenceView]
    evidence_count: int


class ConflictView(TypedDict):
    id: int
    reason: str
    old: FactView
    new: FactView


class ViolationView(TypedDict):
    """What the premises would give, and the asserted fact that keeps it from landing."""

    id: int
    subject: Named
    property: str
    object: Named | None
    value: str | None
    unit: str | None
    holds_from: str
    holds_to: str | None
    axiom: str
    premises: list[FactView]
    contradicts: FactView


def describe_facts(facts: Iterable[Fact], moment: datetime, quotes: int | None = EVIDENCE_SHOWN) -> list[FactView]:
    """With their evidence as it was at that moment, in two queries, or three with derived facts.

    A derived fact's evidence is that of its premises. Each lists its first `quotes`, or all for None.
    """
    facts = list(facts)
    if not facts:
        return []
    ends = {end for fact in facts for end in (fact.subject_id, fact.object_id) if end}
    names = dict(planned_once(_NAMES, [array(ends)]))
    evidence: dict[int, list[EvidenceView]] = defaultdict(list)
    counts: dict[int, int] = {}
    derived = [fact.id for fact in facts if fact.derived]
    proven = Proof.objects.as_of(moment).filter(fact_id__in=derived) if derived else ()
    proofs = {proof.fact_id: proof for proof in proven}
    grounds = {
        fact.id: list(dict.fromkeys(proofs[fact.id].premises)) if fact.id in proofs else [fact.id] for fact in facts
    }
    asked = {"facts": array({ground for found in grounds.values() for ground in found}), "most": quotes or None}
    for fact_id, total, *cells in planned_once(_evidence_query(), asked | {"moment": moment}):
        evidence[fact_id].append(describe_evidence(dict(zip(_COLUMNS, cells, strict=True))))
        counts[fact_id] = total
    return [
        {
            "id": fact.id,
            "subject": {"id": fact.subject_id, "name": names[fact.subject_id]},
            "property": fact.property,
            "object": {"id": fact.object_id, "name": names[fact.object_id]} if fact.object_id else None,
            "value": None if fact.object_id else fact.value,
            "unit": fact.unit or None,
            "valid_from": fact.valid_from or None,
            "valid_to": fact.valid_to or None,
            "opening": fact.opening or None,
            "holds_from": fact.holds_from.isoformat() if fact.holds_from else None,
            "holds_to": fact.holds_to.isoformat() if fact.holds_to else None,
            "confidence": fact.confidence,
            "temporary": fact.temporary,
            "disputed": fact.disputed,
            "stale": fact.stale,
            "implied": fact.implied,
            "derived": fact.derived,
            "axiom": proofs[fact.id].axiom if fact.id in proofs else None,
            "premises": grounds[fact.id] if fact.derived else [],
            "flags": fact.flags.split(),
            "evidence": [quote for ground in grounds[fact.id] for quote in evidence[ground]][:quotes],
            "evidence_count": sum(counts.get(ground, 0) for ground in grounds[fact.id]),
        }
        for fact in facts
    ]


@cache
def _evidence_query() -> str:
    return _EVIDENCE.format(as_sql(Evidence.objects.as_of(cast(datetime, RawSQL("%%(moment)s", ())))))


def evidence_rows(evidence: QuerySet[Any]) -> QuerySet[Any, Any]:
    return evidence.order_by("statement_id").values("id", "fact_id", *_COLUMNS)


def describe_evidence(row: dict[str, Any]) -> EvidenceView:
    document: Source | None = None
    if row["statement__version_id"]:
        document = {
            "id": row["statement__version__document_id"],
            "name": row["statement__version__name"],
            "date": row["dated"] or None,
        }
    return {
        "statement": row["statement_id"],
        "document": document,
        "version": row["statement__version_id"],
        "quote": row["statement__quote"],
        "start": row["statement__quote_start"],
        "end": row["statement__quote_end"],
    }


def describe_conflicts(conflicts: Iterable[Conflict], moment: datetime) -> list[ConflictView]:
    conflicts = list(conflicts)
    sides = {fact.id: fact for conflict in conflicts for fact in (conflict.old, conflict.new)}
    views = {view["id"]: view for view in describe_facts(sides.values(), moment)}
    return [
        {"id": conflict.id, "reason": conflict.reason, "old": views[conflict.old_id], "new": views[conflict.new_id]}
        for conflict in conflicts
    ]


def describe_violations(violations: Iterable[Violation], moment: datetime) -> list[ViolationView]:
    violations = list(violations)
    ids = {fact for violation in violations for fact in (violation.contradicts_id, *violation.premises)}
    views = {view["id"]: view for view in describe_facts(Fact.objects.filter(id__in=ids), moment)}
    return [
        {
            "id": one.id,
            "subject": {"id": one.subject_id, "name": one.subject.name},
            "property": one.property,
            "object": {"id": one.object.id, "name": one.object.name} if one.object else None,
            "value": None if one.object else one.value,
            "unit": one.unit or None,
            "holds_from": one.holds_from.isoformat(),
            "holds_to": one.holds_to.isoformat() if one.holds_to else None,
            "axiom": one.axiom,
            "premises": [views[premise] for premise in one.premises],
            "contradicts": views[one.contradicts_id],
        }
        for one in violations
    ]
