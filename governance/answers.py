"""How people answer the rows of an agent's queue. The Agent queue and the errata queue share these rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.models.answerable import Answerable
from kb.errors import NotFound
from kb.ledger.actions import act
from kb.ledger.write import Actor, lock_base
from kb.models import Action, Base, Ruling

Row = TypeVar("Row", bound=Answerable)

# Agreement is told over this many of the latest rows, so that it follows a change of model and costs the same always.
LATEST = 1000


class Agreement(NamedTuple):
    agreed: int
    disagreed: int
    # Applied by the agent, and neither answered nor reverted.
    standing: int

    @property
    def answered(self) -> int:
        return self.agreed + self.disagreed


@contextmanager
def locked(base: Base) -> Iterator[None]:
    """A transaction under the base's lock: what is checked inside it still holds when an action follows."""
    with transaction.atomic():
        fresh = lock_base(base.id)
        base.head, base.ontology_tag = fresh.head, fresh.ontology_tag
        yield


@contextmanager
def answering(rows: QuerySet[Row], base: Base, actor: Actor, row_id: int, *, agrees: bool) -> Iterator[Row]:
    """Yields the row if it is among `rows` and unanswered, then saves it as answered. A refusal changes nothing."""
    with locked(base):
        row = rows.filter(base=base, id=row_id, agreed=None).first()
        if row is None or row.is_reverted:
            raise NotFound(f"Nothing with the id {row_id} waits for an answer in this base.")
        yield row
        row.agreed, row.answered_by, row.answered_at = agrees, actor.user, timezone.now()
        row.save()


def answer_again(rows: QuerySet[Row], ruling: Ruling, action_id: int, *, agrees: bool) -> None:
    """For an answer that was undone and then restored. `action_id` is what it did."""
    given = {"answered_by": ruling.action.user_id, "answered_at": ruling.action.at}
    rows.filter(base=ruling.base_id, id=ruling.item, agreed=None).update(action=action_id, agreed=agrees, **given)


def take_back(rows: QuerySet[Row], base: Base, actor: Actor, row_id: int, why: str | None = None) -> Row:
    """Reverts what was applied, whether the agent applied it or a person's answer did."""
    with locked(base):
        row = rows.filter(base=base, id=row_id, action__active=True).first()
        if row is None:
            raise NotFound(f"Nothing with the id {row_id} is applied in this base, so it cannot be reverted.")
        act(base, actor, {"kind": "revert", "action": row.action_id, "why": why})
        row.action = Action.objects.get(id=row.action_id or 0)
    return row


def agreement(rows: QuerySet[Row]) -> Agreement:
    """A revert is a disagreement, from whichever page it came."""
    acted_on = rows.filter(Q(action__isnull=False) | Q(agreed__isnull=False)).order_by("-id")[:LATEST]
    views = [
        False if active is False else agreed for agreed, active in acted_on.values_list("agreed", "action__active")
    ]
    return Agreement(views.count(True), views.count(False), views.count(None))
