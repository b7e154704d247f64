"""Planner settings for one read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction

from kb.ledger.sql import rows


@contextmanager
def planning(settings: Mapping[str, object]) -> Iterator[None]:
    """For reading only: it is rolled back, so that the settings end with it even inside another transaction."""
    names, values = [*settings, "jit"], [*map(str, settings.values()), "off"]
    with transaction.atomic():
        rows("SELECT set_config(name, value, true) FROM unnest(%s::text[], %s::text[]) s(name, value)", [names, values])
        yield
        transaction.set_rollback(True)
