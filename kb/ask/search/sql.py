"""What the queries of search share. They are written out, because the ORM takes longer to spell them than they run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from kb.ledger.sql import rows
from kb.models import CurrentVersion, Evidence, Identity


def as_sql(found: QuerySet[Any, Any]) -> str:
    """A subquery with its values filled in, so that each clock keeps its one spelling. Not for users' text."""
    return f"({connection.ops.compose_sql(*found.query.sql_with_params())})"  # type: ignore[attr-defined]


@lru_cache(maxsize=64)
def recorded_at(table: type[CurrentVersion | Evidence | Identity], moment: datetime) -> str:
    """A subquery for the rows that stood at that moment, which is the same one until the next write."""
    return as_sql(table.objects.as_of(moment))


@contextmanager
def planning(settings: Mapping[str, object]) -> Iterator[None]:
    """For reading only: it is rolled back, so that the settings end with it even inside another transaction."""
    names, values = [*settings, "jit"], [*map(str, settings.values()), "off"]
    with transaction.atomic():
        rows("SELECT set_config(name, value, true) FROM unnest(%s::text[], %s::text[]) s(name, value)", [names, values])
        yield
        transaction.set_rollback(True)
