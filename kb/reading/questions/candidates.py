"""What a sentence could say: every property whose ends fit two of its spots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kb import amounts, timewords
from kb.ontology.schema import Ontology, Property
from kb.reading.english import signs
from kb.reading.english.clauses import Clauses
from kb.reading.english.cues import Cues, takes_titles
from kb.reading.english.dates import role_of
from kb.reading.english.sentences import FIELD, Sentence
from kb.reading.questions.references import References
from kb.reading.questions.spans import spans
from kb.reading.questions.things import Spot, Thing

_LISTED = re.compile(r"(?:\s*,)?\s*(?:and|&|or)?\s*")
_NUMBERED = re.compile(
    r"\b(?:clause|section|article|schedule|item|page|no\.?|number|floor|unit|suite|week|grade)\s*$", re.IGNORECASE
)
_TITLE_GOES_ON = re.compile(r"\s+(?:of|for)\s+(?:the\s+)?")
_ADDRESSING = re.compile(r"\W*(?:From|To|Cc|Date|Sent|Present|Attendees|Apologies)\W*:|Dear\b", re.IGNORECASE)


@dataclass(eq=False)
class Candidate:
    """`cue` is the word that signals its property. The model's verdict fills in `truth` and `is_over`."""

    declared: Property
    subject: Spot
    target: Spot
    cue: str
    truth: float = 0
    is_over: bool = False

    @property
    def spots(self) -> list[Spot]:
        """The ends that are in the sentence, in its order."""
        return sorted(
            (spot for spot in (self.subject, self.target) if spot.kind != "implied"), key=lambda spot: spot.start
        )

    @property
    def pivot(self) -> Spot:
        """The end whose clause makes the claim."""
        return self.spots[-1] if self.target.thing else self.target

    @property
    def pair(self) -> frozenset[object]:
        return (
            frozenset({self.subject.thing, self.target.thing}) if self.target.thing else frozenset({self.target.start})
        )


class Scene:
    """A sentence with its things and values."""

    def __init__(self, sentence: Sentence, things: list[Spot]) -> None:
        self.sentence, self.text, self.things = sentence, sentence.text, things
        self.clauses = Clauses(self.text)
        self.values = _values(sentence, things)
        self.unnamed = self.text
        for spot in things:
            if spot.kind == "name" or not self.text[spot.start + 1 : spot.end].islower():
                self.unnamed = self.unnamed[: spot.start] + "~" * (spot.end - spot.start) + self.unnamed[spot.end :]

    def are_listed(self, one: Spot, other: Spot) -> bool:
        """Whether they are items of one list: "A, B and C"."""
        first, last = sorted((one, other), key=lambda spot: spot.start)
        between = self.unnamed[first.end : last.start]
        return "implied" not in (one.kind, other.kind) and all(map(_LISTED.fullmatch, re.split("~+", between)))


def _values(sentence: Sentence, things: list[Spot]) -> list[Spot]:
    text = sentence.text
    dates = timewords.find(text)
    offsets = timewords.find_offsets(text)
    found = [Spot(each.start, each.end, "date", words=each.words) for each in offsets]
    found += [
        Spot(date.start, date.end, "date", words=" ".join(text[date.start : date.end].split()))
        for date in dates
        if role_of(text, date, dates) != "start"
        and date.kind != "narrative"
        and not any(spot.overlaps(date.start, date.end) for spot in found)
    ]
    taken = [*things, *(Spot(each.start, each.end, "date") for each in (*dates, *offsets))]
    for amount in amounts.find(text):
        if not any(spot.overlaps(amount.start, amount.end) for spot in taken) and not _NUMBERED.search(
            text[: amount.start]
        ):
            found.append(Spot(amount.start, amount.end, "number", words=amount.words))
    found = [spot for spot in found if not signs.is_old_value(text, spot.start, spot.end)]
    named = spans(sentence)
    for title, following in zip(named, [*named[1:], None], strict=False):
        if title.is_title and not any(spot.overlaps(title.start, title.end) for spot in things):
            end = title.end
            if (
                following
                and _TITLE_GOES_ON.fullmatch(text, end, following.start)
                and not any(spot.overlaps(following.start, following.end) for spot in things)
            ):
                end = following.end
            found.append(Spot(title.start, end, "title", words=" ".join(text[title.start : end].split())))
    return found


def candidates(scene: Scene, cues: dict[str, Cues], ontology: Ontology, references: References) -> list[Candidate]:
    """One for each claim, at the nearest of its spots."""
    if _ADDRESSING.match(scene.text) and not scene.sentence.is_row and len(scene.text.split()) < 25:
        return []
    best: dict[tuple[object, ...], Candidate] = {}
    for key, own in cues.items():
        declared = ontology.properties[key]
        found = own.found_in(scene.unnamed)
        for subject, target in _ends(scene, declared, bool(found), ontology, references):
            candidate = Candidate(declared, subject, target, "")
            candidate.cue = _cue_for(scene, candidate, found)
            names = " ".join(spot.thing.name for spot in (subject, target) if spot.thing)
            if own.rule_out(f"{scene.clauses.around(candidate.pivot.start)} {names}") or not _is_plausible(
                scene, candidate, references.topic
            ):
                continue
            ends = (subject.thing, target.thing or target.start)
            same = (key, frozenset(ends) if declared.symmetric else ends)
            best[same] = min(
                best.get(same, candidate), candidate, key=lambda each: (not each.cue, distance(scene, each))
            )
    return list(best.values())


