"""Where people and agents act on a base."""

from collections.abc import Callable
from copy import copy
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from typing_extensions import TypedDict

from kb.access import require_role
from kb.ledger.actions import on_documents, on_entities, on_facts, on_signatures, reverts
from kb.ledger.actions.batches import active_parts
from kb.ledger.actions.requests import Revert, parse_request
from kb.ledger.declarations import declare
from kb.ledger.describe import FactView, ViolationView, describe_facts, describe_violations
from kb.ledger.write import Actor, Write, writing
from kb.models import Action, Base, Fact, Violation

MOST_LISTED = 1000


def _revert(write: Write, request: Revert) -> None:
    parts = active_parts(write.base, request.action)
    undone = [act(write.base, write.actor, {"kind": "revert", "action": part, "why": request.why}) for part in parts]
    reverts.revert(write, request, [action.id for action in undone])


_HANDLERS: dict[str, Callable[[Write, Any], None]] = {
    "confirm": on_facts.confirm,
    "reject": on_facts.reject,
    "correct": on_facts.correct,
    "assert": on_facts.assert_claim,
    "close_old": on_facts.close_old,
    "retime_new": on_facts.retime_new,
    "keep_both": on_facts.keep_both,
    "reject_new": on_facts.reject_new,
    "merge": on_entities.merge,
    "keep_apart": on_entities.keep_apart,
    "split": on_entities.split,
    "delete_document": on_documents.delete,
    "redate_document": on_documents.redate,
    "bind": on_signatures.bind,
    "imply": on_signatures.imply,
    "gloss": on_signatures.gloss,
    "revert": _revert,
}


class Totals(TypedDict):
    added: int
    removed: int
    violations_added: int
    violations_removed: int


class Preview(TypedDict):
    """Each list stops at 1,000, and `totals` counts all. The ids of what is added name nothing: they are not stored."""

    added: list[FactView]
    removed: list[FactView]
    violations_added: list[ViolationView]
    violations_removed: list[ViolationView]
    totals: Totals


def act(base: Base, actor: Actor, body: Any) -> Action:
    request = parse_request(body)
    if isinstance(request, Revert) and actor.user:
        require_role(actor.user, base, reverts.role_to_revert(base, request.action))
    with writing(base, actor, why=request.why or "") as write:
        _HANDLERS[request.kind](write, request)
        assert write.action
        write.touch(write.action)
    return write.action


def preview(base: Base, actor: Actor, body: Any) -> Preview:
    return _rehearse(act, base, actor, body)


def preview_declaration(base: Base, actor: Actor, body: Any) -> Preview:
    return _rehearse(declare, base, actor, body)


def _rehearse(change: Callable[[Base, Actor, Any], Action], base: Base, actor: Actor, body: Any) -> Preview:
    """The real write, rolled back: a preview cannot differ from what the action then does."""
    with transaction.atomic():
        # A batch takes several moments.
        before = Base.objects.select_for_update(no_key=True).values_list("head", flat=True).get(id=base.id)
        at = change(copy(base), actor, body).at
        came, went = Q(recorded_from__gt=before, recorded_to=None), Q(recorded_to__gt=before, recorded_from__lte=before)
        facts = Fact.objects.filter(base=base)
        violations = Violation.objects.filter(base=base).select_related("subject", "object")
        sides = facts.filter(came), facts.filter(went), violations.filter(came), violations.filter(went)
        (added, removed, raised, cleared), totals = zip(*map(_first_and_total, sides), strict=True)
        found = Preview(
            added=describe_facts(added, at),
            removed=describe_facts(removed, before),
            violations_added=describe_violations(raised, at),
            violations_removed=describe_violations(cleared, before),
            totals=Totals(added=totals[0], removed=totals[1], violations_added=totals[2], violations_removed=totals[3]),
        )
        transaction.set_rollback(True)
    return found


def _first_and_total(changed: QuerySet[Any]) -> tuple[list[Any], int]:
    # Plus nought: in the order of the index of ids, the planner would walk the whole base to find them.
    first = list(changed.order_by(F("id") + 0)[:MOST_LISTED])
    return first, len(first) if len(first) < MOST_LISTED else changed.count()
