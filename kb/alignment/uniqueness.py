"""Finds the properties that look one-valued, from a bounded sample of each one's facts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from kb.ledger.sql import rows
from kb.models import Base
from kb.ontology.schema import Ontology

Axiom = Literal["functional", "inverse_functional"]

SAMPLED_FACTS = 200
FACTS_A_TIMELINE = 20
# With no change of value to show, this many timelines must each have had one value.
LEAST_STEADY = 10
# Documents disagree now and then: one timeline in this many may hold two values at once.
ONE_CLASH_IN = 5
_SHOWN = 3

# Neighbours in a timeline that differ and share a day either take turns or clash. They clash when they open
# together, when their stated dates overlap, or when a later document says again that the older one holds.
_SURVEY = """
    WITH timeline AS (
        SELECT DISTINCT wanted.key, wanted.timeless, latest.{end} AS entity
        FROM unnest(%(keys)s::text[], %(timeless)s::boolean[]) wanted(key, timeless), LATERAL (
            SELECT {end} FROM kb_fact WHERE base_id = %(base)s AND property = wanted.key
                AND recorded_to IS NULL AND NOT derived ORDER BY id DESC LIMIT %(sampled)s
        ) latest
    ), member AS (
        SELECT timeline.*, f.* FROM timeline, LATERAL (
            SELECT id, ({other})::text AS other, holds_from, holds_to, valid_to, opening, temporary FROM kb_fact
            WHERE {end} = timeline.entity AND property = timeline.key
                AND recorded_to IS NULL AND NOT derived AND holds_from IS NOT NULL LIMIT %(longest)s
        ) f
    ), pair AS (
        SELECT *, lead(id) OVER turn AS next, lead(other) OVER turn AS next_other,
            lead(holds_from) OVER turn AS next_from, lead(opening) OVER turn AS next_opening,
            lead(temporary) OVER turn AS next_temporary
        FROM member WINDOW turn AS (PARTITION BY key, entity ORDER BY holds_from, id)
    ), judged AS (
        SELECT key, entity, id, next, CASE
            WHEN next IS NULL OR other = next_other OR holds_to < next_from THEN NULL
            WHEN timeless THEN 'clash'
            WHEN temporary <> next_temporary THEN 'turn'
            WHEN starts_with(next_opening, opening) OR starts_with(opening, next_opening) THEN 'clash'
            WHEN valid_to NOT IN ('', 'unknown') THEN
                CASE WHEN starts_with(valid_to, next_opening) OR starts_with(next_opening, valid_to)
                THEN 'turn' ELSE 'clash' END
            WHEN EXISTS (
                SELECT FROM kb_evidence e JOIN kb_statement s ON s.id = e.statement_id
                WHERE e.fact_id = pair.id AND e.recorded_to IS NULL AND s.valid_from = '' AND s.valid_to = ''
                    AND e.dated COLLATE "C" > next_opening || '~'
            ) THEN 'clash'
            ELSE 'turn' END AS verdict
        FROM pair
    ), summed AS (
        SELECT key, bool_or(verdict = 'clash') IS TRUE AS clashes,
            max(ARRAY[id, next]) FILTER (WHERE verdict = 'turn') AS turn
        FROM judged GROUP BY key, entity
    )
    SELECT key, count(*), count(*) FILTER (WHERE clashes), count(turn) FILTER (WHERE NOT clashes),
        (array_agg(turn ORDER BY turn DESC) FILTER (WHERE turn IS NOT NULL AND NOT clashes))[1:%(shown)s]
    FROM summed GROUP BY key ORDER BY key
"""
_ENDS: dict[Axiom, dict[str, str]] = {
    "functional": {"end": "subject_id", "other": "object_id, lower(value), unit"},
    "inverse_functional": {"end": "object_id", "other": "subject_id"},
}


@dataclass(frozen=True)
class Survey:
    """Counts are of the sampled timelines. `turns` are pairs of fact ids: the second would end the first."""

    axiom: Axiom
    property: str
    timelines: int
    clashing: int
    closing: int
    turns: list[tuple[int, int]]

    def looks_one_valued(self) -> bool:
        if self.closing:
            return self.clashing <= self.closing and self.clashing * ONE_CLASH_IN <= self.timelines
        return not self.clashing and self.timelines >= LEAST_STEADY


def one_valued(base: Base, ontology: Ontology, keys: Collection[str]) -> Iterator[Survey]:
    """Events and transitive properties are left out: many values are their nature."""
    plain = [
        declared
        for declared in map(ontology.properties.__getitem__, keys)
        if declared.temporal != "event" and not declared.transitive
    ]
    for axiom, columns in _ENDS.items():
        open_to = [each for each in plain if not getattr(each, axiom) and (axiom == "functional" or not each.datatype)]
        parameters = {
            "base": base.id,
            "keys": [each.key for each in open_to],
            "timeless": [each.temporal == "timeless" for each in open_to],
            "sampled": SAMPLED_FACTS,
            "longest": FACTS_A_TIMELINE,
            "shown": _SHOWN,
        }
        for key, timelines, clashing, closing, turns in rows(_SURVEY.format(**columns), parameters):
            survey = Survey(axiom, key, timelines, clashing, closing, [(old, new) for old, new in turns or ()])
            if survey.looks_one_valued():
                yield survey
