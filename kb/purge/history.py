"""Rewrites the past of the timelines that a document took part in, as they would have been without it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from math import ceil
from typing import Any

from django.db.models import Min, Q

from kb.ledger.derived import triple_of
from kb.ledger.recompute import slots_around
from kb.ledger.slots import Slot
from kb.ledger.sql import in_slots, rows
from kb.ledger.timeline.outcome import Content, Finding, Timeline
from kb.models import Conflict, Evidence, Fact
from kb.periods import MICROSECOND
from kb.purge.erasure import Erasure, update
from kb.purge.past import Ontologies, Past, Support
from kb.purge.spells import Spell, Track, store

# Moments times evidence, for one timeline. Past this, it is computed at only some of its moments.
MOST_WORK = 100_000

_COLUMNS = ("id", "base_id", "recorded_from", "recorded_to", *Content._fields)
_TRIPLE = ("property", "subject_id", "object_id", "value", "unit")
_ASSERTED = f"SELECT {', '.join(_COLUMNS)} FROM {{}} f WHERE NOT derived AND (recorded_to >= %s OR recorded_to IS NULL)"

Row = dict[str, Any]
# Facts that hold on no day can say the very same, so they are numbered.
FactKey = tuple[Content, int]
FactSpell = Spell[FactKey]


@dataclass
class Thread:
    """The rows of facts that ever bore on one another, and what is to replace them."""

    facts: list[Row] = field(default_factory=list)
    evidence: list[Row] = field(default_factory=list)
    conflicts: list[Row] = field(default_factory=list)
    fact_track: Track[FactKey] = field(default_factory=Track)
    evidence_track: Track[tuple[FactSpell, int, str]] = field(default_factory=Track)
    conflict_track: Track[tuple[str, FactSpell, FactSpell]] = field(default_factory=Track)


def rewrite(erasure: Erasure) -> None:
    plan = erasure.plan
    released = Evidence.objects.filter(statement__claim__in=plan.released, statement__base=plan.base)
    touched = Fact.objects.filter(id__in=plan.facts | set(released.values_list("fact", flat=True)))
    since = touched.aggregate(first=Min("recorded_from"))["first"]
    if since is None:
        return
    ontologies = Ontologies(plan.base.id)
    threads = _threads(touched.values_list("property", "subject", "object"), ontologies, since)
    others = {link["statement_id"] for thread in threads for link in thread.evidence} - plan.statements
    past = Past(plan, ontologies, others)
    _store(erasure, [thread for thread in threads if _replay(thread, erasure, past)])


def _threads(touched: Iterable[tuple[str, int, int | None]], ontologies: Ontologies, since: datetime) -> list[Thread]:
    eras = ontologies.since(since - MICROSECOND)

    def slots_of(key: str, subject: int, target: int | None) -> set[Slot]:
        return {slot for ontology in eras for slot in slots_around(key, subject, target, ontology)}

    facts: dict[int, Row] = {}
    slots: dict[int, set[Slot]] = {}
    members: dict[Slot, list[int]] = defaultdict(list)
    new = {slot for ends in touched for slot in slots_of(*ends)}
    loaded: set[Slot] = set()
    while new:
        loaded |= new
        source, params = in_slots("kb_fact", new)
        for cells in rows(_ASSERTED.format(source), [*params, since]):
            if cells[0] not in facts:
                facts[cells[0]] = fact = dict(zip(_COLUMNS, cells, strict=True))
                fact["says"] = Content(*cells[-len(Content._fields) :])
                slots[fact["id"]] = slots_of(fact["property"], fact["subject_id"], fact["object_id"])
                for slot in slots[fact["id"]]:
                    members[slot].append(fact["id"])
        new = members.keys() - loaded

    thread_of: dict[int, Thread] = {}
    threads = []
    for first in (fact for fact in facts if fact not in thread_of):
        threads.append(thread := Thread())
        reached = [first]
        for found in reached:
            if found not in thread_of:
                thread_of[found] = thread
                thread.facts.append(facts[found])
                reached += (other for slot in slots[found] for other in members.pop(slot, ()))
    for link in Evidence.objects.filter(fact__in=facts).order_by("id").values():
        thread_of[link["fact_id"]].evidence.append(dict(link))
    for conflict in Conflict.objects.filter(old__in=facts).order_by("id").values():
        thread_of[conflict["old_id"]].conflicts.append(dict(conflict))
    return threads


def _stands(row: Row, moment: datetime) -> bool:
    return bool(row["recorded_from"] <= moment and (row["recorded_to"] is None or moment < row["recorded_to"]))


def _replay(thread: Thread, erasure: Erasure, past: Past) -> bool:
    """Fills the thread's tracks, and leaves in it only the rows that they replace. False if it has no such row."""
    plan, facts = erasure.plan, {fact["id"]: fact for fact in thread.facts}
    # From when each link shows a statement that is erased, or that an erased action decided.
    tainted: dict[int, datetime] = {}
    for link in thread.evidence:
        if link["statement_id"] in plan.statements:
            tainted[link["id"]] = link["recorded_from"]
        elif at := plan.released.get(past.claim_of(link["statement_id"])):
            tainted[link["id"]] = max(at, link["recorded_from"])
    if not tainted:
        return False
    first = min(tainted.values())
    for stored in (thread.facts, thread.evidence, thread.conflicts):
        stored[:] = [row for row in stored if row["recorded_to"] is None or row["recorded_to"] >= first]
    replaced = {fact["id"] for fact in thread.facts}
    thread.evidence = [link for link in thread.evidence if link["fact_id"] in replaced]

    everything = thread.facts + thread.evidence + thread.conflicts
    stamps = {row[end] for row in everything for end in ("recorded_from", "recorded_to")}
    stamps.update(past.stamps({link["statement_id"] for link in thread.evidence} - plan.statements))
    moments = sorted({first, *(at for at in stamps if at and first < at < erasure.at)})
    stride = ceil(len(moments) * len(thread.evidence) / MOST_WORK) or 1
    for moment in [first - MICROSECOND, *moments[::stride], *([erasure.at] if first < erasure.at else [])]:
        links = [link for link in thread.evidence if _stands(link, moment) and _stands(facts[link["fact_id"]], moment)]
        timeline = None
        if moment < erasure.at and any(tainted.get(link["id"], erasure.at) <= moment for link in links):
            kept = (link for link in links if link["statement_id"] not in plan.statements)
            supports = [Support(link["statement_id"], link["dated"], facts[link["fact_id"]]["says"]) for link in kept]
            timeline = past.timeline(moment, supports)
        _advance(thread, moment, facts, links, timeline)
    _keep_stamps(thread, first, stride > 1)
    return True


