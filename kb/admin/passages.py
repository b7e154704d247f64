"""A document's text, a window at a time: it may be far too long for one page."""

from dataclasses import dataclass

from django.db.models import Func, IntegerField, QuerySet, Value
from django.db.models.functions import Lower, StrIndex, Substr

from kb.documents.limits import MAX_CHARACTERS
from kb.models import Statement, Version

WINDOW = 12_000
# A window ends sooner where quotes are dense, as in a table.
MOST_QUOTES = 24
_LEAD, _LEADING_QUOTES = 1_500, 6
_LINE = 300

Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    version: Version
    start: int
    text: str
    is_last: bool
    # Of the whole text. PostgreSQL knows it without unpacking the text, as it must to count characters.
    total_bytes: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_whole(self) -> bool:
        return self.is_last and not self.start

    @property
    def percent(self) -> int:
        bytes_each = len(self.text.encode()) / len(self.text) if self.text else 1
        return 100 if self.is_last else min(99, int(100 * self.end * bytes_each / self.total_bytes))

    @property
    def previous_start(self) -> int:
        return _back(self.version, self.start, WINDOW - 2 * _LINE, MOST_QUOTES - _LEADING_QUOTES)


def passage_around(version: Version, offset: int) -> Passage:
    return passage_from(version, _back(version, offset, _LEAD, _LEADING_QUOTES))


def passage_from(version: Version, start: int) -> Passage:
    """It starts and ends with a line, where one is near."""
    start = min(start, MAX_CHARACTERS)
    lead = min(start, _LINE)
    size = Func("text", function="octet_length", output_field=IntegerField())
    found, total = Version.objects.values_list(Substr("text", start - lead + 1, lead + WINDOW + 1), size).get(
        id=version.id
    )
    before, rest = found[:lead], found[lead:]
    text = rest[:WINDOW]
    starts = _quote_starts(version).filter(quote_start__range=(start, start + WINDOW)).order_by("quote_start")
    if beyond := starts[MOST_QUOTES : MOST_QUOTES + 1]:
        text = text[: beyond[0] - start]
    if text != rest:
        text = text[: text.rfind("\n", max(len(text) - 3 * _LINE, 1)) + 1 or len(text)]
    head = before.rpartition("\n")[2] if text and ("\n" in before or start == lead) else ""
    return Passage(version, start - len(head), head + text, text == rest, total)


def find_words(version: Version, words: str, after: int) -> Span | None:
    """The next place that has them, in any letter case. Past the last, it is the first again."""
    for start in dict.fromkeys((min(after, MAX_CHARACTERS), 0)):
        place = StrIndex(Lower(Substr("text", start + 1)), Lower(Value(words)))
        if found := Version.objects.values_list(place, flat=True).get(id=version.id):
            return start + found - 1, start + found - 1 + len(words)
    return None


def _quote_starts(version: Version) -> QuerySet[Statement, int]:
    return Statement.objects.filter(version=version).values_list("quote_start", flat=True).distinct()  # type: ignore[return-value]


def _back(version: Version, offset: int, characters: int, quotes: int) -> int:
    """That many characters earlier, or that many quotes if they are fewer characters."""
    start = max(0, min(offset, MAX_CHARACTERS) - characters)
    earlier = _quote_starts(version).filter(quote_start__gte=start, quote_start__lt=offset).order_by("-quote_start")
    return next(iter(earlier[quotes : quotes + 1]), start)
