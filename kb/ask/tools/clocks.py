"""The two clocks, as every tool takes them."""

from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from kb.inputs import Input, Prose
from kb.ledger.describe import FactView
from kb.periods import Period, period

TO = ".."


def span(text: str) -> Period:
    """A day, month or year, or a range of them. Either end of a range may be left open."""
    if TO not in text:
        return period(text)
    start, _, end = text.partition(TO)
    first, last = period(start).first if start else date.min, period(end).last if end else date.max
    if last < first:
        raise ValueError(f"{text!r} ends before it starts")
    return Period(first, last, text)


def holds(fact: FactView, days: Period | None) -> bool:
    if days is None:
        return True
    first, last = fact["holds_from"], fact["holds_to"]
    return bool(first and first <= days.last.isoformat() and (not last or last >= days.first.isoformat()))


Span = Annotated[
    str,
    BeforeValidator(lambda given: str(given) if type(given) is int else given),
    AfterValidator(lambda text: text and span(text).text),
]


class Clocks(Input):
    at: Span | None = Field(
        None,
        description="What held in the world on a day, month or year (2024-07-05, 2024-07, 2024), or at some time "
        "in a range (2022..2024-06, 2022.., ..2024). All of history, when absent.",
    )
    as_of: Prose | None = Field(
        None, description="What the base believed at this instant (2024-07-05T14:30:00Z). Now, when absent."
    )

    @property
    def days(self) -> Period | None:
        return span(self.at) if self.at else None


class Listing(Clocks):
    limit: int = Field(30, ge=1, le=200)
