"""Items on which the model gives no usable reply. Each try is a row, and their number is bounded."""

from django.db.models import Q, QuerySet

from governance.answers import locked
from governance.governor.backlog import mark_seen, supersede
from governance.governor.decisions import waiting
from governance.governor.items import Item, Verdict
from governance.governor.settling import Asking, decision_on
from governance.models import Decision, Seen, Topic
from kb.agents import MOST_FAILURES
from kb.ledger.purges import was_purged_meanwhile
from kb.models import Base

# A model that answers that it cannot tell leaves an obstacle.
_FAILED = Q(kind="", obstacle="")


def record(base: Base, item: Item, cause: str, asking: Asking) -> bool:
    """Whether the item will be asked about again. If not, it is left undecided."""
    with locked(base):
        if was_purged_meanwhile(base):
            return False
        earlier = Decision.objects.filter(_FAILED, base=base, fingerprint=item.fingerprint).count()
        decision = decision_on(base, item, Verdict("", 0, cause), asking)
        if has_tries := earlier + 1 < MOST_FAILURES:
            decision.outcome, decision.row = Decision.Outcome.DISCARDED, None
        else:
            supersede(base, item)
            mark_seen(base, [item])
        decision.save()
    return has_tries


def given_up(base: Base) -> QuerySet[Decision]:
    return waiting(base).filter(_FAILED)


def take_up_again(base: Base) -> bool:
    with locked(base):
        for topic in Topic:
            rows = given_up(base).filter(queue=topic).values("row")
            Seen.objects.filter(base=base, queue=topic, row__in=rows).delete()
        return bool(given_up(base).update(outcome=Decision.Outcome.DISCARDED, row=None))
