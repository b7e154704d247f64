"""Erases what was copied from a document: search entries, answers, waiting facts and jobs' notes."""

from django.db.models import Q
from django.db.models.functions import Least

from kb.ask.search.entries import forget
from kb.models import Answer, Entry, Fact, Pending, SearchIndex
from kb.purge.erasure import Erasure, update


def erase(erasure: Erasure) -> None:
    _erase_entries(erasure)
    _erase_answers(erasure)
    _erase_pending(erasure)
    # A failure may quote what a model was sent. The job runs again, and says so again if it fails again.
    erasure.base.jobs.update(note="", error="", checked=None, due_at=erasure.at)


def _erase_entries(erasure: Erasure) -> None:
    aliases = erasure.unnamed | erasure.renamed
    reworded = list(Fact.objects.filter(Q(subject__in=aliases) | Q(object__in=aliases)).values_list("id", flat=True))
    sources = Q(fact__in=[*erasure.gone[Fact], *reworded]) | Q(version__in=erasure.plan.versions) | Q(alias__in=aliases)
    forget(erasure.base, Entry.objects.filter(sources))
    if reworded:
        SearchIndex.objects.filter(base=erasure.base).update(last_fact=Least("last_fact", min(reworded) - 1))


def _erase_answers(erasure: Erasure) -> None:
    answers, plan = erasure.base.answers.all(), erasure.plan
    erasure.delete(
        answers.filter(
            Q(documents__contains=[plan.document.id])
            | Q(statements__overlap=list(plan.statements))
            | Q(facts__overlap=list(erasure.lost_facts))
            | Q(entities__overlap=list(erasure.unnamed))
        )
    )
    texts = answers.values_list("id", "question", "text").iterator()
    erasure.delete(answers.filter(id__in=[row for row, *said in texts if erasure.words.are_in("\n".join(said))]))
    citing = answers.filter(facts__overlap=list(erasure.successors)).values_list("id", "facts")
    update(Answer, [{"id": row, "facts": [erasure.successors.get(one, one) for one in facts]} for row, facts in citing])


def _erase_pending(erasure: Erasure) -> None:
    """One that somebody nodded to is a source of its own, and has kept its names."""
    words, naming, changed = erasure.words, [], []
    for pending in erasure.base.pending.all().iterator():
        statement = pending.statement
        if not pending.nod_id and words.are_in(pending.sentence):
            naming.append(pending.id)
        elif words.are_in(f"{pending.why}\n{statement.get('quote', '')}"):
            statement["quote"] = words.redact(statement.get("quote", ""))
            changed.append({"id": pending.id, "statement": statement, "why": words.redact(pending.why)})
    erasure.delete(Pending.objects.filter(id__in=naming))
    update(Pending, changed)
