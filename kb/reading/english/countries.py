"""The names of countries, and the adjectives that stand for them.

A line of countries.txt is "names: adjectives". A question mark follows a name that people or other places have too.
"""

import re
from pathlib import Path
from typing import NamedTuple


class Country(NamedTuple):
    name: str
    names: tuple[str, ...]
    adjectives: tuple[str, ...]


def _country(line: str) -> Country:
    names, adjectives = (tuple(filter(None, part.strip().split(", "))) for part in line.split(":"))
    return Country(names[0].rstrip("?"), tuple(name for name in names if not name.endswith("?")), adjectives)


_COUNTRIES = [_country(line) for line in Path(__file__).with_name("countries.txt").read_text("utf-8").splitlines()]
_BY_NAME = {country.name: country for country in _COUNTRIES}
_BY_WORDS = {words: country for country in _COUNTRIES for words in (*country.names, *country.adjectives)}
_ANY = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, sorted(_BY_WORDS, key=len, reverse=True)))})(?![\w$])")


def find(text: str) -> list[tuple[re.Match[str], Country]]:
    return [(match, _BY_WORDS[match[0]]) for match in _ANY.finditer(text)]


def is_country(name: str) -> bool:
    return name in _BY_NAME


def is_adjective(words: str) -> bool:
    return words in _BY_WORDS and words in _BY_WORDS[words].adjectives


def words_for(name: str, text: str) -> list[str]:
    """The words by which a text calls the country of that name, such as "Kenyan" for Kenya."""
    country = _BY_NAME.get(name)
    return list(dict.fromkeys(match[0] for match, found in find(text) if found is country)) if country else []
