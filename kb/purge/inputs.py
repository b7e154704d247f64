"""Erases the document itself, what was read in it, and the rules that only its words needed."""

from kb.alignment.phrases import key_for
from kb.models import (
    ChunkResult,
    CurrentVersion,
    Document,
    Drop,
    Inquiry,
    ModelCall,
    Offer,
    ProposedRule,
    Reading,
    Rule,
    Signature,
    Statement,
    Version,
)
from kb.purge.erasure import Erasure


def erase(erasure: Erasure) -> None:
    """A row goes before those that point at it. That locks it, so work in flight can add none in between."""
    plan, delete = erasure.plan, erasure.delete
    versions = Version.objects.filter(id__in=plan.versions)
    titles = {plan.document.key, *versions.values_list("name", flat=True)}
    delete(Document.objects.filter(id=plan.document.id))
    erasure.words.add_titles(title for title in titles if not plan.base.documents.filter(key__icontains=title).exists())
    delete(versions)
    delete(Reading.objects.filter(version__in=plan.versions))
    for model in (ChunkResult, Drop):
        delete(model.objects.filter(reading__in=erasure.gone[Reading]))
    delete(CurrentVersion.objects.filter(document=plan.document.id))
    delete(Statement.objects.filter(id__in=plan.statements))
    # They hold no text, and the day's budget has been spent.
    ModelCall.objects.filter(version__in=plan.versions).update(version=None)
    _erase_phrases(erasure)


def _erase_phrases(erasure: Erasure) -> None:
    plan, base, delete = erasure.plan, erasure.base, erasure.delete
    signatures = Signature.objects.filter(id__in=plan.signatures)
    phrases = set(signatures.values_list("phrase", flat=True))
    delete(signatures)
    delete(Rule.objects.filter(id__in=plan.rules))
    for model in (Inquiry, ProposedRule):
        delete(model.objects.filter(signature__in=plan.signatures))
    phrases -= set(base.signatures.filter(phrase__in=phrases).values_list("phrase", flat=True))
    suggested = {"kind": "new_property", "property__in": list(map(key_for, phrases))}
    delete(Offer.objects.filter(base=base, **suggested))
    delete(base.suggestion_answers.filter(declaration=None, **suggested))
