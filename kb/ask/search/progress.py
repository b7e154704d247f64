"""How far a base's index lags behind its ledger, in one query."""

from dataclasses import dataclass

from kb.ask.search.entries import reworded
from kb.llm import embeddings
from kb.models import Base, SearchIndex

_PROGRESS = """
    SELECT b.id AS base_id, coalesce(entries, 0) entries, coalesce(titles, '{}') titles, model_id,
        coalesce(last_embedded_entry, 0) last_embedded_entry, coalesce(last_settled_entry, 0) last_settled_entry,
        (SELECT name FROM kb_embeddingmodel WHERE id = model_id) model_name,
        (SELECT id FROM kb_entry WHERE base_id >= b.id AND base_id <= b.id ORDER BY base_id DESC, id DESC LIMIT 1)
            last_entry,
        (SELECT id FROM kb_fact WHERE base_id >= b.id AND base_id <= b.id ORDER BY base_id DESC, id DESC LIMIT 1)
            > coalesce(last_fact, 0)
        OR (
            SELECT id FROM kb_currentversion WHERE base_id >= b.id AND base_id <= b.id
            ORDER BY base_id DESC, id DESC LIMIT 1
        ) > coalesce(last_current_version, 0) has_new
    FROM (SELECT %s::bigint id) b LEFT JOIN kb_searchindex ON base_id = b.id
"""
# Above, a range in place of an equality keeps the planner from walking the primary key through other bases' rows.


@dataclass(frozen=True)
class Progress:
    entries: int
    # The model that its vectors are from, or are being replaced by.
    model_id: int | None
    needs_indexing: bool
    needs_embedding: bool


def progress_of(base: Base) -> Progress:
    (index,) = SearchIndex.objects.raw(_PROGRESS, [base.id])
    last_entry = index.last_entry or 0
    is_embedded = index.model_name == embeddings.model_name() and index.last_settled_entry >= last_entry
    return Progress(
        entries=index.entries,
        model_id=index.model_id,
        needs_indexing=bool(index.has_new or reworded(base, index)),
        needs_embedding=bool(last_entry) and not is_embedded,
    )
