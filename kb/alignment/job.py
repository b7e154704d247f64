"""The job that binds phrases to properties. It waits for reading, so that documents' signatures share batches."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext_lazy as _

from kb.alignment.glosses import gloss_steps, to_gloss
from kb.alignment.inquiries import binding_steps, implication_steps, to_bind, to_propose_for
from kb.jobs import Job, Step
from kb.llm.client import Model
from kb.models import Base, Signature


class Alignment(Job):
    kind = "alignment"
    title = _("Matching phrases to properties")

    def bases(self) -> QuerySet[Base]:
        return Base.objects.filter(Exists(Signature.objects.filter(base=OuterRef("pk"))))

    def has_work(self, base: Base) -> bool:
        return to_bind(base).exists() or to_propose_for(base).exists() or any(to_gloss(base))

    def steps(self, base: Base, model: Model) -> Iterator[Step]:
        for steps in (binding_steps, gloss_steps, implication_steps):
            yield from steps(base, model.is_local)


alignment = Alignment()
