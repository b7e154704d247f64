"""Gives each accepted claim the dates of its sentence that are its own."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import Literal

from kb.reading.english import signs
from kb.reading.english.dates import role_of
from kb.reading.questions.candidates import Candidate
from kb.reading.questions.endings import ending_word, gives_way, is_over
from kb.reading.questions.scenes import Scene
from kb.timewords import TimeWords

Begins = Callable[[Scene, Candidate, TimeWords], bool]
Side = Literal["start", "end", ""]

_SAME_MOMENT = re.compile(
    r"\s*(?:when|(?:and\s+(?:(?:is|was|will\s+be)\s+)?)?(?:succeed|replac)\w+|to\s+(?:join|become|take))\b"
)


@dataclass
class Timed:
    """`gave_way`: the same sentence says that it has a successor."""

    scene: Scene
    candidate: Candidate
    start: TimeWords | None = None
    end: TimeWords | None = None
    is_over: bool = False
    gave_way: bool = False

    @property
    def clause(self) -> str:
        return self.scene.clauses.around(self.candidate.pivot.start)


class Timing:
    """The dates of one sentence, with offsets into it. `begins` is asked where no word shows a date's role."""

    def __init__(self, scene: Scene, accepted: list[Candidate], dates: list[TimeWords], begins: Begins) -> None:
        self.scene, self.accepted, self.begins = scene, accepted, begins
        self.clause_at = scene.clauses.at
        values = [each.target for each in accepted if each.target.kind == "date"]
        free = [
            date for date in dates if not any(spot.overlaps(date.start, date.end) for spot in (*values, *scene.things))
        ]
        # The A of "moves from A to B" is no start of anything, when B is a value.
        moved = [
            one
            for one, other in pairwise(dates)
            if other not in free and signs.is_old_value(scene.text, one.start, one.end)
        ]
        self.roles = {date: role_of(scene.text, date, dates) for date in free if date not in moved}
        self.busy = {self.clause_at(each.pivot.start) for each in accepted}

    def claims(self) -> list[Timed]:
        found = [self._timed(candidate) for candidate in self.accepted]
        for old, new in permutations(found, 2):
            if gives_way(self.scene, old.candidate, new.candidate):
                if new.is_over and not (new.start and new.end):
                    new.start, new.end, new.is_over = new.start or new.end, None, False
                if not new.start and not old.end:
                    new.start = old.start
                old.start = None if old.start == new.start else old.start
                old.end = (old.end if old.start else None) or new.start or old.end
                old.is_over = old.gave_way = True
        for claim in found:
            if not claim.gave_way and self._is_succeeded(claim.candidate):
                claim.is_over = claim.gave_way = True
                if claim.start and not claim.end and "since" not in claim.clause:
                    claim.start, claim.end = None, claim.start
        return found

    def _is_succeeded(self, candidate: Candidate) -> bool:
        """Whether its holder is replaced for good."""
        holder = candidate.subject
        return (
            candidate.declared.inverse_functional
            and holder.kind != "implied"
            and signs.is_succeeded(self.scene.text, holder.start, holder.end)
            and self.clause_at(holder.start) == self.clause_at(candidate.pivot.start)
            and not signs.TEMPORARY.search(self.scene.text)
        )

    def _timed(self, candidate: Candidate) -> Timed:
        found = Timed(self.scene, candidate)
        if candidate.declared.temporal == "timeless":
            return found
        found.is_over = is_over(self.scene, candidate)
        own = [date for date in self.roles if self.clause_at(date.start) == self.clause_at(candidate.pivot.start)]

        def turn(date: TimeWords) -> tuple[int, ...]:
            """A plain preposition beats a bare "on", and a calendar date beats "two weeks ago"."""
            is_vague = date.kind in ("shifted", "weekday", "day")
            return self.roles[date] == "point", date not in own, is_vague, abs(date.start - candidate.pivot.end)

        for date in sorted([*own, *self._borrowed(candidate, own)], key=turn):
            side = self._side(found, date, date in own)
            if side == "start":
                found.start = found.start or date
            elif side == "end":
                found.end = found.end or date
        has_ending_word = ending_word(self.scene, candidate) or signs.OVER.search(found.clause)
        if found.start and not found.end and not has_ending_word:
            found.is_over = False
        return found

    def _borrowed(self, candidate: Candidate, own: list[TimeWords]) -> Iterator[TimeWords]:
        """Dates of other clauses that bear on this one."""
        clauses, pivot = self.scene.clauses, candidate.pivot.start
        opens_at, is_aside = clauses.start(pivot), clauses.is_aside(pivot)
        earlier = [date for date in self.roles if date.end <= opens_at and not clauses.is_aside(date.start)]
        if earlier and not is_aside:
            date = earlier[-1]
            if self._opens_with_until(date):
                yield date
            elif own:
                # "Started it in 2019 and led it until 2021".
                is_until = all(self.roles[each] == "end" for each in own)
                if is_until and self._is_idle(candidate, date) and signs.BEGINS.search(clauses.around(date.start)):
                    yield date
            elif _SAME_MOMENT.match(self.scene.text, opens_at) or self._shares_the_date_before(candidate, date):
                yield date
        # "Joined in 2015 and left in 2019".
        for date, role in self.roles.items():
            if date.start < pivot or date in own:
                continue
            if not self._is_idle(candidate, date):
                return
            words = clauses.around(date.start)
            begins_it = not is_aside and (role == "start" or (not own and signs.BEGINS.search(words)))
            if begins_it or role == "end" or signs.ENDS.search(words):
                yield date

    def _opens_with_until(self, date: TimeWords) -> bool:
        return self.clause_at(date.start) == 0 and self.scene.text.startswith("Until ")

    def _is_idle(self, candidate: Candidate, date: TimeWords) -> bool:
        """Whether the date's clause claims nothing of its own, and is about nobody else."""
        clause = self.clause_at(date.start)
        things = {spot.thing for spot in self.scene.things if self.clause_at(spot.start) == clause}
        is_about_it = things <= {candidate.subject.thing, candidate.target.thing}
        return clause not in self.busy and is_about_it and not signs.hedge(self.scene.clauses, date.start)

    def _shares_the_date_before(self, candidate: Candidate, date: TimeWords) -> bool:
        """As in "From 1 May, A leads and B advises", and "joins on 1 May and will earn"."""
        clause = self.scene.clauses.around(candidate.pivot.start)
        if re.match(r"\s*(?:who|which|where|whose|but|while)\b", clause) or signs.UNCHANGED.search(clause):
            return False
        is_fronted = all(spot.start >= date.end for spot in self.scene.things)
        if self.roles[date] == "start" and (is_fronted or self.clause_at(date.start) not in self.busy):
            return True
        is_change = bool(signs.BEGINS.search(self.scene.clauses.around(date.start))) and self.roles[date] in (
            "start",
            "point",
        )
        return (is_change and bool(signs.FUTURE.search(clause))) or (
            is_fronted and is_change and bool(signs.BEGINS.search(clause))
        )

    def _side(self, found: Timed, date: TimeWords, is_own: bool) -> Side:
        candidate, role = found.candidate, self.roles[date]
        if candidate.declared.temporal == "event":
            return "start" if role in ("start", "point") else ""
        if candidate.target.kind == "date":
            return "start" if role == "start" else ""
        words = self.scene.clauses.around(date.start)
        is_ending = found.is_over and bool(ending_word(self.scene, candidate))
        if role == "none":
            return "end" if is_ending and re.search(r"\bby\s+$", words[: date.start]) else ""
        if not is_own and date.start < candidate.pivot.start:
            return "end" if (is_ending and not found.end) or self._opens_with_until(date) else "start"
        if role == "end":
            return "end"
        began, ended = (_last_before(verbs, words, date.start) for verbs in (signs.BEGINS, signs.ENDS))
        opens_range = role == "start" and any(other == "end" for other in self.roles.values())
        if not opens_range and ((is_ending and began <= ended) if is_own else ended > began):
            return "end"
        if role == "start" or signs.BEGINS.search(words) or self.scene.sentence.is_row:
            return "start"
        # "In 2019 she was at Halden" names a time at which it held, and then ended.
        if found.is_over:
            return "end"
        return "start" if not found.start and self.begins(self.scene, candidate, date) else ""


def _last_before(verbs: re.Pattern[str], words: str, position: int) -> int:
    return max((verb.start() for verb in verbs.finditer(words, 0, position)), default=-1)
