"""What the agent has reviewed, decided and spent."""

from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from errata.models import Account, Kind, Outcome
from errata.models.verdicts import STATUS
from errata.verdicts import find_verdicts
from kb.models import Base
from kb.models.spelled import planned_once

FIRST_VOTE, SECOND_VOTE = PURPOSES = ("errata", "errata_second")

_SUMMED = ("flagged", "sampled", "malformed", "requests", "unreported", "prompt_tokens", "completion_tokens")
_CHARGE = """
    UPDATE errata_account SET (requests, unreported, prompt_tokens, completion_tokens) = (
        SELECT count(*), count(*) FILTER (WHERE answered AND c.prompt_tokens IS NULL),
            sum(c.prompt_tokens), sum(c.completion_tokens)
        FROM kb_version v, LATERAL (SELECT * FROM kb_modelcall WHERE version_id = v.id OFFSET 0) c
        WHERE v.document_id = %s AND purpose = ANY(%s)
    ) WHERE id = %s RETURNING id
"""


def accounts_of(base: Base) -> QuerySet[Account]:
    """Without the documents that gave it nothing to review."""
    return Account.objects.filter(Q(due=True) | Q(requests__gt=0) | Q(flagged__gt=0) | Q(sampled__gt=0), base=base)


def charge(account: Account) -> None:
    """Failed requests count too."""
    planned_once(_CHARGE, [account.document_id, list(PURPOSES), account.id])


def totals(base: Base) -> dict[str, Any]:
    """`verdicts` counts by kind, then by status. Tokens are None when no request reported any."""
    sums = {f"sum_{name}": Sum(name, default=None if name.endswith("tokens") else 0) for name in _SUMMED}
    found = accounts_of(base).aggregate(documents=Count("id"), sum_due=Count("id", filter=Q(due=True)), **sums)
    found = {name.removeprefix("sum_"): value for name, value in found.items()}
    verdicts: dict[str, dict[str, int]] = {kind: {} for kind in Kind.values}
    for kind, status, count in find_verdicts(base).values_list("kind", STATUS).annotate(Count("id")):
        verdicts[kind][status] = count
    # Keeps are nearly all of the rows, and need not be counted: each reviewed fact has one verdict.
    questioned = sum(sum(verdicts[kind].values()) for kind in (Kind.RETRACT, Kind.REVISE))
    verdicts[Kind.KEEP] = {Outcome.KEPT.value: found["flagged"] + found["sampled"] - questioned}
    return found | {"verdicts": verdicts}
