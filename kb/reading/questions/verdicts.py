"""Asks the model about a sentence's candidates, and lets those that read the same words compete."""

import re
from itertools import product

from kb.llm.client import Model
from kb.ontology.schema import Ontology
from kb.quotes import squeeze
from kb.reading.english import signs
from kb.reading.english.cues import takes_titles
from kb.reading.english.sentences import FIELD
from kb.reading.english.words import JOBS
from kb.reading.locating import locate
from kb.reading.questions import prompts, wording
from kb.reading.questions.candidates import Candidate, distance
from kb.reading.questions.endings import gives_way, tense_of
from kb.reading.questions.scenes import Scene
from kb.reading.questions.things import Spot
from kb.reading.results import Dropped
from kb.timewords import TimeWords

MAX_QUESTIONS = 16
# A claim that no word signals, or whose end is guessed, is often merely plausible. It must be more probable.
LEAST_CUED, LEAST_GUESSED, LEAST_UNCUED = 0.5, 0.8, 0.9
LEAST_BEGINNING = 0.8
# Between these, a claim is asked again in its sentence's tense.
LEAST_HOPE, SETTLED = 0.05, 0.7
# How far behind the best reading of the same two ends another may be.
MARGIN = 0.1

_WORDS = {"type": "object", "properties": {"words": {"type": "string", "maxLength": 80}}, "required": ["words"]}
_VALUE_TOKENS = 100
_BEFORE_A_TITLE = re.compile(
    r"(?:\b(?:(?:join|work|serv|start|hir|employ|appoint|recruit|promot)\w*\b[^.;]{0,60}\b(?:as|to)"
    r"|(?:post|role|position|title) (?:of|is)|appointed|elected|became|becomes)|:)\s+(?:(?:an?|the|our)\s+)?$"
)
# Leading something is no job title, and taken for one it would end the real one.
_MERE_ROLE = re.compile(
    r"(?:new\s+)?(?:(?:project|program(?:me)?)\s+)?(?:lead|leader|head|owner)\b(?:\s+(?:of|for|on)\s+(?:the\s+)?project\b.*)?",
    re.IGNORECASE,
)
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
        left_behind = [each for each in candidates if each.target in scene.moved_from]
        for candidate in sorted((each for each in candidates if each not in left_behind), key=turn):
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
            if _is_believed(candidate):
                believed.append(candidate)
        # What holds of B in "moves from A to B" held of A.
        for old, new in product(left_behind, list(believed)):
            if gives_way(scene, old, new) and old not in believed:
                old.truth, old.ended = new.truth, 1
                believed.append(old)
        if unasked:
            detail = f"The budget of questions ran out with {unasked} possible statements of this sentence unasked."
            self.drops.append(Dropped(reason="over_budget", detail=detail, quote=scene.text))
        unbeaten = (each for each in believed if not any(_beats(scene, other, each) for other in believed))
        return [each for each in unbeaten if not _is_a_toss_up(each, candidates)]

    def begins(self, scene: Scene, candidate: Candidate, date: TimeWords) -> bool:
        """For a date whose role no word shows."""
        odds = self._ask(scene, candidate, f"{self._claim(candidate)}, and this began {wording.at(date)}")
        return 1 - odds[prompts.NO] >= LEAST_BEGINNING

    def _weigh(self, scene: Scene, candidate: Candidate) -> None:
        odds = self._ask(scene, candidate, self._claim(candidate))
        candidate.truth = 1 - odds[prompts.NO]
        candidate.ended = odds[prompts.ENDED] / max(candidate.truth, 2 * LEAST_HOPE)
        # A small model wavers over a claim in the present tense about what is over, or still to come.
        is_unsettled = (
            not candidate.lacks_its_cue and (LEAST_HOPE if candidate.target.thing else 0) <= candidate.truth < SETTLED
        )
        if is_unsettled and (tense := tense_of(scene, candidate)):
            again = self._ask(scene, candidate, self._claim(candidate, tense))
            candidate.truth = max(candidate.truth, 1 - again[prompts.NO])

    def _claim(self, candidate: Candidate, tense: str = "") -> str:
        return wording.claim(candidate.declared, candidate.subject, candidate.target, self.ontology, tense)

    def _ask(self, scene: Scene, candidate: Candidate, claim: str) -> dict[str, float]:
        text = wording.plain(scene, candidate.pivot)
        # Rows that differ only in their names and numbers get the same answer.
        key = _pattern(scene, text, claim) if scene.sentence.is_row else (text, claim)
        if key not in self._answers:
            options = [prompts.YES, prompts.ENDED, prompts.NO]
            self._answers[key] = self.model.choose("claims", prompts.about_claim(text, claim), options)
        return self._answers[key]

    def _find_words(self, scene: Scene, candidate: Candidate) -> bool:
        """A text value may be any words, so the model points them out."""
        wanted = wording.noun_phrase(candidate.declared, candidate.subject)
        messages = prompts.about_value(wording.plain(scene, candidate.pivot), wanted)
        words = self.model.structured("values", messages, _WORDS, _VALUE_TOKENS)["words"]
        words = _ARTICLE.sub("", words).removesuffix(f" {candidate.declared.title}") if isinstance(words, str) else ""
        found = locate(words, scene.text)
        label = FIELD.match(scene.text)
        if not found or (label and found.start() < label.end()):
            return False
        if takes_titles(candidate.declared) and not _reads_as_a_title(scene.text, found):
            return False
        end = found.end()
        # "Director of Halden" is a title and a link.
        for spot in scene.things:
            link = re.search(r"\s+(?:of|at|for|on|to)\s+(?:the\s+)?$", scene.text[: spot.start])
            if link and spot.thing and spot.thing.sort and found.start() < link.start() < end:
                end = link.start()
        taken = (*scene.values, *(spot for spot in scene.things if spot.thing and spot.thing.sort == "person"))
        if any(spot.overlaps(found.start(), end) for spot in taken if spot.kind != "title"):
            return False
        words = squeeze(scene.text[found.start() : end])
        candidate.target = candidate.pivot = Spot(found.start(), end, "text", words=words)
        return True

    def _drop_hedged(self, scene: Scene, candidate: Candidate, hedge: str) -> None:
        dropped = Dropped(reason="not_asserted", detail=f'The text does not assert it ("{hedge}").', quote=scene.text)
        if candidate.cues and dropped not in self.drops:
            self.drops.append(dropped)


