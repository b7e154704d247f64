"""Addresses inside a base. A list has hundreds, and Django takes longer to reverse each than to draw its row."""

from functools import cache

from django.urls import reverse

_ANY_ID = 10**18


def link_to(route: str, *ids: int) -> str:
    """For a route whose arguments are all ids, the base's first."""
    return _shape(route, len(ids)).format(*map(int, ids))


@cache
def _shape(route: str, count: int) -> str:
    return reverse(route, args=[_ANY_ID] * count).replace(str(_ANY_ID), "{}")
