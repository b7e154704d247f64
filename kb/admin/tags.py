"""Template filters and tags for the pages."""

from collections.abc import Mapping

from django import template
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from kb.access import bases_of
from kb.admin.clocks import just_before
from kb.admin.links import link_to
from kb.admin.parts import Part
from kb.admin.remarks import remark
from kb.admin.summaries import in_language
from kb.documents.versions import state_of
from kb.ledger.queries import spell_instant
from kb.models import Action, Base
from kb.ontology.starter_words import claim_words
from kb.periods import period
from kb.wording import period_words

AGENTS = {
    "reader": _("The reader"),
    "governor": _("The governor"),
    "errata": _("The errata agent"),
    "alignment": _("Alignment"),
}

register = template.Library()
register.simple_tag(link_to)
register.filter(claim_words)
register.filter(in_language)
register.filter(just_before)
register.filter(remark)
register.filter(spell_instant)
register.filter(state_of)


@register.filter
def in_words(date: str) -> str:
    return period_words(period(date)) if date else ""


@register.filter
def named_in(key: str, names: Mapping[str, object]) -> object:
    return names.get(key, key)


@register.filter
def actor_name(action: Action) -> object:
    return action.user.username if action.user else AGENTS.get(action.agent, action.agent or "Factledger")


@register.filter
def reason_of(action: Action) -> str:
    """A person's reason is their own text."""
    return action.why if action.user_id else remark(action.why)


@register.simple_tag(takes_context=True)
def asked_base(context: template.RequestContext) -> Base | None:
    """The base that the header's search and chat go to."""
    base: Base | None = context.get("base")
    return base or bases_of(context.request.user).order_by("-head").first()


@register.simple_tag(takes_context=True)
def include_part(context: template.RequestContext, part: Part) -> SafeString:
    assert context.template
    with context.push(part.context):
        return context.template.engine.get_template(part.template).render(context)
