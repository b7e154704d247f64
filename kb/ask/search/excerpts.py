"""Which words of a passage matched."""

from collections.abc import Collection

from kb.ask.search.words import UNIT, is_unspaced
from kb.names import plain

# As many letters as an English ending, such as "-ments", adds to a stem.
_ENDING = 5


def excerpt(text: str, stems: Collection[str]) -> list[tuple[str, bool]]:
    """The whole text, less its blank lines, in pieces that each say whether they matched."""
    text = "\n".join(filter(str.strip, text.splitlines()))
    pieces, done = [], 0
    for unit in UNIT.finditer(text):
        word = plain(unit[0]).replace(",", "")
        if word in stems or (not is_unspaced(word) and any(_grows_from(word, stem) for stem in stems)):
            pieces += [(text[done : unit.start()], False), (unit[0], True)]
            done = unit.end()
    return [*pieces, (text[done:], False)]


def _grows_from(word: str, stem: str) -> bool:
    """The stemmer turns a final y into i."""
    return (
        len(stem) > 3
        and stem.isalpha()
        and len(word) <= len(stem) + _ENDING
        and (word.startswith(stem) or word == f"{stem[:-1]}y")
    )
