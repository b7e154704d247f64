"""How many answers an item can change. An answer is what the base says of one thing on one day."""

from datetime import date, timedelta

from django.db.models import DateField, Expression, F, Func, IntegerField, Value
from django.db.models.functions import Coalesce, Greatest, Least
from django.utils import timezone

# People ask about the recent past and the near future, so "since 1850" does not outweigh everything else.
_LOOKING_BACK = timedelta(days=3653)
_LOOKING_AHEAD = timedelta(days=365)


def days_held(*facts: str) -> Expression:
    """The days on which all these facts hold. Each is a path such as `old__`, or empty for the row itself."""
    today = timezone.localdate()
    starts = (Coalesce(F(f"{path}holds_from"), Value(date.max), output_field=DateField()) for path in facts)
    first = Greatest(*starts, Value(today - _LOOKING_BACK))
    # PostgreSQL's LEAST passes over the null of an open end.
    last = Least(*(F(f"{path}holds_to") for path in facts), Value(today + _LOOKING_AHEAD))
    days = Func(last, first, template="(%(expressions)s + 1)", arg_joiner=" - ", output_field=IntegerField())
    return Greatest(days, Value(0))
