"""Actions that are reverted as one. A batch is an action that changes nothing itself, and names its parts."""

from collections.abc import Sequence

from kb.ledger.purges import PURGED
from kb.ledger.write import Actor, writing
from kb.models import Action, Base


def log_batch(base: Base, actor: Actor, summary: str, parts: Sequence[int], why: str = "") -> Action:
    """Call it in the transaction that took the parts. With none, it records a decision that changed no fact."""
    with writing(base, actor, why) as write:
        return write.log("batch" if parts else "note", summary, arguments={"parts": list(parts)})


def active_parts(base: Base, action_id: int) -> list[int]:
    """The newest first. The revert of a batch has parts too: the reverts of the batch's."""
    parts = base.actions.filter(id=action_id).values_list("arguments__parts", flat=True).first()
    active = base.actions.filter(id__in=parts or [], active=True).exclude(kind=PURGED)
    return list(active.order_by("-id").values_list("id", flat=True))
