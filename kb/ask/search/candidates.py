"""Three ways to come by candidates: names, words and meaning. Each reads a bounded number of rows, on both clocks."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal, NamedTuple

from kb.ask.search.passages import LONGEST
from kb.ask.search.query import Query
from kb.ask.search.vectors import nearest, scanning
from kb.ask.search.words import joined
from kb.ledger.sql import as_sql, recorded_at, rows
from kb.models import Base, CurrentVersion, EmbeddingModel, Evidence, Fact
from kb.periods import Period, day_period

Kind = Literal["fact", "passage"]

# Terms are rare while all of their entries together are no more than this, and so can all be ranked.
_RARE = 1000
_MOST_COMMON_TERMS = 4
_MOST_PROPERTIES = 6
# How many vectors are passed over in search of some that the clocks admit.
_FARTHEST = 4000

_PASSAGE_STANDS = "SELECT true FROM {versions} v WHERE version_id = e.version_id"
_WRITTEN_BY_THEN = """
    AND (v.date <= '{last_day}' COLLATE "C" OR (
        SELECT true FROM kb_statement s, LATERAL (SELECT * FROM {evidence} q WHERE statement_id = s.id OFFSET 0) q
        WHERE s.version_id = e.version_id AND s.quote_end > e.start
            AND s.quote_start BETWEEN e.start - {reach} AND e.start + length(e.text) - 1
            AND (SELECT true FROM {facts} f WHERE id = q.fact_id)
        LIMIT 1
    ))
"""
# ORDER BY keeps the planner on the index of that end, however many facts it thinks an entity has.
_OF_ENTITIES = """
    SELECT found.id FROM unnest(%(entities)s::bigint[]) entity, {keys} LATERAL (
        SELECT id FROM {facts} f WHERE {end}_id = entity {wanted} ORDER BY property, {other}_id DESC LIMIT %(depth)s
    ) found
"""
_WITH_TERMS = """
    SELECT id, fact_id, weight FROM (
        SELECT id, fact_id, version_id, start, text, (
            SELECT sum(w) FROM unnest(%(terms)s::tsquery[], %(weights)s::float[]) t(term, w) WHERE words @@ term
        ) weight
        FROM kb_entry WHERE words @@ %(wanted)s::tsquery {order} OFFSET 0
    ) e WHERE {admitted} LIMIT %(depth)s
"""
# Vectors that are too far to count use up the limit as well, which ends the scan.
_NEAR = """
    SELECT e.id, e.fact_id FROM {near} near LEFT JOIN LATERAL (
        SELECT id, fact_id FROM kb_entry e
        WHERE base_id = %(base)s AND digest = near.digest AND near.similarity >= %(least)s AND {admitted} LIMIT 5
    ) e ON true
    WHERE e.id IS NOT NULL OR near.similarity < %(least)s LIMIT %(depth)s
"""


class Meaning(NamedTuple):
    model: EmbeddingModel
    vector: str
    # Anything less similar is about something else.
    least: float


@dataclass
class Candidates:
    base: Base
    moment: datetime
    at: Period | None
    today: date
    kind: Kind | None
    # How many each way may bring.
    depth: int
    facts: set[int] = field(default_factory=set)
    # Ids of entries.
    passages: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._facts = self._facts_at(self.at)
        self.versions = recorded_at(CurrentVersion, self.moment)
        passage = _PASSAGE_STANDS.format(versions=self.versions)
        if self.at:
            evidence = recorded_at(Evidence, self.moment)
            passage += _WRITTEN_BY_THEN.format(
                reach=LONGEST, last_day=self.at.last, evidence=evidence, facts=self._facts
            )
        fact = f"SELECT true FROM {self._facts} f WHERE id = e.fact_id"
        fact, passage = (
            f"({test})" if self.kind in (None, kind) else "false"
            for kind, test in (("fact", fact), ("passage", passage))
        )
        self._admitted = f"CASE WHEN e.fact_id IS NOT NULL THEN {fact} ELSE {passage} END"

    def _facts_at(self, days: Period | None) -> str:
        return as_sql(Fact.objects.as_of(self.moment).at(days).values("id", "subject_id", "property", "object_id"))

    def add_by_name(self, query: Query) -> None:
        """Present facts, and those of the properties asked for, each get a share that the rest cannot take."""
        if not query.entities or self.kind == "passage":
            return
        weights = {key: sum(query.terms[term].weight for term in own) for key, own in query.properties.items()}
        keys = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_PROPERTIES]
        filters = [("", "")] + [("unnest(%(keys)s::text[]) key,", "AND property = key")] * bool(keys)
        parts = (
            _OF_ENTITIES.format(keys=listed, wanted=wanted, facts=facts, end=end, other=other)
            for facts in ([self._facts] if self.at else [self._facts, self._facts_at(day_period(self.today))])
            for end, other in (("subject", "object"), ("object", "subject"))
            for listed, wanted in filters
        )
        found = rows(" UNION ALL ".join(parts), {"entities": list(query.entities), "keys": keys, "depth": self.depth})
        self.facts.update(fact for (fact,) in found)

    def add_by_words(self, query: Query) -> None:
        """All entries with a rare term are ranked. Common terms are asked for together, if they can do better."""
        terms = sorted(
            (term for term in query.terms if query.terms[term].entries), key=lambda t: query.terms[t].entries
        )
        rare, count = [], 0
        while terms and (count := count + query.terms[terms[0]].entries) <= _RARE:
            rare.append(terms.pop(0))
        best = self._add_with(query, joined(rare, "|"), "ORDER BY weight DESC, id DESC") if rare else 0
        common = terms[:_MOST_COMMON_TERMS]
        while common and best < sum(query.terms[term].weight for term in common):
            if self._add_with(query, joined(common, "&")):
                break
            common.pop()

    def _add_with(self, query: Query, wanted: str, order: str = "") -> float:
        """Returns the weight of the best one."""
        found = rows(
            _WITH_TERMS.format(order=order, admitted=self._admitted),
            {
                "terms": [joined([term]) for term in query.terms],
                "weights": [term.weight for term in query.terms.values()],
                "wanted": wanted,
                "depth": 2 * self.depth,
            },
        )
        self._add(found)
        return float(max((weight for _, _, weight in found), default=0))

    def add_by_meaning(self, meaning: Meaning) -> None:
        near = nearest(self.base, meaning.model, "%(vector)s", _FARTHEST)
        given = {"vector": meaning.vector, "base": self.base.id, "least": meaning.least, "depth": self.depth}
        with scanning():
            self._add(rows(_NEAR.format(near=near, admitted=self._admitted), given))

    def _add(self, found: list[tuple[int | None, ...]]) -> None:
        for entry, fact, *_ in found:
            if fact:
                self.facts.add(fact)
            elif entry:
                self.passages.add(entry)
