"""The names in a question, and the entities that each may stand for."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from kb.ask.chat.cues import HAN, SMALL_WORDS, WORD
from kb.ask.search import look_up
from kb.ask.tools.results import Entity
from kb.ledger.queries import find_entities
from kb.models import Base, Identity
from kb.names import fold
from kb.ontology.schema import Ontology

MOST_CANDIDATES = 10
# The bands of look_up's scores.
_SAME_LETTERS, _WHOLE_WORDS, _INSIDE_A_WORD = 0.98, 0.85, 0.8
_SHORTEST_MISSPELT_WORD = 7
_LONGEST_NAME = 16
_LONGEST_ACRONYM = 4
_MOST_LOOK_UPS = 8
_INSIDE_A_NAME = re.compile(r"[ .'’&-]{0,3}")
_HAN_RUN = re.compile(rf"[{HAN}]{{2,}}")
_CHINESE_SMALL_WORDS = re.compile("什么|多少|哪[个些里家]?|现在|目前|[的是在谁了吗呢和由有那]")
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof"})


class Mention(NamedTuple):
    start: int
    end: int
    words: str
    # Empty for a name that the base does not know.
    class_key: str


def exact_mentions(base: Base, text: str) -> list[Mention]:
    """Names that the base has had at any time, since the question may be about what it once believed."""
    words = list(WORD.finditer(text))
    spans: dict[str, list[tuple[int, int]]] = {}
    for number, first in enumerate(words):
        for last in words[number : number + _LONGEST_NAME]:
            # A name may end in a mark, as "Ltd." does.
            for end in (last.end(), last.end() + 1):
                spans.setdefault(fold(text[first.start() : end]), []).append((first.start(), end))
    names = [name for name in spans if name not in SMALL_WORDS and not name.isdecimal() and len(name) > 1]
    known = Identity.objects.filter(base=base, folded__in=names).order_by("folded", "-id").distinct("folded")
    found: list[Mention] = []
    for folded, class_key in sorted(known.values_list("folded", "class_key"), key=lambda row: -len(row[0])):
        start, end = min(spans[folded], key=lambda at: (_overlaps(at, found), at))
        if not _overlaps((start, end), found):
            found.append(Mention(start, end, text[start:end], class_key))
    # Beside a proper name, a plain word that happens to be a name too is a plain word.
    return sorted([one for one in found if not one.words.islower() or " " in one.words] or found)


def _overlaps(at: tuple[int, int], mentions: list[Mention]) -> bool:
    return any(at[0] < one.end and one.start < at[1] for one in mentions)


def loose_mentions(base: Base, when: datetime, ontology: Ontology, text: str, *, has_exact: bool) -> list[Mention]:
    """Parts of names, misspelt names and unknown names, in a text whose dates and exact names are blanked."""
    terms = (*ontology.classes.values(), *ontology.properties.values())
    vocabulary = {word for term in terms for word in WORD.findall(fold(term.title))}
    found: list[Mention] = []
    for run in list(_runs(text, capitalised=True))[:_MOST_LOOK_UPS]:
        start, end = run[0].start(), run[-1].end()
        if all(fold(word[0]) in vocabulary for word in run):
            continue
        # The first word of a sentence has its capital anyway.
        opens = not WORD.search(text, 0, start) or text[:start].rstrip().endswith((".", "?", "!"))
        known = _known(base, when, text, start, end, may_be_a_word=opens and len(run) == 1)
        if opens and run[1:] and not known:
            known = _known(base, when, text, run[1].start(), end)
        is_acronym = run[0][0].isupper() and len(run[0][0]) <= _LONGEST_ACRONYM
        described = {word for term in terms for word in WORD.findall(fold(term.description))} if not known else set()
        if known:
            found.append(known)
        elif (len(run) > 1 or not (opens or is_acronym)) and not all(fold(word[0]) in described for word in run):
            found.append(Mention(start, end, text[start:end], ""))
    unmarked = [*_chinese_spans(text), *(() if found or has_exact else _lower_case_spans(text, vocabulary))]
    for start, end in unmarked[:_MOST_LOOK_UPS]:
        if not _overlaps((start, end), found) and (known := _known(base, when, text, start, end)):
            found.append(known)
    return found


def _runs(text: str, *, capitalised: bool) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in WORD.finditer(text):
        follows = bool(run and _INSIDE_A_NAME.fullmatch(text, run[-1].end(), word.start()))
        is_initial = follows and len(word[0]) == 1 and word[0].isupper() and word[0] != "I"
        fits = word[0][0].isupper() if capitalised else word[0][0].islower()
        fits = (fits and fold(word[0]) not in SMALL_WORDS | _TITLES) or is_initial or (follows and word[0].isdecimal())
        if run and not (fits and follows):
            yield run
            run = []
        if fits:
            run.append(word)
    if run:
        yield run


def _lower_case_spans(text: str, vocabulary: set[str]) -> Iterator[tuple[int, int]]:
    """Where no capital shows a name: pairs of words, then single ones."""
    runs = list(_runs(text, capitalised=False))
    for size in (2, 1):
        for run in runs:
            for first, last in zip(run, run[size - 1 :], strict=False):
                if not {first[0], last[0]} <= vocabulary and last.end() - first.start() > 2:
                    yield first.start(), last.end()


def _chinese_spans(text: str) -> Iterator[tuple[int, int]]:
    spaced = _CHINESE_SMALL_WORDS.sub(lambda small: " " * len(small[0]), text)
    yield from (run.span() for run in _HAN_RUN.finditer(spaced))


def _known(
    base: Base, when: datetime, text: str, start: int, end: int, *, may_be_a_word: bool = False
) -> Mention | None:
    words = text[start:end].lower() if may_be_a_word else text[start:end]
    found = candidates(base, when, words, loosely=True)
    return Mention(start, end, words, found[0].class_key) if found else None


def candidates(base: Base, when: datetime, words: str, *, loosely: bool) -> list[Entity]:
    """Those with that very name or, failing them, those whose name has all the words but for slips."""
    exact = find_entities(base, when, name=words).order_by("entity_id")[:MOST_CANDIDATES]
    if (found := [Entity(one.entity_id, one.name, one.class_key) for one in exact]) or not loosely:
        return found
    tiers = [(_tier(words, match.score), match.entity) for match in look_up(base, when, words, MOST_CANDIDATES)]
    best = max((tier for tier, _ in tiers), default=0)
    return [Entity(one.entity_id, one.name, one.class_key) for tier, one in tiers if tier == best > 0]


def is_respelt(base: Base, when: datetime, words: str) -> bool:
    return all(match.score < _INSIDE_A_WORD for match in look_up(base, when, words, 1))


def _tier(words: str, score: float) -> int:
    """The same but for accents; whole words of a name; a typo. Zero for what is likelier to be another word."""
    if score >= _WHOLE_WORDS:
        return 3 if score >= _SAME_LETTERS else 2
    if score >= _INSIDE_A_WORD:
        return 2 if _HAN_RUN.search(words) else 0
    return 0 if words.islower() and len(words) < _SHORTEST_MISSPELT_WORD else 1
