"""Finds what an address names, inside the visit's base only."""

from django.utils.translation import gettext as _

from kb.admin.visits import BaseVisit
from kb.errors import NotFound
from kb.models import Alias, Fact


def entity_in(visit: BaseVisit, entity_id: int) -> Alias:
    alias = Alias.objects.filter(base=visit.base, id=entity_id).first()
    if alias is None:
        raise NotFound(_("This base has no such entity."))
    return alias


def fact_in(visit: BaseVisit, fact_id: int) -> Fact:
    fact = Fact.objects.filter(base=visit.base, id=fact_id).first()
    if fact is None:
        raise NotFound(_("This base has no such fact."))
    return fact
