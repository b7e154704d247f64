"""How many answers an item can change. An answer is what the base says of one thing on one day."""

from datetime import date, timedelta

from django.contrib.postgres.fields import ArrayField
from django.db.models import (
    BigIntegerField,
    Case,
    DateField,
    Expression,
    F,
    Func,
    IntegerField,
    OuterRef,
    Q,
    Subquery,
    Value,
    When,
)
from django.db.models.functions import Coalesce, Greatest, Least
from django.utils import timezone

from kb.ledger.derivation.axioms import axioms_of
from kb.models import Base, Proof
from kb.ontology.store import ontology_of

# People ask about the recent past and the near future, so "since 1850" does not outweigh everything else.
_LOOKING_BACK = timedelta(days=3653)
_LOOKING_AHEAD = timedelta(days=365)


def facts_resting(base: Base, path: str = "") -> Expression:
    """How many derived facts rest on the fact. Only the properties that have axioms are looked up."""
    fact = Func(OuterRef(f"{path}id"), template="ARRAY[%(expressions)s]", output_field=ArrayField(BigIntegerField()))
    proofs = Proof.objects.current().filter(premises__contains=fact, fact__recorded_to=None)
    count = Subquery(proofs.values(count=Func(template="count(*)", output_field=IntegerField())))
    derives = Q(**{f"{path}property__in": sorted(axioms_of(ontology_of(base)).properties)})
    return Case(When(derives, then=count), default=0)


def days_held(*facts: str) -> Expression:
    """The days on which all these facts hold. Each is a path such as `old__`, or empty for the row itself."""
    today = timezone.localdate()
    starts = (Coalesce(F(f"{path}holds_from"), Value(date.max), output_field=DateField()) for path in facts)
    first = Greatest(*starts, Value(today - _LOOKING_BACK))
    # PostgreSQL's LEAST passes over the null of an open end.
    last = Least(*(F(f"{path}holds_to") for path in facts), Value(today + _LOOKING_AHEAD))
    days = Func(last, first, template="(%(expressions)s + 1)", arg_joiner=" - ", output_field=IntegerField())
    return Greatest(days, Value(0))
