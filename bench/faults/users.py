"""What people do during the run, and a record of all that the server told them."""

import random
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlencode

from bench.api import HttpFailure, Json
from bench.faults.client import Client
from bench.speed.notes import ONTOLOGY, Note

_DECISIONS = {"confirm", "reject", "close_old", "keep_both", "reject_new", "merge", "keep_apart", "batch"}
_AGENTS_ON = {"governor": True, "errata": True}


class Accepted(NamedTuple):
    note: Note
    is_file: bool


class Sample(NamedTuple):
    url: str
    answer: list[Json]


@dataclass
class Users:
    client: Client
    url: str
    documents: dict[int, Accepted] = field(default_factory=dict)
    # What the log must say of each. An id alone would not do, since a lost one could be given out again.
    actions: list[Json] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    def post(self, notes: Iterable[Note]) -> None:
        """Every other one as a file."""
        for note in notes:
            url, is_file = f"{self.url}/documents", note.day.toordinal() % 2 == 0
            if is_file:
                added = self.client.upload(url, f"memo {note.day}.txt", note.text.encode(), date=note.day.isoformat())
            else:
                added = self.client.call("POST", url, note.body)
            self.documents[added["id"]] = Accepted(note, is_file)
            if added["action"]:
                self.actions.append({"id": added["action"], "kind": "add_document", "document": added["id"]})

    def review(self, chance: random.Random) -> None:
        """Another reviewer, an agent or the reviewer's own earlier try may have come first."""
        with suppress(HttpFailure):
            if chance.random() < 1 / 4:
                self._revert(chance)
            else:
                self._answer(chance)

    def sample(self, chance: random.Random) -> None:
        """Half of the moments come from the clock, so that they can fall inside a write."""
        if not self.documents:
            return
        said = chance.choice(chance.choice(list(self.documents.values())).note.facts)
        route, query = chance.choice(
            [
                ("facts", {"entity": said.subject}),
                ("facts", {"entity": said.object}),
                ("facts", {"property": said.relation.key, "at": said.start.isoformat()}),
                ("entities", {"name": said.subject}),
            ]
        )
        moment = self.status()["now"] if chance.random() < 1 / 2 else datetime.now(UTC).isoformat()
        url = f"{self.url}/{route}?{urlencode(query | {'as_of': moment})}"
        self.samples.append(Sample(url, self.client.call("GET", url)["results"]))

    def status(self) -> Json:
        status: Json = self.client.call("GET", f"{self.url}/status")
        return status

    def switch_agents_on(self) -> None:
        """Two reverts trip an agent's fuse."""
        self.client.call("PATCH", self.url, _AGENTS_ON)

    def _answer(self, chance: random.Random) -> None:
        listed = self.client.call("GET", f"{self.url}/queues")["results"]
        queues = [queue["name"] for queue in listed if queue["waiting"]]
        url = f"{self.url}/queues/{chance.choice(queues)}" if queues else ""
        cards = self.client.call("GET", f"{url}?limit=3")["results"] if url else []
        if cards and (card := chance.choice(cards))["choices"]:
            # Mostly the first choice: precedents against the governor would stop it from acting.
            choice, why = chance.choice(card["choices"][:1] * 9 + card["choices"]), uuid.uuid4().hex
            body = {"choice": choice["name"], "stamp": card["stamp"], "why": why}
            self.actions.append({"id": self.client.call("POST", f"{url}/{card['id']}", body)["action"], "why": why})

    def _revert(self, chance: random.Random) -> None:
        latest = self.client.call("GET", f"{self.url}/actions")["results"]
        if decisions := [action for action in latest if action["kind"] in _DECISIONS and not action["reverted"]]:
            target, why = chance.choice(decisions), uuid.uuid4().hex
            try:
                done = self.client.call("POST", f"{self.url}/actions/{target['id']}/revert", {"why": why})
                self.actions.append({"id": done["id"], "why": why, "reverts": target["id"]})
            finally:
                self.switch_agents_on()


def in_a_new_base(client: Client) -> Users:
    url = f"/api/kbs/{client.call('POST', '/api/kbs', {'name': 'Faults', 'pack': None} | _AGENTS_ON)['id']}"
    client.call("POST", f"{url}/ontology", ONTOLOGY)
    return Users(client, url)
