"""Rejoins lines that were broken only because they reached the margin."""

import re
from collections.abc import Iterable

_ITEM = re.compile(
    r"\s*([-*+•◦▪‣–—]\s|#{1,6}\s|\(?(\d{1,2}|[a-z]|[ivx]{2,4})[.)]\s|\d{1,2}(\.\d{1,2})+\.?\s+[A-Z]|[-=_*]{3})"
)
_LABEL = re.compile(r"\s*[*_]*[A-Z][\w.-]*( [\w.-]+){0,2}[*_]*:[*_]*\s")
_UNFINISHED = re.compile(r"\b(an?|the|of|to|in|on|at|by|for|from|since|until|with|as|and|or|is|was|has)$")
_SENTENCE_END = re.compile(r"[.!?:;。][\"'”’)*_]*$")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]{2}")


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line.rstrip()[-8:]))


def continues(line: str, following: str, *, full: bool) -> bool:
    """Whether `following` carries on `line`. A line is `full` when the next word would not have fitted on it."""
    if _ITEM.match(following) or line.startswith("#"):
        return False
    if _UNFINISHED.search(line.rstrip()[-8:]):
        return True
    if _LABEL.match(following):
        return False
    first_word = following.split(maxsplit=1)[0]
    return full or (first_word.isalpha() and first_word.islower())


def joined(lines: Iterable[str]) -> str:
    parts: list[str] = []
    for line in map(str.strip, lines):
        if parts and line:
            before = parts[-1]
            hyphenated = before.endswith("-") and before[-2:-1].isalnum()
            if not hyphenated and not _UNSPACED.match(before[-1] + line[0]):
                parts.append(" ")
        if line:
            parts.append(line)
    return "".join(parts)
