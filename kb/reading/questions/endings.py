"""Whether a claim is over. A small model often misses an ending, so the sentence's own words count for more."""

import re

from kb.reading.english import signs
from kb.reading.questions.candidates import Candidate
from kb.reading.questions.scenes import Scene

_ENDED_WITH_A_WORD = 0.2
_OWNS = re.compile(r"(?:['’]s)?\s+(?:(?:is|was|has|had|will)\s+)?")
_JOINS_FROM = re.compile(r"\b(?:join|c[ao]me|arriv)\w*\b[^,;]*\bfrom\s+$")
_FORMER = re.compile(
    r"\b(?:former(?:ly)?|used to|latterly|ex-|once (?=\w+ed\b)|previously (?=\w+ed\b|at\b|with\b))", re.IGNORECASE
)
_OBJECT_FOLLOWS = re.compile(r"\s+(?:(?:as|from|of|at|with)\s+(?:[\w-]+\s+){0,4})?(?:the\s+)?")


def _clause(scene: Scene, candidate: Candidate) -> str:
    """The claim's clause, without the words of its names."""
    clauses, pivot = scene.clauses, candidate.pivot.start
    own = (clauses.at(pivot), clauses.at(clauses.governing(pivot)))
    return "".join(char if clauses.at(at) in own else " " for at, char in enumerate(scene.unnamed))


def ending_word(scene: Scene, candidate: Candidate) -> re.Match[str] | None:
    return signs.ENDS.search(_clause(scene, candidate))


def tense_of(scene: Scene, candidate: Candidate) -> str:
    """The clause's tense, with `past` also for what is about to be over."""
    clause = _clause(scene, candidate)
    if signs.WAS_SO.search(clause) or signs.ENDS.search(clause) or signs.OVER.search(clause):
        return "past"
    return signs.tense(clause)


def is_over(scene: Scene, candidate: Candidate) -> bool:
    if candidate.target.kind == "date":
        return False
    clause, pivot, ending = _clause(scene, candidate), candidate.pivot, ending_word(scene, candidate)
    is_current = signs.BEGINS.search(clause) or signs.PRESENT.search(clause)
    is_past = not is_current and (signs.tense(clause) == "past" or signs.ENDS.search(scene.unnamed))
    if candidate.ended > 0.5 and (ending or is_past or signs.OVER.search(clause)):
        return True
    if (pivot.thing and _JOINS_FROM.search(scene.text[: pivot.start])) or _FORMER.search(clause[: pivot.end]):
        return True
    if signs.NO_LONGER.search(clause) or (is_past and signs.WAS_SO.search(clause[: pivot.end])):
        return True
    return ending is not None and _is_about_it(scene, candidate, clause, ending)


def _is_about_it(scene: Scene, candidate: Candidate, clause: str, ending: re.Match[str]) -> bool:
    """Whether an ending word in the claim's clause ends this claim, and not something else."""
    pivot, ends = candidate.pivot, (candidate.subject.thing, candidate.target.thing)
    between = [spot for spot in scene.things if ending.end() <= spot.start < pivot.start]
    others = [spot for spot in scene.things if spot.thing not in ends and not scene.are_listed(spot, candidate.subject)]
    # "Left Halden for Merrow", and "following Al's resignation".
    is_anothers = any(_OWNS.fullmatch(scene.text, spot.end, ending.start()) for spot in others)
    is_anothers |= any(scene.text[ending.end() : spot.start] == " of " for spot in others)
    if is_anothers or any(
        spot in others and scene.clauses.at(spot.start) == scene.clauses.at(pivot.start) for spot in between
    ):
        return False
    if signs.BEGINS.search(clause, ending.end(), pivot.start):
        return False
    if (
        candidate.target.thing
        and pivot.start > ending.start()
        and _OBJECT_FOLLOWS.fullmatch(clause, ending.end(), pivot.start)
    ):
        return True
    is_in_doubt = (
        signs.BEGINS.search(clause) or candidate.target.kind == "number" or clause[: ending.start()].endswith(", ")
    )
    return not is_in_doubt or candidate.ended > _ENDED_WITH_A_WORD


def gives_way(scene: Scene, old: Candidate, new: Candidate) -> bool:
    """Whether the sentence puts `new` in the place of `old`."""
    if old.declared is not new.declared:
        return False
    if old.subject.thing is new.subject.thing:
        ends = old.target, new.target
    # "Succeeds Al at Halden" does not say that Al left it, unless it has room for one only.
    elif old.declared.inverse_functional and old.target.thing is new.target.thing:
        ends = old.subject, new.subject
    else:
        return False
    is_old, is_new = (end.kind != "implied" and signs.is_replaced(scene.text, end.start, end.end) for end in ends)
    return is_old and not is_new
