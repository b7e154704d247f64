"""Where a quote stands in its text."""

import re

# Latin letters only: scripts without spaces have no such places.
_INSIDE_A_WORD = re.compile(r"(?<=[0-9A-Za-zÀ-ɏ])[0-9A-Za-zÀ-ɏ]|(?<=\d)[.,]\d")


def squeeze(text: str) -> str:
    return " ".join(text.split())


def locate(quote: str, text: str, near: int = 0) -> tuple[int, int] | None:
    """Its offsets, at or after `near` if it occurs there. Line breaks and runs of spaces count as one space."""
    words = quote.split()
    if not words:
        return None
    quote = quote.strip()
    for start in (near, 0):
        if (found := text.find(quote, start)) >= 0:
            return found, found + len(quote)
    loose = re.compile(r"\s+".join(map(re.escape, words)))
    match = loose.search(text, near) or loose.search(text)
    return match.span() if match else None


def still_stands(quote: str, text: str) -> bool:
    """Whether it occurs whole: "earns 100" is not in "earns 1000", nor in "earns 100,000"."""
    start = text.find(quote)
    while start >= 0:
        if not (_INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, start + len(quote))):
            return True
        start = text.find(quote, start + 1)
    return False
