"""The account of requests and tokens, and each base's daily budget."""

import json
from datetime import UTC
from typing import Any, NamedTuple

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Now, TruncDay

from kb.llm.errors import OverBudget
from kb.models import Base, ModelCall
from kb.models.spelled import spelled_once

_CHARACTERS_A_TOKEN = 4


class Spend(NamedTuple):
    """Token counts leave out the `unreported` requests, and are None when no request reported any."""

    purpose: str
    requests: int
    unanswered: int
    unreported: int
    prompt_tokens: int | None
    cached_tokens: int | None
    completion_tokens: int | None


def tokens_of(body: dict[str, Any], completion: dict[str, Any] | None) -> dict[str, int | None]:
    """A ModelCall's token fields. `completion` is None for a request that was not answered."""
    prompt, written = _count(completion, "usage", "prompt_tokens"), _count(completion, "usage", "completion_tokens")
    if not prompt:
        # No prompt is empty: some gateways fill the fields with zeros.
        prompt, written = None, written or None
    charged = 0
    if completion is not None:
        charged = (prompt or _estimate(body["messages"])) + (
            _estimate(_part(completion, "choices", 0, "message")) if written is None else written
        )
    return {
        "prompt_tokens": prompt,
        "cached_tokens": _count(completion, "usage", "prompt_tokens_details", "cached_tokens"),
        "completion_tokens": written,
        "charged_tokens": charged,
    }


def embedding_tokens_of(body: dict[str, Any], answer: dict[str, Any] | None) -> dict[str, int | None]:
    """Likewise, for a request to embed texts."""
    prompt = _count(answer, "usage", "prompt_tokens") or None
    return {"prompt_tokens": prompt, "charged_tokens": 0 if answer is None else prompt or _estimate(body["input"])}


def _part(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _count(completion: Any, *path: str) -> int | None:
    count = _part(completion, *path)
    return count if type(count) is int and 0 <= count < 2**31 else None


def _estimate(content: Any) -> int:
    return len(json.dumps(content)) // _CHARACTERS_A_TOKEN


def spend(calls: QuerySet[ModelCall]) -> list[Spend]:
    """Totals for each purpose."""
    totals = calls.values_list("purpose").annotate(
        requests=Count("id"),
        unanswered=Count("id", filter=Q(answered=False)),
        unreported=Count("id", filter=Q(answered=True, prompt_tokens=None)),
        prompt=Sum("prompt_tokens"),
        cached=Sum("cached_tokens"),
        completion=Sum("completion_tokens"),
    )
    return [Spend(*row) for row in totals.order_by("purpose")]


def _calls_today() -> QuerySet[ModelCall]:
    return ModelCall.objects.filter(at__gte=TruncDay(Now(), tzinfo=UTC))


def charged_today(base: Base) -> int:
    return int(_calls_today().filter(base=base).aggregate(sum=Sum("charged_tokens", default=0))["sum"])


def bases_over_budget() -> QuerySet[Base]:
    charged = _calls_today().filter(base=OuterRef("pk")).values("base").annotate(sum=Sum("charged_tokens"))
    return Base.objects.filter(daily_token_budget__isnull=False).filter(
        Q(daily_token_budget=0) | Q(daily_token_budget__lte=Subquery(charged.values("sum")))
    )


def require_budget(base: Base) -> None:
    """Call it before each piece of work, not each request: work cut short would be paid for twice."""
    if _over_budget(base.pk):
        raise OverBudget("The base has spent its token budget for today (UTC).")


@spelled_once
def _over_budget(base_id: int) -> QuerySet[Base, int]:
    return bases_over_budget().filter(pk=base_id).values_list("pk", flat=True)
