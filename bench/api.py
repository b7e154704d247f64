"""The REST API as a client sees it, called in this process so that no web server need run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlencode

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.test import Client

from kb.errors import Refused
from kb.ledger.write import Actor
from kb.models import Base
from kb.quotes import squeeze
from kb.tokens import issue_token, revoke_token

USERNAME = "factledger-bench"

Json = dict[str, Any]


class HttpFailure(Refused):
    """The API answered with anything but success."""


@dataclass(frozen=True)
class Api:
    user: User
    client: Client

    def call(self, method: str, url: str, body: Json | None = None) -> Json:
        reply = self.client.generic(method, url, "" if body is None else json.dumps(body), "application/json")
        if not 200 <= reply.status_code < 300:
            detail = squeeze(reply.content.decode(errors="replace"))[:200]
            raise HttpFailure(f"HTTP {reply.status_code} for {method} {url}: {detail}")
        answer: Json = reply.json()
        return answer

    def new_base(self, name: str, pack: str | None, agents: bool = False) -> "BaseApi":
        """With its agents off, only reading and the ledger are measured."""
        body = {"name": name, "pack": pack, "governor": agents, "errata": agents}
        return BaseApi(self, self.call("POST", "/api/kbs", body)["id"])


@dataclass(frozen=True)
class BaseApi:
    api: Api
    id: int

    @property
    def base(self) -> Base:
        return Base.objects.get(id=self.id)

    @property
    def actor(self) -> Actor:
        return Actor(user=self.api.user)

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        return self.api.call(method, f"/api/kbs/{self.id}/{path}", body)

    def rows(self, path: str, **query: str | None) -> list[Json]:
        page = self.call("GET", f"{path}?{urlencode({name: value for name, value in query.items() if value})}")
        rows: list[Json] = page["results"]
        while page["next"]:
            page = self.api.call("GET", page["next"])
            rows += page["results"]
        return rows

    def entity_ids(self, name: str, as_of: str | None = None) -> list[int]:
        return [entity["id"] for entity in self.rows("entities", name=name, as_of=as_of)]

    def facts_of(
        self,
        name: str,
        end: Literal["subject", "object"],
        property_key: str,
        at: str | None = None,
        as_of: str | None = None,
    ) -> list[Json]:
        """Only the facts that have the named entity at that end."""
        ids = self.entity_ids(name, as_of)
        facts = self.rows("facts", entity=name, property=property_key, at=at, as_of=as_of)
        return [fact for fact in facts if fact[end] and fact[end]["id"] in ids]


def target_of(fact: Json) -> str:
    return str(fact["object"]["name"] if fact["object"] else fact["value"])


@contextmanager
def signed_in() -> Iterator[Api]:
    """As a user who has no password and owns only benchmark bases, with a token that lasts for this run."""
    user, _ = User.objects.get_or_create(username=USERNAME, defaults={"password": make_password(None)})
    token, secret = issue_token(user, "benchmark run")
    headers = {"Authorization": f"Bearer {secret}", "Host": "localhost"}
    try:
        yield Api(user, Client(raise_request_exception=False, headers=headers))
    finally:
        revoke_token(user, token.id)
