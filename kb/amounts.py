"""Amounts as people write them. "EUR 1.2 million", "€1,200,000" and "1.200.000 EUR" are one value with one unit."""

import re
from decimal import Decimal
from typing import NamedTuple

from kb.quotes import squeeze

_SIGNS = {"US$": "USD", "A$": "AUD", "C$": "CAD", "$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
_CURRENCY_WORDS = {
    "euro": "EUR",
    "dollar": "USD",
    "us dollar": "USD",
    "pound": "GBP",
    "swiss franc": "CHF",
    "yen": "JPY",
}
_CODES = "USD EUR GBP CHF JPY CNY INR AUD CAD NZD SEK NOK DKK PLN CZK HUF SGD HKD ZAR BRL MXN AED KRW"
_SCALES = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "mio": 6, "million": 6, "bn": 9, "billion": 9}
_PERCENT = ("%", "percent", "per cent")


def _any_of(*words: str) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


_AMOUNT = re.compile(
    rf"""(?<![\w.,])(?P<minus>[-−](?=\S))?
    (?:(?P<before>{_any_of(*_SIGNS, *_CODES.split())})\s?)?
    (?P<digits>\d{{1,3}}(?:[ \u00a0\u202f'’]\d{{3}}(?!\d)){{1,6}}(?:[.,]\d{{1,9}})?|\d{{1,20}}(?:[.,]\d{{1,9}}){{0,6}})
    (?:\s?(?P<scale>{_any_of(*_SCALES)})\b)?
    (?:\s?(?P<after>(?:{_any_of(*_SIGNS, *_CODES.split(), *_PERCENT)}|(?:{_any_of(*_CURRENCY_WORDS)})s?)(?!\w))
      |\s?(?P<measure>(?:square|sq\.?|cubic)\s[a-z]+|m²|m2|km|kg|tonnes?|tons?|hours|days|weeks|months|years|[kmg]wh?)\b)?
    (?!\w|[.,]\d)""",
    re.VERBOSE | re.IGNORECASE,
)


class Amount(NamedTuple):
    """`value` is a decimal with no trailing zeros. `unit` is a currency's ISO code, another unit, or empty."""

    value: str
    unit: str


class AmountWords(NamedTuple):
    start: int
    end: int
    words: str
    amount: Amount


def find(text: str) -> list[AmountWords]:
    return [AmountWords(*match.span(), match[0], read) for match in _AMOUNT.finditer(text) if (read := _read(match))]


def amount(words: str) -> Amount | None:
    """The one amount in the words. None when there is none, or several."""
    found = find(words)
    return found[0].amount if len(found) == 1 else None


def is_currency(unit: str) -> bool:
    return unit.upper() in _CODES.split()


def unit_of(words: str) -> str:
    """One spelling for a unit: "€" and "euros" are "EUR"."""
    lowered = squeeze(words.lower())
    if lowered in _PERCENT:
        return "%"
    code = _SIGNS.get(words.upper()) or _CURRENCY_WORDS.get(lowered.removesuffix("s")) or words.upper()
    return code if is_currency(code) else lowered


def _read(match: re.Match[str]) -> Amount | None:
    number = _number(match["digits"], scaled=bool(match["scale"]))
    if number is None:
        return None
    # "$40,000 CAD": the code is more exact than the sign.
    unit = unit_of(match["after"] or match["before"] or match["measure"] or "")
    scale = (match["scale"] or "").lower()
    if scale == "m" and not unit:
        unit = "m"
    else:
        number = number.scaleb(_SCALES.get(scale, 0))
    return Amount(f"{(-number if match['minus'] else number).normalize():f}", unit)


def _number(digits: str, scaled: bool) -> Decimal | None:
    """The last mark is the decimal one, unless it repeats or sets off exactly three digits."""
    digits, spaces = re.subn(r"[^\d.,]", "", digits)
    marks, groups = re.findall(r"[.,]", digits), re.split(r"[.,]", digits)
    if len(marks) == 1:
        could_group = len(groups[1]) == 3 and len(groups[0]) <= 3 and not groups[0].startswith("0")
        has_fraction = bool(spaces) or not could_group or (scaled and marks == ["."])
    else:
        has_fraction = len(set(marks)) == 2
    fraction = groups.pop() if has_fraction else "0"
    # Groups of two are Indian lakhs. Anything else is a section or version number.
    if len(groups) > 1 and (len(groups[-1]) != 3 or any(len(group) not in (2, 3) for group in groups[1:])):
        return None
    return Decimal(f"{''.join(groups)}.{fraction}")
