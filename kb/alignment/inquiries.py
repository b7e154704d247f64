"""Asks what each unbound signature means, and what each frequent one implies."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from kb.alignment import batches, entailment
from kb.alignment.candidates import Candidate, Question, fitting, readable, shortlist
from kb.alignment.signatures import FREQUENT, bindings_of, commonest_first, examples_of, find_signatures
from kb.errors import Changed, Invalid
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.llm.client import Model
from kb.models import Base, Inquiry, ProposedRule, Rule, Signature
from kb.ontology.store import ontology_of

# One piece of the model's work, which records its own result.
Step = Callable[[Model], None]

ALIGNER = Actor(agent="aligner")
BATCH = 20


def to_bind(base: Base) -> QuerySet[Signature]:
    """Unbound, and not yet looked at in this ontology."""
    by_a_person = Rule.objects.filter(signature=OuterRef("pk"), kind=Rule.Kind.BINDING, stands=True, action__agent="")
    return (
        find_signatures(base, "unbound").exclude(inquiry__ontology_tag=base.ontology_tag).exclude(Exists(by_a_person))
    )


def to_propose_for(base: Base) -> QuerySet[Signature]:
    """Frequent, never asked about, and not yet looked at in this ontology."""
    signatures = find_signatures(base, "all").exclude(inquiry__implications_asked=True)
    return signatures.exclude(inquiry__implications_tag=base.ontology_tag).filter(Q(count__gte=FREQUENT))


def binding_steps(base: Base, is_local: bool) -> Iterator[Step]:
    ontology, signatures = ontology_of(base), list(commonest_first(to_bind(base)))
    examples = examples_of(signatures, any_property=False)
    asked = dict(Inquiry.objects.filter(signature__in=signatures).values_list("signature", "candidates"))
    questions = []
    for signature in signatures:
        shown = examples[signature.id]
        candidates = shortlist(signature, shown, fitting(signature, shown, ontology)) if shown else []
        if new := [each for each in candidates if each.code not in asked.get(signature.id, ())]:
            questions.append(Question(signature, shown, new))
        else:
            Inquiry.objects.update_or_create(signature=signature, defaults={"ontology_tag": base.ontology_tag})
    return (partial(_bind, base, batch) for batch in _batched(questions, is_local))


def implication_steps(base: Base, is_local: bool) -> Iterator[Step]:
    ontology, signatures = ontology_of(base), list(commonest_first(to_propose_for(base)))
    examples = examples_of(signatures, any_property=True)
    implied = Rule.objects.filter(signature__in=signatures, kind=Rule.Kind.IMPLICATION)
    ruled = {*implied.values_list("signature", "property"), *bindings_of(base).values_list("signature", "property")}
    questions = []
    for signature in signatures:
        shown = examples[signature.id]
        # The local model cannot be asked a closed question about a target that is yet to be read.
        offers = [fitting(signature, shown, ontology), *([] if is_local else [readable(signature, ontology)])]
        candidates = [
            each
            for found in offers
            for each in shortlist(signature, shown, found)
            if (signature.id, each.declared.key) not in ruled
            and any(example.property != each.declared.key for example in shown)
        ]
        if candidates:
            questions.append(Question(signature, shown, candidates))
        else:
            Inquiry.objects.update_or_create(signature=signature, defaults={"implications_tag": base.ontology_tag})
    return (partial(_propose, base, batch) for batch in _batched(questions, is_local))


def _batched(questions: Sequence[Question], is_local: bool) -> Iterator[Sequence[Question]]:
    size = 1 if is_local else BATCH
    return (questions[start : start + size] for start in range(0, len(questions), size))


def _bind(base: Base, questions: Sequence[Question], model: Model) -> None:
    ontology = ontology_of(base)
    answers: dict[int, list[Candidate]] = (
        {index: entailment.meaning(model, question, ontology) for index, question in enumerate(questions)}
        if model.is_local
        else batches.choices(model, "bindings", batches.MEANINGS, questions, ontology)
    )
    for index, chosen in answers.items():
        question = questions[index]
        with transaction.atomic():
            if len(chosen) == 1:
                _try_binding(base, question.signature, chosen[0], model.name)
            inquiry = Inquiry.objects.get_or_create(signature=question.signature)[0]
            inquiry.candidates += [each.code for each in question.candidates]
            inquiry.ontology_tag = base.ontology_tag
            inquiry.save()


def _try_binding(base: Base, signature: Signature, chosen: Candidate, model_name: str) -> None:
    """A person or a change of the ontology may have come first."""
    body = {"kind": "bind", "signature": signature.id, "property": chosen.declared.key, "reversed": chosen.reversed}
    with suppress(Changed, Invalid):
        # A write refreshes the base that it is given, and this one must keep the ontology that was asked about.
        act(Base(id=base.id), ALIGNER, body | {"why": f"Chosen by {model_name}."})


def _propose(base: Base, questions: Sequence[Question], model: Model) -> None:
    ontology = ontology_of(base)
    answers: dict[int, list[Candidate]] = (
        {index: entailment.implications(model, question, ontology) for index, question in enumerate(questions)}
        if model.is_local
        else batches.choices(model, "implications", batches.IMPLICATIONS, questions, ontology)
    )
    with transaction.atomic():
        for index, chosen in answers.items():
            signature = questions[index].signature
            ProposedRule.objects.bulk_create(
                ProposedRule(signature=signature, property=each.declared.key, reversed=each.reversed, reads=each.reads)
                for each in chosen
            )
            Inquiry.objects.update_or_create(signature=signature, defaults={"implications_asked": True})
