"""Reads items with their evidence, in a number of queries that does not grow with the batch."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import permutations
from typing import Any

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Greatest, Least, Substr

from governance.duplicates.namesakes import open_namesakes
from governance.duplicates.pairs import describe_pairs, open_pairs
from governance.governor.items import Item, Stated, passage_of
from governance.governor.rewordings import rewordings
from governance.models import Topic
from kb.ledger.describe import describe_facts
from kb.ledger.queries import moment
from kb.models import Base, Conflict, Evidence, Fact, Statement
from kb.ontology.store import ontology_of
from kb.review.queues.facts import Doubtful, Stale

QUOTES = 3
_AROUND = 300


def open_rows(base: Base, topic: str) -> QuerySet[Any]:
    """What waits in that queue. Namesakes are left out: only a person can split an entity."""
    if topic == Topic.DUPLICATES:
        return open_pairs(base)
    if topic == Topic.FACTS:
        return Doubtful().waiting(base) | Stale().waiting(base)
    return Conflict.objects.current().filter(base=base).exclude(id__in=open_namesakes(base).values("id"))


def load(base: Base, topic: str, rows: QuerySet[Any]) -> list[Item]:
    now = moment(base)
    if topic == Topic.DUPLICATES:
        pairs = describe_pairs(base, list(rows))
        return [Item(Topic.DUPLICATES, pair["id"], now, pair["signal"], pair=pair) for pair in pairs]
    # A row that is written between those two reads has no evidence yet at that moment. The next round finds it.
    found = [row for row in rows if row.recorded_from <= now]
    if topic == Topic.FACTS:
        facts = _stated(base, found, now)
        reworded = rewordings([fact for fact in facts.values() if fact.view["stale"]])
        return [
            Item(Topic.FACTS, row, now, "stale" if row in reworded else "doubtful", [fact], None, reworded.get(row, ()))
            for row, fact in facts.items()
        ]
    sides = Fact.objects.filter(id__in={side for row in found for side in (row.old_id, row.new_id)})
    facts = _stated(base, list(sides), now)
    return [Item(Topic.CONFLICTS, row.id, now, row.reason, [facts[row.old_id], facts[row.new_id]]) for row in found]


def present_forms(base: Base, topic: str, row: int) -> list[Item]:
    """The item while its row is open. After that, those that a recomputation may have put in its place."""
    rows = open_rows(base, topic)
    if (found := load(base, topic, rows.filter(id=row))) or topic == Topic.DUPLICATES:
        return found
    if topic == Topic.FACTS:
        return load(base, topic, rows.filter(**_alike(Fact.objects.get(id=row))))
    was = Conflict.objects.select_related("old", "new").get(id=row)
    # New dates can make the old one the new one.
    ways = (Q(**_alike(old, "old__"), **_alike(new, "new__")) for old, new in permutations((was.old, was.new)))
    return load(base, topic, rows.filter(Q(*ways, _connector=Q.OR)))


def _alike(fact: Fact, path: str = "") -> dict[str, Any]:
    return {f"{path}{part}": getattr(fact, part) for part in ("subject_id", "property", "object_id", "value")}


def _stated(base: Base, facts: Sequence[Fact], now: datetime) -> dict[int, Stated]:
    views, properties = describe_facts(facts, now, QUOTES), ontology_of(base).properties
    claims: dict[int, set[int]] = defaultdict(set)
    for fact, claim in Evidence.objects.as_of(now).filter(fact__in=facts).values_list("fact_id", "statement__claim"):
        claims[fact].add(claim)
    around = _surroundings([quote["statement"] for view in views for quote in view["evidence"]])
    return {
        view["id"]: Stated(
            view,
            properties[view["property"]],
            frozenset(claims[view["id"]]),
            [passage_of(quote, *around.get(quote["statement"], ("", ""))) for quote in view["evidence"]],
        )
        for view in views
    }


def _surroundings(statements: list[int]) -> dict[int, tuple[str, str]]:
    """Cut out by the database, since a version can be a whole book."""
    found = Statement.objects.filter(id__in=statements, version__isnull=False, quote_start__isnull=False).values_list(
        "id",
        Substr("version__text", Greatest(F("quote_start") - _AROUND, 0) + 1, Least(F("quote_start"), _AROUND)),
        Substr("version__text", F("quote_end") + 1, _AROUND),
    )
    return {statement: (before, after) for statement, before, after in found}
