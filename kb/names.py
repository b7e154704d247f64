"""How names and text values compare."""

import re
import unicodedata

from kb.quotes import squeeze

ACCENTS = r"[\u0300-\u036f]"
# Unicode does not take these apart into a letter and an accent.
BARRED_LETTERS, BARE_LETTERS = "øłđðħı", "olddhi"
_BARE = str.maketrans(BARRED_LETTERS, BARE_LETTERS)


def fold(name: str) -> str:
    """Equal for names that differ only in letter case, spacing or Unicode form."""
    if name.isascii():
        return squeeze(name.lower())
    return squeeze(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()))


def plain(name: str) -> str:
    """Folded, and without accents. It is for finding names, never for joining them."""
    bare = re.sub(ACCENTS, "", unicodedata.normalize("NFD", fold(name))).translate(_BARE)
    return unicodedata.normalize("NFC", bare)