def _advance(
    thread: Thread, moment: datetime, facts: dict[int, Row], links: list[Row], timeline: Timeline | None
) -> None:
    """To that timeline or, without one, to what is stored for the moment."""
    cited: dict[int, dict[tuple[int, str], int]] = defaultdict(dict)
    for link in links:
        cited[link["fact_id"]][link["statement_id"], link["dated"]] = link["id"]
    stored = {fact: Finding(facts[fact]["says"], frozenset(its)) for fact, its in cited.items()}
    stored_keys = _numbered(stored.values())
    keys = _numbered(timeline.facts) if timeline else stored_keys
    thread.fact_track.advance(moment, keys.values(), {stored_keys[finding]: fact for fact, finding in stored.items()})

    standing = thread.fact_track.standing
    spells = {fact: standing[key] for fact, finding in stored.items() if (key := stored_keys[finding]) in standing}
    thread.evidence_track.advance(
        moment,
        [(standing[key], *link) for finding, key in keys.items() for link in sorted(finding.evidence)],
        {(spell, *link): row for fact, spell in spells.items() for link, row in cited[fact].items()},
    )
    conflicts = {
        (row["reason"], spells[row["old_id"]], spells[row["new_id"]]): row["id"]
        for row in thread.conflicts
        if _stands(row, moment) and row["old_id"] in spells and row["new_id"] in spells
    }
    found = list(conflicts)
    if timeline:
        found = [(str(reason), standing[keys[old]], standing[keys[new]]) for reason, old, new in timeline.conflicts]
    thread.conflict_track.advance(moment, dict.fromkeys(found), conflicts)


