"""Template filters for the pages."""

from collections.abc import Mapping

from django import template

from kb.admin.clocks import just_before
from kb.admin.wording import period_words
from kb.documents.versions import state_of
from kb.ledger.queries import spell_instant
from kb.periods import period

register = template.Library()
register.filter(just_before)
register.filter(spell_instant)
register.filter(state_of)


@register.filter
def in_words(date: str) -> str:
    return period_words(period(date)) if date else ""


@register.filter
def named_in(key: str, names: Mapping[str, object]) -> object:
    return names.get(key, key)
