"""Gives each accepted claim the dates of its sentence that are its own."""

import re
from dataclasses import dataclass

from kb.reading.english import signs
from kb.reading.english.dates import Role, role_of
from kb.reading.questions.candidates import Candidate, Scene
from kb.timewords import TimeWords

_SAME_MOMENT = re.compile(r"\s*(?:when|succeeding|replacing|and\s+(?:succeed|replac)\w+|to\s+(?:join|become|take))\b")


@dataclass
class Timed:
    """`gave_way`: the same sentence names its successor."""

    scene: Scene
    candidate: Candidate
    start: TimeWords | None = None
    end: TimeWords | None = None
    is_over: bool = False
    gave_way: bool = False

    @property
    def clause(self) -> str:
        return self.scene.clauses.around(self.candidate.pivot.start)


def timed(scene: Scene, accepted: list[Candidate], dates: list[TimeWords]) -> list[Timed]:
    """`dates` have offsets into the sentence."""
    values = [each.target for each in accepted if each.target.kind == "date"]
    roles = {
        date: role_of(scene.text, date, dates)
        for date in dates
        if not any(spot.overlaps(date.start, date.end) for spot in (*values, *scene.things))
    }
    busy = {scene.clauses.at(each.pivot.start) for each in accepted if each.declared.temporal != "timeless"}
    busy |= {scene.clauses.at(spot.start) for spot in values}
    found = [_timed(scene, candidate, roles, busy) for candidate in accepted]
    for old in found:
        for new in found:
            if _gives_way(scene, old.candidate, new.candidate):
                own_start = old.start if old.start != new.start else None
                old.start, old.end, old.is_over, old.gave_way = (
                    own_start,
                    (old.end if own_start else None) or new.start or old.end,
                    True,
                    True,
                )
                if new.is_over and not (new.start and new.end):
                    new.start, new.end, new.is_over = new.start or new.end, None, False
    return found


def _gives_way(scene: Scene, old: Candidate, new: Candidate) -> bool:
    if old.declared is not new.declared or old is new:
        return False
    ends = (old.target, new.target) if old.subject.thing is new.subject.thing else (old.subject, new.subject)
    shares_an_end = old.subject.thing is new.subject.thing or (
        old.target.thing and old.target.thing is new.target.thing
    )
    is_old, is_new = (spot.kind != "implied" and signs.is_replaced(scene.text, spot.start, spot.end) for spot in ends)
    # "Succeeds Bo at Norvik" does not say that Bo left it, where "moves from Norvik to Ostra" does.
    is_exclusive = old.declared.functional or old.declared.inverse_functional or old.subject.thing is new.subject.thing
    return bool(shares_an_end and is_exclusive and is_old and not is_new)


def _timed(scene: Scene, candidate: Candidate, roles: dict[TimeWords, Role], busy: set[int]) -> Timed:
    found = Timed(scene, candidate)
    if candidate.declared.temporal == "timeless":
        return found
    clause, pivot = found.clause, candidate.pivot
    verbs = "".join(char if char == " " else plain for char, plain in zip(clause, scene.unnamed, strict=False))
    ending = signs.ENDS.search(verbs) if candidate.target.kind != "date" else None
    is_past = signs.tense(verbs) == "past" and not signs.BEGINS.search(verbs) and not signs.PRESENT.search(verbs)
    comes_from = re.search(r"\bjoin\w*\b[^,;]*\bfrom\s+$", scene.text[: pivot.start]) and pivot.thing
    is_former = re.search(
        r"\b(?:former(?:ly)?|used to|ex-|once (?=\w+ed\b)|previously (?=\w+ed\b|at\b|with\b))", verbs[: pivot.end]
    )
    # The model's "ended" counts only with a word to back it, and its "yes" gives way only to the plainest words.
    found.is_over = (
        bool(
            (candidate.is_over and (ending or is_past or signs.OVER.search(verbs)))
            or comes_from
            or is_former
            or (ending and _is_plain_ending(ending, verbs, candidate))
        )
        and candidate.target.kind != "date"
    )

    own = [date for date in roles if scene.clauses.at(date.start) == scene.clauses.at(pivot.start)]
    starts: list[tuple[bool, TimeWords]] = []
    ends: list[tuple[bool, TimeWords]] = []
    for date in [*own, *_borrowed(scene, candidate, roles, busy, own)]:
        side = _side(scene, found, date, roles, bool(ending) and found.is_over, date in own)
        if side:
            (starts if side == "start" else ends).append((roles[date] != "point", date))
    found.start, found.end = (
        max(
            each,
            key=lambda pair: (pair[0], pair[1] in own, not pair[1].relative or pair[1].kind == "yearless"),
            default=(0, None),
        )[1]
        for each in (starts, ends)
    )
    if found.start and not found.end and not ending and not is_former and not signs.OVER.search(verbs):
        found.is_over = False
    return found


