"""Puts a sentence and a claim about it into the words that the model sees."""

import re

from kb.ontology.schema import Ontology, Property
from kb.quotes import squeeze
from kb.reading.english import signs
from kb.reading.questions.scenes import Scene
from kb.reading.questions.things import Spot, Thing
from kb.timewords import TimeWords

_POSSESSIVE = re.compile(
    r"his|its|your|our|my|her(?=\s+(?!(?:as|on|in|at|from|to|the|a|and|with|for)\b)\w)", re.IGNORECASE
)
_THIRD_PERSON = ("he", "him", "his", "she", "her", "its")
_STAND_IN = re.compile(
    r"\b(?:on an? (?:interim|acting|temporary) basis|acting(?! (?:as|for|on)\b)|interim|temporarily"
    r"|(?:covering|(?:standing|filling|stepping) in|deputi[sz]ing)(?: for(?: [^\s,;]+){1,3})? as)\b",
    re.IGNORECASE,
)
_NO_LONGER = re.compile(r"\bno longer\b|(?P<verb>\w+?)(?:n['’]t| not)(?P<rest> [^.,;]{1,80}?) any ?(?:more|longer)\b")
_PLAIN = {"is": "be", "has": "have"}
_PAST = {"is": "was", "has": "had", "leads": "led", "sits": "sat", "runs": "ran", "holds": "held", "sells": "sold"}
_PREPOSITIONS = ("of", "by", "at", "in", "on", "to", "for", "from", "with", "after", "under")
# A label that opens with one of these takes no "is", as "based in" does.
_PAST_VERBS = ("died", "worked", "served", "studied", "played", "lived", "received", "won", "took", "fought", "wrote")
_PLURAL_NOUNS = ("headquarters", "premises", "earnings", "terms", "sales", "series", "sports", "operations", "goods")


def plain(scene: Scene, pivot: Spot) -> str:
    """The sentence with full names for short names and pronouns, so that it can be judged alone."""
    text, at = scene.text, 0
    pieces = [f"{scene.sentence.lead_in.rstrip(' .:')}: "] if scene.sentence.lead_in else []
    named: list[Thing] = []
    for spot in scene.things:
        if not spot.thing or spot.start < at:
            continue
        word = text[spot.start : spot.end]
        is_clear = word.lower() in _THIRD_PERSON and {each for each in named if each.sort == spot.thing.sort} == {
            spot.thing
        }
        if not is_clear:
            owns = (found := _POSSESSIVE.match(text, spot.start)) and found.end() == spot.end
            pieces += [text[at : spot.start], "at " if word == "there" else "", spot.thing.name, "'s" if owns else ""]
            at = spot.end
        named.append(spot.thing)
    said = "".join([*pieces, text[at:]]).replace("**", "")
    # A small model denies that an acting lead leads, that one who no longer does ever did, and that what moves from
    # A to B is at B. Code takes note of those words, and the model is spared them.
    said = _STAND_IN.sub("", said)
    if signs.NO_LONGER.search(scene.clauses.around(pivot.start)):
        said = _NO_LONGER.sub(lambda found: f"{found['verb'] or ''}{found['rest'] or ''}", said)
    for old in (*scene.moved_from, *scene.old_values):
        said = said.replace(f" from {old.thing.name if old.thing else old.words} to ", " to ")
    return squeeze(said)


def claim(declared: Property, subject: Spot, target: Spot, ontology: Ontology, tense: str) -> str:
    def name(spot: Spot) -> str:
        if spot.thing and spot.kind == "implied":
            return (
                f"the {ontology.classes[spot.thing.class_key].title.lower()}"
                if spot.thing.class_key in ontology.classes
                else "it"
            )
        return spot.thing.name if spot.thing else spot.words

    return stated(declared, name(subject), name(target), tense, is_named=subject.kind != "implied")


def stated(declared: Property, subject: str, target: str, tense: str = "", is_named: bool = True) -> str:
    """A claim as a sentence with no full stop: "A leads B", or "The salary of A is B"."""
    if verb := _as_verb(declared):
        said = f"{subject} {_inflected(verb, tense)} {target}".strip()
    else:
        of_whom = f" of {subject}" if is_named else ""
        said = f"The {_label(declared)}{of_whom} {_inflected('is', tense)} {target or 'true'}"
    return said[0].upper() + said[1:].removesuffix(".")


def _inflected(verb: str, tense: str) -> str:
    first, _, rest = verb.partition(" ")
    if first.endswith("s") and first != "was" and tense == "past":
        first = _PAST.get(first) or re.sub(r"e?s$", "ed", first)
    elif first.endswith("s") and first != "was" and tense == "future":
        first = "will " + (_PLAIN.get(first) or re.sub(r"(?<=[^aeiou])ies$", "ys", first)[:-1])
    return f"{first} {rest}".strip()


def at(date: TimeWords) -> str:
    if date.kind in ("shifted", "day", "narrative"):
        return date.words.partition(" (")[0]
    return f"{'on' if re.search(r'(?<![0-9])[0-9]{1,2}(?![0-9])|day', date.words) else 'in'} {date.words}"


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
    if (
        (first == "born" or first.endswith("ed"))
        and declared.datatype == "date"
        and (first == last or last in _PREPOSITIONS)
    ):
        return f"was {label}" + ("" if last in _PREPOSITIONS else " on")
    if first in _PAST_VERBS:
        return label
    if last in _PREPOSITIONS or first in ("member", "part", "participant") or declared.datatype == "boolean":
        return f"is {label}"
    return label if first == last and first.endswith("ed") else ""
