"""A question taken apart by code: its names, its dates, and the rest."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import cast

from kb.ask.chat import cues
from kb.ask.chat.dates import Dated, blanked, find_dates
from kb.ask.chat.mentions import Mention, exact_mentions, loose_mentions
from kb.models import Base
from kb.ontology.schema import Ontology
from kb.timewords import DateOrder

_LETTERS = "XYZWVU"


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
    loose = loose_mentions(base, base.head, ontology, rest, has_exact=bool(exact))
    known = sorted([*exact, *(one for one in loose if one.class_key)])
    masks = [(one.start, one.end, placeholder(ontology, one.class_key, number)) for number, one in enumerate(known)]
    masks += [(one.start, one.end, date_placeholder(number)) for number, one in enumerate(dates)]
    masked = text
    for start, end, mask in sorted(masks, reverse=True):
        masked = f"{masked[:start]}{mask}{masked[end:]}"
    masked = re.sub(rf"(?<= [{_LETTERS}])['’]s?(?!\w)", "'s", masked)
    rest = blanked(rest, *((one.start, one.end) for one in loose))
    unknown = [one for one in loose if not one.class_key]
    return Question(text, arrival[0] if arrival else "", dates, exact, known, unknown, masked, rest)
