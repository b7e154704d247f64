"""Leads to where things are and come from, which prose says with a comma, an "in" or an adjective."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from kb.ontology.schema import Ontology, Property
from kb.reading.english import countries
from kb.reading.english.cues import NATIONALITY, WHEREABOUTS, is_about_places
from kb.reading.questions.scenes import Scene
from kb.reading.questions.things import Spot, Thing
from kb.reading.survey.leads import Lead, fits
from kb.reading.survey.names import is_a_language

_WITHIN = re.compile(
    r"""["”)]?(?: \([^()]*\))?(?:,|,? (?:(?:is|are|located|situated|lies) )*(?:in|within|of))(?: [a-z-]+){0,5} """
)
_IS_A = re.compile(r"\b(?:is|was|are|were) (?:an?|the|one) ")
_DESCRIBES = re.compile(r"(?:[ -](?!(?:in|of|at|by|for|from|to|with|the|who|that)\b)[a-z-]+,?){0,4} [\"“]?")
_LOCATED = re.compile(r"\b(?:located|situated|lies|based|held)\b")
_BESIDE = re.compile(r"\b(?:near|from|between|to|with|by|(?:north|south|east|west)+ of) (?:the )?$")
# For the country that a passage names most, and for the next. People and works come from anywhere.
_PLACE_PROMISE, _ORIGIN_PROMISE = (0.6, 0.53), (0.55, 0)


class Places:
    def __init__(self, properties: Sequence[Property], ontology: Ontology) -> None:
        self.ontology = ontology
        self.whereabouts = [each for each in properties if WHEREABOUTS.search(each.title)]
        self.origins = [each for each in properties if is_about_places(each)]

    def in_sentence(self, scene: Scene, topic: Thing | None) -> Iterator[Lead]:
        """As in "Leeds, England", "a mill in Leeds", "the Kenyan poet Eva Lund" and "is a Kenyan poet"."""
        spots = [spot for spot in scene.things if not is_a_language(scene.text, spot.start, spot.end)]
        for place, spot in enumerate(spots):
            before = [each for each in spots[:place] if each in scene.nouns]
            # "It is a mill in Leeds" is about its first thing, or else the topic.
            about = before[:1] or ([Spot(0, 0, "implied", topic)] if topic else [])
            is_defining = bool(_IS_A.search(scene.text, 0, spot.start))
            if spot not in scene.nouns:
                for described in spots[place + 1 : place + 2]:
                    if _DESCRIBES.fullmatch(scene.text, spot.end, described.start) and described.kind == "name":
                        yield from self._leads(scene, self.origins, described, spot, 0.9)
                if is_defining:
                    yield from (lead for each in about for lead in self._leads(scene, self.origins, each, spot, 0.9))
                continue
            for inner in before[-1:]:
                if _WITHIN.fullmatch(scene.text, inner.end, spot.start) and not _is_in_a_list(scene, inner, spot):
                    yield from self._leads(scene, self.whereabouts, inner, spot, 0.9)
            is_located = is_defining or _LOCATED.search(scene.text, 0, spot.start)
            if is_located and not _BESIDE.search(scene.text, 0, spot.start):
                yield from (lead for each in about for lead in self._leads(scene, self.whereabouts, each, spot, 0.7))

    def in_passage(self, scenes: Sequence[Scene]) -> Iterator[Lead]:
        """A passage names its country once, and not again for each town, firm and person."""
        mentions = Counter(
            spot.thing
            for scene in scenes
            for spot in scene.things
            if spot.thing and _is_a_country(spot) and not is_a_language(scene.text, spot.start, spot.end)
        )
        firsts: dict[Thing | None, tuple[Scene, Spot]] = {}
        for scene in scenes:
            for spot in scene.things:
                if spot.thing not in mentions and spot.kind == "name":
                    firsts.setdefault(spot.thing, (scene, spot))
        # Only properties meant for countries: "located in" follows from them, or takes a smaller place.
        national = [each for each in self.origins if NATIONALITY.search(each.title)]
        for rank, (country, _) in enumerate(mentions.most_common(len(_PLACE_PROMISE))):
            target = Spot(0, 0, "implied", country)
            for (scene, spot), declared in product(firsts.values(), national):
                promise = (_PLACE_PROMISE if declared in self.whereabouts else _ORIGIN_PROMISE)[rank]
                if fits(self.ontology, declared, spot, target):
                    yield Lead(scene, declared, spot, target, promise, declared.title, is_inferred=True)

    def _leads(
        self, scene: Scene, properties: Sequence[Property], inner: Spot, outer: Spot, promise: float
    ) -> Iterator[Lead]:
        if not _is_a_country(inner):
            fitting = [each for each in properties if fits(self.ontology, each, inner, outer)]
            yield from (Lead(scene, each, inner, outer, promise, each.title) for each in fitting)


def _is_a_country(spot: Spot) -> bool:
    return bool(spot.thing and countries.is_country(spot.thing.name))


def _is_in_a_list(scene: Scene, one: Spot, other: Spot) -> bool:
    """As in "Leeds, York and Hull"."""
    goes_on = re.match(r"(?:, [^,.]{1,30}){0,3},? (?:and|or) (?:the )?[A-Z]", scene.text[other.end :])
    is_pair_in_a_list = goes_on and re.match(r"[\w ]*, [A-Z]", scene.text[other.end + goes_on.end() :])
    return scene.text[one.end : other.start] in (", ", ", the ") and bool(goes_on) and not is_pair_in_a_list
