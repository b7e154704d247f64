"""Where a quote stands in its text."""

import re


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