def _reads_as_a_title(text: str, words: re.Match[str]) -> bool:
    """Asked for a title where there is none, a small model offers any description of the person."""
    if _MERE_ROLE.fullmatch(words[0]):
        return False
    return bool(JOBS.intersection(words[0].lower().split()) or _BEFORE_A_TITLE.search(text[: words.start()]))


def _is_believed(candidate: Candidate) -> bool:
    if candidate.target.kind == "date" and candidate.ended > 0.5:
        return False
    is_plain = (candidate.cues or candidate.target.kind == "title") and not candidate.guesses_a_link
    # The line above a list says what its items are.
    is_plain = is_plain or any(cue.end == 0 for cue in candidate.cues)
    return candidate.truth >= (LEAST_UNCUED if candidate.lacks_its_cue else LEAST_CUED if is_plain else LEAST_GUESSED)


def _pattern(scene: Scene, text: str, claim: str) -> tuple[str, str]:
    names = [spot.thing.name if spot.thing else spot.words for spot in (*scene.things, *scene.values)]
    for number, name in sorted(enumerate(names), key=lambda each: -len(each[1])):
        text, claim = (words.replace(name, f"<{chr(65 + number)}>") for words in (text, claim))
    return re.sub(r"\d+", "0", text), claim


def _is_accounted_for(scene: Scene, candidate: Candidate, believed: list[Candidate]) -> bool:
    others = [each for each in believed if each.declared is not candidate.declared]
    spent = [
        cue for each in others for cue in each.cues if each.target.thing and not cue.words.endswith((" at", " with"))
    ]
    target = candidate.target
    if candidate.guesses_a_link and any(
        each.declared is candidate.declared and not each.guesses_a_link and each.cues == candidate.cues
        for each in believed
    ):
        return True
    if candidate.guesses_a_link or target.kind == "text":
        # The "lead" of "lead of Project Reed" has been read already, and so has the "manager" of "sales manager".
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
    # "An adviser" to a project is a part in it, and no job title.
    if takes_titles(other.declared) and one.target.thing and one.target.thing.sort == "project":
        is_a_part = other.target.words in (cue.words for cue in one.cues) or _MERE_ROLE.fullmatch(other.target.words)
        return bool(is_a_part) and one.subject.thing is other.subject.thing
    if one is not other and (one.yields_to(other) or other.yields_to(one)):
        return other.yields_to(one)
    if (one.truth, -one.subject.start) <= (other.truth, -other.subject.start):
        return False
    if one.pair == other.pair:
        if not one.target.thing:
            return one.subject.thing is other.subject.thing
        same_clause = scene.clauses.at(one.pivot.start) == scene.clauses.at(other.pivot.start)
        return one.declared is other.declared or (
            same_clause and (other.guesses_a_link or one.truth - other.truth > MARGIN)
        )
    ends = _rival_ends(one, other)
    if not ends or scene.clauses.at(one.pivot.start) != scene.clauses.at(other.pivot.start):
        return False
    takes_turns = abs(one.ended - other.ended) > 0.5 or any(
        signs.is_replaced(scene.text, end.start, end.end) for end in ends
    )
    return not takes_turns and not scene.are_listed(*ends)


def _is_a_toss_up(candidate: Candidate, candidates: list[Candidate]) -> bool:
    """With no cue, the model often believes several readings of the same two ends."""
    others = (each for each in candidates if each.pair == candidate.pair and not each.yields_to(candidate))
    return candidate.lacks_its_cue and any(
        each is not candidate and each.truth > candidate.truth - MARGIN for each in others
    )


def _rival_ends(one: Candidate, other: Candidate) -> tuple[Spot, Spot] | None:
    """The ends at which two claims differ, when their property admits one at a time."""
    if one.declared is not other.declared:
        return None
    if one.declared.functional and one.subject.thing is other.subject.thing:
        return one.target, other.target
    if one.declared.inverse_functional and one.target.thing is other.target.thing:
        return one.subject, other.subject
    return None
