"""Which claims make one fact, and which begin another."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import date
from itertools import groupby
from typing import Any

from kb.ledger.timeline.claims import DOUBTFUL_BELOW, Claim, Decisions, rival_slots
from kb.ledger.timeline.lapses import Lapses
from kb.ledger.timeline.stints import Stint
from kb.ontology.schema import Property
from kb.periods import UNKNOWN, day_before


def group(declared: Property, claims: list[Claim], decisions: Decisions, lapses: Lapses) -> list[Stint]:
    if declared.temporal == "timeless":
        return _timeless(claims)
    if declared.temporal == "event":
        return _events(claims)
    claims = sorted(claims, key=_order)
    # A rival may prove firm, or temporary, only through claims that open later. Then sweep again, knowing it.
    firm: set[int] = set()
    covers: set[int] = set()
    while True:
        sweep = _Sweep(declared, decisions, lapses, firm, covers)
        sweep.run(claims)
        now_firm = {rival.claims[0].statement for rival in sweep.passed_over if not rival.doubtful}
        now_covers = {rival.claims[0].statement for rival in sweep.interrupters if rival.can_suspend}
        if now_firm <= firm and now_covers <= covers:
            return sweep.stints
        firm |= now_firm
        covers |= now_covers


def _ends_something(claim: Claim) -> bool:
    return claim.is_ending and claim.start is None and claim.end is not None


def _turn(claim: Claim) -> tuple[date, int]:
    """When the sweep meets a claim. An ending comes after whatever opened before it; undated claims come last."""
    if _ends_something(claim):
        end = claim.dated_end
        return min(end.last, claim.written.last) if end else day_before(claim.written.first), 1
    if claim.start or claim.dated:
        return claim.opening.first, 0
    return date.max, 2


def _order(claim: Claim) -> tuple[Any, ...]:
    return _turn(claim), claim.written.first, claim.tiebreak


class _Sweep:
    """One pass through the claims of a state, in order of opening."""

    def __init__(
        self, declared: Property, decisions: Decisions, lapses: Lapses, firm: set[int], covers: set[int]
    ) -> None:
        self.declared, self.decisions, self.lapses = declared, decisions, lapses
        self.firm, self.covers = firm, covers
        self.stints: list[Stint] = []
        self.latest: dict[Hashable, Stint] = {}
        self.corrected: dict[Hashable, Stint] = {}
        self.waiting: dict[Hashable, Stint] = {}
        self.slots: dict[Hashable, list[Stint]] = defaultdict(list)
        self.place: dict[tuple[Hashable, Stint], int] = {}
        self.passed_over: set[Stint] = set()
        self.interrupters: set[Stint] = set()

    def run(self, claims: list[Claim]) -> None:
        for (_, phase), batch in groupby(claims, _turn):
            todays = list(batch)
            if phase == 0:
                todays = self._begin_all_new(todays)
            for claim in todays:
                if stint := self._corrected_with(claim):
                    self._join(stint, claim)
                elif phase == 1:
                    self._end(claim)
                elif phase == 2 and claim.triple not in self.latest:
                    self._begin(claim).undated = True
                elif phase == 2 or not self._begin_if_new(claim):
                    self._join(self.latest[claim.triple], claim)

    def _begin_all_new(self, claims: list[Claim]) -> list[Claim]:
        """Returns the rest. A rival that opens on a day can make another of that day's claims begin a fact."""
        rest = [claim for claim in claims if not self._begin_if_new(claim)]
        while len(rest) < len(claims):
            claims, rest = rest, [claim for claim in rest if not self._begin_if_new(claim)]
        return rest

    def _corrected_with(self, claim: Claim) -> Stint | None:
        """Claims whose end was corrected together stay together, though that end now comes before some."""
        return self.corrected.get((claim.triple, claim.end_correction)) if claim.end_correction else None

    def _join(self, stint: Stint, claim: Claim) -> None:
        stint.add(claim)
        self.corrected[claim.triple, claim.end_correction] = stint

    def _begin(self, claim: Claim) -> Stint:
        stint = Stint(claim, (_ends_something(claim) and claim.dated_end) or claim.opening)
        self.stints.append(stint)
        self.latest[claim.triple] = self.corrected[claim.triple, claim.end_correction] = stint
        for slot in rival_slots(self.declared, *claim.triple):
            self.slots[slot].append(stint)
            self.place[slot, stint] = len(self.slots[slot])
        return stint

    def _begin_if_new(self, claim: Claim) -> bool:
        first = self.latest.get(claim.triple)
        if self._corrected_with(claim):
            return False
        if first is None:
            self._begin(claim)
            return True
        day = claim.opening.first
        ended = first.holds_on_no_day or first.ending()[1] < day
        rival = None if ended or day <= first.opening.first else next(self._interrupting(first), None)
        renewed = _renews(first, claim)
        if not (ended or rival or renewed or self.lapses.last_day(first) < day):
            return False
        first.gives_way_after = day_before(day)
        self._begin(claim).follows_stated_change = ended or renewed or bool(rival and rival.start)
        return True

    def _interrupting(self, first: Stint) -> Iterator[Stint]:
        """Rivals that opened since `first` did, and would end it."""
        if first.stated_end:
            return
        for slot in rival_slots(self.declared, *first.triple):
            stints = self.slots[slot]
            for index in range(self.place[slot, first], len(stints)):
                rival = stints[index]
                opened_by = rival.claims[0].statement
                if rival.opening.first <= first.opening.first or rival.known_by_ending:
                    continue
                if not rival.rivals(first, self.decisions):
                    continue
                if not first.temporary and (rival.can_suspend or opened_by in self.covers):
                    continue
                if rival.doubtful and opened_by not in self.firm:
                    self.passed_over.add(rival)
                    continue
                self.interrupters.add(rival)
                yield rival

    def _end(self, claim: Claim) -> None:
        if claim.confidence < DOUBTFUL_BELOW:
            self._wait(claim)
            return
        latest, end = self.latest.get(claim.triple), claim.dated_end
        # Two endings far apart, with nothing said between them, are no evidence of the time between.
        if latest and not (latest.known_by_ending and end and not latest.opening.shares_a_day(end)):
            self._join(latest, claim)
        else:
            stint = self._begin(claim)
            stint.known_by_ending, stint.holds_on_no_day = True, end is None

    def _wait(self, claim: Claim) -> None:
        if stint := self.waiting.get((claim.triple, claim.end)):
            stint.add(claim)
            return
        stint = self.waiting[claim.triple, claim.end] = Stint(claim, claim.dated_end or claim.opening)
        stint.holds_on_no_day = True
        self.stints.append(stint)


