"""What "she", "we", "you" and "the project" stand for."""

import re
from collections.abc import Callable, Sequence

from kb.llm.client import Model
from kb.quotes import squeeze
from kb.reading.english import signs
from kb.reading.english.sentences import FIELD, Sentence
from kb.reading.english.words import WORD, phrases
from kb.reading.questions import prompts
from kb.reading.questions.roster import Roster
from kb.reading.questions.things import NOUNS, Spot, Thing

_PRONOUN = re.compile(
    r"\b(?:[Hh](?:e|im|is|er)|[Ss]he|[Ii]ts?|[Yy]our?|[Ww]e|us|[Oo]ur|I|[Mm]y|me|(?<=\w\s)there(?!\s(?:is|are|w[ae]|has|have|will)))\b(?![-/.]\w)"
)
_DESCRIPTION = re.compile(r"\b(?:[Tt]he|[Tt]his)\s+(\w+)\b(?!\s+[A-Z]|[\"”])")
_EMPTY_IT = re.compile(r"[Ii]t\s+(?:is|was|has been|will be|seems|gives)\b[^,;]{0,40}?\s(?:that|to)\b")
_COURTESY = re.compile(r"I\s+(?:am\s+\w+\s+to|would like|(?:can |hereby )?confirm|write|am writing)\b")
_ADDRESSEE = re.compile(r"\W*(?:Dear|Hi|Hello|To:)\W*(?:\w{2,4}\.? )?$")
_AUTHOR = re.compile(r"\W*From:\W*$")
_WE = re.compile(r"\b(?:[Ww]e|us|[Oo]ur)\b")
_AMONG_US = phrases("among_us")
_ELSEWHERE = re.compile(r"\bfrom\s+$|\b(?:previously|before|formerly|spent)\b", re.IGNORECASE)
_MASCULINE = ("he", "him", "his")
_MOST_CANDIDATES = 3


