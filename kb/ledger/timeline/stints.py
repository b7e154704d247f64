"""A stint gathers the claims of one fact, and knows the dates that stand among them."""

from datetime import date
from typing import Any

from kb.ledger.timeline.claims import DOUBTFUL_BELOW, Claim, Decisions
from kb.periods import UNKNOWN, End, Period, day_before

BOILERPLATE_CONFIDENCE = 0.5


def end_rank(claim: Claim) -> tuple[Any, ...]:
    """A correction, then a dated ending, then the newest document."""
    end = claim.dated_end
    return claim.end_correction, claim.is_ending, claim.age, not claim.stale, (end and (end.precision, end.last)) or ()


class Stint:
    def __init__(self, claim: Claim, opening: Period) -> None:
        self.subject, self.target = self.triple = claim.triple
        self.claims: list[Claim] = []
        self.keys: set[int] = set()
        self.opening = opening
        self.start: Period | None = None
        self.start_correction = 0
        # The claim whose dated or corrected end stands, and the last day that an unknown end allows.
        self.ender: Claim | None = None
        self.over_after: date | None = None
        self.highest_confidence = 0.0
        self.temporary = self.confirmed = self.states_a_start = False
        self.undated = self.known_by_ending = self.holds_on_no_day = self.follows_stated_change = False
        # The day before the next stint of the same thing opens, or on which what it ends with lapses.
        self.gives_way_after = date.max
        self.add(claim)

    def add(self, claim: Claim) -> None:
        self.claims.append(claim)
        self.keys.add(claim.key)
        self.highest_confidence = max(self.highest_confidence, claim.confidence)
        self.temporary |= claim.temporary
        self.confirmed |= claim.confirmed
        if claim.start:
            self._take_start(claim, claim.start)
        if claim.end == UNKNOWN and not claim.end_correction:
            self.over_after = min(self.over_after or date.max, day_before(claim.written.first))
        elif (claim.end or claim.end_correction) and self._end_stands(claim):
            self.ender = claim
            if self.known_by_ending:
                self.opening = claim.dated_end or self.opening

    def _take_start(self, claim: Claim, start: Period) -> None:
        self.states_a_start = True
        if claim.start_correction or self.start_correction:
            stands = claim.start_correction > self.start_correction
        else:
            stands = self.opening.contains(start) or (not self.start and start.first == self.opening.first)
        if stands:
            self.start = self.opening = start
            self.start_correction, self.known_by_ending = claim.start_correction, False

    def _end_stands(self, claim: Claim) -> bool:
        end = claim.dated_end
        if end and end.last < self.opening.first and not (claim.end_correction or self.known_by_ending):
            return False
        return self.ender is None or end_rank(claim) > end_rank(self.ender)

    @property
    def end_is_corrected(self) -> bool:
        return bool(self.ender and self.ender.end_correction)

    def ending(self) -> tuple[End | None, date]:
        """The end that stands, and the last day it allows."""
        end = self.ender.dated_end if self.ender else None
        if end and end.last < self.opening.first:
            end = None
        over_after = self.over_after
        if self.ender and self.ender.corrected_on:
            over_after = day_before(self.ender.corrected_on) if self.ender.end == UNKNOWN else None
        if over_after is not None and over_after < self.opening.first:
            # "No longer" cannot erase what it says once held: the fact keeps the period it opened in.
            over_after = None if end else self.opening.last
        if over_after is not None and (end is None or over_after < end.last):
            return UNKNOWN, over_after
        return end, end.last if end else date.max

    @property
    def stated_end(self) -> Period | None:
        end = self.ending()[0]
        return None if end == UNKNOWN else end

    @property
    def confidence(self) -> float:
        if self.follows_stated_change and not (self.states_a_start or self.confirmed):
            return min(self.highest_confidence, BOILERPLATE_CONFIDENCE)
        return self.highest_confidence

    @property
    def doubtful(self) -> bool:
        return self.confidence < DOUBTFUL_BELOW

    @property
    def can_suspend(self) -> bool:
        return self.temporary and not self.doubtful and self.stated_end is not None

    def rivals(self, other: "Stint", decisions: Decisions) -> bool:
        """For two stints that share a slot."""
        kept = decisions.kept_beside
        return self.triple != other.triple and all(
            other.keys.isdisjoint(theirs) for key in (self.keys if kept else ()) for theirs in kept.get(key, ())
        )
