"""Words and dates in a quote that bear on a verdict. They are the second opinion that owes nothing to the model."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from governance.governor.items import Passage, Stated
from governance.governor.words import target_spans, written_dates
from kb import timewords
from kb.periods import UNKNOWN, Period, optional_period
from kb.reading.english import signs
from kb.reading.english.clauses import Clauses
from kb.reading.english.dates import role_of, standalone
from kb.reading.english.words import any_of, phrases
from kb.timewords import DateOrder, TimeWords

_PLAINLY_SHARING = r"""joint(?:ly)? | co-\w+ | co(?:lead|tenant|chair|head)\w* | shar(?:es|ing) | alongside | as well as
    | besides | in addition to | between them | side by side | dotted[ -]line"""
PLAINLY_SHARING = any_of(_PLAINLY_SHARING)
SHARING = any_of(rf"{_PLAINLY_SHARING} | shared? | together | both | also | two | dual | equally | split\w* | divid\w+")
SUCCESSION = phrases("succession")
RETRACTING = any_of(
    r"""error\w* | errat\w+ | erroneous\w* | mistak\w+ | correct(?:ion|ed|s) | incorrect\w* | wrong\w* | typo\w*
    | mis(?:print|stat|typ|read|report)\w* | never | retract\w* | disregard | ignore | should (?:have )?read"""
)
CANCELLING = any_of(
    r"""cancel\w* | void\w* | rescind\w* | revok\w+ | withdraw\w* | supersed\w+ | annul\w* | overrid\w+ | scrap\w*
    | (?:never|not) t(?:ake|ook) effect | in place of | instead of | replac\w+"""
)
ANOTHER = any_of(
    r"""sister | brother | twin | cousin | (?:his|her|their) (?:son|daughter|father|mother|wife|husband) | namesake
    | no relation | unrelated | separate | distinct | not to be confused | subsidiar\w+ | affiliate\w* | parent company
    | spin-?off | joint venture | the group's | (?:\w+an|\w+ish|\w+ese) (?:arm|branch|unit)"""
)
CLOSING = any_of(r"clos(?:e|es|ed) | shut\w* | surrender\w* | handed back | moved out | lapsed | expired")
HEDGING = any_of(r"tbc | tbd | to be (?:confirmed|decided) | unconfirmed | provisional\w* | draft | maybe | reportedly")


class Mention(NamedTuple):
    """A date that a quote writes out, and whether its words make it a start or an end."""

    words: TimeWords
    days: Period
    role: str


def date_mentions(fact: Stated, passage: Passage, order: DateOrder) -> Iterator[Mention]:
    """A date that is the fact's own value is neither."""
    text, value = passage.words, target_spans(fact, passage)
    every = timewords.find(text)
    for date, days in written_dates(passage, order):
        role: str = role_of(text, date, every)
        clause = Clauses(text).around(date.start)
        if role == "end" and text[: date.start].lower().endswith(("not until ", "not before ")):
            role = "start"
        elif role == "point":
            role = "end" if signs.ENDS.search(clause) or CLOSING.search(clause) else "start"
        if role != "none" and (date.start, date.end) not in value:
            yield Mention(date, days, role)


def has_its_dates(fact: Stated, passage: Passage, order: DateOrder) -> bool:
    """Whether the words around the quote, or its document's date, give the fact's start and end."""
    text, anchor = passage.before + passage.words + passage.after, optional_period(passage.date)
    given = [anchor]
    for date in timewords.find(text):
        with suppress(timewords.Ambiguous):
            words = standalone(text, date, bool(anchor))
            given.append(timewords.resolve(words, anchor, timewords.order_shown(text) or order))
    stated = [optional_period(end) for end in (fact.view["valid_from"], fact.view["valid_to"]) if end != UNKNOWN]
    return all(any(days and end.contains(days) for days in given) for end in stated if end)


def hedge(fact: Stated, passage: Passage) -> str:
    """The words, if any, that make it a plan, a wish or a denial."""
    text = passage.words
    ends = [end for _start, end in target_spans(fact, passage)] or [len(text) - 1]
    found = HEDGING.search(text)
    return found[0] if found else "?" if "?" in text else signs.hedge(Clauses(text), min(ends[-1], len(text) - 1))


def is_given_up(fact: Stated, passage: Passage) -> bool:
    """Whether the fact's value is only what something changes from."""
    spans = target_spans(fact, passage)
    return bool(spans) and not fact.view["object"] and all(signs.is_old_value(passage.words, *span) for span in spans)
