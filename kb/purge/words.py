"""Finds erased names in free text, which no id leads to: people's reasons, and their questions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from kb.models import Base, Identity
from kb.models.spelling import Plain
from kb.names import fold, plain
from kb.ontology.store import ontology_of
from kb.quotes import squeeze

BLANK = "[purged]"

# Scripts that are written without spaces. Each of their characters counts as a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTER}+")
_INSIDE_A_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
# These occur in dates, amounts and initials that have nothing to do with the name.
_TOO_COMMON = re.compile(r"[a-z]|\d{1,5}|\d{4}(-\d\d){1,2}")


class Words:
    """Ask it only once the base's names are erased: one that is part of a surviving name is no secret."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._by_word: dict[str, set[str]] = defaultdict(set)
        self._is_secret: dict[str, bool] = {}

    def add(self, names: Iterable[str]) -> None:
        for name in map(fold, names):
            if (words := _WORD.findall(name)) and not _TOO_COMMON.fullmatch(name):
                # The least shared so far, since thousands of names may start with "Project".
                self._by_word[min(words, key=lambda word: len(self._by_word.get(word, ())))].add(name)

    def add_titles(self, titles: Iterable[str]) -> None:
        """Of documents. One that is a plain word, such as "Lease", tells nothing."""
        self.add(title for title in titles if len(_WORD.findall(title)) > 1)

    def are_in(self, text: str) -> bool:
        return any(self._found_in(text))

    def redact(self, text: str) -> str:
        for name in sorted(self._found_in(text), key=len, reverse=True):
            for found in reversed(list(_occurrences(name, text))):
                text = text[: found.start()] + BLANK + text[found.end() :]
        # What is left is spelled in another Unicode form.
        return BLANK if self.are_in(text.replace(BLANK, " ")) else text

    def _found_in(self, text: str) -> Iterator[str]:
        folded = fold(text)
        for word in self._by_word.keys() & _WORD.findall(folded):
            for name in self._by_word[word]:
                if name in folded and any(_occurrences(name, folded)) and self._secret(name):
                    yield name

    def _secret(self, name: str) -> bool:
        if name not in self._is_secret:
            longer = Identity.objects.alias(plain=Plain("folded")).filter(base=self._base, plain__contains=plain(name))
            titles = (fold(declared.title) for declared in ontology_of(self._base).properties.values())
            known = chain(titles, longer.values_list("folded", flat=True).iterator())
            self._is_secret[name] = not any(any(_occurrences(name, other)) for other in known)
        return self._is_secret[name]


def spelling_in(text: str, folded: str) -> str | None:
    """How the text writes that name."""
    found = next(_occurrences(folded, text), None)
    return squeeze(found[0]) if found and fold(found[0]) == folded else None


def _occurrences(name: str, text: str) -> Iterator[re.Match[str]]:
    """As whole words. The edges are tested apart, since a pattern with those letters in it is slow to compile."""
    for found in re.finditer(r"\s+".join(map(re.escape, name.split())), text, re.IGNORECASE):
        if not any(_INSIDE_A_WORD.match(text, edge) for edge in found.span()):
            yield found
