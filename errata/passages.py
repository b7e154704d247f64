"""What the model sees of a document: all of a short one; of a long one, its opening and the text around the quotes."""

from collections.abc import Sequence

from kb.reading.results import OPENING_CHARS

GAP = "\n[…]\n"

Span = tuple[int, int]


def excerpt(text: str, spans: Sequence[Span], limit: int) -> str:
    """At most `limit` characters, apart from the marks of the gaps."""
    if len(text) <= limit:
        return text
    share = (limit - OPENING_CHARS) // len(spans)
    windows: list[Span] = [(0, OPENING_CHARS)]
    for start, end in sorted(_around(span, share) for span in spans):
        if start <= windows[-1][1]:
            windows[-1] = windows[-1][0], max(end, windows[-1][1])
        else:
            windows.append((start, end))
    return GAP.join(text[start:end] for start, end in windows)


def _around(span: Span, share: int) -> Span:
    """Most of the room goes to what comes before, which says who "she" or "the Tenant" is."""
    start, end = span
    start = max(0, start - max(0, share - (end - start)) * 2 // 3)
    return start, start + share
