"""Cuts the past of derived facts and violations down to the moments at which their premises still stand."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q

from kb.ledger.derivation.runs import Triple
from kb.ledger.derived import triple_of
from kb.ledger.slots import Slot
from kb.ledger.sql import in_slots, rows
from kb.models import Fact, Proof, Violation
from kb.purge.erasure import Erasure, Span, update
from kb.purge.past import Ontologies

_ALIKE = "SELECT id, derived, recorded_from, recorded_to, property, subject_id, object_id, value, unit FROM {} f"


def trim(erasure: Erasure) -> None:
    if erasure.rewritten:
        _trim_derived(erasure)
        _trim_violations(erasure)


def _trim_derived(erasure: Erasure) -> None:
    resting = Proof.objects.filter(premises__overlap=list(erasure.rewritten)).values_list("fact", flat=True)
    found = Fact.objects.filter(base=erasure.base, derived=True, recorded_from=erasure.at).values_list("id", flat=True)
    clipped = _clipped(erasure)
    facts = Fact.objects.in_bulk({*resting, *found} - clipped)
    proofs = list(Proof.objects.filter(fact__in=facts).order_by("id"))
    spans = _spans(erasure, proofs)
    kept: dict[int, list[Proof]] = defaultdict(list)
    for proof in proofs:
        if _cut(proof, spans):
            kept[proof.fact_id].append(proof)
    erasure.delete(Fact.objects.filter(id__in=clipped | facts.keys() - kept.keys()))

    for its in kept.values():
        # One row is one unbroken stretch of the record clock.
        breaks = (index for index in range(1, len(its)) if its[index - 1].recorded_to != its[index].recorded_from)
        its[:] = its[max(breaks, default=0) :]
    _store_spans(kept)
    _date_back(erasure, {fact: its for fact, its in kept.items() if its[0].recorded_from == erasure.at}, facts, spans)
    staying = [proof for its in kept.values() for proof in its]
    erasure.delete(Proof.objects.filter(fact__in=clipped | facts.keys()).exclude(id__in=[one.id for one in staying]))
    update(Proof, [{"premises": proof.premises} | _stamps(proof.id, proof, proof) for proof in staying])


def _clipped(erasure: Erasure) -> set[int]:
    """A derived fact holds only on days on which it is not asserted, so its dates can tell an erased fact's."""
    ends: dict[Triple, list[Span]] = defaultdict(list)
    for triple, span in erasure.withdrawn:
        ends[triple].append(span)
    return {
        fact
        for triple, alike in _alike(ends).items()
        for fact, is_derived, (start, end) in alike
        if is_derived and end and any(first < end and (last is None or start < last) for first, last in ends[triple])
    }


def _alike(triples: Collection[Triple]) -> dict[Triple, list[tuple[int, bool, Span]]]:
    """The rows that say each of those, on the whole record clock."""
    slots = {Slot(key, subject, target if isinstance(target, int) else None) for key, subject, target in triples}
    found = defaultdict(list)
    if slots:
        source, params = in_slots("kb_fact", slots)
        for fact, is_derived, start, end, *says in rows(_ALIKE.format(source), params):
            if (triple := triple_of(*says)) in triples:
                found[triple].append((fact, is_derived, (start, end)))
    return found


def _spans(erasure: Erasure, found: Iterable[Proof | Violation]) -> dict[int, Span]:
    """Points those rows at the facts that replace theirs, and tells when each of these stands."""
    named = set()
    for row in found:
        row.premises = [erasure.successors.get(premise, premise) for premise in row.premises]
        if isinstance(row, Violation):
            row.contradicts_id = erasure.successors.get(row.contradicts_id, row.contradicts_id)
        named.update(_grounds(row))
    facts = Fact.objects.filter(id__in=named).values_list("id", "recorded_from", "recorded_to")
    return {fact: (start, end) for fact, start, end in facts}


def _grounds(row: Proof | Violation) -> list[int]:
    return [*row.premises, *([row.contradicts_id] if isinstance(row, Violation) else [])]


def _cut(row: Proof | Violation, spans: dict[int, Span]) -> bool:
    """False when nothing is left of it."""
    if not all(fact in spans for fact in _grounds(row)):
        return False
    starts, ends = zip((row.recorded_from, row.recorded_to), *(spans[fact] for fact in _grounds(row)), strict=True)
    row.recorded_from, row.recorded_to = max(starts), min(filter(None, ends), default=None)
    return row.recorded_to is None or row.recorded_from < row.recorded_to


def _date_back(erasure: Erasure, new: dict[int, list[Proof]], facts: dict[int, Fact], spans: dict[int, Span]) -> None:
    """What follows now that the document is gone has followed for as long as nothing else has changed."""
    if not new:
        return
    triples = {
        fact.id: triple_of(fact.property, fact.subject_id, fact.object_id, fact.value, fact.unit)
        for fact in map(facts.__getitem__, new)
    }
    alike, declared = _alike(set(triples.values())), Ontologies(erasure.base.id).stamps[-1]
    for fact, (proof,) in new.items():
        others = (at for other, _, span in alike[triples[fact]] if other not in new for at in span if at)
        proof.recorded_from = max(declared, *others, *(spans[premise][0] for premise in proof.premises))
    _store_spans(new)


def _store_spans(proofs: dict[int, list[Proof]]) -> None:
    update(Fact, [_stamps(fact, its[0], its[-1]) for fact, its in proofs.items()])


def _stamps(row: int, first: Proof | Violation, last: Proof | Violation) -> dict[str, object]:
    return {"id": row, "recorded_from": first.recorded_from, "recorded_to": last.recorded_to}


def _trim_violations(erasure: Erasure) -> None:
    about = Q(premises__overlap=list(erasure.rewritten)) | Q(contradicts__in=erasure.rewritten)
    violations = list(Violation.objects.filter(about, base=erasure.base))
    spans = _spans(erasure, violations)
    kept = [violation for violation in violations if _cut(violation, spans)]
    erasure.delete(Violation.objects.filter(id__in={one.id for one in violations} - {one.id for one in kept}))
    update(
        Violation,
        [{"premises": one.premises, "contradicts_id": one.contradicts_id} | _stamps(one.id, one, one) for one in kept],
    )
