"""The local model's verdict on a conflict. Code finds what the quotes offer, and the model must agree with it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from governance.governor.items import Item, Passage, Stated, Verdict
from governance.governor.questions import prompts, signs
from governance.governor.questions.facts import against_rejecting
from governance.governor.questions.judge import Judge, Support, claim, in_context
from governance.governor.words import share_named, target_spans
from kb.periods import period
from kb.reading.english.clauses import Clauses
from kb.reading.english.signs import OVER, UNCHANGED

_EVEN = 0.5


@dataclass(frozen=True)
class _Case:
    judge: Judge
    cause: str
    old: Stated
    new: Stated
    for_old: Support
    for_new: Support

    @property
    def texts(self) -> list[str]:
        return [in_context(self.old, self.for_old.passage), in_context(self.new, self.for_new.passage)]

    @cached_property
    def relation(self) -> dict[str, float]:
        question = prompts.about_rivals(self.texts, claim(self.old), claim(self.new))
        return self.judge.odds(question, (prompts.BOTH, prompts.REPLACES, prompts.UNCLEAR))

    def dates(self, fact: Stated, role: str) -> list[signs.Mention]:
        passage = (self.for_old if fact is self.old else self.for_new).passage
        return [found for found in signs.date_mentions(fact, passage, self.judge.order) if found.role == role]

    def succession(self, kind: str, date: str, found: str) -> Verdict:
        odds = self.relation[prompts.REPLACES]
        reason = f"{found} The model gave {odds:.0%} that the later fact takes the earlier one's place."
        return Verdict(kind, min(1 - self.relation[prompts.BOTH], self.for_new.read), reason, date)


def verdict(judge: Judge, item: Item) -> Verdict:
    old, new = item.facts
    for_old, for_new = judge.best_support(old), judge.best_support(new)
    if not (for_old and for_new):
        return Verdict("", 0, "One of the two has no quote to check it against.")
    case = _Case(judge, item.cause, old, new, for_old, for_new)
    readings: tuple[Callable[[_Case], Verdict | None], ...] = (
        _shared,
        _misread,
        _cancelled,
        _misdated,
        _ended,
        _followed,
    )
    for reading in readings:
        if found := reading(case):
            is_weak = for_old.unstated > _EVEN and found.kind != "keep_both"
            return replace(found, caveat="The earlier fact's own quote may not state it.") if is_weak else found
    return Verdict("", 0, "The quotes do not say which of the two gives way, or when.")


def _shared(case: _Case) -> Verdict | None:
    word = next((found for text in case.texts if (found := signs.SHARING.search(text))), None)
    if case.old.declared.temporal == "timeless" or not (word or case.texts[0] == case.texts[1]):
        return None
    if (odds := case.relation[prompts.BOTH]) < _EVEN:
        return None
    found = f"A quote says “{word[0]}”" if word else "One sentence gives both"
    return Verdict("keep_both", odds, f"{found}, and the model gave {odds:.0%} that both hold at once.")


def _misread(case: _Case) -> Verdict | None:
    if case.for_new.stated >= _EVEN or case.for_new.unstated < _EVEN:
        return None
    caveat = against_rejecting(case.new, case.for_new)
    return Verdict("reject_new", case.for_new.unstated, f"About the later fact: {case.for_new}", caveat=caveat)


def _cancelled(case: _Case) -> Verdict | None:
    """The newer document is the old fact's, and dates it back over the other."""
    word = signs.CANCELLING.search(case.for_old.passage.words + case.for_old.passage.after)
    if case.cause != "backdated" or not word:
        return None
    reason = f"The newer document dates its fact back and says “{word[0]}”. About that fact: {case.for_old}"
    return Verdict("reject_new", case.for_old.stated, reason)


def _misdated(case: _Case) -> Verdict | None:
    """The new fact's quote writes out a start that the fact does not have."""
    first = case.old.view["holds_from"]
    if case.old.declared.temporal == "timeless" or not first:
        return None
    later = {found.days for found in case.dates(case.new, "start") if found.days.first.isoformat() > first}
    if len(later) != 1 or (start := later.pop().text) == case.new.view["valid_from"]:
        return None
    return case.succession("retime_new", start, f"The later fact's quote writes out {start} as a start.")


def _ended(case: _Case) -> Verdict | None:
    """A quote writes out an end, in a clause about the old fact."""
    ends = {found.days.text for found in case.dates(case.old, "end")} - {case.old.view["valid_to"]}
    passage = case.for_new.passage
    for found in case.dates(case.new, "end"):
        clause = passage._replace(words=Clauses(passage.words).around(found.words.start))
        if _names(case.old, case.new, clause) and not _names(case.new, case.old, clause):
            ends.add(found.days.text)
    if len(ends) != 1 or case.old.declared.temporal == "timeless":
        return None
    end = ends.pop()
    return case.succession("close_old", end, f"A quote writes out {end} as the earlier fact's end.")


def _followed(case: _Case) -> Verdict | None:
    """The new fact has a start of its own, and the newer document shows that the old one did not outlast it."""
    start, old_text = case.new.view["valid_from"], case.for_old.passage.words
    if not start or start not in {found.days.text for found in case.dates(case.new, "start")}:
        return None
    if case.cause == "backdated" and OVER.search(old_text) and not UNCHANGED.search(old_text):
        return case.succession("close_old", start, "The newer document speaks of the earlier fact as past.")
    written = [support.passage.date for support in (case.for_old, case.for_new)]
    is_newer = all(written) and period(written[0]).last < period(written[1]).first
    if case.cause == "overlap" and is_newer and not case.new.view["valid_to"] and not case.new.view["temporary"]:
        found = case.succession("close_old", start, f"A newer document starts the later fact on {start}.")
        return replace(found, confidence=min(found.confidence, case.relation[prompts.REPLACES]))
    return None


def _names(fact: Stated, rival: Stated, clause: Passage) -> bool:
    """Whether the clause has the end at which the fact differs from its rival."""
    if fact.subject != rival.subject:
        return share_named(fact.subject, clause.words) > 0
    return bool(target_spans(fact, clause)) or (
        bool(fact.view["object"]) and share_named(fact.target, clause.words) > 0
    )