def _numbered(findings: Iterable[Finding]) -> dict[Finding, FactKey]:
    seen: Counter[Content] = Counter()
    keys = {}
    for finding in sorted(findings, key=lambda finding: sorted(finding.evidence)):
        keys[finding] = finding.says, seen[finding.says]
        seen[finding.says] += 1
    return keys


def _keep_stamps(thread: Thread, first: datetime, has_skipped: bool) -> None:
    """What stood before the replay began keeps its start. So does evidence that came at a moment that was skipped."""
    tracks: tuple[tuple[Track[Any], list[Row]], ...] = (
        (thread.fact_track, thread.facts),
        (thread.evidence_track, thread.evidence),
        (thread.conflict_track, thread.conflicts),
    )
    for track, stored in tracks:
        starts = {row["id"]: row["recorded_from"] for row in stored}
        for spell in track.spells:
            if spell.start < first:
                spell.start = starts[spell.rows[0]]
    came = {link["id"]: link["recorded_from"] for link in thread.evidence}
    for link in thread.evidence_track.spells:
        fact = link.key[0]
        if has_skipped and link.rows:
            link.start = max(fact.start, came[link.rows[0]])
        # Evidence is read through its fact, and stays open when that closes.
        if link.end == fact.end:
            link.end = None


def _store(erasure: Erasure, threads: list[Thread]) -> None:
    def by_id(stored: Iterator[Row]) -> dict[int, Row]:
        return {row["id"]: row for row in stored}

    base = {"base_id": erasure.base.id}
    facts = by_id(row for thread in threads for row in thread.facts)
    successors = store(
        erasure,
        Fact,
        [spell for thread in threads for spell in thread.fact_track.spells],
        facts,
        lambda key: key[0]._asdict() | base,
    )
    store(
        erasure,
        Evidence,
        [spell for thread in threads for spell in thread.evidence_track.spells],
        by_id(row for thread in threads for row in thread.evidence),
        lambda key: {"fact_id": key[0].id, "statement_id": key[1], "dated": key[2]},
    )
    store(
        erasure,
        Conflict,
        [spell for thread in threads for spell in thread.conflict_track.spells],
        by_id(row for thread in threads for row in thread.conflicts),
        lambda key: {"reason": key[0], "old_id": key[1].id, "new_id": key[2].id} | base,
    )
    erasure.successors = {row: successor for row, successor in successors.items() if row != successor}
    erasure.rewritten = set(facts)
    for lost in map(facts.__getitem__, erasure.lost_facts):
        erasure.withdrawn.append(
            (triple_of(*(lost[part] for part in _TRIPLE)), (lost["recorded_from"], lost["recorded_to"]))
        )
    _follow_facts(erasure)


def _follow_facts(erasure: Erasure) -> None:
    """For the evidence and conflicts that had ended before the replay began."""
    lost, successors = erasure.lost_facts, erasure.successors
    erasure.delete(Evidence.objects.filter(fact__in=lost))
    erasure.delete(Conflict.objects.filter(Q(old__in=lost) | Q(new__in=lost)))
    for model, column in ((Evidence, "fact_id"), (Conflict, "old_id"), (Conflict, "new_id")):
        found = model.objects.filter(**{f"{column}__in": successors}).values_list("id", column)
        update(model, [{"id": row, column: successors[fact]} for row, fact in found])
