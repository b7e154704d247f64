"""Taking an answer back. It is a revert like any other, after which the item waits again."""

from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Max, Q
from django.utils import timezone

from kb.errors import Refused
from kb.ledger.actions import act
from kb.ledger.write import Actor, writing
from kb.models import Action, Base, Ruling
from kb.review.answers import Seen, answer_to, waiting_card
from kb.review.queue import Queue
from kb.review.registry import queues

_UNDO_FOR = timedelta(hours=1)


class Undone(NamedTuple):
    revert: Action
    # Where the item waits again. None and empty for a batch.
    queue: Queue[Any] | None
    key: str


def last_answer(base: Base, user: User) -> Action | None:
    """What Undo takes back: this person's latest answer that still stands, if it is recent."""
    recent = base.actions.filter(user=user, active=True, at__gt=timezone.now() - _UNDO_FOR)
    return recent.filter(Q(kind="batch") | Q(ruling__isnull=False)).only("summary").order_by("-at").first()


def undo_answer(base: Base, actor: Actor, action_id: int) -> Undone:
    with writing(base, actor) as write:
        ruling = base.rulings.filter(action=action_id).first()
        queue = queues().get(ruling.queue) if ruling else None
        newest = queue.waiting(base).aggregate(newest=Max("pk", default=0))["newest"] if queue else 0
        revert = act(write.base, actor, {"kind": "revert", "action": action_id})
        if not (ruling and queue):
            return Undone(revert, None, "")
        # A fact or a conflict comes back as a new row.
        back = queue.waiting(write.base).filter(Q(pk=ruling.item) | Q(pk__gt=newest))
        return Undone(revert, queue, str(back.order_by("pk").values_list("pk", flat=True).first() or ""))


def follow_revert(revert: Action) -> None:
    """Wherever an answer's action is reverted, its item waits again; and a restored answer is given again."""
    action = revert.reverts
    while action:
        ruling = Ruling.objects.filter(action=action).select_related("action").first()
        if ruling and (queue := queues().get(ruling.queue)):
            _follow(revert, queue, ruling)
        action = action.reverts


def _follow(revert: Action, queue: Queue[Any], ruling: Ruling) -> None:
    base, key = revert.base, str(ruling.item)
    if not base.rulings.filter(queue=ruling.queue, item=ruling.item, action__active=True).exists():
        queue.reopen(base, key)
    elif ruling.action.active and ruling.action.kind == "note":
        with suppress(Refused):
            row, card = waiting_card(base, Actor(revert.user), queue, Seen(key))
            queue.answer(base, Actor(revert.user), row, answer_to(card, ruling.choice, {}))
    elif ruling.action.active:
        queue.restore(base, ruling)
