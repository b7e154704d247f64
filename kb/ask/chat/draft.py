"""An answer as it is put together. Every name in it comes from a tool's result."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from kb.ask.tools.clocks import TO, span
from kb.ask.tools.lines import marks_of, one_line
from kb.ask.tools.results import Result
from kb.ledger.describe import FactView, Named
from kb.ontology.schema import Ontology
from kb.periods import period
from kb.wording import fact_interval, period_words, value_words

Cited = TypeVar("Cited")

_CITATION = re.compile(r"\[([0-9]{1,4})\] ")
_MARKS = {
    "disputed": gettext_lazy("disputed"),
    "doubtful": gettext_lazy("doubtful"),
    "stale": gettext_lazy("stale"),
    "temporary": gettext_lazy("temporary"),
    "derived": gettext_lazy("derived"),
    "implied": gettext_lazy("implied"),
}


@dataclass(kw_only=True)
class Draft(Result):
    ontology: Ontology
    # The facts that answer the question, each with the entity that it gives, as against those cited on the way.
    answers: list[tuple[FactView, Named | None]] = field(default_factory=list)

    def say(self, line: str) -> None:
        self.lines.append(line)

    def number(self, fact: FactView) -> int:
        ids = [cited["id"] for cited in self.facts]
        if fact["id"] in ids:
            return ids.index(fact["id"]) + 1
        self.facts.append(fact)
        return len(self.facts)

    def cite(self, facts: Iterable[FactView], note: str = "") -> None:
        for fact in facts:
            declared = self.ontology.properties.get(fact["property"])
            title = declared.shown_title if declared else fact["property"]
            about = "; ".join([self.interval(fact), *(str(_MARKS[mark]) for mark in marks_of(fact))])
            self.say(f"[{self.number(fact)}] {note}{fact['subject']['name']} · {title} · {self.target(fact)} ({about})")

    def interval(self, fact: FactView) -> str:
        return fact_interval(fact, self.ontology.properties.get(fact["property"])).words

    def target(self, fact: FactView) -> str:
        if fact["object"]:
            return fact["object"]["name"]
        declared = self.ontology.properties.get(fact["property"])
        return one_line(value_words(fact["value"] or "", fact["unit"] or "", declared))


def cited_lines(text: str, facts: Sequence[Cited]) -> Iterator[tuple[str, Cited | None]]:
    """Each line of an answer, with the fact that it cites."""
    for line in text.split("\n"):
        number = int(cited[1]) if (cited := _CITATION.match(line)) else 0
        yield line, facts[number - 1] if 0 < number <= len(facts) else None


def days_in_words(at: str | None) -> str:
    """As an adverb: "in July 2024"."""
    if not at:
        return _("at any time")
    days = span(at)
    if TO not in at:
        words = {"date": period_words(days)}
        return _("on %(date)s") % words if days.first == days.last else _("in %(date)s") % words
    start, end = (period_words(period(text)) if text else "" for text in at.split(TO))
    if days.first == date.min:
        return _("up to %(date)s") % {"date": end}
    if days.last == date.max:
        return _("from %(date)s onwards") % {"date": start}
    return _("between %(start)s and %(end)s") % {"start": start, "end": end}
