"""Puts a sentence and a claim about it into the words that the model sees."""

import re

from kb.ontology.schema import Ontology, Property
from kb.reading.questions.things import Spot

_POSSESSIVE = re.compile(
    r"his|its|your|our|my|her(?=\s+(?!(?:as|on|in|at|from|to|the|a|and|with|for)\b)\w)", re.IGNORECASE
)
_PREPOSITIONS = ("of", "by", "at", "in", "on", "to", "for", "from", "with", "after", "under")
_PLURAL_NOUNS = ("headquarters", "premises", "earnings", "terms", "sales", "series", "sports", "operations", "goods")


def plain(sentence: str, spots: list[Spot]) -> str:
    """The sentence with full names for short names and pronouns, so that it can be judged alone."""
    pieces, at = [], 0
    for spot in spots:
        if spot.thing and spot.start >= at:
            owns = (
                spot.kind == "reference"
                and (word := _POSSESSIVE.match(sentence, spot.start))
                and word.end() == spot.end
            )
            pieces += [sentence[at : spot.start], spot.thing.name + ("'s" if owns else "")]
            at = spot.end
    return " ".join("".join([*pieces, sentence[at:]]).replace("**", "").split())


def claim(declared: Property, subject: Spot, target: Spot, ontology: Ontology) -> str:
    def name(spot: Spot) -> str:
        if spot.thing and spot.kind == "implied":
            return (
                f"the {ontology.classes[spot.thing.class_key].title.lower()}"
                if spot.thing.class_key in ontology.classes
                else "it"
            )
        return spot.thing.name if spot.thing else spot.words

    if verb := _as_verb(declared):
        said = f"{name(subject)} {verb} {name(target)}".strip()
    else:
        said = f"{noun_phrase(declared, subject)} is {name(target) or 'true'}"
    return said[0].upper() + said[1:]


def noun_phrase(declared: Property, subject: Spot) -> str:
    of_whom = f" of {subject.thing.name}" if subject.thing and subject.kind != "implied" else ""
    return f"The {_label(declared)}{of_whom}"


def _label(declared: Property) -> str:
    return declared.title if declared.title[1:2].isupper() else declared.title[0].lower() + declared.title[1:]


def _as_verb(declared: Property) -> str:
    """The label as what a subject does ("leads", "is part of"), or nothing when it is a noun ("salary")."""
    label = _label(declared)
    first, last = label.split()[0], label.split()[-1]
    if first.endswith("s") and not first.endswith(("ss", "us")) and first not in _PLURAL_NOUNS:
        return label
    if first in ("born", "founded", "established") and declared.datatype == "date":
        return f"was {label}" + ("" if last in _PREPOSITIONS else " in")
    if last in _PREPOSITIONS or first in ("member", "part", "participant") or declared.datatype == "boolean":
        return f"is {label}"
    return label if first == last and first.endswith("ed") else ""
