"""Statements that fit no property, kept in the document's own phrase so that a property can be bound to them later."""

import re
from itertools import pairwise

from kb import amounts
from kb.ontology.schema import Property
from kb.quotes import squeeze
from kb.reading.english import signs
from kb.reading.english.clauses import VERB
from kb.reading.questions.candidates import Candidate
from kb.reading.questions.scenes import Scene

# No model has looked at them.
CONFIDENCE = 0.6
UNBOUND = Property(key="unbound")

_RELATION = re.compile(rf"(?=.*(?:\b{VERB}|^[a-z]{{3,}}s\b))[a-z]+(?: [a-z-]+){{0,6}}")


def unbound(scene: Scene, accepted: list[Candidate]) -> list[Candidate]:
    """Neighbours in one clause with a short verb phrase between them: "Halden sponsors Project Reed"."""
    money = [
        spot for spot in scene.values if spot.kind == "number" and (read := amounts.amount(spot.words)) and read.unit
    ]
    found = []
    for subject, target in pairwise(sorted([*scene.nouns, *money], key=lambda spot: spot.start)):
        candidate = Candidate(UNBOUND, subject, target, target, truth=CONFIDENCE)
        if (
            subject.thing
            and subject.thing is not target.thing
            and _RELATION.fullmatch(words_between(scene, candidate))
            and scene.clauses.at(subject.start) == scene.clauses.at(target.start)
            and not any(each.pair == candidate.pair or target in each.spots for each in accepted)
            and not signs.hedge(scene.clauses, target.start)
        ):
            found.append(candidate)
    return found


def words_between(scene: Scene, candidate: Candidate) -> str:
    words = squeeze(scene.text[candidate.spots[0].end : candidate.spots[-1].start])
    return re.sub(r"^['’]s |(?:^| )(?:the|an?)$", "", words).strip(" ,:;*(")
