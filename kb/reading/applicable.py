"""Cuts a large ontology to what a chunk can be about."""

from kb.ontology.schema import Class, Ontology, Property
from kb.reading.english.cues import cues_of, stem
from kb.reading.english.words import WORD

MAX_PROPERTIES = 40
MAX_CLASSES = 20


def properties_for(ontology: Ontology, text: str) -> list[Property]:
    """Those that the text has the most cues for, in their declared order."""
    declared = list(ontology.properties.values())
    if len(declared) <= MAX_PROPERTIES:
        return declared
    ranked = sorted(declared, key=lambda each: -len({cue[0].lower() for cue in cues_of(each, ontology).found_in(text)}))
    kept = {each.key for each in ranked[:MAX_PROPERTIES]}
    return [each for each in declared if each.key in kept]


def classes_for(ontology: Ontology, properties: list[Property], text: str) -> list[Class]:
    """Those that the properties name come first, then those that the text does."""
    named = {key for each in properties for key in (*each.domain, *each.range)}
    stems = {stem(word) for word in WORD.findall(text)}
    ranked = sorted(ontology.classes.values(), key=lambda each: (each.key not in named, stem(each.title) not in stems))
    kept = {each.key for each in ranked[:MAX_CLASSES]}
    return [each for each in ontology.classes.values() if each.key in kept]
