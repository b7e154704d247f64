"""A revert switches an action off. No action has undo code of its own."""

from collections.abc import Iterable

from kb.errors import Changed, Invalid, NotFound
from kb.ledger.actions import requests
from kb.ledger.purges import PURGE_KINDS
from kb.ledger.write import Write
from kb.models import Action, Base, Role


def _chain(base: Base, action_id: int) -> list[Action]:
    """The action, the one it reverts, and so on down to one that is no revert."""
    action = Action.objects.filter(base=base, id=action_id).first()
    if action is None:
        raise NotFound(f"This base has no action {action_id}.")
    chain = [action]
    while chain[-1].reverts:
        chain.append(chain[-1].reverts)
    return chain


def role_to_revert(base: Base, action_id: int) -> Role:
    return roles_to_revert(_chain(base, action_id)[:1]).get(action_id, Role.EDITOR)


def roles_to_revert(actions: Iterable[Action]) -> dict[int, Role]:
    """By id, without purges. Reverting a change of the ontology is one too, and so is reverting that revert."""
    originals = {action.id: action for action in actions if action.kind not in PURGE_KINDS}
    while reverted := {action.reverts_id for action in originals.values() if action.reverts_id}:
        earlier = Action.objects.only("kind", "reverts_id").in_bulk(reverted)
        originals = {key: earlier.get(action.reverts_id, action) for key, action in originals.items()}
    return {key: Role.ADMIN if original.kind == "declare" else Role.EDITOR for key, original in originals.items()}


def revert(write: Write, request: requests.Revert, parts: list[int]) -> None:
    """For a batch, `parts` are the reverts of its parts."""
    chain = _chain(write.base, request.action)
    if chain[0].kind in PURGE_KINDS:
        raise Invalid("A purge cannot be reverted: what it erased is gone.")
    if not chain[0].active:
        raise Changed("That action is already reverted.")
    original = chain[-1]
    summary = f"{'Reverted' if len(chain) % 2 else 'Restored'}: {original.summary}"
    write.log(
        "revert",
        summary,
        reverts=chain[0],
        document_id=original.document_id,
        arguments={"parts": parts} if parts else {},
    )
    for action in chain:
        action.active = not action.reverted_by.filter(active=True).exists()
        action.save(update_fields=["active"])
    write.touch(original)
