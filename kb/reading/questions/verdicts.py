"""Asks the model about a sentence's candidates, and lets those that explain the same words compete."""

import re

from kb.llm.client import Model
from kb.ontology.schema import Ontology
from kb.reading.english import signs
from kb.reading.locating import locate
from kb.reading.questions import prompts, wording
from kb.reading.questions.candidates import Candidate, Scene, distance
from kb.reading.questions.things import Spot
from kb.reading.results import Dropped

MAX_QUESTIONS = 16
# A claim that no word signals is more often merely plausible, so it must be more probable.
LEAST_TRUTH = {True: 0.6, False: 0.93}
# How far behind the best reading of the same two ends another may be.
MARGIN = 0.1

_WORDS = {"type": "object", "properties": {"words": {"type": "string", "maxLength": 80}}, "required": ["words"]}
_VALUE_TOKENS = 100


class Judge:
    def __init__(self, model: Model, ontology: Ontology) -> None:
        self.model, self.ontology = model, ontology
        self.drops: list[Dropped] = []
        self._answers: dict[tuple[str, str], dict[str, float]] = {}

    def accepted(self, scene: Scene, candidates: list[Candidate]) -> list[Candidate]:
        """Cued links are asked first. What they account for is not asked about again."""
        text = wording.plain(scene.text, scene.things)
        believed: list[Candidate] = []
        asked, unasked = 0, 0
        for candidate in sorted(
            candidates, key=lambda each: (not each.cue, not each.target.thing, distance(scene, each))
        ):
            if _is_accounted_for(scene, candidate, believed):
                continue
            if asked >= MAX_QUESTIONS:
                unasked += 1
                continue
            if candidate.target.kind == "text" and not self._find_value(scene, text, candidate, believed):
                continue
            if hedge := signs.hedge(scene.clauses, candidate.pivot.start):
                self._drop_hedged(scene, candidate, hedge)
                continue
            asked += 1
            odds = self._ask(scene, text, candidate)
            candidate.truth = 1 - odds[prompts.NO]
            candidate.is_over = odds[prompts.ENDED] > odds[prompts.YES]
            if candidate.truth >= LEAST_TRUTH[bool(candidate.cue)]:
                believed.append(candidate)
        if unasked:
            detail = f"The budget of questions ran out with {unasked} possible statements of this sentence unasked."
            self.drops.append(Dropped(reason="over_budget", detail=detail, quote=scene.text))
        return [
            each for each in believed if not any(_beats(scene, other, each) for other in believed if other is not each)
        ]

    def _ask(self, scene: Scene, text: str, candidate: Candidate) -> dict[str, float]:
        claim = wording.claim(candidate.declared, candidate.subject, candidate.target, self.ontology)
        # Rows that differ only in their names and numbers get the same answer.
        key = _pattern(scene, text, claim) if scene.sentence.is_row else (text, claim)
        if key not in self._answers:
            options = [prompts.YES, prompts.ENDED, prompts.NO]
            self._answers[key] = self.model.choose("claims", prompts.about_claim(text, claim), options)
        return self._answers[key]

    def _find_value(self, scene: Scene, text: str, candidate: Candidate, believed: list[Candidate]) -> bool:
        """A text value may be any words, so the model points them out."""
        # "Lead" in "lead of Project Kite" has been read already.
        if any(each.cue.lower().split()[-1:] == candidate.cue.lower().split()[-1:] for each in believed):
            return False
        messages = prompts.about_value(text, wording.noun_phrase(candidate.declared, candidate.subject))
        words = self.model.structured("values", messages, _WORDS, _VALUE_TOKENS)["words"]
        found = (
            locate(re.sub(r"^(?:an?|the|our) ", "", words, flags=re.IGNORECASE), scene.text)
            if isinstance(words, str)
            else None
        )
        if not found or any(
            spot.start <= found.start() and found.end() <= spot.end
            for spot in (*scene.things, *scene.values)
            if spot.thing is candidate.subject.thing or not spot.thing
        ):
            return False
        candidate.target = Spot(*found.span(), "text", words=" ".join(found[0].split()))
        return not _is_accounted_for(scene, candidate, believed)

    def _drop_hedged(self, scene: Scene, candidate: Candidate, hedge: str) -> None:
        dropped = Dropped(reason="not_asserted", detail=f'The text does not assert it ("{hedge}").', quote=scene.text)
        if candidate.cue and dropped not in self.drops:
            self.drops.append(dropped)


def _pattern(scene: Scene, text: str, claim: str) -> tuple[str, str]:
    names = [spot.thing.name if spot.thing else spot.words for spot in (*scene.things, *scene.values)]
    for number, name in sorted(enumerate(names), key=lambda each: -len(each[1])):
        text, claim = (words.replace(name, f"<{chr(65 + number)}>") for words in (text, claim))
    return re.sub(r"\d+", "0", text), claim


def _is_accounted_for(scene: Scene, candidate: Candidate, believed: list[Candidate]) -> bool:
    if not candidate.target.thing:
        # A value has one subject: the nearest of which the model believes it.
        return any(
            each.pair == candidate.pair
            and (
                not candidate.cue
                or (
                    each.subject.thing is not candidate.subject.thing
                    and not scene.are_listed(each.subject, candidate.subject)
                )
            )
            for each in believed
        )
    used = {spot.thing for each in believed for spot in each.spots}
    if len(candidate.spots) == 1:
        return any(each.cue == candidate.cue and len(each.spots) == 2 for each in believed)
    return not candidate.cue and {candidate.subject.thing, candidate.target.thing} <= used


def _beats(scene: Scene, one: Candidate, other: Candidate) -> bool:
    """Whether the two cannot both be what the sentence means, and `one` is the better reading."""
    if (one.truth, one.subject.start) <= (other.truth, other.subject.start):
        return False
    if one.pair == other.pair:
        if not one.target.thing:
            return one.subject.thing is other.subject.thing
        return one.declared is other.declared or one.truth - other.truth > MARGIN
    ends = rival_ends(one, other)
    if not ends or scene.clauses.at(one.pivot.start) != scene.clauses.at(other.pivot.start):
        return False
    takes_turns = one.is_over != other.is_over or any(
        signs.is_replaced(scene.text, spot.start, spot.end) for spot in ends
    )
    return not takes_turns and not scene.are_listed(*ends)


def rival_ends(one: Candidate, other: Candidate) -> tuple[Spot, Spot] | None:
    """The ends at which two claims differ, when their property admits one at a time."""
    if one.declared is not other.declared or one is other:
        return None
    if one.declared.functional and one.subject.thing is other.subject.thing:
        return one.target, other.target
    if one.declared.inverse_functional and one.target.thing is other.target.thing:
        return one.subject, other.subject
    return None
