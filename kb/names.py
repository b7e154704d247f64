"""How names and text values compare."""

import unicodedata


def fold(name: str) -> str:
    """Equal for names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())