def _renews(first: Stint, claim: Claim) -> bool:
    end = first.stated_end
    if not (end and first.ender and claim.start and claim.start.first > first.opening.last):
        return False
    return end.shares_a_day(claim.start) or claim.age > first.ender.age


def _timeless(claims: list[Claim]) -> list[Stint]:
    stints: dict[Hashable, Stint] = {}
    for claim in sorted(claims, key=lambda claim: (claim.written.first, claim.tiebreak)):
        claim.start = claim.end = None
        claim.end_correction, claim.corrected_on = 0, None
        if claim.triple in stints:
            stints[claim.triple].add(claim)
        else:
            stints[claim.triple] = Stint(claim, claim.opening)
    return list(stints.values())


def _events(claims: list[Claim]) -> list[Stint]:
    """Claims whose periods share a day are one event. One that names no period recalls an earlier event."""

    def order(claim: Claim) -> tuple[Any, ...]:
        named = claim.start or claim.dated_end
        return named is None, (named or claim.written).first, claim.written.first, claim.tiebreak

    events: dict[Hashable, list[Stint]] = defaultdict(list)
    for claim in sorted(claims, key=order):
        if claim.end == UNKNOWN:
            claim.end, claim.corrected_on = None, None
        named, known = claim.start or claim.dated_end, events[claim.triple]
        if named:
            same = known[-1:] if known and named.first <= (known[-1].stated_end or known[-1].opening).last else []
        else:
            same = [event for event in known if event.opening.first <= claim.written.last]
        if same:
            max(same, key=lambda event: event.opening.first).add(claim)
        else:
            known.append(Stint(claim, named or claim.written))
            known[-1].undated = not (named or claim.dated)
    return [event for known in events.values() for event in known]