def distance(scene: Scene, candidate: Candidate) -> tuple[bool, bool, bool, int]:
    """Less for ends that are in one clause, with the subject first, and close together."""
    subject, target = candidate.subject, candidate.target
    if len(candidate.spots) == 1:
        return True, True, True, 0
    return (
        False,
        scene.clauses.at(subject.start) != scene.clauses.at(target.start) and scene.clauses.is_aside(subject.start),
        subject.start > target.start,
        abs(subject.start - target.start),
    )


def _ends(
    scene: Scene, declared: Property, is_cued: bool, ontology: Ontology, references: References
) -> Iterator[tuple[Spot, Spot]]:
    def present(allowed: tuple[str, ...]) -> list[Spot]:
        return [spot for spot in scene.things if spot.thing and ontology.fits(spot.thing.class_key, allowed)]

    def implied(allowed: tuple[str, ...]) -> list[Spot]:
        absent = set[Thing | None](spot.thing for spot in scene.things)
        thing = (
            references.implied(lambda thing: ontology.fits(thing.class_key, allowed) and thing not in absent)
            if allowed
            else references.topic
        )
        return [Spot(0, 0, "implied", thing)] if is_cued and thing and thing not in absent else []

    subjects = present(declared.domain)
    if declared.datatype:
        targets = _targets(scene, declared, is_cued)
    else:
        targets = present(declared.range)
    pairs = [
        (subject, target)
        for subject in subjects
        for target in targets
        if not subject.thing or subject.thing is not target.thing
    ]
    if not pairs or not declared.domain:
        pairs += (
            [(subject, target) for target in targets for subject in implied(declared.domain)]
            if not subjects or not declared.domain
            else []
        )
        if not declared.datatype and not targets:
            pairs += [(subject, target) for subject in subjects for target in implied(declared.range)]
    yield from pairs


def _targets(scene: Scene, declared: Property, is_cued: bool) -> list[Spot]:
    """An empty `text` spot stands for words that the model has yet to point out."""
    if declared.datatype in ("number", "date"):
        return [spot for spot in scene.values if spot.kind == declared.datatype]
    titles = [spot for spot in scene.values if spot.kind == "title" and takes_titles(declared)]
    last = len(scene.text) - 1
    return titles or ([Spot(last, last, "text" if declared.datatype == "text" else "boolean")] if is_cued else [])


def _cue_for(scene: Scene, candidate: Candidate, found: list[re.Match[str]]) -> str:
    """A cue counts in the claim's own clause, or between its ends."""
    first, last, clause = candidate.spots[0].start, candidate.spots[-1].end, scene.clauses.at(candidate.pivot.start)
    is_unplaced = candidate.target.kind in ("text", "boolean")
    near = [
        cue for cue in found if is_unplaced or scene.clauses.at(cue.start()) == clause or first <= cue.start() < last
    ]
    if candidate.target.kind == "date":
        near = [cue for cue in near if not candidate.target.overlaps(*cue.span())]
    return min(near, key=lambda cue: abs(cue.start() - candidate.pivot.start))[0] if near else ""


def _is_plausible(scene: Scene, candidate: Candidate, topic: Thing | None) -> bool:
    subject, target = candidate.subject, candidate.target
    if not candidate.cue and (len(candidate.spots) == 1 or target.kind == "date"):
        return False
    is_passing_mention = any(
        scene.text[spot.start : spot.end] in ("I", "me", "my")
        or scene.unnamed[spot.start] == "~"
        and spot.kind == "reference"
        for spot in candidate.spots
    )
    if is_passing_mention and not candidate.cue:
        return False
    # A person is left unnamed only in a form, under a signature, or in a text that is all about them.
    if (
        subject.kind == "implied"
        and subject.thing
        and subject.thing.sort == "person"
        and target.kind not in ("number", "date")
    ):
        return (
            subject.thing is topic
            or bool(FIELD.match(scene.text))
            or (
                target.kind == "title" and target.start == 0 and scene.text[-1] != "." and not scene.sentence.is_heading
            )
        )
    if target.kind == "number":
        unit = (amounts.amount(target.words) or amounts.Amount("", "")).unit
        wanted = amounts.unit_of(candidate.declared.unit or "")
        return bool(candidate.cue or amounts.is_currency(unit)) and (
            not wanted or not unit or amounts.is_currency(unit) == amounts.is_currency(wanted)
        )
    if not target.thing or len(candidate.spots) == 1:
        return True
    if subject.thing and subject.thing.class_key == target.thing.class_key and scene.are_listed(subject, target):
        return bool(candidate.cue) and candidate.declared.symmetric
    # "Ada joined Norvik, and Bo joined Ostra": a clause with its own subject is not about the one before.
    first, last = candidate.spots
    opens_at = scene.clauses.start(last.start)
    return first.start >= opens_at or not any(
        other is not last
        and other.thing
        and first.thing
        and other.thing is not first.thing
        and other.thing.class_key == first.thing.class_key
        and opens_at <= other.start < last.start
        and len(scene.text[opens_at : other.start].split()) <= 1
        and not signs.is_replaced(scene.text, other.start, other.end)
        for other in scene.things
    )
