"""Whether a claim is over. The model's "ended" needs a word to back it. Only plain words overrule its "yes"."""

import re

from kb.reading.english import signs
from kb.reading.questions.candidates import Candidate
from kb.reading.questions.scenes import Scene

_JOINS_FROM = re.compile(r"\b(?:join|c[ao]me|arriv)\w*\b[^,;]*\bfrom\s+$")
_FORMER = re.compile(
    r"\b(?:former(?:ly)?|used to|ex-|once (?=\w+ed\b)|previously (?=\w+ed\b|at\b|with\b))", re.IGNORECASE
)
_OBJECT_FOLLOWS = re.compile(r"\s+(?:(?:as|from|of|at|with)\s+(?:[\w-]+\s+){0,4})?(?:the\s+)?")


def _clause(scene: Scene, candidate: Candidate) -> str:
    """The claim's clause, without the words of its names."""
    clause = scene.clauses.around(candidate.pivot.start)
    return "".join(char if char == " " else plain for char, plain in zip(clause, scene.unnamed, strict=True))


def ending_word(scene: Scene, candidate: Candidate) -> re.Match[str] | None:
    return signs.ENDS.search(_clause(scene, candidate))


def is_over(scene: Scene, candidate: Candidate) -> bool:
    if candidate.target.kind == "date":
        return False
    clause, pivot, ending = _clause(scene, candidate), candidate.pivot, ending_word(scene, candidate)
    is_past = signs.tense(clause) == "past" and not signs.BEGINS.search(clause) and not signs.PRESENT.search(clause)
    if candidate.is_over and (ending or is_past or signs.OVER.search(clause)):
        return True
    if (pivot.thing and _JOINS_FROM.search(scene.text[: pivot.start])) or _FORMER.search(clause[: pivot.end]):
        return True
    if not ending or ending.start() > pivot.start or signs.BEGINS.search(clause, ending.end(), pivot.start):
        return False
    return ending[0].lower() == "no longer" or bool(_OBJECT_FOLLOWS.fullmatch(clause, ending.end(), pivot.start))


def gives_way(scene: Scene, old: Candidate, new: Candidate) -> bool:
    """Whether the sentence puts `new` in the place of `old`."""
    if old.declared is not new.declared:
        return False
    if old.subject.thing is new.subject.thing:
        ends = old.target, new.target
    # "Succeeds Bo at Norvik" does not say that Bo left it, unless it has room for one only.
    elif old.declared.inverse_functional and old.target.thing is new.target.thing:
        ends = old.subject, new.subject
    else:
        return False
    is_old, is_new = (end.kind != "implied" and signs.is_replaced(scene.text, end.start, end.end) for end in ends)
    return is_old and not is_new
