"""Finds a model's words in the text. Spacing, letter case and the style of quotation marks may differ."""

import re

_ALIKE = ("'’‘`", '"“”„', "-‐‑–—")
_SPACE = r"[\s*_]"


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
    pattern = pattern_for(words)
    return pattern.search(text, near) or pattern.search(text)
