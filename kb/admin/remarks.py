"""Refusals, notes and agents' reasons are made and stored in English. A page says them in its visitor's language."""

import re

from django.utils.translation import gettext, gettext_noop

from kb.admin.wordings import filled, needs_translating, recognise
from kb.extensions import registered
from kb.models import Role
from kb.ontology.starter_words import label_words

# A sentence with no placeholder that is already marked for translation elsewhere needs no line here.
WORDINGS = (
    # Refusals.
    gettext_noop("That fact has changed since it was read. Read it again."),
    gettext_noop("That fact is derived: act on one of its premises instead."),
    gettext_noop("That conflict has been settled or has changed since it was read."),
    gettext_noop("That entity has been merged or is no longer mentioned. Read it again."),
    gettext_noop("That document is deleted."),
    gettext_noop("That action is already reverted."),
    gettext_noop("That implication is already in force."),
    gettext_noop("That implication has been reverted."),
    gettext_noop("A purge cannot be reverted: what it erased is gone."),
    gettext_noop("A document was purged meanwhile. Ask again."),
    gettext_noop("This base has no fact %(count)s."),
    gettext_noop("This base has no entity %(count)s."),
    gettext_noop("This base has no document %(count)s."),
    gettext_noop("This base has no action %(count)s."),
    gettext_noop("That needs the %(role)s role in this base; you have %(own_role)s."),
    gettext_noop("%(name)s has already answered this, so nothing was applied again. %(summary)s"),
    gettext_noop("%(text)s is not a date: write 2024, 2024-07 or 2024-07-05"),
    gettext_noop("%(text)s is not in the calendar"),
    gettext_noop("%(text)s is not a moment: write 2024-07-05 or 2024-07-05T14:30:00Z"),
    gettext_noop("%(text)s is not a number: write digits and a decimal point, as in 1234.5"),
    gettext_noop("%(text)s is neither true nor false"),
    gettext_noop("the fact would end (%(end)s) before it starts (%(date)s)"),
    gettext_noop("%(property)s holds on every day, so it has no start or end to set"),
    gettext_noop("those are the same entity"),
    gettext_noop("they have different keys (%(keys)s), so they cannot be one entity"),
    gettext_noop("these are all that speak of %(name)s: leave at least one out"),
    gettext_noop("there is no user %(name)s"),
    gettext_noop("%(name)s is the only admin of this base: make somebody else an admin first"),
    gettext_noop("is too long"),
    gettext_noop("say what to remember"),
    gettext_noop("It states no fact that fits this base's properties, so nothing was kept."),
    gettext_noop("Use full names and a plain sentence, or add it as a document."),
    # Files.
    gettext_noop("The document has no text."),
    gettext_noop("the document has no text"),
    gettext_noop("The file is empty."),
    gettext_noop("The file is larger than the limit of %(megabytes)s MB. Split it."),
    gettext_noop("Files of type %(suffix)s are not read. Save it as one of %(suffixes)s."),
    gettext_noop("The file is damaged, or is not a %(suffix)s file (%(details)s)."),
    gettext_noop("The file is protected by a password, or is in an old Office format. Save a plain copy."),
    gettext_noop("The file holds NUL bytes or other binary data, so it is not text. Save it again as UTF-8."),
    gettext_noop("The PDF has no text, only images. Run it through text recognition (OCR) first."),
    gettext_noop("The PDF is encrypted. Save a copy with no password."),
    gettext_noop("No original file is kept for this version."),
    # Work in the background.
    gettext_noop("Waiting to try again."),
    gettext_noop("Waiting for the daily token budget to be renewed or raised"),
    gettext_noop("The base has spent its token budget for today (UTC)."),
    gettext_noop("Starting the local model"),
    gettext_noop("Fetching the local model"),
    gettext_noop("Fetching the local model, part %(count)s of %(total)s: %(percent)d%%"),
    gettext_noop("The process running it stopped %(count)s times."),
    gettext_noop("The process reading it stopped %(count)s times. It may have run out of memory."),
    gettext_noop("A fault in Factledger (%(fault)s)."),
    gettext_noop("The server's log has the details."),
    gettext_noop("%(endpoint)s could not be reached, or stopped in mid-reply: %(cause)s"),
    gettext_noop("%(endpoint)s did not answer in %(seconds)s s (FACTLEDGER_MODEL_TIMEOUT)."),
    gettext_noop("%(endpoint)s is busy or failing (%(status)d): %(cause)s"),
    gettext_noop("%(endpoint)s says that the key is wrong or missing (401). Check %(variable)s."),
    gettext_noop("%(endpoint)s says that the account is out of credit (%(status)d): %(cause)s"),
    # Why a statement was dropped.
    gettext_noop("the quote is not in the text"),
    gettext_noop("it links a thing to itself"),
    gettext_noop("the quote mentions neither of them"),
    gettext_noop('the text does not assert it ("%(word)s")'),
    gettext_noop('The text does not assert it ("%(word)s").'),
    gettext_noop('the document does not name "%(name)s"'),
    gettext_noop("the value is not in the quote"),
    gettext_noop("the text gives it only as what the value changes from, or by"),
    # The questions with which the log begins an answer that took no action, or several.
    gettext_noop("Does “%(phrase)s” always imply “%(property)s”?"),
    gettext_noop("Does “%(property)s” have one value at a time?"),
    gettext_noop("Does “%(property)s” have one subject at a time?"),
    gettext_noop("Should “%(phrase)s” be a property?"),
    gettext_noop("“%(property)s” allows only one of these at a time. What happened?"),
)
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?]) ")
_WITHIN_A_SENTENCE = r"(?:(?!\. ).)+"
_MOST_SENTENCES = 8
_ROLES = {role.name.lower(): role for role in Role}


def remark(english: object) -> str:
    """A sentence of no known wording, such as a model's own, stays as it is."""
    text = str(english)
    if not needs_translating(text):
        return text
    sentences, said = _BETWEEN_SENTENCES.split(text, _MOST_SENTENCES), ""
    while sentences:
        # A wording may be several sentences long.
        known = ((count, _known(" ".join(sentences[:count]))) for count in range(len(sentences), 0, -1))
        count, words = next(((count, words) for count, words in known if words), (1, _after_colon(sentences[0])))
        said += words if not said or said.endswith(("。", "\N{FULLWIDTH QUESTION MARK}")) else f" {words}"
        del sentences[:count]
    return said


def _known(text: str) -> str:
    if (whole := gettext(text)) != text:
        return whole
    wordings = (wording for listed in (WORDINGS, *registered("wordings")) for wording in listed if "%" in wording)
    if not (found := recognise(text, wordings, _WITHIN_A_SENTENCE)):
        return ""
    wording, parts = found
    return filled(gettext(wording), {name: _part(name, words) for name, words in parts.items()})


def _part(name: str, words: str) -> str:
    match name:
        case "cause" | "caution":
            return remark(words)
        case "property":
            return label_words(words)
        case "role" | "own_role" if words in _ROLES:
            return str(_ROLES[words].label)
    return words


def _after_colon(sentence: str) -> str:
    """A refusal may follow its field's name, and the reason for a drop follows what was dropped."""
    about, _colon, cause = sentence.partition(": ")
    known = cause and _known(cause.removesuffix("."))
    return f"{about}: {known}" if known else sentence
