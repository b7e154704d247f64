"""How far a base's index lags behind its ledger, in one query."""

import json
from dataclasses import dataclass

from kb.ask.search.entries import reworded
from kb.llm import embeddings
from kb.models import Base
from kb.models.spelled import planned_once

# A range in place of an equality keeps the planner from walking the primary key through other bases' rows.
_LAST = "(SELECT id FROM {} WHERE base_id BETWEEN b.id AND b.id ORDER BY base_id DESC, id DESC LIMIT 1)"
_PROGRESS = f"""
    SELECT entries, titles::text, model_id, (SELECT name FROM kb_embeddingmodel WHERE id = model_id),
        {_LAST.format("kb_entry")}, last_settled_entry,
        {_LAST.format("kb_fact")} > coalesce(last_fact, 0)
            OR {_LAST.format("kb_currentversion")} > coalesce(last_current_version, 0)
    FROM (SELECT %s::bigint id) b LEFT JOIN kb_searchindex ON base_id = b.id
"""


@dataclass(frozen=True)
class Progress:
    entries: int
    # The model that its vectors are from, or are being replaced by.
    model_id: int | None
    needs_indexing: bool
    needs_embedding: bool


def progress_of(base: Base) -> Progress:
    ((entries, titles, model_id, model_name, last_entry, last_settled, has_new),) = planned_once(_PROGRESS, [base.id])
    return Progress(
        entries=entries or 0,
        model_id=model_id,
        needs_indexing=bool(has_new or reworded(base, json.loads(titles or "{}"))),
        needs_embedding=bool(last_entry) and (model_name != embeddings.model_name() or last_settled < last_entry),
    )
