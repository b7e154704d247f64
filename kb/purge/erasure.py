"""What a purge has erased so far. A purger, registered under the hook "purgers", is called with it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db.models import Model, QuerySet
from pydantic_core import to_json

from kb.ledger.derivation.runs import Triple
from kb.ledger.sql import rows
from kb.models import Base, Fact
from kb.purge.plan import Plan
from kb.purge.words import Words

Span = tuple[datetime, datetime | None]


@dataclass
class Erasure:
    base: Base
    plan: Plan
    at: datetime
    # The ids of the rows that were deleted or blanked. An answer to one of them on the Review page goes too.
    gone: dict[type[Model], set[int]] = field(default_factory=lambda: defaultdict(set))
    # The asserted facts whose past was computed again, and what those that are lost said and when.
    rewritten: set[int] = field(default_factory=set)
    withdrawn: list[tuple[Triple, Span]] = field(default_factory=list)
    # For a deleted fact that now reads as part of another row.
    successors: dict[int, int] = field(default_factory=dict)
    # Aliases that lost their name: deleted, blanked, or given that of a surviving one.
    unnamed: set[int] = field(default_factory=set)
    # Surviving aliases that lost another name, or that spelling of their own.
    renamed: set[int] = field(default_factory=set)
    # Actions that stay, but were about what was erased. They lose their reasons.
    tainted: set[int] = field(default_factory=set)
    words: Words = field(init=False)

    def __post_init__(self) -> None:
        self.words = Words(self.base)

    def delete(self, found: QuerySet[Any]) -> None:
        """With no cascade: the commit fails if any row still points at one of them."""
        try:
            ids, params = found.values("pk").query.sql_with_params()
        except EmptyResultSet:
            return
        meta = found.model._meta
        sql = f"DELETE FROM {meta.db_table} WHERE {meta.pk.column} = ANY(ARRAY({ids})) RETURNING {meta.pk.column}"
        self.gone[found.model].update(row for (row,) in rows(sql, params))

    @property
    def lost_facts(self) -> set[int]:
        """Rows that said what only the document could tell."""
        return self.gone[Fact] - self.successors.keys()


def update(model: type[Model], changed: Sequence[dict[str, Any]]) -> None:
    """`bulk_update` in one statement. Each has `id` and the same other columns."""
    if changed:
        table = model._meta.db_table
        columns = ", ".join(f'"{column}" = new."{column}"' for column in changed[0] if column != "id")
        source = f"json_populate_recordset(NULL::{table}, %s) new"
        sql = f"UPDATE {table} old SET {columns} FROM {source} WHERE old.id = new.id AND old.id = ANY(%s) RETURNING 1"
        rows(sql, [to_json(changed).decode(), [row["id"] for row in changed]])
