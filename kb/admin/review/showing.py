"""Cards in the words that the page prints."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from django.http import QueryDict
from django.utils.translation import gettext as _

from kb.admin.fact_rows import FactRow, plain_row
from kb.admin.review.excerpts import AROUND, Excerpt, excerpts_of
from kb.models import Base, Role
from kb.ontology.store import ontology_of
from kb.periods import UNKNOWN, period
from kb.review.cards import Card, Choice, Exhibit, Field, Quote, Sentence
from kb.review.sentences import sentence_of
from kb.wording import period_words

_QUOTES = 3


class ShownExhibit(NamedTuple):
    exhibit: Exhibit
    sentence: Sentence
    when: str
    # None for a claim that is no fact.
    row: FactRow | None
    # What the picture calls its fact, on a card with several.
    number: int | None
    excerpts: list[Excerpt]
    others: list[FactRow]


class ShownCard(NamedTuple):
    card: Card
    exhibits: list[ShownExhibit]


class Input(NamedTuple):
    field: Field
    name: str
    value: Any


class ShownChoice(NamedTuple):
    choice: Choice
    inputs: list[Input]
    is_allowed: bool
    is_proposed: bool

    @property
    def values(self) -> dict[str, Any]:
        return {each.field.name: each.value for each in self.inputs}


def shown_cards(base: Base, cards: Sequence[Card], *, briefly: bool = False) -> list[ShownCard]:
    ontology, most = ontology_of(base), 1 if briefly else _QUOTES
    quotes = (quote for card in cards for exhibit in card.exhibits for quote in _quotes(exhibit)[:most])
    excerpts = excerpts_of(base, quotes, 0 if briefly else AROUND)

    def shown(card: Card) -> ShownCard:
        numbers, exhibits = count(1), []
        for exhibit in card.exhibits:
            sentence = sentence_of(exhibit.claim, ontology)
            row = None if isinstance(exhibit.claim, Sentence) else plain_row(exhibit.claim, ontology)
            exhibits.append(
                ShownExhibit(
                    exhibit,
                    sentence,
                    row.interval.words if row else _when(sentence),
                    row,
                    next(numbers) if row and len(card.facts) > 1 else None,
                    [excerpts[quote] for quote in _quotes(exhibit)[:most]],
                    [] if briefly else [plain_row(fact, ontology) for fact in exhibit.facts],
                )
            )
        return ShownCard(card, exhibits)

    return [shown(card) for card in cards]


def shown_choices(card: Card, role: Role, typed: QueryDict) -> list[ShownChoice]:
    """A field holds what was typed, or else what the agent proposes, or else its own default."""
    choices = []
    for choice in card.choices:
        proposed = card.proposal.values if card.proposal and card.proposal.choice == choice.name else None
        inputs = []
        for field in choice.fields:
            name, default = f"{choice.name}/{field.name}", (proposed or {}).get(field.name) or field.initial
            value = typed.getlist(name) if field.kind == "several" else typed.get(name, default).strip()
            inputs.append(Input(field, name, value))
        choices.append(ShownChoice(choice, inputs, role >= choice.role, proposed is not None))
    return choices


def bulk_choices(cards: Sequence[Card], role: Role) -> list[Choice]:
    """Each once. A key that would mean two things here is left off."""
    offered: dict[str, Choice] = {}
    for choice in (choice for card in cards for choice in card.choices if choice.in_bulk and role >= choice.role):
        offered.setdefault(choice.name, choice)
    keys = ["a", *(choice.key for choice in offered.values())]
    return [choice if keys.count(choice.key) == 1 else replace(choice, key="") for choice in offered.values()]


def _quotes(exhibit: Exhibit) -> Sequence[Quote]:
    if exhibit.quotes is not None or isinstance(exhibit.claim, Sentence):
        return exhibit.quotes or ()
    evidence = exhibit.claim["evidence"]
    return [Quote(each["quote"], each["version"], each["start"], each["end"], each["statement"]) for each in evidence]


def _when(sentence: Sentence) -> str:
    start, end = (
        _("an unknown date") if text == UNKNOWN else text and period_words(period(text))
        for text in (sentence.valid_from, sentence.valid_to)
    )
    if start:
        return (_("%(start)s to %(end)s") if end else _("From %(start)s onwards")) % {"start": start, "end": end}
    return end and _("Until %(end)s") % {"end": end}
