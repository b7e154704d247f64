"""Triggers that keep the ledger append-only, whatever code runs above them."""

import json

import pgtrigger

# Erasure is the one exception. It sets this flag for its own transaction.
_NOT_PURGING = "current_setting('factledger.purging', true) IS DISTINCT FROM 'on'"


def append_only(*computed: str, only_while: str = "true") -> list[pgtrigger.Trigger]:
    """Refuses every delete, and every update but of the `computed` columns."""
    blank = json.dumps(dict.fromkeys(computed))
    # Comparing the rows' bytes takes a sixth of the time of comparing them as JSON.
    allowed = f"{only_while} AND jsonb_populate_record(OLD, '{blank}') *= jsonb_populate_record(NEW, '{blank}')"
    return [
        pgtrigger.Protect(name="no_delete", operation=pgtrigger.Delete, condition=pgtrigger.Condition(_NOT_PURGING)),
        pgtrigger.Protect(
            name="no_rewrite",
            operation=pgtrigger.Update,
            condition=pgtrigger.Condition(f"{_NOT_PURGING} AND NOT ({allowed})"),
        ),
    ]


def closes_once() -> list[pgtrigger.Trigger]:
    """For rows on the record clock: the only change is to close the interval, once."""
    return append_only("recorded_to", only_while="OLD.recorded_to IS NULL")
