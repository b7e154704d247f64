"""Claims in, facts and conflicts out. Plain Python: no database, no clock."""

from collections.abc import Iterable

from kb.ledger.timeline.claims import Claim, Decisions
from kb.ledger.timeline.decisions import apply_decisions
from kb.ledger.timeline.grouping import group
from kb.ledger.timeline.outcome import Timeline
from kb.ledger.timeline.rivals import settle
from kb.ontology.schema import Property


def compute(declared: Property, claims: Iterable[Claim], decisions: Decisions) -> Timeline:
    """`claims` are of one property, and include every rival of each. Their order does not matter."""
    return settle(declared, group(declared, apply_decisions(declared, claims, decisions), decisions), decisions)
