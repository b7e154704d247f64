"""Claims in, facts and conflicts out. Plain Python: no database, no clock."""

from collections.abc import Iterable

from kb.ledger.timeline.claims import Claim, Decisions
from kb.ledger.timeline.decisions import apply_decisions
from kb.ledger.timeline.grouping import group
from kb.ledger.timeline.lapses import Lapses
from kb.ledger.timeline.outcome import Finding, Timeline
from kb.ledger.timeline.rivals import settle
from kb.ontology.schema import Property


def compute(
    declared: Property, claims: Iterable[Claim], decisions: Decisions, anchors: Iterable[Finding] = ()
) -> Timeline:
    """`claims` are of one property, and include every rival of each. Their order does not matter.

    `anchors` are their subjects' facts of the property that it `ends_with`.
    """
    lapses = Lapses(anchors)
    stints = group(declared, apply_decisions(declared, claims, decisions), decisions, lapses)
    for stint in stints:
        stint.gives_way_after = min(stint.gives_way_after, lapses.last_day(stint))
    return settle(declared, stints, decisions)
