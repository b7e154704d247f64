"""The queues of every app, and how many items wait in each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.utils.translation import gettext as _

from kb.errors import NotFound
from kb.extensions import registered
from kb.ledger.sql import as_sql
from kb.models import Base
from kb.models.spelled import planned_once
from kb.review.cards import Card, Words
from kb.review.queue import TABS, Queue


class Tab(NamedTuple):
    name: str
    title: Words
    count: int  # type: ignore[assignment]
    queues: list[Queue[Any]]


@cache
def queues() -> dict[str, Queue[Any]]:
    found = sorted((queue() for queue in registered("queues")), key=lambda queue: list(TABS).index(queue.tab))
    return {queue.name: queue for queue in found}


def queue_named(name: str) -> Queue[Any]:
    if name not in queues():
        raise NotFound(_("There is no such queue. The queues are: %(names)s.") % {"names": ", ".join(queues())})
    return queues()[name]


def cards_of(base: Base, queue: Queue[Any], items: Sequence[Any]) -> list[Card]:
    """With what an agent proposes for each, though it waits in the agent's queue too."""
    cards = queue.cards(base, items) if items else []
    keys = [card.key for card in cards if not card.proposal]
    others = [other for other in queues().values() if keys and other is not queue]
    proposed = {key: found for other in others for key, found in other.proposals(base, queue.name, keys).items()}
    return [replace(card, proposal=card.proposal or proposed.get(card.key)) for card in cards]


def counts(base: Base) -> dict[str, int]:
    """By queue, in one query. Lists of what is already done are left out."""
    (found,) = planned_once(_counting_all(base, base.ontology_tag).replace("%", "%%"))
    return dict(zip((name for name, queue in queues().items() if queue.waits), found, strict=True))


def total(counted: Mapping[str, int]) -> int:
    """An item that waits in two queues counts once."""
    return sum(count for name, count in counted.items() if not queues()[name].repeats)


def tabs(base: Base, counted: Mapping[str, int] | None = None) -> list[Tab]:
    counted = counts(base) if counted is None else counted
    members = {name: [queue for queue in queues().values() if queue.tab == name] for name in TABS}
    return [
        Tab(name, TABS[name], sum(counted.get(queue.name, 0) for queue in found), found)
        for name, found in members.items()
        if found
    ]


@lru_cache(maxsize=256)
def _counting_all(base: Base, ontology_tag: UUID) -> str:
    """Every page runs it, and building it takes longer than that does."""
    return "SELECT " + ", ".join(_counting(queue, base) for queue in queues().values() if queue.waits)


def _counting(queue: Queue[Any], base: Base) -> str:
    try:
        return f"(SELECT count(*) FROM {as_sql(queue.waiting(base).order_by().values('pk'))} waiting)"
    except EmptyResultSet:
        return "0"
