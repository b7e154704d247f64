"""Describes an endpoint for OpenAPI with the same shapes that check its input."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import BaseModel, RootModel, create_model

from kb.api.endpoint import Endpoint, Page
from kb.inputs import Input

Handler = TypeVar("Handler", bound=Callable[..., Any])
_shapes: dict[Any, type[BaseModel]] = {}


class Refusal(BaseModel):
    detail: str
    where: str | None = None


_REFUSALS = {
    400: "Bad input. Nothing is stored.",
    401: "No token, or one that is unknown or revoked.",
    403: "The caller's role, or the token's scope, is too low.",
    404: "It does not exist, belongs to another base, or the caller may not see it.",
    409: "The target has changed since it was read.",
}


def page_of(item: Any) -> type[BaseModel]:
    return _shapes.setdefault((Page, item), create_model(f"{item.__name__}Page", __base__=Page[item]))


def one(item: Any, name: str = "") -> type[BaseModel]:
    """Wraps a TypedDict or a union, since the schema generator reads only pydantic models."""
    return _shapes.setdefault(item, create_model(name or f"One{item.__name__}", __base__=RootModel[item]))


def documented(
    name: str, tag: str, answers: dict[int, Any], body: Any = None, query: type[BaseModel] | None = None
) -> Callable[[Handler], Handler]:
    fields = query.model_json_schema()["properties"] if query else {}
    parameters = [
        OpenApiParameter(key, schema, description=schema.get("description", "")) for key, schema in fields.items()
    ]
    refusals = {status: OpenApiResponse(Refusal, meaning) for status, meaning in _REFUSALS.items()}
    describe = extend_schema(name, parameters, request=body, responses=answers | refusals, tags=[tag])
    return describe if query else lambda handler: describe(_taking_no_query(handler))


def _taking_no_query(handler: Handler) -> Handler:
    """So that `?preview=true`, where there is no preview, does not write."""

    @wraps(handler)
    def checked(endpoint: Endpoint, *args: Any, **kwargs: Any) -> Any:
        endpoint.query(Input)
        return handler(endpoint, *args, **kwargs)

    return cast(Handler, checked)
