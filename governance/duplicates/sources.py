"""The documents that speak of an entity, among which a split chooses."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from kb.ledger.sql import rows

_SOURCES = """
    SELECT entity, source.* FROM unnest(%(entities)s::bigint[]) entity, LATERAL (
        SELECT DISTINCT ON (v.document_id) v.document_id, v.name, v.date, s.quote FROM (
            SELECT id FROM kb_fact WHERE subject_id = entity AND recorded_to IS NULL
            UNION ALL SELECT id FROM kb_fact WHERE object_id = entity AND recorded_to IS NULL
        ) f
        JOIN kb_evidence e ON e.fact_id = f.id AND e.recorded_to IS NULL
        JOIN kb_statement s ON s.id = e.statement_id JOIN kb_version v ON v.id = s.version_id
        WHERE strpos(lower(v.name), lower(%(named)s)) > 0
        ORDER BY v.document_id DESC, v.id DESC, s.id LIMIT %(most)s
    ) source
"""


class Source(NamedTuple):
    document: int
    name: str
    date: str
    quote: str


def sources_of(entities: Collection[int], most: int, named: str = "") -> dict[int, list[Source]]:
    """For each entity, the latest added of those whose name contains `named`, each with one of its quotes."""
    sources: dict[int, list[Source]] = defaultdict(list)
    for entity, *source in rows(_SOURCES, {"entities": list(set(entities)), "most": most, "named": named}):
        sources[entity].append(Source(*source))
    return sources
