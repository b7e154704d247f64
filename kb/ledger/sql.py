"""The few queries of the write path that the ORM cannot spell, or spells too slowly."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django.db import connection

# Joins for a table `s` that has an action and a version, and the test of whether its row counts.
SOURCES = "JOIN kb_action a ON a.id = s.action_id LEFT JOIN kb_version v ON v.id = s.version_id"
COUNTS = "a.active AND v.counts IS NOT FALSE"


class Slot(NamedTuple):
    """The facts of one property at one or both ends. An absent end is any."""

    property: str
    subject: int | None
    object: int | None


def rows(sql: str, params: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def in_slots(table: str, slots: Collection[Slot]) -> tuple[str, list[Any]]:
    """A subquery for the table's rows in those slots, which may repeat a row."""
    shapes: dict[str, Iterable[Slot]] = {
        "subject_id = slot.subject": (slot for slot in slots if not slot.object),
        "object_id = slot.object": (slot for slot in slots if not slot.subject),
        "subject_id = slot.subject AND object_id = slot.object": (s for s in slots if s.subject and s.object),
    }
    parts, params = [], []
    for match, shaped in shapes.items():
        if columns := [list(column) for column in zip(*shaped, strict=True)]:
            # OFFSET 0 keeps it one index probe a slot, whatever the statistics say.
            parts.append(
                "SELECT found.* FROM unnest(%s::text[], %s::bigint[], %s::bigint[]) slot(key, subject, object),"
                f" LATERAL (SELECT * FROM {table} WHERE property = slot.key AND {match} OFFSET 0) found"
            )
            params += columns
    return f"({' UNION ALL '.join(parts)})", params
