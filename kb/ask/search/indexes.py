"""Builds and drops HNSW indexes. All bases share their table, so neither may keep writes out of it."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from django.db import OperationalError, connection, transaction

from kb.ledger.sql import rows

_LOCK = "hashtext('hnsw'), 0"
_POLL_SECONDS = 0.5
_BEGINNING_WITH = """
    SELECT relname, indisvalid FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
    WHERE indrelid = 'kb_embedding'::regclass AND starts_with(relname, %s)
"""


def beginning_with(prefix: str) -> dict[str, bool]:
    """By name, whether it is whole. A build that was cut short leaves an index that no query uses."""
    return dict(rows(_BEGINNING_WITH, [prefix]))


def drop(name: str) -> None:
    with _one_at_a_time():
        _execute(f"DROP INDEX {_concurrently()} IF EXISTS {name}")


def drop_if_free(names: Iterable[str]) -> None:
    """At once or not at all. `drop` would wait for a backup to end."""
    with suppress(OperationalError), transaction.atomic():
        _execute(f"LOCK TABLE kb_embedding NOWAIT; DROP INDEX IF EXISTS {', '.join(names)}")


def build(name: str, vector: str, among: str) -> None:
    with _one_at_a_time():
        # A parallel build needs shared memory, of which containers have little.
        _execute("SET maintenance_work_mem = '256MB'; SET max_parallel_maintenance_workers = 0")
        try:
            _execute(
                f"CREATE INDEX {_concurrently()} {name} ON kb_embedding USING hnsw (({vector}) halfvec_ip_ops)"
                f" WHERE {among}"
            )
        finally:
            _execute("RESET maintenance_work_mem; RESET max_parallel_maintenance_workers")


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """A build waits for every older query, so one that waited inside PostgreSQL for its turn would deadlock."""
    while not rows(f"SELECT pg_try_advisory_lock({_LOCK})")[0][0]:
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        rows(f"SELECT pg_advisory_unlock({_LOCK})")


def _concurrently() -> str:
    return "" if connection.in_atomic_block else "CONCURRENTLY"


def _execute(sql: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql)
