"""A sentence with the things and values that it mentions."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from kb import amounts, timewords
from kb.quotes import squeeze
from kb.reading.english import countries, signs
from kb.reading.english.clauses import Clauses
from kb.reading.english.dates import role_of
from kb.reading.english.sentences import Sentence
from kb.reading.questions.spans import spans
from kb.reading.questions.things import Spot

MAX_SPOTS = 40

_LISTED = re.compile(r"(?:\s*,)?\s*(?:and|&|or)?\s*")
_NUMBERED = re.compile(
    r"\b(?:clause|section|article|schedule|item|page|no\.?|floor|unit|suite|week)\s*$", re.IGNORECASE
)
_TITLE_GOES_ON = re.compile(r"\s+(?:of|for)\s+(?:the\s+)?")


class Scene:
    """`unnamed` is its text with names and defined terms blanked, so that no word of theirs is taken for a cue."""

    def __init__(self, sentence: Sentence, things: list[Spot]) -> None:
        self.sentence, self.text, self.things = sentence, sentence.text, things
        self.clauses = Clauses(self.text)
        self.unnamed = self.text
        for spot in things:
            if spot.kind == "name" or self._is_term(spot):
                self.unnamed = self.unnamed[: spot.start] + "~" * (spot.end - spot.start) + self.unnamed[spot.end :]
        quantities = list(self._quantities())
        self.is_crowded = len(things) + len(quantities) > MAX_SPOTS
        quantities = [] if self.is_crowded else quantities
        self.old_values = [spot for spot in quantities if signs.is_old_value(self.text, spot.start, spot.end)]
        self.values = [*(spot for spot in quantities if spot not in self.old_values), *self._titles()]

    @cached_property
    def moved_from(self) -> list[Spot]:
        """The A of "moves from A to B", where B is a thing or a title like it."""
        return [
            old
            for old, new in pairwise(sorted([*self.things, *self.values], key=lambda spot: spot.start))
            if old.kind == new.kind
            and old.kind in ("name", "title")
            and (old.thing and old.thing.class_key) == (new.thing and new.thing.class_key)
            and self.text[: old.start].endswith(" from ")
            and self.text[old.end : new.start] == " to "
        ]

    @cached_property
    def nouns(self) -> list[Spot]:
        """Its things, without the countries that only an adjective names."""
        return [spot for spot in self.things if not countries.is_adjective(self.text[spot.start : spot.end])]

    def are_listed(self, one: Spot, other: Spot) -> bool:
        """Whether they are items of one list: "A, B and C"."""
        first, last = sorted((one, other), key=lambda spot: spot.start)
        between = self.unnamed[first.end : last.start]
        return "implied" not in (one.kind, other.kind) and all(map(_LISTED.fullmatch, re.split("~+", between)))

    def is_formula(self, spot: Spot) -> bool:
        """The "I" of a letter and "the Tenant" of a contract are in most of their sentences."""
        return self.text[spot.start : spot.end].lower() in ("i", "me", "my", "our") or self._is_term(spot)

    def _is_term(self, spot: Spot) -> bool:
        words = self.text[spot.start : spot.end]
        return spot.kind == "reference" and spot.thing is not None and words.endswith(tuple(spot.thing.terms))

    def _quantities(self) -> Iterator[Spot]:
        dates = timewords.find(self.text)
        offsets = [Spot(each.start, each.end, "date", words=each.words) for each in timewords.find_offsets(self.text)]
        yield from offsets
        for date in dates:
            is_a_start = role_of(self.text, date, dates) == "start" or date.kind == "narrative"
            if not is_a_start and not _overlap(offsets, date.start, date.end):
                yield Spot(date.start, date.end, "date", words=squeeze(self.text[date.start : date.end]))
        taken = [*self.things, *offsets, *(Spot(date.start, date.end, "date") for date in dates)]
        for amount in amounts.find(self.text):
            if not _overlap(taken, amount.start, amount.end) and not _NUMBERED.search(self.text[: amount.start]):
                yield Spot(amount.start, amount.end, "number", words=amount.words)

    def _titles(self) -> Iterator[Spot]:
        named = [] if self.sentence.is_heading else spans(self.sentence)
        for title, following in zip(named, [*named[1:], None], strict=False):
            # "Halden Finance Director" is Halden's Finance Director.
            start = max([title.start, *(spot.end + 1 for spot in self.things if spot.overlaps(title.start, title.end))])
            if title.is_title and start < title.end:
                end = title.end
                if following and _TITLE_GOES_ON.fullmatch(self.text, end, following.start):
                    end = end if _overlap(self.things, following.start, following.end) else following.end
                yield Spot(start, end, "title", words=squeeze(self.text[start:end]))


def _overlap(spots: list[Spot], start: int, end: int) -> bool:
    return any(spot.overlaps(start, end) for spot in spots)
