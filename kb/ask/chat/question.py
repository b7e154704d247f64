"""A question taken apart by code: its names, its dates, and the rest."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from django.utils.translation import gettext as _

from kb.ask.chat import cues
from kb.ask.chat.dates import Dated, UnclearDate, blanked, find_dates
from kb.ask.chat.mentions import Mention, candidates, exact_mentions, loose_mentions
from kb.models import Base
from kb.ontology.schema import Ontology
from kb.timewords import DateOrder

_LETTERS = "XYZWVU"
_YEAR = re.compile(r" \d{4}\b")
_SERIAL = re.compile(r" (?:\d\d?|I{2,3}|IV)\b(?![.,]\d|\s*%|\s+(?:day|week|month|year)s?\b)")


@dataclass(frozen=True)
class Question:
    text: str
    # The words that date it by an event on the base's clock, such as "before the correction arrived".
    arrival: str
    dates: list[Dated]
    exact: list[Mention]
    # Those that the base knows, exactly or not, in order.
    known: list[Mention]
    unknown: list[Mention]
    # With its known names and its dates replaced by placeholders.
    masked: str
    # Without them.
    rest: str

    @property
    def only_changes_a_name_or_date(self) -> bool:
        """As "And in 2021?" and "What did we believe yesterday?" do."""
        rest = cues.NOW.sub(" ", cues.EVER.sub(" ", self.rest))
        changes_one = self.known or self.unknown or self.dates or self.arrival or rest != self.rest
        words = cues.WORD.findall((rest if self.known else cues.BELIEF.sub(" ", rest)).lower())
        return bool(changes_one) and set(words) <= cues.FILLERS and cues.kind_of(self.masked) is None


def placeholder(ontology: Ontology, class_key: str, number: int) -> str:
    declared = ontology.classes.get(class_key)
    word = re.sub("[^a-z]", "", (declared.title if declared else class_key).lower()) or "thing"
    return f"{word.capitalize()} {_LETTERS[number % len(_LETTERS)]}"


def date_placeholder(number: int) -> str:
    return f"DATE{number + 1}"


def _has_another_year(base: Base, text: str, mention: Mention) -> bool:
    """In "Plan 2031" the year is no date, and the rest is not short for "Plan 2030"."""
    if not (mention.class_key and (year := _YEAR.match(text, mention.end))):
        return False
    names = [one.name for one in candidates(base, base.head, mention.words, loosely=True)]
    return all(_YEAR.search(name) and year[0] not in name for name in names)


def take_apart(base: Base, ontology: Ontology, text: str, now: datetime) -> Question:
    """Raises UnclearDate."""
    arrival = cues.ARRIVAL.search(text)
    if arrival:
        text = f"{text[: arrival.start()].rstrip()} {text[arrival.end() :].lstrip(' ,，')}".strip()
    # Names first: one may hold a year or a month.
    exact = exact_mentions(base, text)
    rest = blanked(text, *((one.start, one.end) for one in exact))
    dates = find_dates(rest, now, cast(DateOrder, base.date_order))
    rest = blanked(rest, *((one.start, one.end) for one in dates))
    # "Heron 2" is not Heron.
    numbered = {one: serial.end() for one in exact if (serial := _SERIAL.match(rest, one.end))}
    rest = blanked(rest, *((one.end, end) for one, end in numbered.items()))
    loose = loose_mentions(base, base.head, ontology, rest, has_exact=bool(exact))
    loose += [Mention(one.start, end, text[one.start : end], "") for one, end in numbered.items()]
    exact = [one for one in exact if one not in numbered]
    loose = [one._replace(class_key="") if _has_another_year(base, text, one) else one for one in loose]
    known = sorted([*exact, *(one for one in loose if one.class_key)])
    masks = [(one.start, one.end, placeholder(ontology, one.class_key, number)) for number, one in enumerate(known)]
    masks += [(one.start, one.end, date_placeholder(number)) for number, one in enumerate(dates)]
    masked = text
    for start, end, mask in sorted(masks, reverse=True):
        masked = f"{masked[:start]}{mask}{masked[end:]}"
    masked = re.sub(rf"(?<= [{_LETTERS}])['’]s?(?!\w)", "'s", masked)
    if not dates and cues.BY_AN_EVENT.search(masked) and not cues.TEXT.search(masked):
        raise UnclearDate(_("Ask first when that was, and then ask again with the date."))
    rest = blanked(rest, *((one.start, one.end) for one in loose))
    unknown = [one for one in loose if not one.class_key]
    return Question(text, arrival[0] if arrival else "", dates, exact, known, unknown, masked, rest)
