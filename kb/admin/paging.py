"""Lists come a page at a time, and are never counted: counting costs more than the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from kb.errors import Invalid

PAGE_SIZE = 50
# Facts with their quotes take more room, and more time to draw.
FACTS_A_PAGE = 25

Row = TypeVar("Row")


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    previous_link: str
    next_link: str


def paged(
    request: HttpRequest, rows: QuerySet[Any, Row] | Sequence[Row], parameter: str = "page", size: int | None = None
) -> Page[Row]:
    """`parameter` tells the lists of one page apart."""
    number = number_in(request, parameter) or 1
    size = size or PAGE_SIZE
    start = (number - 1) * size
    found = list(rows[start : start + size + 1])
    return Page(
        found[:size],
        number,
        link_with(request, parameter, number - 1) if number > 1 else "",
        link_with(request, parameter, number + 1) if len(found) > size else "",
    )


def rows_needed(request: HttpRequest) -> int:
    """How far into its list `paged` reads, by default."""
    return (number_in(request, "page") or 1) * PAGE_SIZE + 1


def number_in(request: HttpRequest, parameter: str) -> int | None:
    text = request.GET.get(parameter)
    if not text:
        return None
    if not (text.isdecimal() and len(text) <= 15):
        raise Invalid(_("must be a whole number of at most 15 digits"), parameter)
    return int(text)


def link_with(request: HttpRequest, parameter: str, value: object) -> str:
    """This page with one parameter changed."""
    query = request.GET.copy()
    query[parameter] = str(value)
    return f"{request.path}?{query.urlencode()}"
