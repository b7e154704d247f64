"""Which claims count, and how they read after confirmations and corrections."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import date

from kb.ledger.timeline.claims import OPEN, Claim, Correction, Decisions, rival_slots
from kb.ledger.timeline.stints import end_rank
from kb.ontology.schema import Property
from kb.periods import UNKNOWN, Period


def apply_decisions(declared: Property, claims: Iterable[Claim], decisions: Decisions) -> list[Claim]:
    counting = _without_replaced(declared, [claim.copy() for claim in claims if claim.key not in decisions.rejected])
    for claim in counting:
        vouched = decisions.confirmed.get(claim.key)
        if vouched is not None:
            claim.confirmed, claim.confidence = True, 1
        claim.stale = claim.dropped_by is not None and claim.dropped_by not in (vouched or ())
        claim.written_start = claim.start
        claim.is_ending = (
            claim.start is None
            and claim.end is not None
            and (claim.end == UNKNOWN or claim.end.first < claim.written.first)
        )
    if decisions.corrections:
        _correct(counting, decisions.corrections)
    return counting


def _without_replaced(declared: Property, claims: list[Claim]) -> list[Claim]:
    """A stale claim stops counting once a later version gives a rival with the same opening."""
    revised = {claim.document for claim in claims if claim.dropped_by}
    if not revised:
        return claims

    def places(claim: Claim) -> list[Hashable]:
        opening = None if declared.temporal == "timeless" else claim.start or claim.dated
        return [(claim.document, opening, slot) for slot in rival_slots(declared, *claim.triple)]

    given: dict[Hashable, list[Claim]] = defaultdict(list)
    for claim in claims:
        for place in places(claim) if claim.document in revised else ():
            given[place].append(claim)

    def replaced(stale: Claim) -> bool:
        rivals = (rival for place in places(stale) for rival in given[place] if rival.triple != stale.triple)
        return any(not rival.dropped_by or rival.version > stale.version for rival in rivals)

    return [claim for claim in claims if not (claim.dropped_by and replaced(claim))]


def _correct(claims: list[Claim], corrections: list[Correction]) -> None:
    by_key: dict[int, list[Claim]] = defaultdict(list)
    by_triple: dict[Hashable, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_key[claim.key].append(claim)
        by_triple[claim.triple].append(claim)
    for correction in sorted(corrections, key=lambda correction: correction.action):
        # Undoing a merge can scatter the named claims over several facts. Each is corrected by itself.
        scattered: dict[Hashable, list[Claim]] = defaultdict(list)
        for key in correction.claims:
            for claim in by_key.get(key, ()):
                scattered[claim.triple].append(claim)
        for triple, named in scattered.items():
            if not _ends_before_it_starts(named, correction):
                _rewrite(named, by_triple[triple], correction)

    ended_together: dict[Hashable, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.end_correction:
            ended_together[claim.triple, claim.end_correction].append(claim)
    for together in ended_together.values():
        first, end = _first_to_open(together), together[0].dated_end
        # Corrected to end before the document that first showed it: all that is left of it is an ending.
        if end and not first.start and end.last < first.opening.first:
            for claim in together:
                claim.start, claim.is_ending = None, True


def _first_to_open(claims: list[Claim]) -> Claim:
    def order(claim: Claim) -> tuple[bool, date, bool]:
        return not claim.start and (claim.is_ending or not claim.dated), claim.opening.first, not claim.start

    return min(claims, key=order)


def _ends_before_it_starts(named: list[Claim], correction: Correction) -> bool:
    start = correction.start or _first_to_open(named).start
    end = correction.end
    if end is None:
        ended = [claim for claim in named if claim.dated_end or claim.end_correction]
        end = max(ended, key=end_rank).end if ended else None
    return start is not None and isinstance(end, Period) and end.last < start.first


def _rewrite(named: list[Claim], alike: list[Claim], correction: Correction) -> None:
    if correction.start:
        # A later document that repeats the wrong start is a statement of the same fact, and is beaten too.
        wrong = {claim.written_start for claim in named if claim.written_start}
        repeats = [claim for claim in alike if claim.written_start in wrong]
        for claim in named + repeats:
            claim.start, claim.start_correction = correction.start, correction.action
    if correction.end:
        for claim in named:
            claim.end = None if correction.end == OPEN else correction.end
            claim.end_correction, claim.corrected_on = correction.action, correction.recorded
