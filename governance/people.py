"""What people have decided. No agent overrides it."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from governance.models import Decision
from kb.extensions import registered
from kb.models import Action, Base, Statement


def by_people(base: Base) -> QuerySet[Action]:
    """Those that stand. A command run on the server is a person's too."""
    return base.actions.filter(agent="", active=True)


def decided_claims(base: Base, claims: Collection[int]) -> set[int]:
    """Those of them that a person asserted or acted on, or about which a person reverted or answered an agent."""
    wanted = set(claims)
    naming = base.actions.filter(claims__overlap=list(wanted))
    decided = naming.filter(Q(agent="", active=True) | (~Q(agent="") & Q(active=False)))
    asserted = Statement.objects.filter(base=base, claim__in=wanted, action__kind="assert", action__agent="")
    # These answers change no fact, so no action names their claims.
    agreed = Decision.objects.filter(base=base, claims__overlap=list(wanted), agreed=True)
    answers = [agreed, *(find(base, wanted) for find in registered("upheld"))]
    named = (
        claim
        for rows in (decided, *answers)
        for found in rows.values_list("claims", flat=True)
        for claim in found or ()
    )
    return wanted.intersection([*named, *asserted.values_list("claim", flat=True)])
