"""What an operation of the `features` part works with."""

import random
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from django.db.models import QuerySet

from bench.api import Json
from bench.speed import growth
from bench.speed.client import Http
from bench.speed.processes import run_command
from bench.speed.stopwatch import Stopwatch
from kb.ledger.queries import find_entities, find_facts, moment, spell_instant
from kb.models import Base, Fact


@dataclass
class Scene:
    base: Base
    size: int
    http: Http
    timed: Stopwatch
    chance: random.Random = field(default_factory=random.Random)

    def url(self, interface: str, path: str) -> str:
        """`{name}` in the path stands for the attribute of that name."""
        root = "/admin/bases" if interface == "page" else "/api/kbs"
        return path if path.startswith("/") else f"{root}/{self.base.id}/{path.format_map(self)}"

    def __getitem__(self, name: str) -> str:
        return quote(str(getattr(self, name)))

    def api(self, name: str, method: str, path: str, body: Json | None = None) -> Any:
        """It is timed if it has a name."""
        with self.timed(f"api.{name}") if name else nullcontext():
            return self.http.call(method, self.url("api", path), body)

    def command(self, name: str, *arguments: str) -> None:
        with self.timed(f"command.{name}"):
            self.timed.peak_mb[f"command.{name}"] = run_command(name, *arguments)

    def act(self, name: str, **body: object) -> int:
        return int(self.api(name, "POST", "actions", body)["id"])

    def push(self, name: str, statements: list[Json], year: int = 2026) -> Any:
        return self.api(name, "POST", "documents", growth.document(f"note {uuid4()}", year, statements))

    def revert(self, action: int, name: str = "") -> None:
        self.api(name, "POST", f"actions/{action}/revert")

    def id_of(self, name: str) -> int:
        return find_entities(self.base, moment(self.base), name=name)[0].entity_id

    def facts(self, entity: str, property: str) -> QuerySet[Fact]:
        return find_facts(self.base, moment(self.base), entity=entity, property=property)

    @property
    def somebody(self) -> int:
        """Another each time, so that a large base is not read from a warm corner."""
        return self.chance.randrange(growth.people_at(self.size))

    @property
    def person(self) -> str:
        return growth.person(self.somebody)[0]

    @property
    def misspelt(self) -> str:
        name = self.person
        return name[:-2] + name[-1]

    @property
    def person_id(self) -> int:
        return self.id_of(self.person)

    @property
    def hub_id(self) -> int:
        return self.id_of(growth.HUB)

    @property
    def long_runner_id(self) -> int:
        return self.id_of(growth.LONG_RUNNER)

    @property
    def fact_id(self) -> int:
        return self.facts(self.person, "based_in")[0].id

    @property
    def derived_id(self) -> int:
        return self.facts(growth.organization(0, 3)[0], "part_of").order_by("-derived")[0].id

    @property
    def roster_id(self) -> int:
        """A document of 2,000 statements."""
        return self.base.documents.filter(key__startswith="roster ").earliest("id").id

    @property
    def lately(self) -> str:
        return spell_instant(self.base.actions.order_by("-id")[3].at)
