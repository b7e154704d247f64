"""The job that binds phrases to properties. It waits for reading, so that documents' signatures share batches."""

from collections.abc import Callable, Iterator
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from kb.alignment.glosses import gloss_steps, to_gloss
from kb.alignment.inquiries import binding_steps, implication_steps, to_bind, to_propose_for
from kb.jobs import Job, Step
from kb.llm.client import Model
from kb.models import Base, Signature
from kb.models.spelled import spelled_once


class Alignment(Job):
    kind = "alignment"
    title = _("Matching phrases to properties")

    def bases(self) -> QuerySet[Base]:
        return Base.objects.filter(Exists(Signature.objects.filter(base=OuterRef("pk"))))

    def has_work(self, base: Base) -> bool:
        return any(_first(among=among, base=base, tag=base.ontology_tag) for among in (to_bind, to_propose_for)) or any(
            to_gloss(base)
        )

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        for steps in (binding_steps, gloss_steps, implication_steps):
            yield from steps(base, model.is_local)


@spelled_once
def _first(*, among: Callable[[Base], QuerySet[Signature]], base: Base, tag: UUID) -> QuerySet[Signature, int]:
    """The query names the base's properties, so each ontology has its own."""
    return among(base).values_list("id", flat=True)[:1]


alignment = Alignment()
