"""What a passage gives a lead to: two ends whose classes fit a property, and a cue that stands by one of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from kb import timewords
from kb.ontology.schema import Ontology, Property
from kb.quotes import squeeze
from kb.reading.english.cues import VAGUE, stem
from kb.reading.english.words import FUNCTION_WORDS, WORD, phrases
from kb.reading.questions.scenes import Scene
from kb.reading.questions.things import Spot, Thing

_LIFE_SPAN = re.compile(r"\((?:[^()]*; )?(?P<birth>[^()–—]*?\d{4}[^()–—]*?) ?(?:[–—]| - |(?<=\d)-)(?P<death>[^()]*)\)")
_LIFE = {"birth": phrases("birth"), "death": phrases("death")}
_DATED = phrases("dated")
_DETERMINER = re.compile(r"(?:\b(?:an?|the|his|her|their|its)|['’]s) $")
_DESCRIPTION = re.compile(r"""(?: [\w-]+){0,4},? ["“]?""")
# The last three have the stems of other words.
_NO_CUES = FUNCTION_WORDS | VAGUE | {"former", "formerly", "found"}
_LIST_LINK = re.compile(r"""["”]?(?: \([^()]*\))?(?:,|,? (?:and|&)) (?:the )?["“]?""")


@dataclass(frozen=True)
class Lead:
    """`promise`, from 0 to 1, is how likely code finds it. `is_inferred`: no one sentence says it."""

    scene: Scene
    declared: Property
    subject: Spot
    target: Spot
    promise: float
    phrase: str
    is_inferred: bool = False

    @property
    def ends(self) -> tuple[object, object]:
        return self.subject.thing, self.target.thing or self.target.words


class Vocabulary:
    """The words of the properties' labels and descriptions. One that many properties use says less."""

    def __init__(self, properties: Sequence[Property], ontology: Ontology) -> None:
        kinds = {stem(word) for each in ontology.classes.values() for word in WORD.findall(each.title)}
        self._by_stem: dict[str, list[tuple[Property, float]]] = {}
        for declared in properties:
            label = _stems(declared.title) - kinds
            for word in label | _stems(declared.description) - kinds:
                self._by_stem.setdefault(word, []).append((declared, 1 if word in label else 0.85))
        self._nouns = {word for each in ontology.classes.values() for word in _stems(each.description)}

    def signalled_by(self, word: str) -> list[tuple[Property, float]]:
        root = "" if word.lower() in _NO_CUES else _root(word)
        # "Film" says what something is, and little of how it is linked.
        weight = 0.6 if root in self._nouns else 1
        return [(declared, strength * weight) for declared, strength in self._by_stem.get(root, ())]


def _root(word: str) -> str:
    return re.sub(r"(.)\1$", r"\1", stem(word))


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(_root(word) for word in WORD.findall(text) if word.lower() not in FUNCTION_WORDS and len(word) > 2)


def fits(ontology: Ontology, declared: Property, subject: Spot, target: Spot) -> bool:
    if (
        not subject.thing
        or subject.thing is target.thing
        or not ontology.fits(subject.thing.class_key, declared.domain)
    ):
        return False
    if target.thing:
        return not declared.datatype and ontology.fits(target.thing.class_key, declared.range)
    return declared.datatype == target.kind


def cued(scene: Scene, topic: Thing | None, vocabulary: Vocabulary, ontology: Ontology) -> Iterator[Lead]:
    """A cue ties what follows it to what precedes it, or to what the sentence or the document is about."""
    things = scene.nouns
    spots = sorted([*things, *_dates(scene)], key=lambda spot: spot.start)
    for cue in WORD.finditer(scene.unnamed):
        signalled = vocabulary.signalled_by(cue[0])
        if not signalled:
            continue
        owners = list(_owners(scene, things, cue, topic))
        for declared, strength in signalled:
            for after, nearness in _followers(scene, spots, cue):
                for owner, centrality in owners:
                    promise = strength * nearness * centrality
                    is_passive = bool(re.search(r"\bby\b", scene.text[cue.end() : after.start]))
                    for subject, target, order in ((owner, after, 1), (after, owner, 0.5 if is_passive else 0.8)):
                        if fits(ontology, declared, subject, target):
                            yield Lead(scene, declared, subject, target, promise * order, cue[0])


