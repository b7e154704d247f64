"""Queries that are spelled and planned once. Either takes several times longer than answering does."""

from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from operator import itemgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.query import FlatValuesListIterable, get_related_populators
from psycopg.sql import quote

Row = TypeVar("Row")


class _Given(models.Expression):
    """Stands for the value at that place among the arguments."""

    def __init__(self, place: int) -> None:
        super().__init__(models.Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def among(column: str, values: Any, of_type: str = "bigint") -> models.Func:
    """A condition, in place of `__in`, for an argument that is a list, or an `ArraySubquery`."""
    template = f"%(expressions)s::{of_type}[])"
    return models.Func(column, values, template=template, arg_joiner=" = ANY(", output_field=models.BooleanField())


def planned_once(sql: str, params: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
    """The rows of a query whose text seldom changes, and whose best plan is the same whatever its values."""
    with connections[DEFAULT_DB_ALIAS].preparing_cursor() as cursor:  # type: ignore[attr-defined]
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def spelled_once(build: Callable[..., "models.QuerySet[Any, Row]"]) -> Callable[..., list[Row]]:
    """Calling the result runs the query, `planned_once`, and returns its instances or its `values_list`.

    Positional arguments are ids, text, dates or None, and `build` may only compare columns with them. Keyword
    arguments reach it as they are, and each combination is spelled anew. Nothing else in its query may ever change.
    """

    @lru_cache(maxsize=64)
    def spell(absent: tuple[bool, ...], **shape: Any) -> Callable[[Sequence[Any]], list[Row]]:
        given = (None if is_absent else _Given(place) for place, is_absent in enumerate(absent))
        return _compiled(build(*given, **shape))

    @wraps(build)
    def run(*values: Any, **shape: Any) -> list[Row]:
        return spell(tuple(value is None for value in values), **shape)(values)

    return run


def _compiled(found: "models.QuerySet[Any, Row]") -> Callable[[Sequence[Any]], list[Row]]:
    compiler: Any = found.query.get_compiler(DEFAULT_DB_ALIAS)
    sql, params = compiler.as_sql()
    places = [param.place for param in params if isinstance(param, _Given)]
    # A partial index serves only a plan that can see the constants.
    marks = ("%s" if isinstance(param, _Given) else quote(param).replace("%", "%%") for param in params)
    sql = sql.replace("%%", "%%%%") % tuple(marks)
    converters = compiler.get_converters([column for column, *_ in compiler.select])
    make = _row_maker(found, compiler)

    def run(values: Sequence[Any]) -> list[Row]:
        cells = planned_once(sql, [values[place] for place in places])
        return [make(row) for row in (compiler.apply_converters(cells, converters) if converters else cells)]

    return run


def _row_maker(found: Any, compiler: Any) -> Callable[[Sequence[Any]], Any]:
    if found.query.values_select:
        return itemgetter(0) if found._iterable_class is FlatValuesListIterable else tuple
    names = [compiler.select[place][0].target.attname for place in compiler.klass_info["select_fields"]]
    relations = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

    def instance(row: Sequence[Any]) -> Any:
        made = found.model.from_db(DEFAULT_DB_ALIAS, names, row[: len(names)])
        for relation in relations:
            relation.populate(row, made)
        return made

    return instance
