"""The ways a date is written, as regular expressions."""

import re

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SMALL = "one two three four five six seven eight nine ten eleven twelve"
COUNTS = {word: n for n, word in enumerate(_SMALL.split(), 1)} | {
    "a": 1,
    "eighteen": 18,
    "thirty": 30,
    "forty-five": 45,
    "sixty": 60,
    "ninety": 90,
}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>1\d{3}|2[01]\d\d)"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)})"
_ON_WEEKDAY = rf"(?:(?:{'|'.join(WEEKDAYS)}),?\s+(?:the\s+)?)?"
_DAY_MONTH = rf"{_ON_WEEKDAY}{_DAY}\.?\s+(?:day\s+)?(?:of\s+)?{_MONTH}"
_MONTH_DAY = rf"{_ON_WEEKDAY}{_MONTH}\.?\s+(?:the\s+)?{_DAY}"
_COMMA = r"\.?(?:\s*,\s*|\s+)"
_SHIFT = r"(?P<shift>last|this|next)"
_UNIT = r"(?P<unit>day|week|month|year)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(COUNTS, key=len, reverse=True))})"


def _compile(**spellings: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (kind, re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.IGNORECASE))
        for kind, patterns in spellings.items()
        for pattern in patterns
    ]


SPELLINGS = _compile(
    calendar=(
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:T[\d:]+Z?)?",
        rf"{_DAY_MONTH}{_COMMA}{_YEAR}",
        rf"{_MONTH_DAY}{_COMMA}{_YEAR}",
        rf"{_DAY}[-/]{_MONTH}[-/]{_ANY_YEAR}",
        # No country writes the month first with dots.
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
        rf"{_MONTH}(?:{_COMMA}(?:of\s+)?|-){_YEAR}",
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?!-)",
        rf"(?<![/.])(?P<month>0?[1-9]|1[0-2])/{_YEAR}",
        _YEAR,
    ),
    numeric=(
        rf"(?P<first>\d\d?)/(?P<second>\d\d?)/{_ANY_YEAR}",
        r"(?P<first>\d\d?)-(?P<second>\d\d?)-(?P<year>\d{4})",
    ),
    yearless=(
        *(rf"{part},?\s+(?:of\s+)?{_SHIFT}\s+year" for part in (_DAY_MONTH, _MONTH_DAY, _MONTH)),
        rf"(?P<direction>last|this|next)\s+{_MONTH}(?!,?\s+\d)",
        _DAY_MONTH,
        rf"{_MONTH_DAY}(?![.,:]\d)",
        _MONTH,
    ),
    weekday=(rf"(?:(?P<direction>last|this|next)\s+)?{_WEEKDAY}",),
    day=(
        r"(?P<word>today|yesterday|tomorrow)",
        r"with\s+immediate\s+effect|effective\s+immediately|the\s+date\s+(?:hereof|of\s+this\s+[a-z]+)",
    ),
    shifted=(
        rf"(?<!the )(?<!her )(?<!his ){_SHIFT}\s+(?P<unit>week|month|year)",
        r"the\s+(?P<new>new)\s+(?P<unit>year)",
        rf"{_COUNT}\s+{_UNIT}s?\s+(?P<back>ago)",
        rf"in\s+{_COUNT}\s+{_UNIT}s?['’]?s?\s+time",
    ),
    # These count from the date mentioned before them, not from the document's.
    narrative=(
        r"(?:(?:that|the)\s+same|that)\s+(?:(?P<unit>month|year)|day|date)|the\s+same\s+time",
        rf"the\s+(?P<shift>following|next|previous)\s+{_UNIT}",
        rf"{_COUNT}\s+{_UNIT}s?\s+(?:later|(?P<back>earlier))",
    ),
)

# A span counted from an event, which names no period: "30 days after completion".
OFFSET = re.compile(
    r"\b(?:\d{1,3}|[a-z]+(?:-[a-z]+)?)\s+(?:\(\d+\)\s+)?(?:(?:business|working|calendar)\s+)?(?:day|week|month|year)s?\s+"
    r"(?:after|before|following|from|of|prior\s+to)\s+[^.,;:()|\n]{1,80}?(?=\s+(?:and|or|instead|rather)\b|\s*[.,;:()|\n]|$)",
    re.IGNORECASE,
)
