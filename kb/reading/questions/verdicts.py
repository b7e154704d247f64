"""Asks the model about a sentence's candidates, and lets those that read the same words compete."""

import re

from kb.llm.client import Model
from kb.ontology.schema import Ontology
from kb.reading.english import signs
from kb.reading.locating import locate
from kb.reading.questions import prompts, wording
from kb.reading.questions.candidates import Candidate, distance
from kb.reading.questions.endings import looks_back
from kb.reading.questions.scenes import Scene
from kb.reading.questions.things import Spot
from kb.reading.results import Dropped
from kb.timewords import TimeWords

MAX_QUESTIONS = 16
# A claim that no word signals, or whose end is guessed, is often merely plausible. It must be more probable.
LEAST_CUED, LEAST_GUESSED, LEAST_UNCUED = 0.5, 0.8, 0.95
LEAST_BEGINNING = 0.8
UNSETTLED = (0.1, 0.85)
# How far behind the best reading of the same two ends another may be.
MARGIN = 0.1

_WORDS = {"type": "object", "properties": {"words": {"type": "string", "maxLength": 80}}, "required": ["words"]}
_VALUE_TOKENS = 100
_ARTICLE = re.compile(r"^(?:(?:an?|the|our|acting|interim) )+", re.IGNORECASE)


class Judge:
    def __init__(self, model: Model, ontology: Ontology) -> None:
        self.model, self.ontology = model, ontology
        self.drops: list[Dropped] = []
        self._answers: dict[tuple[str, str], dict[str, float]] = {}

    def accepted(self, scene: Scene, candidates: list[Candidate]) -> list[Candidate]:
        """The likeliest are asked first. What they account for is not asked about again."""

        def turn(each: Candidate) -> tuple[object, ...]:
            is_cued = bool(each.cues) or each.target.kind == "title"
            return not is_cued, each.guesses_a_link, not each.target.thing, distance(scene, each)

        believed: list[Candidate] = []
        asked, unasked = 0, 0
        for candidate in sorted(candidates, key=turn):
            if _is_accounted_for(scene, candidate, believed):
                continue
            if asked >= MAX_QUESTIONS:
                unasked += 1
                continue
            if candidate.target.kind == "text":
                asked += 1
                if not self._find_words(scene, candidate) or _is_accounted_for(scene, candidate, believed):
                    continue
            if hedge := signs.hedge(scene.clauses, candidate.pivot.start):
                self._drop_hedged(scene, candidate, hedge)
                continue
            asked += 1
            self._weigh(scene, candidate)
            if candidate.truth >= _least_truth(candidate):
                believed.append(candidate)
        if unasked:
            detail = f"The budget of questions ran out with {unasked} possible statements of this sentence unasked."
            self.drops.append(Dropped(reason="over_budget", detail=detail, quote=scene.text))
        return [each for each in believed if not any(_beats(scene, other, each) for other in believed)]

    def begins(self, scene: Scene, candidate: Candidate, date: TimeWords) -> bool:
        """For a date whose role no word shows."""
        odds = self._ask(scene, f"{self._claim(candidate)}, and this began {wording.at(date)}")
        return 1 - odds[prompts.NO] >= LEAST_BEGINNING

    def _weigh(self, scene: Scene, candidate: Candidate) -> None:
        odds = self._ask(scene, self._claim(candidate))
        candidate.truth = 1 - odds[prompts.NO]
        candidate.ended = odds[prompts.ENDED] / (candidate.truth or 1)
        # Of what is over, a small model often says "no" where it should say "ended".
        if candidate.cues and UNSETTLED[0] < candidate.truth < UNSETTLED[1] and looks_back(scene, candidate):
            again = self._ask(scene, self._claim(candidate, in_past=True))
            candidate.truth = max(candidate.truth, 1 - again[prompts.NO])

    def _claim(self, candidate: Candidate, in_past: bool = False) -> str:
        return wording.claim(candidate.declared, candidate.subject, candidate.target, self.ontology, in_past)

    def _ask(self, scene: Scene, claim: str) -> dict[str, float]:
        text = wording.plain(scene)
        # Rows that differ only in their names and numbers get the same answer.
        key = _pattern(scene, text, claim) if scene.sentence.is_row else (text, claim)
        if key not in self._answers:
            options = [prompts.YES, prompts.ENDED, prompts.NO]
            self._answers[key] = self.model.choose("claims", prompts.about_claim(text, claim), options)
        return self._answers[key]

    def _find_words(self, scene: Scene, candidate: Candidate) -> bool:
        """A text value may be any words, so the model points them out."""
        wanted = wording.noun_phrase(candidate.declared, candidate.subject)
        messages = prompts.about_value(wording.plain(scene), wanted)
        words = self.model.structured("values", messages, _WORDS, _VALUE_TOKENS)["words"]
        found = locate(_ARTICLE.sub("", words), scene.text) if isinstance(words, str) else None
        if not found:
            return False
        end = found.end()
        # "Director of Norvik" is a title and a link.
        for spot in scene.things:
            link = re.search(r"\s+(?:of|at|for|on|to)\s+(?:the\s+)?$", scene.text[: spot.start])
            if link and spot.thing and spot.thing.sort and found.start() < link.start() < end:
                end = link.start()
        taken = (*scene.values, *(spot for spot in scene.things if spot.thing and spot.thing.sort == "person"))
        if any(spot.overlaps(found.start(), end) for spot in taken if spot.kind != "title"):
            return False
        words = " ".join(scene.text[found.start() : end].split())
        candidate.target = candidate.pivot = Spot(found.start(), end, "text", words=words)
        return True

    def _drop_hedged(self, scene: Scene, candidate: Candidate, hedge: str) -> None:
        dropped = Dropped(reason="not_asserted", detail=f'The text does not assert it ("{hedge}").', quote=scene.text)
        if candidate.cues and dropped not in self.drops:
            self.drops.append(dropped)