def _is_plain_ending(ending: re.Match[str], verbs: str, candidate: Candidate) -> bool:
    """ "No longer", or leaving with the claim's end as its object."""
    between = verbs[ending.end() : candidate.pivot.start]
    if ending.start() > candidate.pivot.start or signs.BEGINS.search(between):
        return False
    return ending[0].lower() == "no longer" or bool(
        re.fullmatch(r"\s+(?:(?:as|from|of|at|with)\s+(?:[\w-]+\s+){0,4})?(?:the\s+)?", between)
    )


def _borrowed(
    scene: Scene, candidate: Candidate, roles: dict[TimeWords, Role], busy: set[int], own: list[TimeWords]
) -> list[TimeWords]:
    """Dates of other clauses that bear on this one."""
    clauses, pivot = scene.clauses, candidate.pivot.start
    if clauses.is_aside(pivot):
        return []
    opens_at = clauses.start(pivot)
    earlier = [date for date in roles if date.end <= opens_at and not clauses.is_aside(date.start)]
    if _SAME_MOMENT.match(scene.text, opens_at) and not own:
        return earlier[-1:]
    first_spot = (
        min(spot.start for spot in (*scene.things, *scene.values) if spot.kind != "date") if scene.things else pivot
    )
    # "From 1 May, A leads and B advises" dates both.
    fronted = [date for date in earlier if date.end <= first_spot and roles[date] == "start" and not own]
    later = [date for date in roles if date.start > pivot and date not in own]
    idle = []
    for date in later:
        # "Joined in 2015 and left in 2019": a clause that claims nothing of its own dates the one before.
        if clauses.at(date.start) in busy:
            break
        words = clauses.around(date.start)
        names_others = any(
            spot.kind == "name"
            and clauses.at(spot.start) == clauses.at(date.start)
            and spot.thing not in (candidate.subject.thing, candidate.target.thing)
            for spot in scene.things
        )
        if (
            not names_others
            and not signs.hedge(clauses, date.start)
            and (
                signs.ENDS.search(words)
                or (not own and signs.BEGINS.search(words))
                or roles[date] == "end"
                or (roles[date] == "start" and not own)
            )
        ):
            idle.append(date)
    return [*fronted, *idle]


def _side(
    scene: Scene, found: Timed, date: TimeWords, roles: dict[TimeWords, Role], is_ending: bool, is_own: bool
) -> str:
    role, declared = roles[date], found.candidate.declared
    if declared.temporal == "event":
        return "start" if role in ("start", "point") else ""
    if found.candidate.target.kind == "date":
        return "start" if role == "start" and not signs.is_old_value(scene.text, date.start, date.end) else ""
    if role in ("none", "end"):
        return "end" if role == "end" else ""
    words = scene.clauses.around(date.start)
    if not is_own and date.start < found.candidate.pivot.start:
        return "end" if is_ending else "start"
    has_range = role == "start" and "end" in roles.values()
    began, ended = (
        max((verb.start() for verb in verbs.finditer(words, 0, date.start)), default=-1)
        for verbs in (signs.BEGINS, signs.ENDS)
    )
    if not has_range and ((is_ending and is_own and began <= ended) or (not is_own and ended > began)):
        return "end"
    if role == "start" or signs.BEGINS.search(words) or signs.FUTURE.search(words) or scene.sentence.is_row:
        return "start"
    # "In 2019 she was at Norvik" names a time at which it held.
    return "end" if found.is_over else "start"
