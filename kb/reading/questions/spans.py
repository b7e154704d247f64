"""Runs of capitalised words, which may be names or job titles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb import amounts, timewords
from kb.quotes import squeeze
from kb.reading.english.sentences import FIELD, Sentence
from kb.reading.english.words import (
    COMMON_NOUNS,
    DEPARTMENTS,
    FUNCTION_WORDS,
    HONORIFICS,
    INSTITUTIONS,
    JOBS,
    LEGAL_FORMS,
    NAME_PARTICLES,
    PAPERS,
    WORD,
)

_TOKEN = re.compile(r"(?:[A-Z]\.)+[A-Z]\b|[^\W_]+(?:(?:[-&/]|['’](?!s\b))[^\W_]+)*|&")
_ADDRESS = re.compile(r"\S+@\S+|https?://\S+")
_SUBJECT_LINE = re.compile(r"(?:\W*(?:Subject|Re|Fwd?):)+\W*", re.IGNORECASE)
_LONGEST_NAME = 120
_OPENS_TITLE = ("chief", "managing", "vice", "senior", "president", "chairman", "ceo", "cfo", "coo", "cto")
_QUALIFIES_TITLE = frozenset({"acting", "interim", "deputy", "regional", "global", "former", "national", "general"})
_KEEPS_ITS_DOT = ("inc", "corp", "co")


class Span(NamedTuple):
    """`is_doubtful`: a lone word that opens its sentence, where any word has a capital."""

    start: int
    end: int
    text: str
    is_title: bool
    is_doubtful: bool

    @property
    def words(self) -> list[str]:
        return WORD.findall(self.text.lower())


def spans(sentence: Sentence) -> list[Span]:
    text = _blanked(sentence)
    found = []
    for run in _runs(text):
        for part, is_title in _parts(run):
            start, end = part[0].start(), part[-1].end()
            end += _lower(part[-1]) in _KEEPS_ITS_DOT and text[end : end + 1] == "."
            words = squeeze(text[start:end])
            names_something = is_title or any(
                _lower(token) not in COMMON_NOUNS and not token[0].isdigit() for token in part
            )
            is_long_phrase = (
                len(part) > 1 and _lower(part[-1]) in ("agreement", "contract") and _lower(part[0]) in DEPARTMENTS
            )
            if (names_something or is_long_phrase) and not words.endswith(" Date") and 1 < len(words) <= _LONGEST_NAME:
                opens = len(part) == 1 and (
                    not WORD.search(text[:start]) or bool(_SUBJECT_LINE.fullmatch(sentence.text, 0, start))
                )
                found.append(Span(start, end, words, is_title, opens))
    return found


def _lower(token: re.Match[str]) -> str:
    return token[0].lower()


def _blanked(sentence: Sentence) -> str:
    """Without dates, money, addresses and the labels of fields, which have capitals but are no names."""
    text = sentence.text
    hidden = [(found.start, found.end) for found in timewords.find(text)]
    hidden += [(found.start, found.end) for found in amounts.find(text) if found.amount.unit]
    hidden += [found.span() for found in _ADDRESS.finditer(text)]
    cells = [0, *(cell.end() for cell in re.finditer("; ", text) if sentence.is_row)]
    labels = (FIELD.match(text, at) for at in cells)
    hidden += [
        label.span()
        for label in labels
        if label and (sentence.is_row or len(label[0].split()) == 1 or label[0][1:].islower())
    ]
    for start, end in hidden:
        text = text[:start] + "0".ljust(end - start, "~") + text[end:] if end - start > 1 else text
    return text


def _runs(text: str) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        if run and not _goes_on(text, run, token):
            yield run
            run = []
        if run or (_is_capitalised(token[0]) and _lower(token) not in FUNCTION_WORDS | HONORIFICS):
            run.append(token)
    if run:
        yield run


def _is_capitalised(word: str) -> bool:
    return any(char.isupper() for char in word[:2])


def _goes_on(text: str, run: list[re.Match[str]], token: re.Match[str]) -> bool:
    gap, last, word = text[run[-1].end() : token.start()], _lower(run[-1]), _lower(token)
    follows_initial = gap.strip() == "." and (len(last.rpartition(".")[2]) == 1 or last == "st") and not last.isdigit()
    if not (gap.isspace() or follows_initial or (gap == ", " and word in LEGAL_FORMS)):
        return False
    following = _TOKEN.match(text, token.end() + 1)
    if word == "of":
        return last in INSTITUTIONS or (last in JOBS and following is not None and _lower(following) in DEPARTMENTS)
    if word == "the":
        return last == "of"
    if word.isdigit():
        return (
            len(word) <= 3
            and text[token.end() : token.end() + 1] not in ("~", "%")
            and not re.match(r"[.,]\d", text[token.end() :])
        )
    if token[0] == "AS":
        return not run[-1][0].isupper()
    is_initial = len(word) == 1 and token[0].isupper() and word != "i"
    return (
        word in NAME_PARTICLES
        or is_initial
        or (word in ("plc", "ltd"))
        or (_is_capitalised(token[0]) and word not in FUNCTION_WORDS | HONORIFICS)
    )


def _parts(run: list[re.Match[str]]) -> Iterator[tuple[list[re.Match[str]], bool]]:
    """Splits a title from a name ("Chief Executive Jo Marsh"), and a name from its paper ("Reed Charter")."""
    words = [_lower(token) for token in run]
    if len(run) > 2 and words[0].endswith("s") and words[0][:-1] in JOBS:
        run, words = run[1:], words[1:]
    jobs = [index for index, word in enumerate(words) if word in JOBS]
    if jobs and words[-1] not in LEGAL_FORMS:
        opens = next((index for index, word in enumerate(words[: jobs[-1] + 1]) if word in _OPENS_TITLE), 0)
        if opens and not set(words[:opens]) & (COMMON_NOUNS | JOBS | _QUALIFIES_TITLE):
            yield run[:opens], False
            yield from _parts(run[opens:])
            return
        cut = jobs[-1] + 1
        rest = words[cut:]
        if not rest or rest[0] == "of" or all(word in DEPARTMENTS or word in ("ii", "iii") for word in rest):
            yield _trimmed(run) or run, True
            return
        if len(rest) > 1:
            yield run[:cut], True
            run, words = run[cut:], rest
    papers = [index for index, word in enumerate(words) if word in PAPERS]
    if name := _trimmed(run[: papers[0]] if papers else run):
        yield name, False


def _trimmed(run: list[re.Match[str]]) -> list[re.Match[str]]:
    while run and not (run[-1][0].isdigit() or _is_capitalised(run[-1][0]) or _lower(run[-1]) in ("plc", "ltd")):
        run = run[:-1]
    return run
