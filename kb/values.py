"""A value's one spelling under its property's datatype."""

import re
from decimal import Context, Decimal

from kb.amounts import amount
from kb.periods import Period, period
from kb.quotes import squeeze
from kb.timewords import resolve

_NUMBER = re.compile(r"[+-]?(\d{1,60}(\.\d{0,60})?|\.\d{1,60})([eE][+-]?\d{1,2})?", re.ASCII)
_EXACT = Context(prec=200)


def canonical(raw: str, datatype: str | None) -> str:
    """Raises ValueError when `raw` is not a machine spelling of the datatype."""
    text = squeeze(raw)
    if datatype == "number":
        if not _NUMBER.fullmatch(text):
            raise ValueError(f"{text[:40]!r} is not a number: write digits and a decimal point, as in 1234.5")
        return format(Decimal(text).normalize(_EXACT) or Decimal(0), "f")
    if datatype == "date":
        return period(text).text
    if datatype == "boolean":
        if text.lower() not in ("true", "false"):
            raise ValueError(f"{text[:40]!r} is neither true nor false")
        return text.lower()
    return text


def typed(words: str, datatype: str | None, anchor: Period | None) -> tuple[str, str]:
    """The value and any unit in words that were stored under another datatype, or none. Raises ValueError."""
    try:
        return canonical(words, datatype), ""
    except ValueError:
        if datatype == "number" and (found := amount(words)):
            return found.value, found.unit
        if datatype == "date" and (day := resolve(words, anchor)):
            return day.text, ""
        raise
