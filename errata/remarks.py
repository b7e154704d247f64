"""The wordings of what the errata agent stores in English, by which a page says it in another language."""

from django.utils.translation import gettext_noop

WORDINGS = (
    gettext_noop("Should this be retracted from what “%(document)s” says?"),
    gettext_noop("Should this reading of “%(document)s” be revised?"),
    gettext_noop("Does “%(document)s” also say this?"),
    gettext_noop("The text does not state it: the local model takes it for a guess."),
    gettext_noop("That fact has been retracted or decided since it was reviewed."),
    gettext_noop("An entity that it names is no longer in the base."),
)
