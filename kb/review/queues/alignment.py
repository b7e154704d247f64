"""Phrases that have no property yet, and the rules that the model proposed."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet, Subquery
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from kb.alignment.candidates import Candidate, fitting, shortlist
from kb.alignment.rules import answer_proposal, open_proposals
from kb.alignment.signatures import bindings_of, examples_of, statements_of, target_words
from kb.ledger.write import Actor
from kb.models import Base, ProposedRule, Signature, Statement
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.review.cards import Answer, Card, Choice, Exhibit, Field, Proposal, Quote, Sentence
from kb.review.queue import Queue

_SHOWN, _OFFERED = 2, 3
# With more statements than this, a rule is previewed only on request.
_CHEAP = 20


class Phrases(Queue[Signature]):
    name, tab = "phrases", "alignment"
    title = _("Phrases")
    purpose = _("What a document says in words that match no property waits here, and is no fact until they do.")
    searched = ("phrase",)

    def waiting(self, base: Base) -> QuerySet[Signature]:
        return base.signatures.filter(
            ~Exists(bindings_of(base).filter(signature=OuterRef("pk"))),
            Exists(statements_of(base).filter(signature=OuterRef("pk"), property="")),
        )

    def ranked(self, rows: QuerySet[Signature]) -> QuerySet[Signature]:
        return rows.order_by(_statements("pk", property="").desc(), "id")

    def cards(self, base: Base, rows: Sequence[Signature]) -> list[Card]:
        examples, counts = examples_of(rows, any_property=False), _counts(base, rows, property="")
        return [_phrase(row, examples[row.id], counts.get(row.id, 0), ontology_of(base)) for row in rows]


class Rules(Queue[ProposedRule]):
    name, tab = "rules", "alignment"
    title = _("Proposed rules")
    purpose = _("When the model finds that a phrase always implies another fact, its rule waits here for approval.")
    base_field = "signature__base"
    searched = ("signature__phrase",)
    property_field = "property"

    def waiting(self, base: Base) -> QuerySet[ProposedRule]:
        return open_proposals(base)

    def ranked(self, rows: QuerySet[ProposedRule]) -> QuerySet[ProposedRule]:
        return rows.order_by(_statements("signature").desc(), "id")

    def cards(self, base: Base, rows: Sequence[ProposedRule]) -> list[Card]:
        signatures = [row.signature for row in rows]
        examples, counts = examples_of(set(signatures), any_property=True), _counts(base, signatures)
        ontology = ontology_of(base)
        return [_rule(row, examples[row.signature_id], counts.get(row.signature_id, 0), ontology) for row in rows]

    def answer(self, base: Base, actor: Actor, row: ProposedRule, answer: Answer) -> None:
        answer_proposal(base, actor, row.id, approve=answer.choice.name == "approve", why=answer.why)

    def reopen(self, base: Base, key: str) -> None:
        ProposedRule.objects.filter(signature__base=base, id=key).update(approval=None, declined=False)


def exhibits_of(examples: Sequence[Statement]) -> list[Exhibit]:
    return [
        Exhibit(
            Sentence(each.subject.name, each.phrase, target_words(each), each.valid_from, each.valid_to),
            _("For example"),
            [Quote(each.quote, each.version_id, each.quote_start, each.quote_end, each.id)],
        )
        for each in examples[:_SHOWN]
    ]


def reach(statements: int) -> str:
    return ngettext(
        "Your answer holds for %(count)d statement now, and for all like it later.",
        "Your answer holds for %(count)d statements now, and for all like them later.",
        statements,
    ) % {"count": statements}


def _statements(signature: str, **only: Any) -> Subquery:
    found = Statement.objects.filter(signature=OuterRef(signature), **only)
    return Subquery(found.values("signature").annotate(count=Count("*")).values("count"))


def _counts(base: Base, signatures: Sequence[Signature], **only: Any) -> dict[int, int]:
    found = statements_of(base).filter(signature__in=signatures, **only)
    return dict(found.values_list("signature").annotate(Count("claim", distinct=True)))


def _reading(candidate: Candidate, examples: Sequence[Statement]) -> str:
    """The first example, as it would then read."""
    ends = [Truncator(end).chars(40) for each in examples[:1] for end in (each.subject.name, target_words(each))]
    subject, target = (ends[::-1] if candidate.reversed else ends) or ("…", "…")
    return f"{subject} · {candidate.declared.shown_title} · {'…' if candidate.reads else target}"


def _phrase(signature: Signature, examples: Sequence[Statement], count: int, ontology: Ontology) -> Card:
    binding, costly = {"kind": "bind", "signature": signature.id}, count > _CHEAP
    likeliest = shortlist(signature, examples, fitting(signature, examples, ontology))[:_OFFERED]
    choices = [
        Choice(
            f"bind:{each.code}",
            _("%(property)s, the other way round") % {"property": each.declared.shown_title}
            if each.reversed
            else each.declared.shown_title,
            str(number),
            _reading(each, examples),
            binding | {"property": each.declared.key, "reversed": each.reversed},
            costly=costly,
        )
        for number, each in enumerate(likeliest, 1)
    ]
    usable = {
        key: declared.shown_title
        for key, declared in sorted(ontology.properties.items(), key=lambda item: item[1].shown_title)
        if (declared.datatype in (None, "text") if signature.object_class else declared.datatype)
    }
    fields = [Field("property", _("Property"), "one", options=usable)]
    if signature.object_class:
        directions = {"false": _("As written"), "true": _("The other way round")}
        fields.append(Field("reversed", _("Direction"), "one", "false", directions, required=False))
    choices += [
        Choice("bind", _("Another property"), "o", "", binding, fields, costly=costly),
        Choice("none", _("No property"), "n", _("It gives no fact."), binding | {"property": None}, costly=costly),
    ]
    question = _("What does “%(phrase)s” mean?") % {"phrase": Truncator(signature.phrase).chars(100)}
    return Card(str(signature.id), question, exhibits_of(examples), choices, reach(count))


def _rule(rule: ProposedRule, examples: Sequence[Statement], count: int, ontology: Ontology) -> Card:
    candidate = Candidate(ontology.properties[rule.property], rule.reversed, rule.reads)
    shape = {"signature": rule.signature_id, "property": rule.property, "reversed": rule.reversed, "reads": rule.reads}
    words = {"phrase": Truncator(rule.signature.phrase).chars(100), "property": candidate.declared.shown_title}
    later = _("The model will read the missing end in each wording.") if rule.reads else ""
    return Card(
        str(rule.id),
        _("Does “%(phrase)s” always imply “%(property)s”?") % words,
        exhibits_of(examples),
        [
            Choice("approve", _("Yes, always"), "y", later, {"kind": "imply", **shape}, costly=count > _CHEAP),
            Choice("decline", _("No"), "n", _("It will not be proposed again.")),
        ],
        reach(count),
        Proposal(
            _("The model"),
            _reading(candidate, examples),
            held=_("A rule adds facts that no document states, so only a person approves one."),
            choice="approve",
        ),
    )
