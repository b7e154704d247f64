"""Fills a chunk's roster, within a budget of questions."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath

from kb.inputs import MAX_NAME
from kb.ontology.schema import Property
from kb.reading.english.clauses import VERB
from kb.reading.english.cues import Cues
from kb.reading.english.sentences import Sentence
from kb.reading.english.words import WORD
from kb.reading.questions.roster import Roster
from kb.reading.questions.spans import Span, spans
from kb.reading.questions.things import NOUNS
from kb.reading.results import Dropped

# Names in sentences with no cue for any property are asked about last, and fewer of them.
MAX_NAME_QUESTIONS = 40
MAX_UNCUED_NAME_QUESTIONS = 8

_CUED_WEIGHT, _UNLOCATED_WEIGHT, _OBJECT_WEIGHT = 3, 8, 100
_LOCATES = re.compile(r"(?:\b(?:in|near|out of)|[,:]|\d)\s+(?:the\s+)?$")
_TAKES_OBJECT = re.compile(r"\s+(?:(?:at|for)\s+)?")
_PASSIVE = re.compile(r"\s+(?:is|was|will\s+be|has\s+been)\s+(?:now\s+)?(\w+)\s+by\b")
_THE_PROJECT = re.compile(rf"\b[Tt]h(?:e|is) (?:{'|'.join(NOUNS['project'])})\b")
_LEADS = re.compile(r"leads?|led|leading|runs?|ran|running|heads?|headed|heading")
_HE_OR_SHE = re.compile(r"\b(?:he|she|his|her)\b", re.IGNORECASE)
# What follows a name that opens a sentence, and seldom follows any other first word.
_ACTS = re.compile(rf"['’]s|[,:]|\s(?:and\b|\(|may\b|never\b|once\b|[a-z]+s\b|{VERB})")


def find_names(
    roster: Roster, sentences: Sequence[Sentence], cues: dict[Property, Cues], document_name: str, is_surveyed: bool
) -> list[Dropped]:
    """In a surveyed passage any name may be linked, and the cues of a few properties say little of its class."""
    lower_case = {word for sentence in sentences for word in WORD.findall(sentence.text) if word.islower()}
    found = {
        sentence: roster.free_spans(sentence)
        if is_surveyed
        else [span for span in spans(sentence) if not span.is_title]
        for sentence in sentences
    }
    cued = {
        sentence: [declared for declared, own in cues.items() if own.found_in(f"{sentence.lead_in} {sentence.text}")]
        for sentence in sentences
    }

    before_pronoun = {one for one, following in pairwise(sentences) if _HE_OR_SHE.search(following.text)}

    says_the_project = any(_THE_PROJECT.search(sentence.text) for sentence in sentences)

    def turn(sentence: Sentence, span: Span) -> tuple[int, ...]:
        """Full names come before the short names that stand for them, and the body before its headings."""
        return (
            len(span.words) == 1,
            sentence.is_heading and span.text != sentence.text,
            span.is_doubtful,
            sentence.start,
        )

    asked = {True: 0, False: 0}
    unasked: dict[str, Sentence] = {}
    for sentence, span in sorted(
        ((each, span) for each in sentences for span in found[each]), key=lambda each: turn(*each)
    ):
        if span.is_doubtful and span.text.lower() in lower_case and not roster.knows(span):
            continue
        is_cued = is_surveyed or bool(cued[sentence])
        acts = span.text == sentence.text or bool(_ACTS.match(sentence.text, span.end))
        is_worth_asking = not span.is_doubtful or (
            acts and (is_cued or len(found[sentence]) > 1 or sentence in before_pronoun)
        )
        in_budget = asked[is_cued] < (MAX_NAME_QUESTIONS if is_cued else MAX_UNCUED_NAME_QUESTIONS)
        weights = {} if is_surveyed or roster.knows(span) else _weights(roster, sentence, span, cued[sentence], cues)
        if says_the_project and not roster.knows(span) and _is_led(sentence, span):
            _take_for_the_project(roster, span, weights)
        asked[is_cued] += roster.learn(sentence, span, found[sentence], weights, is_worth_asking and in_budget)
        if roster.knows(span):
            unasked.pop(span.text, None)
        elif is_worth_asking:
            unasked.setdefault(span.text, sentence)
    _name_the_document(roster, sentences, document_name)
    if not unasked:
        return []
    detail = f"The budget of questions ran out before these names: {', '.join(unasked)}."
    return [Dropped(reason="over_budget", detail=detail, quote=next(iter(unasked.values())).text)]


def _weights(
    roster: Roster, sentence: Sentence, span: Span, cued: list[Property], cues: dict[Property, Cues]
) -> dict[str, float]:
    """How far the cues favour each class. A name alone could be a town or a firm, but what one joins is a firm."""
    weights: dict[str, float] = {}
    if len(span.words) > 1 and not _LOCATES.search(sentence.text[: span.start]):
        weights = {each.key: _UNLOCATED_WEIGHT for each in roster.classes if roster.sorts[each.key] == "organization"}
    for declared in cued:
        before = cues[declared].found_in(sentence.text[: span.start])
        before = [cue for cue in before if not cue[0].endswith((" to", " in", " from", " of"))]
        is_object = any(_TAKES_OBJECT.fullmatch(sentence.text, cue.end(), span.start) for cue in before)
        passive = _PASSIVE.match(sentence.text, span.end)
        is_object |= bool(passive and cues[declared].found_in(passive[1]))
        # What a firm takes over is a firm, and what a person takes over is not.
        if is_object and declared.domain:
            known = [spot.thing.class_key for spot in roster.spots(sentence) if spot.thing and spot.end <= span.start]
            is_object = not known or any(
                roster.ontology.fits(key, (*declared.domain, *declared.range)) for key in known
            )
        for each in roster.classes:
            if any(ends and roster.ontology.fits(each.key, ends) for ends in (declared.domain, declared.range)):
                weight = _OBJECT_WEIGHT if is_object and declared.range else _CUED_WEIGHT
                weights[each.key] = max(weight, weights.get(each.key, 1))
    return weights


def _is_led(sentence: Sentence, span: Span) -> bool:
    passive = _PASSIVE.match(sentence.text, span.end)
    verbs = [passive[1]] if passive else sentence.text[: span.start].split()[-1:]
    return len(span.words) == 1 and any(map(_LEADS.fullmatch, verbs))


def _take_for_the_project(roster: Roster, span: Span, weights: dict[str, float]) -> None:
    """A text that says "the project" names one. Until it has, that is the word which somebody leads."""
    likely = [key for key, weight in weights.items() if weight == _OBJECT_WEIGHT and roster.sorts[key] != "person"]
    is_unnamed = not any(thing.sort == "project" or span.text in thing.name for thing in roster.things)
    if is_unnamed and len(likely) == 1 and roster.sorts[likely[0]] == "project":
        roster.add(span.text, likely[0])


def _name_the_document(roster: Roster, sentences: Sequence[Sentence], document_name: str) -> None:
    """A contract that calls itself only "this lease" goes by its file's name: "Lease" would join it to every other."""
    contracts = [declared.key for declared in roster.classes if roster.sorts[declared.key] == "contract"]
    calls_itself = re.compile(rf"\bthis (?:{'|'.join(NOUNS['contract'])})\b", re.IGNORECASE)
    name = PurePath(document_name).stem.strip()[:MAX_NAME]
    is_unnamed = not any(thing.sort == "contract" for thing in roster.things)
    if contracts and name and is_unnamed and any(calls_itself.search(sentence.text) for sentence in sentences):
        roster.add(name, contracts[0])
