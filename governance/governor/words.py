"""What code can read in a quote by itself: the dates that it writes out, and whether it names an end of a fact."""

from collections.abc import Iterator
from contextlib import suppress

from governance.governor.items import Passage, Stated
from kb import amounts, timewords
from kb.names import plain
from kb.periods import Period, optional_period
from kb.reading.english.dates import standalone
from kb.reading.english.words import FUNCTION_WORDS, WORD
from kb.timewords import DateOrder, TimeWords

# "Last month" is worked out, and not written out.
_WRITTEN_OUT = ("calendar", "numeric", "yearless")


def written_dates(passage: Passage, order: DateOrder = "") -> Iterator[tuple[TimeWords, Period]]:
    text, anchor = passage.words, optional_period(passage.date)
    for date in timewords.find(text):
        with suppress(timewords.Ambiguous):
            words = standalone(text, date, bool(anchor))
            if date.kind in _WRITTEN_OUT and (
                days := timewords.resolve(words, anchor, timewords.order_shown(text) or order)
            ):
                yield date, days


def telling_words(text: str) -> set[str]:
    return set(WORD.findall(plain(text).replace("'s", "").replace("’s", ""))) - FUNCTION_WORDS


def share_named(name: str, text: str) -> float:
    """How much of the name occurs in the text."""
    words = telling_words(name)
    return len(words & telling_words(text)) / len(words) if words else float(plain(name) in plain(text))


def target_spans(fact: Stated, passage: Passage) -> list[tuple[int, int]]:
    """Where the passage writes the fact's object or value, in full."""
    text, value = passage.words, fact.view["value"]
    if fact.declared.datatype == "number" and not fact.view["flags"]:
        return [(found.start, found.end) for found in amounts.find(text) if found.amount.value == value]
    if fact.declared.datatype == "date" and not fact.view["flags"]:
        orders: tuple[DateOrder, ...] = ("dmy", "mdy")
        dates = (found for order in orders for found in written_dates(passage, order))
        return sorted({(date.start, date.end) for date, days in dates if days.text == value})
    start = text.lower().find(fact.target.lower())
    return [(start, start + len(fact.target))] if start >= 0 else []


def names_target(fact: Stated, passage: Passage) -> bool:
    is_a_name = bool(fact.view["object"])
    return bool(target_spans(fact, passage)) or (is_a_name and share_named(fact.target, passage.words) > 0)
