"""Indexing needs only the database, so it is a job apart from embedding, which may be slow or fail."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from kb.ask.search.entries import index_more
from kb.ask.search.progress import progress_of
from kb.ask.search.vectors import embed_more
from kb.jobs import Job, Step
from kb.llm import embeddings
from kb.llm.client import Model
from kb.models import Base


class Indexing(Job):
    kind = "indexing"
    title = _("Indexing for search")
    waits_for_reading = False
    spends_tokens = False

    def has_work(self, base: Base) -> bool:
        return progress_of(base).needs_indexing

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        if self.has_work(base):
            yield lambda model: index_more(base)


class Embedding(Job):
    kind = "embedding"
    title = _("Preparing search by meaning")
    after = (Indexing.kind,)
    waits_for_reading = False
    # The local model costs nothing, and an endpoint's requests check the budget themselves.
    spends_tokens = False

    def is_on(self) -> bool:
        return bool(embeddings.model_name())

    def has_work(self, base: Base) -> bool:
        return progress_of(base).needs_embedding

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        if self.has_work(base):
            yield lambda model: embed_more(base)


indexing, embedding = Indexing(), Embedding()
