"""Keeps work that began before a purge from storing the words that it had read by then."""

from datetime import datetime

from django.db.models import QuerySet

from kb.errors import Changed
from kb.ledger.sql import rows
from kb.models import Base
from kb.models.spelled import spelled_once

# A purge, and what is left of an action that one erased. Neither can be reverted.
PURGE, PURGED = PURGE_KINDS = ("purge", "purged")

_LOCK = "hashtext('purge'), (%s %% 2147483647)::int"


def was_purged_meanwhile(base: Base) -> bool:
    """Since this object was loaded."""
    return _last_purge(base.id) != [base.purged_at]


@spelled_once
def _last_purge(base_id: int) -> QuerySet[Base, datetime | None]:
    return Base.objects.filter(id=base_id).values_list("purged_at", flat=True)


def refuse_if_purged(base: Base) -> None:
    """Call it in the transaction that stores a copy of what was read. No purge starts until that ends."""
    rows(f"SELECT pg_advisory_xact_lock_shared({_LOCK})", [base.id])
    if was_purged_meanwhile(base):
        raise Changed("A document was purged meanwhile. Ask again.")


def keep_copies_out(base: Base) -> None:
    """The purge's side, until its transaction ends."""
    rows(f"SELECT pg_advisory_xact_lock({_LOCK})", [base.id])
