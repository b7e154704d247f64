"""Makes the stored facts equal to a computed timeline: closes what changed, inserts its successors."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from kb.ledger.sql import array, close, insert
from kb.ledger.timeline.outcome import Content, Finding, Timeline
from kb.models import Conflict, Evidence, Fact
from kb.models.spelled import planned_once

_STORED = f"""
    SELECT id, {", ".join(Content._fields)},
        (
            SELECT json_agg(json_build_array(statement_id, dated)) FROM kb_evidence
            WHERE fact_id = f.id AND recorded_to IS NULL
        ),
        CASE WHEN disputed THEN (
            SELECT json_agg(json_build_array(id, reason, new_id)) FROM kb_conflict
            WHERE old_id = f.id AND recorded_to IS NULL
        ) END
    FROM {{}} f WHERE recorded_to IS NULL AND NOT derived
"""
_LINKS = """
    SELECT e.id FROM unnest(%s::bigint[], %s::bigint[]) link(fact, statement), LATERAL (
        SELECT id FROM kb_evidence WHERE fact_id = fact AND statement_id = statement AND recorded_to IS NULL OFFSET 0
    ) e
"""


class Stored(NamedTuple):
    id: int
    says: Content
    evidence: frozenset[tuple[int, str]]
    # (id, reason, the new fact's id) of the open conflicts in which it is the old fact.
    conflicts: list[tuple[int, str, int]]


@dataclass(slots=True)
class Difference:
    kept: dict[Finding, Stored] = field(default_factory=dict)
    added: list[Finding] = field(default_factory=list)
    removed: list[Stored] = field(default_factory=list)


def load_stored(source: str, params: list[Any]) -> list[Stored]:
    """`source` is a subquery on the fact table."""
    return [
        Stored(row[0], Content._make(row[1:-2]), frozenset(map(tuple, row[-2] or ())), row[-1] or [])
        for row in planned_once(_STORED.format(source), params)
    ]


def compare(stored: Iterable[Stored], findings: Iterable[Finding]) -> Difference:
    waiting: dict[Content, list[Stored]] = defaultdict(list)
    for fact in stored:
        waiting[fact.says].append(fact)
    difference = Difference()
    for finding in findings:
        if alike := waiting.get(finding.says):
            # Facts that hold on no day can say the very same.
            shared = [len(fact.evidence & finding.evidence) for fact in alike]
            difference.kept[finding] = alike.pop(shared.index(max(shared)))
        else:
            difference.added.append(finding)
    difference.removed = [fact for alike in waiting.values() for fact in alike]
    return difference


def record(base_id: int, at: datetime, stored: Collection[Stored], timeline: Timeline) -> Difference:
    difference = compare(stored, timeline.facts)
    close(Fact, [fact.id for fact in difference.removed], at)
    added = insert(Fact, [finding.says._asdict() for finding in difference.added], base_id=base_id, recorded_from=at)
    ids = dict(zip(difference.added, added, strict=True)) | {one: fact.id for one, fact in difference.kept.items()}

    links = [(ids[finding], statement) for finding in difference.added for statement in finding.evidence]
    withdrawn: list[tuple[int, int]] = []
    for finding, fact in difference.kept.items():
        if finding.evidence != fact.evidence:
            links += [(fact.id, statement) for statement in finding.evidence - fact.evidence]
            withdrawn += [(fact.id, statement) for statement, _ in fact.evidence - finding.evidence]
    if withdrawn:
        found_links = planned_once(_LINKS, [array(ids) for ids in zip(*withdrawn, strict=True)])
        close(Evidence, [link for (link,) in found_links], at)
    insert(
        Evidence,
        [{"fact_id": fact, "statement_id": said, "dated": dated} for fact, (said, dated) in links],
        recorded_from=at,
    )

    open_before = {(reason, fact.id, new): conflict for fact in stored for conflict, reason, new in fact.conflicts}
    found = dict.fromkeys((str(reason), ids[old], ids[new]) for reason, old, new in timeline.conflicts)
    close(Conflict, [conflict for dispute, conflict in open_before.items() if dispute not in found], at)
    arisen = [
        {"reason": reason, "old_id": old, "new_id": new}
        for reason, old, new in found
        if (reason, old, new) not in open_before
    ]
    insert(Conflict, arisen, base_id=base_id, recorded_from=at)
    return difference
