"""Structure first: one query finds a document's unreviewed facts, and flags what is wrong with their shape."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import QuerySet

from kb.models import Statement, Version
from kb.models.spelled import among, planned_once, spelled_once
from kb.names import fold
from kb.ontology.schema import Ontology
from kb.quotes import locate

# A person asserted the fact `f`, acted on one of its claims, reverted an agent's action on one,
# or agreed with the governor's.
# Here and below, OFFSET 0 keeps a join to one index probe a row, whatever the statistics say.
_DECIDED = """(
    SELECT bool_or(origin.kind = 'assert' AND origin.agent = '') OR (
        SELECT count(*) > 0 FROM kb_action a WHERE a.claims && array_agg(said.claim) AND a.base_id = f.base_id
        AND a.active = (a.agent = '')
    ) OR (
        SELECT count(*) > 0 FROM governance_decision d WHERE d.claims && array_agg(said.claim)
        AND d.base_id = f.base_id AND d.agreed
    )
    FROM kb_evidence e,
        LATERAL (SELECT claim, action_id FROM kb_statement WHERE id = e.statement_id OFFSET 0) said,
        LATERAL (SELECT kind, agent FROM kb_action WHERE id = said.action_id OFFSET 0) origin
    WHERE e.fact_id = f.id AND e.recorded_to IS NULL
)"""
_OUTSIDE = """(
    jsonb_array_length(p.{allowed}) > 0 AND NOT EXISTS (
        SELECT FROM lineage WHERE class_key = f.{end}_class AND p.{allowed} ? ancestor
    )
)"""
_UNNAMED = """NOT EXISTS (
    SELECT FROM kb_identity WHERE entity_id = f.{end}_id AND recorded_to IS NULL
    AND (strpos(lower(f.quote), folded) > 0 OR strpos(%(folded)s, folded) > 0) OFFSET 0
)"""
_UNREVIEWED = f"""
    WITH RECURSIVE claimed AS (
        SELECT DISTINCT ON (s.claim) s.id, s.claim, s.quote, s.subject_id, s.object_id, e.fact_id
        FROM kb_version v,
            LATERAL (SELECT * FROM kb_statement WHERE version_id = v.id OFFSET 0) s,
            LATERAL (SELECT kind FROM kb_action WHERE id = s.action_id OFFSET 0) origin,
            LATERAL (SELECT fact_id FROM kb_evidence WHERE statement_id = s.id AND recorded_to IS NULL OFFSET 0) e,
            LATERAL (SELECT FROM kb_fact WHERE id = e.fact_id AND recorded_to IS NULL OFFSET 0) open
        WHERE v.document_id = %(document)s AND origin.kind <> 'assert'
            AND s.claim NOT IN (SELECT unnest(claims) FROM errata_verdict WHERE document_id = %(document)s)
            AND (v.id = %(version)s OR strpos((SELECT text FROM kb_version WHERE id = %(version)s), s.quote) > 0)
        ORDER BY s.claim, e.fact_id
    ), facts AS (
        SELECT f.*, c.statements, c.claim, c.quote,
            (SELECT class_key FROM kb_alias WHERE id = c.subject) subject_class,
            (SELECT class_key FROM kb_alias WHERE id = c.object) object_class
        FROM (
            SELECT fact_id, array_agg(id ORDER BY id) statements, min(claim) claim, min(quote) quote,
                min(subject_id) subject, min(object_id) object
            FROM claimed GROUP BY fact_id
        ) c, LATERAL (SELECT * FROM kb_fact WHERE id = c.fact_id OFFSET 0) f
        WHERE NOT {_DECIDED}
    ), lineage(class_key, ancestor) AS (
        SELECT class_key::text, class_key::text FROM facts, unnest(ARRAY[subject_class, object_class]) class_key
        UNION SELECT class_key, jsonb_array_elements_text(%(parents)s::jsonb -> ancestor) FROM lineage
    ), flagged AS MATERIALIZED (
        SELECT f.id, f.statements, f.claim, array_remove(ARRAY[
            CASE WHEN {_OUTSIDE.format(allowed="domain", end="subject")} THEN 'domain' END,
            CASE WHEN (p.datatype IS NULL) = (f.object_id IS NULL) OR {_OUTSIDE.format(allowed="range", end="object")}
                THEN 'range' END,
            CASE WHEN {_UNNAMED.format(end="subject")} OR f.object_id IS NOT NULL AND {_UNNAMED.format(end="object")}
                THEN 'name_absent' END,
            CASE WHEN p.datatype = 'date' AND f.value !~ '^[0-9]{{4}}(-[0-9]{{2}}){{0,2}}$' THEN 'no_date' END
        ], NULL) flags
        FROM facts f, jsonb_to_record(%(properties)s::jsonb -> f.property) p(domain jsonb, range jsonb, datatype text)
    )
    -- A claim's key is a hash, so its order is a fair sample.
    SELECT id, statements, flags, count(*) OVER () FROM flagged ORDER BY cardinality(flags) = 0, claim LIMIT %(most)s
"""
_FACT_OF = f"""
    SELECT f.id, {_DECIDED} FROM kb_statement s,
        LATERAL (SELECT fact_id FROM kb_evidence WHERE statement_id = s.id AND recorded_to IS NULL OFFSET 0) link,
        LATERAL (SELECT * FROM kb_fact WHERE id = link.fact_id AND recorded_to IS NULL OFFSET 0) f
    WHERE s.claim = ANY(%s) AND s.base_id = %s ORDER BY f.id LIMIT 1
"""


@dataclass(frozen=True, eq=False)
class Item:
    """One fact, as one document states it."""

    fact: int
    statements: Sequence[Statement]
    flags: Sequence[str]
    # Where the current version has the first statement's quote.
    span: tuple[int, int]

    @property
    def said(self) -> Statement:
        return self.statements[0]

    @property
    def claims(self) -> list[int]:
        return [statement.claim for statement in self.statements]


def unreviewed(version: Version, ontology: Ontology, most: int) -> tuple[list[Item], int]:
    """The first few, flagged ones before a sample of the rest, and how many there are in all."""
    asked = {"document": version.document_id, "version": version.id, "folded": fold(version.text), "most": most}
    found = planned_once(_UNREVIEWED, asked | _as_json(ontology))
    wanted = [statement for row in found for statement in row[1]]
    statements = {statement.id: statement for statement in _statements(wanted)} if wanted else {}
    items = []
    for fact, ids, flags, _ in found:
        first = statements[ids[0]]
        span = locate(first.quote, version.text, first.quote_start or 0)
        items.append(Item(fact, [statements[each] for each in ids], flags, span or (0, 0)))
    return items, found[0][-1] if found else 0


@spelled_once
def _statements(ids: list[int]) -> QuerySet[Statement]:
    return Statement.objects.select_related("subject", "object", "rule").filter(among("id", ids))


def fact_of(base_id: int, claims: Sequence[int]) -> tuple[int | None, bool]:
    """The fact that these claims now support, whose id may have changed, and whether a person has decided it."""
    found = planned_once(_FACT_OF, [list(claims), base_id])
    return (found[0][0], found[0][1]) if found else (None, False)


@lru_cache(maxsize=16)
def _as_json(ontology: Ontology) -> dict[str, str]:
    shapes = {
        key: each.model_dump(include={"domain", "range", "datatype"}) for key, each in ontology.properties.items()
    }
    parents = {key: each.parents for key, each in ontology.classes.items()}
    return {"properties": json.dumps(shapes), "parents": json.dumps(parents)}
