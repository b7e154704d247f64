"""What a sentence could say: every property whose ends fit two of its spots."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kb import amounts
from kb.ontology.schema import Ontology, Property
from kb.reading.english import signs
from kb.reading.english.cues import Cues, takes_titles
from kb.reading.english.sentences import FIELD
from kb.reading.questions.references import References
from kb.reading.questions.scenes import Scene
from kb.reading.questions.things import Spot, Thing

_ADDRESSING = re.compile(r"\W*(?:(?:From|To|Cc|Date|Sent|Present|Attendees|Apologies)\W*:|Dear\b)", re.IGNORECASE)
_STOOD_IN_FOR = re.compile(r"\b(?:cover\w*|(?:stand|stood|fill|step)\w* in|deputi[sz]\w+) for\s+$")


@dataclass(eq=False)
class Candidate:
    """`pivot` is the end whose clause makes the claim, and `cues` are the words there that signal its property.

    The model's verdict fills in `truth`, and `ended`: the share of that which says that it is over.
    """

    declared: Property
    subject: Spot
    target: Spot
    pivot: Spot
    cues: list[Spot] = field(default_factory=list)
    truth: float = 0
    ended: float = 0
    vocabulary: Cues | None = None

    @property
    def lacks_its_cue(self) -> bool:
        """The lack counts against it only when the thesaurus knows its property."""
        return not self.cues and self.target.kind != "title" and bool(self.vocabulary and self.vocabulary.synonyms)

    def yields_to(self, other: "Candidate") -> bool:
        """A team member "other than its lead" is not the one who leads."""
        return self.pair == other.pair and bool(self.vocabulary and self.vocabulary.rule_out(other.declared.title))

    @property
    def spots(self) -> list[Spot]:
        """The ends that are in the sentence, in its order."""
        return _in_sentence(self.subject, self.target)

    @property
    def guesses_a_link(self) -> bool:
        return self.target.thing is not None and len(self.spots) == 1

    @property
    def pair(self) -> frozenset[object]:
        """Equal for candidates that read the same words."""
        return frozenset({self.subject.thing, self.target.thing} if self.target.thing else {self.target.start})


def candidates(scene: Scene, cues: dict[Property, Cues], ontology: Ontology, references: References) -> list[Candidate]:
    """One for each claim, at the nearest of its spots."""
    if _ADDRESSING.match(scene.text) and not scene.sentence.is_row and scene.text[-1] != ".":
        return []
    best: dict[tuple[object, ...], Candidate] = {}
    for declared, own in cues.items():
        found = [Spot(*cue.span(), "cue", words=cue[0]) for cue in own.found_in(scene.unnamed)]
        above = [Spot(0, 0, "cue", words=cue[0]) for cue in own.found_in(scene.sentence.lead_in)]
        for subject, target in _ends(scene, declared, bool(found or above), ontology, references):
            candidate = _candidate(scene, declared, subject, target, found)
            candidate.cues = candidate.cues or above
            candidate.vocabulary = own
            names = " ".join(spot.thing.name for spot in (subject, target) if spot.thing)
            if own.rule_out(f"{scene.clauses.around(candidate.pivot.start)} {names}"):
                continue
            if _is_plausible(scene, candidate, references):
                ends = (subject.thing, target.thing or target.start)
                same = (declared, frozenset(ends) if declared.symmetric else ends)
                rivals = (best.get(same, candidate), candidate)
                best[same] = min(rivals, key=lambda each: (not each.cues, distance(scene, each)))
    return list(best.values())


def distance(scene: Scene, candidate: Candidate) -> tuple[int, ...]:
    """Less when the subject is in the sentence, outside any aside, before its target, and close to it."""
    subject, target, clauses = candidate.subject, candidate.target, scene.clauses
    if len(candidate.spots) == 1:
        return (1,)
    is_apart = clauses.is_aside(subject.start) and clauses.at(subject.start) != clauses.at(target.start)
    is_bystander = not target.thing and signs.is_bystander(scene.text, subject.start, subject.end)
    return 0, is_apart or is_bystander, subject.start > target.start, abs(subject.start - target.start)


def has_a_lead(scene: Scene, candidate: Candidate) -> bool:
    """Under a large ontology too many properties fit any two names for those with no cue to be asked."""
    if not candidate.target.thing:
        return bool(candidate.cues) or candidate.target.kind == "title"
    return bool(candidate.cues) and all(spot in scene.nouns for spot in candidate.spots)


def _in_sentence(*ends: Spot) -> list[Spot]:
    return sorted((spot for spot in ends if spot.kind != "implied"), key=lambda spot: spot.start)


def _ends(
    scene: Scene, declared: Property, is_cued: bool, ontology: Ontology, references: References
) -> Iterator[tuple[Spot, Spot]]:
    mentioned = {spot.thing for spot in scene.things}

    def present(allowed: tuple[str, ...]) -> list[Spot]:
        return [spot for spot in scene.things if spot.thing and ontology.fits(spot.thing.class_key, allowed)]

    def implied(allowed: tuple[str, ...]) -> list[Spot]:
        def fits(thing: Thing) -> bool:
            return ontology.fits(thing.class_key, allowed) and thing not in mentioned

        thing = references.implied(fits) if allowed else references.topic
        return [Spot(0, 0, "implied", thing)] if is_cued and thing and thing not in mentioned else []

    subjects = present(declared.domain)
    targets = _values(scene, declared, is_cued) if declared.datatype else present(declared.range)
    pairs = [(subject, target) for subject in subjects for target in targets if subject.thing is not target.thing]
    yield from pairs
    if not pairs or not declared.domain:
        yield from ((subject, target) for subject in implied(declared.domain) for target in targets)
    absent = tuple(key for key in declared.range if not present((key,)))
    if absent or (not targets and not declared.datatype):
        yield from ((subject, target) for subject in subjects for target in implied(absent))


def _values(scene: Scene, declared: Property, is_cued: bool) -> list[Spot]:
    """An empty `text` spot stands for words that the model has yet to point out."""
    if declared.datatype in ("number", "date"):
        return [spot for spot in scene.values if spot.kind == declared.datatype]
    titles = [spot for spot in scene.values if spot.kind == "title" and takes_titles(declared)]
    last = len(scene.text) - 1
    return titles or ([Spot(last, last, "text" if declared.datatype == "text" else "boolean")] if is_cued else [])


def _candidate(scene: Scene, declared: Property, subject: Spot, target: Spot, cues: list[Spot]) -> Candidate:
    """A cue counts in the clause of the later end, between the ends, or in a clause that goes on about them."""
    spots, clause_at = _in_sentence(subject, target), scene.clauses.at
    if target.kind in ("text", "boolean"):
        return Candidate(declared, subject, target, target, cues)
    pivot = spots[-1] if target.thing else target
    cues = [cue for cue in cues if not (target.kind == "date" and target.overlaps(cue.start, cue.end))]
    own = (clause_at(pivot.start), clause_at(scene.clauses.governing(pivot.start)))
    near = [cue for cue in cues if clause_at(cue.start) in own]
    # A term is about its thing, however much address lies between them.
    near = near or [cue for cue in cues if pivot.thing and cue.words in pivot.thing.terms and cue.start > pivot.start]
    if not near and target.thing:
        # "A joined B in 2015 and became chief executive in 2020", and "Based in B, A makes pumps".
        for cue in cues:
            beside = {spot.thing for spot in scene.things if clause_at(spot.start) == clause_at(cue.start)}
            is_opener = len(spots) == 2 and spots[0] is target and beside == {target.thing}
            has_moved_on = any(pivot.end <= spot.start < cue.start and spot.kind == "name" for spot in scene.things)
            goes_on = cue.start > pivot.start and beside <= {subject.thing} and not has_moved_on
            if is_opener or goes_on:
                return Candidate(declared, subject, target, cue, [cue])
    between = [cue for cue in cues if spots[0].start <= cue.start < spots[-1].end]
    # "A, the former lead, moves to B" says nothing of who leads B.
    between = [
        cue
        for cue in between
        if not (scene.clauses.is_aside(cue.start) and signs.OVER.search(scene.clauses.around(cue.start)))
    ]
    return Candidate(declared, subject, target, pivot, near or between)


def _is_plausible(scene: Scene, candidate: Candidate, references: References) -> bool:
    subject, target = candidate.subject, candidate.target
    is_in_passing = any(scene.is_formula(spot) for spot in candidate.spots)
    if not candidate.cues and (len(candidate.spots) == 1 or target.kind == "date" or is_in_passing):
        return False
    if _STOOD_IN_FOR.search(scene.text[: subject.start]) or (scene.sentence.is_heading and target.kind == "text"):
        return False
    if any(
        scene.text[spot.start : spot.end].lower() == "our"
        and scene.clauses.at(spot.start) != scene.clauses.at(candidate.pivot.start)
        for spot in candidate.spots
    ):
        return False
    # A property that admits any subject is taken to be about the document's topic, unless its cue joins two others.
    is_off_topic = not candidate.declared.domain and references.topic and subject.thing is not references.topic
    if is_off_topic and not any(subject.end <= cue.start < target.start for cue in candidate.cues):
        return False
    if target.kind == "number":
        return _unit_fits(candidate)
    if len(candidate.spots) == 1:
        return target.kind == "date" or _may_go_unsaid(scene, candidate, references)
    if not (subject.thing and target.thing):
        return True
    if subject.thing.class_key == target.thing.class_key and scene.are_listed(subject, target):
        # "Austin, Texas" is no list.
        is_address = (
            candidate.declared.transitive and not subject.thing.sort and scene.text[subject.end : target.start] == ", "
        )
        return is_address or (bool(candidate.cues) and candidate.declared.symmetric)
    if subject.thing.class_key == target.thing.class_key and candidate.lacks_its_cue:
        is_apart = scene.clauses.at(subject.start) != scene.clauses.at(target.start)
        if is_apart or any(signs.is_replaced(scene.text, spot.start, spot.end) for spot in candidate.spots):
            return False
    return not _has_a_subject_of_its_own(scene, *candidate.spots)


def _unit_fits(candidate: Candidate) -> bool:
    amount = amounts.amount(candidate.target.words)
    unit, wanted = amount.unit if amount else "", amounts.unit_of(candidate.declared.unit or "")
    if unit and wanted and amounts.is_currency(unit) != amounts.is_currency(wanted):
        return False
    return bool(candidate.cues) or amounts.is_currency(unit)


def _may_go_unsaid(scene: Scene, candidate: Candidate, references: References) -> bool:
    """Prose leaves out which company, project or contract it means. Only forms and signatures leave out a person."""
    unsaid = (candidate.subject if candidate.subject.kind == "implied" else candidate.target).thing
    if not unsaid or scene.sentence.is_heading:
        return False
    if (
        unsaid is references.topic
        or FIELD.match(scene.text)
        or (scene.sentence.lead_in and unsaid.name in scene.sentence.lead_in)
    ):
        return True
    # "Started Project Reed" is not about starting work somewhere.
    has_an_object = all(
        any(0 <= spot.start - cue.end <= 1 and spot not in candidate.spots for spot in scene.things)
        for cue in candidate.cues
    )
    if (has_an_object and candidate.guesses_a_link) or (
        unsaid.sort == "organization" and not references.has_met(unsaid)
    ):
        return False
    if unsaid.sort == "person":
        return candidate.target.kind == "title" and candidate.target.start == 0 and scene.text[-1] != "."
    return bool(unsaid.sort) or candidate.subject.kind == "implied"


def _has_a_subject_of_its_own(scene: Scene, first: Spot, last: Spot) -> bool:
    """In "Eva joined Halden, and Al joined Merrow" the clause of `last` is not about `first`."""
    opens_at = scene.clauses.start(last.start)
    # An aside is about the thing just before it.
    if scene.clauses.is_aside(last.start) and any(
        first.end <= spot.start < opens_at and spot.thing is not first.thing for spot in scene.things
    ):
        return True
    return first.start < opens_at and any(
        other.thing
        and first.thing
        and other.thing is not first.thing
        and other.thing.class_key == first.thing.class_key
        and opens_at <= other.start < last.start
        and len(scene.text[opens_at : other.start].split()) <= 1
        and not signs.is_replaced(scene.text, other.start, other.end)
        for other in scene.things
    )
