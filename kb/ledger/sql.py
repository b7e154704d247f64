"""The few queries that the ORM cannot spell, or spells too slowly."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

from django.db import connection, models
from django.db.models import QuerySet
from pydantic_core import to_json

from kb.ledger.bulk import batches
from kb.models import CurrentVersion, Evidence, Identity
from kb.models.spelled import planned_once

# Joins for a table `s` that has an action and a version, and the test of whether its row counts.
# Here and below, OFFSET 0 keeps a join to one index probe a row, whatever the statistics say.
SOURCES = """
    CROSS JOIN LATERAL (SELECT active, at FROM kb_action WHERE id = s.action_id OFFSET 0) a
    LEFT JOIN LATERAL (
        SELECT counts, document_id, name, date FROM kb_version WHERE id = s.version_id OFFSET 0
    ) v ON true
"""
COUNTS = "a.active AND v.counts IS NOT FALSE"
STATEMENT_COUNTS = f"{COUNTS} AND (s.rule_id IS NULL OR (SELECT stands FROM kb_rule WHERE id = s.rule_id))"
_ROWS_AT_ONCE, _FEW_ROWS = 5_000, 500


def rows(sql: str, params: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def array(values: Iterable[int | str | None]) -> str:
    """Ids or keys as a parameter to cast to an array. The driver takes ten times as long over a list."""
    return f"{{{to_json(list(values)).decode()[1:-1]}}}"


def by_id(table: str) -> str:
    """A subquery for the rows whose ids are in the parameter."""
    return (
        "(SELECT found.* FROM unnest(%s::bigint[]) wanted,"
        f" LATERAL (SELECT * FROM {table} WHERE id = wanted OFFSET 0) found)"
    )


def actions_naming(column: str, keys: str) -> str:
    """A subquery for the active actions with any of that array's keys in the column, which may repeat an action.

    The keys go a few at a time, since each action that is found is compared with all of them.
    """
    return f"""(
        SELECT naming.* FROM generate_series(1, cardinality({keys}), 50) place, LATERAL (
            SELECT * FROM kb_action WHERE {column} && ({keys})[place : place + 49] AND active OFFSET 0
        ) naming
    )"""


def as_sql(found: QuerySet[Any, Any]) -> str:
    """A subquery with its values filled in, so that each clock keeps its one spelling. Not for users' text."""
    return f"({connection.ops.compose_sql(*found.query.sql_with_params())})"  # type: ignore[attr-defined]


@lru_cache(maxsize=64)
def recorded_at(table: type[CurrentVersion | Evidence | Identity], moment: datetime) -> str:
    """A subquery for the rows that stood at that moment, which is the same one until the next write."""
    return as_sql(table.objects.as_of(moment))


def in_slots(table: str, slots: Collection[tuple[str, int | None, int | None]]) -> tuple[str, list[Any]]:
    """A subquery for the table's rows in those slots, which may repeat a row."""
    shapes = {
        "subject_id = slot.subject": [slot for slot in slots if not slot[2]],
        "object_id = slot.object": [slot for slot in slots if not slot[1]],
        "subject_id = slot.subject AND object_id = slot.object": [slot for slot in slots if slot[1] and slot[2]],
    }
    parts, params = [], []
    for match, shaped in shapes.items():
        if columns := [array(column) for column in zip(*shaped, strict=True)]:
            parts.append(
                "SELECT found.* FROM unnest(%s::text[], %s::bigint[], %s::bigint[]) slot(key, subject, object),"
                f" LATERAL (SELECT * FROM {table} WHERE property = slot.key AND {match} OFFSET 0) found"
            )
            params += columns
    return f"({' UNION ALL '.join(parts)})", params


def close(model: type[models.Model], ids: Collection[int], at: datetime) -> None:
    """Ends those rows' time on the record clock."""
    if ids:
        sql = f"UPDATE {model._meta.db_table} SET recorded_to = %s WHERE id = ANY(%s::bigint[]) RETURNING true"
        planned_once(sql, [at, array(ids)])


def insert(model: type[models.Model], values: Iterable[dict[str, Any]], **shared: Any) -> list[int]:
    """`bulk_create` without the model instances, which cost more than the insert. Returns the ids, in order."""
    ids: list[int] = []
    for batch in batches(values, _ROWS_AT_ONCE):
        sql, defaults = _insertion(model)
        given = [to_json(defaults | shared).decode(), to_json(batch).decode()]
        ids += (found for (found,) in planned_once(sql, given))
    if ids and ids[-1] >= _FEW_ROWS and (ids[0] - 1).bit_length() < ids[-1].bit_length():
        _plan_anew(model)
    return ids


def _plan_anew(model: type[models.Model]) -> None:
    """Each time that a table has doubled. A plan that suited a small one can take hours over a large import."""
    connection.connection.execute(f"ANALYZE (SKIP_LOCKED) {model._meta.db_table}")


@cache
def _insertion(model: type[models.Model]) -> tuple[str, dict[str, Any]]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    table, columns = model._meta.db_table, ", ".join(f'"{field.column}"' for field in fields)
    given = f"json_populate_recordset(json_populate_record(NULL::{table}, %s), %s)"
    sql = f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {given} RETURNING id"
    return sql, {field.attname: default for field in fields if (default := field.get_default()) is not None}
