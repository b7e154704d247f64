"""Looks for the duplicates of each new name, whether or not the governor is on."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.answers import locked
from governance.duplicates.candidates import Named
from governance.duplicates.finding import COLUMNS, Likeness, by_meaning, by_spelling, store
from governance.models import Comparison
from kb.ask.search.jobs import embedding, indexing
from kb.ask.search.progress import progress_of
from kb.jobs import Job, Step
from kb.llm import embeddings
from kb.llm.client import Model
from kb.models import Base, Identity

NAMES_A_STEP = 500
Finder = Callable[[Base, Sequence[Named]], Iterator[Likeness]]


class FindingDuplicates(Job):
    kind = "duplicates"
    title = _("Looking for duplicates")
    after = (indexing.kind, embedding.kind)
    waits_for_reading = False
    spends_tokens = False

    def has_work(self, base: Base) -> bool:
        # While the jobs before it run, it counts as busy, so that the governor does not go ahead of it.
        return _new(base, "spelling").exists() or (bool(embeddings.model_name()) and _new(base, "meaning").exists())

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        if _new(base, "spelling").exists():
            yield partial(_compare, base, "spelling", by_spelling)
        elif self.has_work(base):
            # A write may have come since this job started.
            progress = progress_of(base)
            if not (progress.needs_indexing or progress.needs_embedding):
                yield partial(_compare, base, "meaning", by_meaning)


def _new(base: Base, way: str) -> QuerySet[Identity]:
    """A name gets a new row whenever it comes back or joins another entity. One lock orders a base's rows."""
    last = Comparison.objects.filter(base=base).values_list(way, flat=True).first() or 0
    return Identity.objects.filter(base=base, id__gt=last, recorded_from__lte=base.head).order_by("id")


def _compare(base: Base, way: str, find: Finder, model: Model) -> None:
    batch = list(_new(base, way).values_list("id", "recorded_to", *COLUMNS)[:NAMES_A_STEP])
    found = list(find(base, [Named(*row) for _, closed, *row in batch if not closed]))
    with locked(base):
        store(base, found)
        Comparison.objects.update_or_create(base=base, defaults={way: batch[-1][0]})


duplicates = FindingDuplicates()
