"""Holds an agent's action for a person when much depends on it, however sure the agent is."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from django.utils.translation import gettext, gettext_lazy

_WORDS = {
    "two_values": gettext_lazy("It would give two values on the same day to something that has only one."),
    "derived": gettext_lazy("Other facts were worked out from what it changes."),
    "answered": gettext_lazy("An earlier answer named what it changes."),
}


@dataclass(frozen=True, slots=True)
class Impact:
    # A one-value property would have two values on one day, and has not already. A succession is no such case.
    two_values: bool = False
    # Derived facts rest on the fact, or on either side of a merge.
    derived: bool = False
    # An answer has named the fact's subject, or either side of a merge.
    answered: bool = False


@dataclass(frozen=True, slots=True)
class Hold:
    # The fields of `Impact` that are true.
    causes: tuple[str, ...]

    def __str__(self) -> str:
        return explain(self.causes)


def reason_to_hold(impact: Impact) -> Hold | None:
    causes = tuple(cause.name for cause in fields(impact) if getattr(impact, cause.name))
    return Hold(causes) if causes else None


def explain(causes: Iterable[str]) -> str:
    return " ".join([gettext("Held for its impact, not out of doubt."), *(str(_WORDS[cause]) for cause in causes)])
