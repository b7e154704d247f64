"""Puts one question at a time to the local model, and asks whether a passage supports a fact in two ways."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from governance.governor.batches import PURPOSE
from governance.governor.items import Passage, Stated
from governance.governor.questions import prompts
from governance.governor.words import names_target, share_named
from kb.llm.client import Model
from kb.models import Base
from kb.ontology.store import ontology_of
from kb.quotes import squeeze
from kb.reading.english.sentences import sentences
from kb.reading.questions.prompts import ENDED, NO, YES, Messages, about_claim
from kb.reading.questions.wording import stated
from kb.timewords import DateOrder


class Support(NamedTuple):
    """How probable the model finds a fact, as a reader of the passage and as an auditor of the entry."""

    read: float
    audited: float
    # That the passage says it is over.
    ended: float
    passage: Passage
    # The words shown name both of its ends, so a "no" is not for want of context.
    is_whole: bool

    @property
    def stated(self) -> float:
        return min(self.read, self.audited)

    @property
    def unstated(self) -> float:
        return 1 - (self.read + self.audited) / 2

    def __str__(self) -> str:
        return f"Asked in two ways whether the quote says this, the model gave {self.read:.0%} and {self.audited:.0%}."


class Judge:
    def __init__(self, model: Model, base: Base) -> None:
        self.model, self.ontology, self.order = model, ontology_of(base), cast(DateOrder, base.date_order)
        self._answers: dict[str, dict[str, float]] = {}

    def odds(self, question: Messages, options: Sequence[str]) -> dict[str, float]:
        if (key := repr(question)) not in self._answers:
            self._answers[key] = self.model.choose(PURPOSE, question, options)
        return self._answers[key]

    def yes(self, question: Messages) -> float:
        return self.odds(question, (YES, NO))[YES]

    def support(self, fact: Stated, passage: Passage) -> Support:
        text = in_context(fact, passage)
        odds = self.odds(about_claim(text, claim(fact)), (YES, ENDED, NO))
        is_over = bool(fact.view["valid_to"]) and odds[ENDED] > odds[YES]
        audited = self.yes(prompts.about_entry(text, claim(fact, "past" if is_over else "")))
        return Support(1 - odds[NO], audited, odds[ENDED], passage, _names_both(fact, passage._replace(words=text)))

    def best_support(self, fact: Stated) -> Support | None:
        """None for what a person asserted without a quote."""
        found = [self.support(fact, passage) for passage in fact.passages if passage.words]
        return min(found, key=lambda support: support.unstated, default=None)


def claim(fact: Stated, tense: str = "") -> str:
    return stated(fact.declared, fact.subject, fact.target, tense)


def in_context(fact: Stated, passage: Passage) -> str:
    """The quote's whole sentence, after as many sentences as it takes to name both ends of the fact."""
    text = passage.before + passage.words + passage.after
    start, end = len(passage.before), len(passage.before) + len(passage.words)
    every = sentences(text)
    end = max([end, *(sentence.end for sentence in every if sentence.start < end)])
    starts = [sentence.start for sentence in every if sentence.start <= start] or [start]
    spans = [squeeze(text[first:end]) for first in reversed(starts)]
    return next((span for span in spans if _names_both(fact, passage._replace(words=span))), spans[-1])


def _names_both(fact: Stated, passage: Passage) -> bool:
    return share_named(fact.subject, passage.words) > 0 and names_target(fact, passage)
