"""The words that signal a property, drawn from its label and description and from a small thesaurus."""

import re
from functools import lru_cache
from typing import NamedTuple

from kb.ontology.schema import Ontology, Property
from kb.reading.english.words import FUNCTION_WORDS, JOBS, LEXICON, WORD, any_of, phrases

WHEREABOUTS, NATIONALITY = phrases("whereabouts"), phrases("nationality")

_TITLES = "job title|title|position|occupation|role|post"


class _Entry(NamedTuple):
    meaning: re.Pattern[str]
    cues: re.Pattern[str]


_THESAURUS = [
    _Entry(any_of(entry["meaning"]), any_of(entry["cues"].replace("JOBS", "|".join(sorted(JOBS)))))
    for entry in LEXICON["thesaurus"]
]
_EXCEPTION = re.compile(r"\b(?:not an?|other than (?:its|the|an?))\s+(\w+)", re.IGNORECASE)
_MERE_WORK = re.compile(r"\b(?:the|his|her|your|their|of|hard|good) work$")
_SUFFIX = re.compile(r"(?<=...)(?:ations?|ments?|ships?|ory|iers?|ies|ied|ing|ers?|ors?|ed|es|s|e|y)$")
VAGUE = frozenset(
    {
        "day",
        "date",
        "name",
        "named",
        "something",
        "someone",
        "larger",
        "put",
        "done",
        "out",
        "money",
        "approved",
        "agreed",
    }
)


class Cues(NamedTuple):
    """`unless` is what the description rules out, as in "a contract that is not a lease"."""

    stems: frozenset[str]
    synonyms: tuple[re.Pattern[str], ...]
    unless: frozenset[str]

    def found_in(self, text: str) -> list[re.Match[str]]:
        own = [word for word in WORD.finditer(text) if stem(word[0]) in self.stems]
        found = [*own, *(cue for pattern in self.synonyms for cue in pattern.finditer(text))]
        return [cue for cue in found if not _MERE_WORK.search(text[max(0, cue.start() - 8) : cue.end()])]

    def rule_out(self, text: str) -> bool:
        return bool(self.unless) and any(stem(word) in self.unless for word in WORD.findall(text))


def stem(word: str) -> str:
    return _SUFFIX.sub("", word.lower())


def cues_of(declared: Property, ontology: Ontology) -> Cues:
    ends = (ontology.classes[key].title for key in (*declared.domain, *declared.range) if key in ontology.classes)
    return _cues(declared.title, declared.description, " ".join(ends).lower())


def is_about_places(declared: Property) -> bool:
    """Whether prose gives it with no cue: by a comma, an "in" or a country's adjective."""
    return bool(WHEREABOUTS.search(declared.title) or NATIONALITY.search(declared.title))


def takes_titles(declared: Property) -> bool:
    """Whether its values are job titles, which code can recognise."""
    return declared.datatype == "text" and bool(any_of(_TITLES).search(declared.title))


@lru_cache(maxsize=4096)
def _cues(label: str, description: str, class_labels: str) -> Cues:
    unless = frozenset(stem(word) for word in _EXCEPTION.findall(description))
    meaning = f"{label}. {_EXCEPTION.sub('', description)}".lower()
    # The label decides where it can: a description also mentions things that the property is not about.
    entries = [entry for entry in _THESAURUS if entry.meaning.search(label)]
    entries = entries or [entry for entry in _THESAURUS if entry.meaning.search(meaning)]
    own = label.lower() if entries else meaning
    for entry in entries:
        # "Chief" is no cue by itself, where "chief executive" is.
        own = entry.meaning.sub(lambda found: "" if " " in found[0] else found[0], own)
    telling = set(WORD.findall(own)) - FUNCTION_WORDS - VAGUE - set(class_labels.split())
    stems = frozenset(stem(word) for word in telling if len(word) > 2)
    return Cues(stems, tuple(entry.cues for entry in entries), unless)
