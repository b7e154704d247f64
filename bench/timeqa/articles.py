"""TimeQA's articles, their fixed split, and the date that each question asks about."""

import calendar
import hashlib
import re
from pathlib import Path
from urllib.parse import unquote

from pydantic import BaseModel, Field

from bench.results import read_list
from kb.errors import Invalid
from kb.periods import period

SEED = "factledger:"

_MONTHS = [name.lower() for name in calendar.month_abbr[1:]]
_DATE = rf"(?:({'|'.join(_MONTHS)})[a-z]*\.? (?:\d\d?,? )?)?(?<![\w-])([1-9]\d{{2,3}})\b"
_DATES = re.compile(rf"\b{_DATE}(?: (?:to|and|until) {_DATE})?")
# "From 1990 to 1993, who …": the asked date leads, and any later one describes the subject.
_LEADING = re.compile(r"(from|in|between|since) ")


class Span(BaseModel):
    answer: str


class Article(BaseModel):
    link: str
    property_id: str = Field(alias="type")
    paras: list[str] = Field(min_length=1)
    # Any one span is a right answer. An empty one means that the article does not say.
    questions: list[tuple[str, list[Span]]]

    @property
    def title(self) -> str:
        return unquote(self.link.removeprefix("/wiki/")).replace("_", " ")

    @property
    def text(self) -> str:
        return "\n\n".join([f"# {self.paras[0]}", *self.paras[1:]])

    @property
    def words(self) -> int:
        return len(self.text.split())

    @property
    def names(self) -> list[str]:
        """The title as linked and as the text spaces it, each with and without a qualifier in brackets."""
        titles = (self.title, self.paras[0])
        return list(dict.fromkeys([*titles, *(re.sub(r" \(.*\)$", "", title) for title in titles)]))

    @property
    def part(self) -> str:
        return "test" if _digest(self)[-1] % 2 else "tune"


def choose_articles(path: Path, part: str, count: int) -> list[Article]:
    """The first `count` of a part. Only a hash of its address decides an article's part and place."""
    articles = read_list(path, Article, "a TimeQA file")
    chosen = [article for article in articles if part in (article.part, "all")]
    if len(chosen) < count:
        raise Invalid(f"asks for {count} articles, but the part `{part}` has {len(chosen)}", "-n")
    return sorted(chosen, key=lambda article: (_digest(article), article.property_id))[:count]


def asked_at(question: str) -> str | None:
    """A single date as written; for a span, its middle day, since its ends are shared with its neighbours."""
    found = _DATES.findall(question.lower())
    if not found:
        return None
    month, year, last_month, last_year = found[0 if _LEADING.match(question.lower()) else -1]
    if not last_year:
        return _spelled(year, month)
    first, last = period(_spelled(year, month)).first, period(_spelled(last_year, last_month)).first
    return (first + (last - first) / 2).isoformat() if first < last else _spelled(year, month)


def _spelled(year: str, month: str) -> str:
    return year.zfill(4) + (f"-{_MONTHS.index(month) + 1:02}" if month else "")


def _digest(article: Article) -> bytes:
    return hashlib.sha256((SEED + article.link).encode()).digest()
