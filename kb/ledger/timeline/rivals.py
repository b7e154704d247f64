"""How rivals end, suspend or dispute one another: the table in the ledger's rules."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

from kb.ledger.timeline.claims import Decisions, rival_slots
from kb.ledger.timeline.outcome import Content, Dispute, Finding, Reason, Timeline
from kb.ledger.timeline.stints import Stint
from kb.ontology.schema import Property
from kb.periods import DAY, day_before


@dataclass(slots=True, eq=False)
class _Piece:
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
        self.has_peers = False
        dates = () if declared.temporal == "timeless" else (stint.opening, self.end, self.start_first_stated)
        self._traits = dates, stint.undated, stint.temporary, stint.can_suspend
        self.suspended_by: list[_Span] = []
        self.pieces: list[_Piece] = []

    def is_peer_of(self, other: "_Span") -> bool:
        """Whether every later rival would treat the two alike."""
        alike = (self.first, self.last, self._traits) == (other.first, other.last, other._traits)
        return alike and self.has_peers and other.has_peers and self.suspended_by == other.suspended_by

    def order(self) -> tuple[Any, ...]:
        oldest = min((claim.written.first, claim.tiebreak) for claim in self.stint.claims)
        return self.stint.opening.first, self.stated_end is None, oldest

    def cut_into_pieces(self) -> None:
        day = self.first
        for cover in sorted(self.suspended_by, key=lambda cover: cover.first):
            if cover.first > cover.last or cover.last < day:
                continue
            if day < cover.first and day <= self.last:
                self.pieces.append(_Piece(day, min(self.last, cover.first - DAY)))
            if cover.last == date.max:
                return
            day = cover.last + DAY
        if day <= self.last and not self.stint.holds_on_no_day:
            self.pieces.append(_Piece(day, self.last))


def settle(declared: Property, stints: list[Stint], decisions: Decisions) -> Timeline:
    spans = [_Span(declared, stint) for stint in stints]
    clashes: list[tuple[Reason, _Span, _Span]] = []
    if declared.functional or declared.inverse_functional:
        spans.sort(key=_Span.order)
        kept_both = {key for pair in decisions.kept_both for keys in pair for key in keys}
        holding: dict[Hashable, list[list[_Span]]] = defaultdict(list)
        for new in (span for span in spans if not span.stint.holds_on_no_day):
            slots = rival_slots(declared, *new.stint.triple)
            new.has_peers = len(slots) == 1 and not new.stint.end_is_corrected and kept_both.isdisjoint(new.stint.keys)
            for slot in slots:
                holding[slot] = [peers for peers in holding[slot] if peers[0].last >= new.stint.opening.first]
                clashes += _meet_all(declared, holding[slot], new, decisions)
    for span in spans:
        span.cut_into_pieces()
    disputes = _between_neighbours(clashes)

    findings = {piece: _finding(declared, span, piece) for span in spans for piece in span.pieces}
    dayless = [_finding(declared, span, None) for span in spans if not span.pieces]
    conflicts = [Dispute(reason, findings[old], findings[new]) for reason, old, new in disputes]
    return Timeline([*findings.values(), *dayless], conflicts)


def _meet_all(
    declared: Property, holding: list[list[_Span]], new: _Span, decisions: Decisions
) -> Iterator[tuple[Reason, _Span, _Span]]:
    """Meets each span that still holds, nearest first, and then joins them.

    Peers fare alike and already dispute one another, so a conflict with one stands for all. Without that, a roster
    under a one-value property would meet every pair.
    """
    for peers in reversed(holding):
        for old in reversed(peers):
            if old.stint.rivals(new.stint, decisions) and (reason := _meet(declared, old, new)):
                yield reason, old, new
                if new.has_peers:
                    break
    own = next((peers for peers in reversed(holding) if peers[0].is_peer_of(new)), None)
    if own:
        own.append(new)
    else:
        holding.append([new])


def _meet(declared: Property, old: _Span, new: _Span) -> Reason | None:
    """Narrows the two where the rules say how, and otherwise names their conflict."""
    before, after = old.stint, new.stint
    if declared.temporal == "timeless":
        return "simultaneous"
    if before.undated or after.undated:
        # Only a person's `close_old` orders them.
        return None if before.end_is_corrected and _hand_over(old, new) else "undated"
    if before.temporary != after.temporary:
        cover, covered = (old, new) if before.temporary else (new, old)
        if cover.stint.can_suspend:
            covered.suspended_by.append(cover)
            return None
    if _hand_over(old, new):
        return None
    if before.opening.shares_a_day(after.opening) or old.first >= after.opening.first:
        return "simultaneous"
    if old.stated_end or after.known_by_ending or declared.temporal == "event":
        return "overlap"
    if after.doubtful:
        return "low_confidence"
    if old.end is None and old.start_first_stated > max(after.opening.first, *(claim.age for claim in after.claims)):
        return "backdated"
    old.last = day_before(after.opening.first)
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


def _between_neighbours(clashes: list[tuple[Reason, _Span, _Span]]) -> list[tuple[Reason, _Piece, _Piece]]:
    """Of the clashes that still share a day, each piece's nearest one. They come nearest first."""
    disputes = []
    has_older: set[_Piece] = set()
    for reason, old, new in clashes:
        for older in old.pieces:
            for newer in new.pieces:
                shared = older.first <= newer.last and newer.first <= older.last
                if shared and not (newer in has_older and older.disputed):
                    disputes.append((reason, older, newer))
                    older.disputed = newer.disputed = True
                    has_older.add(newer)
    return disputes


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
