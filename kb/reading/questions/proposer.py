"""Reads a chunk by closed questions: its names, then each sentence's claims, then their dates."""

from collections.abc import Sequence

from kb import amounts
from kb.llm.client import Model
from kb.ontology.schema import Ontology, Property
from kb.reading.applicable import classes_for, is_large, properties_for
from kb.reading.english.cues import Cues, cues_of
from kb.reading.english.dates import dates_in
from kb.reading.english.sentences import Sentence, sentences
from kb.reading.proposals import Proposal, Proposed
from kb.reading.questions import carrying
from kb.reading.questions.candidates import Candidate, candidates, has_a_lead
from kb.reading.questions.naming import find_names
from kb.reading.questions.references import References
from kb.reading.questions.roster import Roster
from kb.reading.questions.scenes import MAX_SPOTS, Scene
from kb.reading.questions.spans import spans
from kb.reading.questions.timing import Timed, Timing
from kb.reading.questions.unbound import UNBOUND, unbound, words_between
from kb.reading.questions.verdicts import Judge
from kb.reading.results import Context, Dropped
from kb.reading.survey.asking import is_surveyed, survey
from kb.reading.survey.names import doubt_countries, learn_names
from kb.timewords import TimeWords

MAX_CHARS_READ_IN_FULL = 1500
_LONGEST_PHRASE = 60
# The model is often sure of what is merely plausible, so a claim that lacks its cue is mostly doubtful.
_UNCUED_WEIGHT = 0.77
# A cue is evidence too, so it removes part of the model's doubt.
_CUED_DOUBT = 0.6


def propose(model: Model, ontology: Ontology, text: str, context: Context) -> Proposed:
    if not ontology.classes:
        return Proposed()
    surveyed = [each for each in ontology.properties.values() if is_surveyed(each)] if is_large(ontology) else []
    properties = properties_for(ontology, text, (each for each in ontology.properties.values() if each not in surveyed))
    cues = {declared: cues_of(declared, ontology) for declared in properties}
    own = sentences(text)
    opening = () if text.startswith(context.opening) else sentences(context.opening)
    all_dates = dates_in(text, context.opening)
    skimmed = _skimmed(text, own, all_dates, cues)
    roster = Roster(model, ontology, classes_for(ontology, [*properties, *surveyed], text), context.names)
    topic = learn_names(roster, opening, own) if surveyed else None
    read = [each for each in own if each not in roster.ignored and (surveyed or each not in skimmed)]
    drops = find_names(roster, read, cues, context.name, bool(surveyed))
    if surveyed:
        doubt_countries(roster)
    references = References(model, roster, opening, own)
    references.topic = topic or references.topic
    judge = Judge(model, ontology)
    if skimmed:
        detail = f"{len(skimmed)} sentences of this long passage have neither a date nor a cue, and were not read."
        drops.append(Dropped(reason="over_budget", detail=detail, quote=skimmed[0].text))

    claims: list[Timed] = []
    loose: list[Timed] = []
    announced = None
    scenes = []
    for sentence in own:
        is_cued = any(each.found_in(sentence.text) for each in cues.values())
        scene = Scene(sentence, references.follow(sentence, may_ask=is_cued))
        scenes += [] if scene.is_crowded or sentence.is_heading else [scene]
        if sentence in skimmed:
            continue
        if scene.is_crowded:
            detail = f"The sentence has more than {MAX_SPOTS} names and values, and was not read."
            drops.append(Dropped(reason="over_budget", detail=detail, quote=sentence.text))
            continue
        dates = [
            date._replace(start=date.start - sentence.start, end=date.end - sentence.start)
            for date in all_dates
            if sentence.start <= date.start and date.end <= sentence.end
        ]
        possible = candidates(scene, cues, ontology, references)
        accepted = judge.accepted(scene, [each for each in possible if not surveyed or has_a_lead(scene, each)])
        accepted += carrying.successors(scene, accepted, claims)
        loose += Timing(scene, unbound(scene, accepted), dates, lambda *_: True).claims()
        found = Timing(scene, accepted, dates, judge.begins).claims()
        carrying.carry_back(scene, dates, found, claims)
        if found:
            carrying.carry_forward(found, claims)
            carrying.carry_to_first_mention(found, claims)
            carrying.carry_down(found, announced)
            claims += found
        else:
            announced = carrying.announced_start(scene, dates) or (None if sentence.is_heading else announced)
    proposals = [proposal for claim in (*claims, *loose) if (proposal := _proposal(claim))]
    if surveyed:
        timeless = survey(model, ontology, text, scenes, references.topic)
        proposals = [each for each in proposals if each.property or not _is_read(each, timeless.proposals)]
        proposals += timeless.proposals
        drops += timeless.drops
    return Proposed(proposals, drops + judge.drops, [thing.mention(with_terms=True) for thing in roster.things])


def _is_read(loose: Proposal, surveyed: list[Proposal]) -> bool:
    """Whether a statement in the document's own phrase ends in what that sentence is already known to link."""
    ends = (end.name for each in surveyed if each.near == loose.near for end in (each.subject, each.object) if end)
    return loose.object is not None and loose.object.name in ends


def _skimmed(text: str, own: Sequence[Sentence], dates: list[TimeWords], cues: dict[Property, Cues]) -> list[Sentence]:
    """In a long chunk, the sentences least likely to say anything. Its first ones introduce its names, so they stay."""
    if len(text) <= MAX_CHARS_READ_IN_FULL:
        return []
    return [
        sentence
        for sentence in own[3:]
        if not sentence.is_row
        and not any(sentence.start <= date.start < sentence.end for date in dates)
        and not any(each.found_in(f"{sentence.lead_in} {sentence.text}") for each in cues.values())
        and not any(amount.amount.unit for amount in amounts.find(sentence.text))
        and spans(sentence)
    ]


def _proposal(claim: Timed) -> Proposal | None:
    candidate, sentence = claim.candidate, claim.scene.sentence
    subject, target = candidate.subject.thing, candidate.target
    if not subject:
        return None
    return Proposal(
        subject=subject.mention(),
        property=None if candidate.declared is UNBOUND else candidate.declared.key,
        phrase=_phrase(claim.scene, candidate),
        object=target.thing.mention() if target.thing else None,
        value_words="true" if target.kind == "boolean" else target.words,
        quote=sentence.text,
        confidence=_confidence(candidate),
        from_words=claim.start.words if claim.start else "",
        to_words=claim.end.words if claim.end else "",
        is_over=claim.is_over,
        near=sentence.start,
        pivot=sentence.start + candidate.pivot.start,
    )


def _phrase(scene: Scene, candidate: Candidate) -> str:
    between = words_between(scene, candidate)
    if 0 < len(between) <= _LONGEST_PHRASE or candidate.declared is UNBOUND:
        return between
    return candidate.cues[0].words if candidate.cues else candidate.declared.title


def _confidence(candidate: Candidate) -> float:
    if candidate.cues and not candidate.guesses_a_link:
        return round(1 - (1 - candidate.truth) * _CUED_DOUBT, 2)
    return round(candidate.truth * (_UNCUED_WEIGHT if candidate.lacks_its_cue else 1), 2)
