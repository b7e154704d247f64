"""Finds a model's words in the text. Spacing, letter case and the style of quotation marks may differ."""

import re

_ALIKE = ("'’‘`", '"“”„', "-‐‑–—")
_SPACE = r"[\s*_]"
_BETWEEN_LETTERS = re.compile(r"[\W_]+")
_ALL = re.compile(".*", re.DOTALL)
_NEARBY = 5000


def pattern_for(words: str) -> re.Pattern[str]:
    def spelled(char: str) -> str:
        alike = next((group for group in _ALIKE if char in group), char)
        return f"[{re.escape(alike)}]" if len(alike) > 1 else re.escape(char)

    tokens = ["".join(map(spelled, token)) for token in re.findall(r"[^\W_]+|[^\s*_]", words)]
    # Scripts that write no spaces have no word boundaries to respect.
    return re.compile(rf"(?<![a-z0-9]){f'{_SPACE}*'.join(tokens) or '(?!)'}(?![a-z0-9])", re.IGNORECASE)


def locate(words: str, text: str, near: int = 0) -> re.Match[str] | None:
    """The first occurrence from `near` on, or else the first of all."""
    if len(words) > 2 * len(text):
        return None
    if found := _as_written(words, text, near):
        return found
    pattern = pattern_for(words)
    return pattern.search(text, near) or pattern.search(text)


def _as_written(words: str, text: str, near: int) -> re.Match[str] | None:
    """Saves compiling a pattern for an exact copy, unless the same letters come before it."""
    start = text.find(words, near, near + _NEARBY) if words[:1].isalnum() and not re.match(_SPACE, words[-1]) else -1
    end = start + len(words)
    if start < 0 or text[start - 1 : start].isalnum() or text[end : end + 1].isalnum():
        return None
    is_first = _letters(text[near:end]).find(_letters(words)) == len(_letters(text[near:start]))
    return _ALL.match(text, start, end) if is_first else None


def _letters(text: str) -> str:
    return _BETWEEN_LETTERS.sub("", text).casefold()
