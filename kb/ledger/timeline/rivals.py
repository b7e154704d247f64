"""How rivals end, suspend or dispute one another: the table in the ledger's rules."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import date
from heapq import heappop, heappush
from typing import Any

from kb.ledger.timeline.claims import Decisions, rival_slots
from kb.ledger.timeline.outcome import Content, Dispute, Finding, Reason, Timeline
from kb.ledger.timeline.stints import Stint
from kb.ontology.schema import Property
from kb.periods import DAY, Period, day_before


@dataclass(slots=True, eq=False)
class _Piece:
    span: "_Span"
    first: date
    last: date
    disputed: bool = False


class _Span:
    """The days on which a stint holds, while its rivals narrow them."""

    def __init__(self, declared: Property, stint: Stint) -> None:
        self.stint = stint
        self.end, last = stint.ending()
        self.stated_end = stint.stated_end
        self.first, self.last = stint.opening.first, min(last, stint.gives_way_after)
        if declared.temporal == "timeless":
            self.first, self.last = date.min, date.max
        elif declared.temporal == "event":
            self.last = (self.stated_end or stint.opening).last
        stating = [claim.age for claim in stint.claims if claim.written_start and stint.start]
        self.start_first_stated = min(stating, default=date.min)
        # Its place in order of opening, and the slots that it shares with others.
        self.place = 0
        self.slots: list[Hashable] = []
        self.suspended_by: list[_Span] = []

    def order(self) -> tuple[Any, ...]:
        oldest = min((claim.written.first, claim.tiebreak) for claim in self.stint.claims)
        return self.stint.opening.first, self.stated_end is None, oldest

    def pieces(self) -> Iterator[_Piece]:
        day = self.first
        for cover in sorted(self.suspended_by, key=lambda cover: cover.first):
            if cover.first > cover.last or cover.last < day:
                continue
            if day < cover.first and day <= self.last:
                yield _Piece(self, day, min(self.last, cover.first - DAY))
            if cover.last == date.max:
                return
            day = cover.last + DAY
        if day <= self.last and not self.stint.holds_on_no_day:
            yield _Piece(self, day, self.last)


class _Holding:
    """Spans that can be narrowed from some day on, for as long as they hold."""

    def __init__(self) -> None:
        self._waiting: list[tuple[date, int, _Span]] = []
        self._ready: list[_Span] = []

    def add(self, span: _Span, day: date = date.min) -> None:
        heappush(self._waiting, (day, span.place, span))

    def at(self, opening: Period, ready_by: date = date.max) -> list[_Span]:
        while self._waiting and self._waiting[0][0] <= ready_by:
            self._ready.append(heappop(self._waiting)[2])
        self._ready = [span for span in self._ready if span.last >= opening.first]
        return self._ready


class _Earlier:
    """A slot's spans so far. A new one meets only those with which the table might move a date.

    Otherwise a roster under a one-value property would meet every pair.
    """

    def __init__(self) -> None:
        self.ending, self.open, self.lasting, self.covers = _Holding(), _Holding(), _Holding(), _Holding()

    def add(self, span: _Span) -> None:
        stint = span.stint
        if span.stated_end:
            self.ending.add(span, span.stated_end.first)
        elif not stint.undated:
            self.open.add(span, stint.opening.last)
        if not stint.temporary:
            self.lasting.add(span)
        elif stint.can_suspend:
            self.covers.add(span)

    def to_meet(self, new: Stint) -> set[_Span]:
        met = set(self.ending.at(new.opening, new.opening.last))
        if not (new.undated or new.doubtful or new.known_by_ending):
            met.update(self.open.at(new.opening, day_before(new.opening.first)))
        if not new.temporary:
            met.update(self.covers.at(new.opening))
        elif new.can_suspend:
            met.update(self.lasting.at(new.opening))
        return met


def settle(declared: Property, stints: list[Stint], decisions: Decisions) -> Timeline:
    spans = [_Span(declared, stint) for stint in stints]
    contenders = _contenders(declared, spans) if declared.functional or declared.inverse_functional else []
    earlier: dict[Hashable, _Earlier] = defaultdict(_Earlier)
    for new in contenders if declared.temporal != "timeless" else ():
        for slot in new.slots:
            for old in earlier[slot].to_meet(new.stint):
                if old.stint.rivals(new.stint, decisions):
                    _narrow(declared, old, new)
            earlier[slot].add(new)
    pieces = {span: list(span.pieces()) for span in spans}
    disputes = list(_between_neighbours(declared, [one for span in contenders for one in pieces[span]], decisions))

    findings = {piece: _finding(declared, span, piece) for span in spans for piece in pieces[span]}
    dayless = [_finding(declared, span, None) for span in spans if not pieces[span]]
    conflicts = [Dispute(reason, findings[old], findings[new]) for reason, old, new in disputes]
    return Timeline([*findings.values(), *dayless], conflicts)


def _contenders(declared: Property, spans: list[_Span]) -> list[_Span]:
    """Those that are not alone in their slots, in order of opening."""
    slots = {span: rival_slots(declared, *span.stint.triple) for span in spans if not span.stint.holds_on_no_day}
    sizes = Counter(slot for own in slots.values() for slot in own)
    for span, own in slots.items():
        span.slots = [slot for slot in own if sizes[slot] > 1]
    contenders = sorted((span for span in slots if span.slots), key=_Span.order)
    for place, span in enumerate(contenders):
        span.place = place
    return contenders


def _narrow(declared: Property, old: _Span, new: _Span) -> None:
    """The lines of the table that move a date: a suspension, a handover and a succession."""
    before, after = old.stint, new.stint
    cover, covered = (old, new) if before.temporary else (new, old)
    if before.undated or after.undated:
        # Only a person's `close_old` orders them.
        if before.end_is_corrected:
            _hand_over(old, new)
    elif before.temporary != after.temporary and cover.stint.can_suspend:
        covered.suspended_by.append(cover)
    elif not _hand_over(old, new) and not _conflict(declared, old, new):
        old.last = day_before(after.opening.first)


def _conflict(declared: Property, old: _Span, new: _Span) -> Reason | None:
    """For rivals with no suspension or handover between them. None for a succession."""
    before, after = old.stint, new.stint
    if declared.temporal == "timeless":
        return "simultaneous"
    if before.undated or after.undated:
        return "undated"
    if before.opening.shares_a_day(after.opening) or old.first >= after.opening.first:
        return "simultaneous"
    if old.stated_end or after.known_by_ending or declared.temporal == "event":
        return "overlap"
    if after.doubtful:
        return "low_confidence"
    if old.end is None and old.start_first_stated > max(after.opening.first, *(claim.age for claim in after.claims)):
        return "backdated"
    return None


def _hand_over(old: _Span, new: _Span) -> bool:
    end, opening = old.stated_end, new.stint.opening
    if not (end and end.shares_a_day(opening)) or opening.first == date.min or end.last == date.max:
        return False
    line = end.last if end.precision > opening.precision else opening.first - DAY
    if not (old.first <= line < new.last or old.stint.end_is_corrected):
        return False
    old.last, new.first = min(old.last, line), max(new.first, line + DAY)
    return True


def _between_neighbours(
    declared: Property, pieces: list[_Piece], decisions: Decisions
) -> Iterator[tuple[Reason, _Piece, _Piece]]:
    """Each piece disputes the nearest rival that holds on its first day, and any that nothing disputes yet."""
    begun: dict[Hashable, list[_Piece]] = defaultdict(list)
    undisputed: dict[Hashable, list[_Piece]] = defaultdict(list)
    for piece in sorted(pieces, key=lambda piece: (piece.first, piece.span.place)):
        for slot in piece.span.slots:
            undisputed[slot] = [one for one in undisputed[slot] if not one.disputed and one.last >= piece.first]
            nearest = None if piece.disputed else _nearest_rival(begun[slot], piece, decisions)
            for other in dict.fromkeys(filter(None, (nearest, *undisputed[slot]))):
                old, new = (other, piece) if other.span.place < piece.span.place else (piece, other)
                are_rivals = old.span.stint.rivals(new.span.stint, decisions)
                if are_rivals and (reason := _conflict(declared, old.span, new.span)):
                    old.disputed = new.disputed = True
                    yield reason, old, new
            begun[slot].append(piece)
            undisputed[slot].append(piece)


def _nearest_rival(begun: list[_Piece], piece: _Piece, decisions: Decisions) -> _Piece | None:
    """Those that it finds to have ended are dropped, so that no later piece passes them again."""
    for index in reversed(range(len(begun))):
        if begun[index].last < piece.first:
            del begun[index]
        elif begun[index].span.stint.rivals(piece.span.stint, decisions):
            return begun[index]
    return None


def _finding(declared: Property, span: _Span, piece: _Piece | None) -> Finding:
    stint = span.stint
    # The first spelling stored, so that more evidence alone leaves the fact as it is.
    spelling = min(stint.claims, key=lambda claim: claim.statement)
    content = Content(
        subject_id=stint.subject,
        property=declared.key,
        object_id=stint.target if isinstance(stint.target, int) else None,
        value=spelling.value,
        unit=spelling.unit,
        valid_from=str(stint.start or ""),
        valid_to=str(span.end or ""),
        opening="" if declared.temporal == "timeless" else stint.opening.text,
        holds_from=piece.first if piece else None,
        holds_to=piece.last if piece and piece.last != date.max else None,
        confidence=stint.confidence,
        temporary=stint.temporary,
        disputed=bool(piece and piece.disputed),
        stale=all(claim.stale for claim in stint.claims),
        implied=all(claim.implied for claim in stint.claims),
        flags=" ".join(sorted(frozenset.intersection(*(claim.flags for claim in stint.claims)))),
    )
    return Finding(content, frozenset((claim.statement, str(claim.dated or "")) for claim in stint.claims))
