"""What all endpoints share: the access check, query parameters and paging."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar

from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.authentication import TokenScheme
from pydantic import BaseModel, Field
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from kb.access import base_for, require_scope
from kb.documents.limits import MAX_FILE_BYTES, SMALL_BODY_BYTES
from kb.errors import Invalid
from kb.inputs import Id, Input, Prose, parse
from kb.ledger.queries import moment, spell_instant
from kb.ledger.write import Actor
from kb.models import Base, Role, Scope, Token

Item = TypeVar("Item")
Query = TypeVar("Query", bound=Input)


class BearerScheme(TokenScheme):  # type: ignore[no-untyped-call]
    target_class = "kb.api.plumbing.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Make one with `factledger token USER`."}


class Limited(Input):
    limit: int = Field(100, ge=1, le=1000)


class Paged(Limited):
    after: Id | None = Field(None, description="Set by `next`.")


class AsOf(Input):
    as_of: Prose | None = Field(None, description="What the base believed at this instant. Now, when absent.")


class PagedAsOf(Paged, AsOf):
    pass


class Page(BaseModel, Generic[Item]):
    results: list[Item]
    next: str | None


class Endpoint(APIView):
    # A method that is not named here needs a full token, unless it only reads.
    scopes: ClassVar[dict[str, Scope]] = {}
    max_body_bytes: ClassVar[int] = SMALL_BODY_BYTES

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    @property
    def scope(self) -> Scope:
        assert isinstance(self.request.auth, Token)
        return Scope(self.request.auth.scope)

    def admit(self, method: str) -> None:
        require_scope(self.scope, self.scopes.get(method, Scope.READ if method in SAFE_METHODS else Scope.FULL))

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.admit(request.method or "")
        if int(request.META.get("CONTENT_LENGTH") or 0) > self.max_body_bytes:
            megabytes = min(self.max_body_bytes, MAX_FILE_BYTES) >> 20
            raise Invalid(f"The request is larger than the limit of {megabytes} MB.")

    def query(self, shape: type[Query]) -> Query:
        """Unknown parameters are refused: a misspelt `as_of` must not silently mean now."""
        given = {}
        for name, values in self.request.query_params.lists():
            if len(values) > 1:
                raise Invalid("is given twice", name)
            # A form sends its empty date fields too.
            if values[0] or name not in ("at", "as_of"):
                given[name] = values[0]
        return parse(shape, given)

    def page(
        self,
        query: Paged,
        rows: QuerySet[Any],
        describe: Callable[[list[Any]], list[Any]],
        order: str = "id",
        **pinned: str,
    ) -> Response:
        column = order.removeprefix("-")
        if query.after:
            rows = rows.filter(**{f"{column}__{'gt' if column == order else 'lt'}": query.after})
        return self.page_of(query, list(rows.order_by(order)[: query.limit + 1]), describe, column, **pinned)

    def page_of(
        self,
        query: Paged,
        found: list[Any],
        describe: Callable[[list[Any]], list[Any]],
        column: str = "id",
        **pinned: str,
    ) -> Response:
        """`found` has one row more than the limit if there is another page."""
        following = None
        if len(found) > query.limit:
            found.pop()
            last = found[-1]
            after = last[column] if isinstance(last, dict) else getattr(last, column)
            following = self.link_with(**pinned, after=str(after))
        return Response({"results": describe(found), "next": following})

    def link_with(self, **changed: str) -> str:
        """This request's address, with some parameters changed."""
        parameters = self.request.query_params.copy()
        for name, value in changed.items():
            parameters[name] = value
        return self.request.build_absolute_uri(f"{self.request.path}?{parameters.urlencode()}")


class BaseEndpoint(Endpoint):
    """An endpoint under `/api/kbs/{kb}`. A method without a role is refused."""

    roles: ClassVar[dict[str, Role]] = {"GET": Role.VIEWER}
    base: Base

    def admit(self, method: str) -> None:
        role = self.roles.get("GET" if method == "HEAD" else method)
        self.base = base_for(self.user, self.kwargs["kb"], role or Role.VIEWER)
        if role is None:
            raise MethodNotAllowed(method)
        # What a viewer may post, such as a question, only reads.
        if role > Role.VIEWER:
            super().admit(method)

    @property
    def actor(self) -> Actor:
        return Actor(self.user, scope=self.scope)

    def page_as_of(
        self,
        query: PagedAsOf,
        find: Callable[[datetime], QuerySet[Any]],
        describe: Callable[[list[Any], datetime], list[Any]],
        order: str = "id",
    ) -> Response:
        """Later pages read the same moment as the first, so a write between them loses and repeats nothing."""
        when = moment(self.base, query.as_of)
        return self.page(query, find(when), lambda rows: describe(rows, when), order, as_of=spell_instant(when))


class Download(BaseEndpoint):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that accepts only `text/turtle` is not turned away for refusing JSON."""
        return super().perform_content_negotiation(request, force=True)
