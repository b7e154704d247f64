"""Where a reviewer is. It is all in the address, so a page can be reloaded, shared and returned to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from kb.admin.paging import number_in
from kb.admin.visits import BaseVisit
from kb.errors import NotFound
from kb.inputs import parse
from kb.review.queue import Filter, Queue
from kb.review.registry import queue_named, queues


@dataclass(frozen=True)
class Place:
    visit: BaseVisit
    queue: Queue[Any]
    wanted: Filter
    # How many items were skipped. An answered item leaves, so the next one takes its place.
    skipped: int = 0
    # A key to show whatever its rank.
    item: str = ""
    is_list: bool = False

    @property
    def query(self) -> dict[str, Any]:
        given = {"queue": self.queue.name, **self.wanted.model_dump(), "skipped": self.skipped, "item": self.item}
        return {name: value for name, value in (given | {"view": self.is_list and "list"}).items() if value}

    def url(self, route: str = "review", **changed: Any) -> str:
        return self.visit.url(route, **replace(self, **changed).query)


def place_of(visit: BaseVisit, counts: Mapping[str, int] | None = None) -> Place:
    """With no queue named, the first of the tab, or of all, in which something waits."""
    given = visit.request.GET
    if "queue" in given or counts is None:
        queue = queue_named(given.get("queue", ""))
    else:
        among = [queue for queue in queues().values() if given.get("tab") in (None, queue.tab)]
        if not among:
            raise NotFound(_("There is no such tab."))
        queue = next((queue for queue in among if counts.get(queue.name)), among[0])
    wanted = parse(Filter, {name: given.get(name, "").strip() for name in Filter.model_fields})
    item = str(number_in(visit.request, "item") or "")
    return Place(visit, queue, wanted, number_in(visit.request, "skipped") or 0, item, given.get("view") == "list")
