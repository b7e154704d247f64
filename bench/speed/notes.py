"""Invented notes of 143 words and 8 facts, one a day, and the history that they add up to."""

import random
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import count
from typing import Any, NamedTuple

ENTITIES = 300
FACTS_A_NOTE = 8
RESTATED_SHARE = 0.1
FIRST_DAY = date(2015, 1, 1)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = len(SYLLABLES) ** 3
TRADES = ("Mills", "Cargo", "Optics", "Trust")


class Relation(NamedTuple):
    key: str
    subject: str
    phrase: str
    object: str
    functional: bool


RELATIONS = (
    Relation("works_for", "person", "works for", "company", True),
    Relation("based_in", "person", "resides in", "city", True),
    Relation("run_by", "project", "is run by", "person", True),
    Relation("advises", "person", "advises", "company", False),
    Relation("supplies", "company", "supplies", "company", False),
    Relation("finances", "company", "finances", "project", False),
)
# Each class's share of the entities, and how many of them a note can name.
_CLASSES = {"person": (0.55, 3), "company": (0.2, 3), "city": (0.1, 1), "project": (0.15, 1)}
ONTOLOGY = {
    "classes": [{"key": key, "description": f"A {key}."} for key in _CLASSES],
    "properties": [
        {"key": key, "label": phrase, "domain": [subject], "range": [target], "functional": functional}
        for key, subject, phrase, target, functional in RELATIONS
    ],
}
_SOURCES = (
    "as the office register shows",
    "on the word of the regional desk",
    "as the auditors have seen",
    "going by our own records",
)


class Said(NamedTuple):
    subject: str
    relation: Relation
    object: str
    start: date

    @property
    def words(self) -> str:
        return f"{self.subject} {self.relation.phrase} {self.object} since {self.start:%d %B %Y}"

    @property
    def slot(self) -> tuple[str, str, str]:
        return self.subject, self.relation.key, "" if self.relation.functional else self.object

    @property
    def statement(self) -> dict[str, Any]:
        return {
            "subject": {"name": self.subject, "class": self.relation.subject},
            "property": self.relation.key,
            "object": {"name": self.object, "class": self.relation.object},
            "valid_from": self.start.isoformat(),
            "quote": f"{self.words}.",
        }


class Note(NamedTuple):
    day: date
    facts: tuple[Said, ...]

    @property
    def text(self) -> str:
        said = " ".join(f"{fact.words}, {_SOURCES[n % len(_SOURCES)]}." for n, fact in enumerate(self.facts))
        return (
            f"Desk memo of {self.day:%d %B %Y}. These points came up during the morning round. {said} "
            "No further business came up, so the desk closed early."
        )

    @property
    def body(self) -> dict[str, str]:
        return {"name": f"memo {self.day}", "date": self.day.isoformat(), "text": self.text}


def word(number: int) -> str:
    """Three syllables. Numbers under WORDS all give different ones."""
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(3)).title()


def _names(chance: random.Random, key: str, wanted: int) -> list[str]:
    def name(number: int) -> str:
        second = word(chance.randrange(WORDS)) if key == "person" else chance.choice(TRADES)
        return {"city": word(number), "project": f"Project {word(number)}"}.get(key, f"{word(number)} {second}")

    return [name(number) for number in chance.sample(range(WORDS), wanted)]


def notes(entities: int, seed: int = 1) -> Iterator[Note]:
    """Without end. A tenth of the facts restate one that still stands, as does any that chance repeats."""
    chance = random.Random(seed)
    names = {key: _names(chance, key, max(3, int(entities * share))) for key, (share, _) in _CLASSES.items()}
    standing: dict[tuple[str, str, str], Said] = {}
    slots: list[tuple[str, str, str]] = []
    for day in (FIRST_DAY + timedelta(days) for days in count()):
        cast = {key: chance.sample(names[key], size) for key, (_, size) in _CLASSES.items()}
        known, chosen = len(slots), dict[tuple[str, str, str], Said]()
        while len(chosen) < FACTS_A_NOTE:
            relation = chance.choice(RELATIONS)
            fact = Said(chance.choice(cast[relation.subject]), relation, chance.choice(cast[relation.object]), day)
            if known and chance.random() < RESTATED_SHARE:
                fact = standing[slots[chance.randrange(known)]]
            if fact.subject == fact.object or fact.slot in chosen:
                continue
            if fact.slot not in standing:
                slots.append(fact.slot)
            if fact.slot not in standing or standing[fact.slot].object != fact.object:
                standing[fact.slot] = fact
            chosen[fact.slot] = standing[fact.slot]
        yield Note(day, tuple(chosen.values()))


def last_days(facts: Iterable[Said]) -> dict[Said, date | None]:
    """Each distinct fact holds until the day before its successor starts. They must come in order of date."""
    ends: dict[Said, date | None] = dict.fromkeys(facts)
    latest: dict[tuple[str, str, str], Said] = {}
    for fact in ends:
        if fact.slot in latest:
            ends[latest[fact.slot]] = fact.start - timedelta(1)
        latest[fact.slot] = fact
    return ends
