"""Erases a purged document's verdicts, and other documents' that name what went with it."""

from django.db.models import Q

from errata.models import Account, Verdict
from kb.models import Fact
from kb.purge import Erasure
from kb.purge.erasure import update


def purge_verdicts(erasure: Erasure) -> None:
    plan, verdicts = erasure.plan, Verdict.objects.filter(base=erasure.base)
    erasure.delete(Account.objects.filter(document=plan.document.id))
    erasure.delete(verdicts.filter(document=plan.document.id))
    erasure.delete(verdicts.filter(Q(aliases__overlap=list(erasure.unnamed)) | Q(action__in=plan.actions)))
    # Their words are their own document's, so only the row that they reviewed has gone.
    reviewed = verdicts.filter(fact__in=erasure.gone[Fact]).values_list("id", "fact")
    update(Verdict, [{"id": verdict, "fact_id": erasure.successors.get(fact)} for verdict, fact in reviewed])
