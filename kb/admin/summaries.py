"""The log keeps its summaries in English. These are their wordings, by which a page says them in another language."""

import re

from django.utils.translation import gettext, gettext_noop

from kb.admin.remarks import remark
from kb.admin.wordings import filled, needs_translating, recognise
from kb.ontology.starter_words import claim_words, label_words
from kb.review.queue import TABS
from kb.review.registry import queues

# The first that fits is taken.
WORDINGS = (
    gettext_noop("Reverted: %(summary)s"),
    gettext_noop("Restored: %(summary)s"),
    gettext_noop("%(name)s has already answered this, so nothing was applied again. %(summary)s"),
    gettext_noop("Added a new version of %(document)s"),
    gettext_noop("Added %(document)s"),
    gettext_noop("Read 1 statement in %(document)s"),
    gettext_noop("Read %(count)s statements in %(document)s"),
    gettext_noop("Deleted %(document)s"),
    gettext_noop("Purged a document"),
    gettext_noop("Dated %(document)s %(date)s"),
    gettext_noop("Declared %(count)s classes and %(total)s properties"),
    gettext_noop("Declared %(terms)s"),
    gettext_noop("Confirmed %(fact)s"),
    gettext_noop("Rejected %(fact)s"),
    gettext_noop("Asserted %(fact)s in place of %(other)s"),
    gettext_noop("Asserted %(fact)s"),
    gettext_noop("Kept both %(fact)s and %(other)s"),
    gettext_noop("Kept %(name)s apart from %(other)s"),
    gettext_noop("Merged %(name)s into %(other)s"),
    gettext_noop("Split %(name)s: %(count)s of its %(total)s sources speak of another"),
    gettext_noop("Decided %(count)s at once in the queue “%(queue)s”: %(choice)s"),
    gettext_noop("Bound %(phrase)s to no property"),
    gettext_noop("Bound %(phrase)s to %(property)s"),
    gettext_noop("Read “%(words)s” as %(name)s for “%(property)s”"),
    gettext_noop("%(fact)s starts %(date)s and ends %(end)s"),
    gettext_noop("%(fact)s starts %(date)s"),
    gettext_noop("%(fact)s ends %(date)s"),
    gettext_noop("%(fact)s has not ended"),
    gettext_noop("%(fact)s ended on an unknown date"),
)
# What a batch was answered with, by its choice's name.
_CHOICES = {
    "accept": gettext_noop("Accept"),
    "apply": gettext_noop("Accept"),
    "approve": gettext_noop("Accept"),
    "nod": gettext_noop("Accept"),
    "bind": gettext_noop("Bind"),
    "close old": gettext_noop("End fact 1"),
    "confirm": gettext_noop("Confirm"),
    "confirm new": gettext_noop("Fact 2 is right, and takes over"),
    "decline": gettext_noop("Reject"),
    "dismiss": gettext_noop("Reject"),
    "reject": gettext_noop("Reject"),
    "keep apart": gettext_noop("Keep apart"),
    "keep both": gettext_noop("Keep both"),
    "leave": gettext_noop("Leave it"),
    "merge": gettext_noop("Merge"),
    "merge back": gettext_noop("Merge under the other name"),
    "none": gettext_noop("No property"),
    "reject new": gettext_noop("Fact 2 is wrong"),
    "reject old": gettext_noop("Fact 1 is wrong"),
    "revert": gettext_noop("Revert"),
    "split": gettext_noop("Split"),
}
# An answer that took no action, or several, is logged as its card's question, the choice and the claim.
_ANSWER = re.compile(r"(?P<question>.+?\?) (?P<choice>[^.]+)\.(?P<claim>| .+)")


def in_language(summary: str) -> str:
    """One of no known wording stays as it is."""
    if not needs_translating(summary):
        return summary
    if found := recognise(summary, WORDINGS):
        wording, parts = found
        return filled(gettext(wording), {name: _part(name, words) for name, words in parts.items()})
    if answer := _ANSWER.fullmatch(summary):
        words = {"question": remark(answer["question"]), "choice": gettext(answer["choice"])}
        return gettext("%(question)s %(choice)s.") % words + claim_words(answer["claim"])
    return summary


def _part(name: str, words: str) -> str:
    match name:
        case "summary":
            return in_language(words)
        case "fact" | "other":
            return claim_words(words)
        case "property":
            return label_words(words)
        case "queue" if words in queues():
            return str(TABS[queues()[words].tab])
        case "choice" if words in _CHOICES:
            return gettext(_CHOICES[words])
    return words
