"""The properties that a signature could mean or imply. Code picks them, and the model chooses only among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kb.models import Signature, Statement
from kb.names import fold
from kb.ontology.schema import Datatype, Ontology, Property
from kb.periods import optional_period
from kb.values import typed

# In a large ontology, hundreds of properties can fit a pair of classes.
MOST_CANDIDATES = 12
_STEM_LENGTH = 5


@dataclass(frozen=True)
class Candidate:
    declared: Property
    reversed: bool = False
    # Its target is read in the other end's words.
    reads: bool = False

    @property
    def code(self) -> str:
        """Its name in prompts and in the record of what was asked."""
        return self.declared.key + " (reversed)" * self.reversed + " (read)" * self.reads


@dataclass(frozen=True)
class Question:
    signature: Signature
    examples: Sequence[Statement]
    candidates: Sequence[Candidate]


def fitting(signature: Signature, examples: Sequence[Statement], ontology: Ontology) -> Iterator[Candidate]:
    """Every property and direction whose domain and range admit the statements' two ends."""
    subject, target = signature.subject_class, signature.object_class
    datatypes = [] if target else datatypes_of(examples)

    def links(declared: Property, start: str, end: str) -> bool:
        return not declared.datatype and ontology.fits(start, declared.domain) and ontology.fits(end, declared.range)

    for declared in ontology.properties.values():
        if not target:
            if declared.datatype in datatypes and ontology.fits(subject, declared.domain):
                yield Candidate(declared)
            continue
        if forwards := links(declared, subject, target):
            yield Candidate(declared)
        inverse = ontology.properties.get(declared.inverse_of or "")
        says_the_same = (forwards and declared.symmetric) or (inverse and links(inverse, subject, target))
        if links(declared, target, subject) and not says_the_same:
            yield Candidate(declared, reversed=True)


def readable(signature: Signature, ontology: Ontology) -> Iterator[Candidate]:
    """The subject's properties, whatever their targets: those could be read in the other end's words."""
    for declared in ontology.properties.values():
        if ontology.fits(signature.subject_class, declared.domain):
            yield Candidate(declared, reads=True)


def shortlist(signature: Signature, examples: Sequence[Statement], found: Iterator[Candidate]) -> list[Candidate]:
    """Those that share most words with the phrase, then with its quotes; then the most specific, then the newest."""
    phrase, quotes = _stems(signature.phrase), _stems(" ".join(example.quote[:300] for example in examples))

    def promise(candidate: Candidate) -> tuple[int, ...]:
        declared = candidate.declared
        title, description = _stems(declared.title), _stems(declared.description)
        specific = bool(declared.domain) + bool(declared.range or declared.datatype)
        return len(phrase & title), len(phrase & description), len(quotes & title), specific

    return sorted(found, key=promise)[::-1][:MOST_CANDIDATES]


def datatypes_of(examples: Sequence[Statement]) -> list[Datatype]:
    """Those under which most of the values can be read, the narrowest first."""

    def reads_as(example: Statement, datatype: Datatype) -> bool:
        try:
            typed(example.value, datatype, optional_period(example.anchor))
        except ValueError:
            return False
        return True

    every: list[Datatype] = ["boolean", "date", "number", "text"]
    return [each for each in every if 2 * sum(reads_as(example, each) for example in examples) > len(examples)]


@lru_cache(maxsize=2**14)
def _stems(text: str) -> frozenset[str]:
    return frozenset(word[:_STEM_LENGTH] for word in re.findall(r"\w{3,}", fold(text)))
