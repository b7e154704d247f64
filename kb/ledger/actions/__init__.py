"""Where people and agents act on a base."""

from collections.abc import Callable
from copy import copy
from typing import Any

from django.db import transaction
from django.db.models import Q
from typing_extensions import TypedDict

from kb.access import require_role
from kb.ledger.actions import on_documents, on_entities, on_facts, on_signatures, reverts
from kb.ledger.actions.batches import active_parts
from kb.ledger.actions.requests import Revert, parse_request
from kb.ledger.declarations import declare
from kb.ledger.describe import FactView, ViolationView, describe_facts, describe_violations
from kb.ledger.write import Actor, Write, writing
from kb.models import Action, Base, Fact, Violation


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


class Preview(TypedDict):
    """The ids of what is added name nothing: they are not stored."""

    added: list[FactView]
    removed: list[FactView]
    violations_added: list[ViolationView]
    violations_removed: list[ViolationView]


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
        facts = Fact.objects.filter(base=base).order_by("id")
        violations = Violation.objects.filter(base=base).select_related("subject", "object").order_by("id")
        found = Preview(
            added=describe_facts(facts.filter(came), at),
            removed=describe_facts(facts.filter(went), before),
            violations_added=describe_violations(violations.filter(came), at),
            violations_removed=describe_violations(violations.filter(went), before),
        )
        transaction.set_rollback(True)
    return found
