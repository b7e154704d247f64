"""A name in parts: the words that tell it from others, and those that documents add or drop freely."""

import re
from dataclasses import dataclass
from functools import lru_cache

from kb.ask.search.words import UNIT
from kb.names import plain
from kb.reading.english.words import HONORIFICS, LEGAL_FORMS

_SMALL_WORDS = frozenset({"the", "and", "of", "for"})
_TITLES = HONORIFICS | {"professor", "doctor"}
_LEGAL_FORMS = LEGAL_FORMS | {"company"}
_WRITTEN_OUT = {"limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co"}
# They say what sort of thing it is, which its class says too.
_SORTS = frozenset({"project", "programme", "program", "initiative", "agreement", "contract"})
_NUMERALS = {
    word: str(number)
    for spellings in ("one two three four five six seven eight nine ten", "i ii iii iv v vi vii viii ix x")
    for number, word in enumerate(spellings.split(), 1)
}
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "þ": "th"})
# Apostrophes, and the dots inside "B.V.".
_SILENT = re.compile(r"['\u2019]|(?<=\b[^\W\d])\.(?=[^\W\d]\b)")
_NUMBER = re.compile(r"v?0*(\d+)")


@dataclass(frozen=True, slots=True)
class Parts:
    words: tuple[str, ...]
    # Words with a digit, and a closing numeral: "v3", "III" and "Three" are all "3".
    numbers: tuple[str, ...]
    legal_form: tuple[str, ...]
    sorts: frozenset[str]
    # What its first letters may spell, with and without its small words and its legal form.
    acronyms: frozenset[str]
    is_in_capitals: bool

    @property
    def letters(self) -> str:
        return "".join(self.words)


@lru_cache(maxsize=10_000)
def parse(name: str) -> Parts:
    written = _words_in_order(name)
    words = [word for word in written if word not in _SMALL_WORDS] or list(written)
    while len(words) > 1 and words[0] in _TITLES:
        words.pop(0)
    legal_form: list[str] = []
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        legal_form.insert(0, _WRITTEN_OUT.get(words[-1], words[-1]))
        words.pop()
    sorts = _SORTS.intersection(words) if set(words) - _SORTS else frozenset()
    spelled = (written, words, [*words, *legal_form])
    acronyms = frozenset("".join(word[0] for word in run) for run in spelled if len(run) > 1)
    words = [word for word in words if word not in sorts]
    if len(words) > 1:
        words[-1] = _NUMERALS.get(words[-1], words[-1])
    numbers = [word for word in words if re.search(r"\d", word)]
    return Parts(
        words=tuple(word for word in words if word not in numbers),
        numbers=tuple(found[1] if (found := _NUMBER.fullmatch(word)) else word for word in numbers),
        legal_form=tuple(legal_form),
        sorts=sorts,
        acronyms=acronyms,
        is_in_capitals=any(len(word) > 1 and word.isupper() for word in name.split()),
    )


def _words_in_order(name: str) -> list[str]:
    """A surname that stands before a comma goes last."""
    before, _, after = _SILENT.sub("", plain(name).translate(_LIGATURES)).partition(", ")
    first, rest = UNIT.findall(before), UNIT.findall(after)
    is_inverted = len(first) == 1 and _LEGAL_FORMS.isdisjoint(rest)
    return rest + first if is_inverted else first + rest
