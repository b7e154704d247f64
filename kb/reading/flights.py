"""Has several requests to the model under way at once. Only the calling thread touches the database."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Generic, TypeVar

from django.conf import settings

from kb.llm.client import Model
from kb.llm.config import is_local
from kb.models import ModelCall
from kb.reading.sharing import requests

Key = TypeVar("Key")
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Landed(Generic[Key, Answer]):
    key: Key
    outcome: Answer | Exception
    calls: list[ModelCall]


class _Aloft(Model):
    def keep(self, call: ModelCall) -> None:
        """It is saved on landing."""


def most_in_flight() -> int:
    return 1 if is_local() else int(settings.FACTLEDGER_REQUESTS_IN_FLIGHT)


class Flights(Generic[Key, Answer]):
    def __init__(self, before_waiting: Callable[[], None] = lambda: None) -> None:
        self._before_waiting = before_waiting
        self._landed: SimpleQueue[Landed[Key, Answer]] = SimpleQueue()
        self._aloft = 0

    def send(self, key: Key, model: Model, ask: Callable[[Model], Answer], alone: bool = False) -> None:
        """Waits for a place among the process's requests. `alone` also waits for the reply."""
        assert model.base
        self._before_waiting()
        requests.take(model.base.id)
        self._aloft += 1
        if alone or most_in_flight() == 1:
            self._fly(key, ask, model, [])
        else:
            model = _Aloft(model.base, model.version)
            # A daemon, so that Ctrl-C does not wait for a reply.
            threading.Thread(target=self._fly, args=(key, ask, model, model.calls), daemon=True).start()

    def landed(self, wait: bool = False) -> Iterator[Landed[Key, Answer]]:
        """Those that have come back or, with `wait`, all of them."""
        while self._aloft and (wait or not self._landed.empty()):
            if self._landed.empty():
                self._before_waiting()
            landed = self._landed.get()
            self._aloft -= 1
            ModelCall.objects.bulk_create(landed.calls)
            yield landed

    def _fly(self, key: Key, ask: Callable[[Model], Answer], model: Model, calls: list[ModelCall]) -> None:
        assert model.base
        try:
            self._landed.put(Landed(key, ask(model), calls))
        except Exception as error:
            self._landed.put(Landed(key, error, calls))
        finally:
            requests.give_back(model.base.id)
