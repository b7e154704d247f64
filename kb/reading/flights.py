"""Has a version's chunks read, several at once. Only the calling thread touches the database."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue

from kb.llm.client import Model
from kb.models import ModelCall
from kb.reading.results import ChunkReading
from kb.reading.sharing import let_go_of_the_database, requests

Ask = Callable[[Model], ChunkReading]


@dataclass(frozen=True)
class Landed:
    key: str
    outcome: ChunkReading | Exception
    calls: list[ModelCall]


class _Aloft(Model):
    def keep(self, call: ModelCall) -> None:
        """It is saved on landing."""


class Flights:
    def __init__(self, model: Model) -> None:
        assert model.base
        self._model, self._base_id = model, model.base.id
        self._landed: SimpleQueue[Landed] = SimpleQueue()
        self._aloft = 0

    def send(self, key: str, ask: Ask, alone: bool) -> None:
        """Waits for a place among the process's requests. `alone` also waits for the reply."""
        let_go_of_the_database()
        requests.take(self._base_id)
        self._aloft += 1
        if alone:
            self._fly(key, ask, self._model, [])
        else:
            model = _Aloft(self._model.base, self._model.version)
            # A daemon, so that Ctrl-C does not wait for a reply.
            threading.Thread(target=self._fly, args=(key, ask, model, model.calls), daemon=True).start()

    def landed(self, wait: bool = False) -> Iterator[Landed]:
        """Those that have come back or, with `wait`, all of them."""
        while self._aloft and (wait or not self._landed.empty()):
            if self._landed.empty():
                let_go_of_the_database()
            landed = self._landed.get()
            self._aloft -= 1
            ModelCall.objects.bulk_create(landed.calls)
            yield landed

    def _fly(self, key: str, ask: Ask, model: Model, calls: list[ModelCall]) -> None:
        try:
            self._landed.put(Landed(key, ask(model), calls))
        except Exception as error:
            self._landed.put(Landed(key, error, calls))
        finally:
            requests.give_back(self._base_id)
