"""The errata tab of the Review page: what is held for a person, and what the agent applied."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from errata import applying, causes
from errata.models import Kind, Outcome, Verdict
from errata.verdicts import open_evidence, waiting_verdicts
from governance.answers import answer_again
from kb.admin.remarks import remark
from kb.ledger.describe import FactView, describe_facts
from kb.ledger.write import Actor
from kb.models import Base, Fact, Ruling
from kb.ontology.schema import Ontology
from kb.ontology.starter_words import claim_words
from kb.ontology.store import ontology_of
from kb.review.cards import Answer, Card, Choice, Exhibit, Proposal, Quote, Sentence
from kb.review.queue import Queue
from kb.review.weights import days_held
from kb.wording import value_words

_QUESTIONS = {
    Kind.RETRACT: _("Should this be retracted from what “%(document)s” says?"),
    Kind.REVISE: _("Should this reading of “%(document)s” be revised?"),
    Kind.ADD: _("Does “%(document)s” also say this?"),
}
_SUMMARIES = {
    Kind.RETRACT: _("Retract %(old)s"),
    Kind.REVISE: _("Replace %(old)s with %(new)s"),
    Kind.ADD: _("Add %(new)s"),
}
_MEANINGS = {
    Kind.RETRACT: _("This document no longer supports the fact. Other documents still may."),
    Kind.REVISE: _("The new fact takes the old one's dates."),
    Kind.ADD: _("It is added, with this quote as its evidence."),
}


class _Verdicts(Queue[Verdict]):
    tab = "errata"
    searched = ("old", "new", "version__name")
    property_field = "property"
    kind_field = "kind"
    kinds = {kind.value: kind.label for kind in _QUESTIONS}

    def _shown(self, rows: QuerySet[Verdict]) -> QuerySet[Verdict]:
        return rows.select_related("version", "fact").defer("version__text")


class Held(_Verdicts):
    name = "errata"
    title = _("Held for you")
    purpose = _(
        "The errata agent rereads each document against its facts. Changes that it may not make alone wait here."
    )

    def waiting(self, base: Base) -> QuerySet[Verdict]:
        return self._shown(waiting_verdicts(base))

    def ranked(self, rows: QuerySet[Verdict]) -> QuerySet[Verdict]:
        return rows.order_by(days_held("fact__").desc(), "id")

    def cards(self, base: Base, rows: Sequence[Verdict]) -> list[Card]:
        claims = [claim for row in rows for claim in row.claims]
        links = open_evidence().filter(statement__claim__in=claims, statement__base=base).order_by("-fact_id")
        facts = dict(links.values_list("statement__claim", "fact_id"))
        views = {view["id"]: view for view in describe_facts(Fact.objects.filter(id__in=facts.values()), base.head)}
        cards = []
        for row in rows:
            fact = next((facts[claim] for claim in row.claims if claim in facts), None)
            choices = [Choice("reject", _("Leave it as it is"), "n")]
            if fact or not row.claims:
                label = Kind(row.kind).label
                choices.insert(0, Choice("apply", label, "y", _MEANINGS[Kind(row.kind)], applying.body_for(row, fact)))
            question = _QUESTIONS[Kind(row.kind)] % {"document": row.version.name}
            cards.append(_card(row, question, views[fact] if fact else None, choices, ontology_of(base)))
        return cards

    def answer(self, base: Base, actor: Actor, row: Verdict, answer: Answer) -> None:
        applying.answer(base, actor, row.id, answer.choice.name, answer.why)

    def reopen(self, base: Base, key: str) -> None:
        Verdict.objects.filter(base=base, id=key).update(action=None, agreed=None, answered_by=None, answered_at=None)

    def restore(self, base: Base, ruling: Ruling) -> None:
        answer_again(Verdict.objects.all(), ruling, ruling.action_id, agrees=True)


class Applied(_Verdicts):
    name = "errata_applied"
    title = _("Applied by the agent")
    purpose = _("What the errata agent has retracted, revised or added by itself is listed here, and can be reverted.")
    waits = False

    def waiting(self, base: Base) -> QuerySet[Verdict]:
        changes = Verdict.objects.filter(base=base).exclude(kind=Kind.KEEP)
        return self._shown(changes.filter(outcome=Outcome.APPLIED, action__active=True))

    def ranked(self, rows: QuerySet[Verdict]) -> QuerySet[Verdict]:
        return rows.order_by("-id")

    def cards(self, base: Base, rows: Sequence[Verdict]) -> list[Card]:
        views = {view["id"]: view for view in describe_facts({row.fact for row in rows if row.fact}, base.head)}
        return [
            _card(
                row,
                _("Was the errata agent right about “%(document)s”?") % {"document": row.version.name},
                views.get(row.fact_id or 0),
                [Choice("revert", _("Revert"), "r", "", {"kind": "revert", "action": row.action_id})],
                ontology_of(base),
            )
            for row in rows
        ]


def _card(row: Verdict, question: str, fact: FactView | None, choices: list[Choice], ontology: Ontology) -> Card:
    quote = Quote(row.quote, row.version_id, row.quote_start, row.quote_end)
    exhibits = []
    if fact:
        notes = [causes.FLAGS[flag] for flag in row.flags]
        if fact["evidence_count"] > len(row.claims) and row.outcome == Outcome.HELD:
            notes.append(_("It has other evidence, which stays."))
        own = [
            Quote(each["quote"], each["version"], each["start"], each["end"], each["statement"])
            for each in fact["evidence"]
            if each["document"] and each["document"]["id"] == row.document_id
        ]
        # A retraction has no exhibit of its own for the agent's quote.
        cited = [] if row.statement or any(each.words == row.quote for each in own) else [quote]
        exhibits.append(Exhibit(fact, _("As it was read"), own + cited, notes))
    if new := row.statement:
        declared = ontology.properties.get(new["property"])
        target = new["object"]["name"] if new["object"] else value_words(new["value"], new["unit"] or "", declared)
        verb = declared.shown_title if declared else new["property"]
        claim = Sentence(new["subject"]["name"], verb, target, new["valid_from"] or "", new["valid_to"] or "")
        exhibits.append(Exhibit(claim, _("As the agent reads it"), [quote]))
    summary = _SUMMARIES[Kind(row.kind)] % {"old": claim_words(row.old), "new": claim_words(row.new)}
    held = causes.explain(row.causes)
    proposal = Proposal(_("Errata agent"), summary, remark(row.reason), held, choice="apply" if held else "")
    return Card(str(row.pk), question, exhibits, choices, proposal=proposal)
