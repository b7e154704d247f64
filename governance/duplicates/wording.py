"""Why two entities are paired, and what speaks against merging them."""

from django.utils.translation import gettext_lazy as _

REASONS = {
    "same_name": _("They have the same name."),
    "spelling": _("They are one name, written in two ways."),
    "legal_form": _("The names differ only in their legal form, such as Ltd or Inc."),
    "other_name": _("A document gives one of them a name that the other has too."),
    "initials": _("One name has initials or a shortened word where the other is written out."),
    "acronym": _("One name is made of the first letters of the other."),
    "typo": _("The names differ by a letter or two."),
    "short_form": _("One name is a short form of the other."),
    "extension": _("One name is the other with more words."),
    "similar": _("The names are spelled alike."),
    "meaning": _("The names are close in meaning."),
}

CAUTIONS = {
    "number": _("They differ by a number or a version, which usually marks another thing."),
    "extra_word": _("The extra words may mark another thing, such as a subsidiary."),
    "legal_forms": _("Different legal forms may mark two companies of one group."),
    "ambiguous": _("The shorter name also fits something else in this base."),
}

KINDS = {
    "same_name": _("Same name"),
    "spelling": _("Spelling"),
    "legal_form": _("Legal form"),
    "other_name": _("Another name"),
    "initials": _("Initials"),
    "acronym": _("Acronym"),
    "typo": _("Typing slip"),
    "short_form": _("Short form"),
    "extension": _("Extra words"),
    "similar": _("Similar spelling"),
    "meaning": _("Similar meaning"),
}
