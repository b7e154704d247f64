"""What a reply in words claims. "There is no evidence that Bo advised it" names Bo, and claims nothing."""

import re
from collections.abc import Iterable

from kb import amounts, timewords
from kb.names import fold

_SENTENCE_END = re.compile(r"(?<![A-Z]\.)(?<=[.!?])\s+(?=[A-Z])|\n|,?\s+but\s+")
_DENIAL = re.compile(r"\b(?:no|not|never|nobody|nothing|none|neither|cannot|unknown)\b|n['’]t\b", re.I)
_CONTRAST = re.compile(r",\s+not\s+[^,.;]+|\b(?:rather\s+than|instead\s+of)\s+[^,.;]+", re.I)
# What follows one of these is context, and no answer to the question.
_ASIDE = re.compile(r"^(?:At other times|Instead, it has|Found by way of|Dates used|No document uses)", re.M)
_NOTE = re.compile(r"\([^()]*\)|\[\d+\]")
# The date that the question asked about, said back.
_FRAME = re.compile(r"^(?:on|in|between|up to|from|as of)\s[^:,]*\d{4}[^:,]*[:,]", re.I)
_CAPITALISED = re.compile(r"\b[A-Z][\w’'-]+(?: [A-Z][\w’'-]+)+")


def claimed(text: str, names: Iterable[str], datatype: str | None, asked_about: Iterable[str]) -> set[str]:
    """The names, or for a number or a date the values, that the reply asserts."""
    names = sorted({*names}, key=len, reverse=True)
    own = set(map(fold, asked_about))
    # Names are set aside first: one may hold a full stop, a "No" or a year.
    text = _NOTE.sub("", _masked(_ASIDE.split(text)[0], names))
    found: set[str] = set()
    for whole in _SENTENCE_END.split(text):
        sentence = _FRAME.sub("", _CONTRAST.sub("", whole.strip()))
        if _DENIAL.search(sentence):
            continue
        dates = timewords.find(sentence)
        if datatype == "date":
            found |= {day.text for words in dates if (day := timewords.resolve(words.words, None, "dmy"))}
        elif datatype == "number":
            for words in reversed([words for words in dates if not words.words.isdigit()]):
                sentence = sentence[: words.start] + sentence[words.end :]
            found |= {one.amount.value for one in amounts.find(sentence)}
        else:
            found |= {name for number, name in enumerate(names) if _mask(number) in sentence and fold(name) not in own}
    return found


def declines(text: str) -> bool:
    """A reply that looked nothing up shows no dates. It is not the answer "nobody"."""
    return "Dates used" not in text


def _mask(number: int) -> str:
    """It starts with a capital, as a sentence does, and has no digit."""
    return f"N{chr(0xF0000 + number)}"


def _masked(text: str, names: list[str]) -> str:
    for number, name in enumerate(names):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", _mask(number), text, flags=re.I)
    return text


def invented(text: str, names: Iterable[str], grounds: str) -> list[str]:
    """Known names, and runs of capitalised words, that are in the reply and not in what the tools returned."""
    ordered = sorted({*names}, key=len, reverse=True)
    masked = _masked(text, ordered)
    said = [name for number, name in enumerate(ordered) if _mask(number) in masked]
    for words in reversed(timewords.find(masked)):
        masked = f"{masked[: words.start]}·{masked[words.end :]}"
    return sorted({name for name in (*said, *_CAPITALISED.findall(masked)) if fold(name) not in fold(grounds)})
