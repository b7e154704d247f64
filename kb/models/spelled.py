"""Queries that the ORM spells once. It takes several times longer over that than PostgreSQL takes to answer."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache, wraps
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

Row = TypeVar("Row")


class _Given(models.Expression):
    """Stands for the value at that place among the arguments."""

    def __init__(self, place: int) -> None:
        super().__init__(models.Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def among(column: str, ids: Any) -> models.Func:
    """A condition, in place of `__in`, for an argument that is a list of ids."""
    template = "%(expressions)s::bigint[])"
    return models.Func(column, ids, template=template, arg_joiner=" = ANY(", output_field=models.BooleanField())


def spelled_once(build: Callable[..., "models.QuerySet[Any, Row]"]) -> Callable[..., list[Row]]:
    """Calling the result runs the query, and returns its rows.

    Positional arguments are ids, text, dates or None, and `build` may only compare columns with them. Keyword
    arguments reach it as they are, and each combination is spelled anew. Nothing else in its query may ever change.
    """

    @lru_cache(maxsize=64)
    def spell(absent: tuple[bool, ...], **shape: Any) -> tuple[Any, ...]:
        found = build(*(None if is_absent else _Given(place) for place, is_absent in enumerate(absent)), **shape)
        compiler = found.query.get_compiler(DEFAULT_DB_ALIAS)
        return found, compiler, *compiler.as_sql()

    @wraps(build)
    def run(*values: Any, **shape: Any) -> list[Row]:
        found, compiler, sql, params = spell(tuple(value is None for value in values), **shape)
        filled = [values[param.place] if isinstance(param, _Given) else param for param in params]
        compiler, found = copy(compiler), found.all()
        compiler.connection, compiler.as_sql = connections[DEFAULT_DB_ALIAS], lambda: (sql, filled)
        found.query.get_compiler = lambda *_, **__: compiler
        return list(found)

    return run