def life_spans(scene: Scene, properties: Sequence[Property], ontology: Ontology) -> Iterator[Lead]:
    """The dates and places of "Eva Lund (1901, Oslo - 1980)"."""
    for brackets in _LIFE_SPAN.finditer(scene.text):
        people = [spot for spot in scene.things if spot.end <= brackets.start() and spot.thing]
        if not people or not people[-1].thing or people[-1].thing.sort != "person":
            continue
        for side, meaning in _LIFE.items():
            inside = [
                spot
                for spot in (*_dates(scene), *scene.things)
                if brackets.start(side) <= spot.start < brackets.end(side)
            ]
            for declared in (each for each in properties if meaning.search(each.title)):
                for target in [spot for spot in inside if fits(ontology, declared, people[-1], spot)][:1]:
                    yield Lead(scene, declared, people[-1], target, 1, declared.title)


def years(scene: Scene, topic: Thing | None, properties: Sequence[Property], ontology: Ontology) -> Iterator[Lead]:
    """The year of "Salt Hours (1971)", "her 1971 film Salt Hours" and "Salt Hours is a 1971 film"."""
    things = scene.nouns
    for date in _dates(scene):
        dated = [spot for spot in things if scene.text[spot.end : date.start].lstrip('"”') == " ("]
        if _DETERMINER.search(scene.text, 0, date.start):
            is_defining = re.search(r"\b(?:is|was) an? $", scene.text[: date.start])
            following = [spot for spot in things if _DESCRIPTION.fullmatch(scene.text, date.end, spot.start)]
            dated = (things[:1] or [Spot(0, 0, "implied", topic)]) if is_defining else following[:1]
        for declared, subject in product(properties, dated):
            if _DATED.search(declared.title) and fits(ontology, declared, subject, date):
                yield Lead(scene, declared, subject, date, 0.9, declared.title)


def _dates(scene: Scene) -> list[Spot]:
    return [
        Spot(date.start, date.end, "date", words=squeeze(scene.text[date.start : date.end]))
        for date in timewords.find(scene.text)
        if not date.relative and not any(spot.overlaps(date.start, date.end) for spot in scene.things)
    ]


def _followers(scene: Scene, spots: Sequence[Spot], cue: re.Match[str]) -> Iterator[tuple[Spot, float]]:
    """The spots after a cue, each less likely for the words and names between. A list's items are all alike."""
    at, nearness, last = cue.end(), 1.0, None
    for spot in (spot for spot in spots if spot.start >= cue.end()):
        between = scene.text[at : spot.start]
        is_listed = last and last.thing and spot.thing and last.thing.class_key == spot.thing.class_key
        if not (is_listed and _LIST_LINK.fullmatch(between)):
            words = [word for word in WORD.findall(between) if word.lower() not in FUNCTION_WORDS]
            nearness *= 0.87 ** len(words) * (1 if not last else 0.85 if not (last.thing and spot.thing) else 0.55)
            nearness *= 0.6 if scene.clauses.at(spot.start) != scene.clauses.at(at - 1) else 1
        yield spot, nearness
        at, last = spot.end, spot


def _owners(
    scene: Scene, things: Sequence[Spot], cue: re.Match[str], topic: Thing | None
) -> Iterator[tuple[Spot, float]]:
    """What the cue may be said of: the thing just before it, the sentence's first, and the topic."""
    before = [spot for spot in things if spot.end <= cue.start()]
    if before:
        words = len(WORD.findall(scene.text[before[-1].end : cue.start()]))
        yield before[-1], 1 if words <= 3 or len(before) == 1 else 0.6
        yield before[0], 0.9
    elif after := [spot for spot in things if re.search(r", $", scene.text[: spot.start]) and spot.kind == "reference"]:
        # "Born in Leeds, she ..."
        yield after[0], 0.9
    if topic:
        own = next((spot for spot in things if spot.thing is topic), Spot(0, 0, "implied", topic))
        yield own, 0.6 if before else 0.9
