"""Why a verdict was held or refused, as a person is told."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from governance import gate

NOT_SECONDED = "not_seconded"
CHANGED = "changed"

_WORDS = {
    NOT_SECONDED: _("A second, differently put question did not agree."),
    CHANGED: _("The fact or its document changed, or a person decided it, while the model was being asked."),
    "early": _("It was added before every given fact was answered."),
    "quote_not_found": _("Its quote is not in the document."),
    "no_property": _("The base has no such property."),
    "no_entity": _("The base has no entity of that name."),
    "several_entities": _("That name fits more than one entity."),
    "name_not_found": _("The document or the quote does not name them."),
    "wrong_class": _("The property does not apply to entities of that class."),
    "no_change": _("The revision changes nothing."),
    "already_read": _("The document was already read to say that."),
    "value_not_found": _("The value is not in the quote."),
    "date_not_found": _("Its date is not in the document."),
    "ambiguous_date": _("Its date can be read two ways."),
    "impossible_dates": _("It would end before it starts."),
    "not_asserted": _("The quote does not assert it."),
    "replaced": _("The quote gives that value only as the old one."),
    "malformed": _("It is not a whole statement."),
}
FLAGS = {
    "domain": _("Its subject is of a class that the property does not apply to."),
    "range": _("Its other end is not of a kind that the property takes."),
    "name_absent": _("The document does not name one of its entities."),
    "no_date": _("Its value should be a date, and is not."),
}


def explain(causes: Sequence[str]) -> str:
    own = [str(_WORDS[cause]) for cause in causes if cause in _WORDS]
    impacts = [cause for cause in causes if cause not in _WORDS]
    return " ".join([*own, gate.explain(impacts)] if impacts else own)
