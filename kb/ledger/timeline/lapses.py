"""`ends_with`: a salary stops holding when the person's last employment does."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from kb.ledger.timeline.claims import DOUBTFUL_BELOW
from kb.ledger.timeline.outcome import Finding
from kb.ledger.timeline.stints import Stint


class Lapses:
    """For each subject, the days after which none of its anchoring facts holds."""

    def __init__(self, anchors: Iterable[Finding]) -> None:
        spans: dict[int, list[tuple[date, date, bool]]] = defaultdict(list)
        for says in (anchor.says for anchor in anchors):
            if says.holds_from:
                firm = says.confidence >= DOUBTFUL_BELOW
                spans[says.subject_id].append((says.holds_from, says.holds_to or date.max, firm))
        self._days = {subject: _lapses(sorted(found)) for subject, found in spans.items()}

    def last_day(self, stint: Stint) -> date:
        """A fact that opens after the last lapse belongs to an anchor that is not known, and goes on."""
        days = self._days.get(stint.subject, ())
        place = bisect_left(days, stint.opening.first)
        return date.max if place == len(days) or stint.end_is_corrected else days[place]


def _lapses(spans: list[tuple[date, date, bool]]) -> list[date]:
    ends: list[tuple[date, bool]] = []
    for first, last, firm in spans:
        if ends and (first - ends[-1][0]).days <= 1:
            ends[-1] = max(ends[-1], (last, firm))
        else:
            ends.append((last, firm))
    # A doubtful fact ends nothing.
    return [last for last, firm in ends if firm]
