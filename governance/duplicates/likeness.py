"""How two names are alike, and what speaks against their naming one thing. Plain Python."""

import math

from rapidfuzz import fuzz

from governance.duplicates.names import Parts
from kb.ask.search.lookup import slips_between
from kb.reading.english.words import COMMON_NOUNS

# They order the queue, and decide which pairs an entity keeps. They are no probabilities.
SCORES = {
    "spelling": 0.97,
    "legal_form": 0.95,
    "other_name": 0.92,
    "same_name": 0.9,
    "typo": 0.8,
    "initials": 0.75,
    "short_form": 0.7,
    "acronym": 0.65,
    "similar": 0.6,
    "extension": 0.5,
    "meaning": 0.4,
}
_SIMILAR = 90


def signal_between(one: Parts, other: Parts, *, are_people: bool = False) -> str | None:
    """A key of SCORES. Names with two different numbers are not alike: they are what a series looks like."""
    short, long = sorted((one, other), key=lambda parts: (len(parts.words), len(parts.letters)))
    if one.numbers != other.numbers:
        is_numbered_copy = one.words and one.words == other.words and not (one.numbers and other.numbers)
        return "extension" if is_numbered_copy and not is_generic(one) else None
    if is_same(one, other):
        if one.sorts != other.sorts:
            return "short_form"
        return "spelling" if one.legal_form == other.legal_form else "legal_form"
    if not short.words:
        return None
    if len(short.words) == 1 and short.is_in_capitals and short.letters in long.acronyms:
        return "acronym"
    if _is_abbreviated(short.words, long.words):
        return "initials"
    if _is_part(short, long):
        if is_generic(short):
            return None
        return "short_form" if are_people and len(short.words) == 1 else "extension"
    if len(short.words) == len(long.words):
        differing = [two for two in zip(short.words, long.words, strict=True) if two[0] != two[1]]
        if len(differing) == 1:
            return "typo" if slips_between(*differing[0]) < math.inf else None
    return "similar" if fuzz.ratio(one.letters, other.letters) >= _SIMILAR else None


def cautions(one: Parts, other: Parts, signal: str) -> list[str]:
    """Those that the two names show. A person's short form has no extra word: it is a first name or a surname."""
    short, long = sorted((one, other), key=lambda parts: len(parts.words))
    extra = set(long.words) - set(short.words) if set(short.words) < set(long.words) else set()
    holds = {
        "number": one.numbers != other.numbers,
        "extra_word": bool(extra) and signal not in ("short_form", "initials"),
        "legal_forms": bool(one.legal_form and other.legal_form) and set(one.legal_form).isdisjoint(other.legal_form),
    }
    return [caution for caution in holds if holds[caution]]


def is_same(one: Parts, other: Parts) -> bool:
    has_the_words = one.letters == other.letters or sorted(one.words) == sorted(other.words)
    return has_the_words and one.numbers == other.numbers and bool(one.words or one.numbers)


def is_generic(name: Parts) -> bool:
    """Such as "the Tenant" or "Finance", which every document may use for something else."""
    return not name.numbers and (
        COMMON_NOUNS.issuperset(name.words) or (name.letters.isascii() and len(name.letters) < 2)
    )


def _is_part(short: Parts, long: Parts) -> bool:
    size = len(short.words)
    has_its_ends = size > 1 and (short.words[0], short.words[-1]) == (long.words[0], long.words[-1])
    is_inside = has_its_ends and set(short.words) < set(long.words)
    return size < len(long.words) and (is_inside or short.words in (long.words[:size], long.words[-size:]))


def _is_abbreviated(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """The last words agree, and the others are cut short. Middle initials may be left out."""
    if len(short) < 2 or short[-1] != long[-1]:
        return False
    if len(short) == len(long):
        return all(_is_cut(*two) for two in zip(short, long, strict=True))
    drops_initials = len(short[0]) == 1 or all(len(word) == 1 for word in long[1:-1])
    return len(short) == 2 and drops_initials and _is_cut(short[0], long[0])


def _is_cut(one: str, other: str) -> bool:
    """One letter less is a slip, or another name."""
    cut, whole = sorted((one, other), key=len)
    return cut == whole or (whole.startswith(cut) and (len(cut) == 1 or 3 <= len(cut) <= len(whole) - 2))