def _least_truth(candidate: Candidate) -> float:
    if not candidate.cues and candidate.target.kind != "title":
        return LEAST_UNCUED if candidate.expects_a_cue else LEAST_GUESSED
    return LEAST_GUESSED if candidate.guesses_a_link else LEAST_CUED


def _pattern(scene: Scene, text: str, claim: str) -> tuple[str, str]:
    names = [spot.thing.name if spot.thing else spot.words for spot in (*scene.things, *scene.values)]
    for number, name in sorted(enumerate(names), key=lambda each: -len(each[1])):
        text, claim = (words.replace(name, f"<{chr(65 + number)}>") for words in (text, claim))
    return re.sub(r"\d+", "0", text), claim


def _is_accounted_for(scene: Scene, candidate: Candidate, believed: list[Candidate]) -> bool:
    others = [each for each in believed if each.declared is not candidate.declared]
    spent = [cue for each in others for cue in each.cues if each.target.thing]
    target = candidate.target
    if candidate.guesses_a_link and any(
        each.declared is candidate.declared and not each.guesses_a_link and each.cues == candidate.cues
        for each in believed
    ):
        return True
    if candidate.guesses_a_link or target.kind == "text":
        # The "lead" of "lead of Project Kite" has been read already, and so has the "manager" of "sales manager".
        titles = [each.target for each in others if not each.target.thing and candidate.guesses_a_link]
        spent += [Spot(title.start + 1, title.end, "text") for title in titles]
        words = [target] if target.words else candidate.cues
        if all(any(spot.start <= word.start < word.end <= spot.end for spot in spent) for word in words):
            return True
    if target.thing:
        used = {spot.thing for each in believed for spot in each.spots}
        return not candidate.cues and {candidate.subject.thing, target.thing} <= used
    # A value has one subject: the nearest of which the model believes it.
    return any(
        not candidate.cues
        if each.subject.thing is candidate.subject.thing
        else not scene.are_listed(each.subject, candidate.subject)
        for each in believed
        if each.pair == candidate.pair
    )


def _beats(scene: Scene, one: Candidate, other: Candidate) -> bool:
    """Whether the two cannot both be what the sentence means, and `one` is the better reading."""
    if (one.truth, -one.subject.start) <= (other.truth, -other.subject.start):
        return False
    if one.pair == other.pair:
        if not one.target.thing:
            return one.subject.thing is other.subject.thing
        same_clause = scene.clauses.at(one.pivot.start) == scene.clauses.at(other.pivot.start)
        return one.declared is other.declared or (same_clause and one.truth - other.truth > MARGIN)
    ends = _rival_ends(one, other)
    if not ends or scene.clauses.at(one.pivot.start) != scene.clauses.at(other.pivot.start):
        return False
    takes_turns = abs(one.ended - other.ended) > 0.5 or any(
        signs.is_replaced(scene.text, end.start, end.end) for end in ends
    )
    return not takes_turns and not scene.are_listed(*ends)


def _rival_ends(one: Candidate, other: Candidate) -> tuple[Spot, Spot] | None:
    """The ends at which two claims differ, when their property admits one at a time."""
    if one.declared is not other.declared:
        return None
    if one.declared.functional and one.subject.thing is other.subject.thing:
        return one.target, other.target
    if one.declared.inverse_functional and one.target.thing is other.target.thing:
        return one.subject, other.subject
    return None
