"""The local model's verdict on a conflict. Code finds what the quotes offer, and the model must agree with it."""

from dataclasses import dataclass, replace
from functools import cached_property

from governance.governor.items import Item, Passage, Stated, Verdict
from governance.governor.questions import prompts, signs
from governance.governor.questions.facts import against_rejecting
from governance.governor.questions.judge import Judge, claim, in_context
from governance.governor.words import share_named, target_spans
from kb.periods import period
from kb.reading.english.clauses import Clauses
from kb.reading.english.signs import ENDS, OVER, UNCHANGED

_EVEN, _PLAIN = 0.5, 0.8


@dataclass(frozen=True)
class _Case:
    judge: Judge
    cause: str
    old: Stated
    new: Stated
    of_old: Passage
    of_new: Passage

    @property
    def texts(self) -> list[str]:
        return [in_context(self.old, self.of_old), in_context(self.new, self.of_new)]

    @cached_property
    def relation(self) -> dict[str, float]:
        question = prompts.about_rivals(self.texts, claim(self.old), claim(self.new))
        return self.judge.odds(question, (prompts.BOTH, prompts.REPLACES, prompts.UNCLEAR))

    @cached_property
    def audited(self) -> float:
        """That the new fact's quote states it."""
        return self.judge.yes(prompts.about_entry(self.texts[1], claim(self.new)))

    def dates(self, fact: Stated, role: str) -> list[signs.Mention]:
        passage = self.of_old if fact is self.old else self.of_new
        return [found for found in signs.date_mentions(fact, passage, self.judge.order) if found.role == role]

    def succession(self, kind: str, date: str, found: str) -> Verdict:
        odds = self.relation[prompts.REPLACES]
        reason = (
            f"{found} The model gave {self.audited:.0%} that the later fact is stated, "
            f"and {odds:.0%} that it takes the earlier one's place."
        )
        return Verdict(kind, min(1 - self.relation[prompts.BOTH], (self.audited + odds) / 2), reason, date)


def verdict(judge: Judge, item: Item) -> Verdict:
    old, new = item.facts
    of_old, of_new = (next((passage for passage in fact.passages if passage.words), None) for fact in (old, new))
    if not (of_old and of_new):
        return Verdict("", 0, "One of the two has no quote to check it against.")
    case = _Case(judge, item.cause, old, new, of_old, of_new)
    readings = (_shared, _plainly_misread, _cancelled, _misdated, _ended, _followed, _misread)
    verdicts = (reading(case) for reading in readings)
    return next(filter(None, verdicts), Verdict("", 0, "The quotes do not say which of the two gives way, or when."))


def _shared(case: _Case) -> Verdict | None:
    word = signs.SHARING.search(" ".join(case.texts))
    if case.old.declared.temporal == "timeless" or not (word or case.texts[0] == case.texts[1]):
        return None
    odds = case.relation[prompts.BOTH]
    is_plain = _plainly_shared(case) and case.relation[prompts.REPLACES] < _EVEN
    if odds < _EVEN and not is_plain:
        return None
    found = f"A quote says “{word[0]}”" if word else "One sentence gives both"
    reason = f"{found}, and the model gave {odds:.0%} that both hold at once."
    return Verdict("keep_both", (1 + odds) / 2 if is_plain else odds, reason)


def _plainly_shared(case: _Case) -> bool:
    """One quote names both, with a word that means little else, and no word of change."""
    return any(
        signs.PLAINLY_SHARING.search(passage.words)
        and not (signs.SUCCESSION.search(passage.words) or ENDS.search(passage.words) or OVER.search(passage.words))
        and _names(case.old, case.new, passage)
        and _names(case.new, case.old, passage)
        for passage in (case.of_old, case.of_new)
    )


def _plainly_misread(case: _Case) -> Verdict | None:
    """The model also wavers over a true fact in a sentence with two dates, so lesser doubt gives way to those."""
    found = _misread(case)
    return found if found and not found.caveat and found.confidence >= _PLAIN else None


def _misread(case: _Case) -> Verdict | None:
    support = case.judge.best_support(case.new) if case.audited < _EVEN else None
    if not support or support.unstated < _EVEN:
        return None
    caveat = against_rejecting(case.new, support)
    return Verdict("reject_new", support.unstated, f"About the later fact: {support}", caveat=caveat)


def _cancelled(case: _Case) -> Verdict | None:
    """The newer document is the old fact's, and dates it back over the other."""
    word = signs.CANCELLING.search(case.of_old.words + case.of_old.after)
    if case.cause != "backdated" or not word:
        return None
    support = case.judge.support(case.old, case.of_old)
    reason = f"The newer document dates its fact back and says “{word[0]}”. About that fact: {support}"
    return Verdict("reject_new", support.stated, reason)


def _misdated(case: _Case) -> Verdict | None:
    """The new fact's quote writes out a start that the fact does not have."""
    first = case.old.view["holds_from"]
    if case.old.declared.temporal == "timeless" or not first:
        return None
    starts = [found for found in case.dates(case.new, "start") if not _is_about_old(case, found)]
    later = {found.days for found in starts if found.days.first.isoformat() > first}
    if len(later) != 1 or (start := later.pop().text) == case.new.view["valid_from"]:
        return None
    return case.succession("retime_new", start, f"The later fact's quote writes out {start} as a start.")


def _ended(case: _Case) -> Verdict | None:
    """A quote writes out an end, in a clause about the old fact."""
    ends = {found.days.text for found in case.dates(case.old, "end")} - {case.old.view["valid_to"]}
    ends |= {found.days.text for found in case.dates(case.new, "end") if _is_about_old(case, found)}
    if len(ends) != 1 or case.old.declared.temporal == "timeless":
        return None
    end = ends.pop()
    return case.succession("close_old", end, f"A quote writes out {end} as the earlier fact's end.")


def _followed(case: _Case) -> Verdict | None:
    """The new fact has a start of its own, and the newer document shows that the old one did not outlast it."""
    start, old_text = case.new.view["valid_from"], case.of_old.words
    if not start or start not in {found.days.text for found in case.dates(case.new, "start")}:
        return None
    if case.cause == "backdated" and OVER.search(old_text) and not UNCHANGED.search(old_text):
        return case.succession("close_old", start, "The newer document speaks of the earlier fact as past.")
    written = [case.of_old.date, case.of_new.date]
    is_newer = all(written) and period(written[0]).last < period(written[1]).first
    if case.cause == "overlap" and is_newer and not case.new.view["valid_to"] and not case.new.view["temporary"]:
        found = case.succession("close_old", start, f"A newer document starts the later fact on {start}.")
        return replace(found, confidence=min(found.confidence, case.relation[prompts.REPLACES]))
    return None


def _is_about_old(case: _Case, date: signs.Mention) -> bool:
    """Of a date in the new fact's quote."""
    passage = case.of_new
    clause = passage._replace(words=Clauses(passage.words).around(date.words.start))
    return _names(case.old, case.new, clause) and not _names(case.new, case.old, clause)


def _names(fact: Stated, rival: Stated, clause: Passage) -> bool:
    """Whether the clause has the end at which the fact differs from its rival."""
    if fact.subject != rival.subject:
        return share_named(fact.subject, clause.words) > 0
    return bool(target_spans(fact, clause)) or (
        bool(fact.view["object"]) and share_named(fact.target, clause.words) > 0
    )
