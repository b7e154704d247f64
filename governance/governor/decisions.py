"""The governor's decisions as people meet them: which wait, and accepting, overriding or reverting one."""

from collections.abc import Mapping
from typing import Any, Literal

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Greatest, Least

from governance.answers import answering, take_back
from governance.governor.items import KINDS, Item
from governance.governor.loading import present_forms
from governance.models import Decision, Pair, Topic
from kb.errors import Changed, Invalid
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.models import Base, Conflict, Fact

Status = Literal[
    "applied", "proposed", "held", "undecided", "accepted", "overridden", "reverted", "withdrawn", "discarded"
]

_UNANSWERED = Q(action=None, agreed=None, row__isnull=False)
# A pair keeps its row when a merge gives it another entity.
_PAIRS = Pair.objects.alias(first=Least("entity", "into"), second=Greatest("entity", "into")).exclude(into=None)
_SAME_PAIR = _PAIRS.filter(id=OuterRef("row"), first=OuterRef("aliases__0"), second=OuterRef("aliases__1"))
_STILL_OPEN = (
    Q(Exists(_SAME_PAIR), queue=Topic.DUPLICATES)
    | Q(Exists(Fact.objects.current().filter(id=OuterRef("row"))), queue=Topic.FACTS)
    | Q(Exists(Conflict.objects.current().filter(id=OuterRef("row"))), queue=Topic.CONFLICTS)
)
_WAITS = _UNANSWERED & _STILL_OPEN
_STANDS = Q(action__active=True, agreed=None)
_NOT_REVERTED = ~Q(action__active=False)
WITH_STATUS: Mapping[Status, Q] = {
    "reverted": Q(action__active=False),
    "accepted": Q(agreed=True) & _NOT_REVERTED,
    "overridden": Q(agreed=False) & _NOT_REVERTED,
    "applied": _STANDS,
    "discarded": Q(outcome=Decision.Outcome.DISCARDED),
    "undecided": _WAITS & Q(kind=""),
    "held": _WAITS & Q(outcome=Decision.Outcome.HELD),
    "proposed": _WAITS & Q(outcome=Decision.Outcome.PROPOSED) & ~Q(kind=""),
    "withdrawn": Q(action=None, agreed=None) & ~Q(outcome=Decision.Outcome.DISCARDED) & ~_WAITS,
}


def decisions_of(base: Base) -> QuerySet[Decision]:
    """Each with its `status`."""
    status = Case(*(When(condition, Value(name)) for name, condition in WITH_STATUS.items()))
    return Decision.objects.filter(base=base).annotate(status=status)


def waiting(base: Base) -> QuerySet[Decision]:
    """A proposal stops waiting as soon as its item is settled or changed, by anybody."""
    return Decision.objects.filter(_WAITS, base=base)


def unanswered(base: Base) -> QuerySet[Decision]:
    """Whether or not their items are still open."""
    return Decision.objects.filter(_UNANSWERED, base=base)


def standing(base: Base) -> QuerySet[Decision]:
    return Decision.objects.filter(_STANDS, base=base)


def accept(base: Base, actor: Actor, decision_id: int, why: str | None = None) -> None:
    """A proposal becomes the person's own action. What was already applied is only marked as agreed."""
    with answering(_answerable(), base, actor, decision_id, agrees=True) as decision:
        if not decision.kind:
            raise Invalid("The governor proposed nothing for this item. Override it with an action of your own.")
        if not decision.action:
            body = _item(base, decision).body(decision.kind, decision.date, decision.quote)
            decision.action = act(base, actor, body | {"why": why})


def override(
    base: Base, actor: Actor, decision_id: int, kind: str, values: Mapping[str, Any], why: str | None = None
) -> None:
    """Takes another of that queue's actions, after reverting whatever the governor applied."""
    with answering(_answerable(), base, actor, decision_id, agrees=False) as decision:
        if kind not in KINDS[decision.queue]:
            raise Invalid(f"must be one of {', '.join(KINDS[decision.queue])}", "action")
        if decision.action:
            if kind == decision.kind and set(values.values()) <= {decision.date, decision.quote}:
                raise Invalid("is what the governor did: accept it instead", "action")
            act(base, actor, {"kind": "revert", "action": decision.action_id, "why": why})
        decision.action = act(base, actor, {**values, **_item(base, decision).body(kind), "why": why})


def revert(base: Base, actor: Actor, decision_id: int, why: str | None = None) -> None:
    take_back(Decision.objects.all(), base, actor, decision_id, why)


def reopen(base: Base, decision_id: int) -> None:
    """The answer was undone, so the decision is again as the governor left it."""
    decision = Decision.objects.get(base=base, id=decision_id)
    decision.action_id = decision.own_action_id
    decision.agreed = decision.answered_by = decision.answered_at = None
    for item in present_forms(base, decision.queue, decision.row) if decision.row else ():
        if item.fingerprint == decision.fingerprint:
            decision.row = item.row
    decision.save()


def _answerable() -> QuerySet[Decision]:
    return Decision.objects.filter(_WAITS | _STANDS)


def _item(base: Base, decision: Decision) -> Item:
    for item in present_forms(base, decision.queue, decision.row) if decision.row else ():
        is_the_same = item.aliases == set(decision.aliases) if item.pair else item.claims & set(decision.claims)
        if is_the_same:
            return item
    raise Changed("That item has been settled or has changed since the governor saw it.")
