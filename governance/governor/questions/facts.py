"""The local model's verdict on a doubtful or a stale fact."""

from governance.governor.items import Item, Passage, Stated, Verdict
from governance.governor.questions import prompts, signs
from governance.governor.questions.judge import Judge, Support, claim, in_context
from governance.governor.words import names_target, share_named, target_spans
from kb.periods import optional_period
from kb.quotes import squeeze
from kb.reading.english.cues import cues_of

_EVEN, _LEAST_TO_REJECT = 0.5, 0.7
_LEAD = 150


def verdict(judge: Judge, item: Item) -> Verdict:
    (fact,) = item.facts
    return _on_stale(judge, fact, item) if item.cause == "stale" else _on_doubtful(judge, fact)


def _on_doubtful(judge: Judge, fact: Stated) -> Verdict:
    support = judge.best_support(fact)
    if support is None:
        return Verdict("", 0, "It has no quote to check it against.")
    if support.unstated < _EVEN:
        return Verdict(
            "confirm",
            _for_confirming(judge, fact, support),
            str(support),
            caveat=_against_confirming(judge, fact, support),
        )
    return Verdict("reject", support.unstated, str(support), caveat=against_rejecting(fact, support))


def _for_confirming(judge: Judge, fact: Stated, support: Support) -> float:
    """Once both questions say yes, a word that signals the property is a third vote."""
    is_cued = cues_of(fact.declared, judge.ontology).found_in(in_context(fact, support.passage))
    return (support.read + support.audited + 1) / 3 if is_cued and support.stated >= _EVEN else support.stated


def against_rejecting(fact: Stated, support: Support) -> str:
    if max(support.read, support.audited) >= _EVEN or support.unstated < _LEAST_TO_REJECT:
        return "The two questions do not both clearly say no."
    if not support.is_whole:
        return "The words near the quote do not name both ends of the fact, so the rest of the document may."
    if signs.HEDGING.search(support.passage.words):
        return "The quote leaves the matter open."
    written = optional_period(support.passage.date)
    starts = (found.days for found in signs.date_mentions(fact, support.passage, "") if found.role == "start")
    if written and any(start.first > written.last for start in starts):
        return "The quote speaks of a day still to come, and the model tends to deny what does not hold yet."
    if fact.view["evidence_count"] > len(fact.passages):
        return "It has more quotes than the model was shown."
    return ""


def _against_confirming(judge: Judge, fact: Stated, support: Support) -> str:
    """A confirmation vouches for the fact's dates too, and lets it end its rivals."""
    passage, view = support.passage, fact.view
    if hedge := signs.hedge(fact, passage):
        return f"The quote has the word “{hedge}”, so it may be no statement of fact."
    if view["stale"] and not support.is_whole:
        return "The sentence does not name both ends of the fact."
    if not view["object"] and not target_spans(fact, passage):
        return "The quote does not write out this value."
    if not view["valid_to"] and (support.ended > _EVEN or signs.is_given_up(fact, passage)):
        return "The quote seems to say that this is over, and the fact has no end."
    if not signs.has_its_dates(fact, passage, judge.order):
        return "The quote does not plainly give the fact's dates."
    starts = [found.days.text for found in signs.date_mentions(fact, passage, judge.order) if found.role == "start"]
    if view["disputed"] and starts and view["opening"] not in starts:
        return "It would replace another fact, and the quote gives it another start."
    if view["disputed"] and signs.SHARING.search(passage.words):
        return "It would replace another fact, and the quote may say that both hold."
    return ""


def _on_stale(judge: Judge, fact: Stated, item: Item) -> Verdict:
    about = [found for found in item.rewordings if names_target(fact, found) or share_named(fact.subject, found.words)]
    for passage in about:
        text = _with_its_lead(passage)
        if (word := signs.RETRACTING.search(text)) and (
            odds := judge.yes(prompts.about_retraction(text, claim(fact)))
        ) >= _EVEN:
            reason = f"The current version says “{word[0]}”, and the model gave {odds:.0%} that it takes this back."
            others = fact.view["evidence_count"] > 1
            return Verdict("reject", odds, reason, caveat="Other quotes stated it too." if others else "")
    supports = [judge.support(fact, passage) for passage in about if names_target(fact, passage)]
    best = max(supports, key=lambda support: support.stated, default=None)
    if best and best.stated >= _EVEN:
        reason = f"The current version has a sentence about it. {best}"
        caveat = _against_confirming(judge, fact, best)
        return Verdict("confirm", _for_confirming(judge, fact, best), reason, quote=best.passage.words, caveat=caveat)
    return Verdict("", 0, "The current version neither repeats it nor calls it a mistake. It may have ended.")


def _with_its_lead(passage: Passage) -> str:
    return squeeze(passage.before[-_LEAD:] + passage.words)
