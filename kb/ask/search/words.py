"""How a text falls into words, and words into terms: what is stored in the full-text index."""

import re
from collections.abc import Collection, Iterable

from kb.ledger.sql import rows
from kb.names import plain

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, in which spaces do not mark words.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
# Not \W, which takes the vowel signs of Indic scripts for gaps.
_GAPS = (
    r"\s\x00-/:-@\[-`{-\xbf\u060c\u061b\u061f\u0964\u0965\u2000-\u2bff\u3000-\u303f\ufe00-\ufeff\U0001f000-\U0001faff"
)
_LONGEST_WORD = 60
_WORD = rf"\d{{1,3}}(?:,\d{{3}}){{1,6}}(?!\d)|[^{_GAPS}{_UNSPACED}]{{1,{_LONGEST_WORD}}}"
# The smallest parts that a name can begin and end with.
UNIT = re.compile(f"{_WORD}|[{_UNSPACED}]")
_RUN = re.compile(f"({_WORD})|([{_UNSPACED}]+)")


def words_of(text: str) -> list[str]:
    """Without case or accents. A script without spaces gives each character, and each pair of neighbours."""
    words = []
    for word, run in _RUN.findall(plain(text)):
        words += [word.replace(",", "")] if word else [*run, *(run[n : n + 2] for n in range(len(run) - 1))]
    return words


def is_unspaced(word: str) -> bool:
    return bool(re.match(f"[{_UNSPACED}]", word))


def terms_for(base_id: int, words: Iterable[str]) -> dict[str, str]:
    """Each word's English stem, behind the base's id. Words such as "the" have none."""
    stems = rows("SELECT word, ts_lexize('english_stem', word) FROM unnest(%s::text[]) word", [list(set(words))])
    return {word: f"{base_id}:{stem[0]}" for word, stem in stems if stem}


def joined(terms: Collection[str], operator: str = "") -> str:
    """A tsvector or, with & or |, a tsquery. No word has a quote or a backslash in it."""
    return f" {operator} ".join(f"'{term}'" for term in terms)
