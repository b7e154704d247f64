"""For the local model, whose stated confidence means nothing: closed questions, judged by their probabilities."""

from kb.alignment.candidates import Candidate, Question
from kb.alignment.signatures import target_words
from kb.llm.client import Model
from kb.models import Statement
from kb.ontology.schema import Ontology, Property
from kb.reading.questions import wording
from kb.reading.questions.things import Spot, Thing

# A binding takes effect unseen, and a wrong one makes many wrong facts. A proposed rule still meets a person.
SURE = 0.9
LIKELY = 0.7
# How far ahead the better of two meanings must be.
MARGIN = 0.2
_LONGEST_TEXT = 300

_TASK = (
    'Answer "yes" only if the text makes the claim certain. '
    'Answer "no" if the claim is only likely, is planned, has ended, or is the other way round.'
)
_LESSONS = [
    ("Tove Brandt is the skipper of Sea Wren.", "Tove Brandt captains Sea Wren", "yes"),
    ("Tove Brandt was a passenger on Sea Wren.", "Tove Brandt captains Sea Wren", "no"),
    ("Ravi Oduya takes lessons from Lena Voss.", "Ravi Oduya teaches Lena Voss", "no"),
    ("Ravi Oduya takes lessons from Lena Voss.", "Lena Voss teaches Ravi Oduya", "yes"),
    ("Ravi Oduya dropped out of Elm College.", "Ravi Oduya studies at Elm College", "no"),
    ("Ravi Oduya hopes to get into Elm College.", "Ravi Oduya studies at Elm College", "no"),
    ("Sea Wren measures 31 m from bow to stern.", "The length of Sea Wren is 31 m", "yes"),
    ("Sea Wren was repainted in 1994.", "The launch date of Sea Wren is 1994", "no"),
    ("Sea Wren once called at Tromso.", "The home port of Sea Wren is Tromso", "no"),
]


def meaning(model: Model, question: Question, ontology: Ontology) -> list[Candidate]:
    """The one candidate that the phrase surely means, or none."""
    sure = _entailed(model, "bindings", question, ontology, SURE)
    if len(sure) < 2:
        return sure
    # "Chairs" entails "sits on" too. What it means is the one that entails it in turn.
    example = question.examples[0]
    odds = {each: _odds(model, "bindings", _claim(each, example, ontology), _bare(example)) for each in sure}
    best, second, *_ = sorted(sure, key=lambda each: -odds[each])
    return [best] if odds[best] - odds[second] >= MARGIN else []


def implications(model: Model, question: Question, ontology: Ontology) -> list[Candidate]:
    return _entailed(model, "implications", question, ontology, LIKELY)


def supports(model: Model, example: Statement, declared: Property, reversed: bool, target: str) -> bool:
    """Whether the statement's words give that target."""
    subject = example.object if reversed and example.object else example.subject
    return _odds(model, "glosses", _bare(example), _sentence(declared, subject.name, target, Ontology())) >= SURE


def _entailed(model: Model, purpose: str, question: Question, ontology: Ontology, least: float) -> list[Candidate]:
    """The phrase alone must do, since a quote can say more than it. The quotes then show that it is meant so."""
    first = question.examples[0]
    trials = [(example.quote or _bare(example), example) for example in question.examples]
    # Under a property, a statement's ends are in that property's order, which need not be its phrase's.
    if not first.property:
        trials.insert(0, (_bare(first), first))
    return [
        candidate
        for candidate in question.candidates
        if all(_odds(model, purpose, text, _claim(candidate, example, ontology)) >= least for text, example in trials)
    ]


def _odds(model: Model, purpose: str, text: str, claim: str) -> float:
    def asked(text: str, claim: str) -> dict[str, str]:
        return {"role": "user", "content": f"Text: {text[:_LONGEST_TEXT]}\nClaim: {claim[:_LONGEST_TEXT].rstrip('.')}."}

    messages = [{"role": "system", "content": _TASK}]
    for *lesson, answer in _LESSONS:
        messages += [asked(*lesson), {"role": "assistant", "content": answer}]
    return model.choose(purpose, [*messages, asked(text, claim)], ["yes", "no"])["yes"]


def _bare(statement: Statement) -> str:
    return f"{statement.subject.name} {statement.phrase} {target_words(statement)}."


def _claim(candidate: Candidate, example: Statement, ontology: Ontology) -> str:
    ends = [example.subject.name, target_words(example)]
    subject, target = reversed(ends) if candidate.reversed else ends
    return _sentence(candidate.declared, subject, target, ontology)


def _sentence(declared: Property, subject: str, target: str, ontology: Ontology) -> str:
    ends = Spot(0, 0, "name", Thing(subject, "", "")), Spot(0, 0, "text", words=target)
    return wording.claim(declared, *ends, ontology, tense="")
