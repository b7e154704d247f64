"""The wordings of what the governor stores in English, by which a page says it in another language."""

from django.utils.translation import gettext_noop

WORDINGS = (
    # Why it waits for a person.
    gettext_noop("Its confidence is %(confidence)d%%, and it acts alone from %(needed)d%%."),
    gettext_noop("Only a person merges such names. %(caution)s"),
    gettext_noop("It could not be applied: %(cause)s"),
    gettext_noop("The model finds that a reason which a person gave speaks against it."),
    gettext_noop("The model does not bear this out."),
    gettext_noop("This local model has not been measured on this kind of action, so it only proposes."),
    gettext_noop("This local model has not proved right often enough on this kind of action."),
    gettext_noop("The two questions do not both clearly say no."),
    gettext_noop("That item has been settled or has changed since the governor saw it."),
    # Duplicates.
    gettext_noop("Are “%(name)s” and “%(other)s” the same?"),
    gettext_noop("Is “%(name)s” the name of two different things?"),
    gettext_noop("Code found this, and the model was not asked."),
    gettext_noop("One of the names fits a third entity as well."),
    gettext_noop("The model gave %(odds)s that they are the same."),
    gettext_noop("Nothing but their names ties them together or sets them apart."),
    gettext_noop("A fact links one of them to the other."),
    gettext_noop("Their names differ by a number or a version."),
    gettext_noop("They differ in “%(property)s”, which never changes."),
    gettext_noop("They differ in “%(property)s”, and have nothing in common."),
    gettext_noop("One sentence speaks of both."),
    gettext_noop("A quote says “%(word)s”."),
    gettext_noop("A document gives one of them the other's name."),
    gettext_noop("Both are linked to the same third entity."),
    # Doubtful and stale facts.
    gettext_noop("Asked in two ways whether the quote says this, the model gave %(odds)s and %(other_odds)s."),
    gettext_noop("It has no quote to check it against."),
    gettext_noop("The words near the quote do not name both ends of the fact, so the rest of the document may."),
    gettext_noop("The quote leaves the matter open."),
    gettext_noop("The quote speaks of a day still to come, and the model tends to deny what does not hold yet."),
    gettext_noop("It has more quotes than the model was shown."),
    gettext_noop("The quote has the word “%(word)s”, so it may be no statement of fact."),
    gettext_noop("The sentence does not name both ends of the fact."),
    gettext_noop("The quote does not write out this value."),
    gettext_noop("The quote seems to say that this is over, and the fact has no end."),
    gettext_noop("The quote does not plainly give the fact's dates."),
    gettext_noop("It would replace another fact, and the quote gives it another start."),
    gettext_noop("It would replace another fact, and the quote may say that both hold."),
    gettext_noop("The current version says “%(word)s”, and the model gave %(odds)s that it takes this back."),
    gettext_noop("Other quotes stated it too."),
    gettext_noop("The current version has a sentence about it."),
    gettext_noop("The current version neither repeats it nor calls it a mistake. It may have ended."),
    # Conflicts.
    gettext_noop("One of the two has no quote to check it against."),
    gettext_noop("The quotes do not say which of the two gives way, or when."),
    gettext_noop(
        "The model gave %(odds)s that the later fact is stated, "
        "and %(other_odds)s that it takes the earlier one's place."
    ),
    gettext_noop("A quote says “%(word)s”, and the model gave %(odds)s that both hold at once."),
    gettext_noop("One sentence gives both, and the model gave %(odds)s that both hold at once."),
    gettext_noop("About the later fact: %(cause)s"),
    gettext_noop("The newer document dates its fact back and says “%(word)s”. About that fact: %(cause)s"),
    gettext_noop("The later fact's quote writes out %(date)s as a start."),
    gettext_noop("A quote writes out %(date)s as the earlier fact's end."),
    gettext_noop("The newer document speaks of the earlier fact as past."),
    gettext_noop("A newer document starts the later fact on %(date)s."),
)
