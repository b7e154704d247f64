"""Recognises a sentence that was put together in English, so that a page can say it in the visitor's language."""

import re
from collections.abc import Iterable
from functools import cache

from django.conf import settings
from django.utils.translation import get_language

# Past this, trying each way to cut a text in parts is not worth its time.
_LONGEST = 1_000
_PLACEHOLDER = re.compile(r"%\((\w+)\)([sd])")
_NUMERIC = ("count", "total", "date", "end")
# These parts run to the end of the text. In a remark, no other part goes past a full stop.
_RESTS = ("summary", "cause", "caution")


def needs_translating(text: str) -> bool:
    return get_language() not in (None, settings.LANGUAGE_CODE) and len(text) <= _LONGEST


def recognise(text: str, wordings: Iterable[str], part: str = ".+") -> tuple[str, dict[str, str]] | None:
    """The first wording that fits the whole text, and what stands in its placeholders."""
    for wording in wordings:
        if match := _pattern(wording, part).fullmatch(text):
            return wording, match.groupdict()
    return None


def filled(wording: str, parts: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(r"%(\1)s", wording) % parts


@cache
def _pattern(wording: str, part: str) -> re.Pattern[str]:
    pieces = _PLACEHOLDER.split(wording)
    literals = [re.escape(literal.replace("%%", "%")) for literal in pieces[::3]]
    groups = [
        f"(?P<{name}>{'[0-9,-]+' if kind == 'd' or name in _NUMERIC else '.+' if name in _RESTS else part})"
        for name, kind in zip(pieces[1::3], pieces[2::3], strict=True)
    ]
    return re.compile("".join(literal + group for literal, group in zip(literals, [*groups, ""], strict=True)))
