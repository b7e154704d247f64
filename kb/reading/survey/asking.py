"""Spends a passage's questions on its most promising leads, and proposes those that the model believes."""

from collections.abc import Iterable, Sequence

from kb.llm.client import Model
from kb.ontology.schema import Ontology, Property
from kb.reading.english.cues import is_about_places
from kb.reading.proposals import Proposal, Proposed
from kb.reading.questions import prompts, wording
from kb.reading.questions.scenes import Scene
from kb.reading.questions.things import Spot, Thing
from kb.reading.results import Dropped
from kb.reading.survey import leads
from kb.reading.survey.leads import Lead
from kb.reading.survey.places import Places

MAX_QUESTIONS = 40
LEAST_PROMISE = 0.5
# The less promising a lead, the surer the model must be.
LEAST_PROMISING, LEAST_OTHERWISE = 0.6, 0.9
PROMISING = 0.65
# How far behind the best reading of the same two ends another may be.
MARGIN = 0.1
# What no one sentence says is doubtful, however sure the model is.
_INFERRED_WEIGHT = 0.74
_LONGEST_PHRASE = 6


def is_surveyed(declared: Property) -> bool:
    """With no dates to work out, a claim can be put to the whole passage. Values other than dates cannot."""
    return declared.temporal == "timeless" and declared.datatype in (None, "date")


def survey(model: Model, ontology: Ontology, text: str, scenes: Sequence[Scene], topic: Thing | None) -> Proposed:
    believed: dict[Lead, float] = {}
    asked, unasked = 0, []
    for lead in _leads(ontology, scenes, topic):
        if _is_settled(lead, believed, ontology):
            continue
        if asked == MAX_QUESTIONS:
            unasked.append(lead)
            continue
        asked += 1
        claim = wording.stated(lead.declared, _name(lead.subject), _name(lead.target))
        truth = model.choose("claims", prompts.about_passage(text, claim), [prompts.YES, prompts.NO])[prompts.YES]
        if truth >= (LEAST_PROMISING if lead.promise >= PROMISING else LEAST_OTHERWISE):
            believed[lead] = truth
    proposed = Proposed(
        [_proposal(lead, truth) for lead, truth in believed.items() if not _is_beaten(lead, truth, believed)]
    )
    if unasked:
        detail = f"The budget of questions ran out with {len(unasked)} possible statements of this passage unasked."
        proposed.drops.append(Dropped(reason="over_budget", detail=detail, quote=unasked[0].scene.text))
    return proposed


def _leads(ontology: Ontology, scenes: Sequence[Scene], topic: Thing | None) -> list[Lead]:
    """The best for each claim, the most promising first, and a sub-property before the one that it implies."""
    surveyed = [each for each in ontology.properties.values() if is_surveyed(each)]
    others = [each for each in surveyed if not is_about_places(each)]
    vocabulary = leads.Vocabulary(others, ontology)
    places = Places(surveyed, ontology)
    found = list(places.in_passage(scenes))
    for scene in scenes:
        found += leads.life_spans(scene, surveyed, ontology)
        found += places.in_sentence(scene, topic)
        found += leads.years(scene, topic, others, ontology)
        found += leads.cued(scene, topic, vocabulary, ontology)
    best: dict[object, Lead] = {}
    found = [lead for lead in found if lead.promise >= LEAST_PROMISE]
    for lead in sorted(found, key=lambda each: (-each.promise, not each.declared.sub_property_of)):
        best.setdefault((lead.declared, frozenset(lead.ends) if lead.declared.symmetric else lead.ends), lead)
    return list(best.values())


def _is_settled(lead: Lead, believed: Iterable[Lead], ontology: Ontology) -> bool:
    """Whether the axioms give it already, or a far better lead has taken its place."""
    declared, (subject, target) = lead.declared, lead.ends
    for other in believed:
        if other.declared.inverse_of == declared.key and other.ends == (target, subject):
            return True
        is_rival = other.declared is declared and other.ends[0] is subject
        # A town is in the country that its province is in, and that is asked of the province.
        is_inside = other.ends[0] is subject and any(
            first in (other.declared.key, *other.declared.sub_property_of) for first, _ in declared.chains
        )
        if lead.is_inferred and is_inside:
            return True
        if is_rival and (lead.is_inferred or declared.functional or declared.datatype):
            return True
    steps = {(key, *other.ends) for other in believed for key in (other.declared.key, *other.declared.sub_property_of)}
    return _follows(declared, subject, target, steps)


def _follows(declared: Property, subject: object, target: object, steps: set[tuple[str, object, object]]) -> bool:
    """Through transitivity, or a chain that ends in the property itself."""
    through = {first for first, second in declared.chains if second == declared.key}
    through |= {declared.key} if declared.transitive else set()
    reached = {subject}
    while further := {end for key, start, end in steps if key in through and start in reached} - reached:
        reached |= further
    return any((declared.key, start, target) in steps for start in reached)


def _is_beaten(lead: Lead, truth: float, believed: dict[Lead, float]) -> bool:
    return not is_about_places(lead.declared) and any(
        set(other.ends) == set(lead.ends) and not is_about_places(other.declared) and odds - truth > MARGIN
        for other, odds in believed.items()
    )


def _name(spot: Spot) -> str:
    return spot.thing.name if spot.thing else spot.words


def _phrase(lead: Lead) -> str:
    """The few words between its ends, or else its cue."""
    first, last = sorted((lead.subject, lead.target), key=lambda spot: spot.start)
    words = lead.scene.text[first.end : last.start].strip(' ,:;()"“”')
    is_told = "implied" not in (first.kind, last.kind) and 0 < len(words.split()) <= _LONGEST_PHRASE
    return words if is_told else lead.phrase


def _proposal(lead: Lead, truth: float) -> Proposal:
    assert lead.subject.thing
    sentence = lead.scene.sentence
    return Proposal(
        subject=lead.subject.thing.mention(),
        property=lead.declared.key,
        phrase=_phrase(lead),
        object=lead.target.thing.mention() if lead.target.thing else None,
        value_words=lead.target.words,
        quote=sentence.text,
        confidence=round(truth * (_INFERRED_WEIGHT if lead.is_inferred else 1), 2),
        near=sentence.start,
        pivot=sentence.start + max(lead.subject.start, lead.target.start),
    )