class References:
    """Follows a chunk's sentences in order. `topic` is the thing that the document's heading names."""

    def __init__(
        self, model: Model, roster: Roster, opening: Sequence[Sentence], sentences: Sequence[Sentence]
    ) -> None:
        self.model, self.roster = model, roster
        named = [(sentence, spot) for sentence in (*opening, *sentences) for spot in roster.spots(sentence)]
        self._in_order = list(dict.fromkeys([*(spot.thing for _, spot in named if spot.thing), *roster.things]))
        self.topic = next((spot.thing for sentence, spot in named[:1] if sentence.is_heading), None)
        self._addressee = _person_after(_ADDRESSEE, named)
        signatures = (spot.thing for sentence, spot in reversed(named) if spot.end - spot.start == len(sentence.text))
        self._author = _person_after(_AUTHOR, named) or next(
            (
                thing
                for thing in signatures
                if thing and thing.sort == "person" and thing not in (self._addressee, self.topic)
            ),
            None,
        )
        self._home = _home(named)
        self._prominent = {spot.thing for sentence, spot in named if sentence in opening or sentence.text[-1] != "."}
        self._history: list[tuple[Sentence, list[Spot]]] = []

    def follow(self, sentence: Sentence, may_ask: bool) -> list[Spot]:
        """The things that the next sentence mentions, by name or otherwise."""
        spots = self.roster.spots(sentence)
        found = [] if sentence.is_row else [*_DESCRIPTION.finditer(sentence.text), *_PRONOUN.finditer(sentence.text)]
        for match in sorted(found, key=re.Match.start):
            if not any(spot.overlaps(*match.span()) for spot in spots):
                if match.re is _DESCRIPTION:
                    thing = self._described(match[1].lower(), spots)
                else:
                    thing = self._meant(sentence, match, spots, may_ask)
                if thing:
                    spots = sorted([*spots, Spot(*match.span(), "reference", thing)], key=lambda spot: spot.start)
        self._history.append((sentence, spots))
        return spots

    def implied(self, fits: Callable[[Thing], bool]) -> Thing | None:
        """The thing that a sentence which names none is taken to be about."""
        if self.topic and self.topic.sort == "person" and fits(self.topic):
            return self.topic
        current = self._history[-1][0] if self._history else None
        for above, spots in self._history[-2:-1]:
            # A signature's title is under its name.
            if (
                len(spots) == 1
                and spots[0].end - spots[0].start == len(above.text)
                and spots[0].thing
                and fits(spots[0].thing)
            ):
                return spots[0].thing
        if current and FIELD.match(current.text):
            # Every line of a form is about the first thing of its kind there.
            block = (
                spot.thing for each, spots in self._history if each.paragraph == current.paragraph for spot in spots
            )
            if first := next((thing for thing in block if thing and thing is not self._author and fits(thing)), None):
                return first
        recent = (
            spot.thing
            for _, spots in reversed(self._history)
            for spot in spots
            if spot.thing and spot.thing is not self._author
        )
        thing = next((thing for thing in (*recent, *self._in_order) if fits(thing)), None)
        if (
            thing
            and thing.sort == "organization"
            and self._home
            and fits(self._home)
            and not self._just_mentioned(thing)
        ):
            return self._home
        return thing

    def has_met(self, thing: Thing) -> bool:
        """Whether the text has mentioned it by now, or has it in its opening or alone on a line, as a signature is."""
        return thing in self._prominent or any(spot.thing is thing for _, spots in self._history for spot in spots)

    def _just_mentioned(self, thing: Thing) -> bool:
        """Whether it is what this sentence or the last is about."""
        return any(spots and spots[0].thing is thing for _, spots in self._history[-2:])

    def _described(self, noun: str, spots: list[Spot]) -> Thing | None:
        def fits(thing: Thing) -> bool:
            if thing.sort == "person":
                return False
            return noun in (
                *NOUNS.get(thing.sort, ()),
                thing.class_key,
                *(WORD.findall(thing.name.lower())[-1:] if not thing.sort else ()),
            )

        is_beside = [
            spot.thing for spot in spots if spot.thing and fits(spot.thing) and spot.thing.sort != "organization"
        ]
        last = [
            spot.thing
            for each, found in self._history[-1:]
            for spot in found
            if spot.thing and fits(spot.thing) and not _ELSEWHERE.search(each.text[: spot.start])
        ]
        return next(iter([*is_beside, *last]), None) or self.implied(fits)

    def _meant(self, sentence: Sentence, match: re.Match[str], spots: list[Spot], may_ask: bool) -> Thing | None:
        word = match[0].lower()
        earlier = [spot.thing for spot in spots if spot.thing and spot.end <= match.start()]
        if word in ("you", "your"):
            return self._addressee
        if word in ("i", "me", "my"):
            if _COURTESY.match(sentence.text, match.start()):
                return None
            return self._author if not earlier or word != "i" or sentence.text[match.start() - 2].islower() else None
        if word in ("we", "us", "our"):
            return None if any(spot.thing is self._home and spot.kind == "name" for spot in spots) else self._home
        if word in ("it", "its", "there"):
            if _EMPTY_IT.match(sentence.text, match.start()):
                return None
            before = [spot.thing for _, last in self._history[-2:][::-1] for spot in last if spot.thing]
            if word == "it" and earlier:
                # What somebody leads or signs is likelier the last sentence's project than its company.
                before.sort(key=lambda thing: thing.sort == "organization")
            sorts = ("organization", "") if word == "there" else ("organization", "project", "contract", "")
            return next((thing for thing in (*earlier, *before, self.topic) if thing and thing.sort in sorts), None)
        return self._person(sentence, word, earlier, may_ask)

    def _person(self, sentence: Sentence, word: str, earlier: list[Thing], may_ask: bool) -> Thing | None:
        pronoun = "he" if word in _MASCULINE else "she"

        def people(things: list[Thing | None]) -> list[Thing]:
            return [
                each
                for each in things
                if each
                and each.sort == "person"
                and each.pronoun in ("", pronoun)
                and each not in (self._author, self._addressee)
            ]

        last_sentence, last = None, []
        for last_sentence, spots in reversed(self._history):
            central = [spot.thing for spot in spots if not signs.is_bystander(last_sentence.text, spot.start, spot.end)]
            if last := people(central) or people([spot.thing for spot in spots]):
                break
        own, topic = people(list(earlier)), people([self.topic])
        # "Eva replaces him" is not about Eva, where "Eva and her team" is.
        is_object = word == "him" or (
            word == "her" and bool(re.search(r"\bher(?:\W*$|[,.]|\s+(?:as|on|in|at|from|to)\b)", sentence.text))
        )
        order = (
            ([each for each in (*last, *topic) if each not in own[:1]] or own) if is_object else own or [*topic, *last]
        )
        candidates = list(dict.fromkeys(order or people(list(reversed(self.roster.things)))[:1]))[:_MOST_CANDIDATES]
        if not candidates:
            return None
        chosen = candidates[0]
        if len(candidates) > 1 and may_ask and chosen is not self.topic:
            passage = squeeze(f"{last_sentence.text if last_sentence and not own else ''} {sentence.text}")
            odds = self.model.choose(
                "pronouns",
                prompts.about_pronoun(passage, word, [each.name for each in candidates]),
                [each.name for each in candidates],
            )
            chosen = max(candidates, key=lambda each: odds[each.name])
        chosen.pronoun = pronoun
        return chosen


def _person_after(label: re.Pattern[str], named: list[tuple[Sentence, Spot]]) -> Thing | None:
    people = (spot.thing for sentence, spot in named if label.match(sentence.text[: spot.start]))
    return next((thing for thing in people if thing and thing.sort == "person"), None)


def _home(named: list[tuple[Sentence, Spot]]) -> Thing | None:
    """The organization that "we" means: the first that is not set against "us", as a supplier or a last employer is."""
    outsiders = set()
    for sentence, spot in named:
        if spot.thing and spot.thing.sort == "organization" and spot.thing not in outsiders:
            is_set_against_us = _WE.search(sentence.text) and not _AMONG_US.search(sentence.text)
            if not is_set_against_us and not _ELSEWHERE.search(sentence.text[: spot.start]):
                return spot.thing
            outsiders.add(spot.thing)
    return None
