"""Planner settings for one read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.db import connection, transaction

from kb.ledger.sql import array
from kb.models.spelled import planned_once

_SET = "SELECT set_config(name, value, true) FROM unnest(%s::text[], %s::text[]) s(name, value)"


@contextmanager
def planning(settings: Mapping[str, object]) -> Iterator[None]:
    """For reading only: inside another transaction it is rolled back, so that the settings end with it."""
    # Otherwise it commits, since a rollback makes the driver drop the connection's plans.
    is_nested = connection.in_atomic_block
    with transaction.atomic():
        planned_once(_SET, [array(settings), array(map(str, settings.values()))])
        yield
        transaction.set_rollback(is_nested)
