"""Cuts a large ontology to what a chunk can be about."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable

from kb.ontology.schema import Class, Ontology, Property, Term
from kb.reading.english import countries
from kb.reading.english.cues import cues_of, is_about_places, stem
from kb.reading.english.words import FUNCTION_WORDS, WORD

MAX_PROPERTIES = 36
MAX_CLASSES = 12
_LONGEST_GIST = 110


def is_large(ontology: Ontology) -> bool:
    return len(ontology.properties) > MAX_PROPERTIES


def properties_for(ontology: Ontology, text: str, among: Iterable[Property] | None = None) -> list[Property]:
    """Those that the text signals best, in their declared order. The base's own come before imported ones."""
    declared = list(ontology.properties.values() if among is None else among)
    if len(declared) <= MAX_PROPERTIES:
        return declared
    stems, names_a_country = _stems(text), bool(countries.find(text))

    def rank(each: Property) -> tuple[float, ...]:
        label, cues = _stems(each.title), cues_of(each, ontology)
        share = 1 if names_a_country and is_about_places(each) else len(label & stems) / (len(label) or 1)
        has_synonym = any(pattern.search(text) for pattern in cues.synonyms)
        is_signalled = share == 1 or has_synonym or bool(cues.stems & stems)
        return is_signalled and not each.iri, share, has_synonym, not each.iri, bool(cues.stems & stems)

    kept = {each.key for each in sorted(declared, key=rank, reverse=True)[:MAX_PROPERTIES]}
    return [each for each in declared if each.key in kept]


def classes_for(ontology: Ontology, properties: list[Property], text: str) -> list[Class]:
    """Those that the properties name most come first, then those that the text names."""
    uses = Counter(key for each in properties for key in (*each.domain, *each.range))
    stems = _stems(text)
    ranked = sorted(
        ontology.classes.values(),
        key=lambda each: (bool(uses[each.key]) and not each.iri, uses[each.key], stem(each.title) in stems),
        reverse=True,
    )
    kept = {each.key for each in ranked[:MAX_CLASSES]}
    return [each for each in ontology.classes.values() if each.key in kept]


def gist(term: Term) -> str:
    """Its description. Imported ones run to paragraphs, so those are cut to their first sentence."""
    if not term.iri:
        return term.description
    return textwrap.shorten(re.split(r"(?<=\.)\s", term.description)[0], _LONGEST_GIST, placeholder="")


def _stems(text: str) -> set[str]:
    return {stem(word) for word in WORD.findall(text) if word.lower() not in FUNCTION_WORDS}
