"""One run over one document: flag, ask, check, ask again, and put what is left through the gate."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, cast

from django.db.models import F, QuerySet
from django.utils import timezone

from errata import causes, protocol, second
from errata.account import charge
from errata.applying import present_body
from errata.checks import Change, Checks, Refusal
from errata.closed import ClosedQuestions
from errata.flags import Item, unreviewed
from errata.models import Account, Kind, Outcome, Verdict
from errata.opinions import Opinion, Opinions
from errata.wording import sentence
from governance.answers import locked
from governance.gate import Hold
from governance.gate.impact import act_unless_held
from kb.agents import MOST_FAILURES
from kb.errors import Changed, Invalid, NotFound
from kb.ledger.sql import insert
from kb.ledger.write import Actor
from kb.llm.client import Model
from kb.llm.errors import BadReply, ModelError, TooLong
from kb.llm.local.weights import Report
from kb.models import Base, Document
from kb.models.spelled import spelled_once
from kb.ontology.store import ontology_of
from kb.reading.flights import Flights
from kb.switches import ERRATA
from kb.timewords import DateOrder

MOST_FACTS = 2 * protocol.BATCH
_LONGEST_WORDS = 1000

# It yields each question for the model, and is sent the answer or thrown the error.
Asking = Generator[tuple[Model, Callable[[Model], Any]], Any, None]


def review(account_ids: Sequence[int], report: Report | None = None) -> None:
    """The documents' requests are under way together, and a fault is raised when all have ended.

    An unreadable reply raises BadReply, until its document has had its tries. The endpoint's other faults are raised
    only when no document got through: until then, those that met one stay due for the next round.
    """
    flights, faults, reviewed = Flights[Asking, Any](), list[Exception](), list[Asking]()

    def advance(asking: Asking, outcome: Any = None) -> None:
        try:
            model, question = asking.throw(outcome) if isinstance(outcome, Exception) else asking.send(outcome)
            flights.send(asking, model, question, alone=len(account_ids) == 1)
        except StopIteration:
            reviewed.append(asking)
        except Exception as error:
            faults.append(error)

    for account_id in account_ids:
        advance(_review(account_id, report))
    for landed in flights.landed(wait=True):
        advance(landed.key, landed.outcome)
    if reviewed:
        faults = [fault for fault in faults if isinstance(fault, BadReply) or not isinstance(fault, ModelError)]
    if faults:
        raise min(faults, key=lambda fault: isinstance(fault, BadReply))


def _review(account_id: int, report: Report | None) -> Asking:
    account = next(iter(_accounts(account_id)), None)
    if not account:
        return
    run = Run(account, report)
    items, waiting = unreviewed(run.version, run.ontology, MOST_FACTS)
    if not items:
        Account.objects.filter(id=account.id).update(due=False, error="")
        return
    try:
        yield from run.ask(items)
        run.record(waiting)
    finally:
        charge(account)
    if run.fault and account.failures + 1 < MOST_FAILURES:
        raise run.fault


@spelled_once
def _accounts(account_id: int) -> QuerySet[Account]:
    return Account.objects.select_related("base", "document__current").filter(id=account_id)


@spelled_once
def _standing(document_id: int) -> QuerySet[Document, tuple[Any, ...]]:
    document = Document.objects.filter(id=document_id)
    return document.values_list("current", "base__errata", "base__ontology_tag", "base__purged_at")


def _cells(verdict: Verdict) -> dict[str, Any]:
    return {name: cell for name, cell in vars(verdict).items() if name not in ("_state", "id", "at")}


class Run:
    def __init__(self, account: Account, report: Report | None) -> None:
        self.account, self.base, self.version = account, account.base, account.document.version
        self.version.document = account.document
        self.ontology = ontology_of(self.base)
        self.model = Model(self.base, self.version, report)
        self.closed = ClosedQuestions(self.model, self.version, self.ontology) if self.model.is_local else None
        self.verdicts: list[Verdict] = []
        self.malformed = 0
        self.fault: BadReply | None = None

    def ask(self, items: Sequence[Item]) -> Asking:
        """An unreadable reply leaves its batch, and any after it, unreviewed. An earlier batch stands."""
        checks = Checks(self.version, self.ontology, cast(DateOrder, self.base.date_order))
        changes: dict[Change, Verdict] = {}
        for start in range(0, len(items), protocol.BATCH):
            try:
                opinions = yield self.model, partial(self._first_vote, items[start : start + protocol.BATCH])
            except (BadReply, TooLong) as error:
                self.fault = BadReply(str(error))
                break
            self.malformed += opinions.malformed
            for opinion in opinions.given:
                self.verdicts.append(verdict := self._verdict(opinion))
                if verdict.kind != Kind.KEEP and (change := self._check(checks, opinion, verdict)):
                    changes[change] = verdict
        agreed: Sequence[Change] = ()
        with suppress(BadReply, TooLong):
            agreed = (yield self.model, partial(self._second_vote, list(changes))) if changes else ()
        for change, verdict in changes.items():
            verdict.outcome, verdict.causes = (
                (Outcome.APPLIED, []) if change in agreed else (Outcome.HELD, [causes.NOT_SECONDED])
            )

    def record(self, waiting: int) -> None:
        """All or nothing. After a purge, or a change of the switch, ontology or text, the document stays due."""
        with locked(Base(id=self.base.id)):
            as_asked = (self.version.id, True, self.base.ontology_tag, self.base.purged_at)
            if _standing(self.version.document_id) != [as_asked]:
                return
            # What is retracted goes first, so that it is no rival of what is written.
            for verdict in sorted(self.verdicts, key=lambda each: Kind.values.index(each.kind)):
                if verdict.outcome == Outcome.APPLIED:
                    self._apply(verdict)
            insert(Verdict, map(_cells, self.verdicts), at=timezone.now())
            flagged = [bool(verdict.flags) for verdict in self.verdicts if verdict.claims]
            Account.objects.filter(id=self.account.id).update(
                due=len(flagged) < waiting,
                failures=F("failures") + 1 if self.fault else 0,
                error=str(self.fault or ""),
                flagged=F("flagged") + flagged.count(True),
                sampled=F("sampled") + flagged.count(False),
                malformed=F("malformed") + self.malformed,
            )

    def _first_vote(self, items: Sequence[Item], model: Model) -> Opinions:
        return self.closed.ask(items) if self.closed else protocol.ask(model, self.version, self.ontology, items)

    def _second_vote(self, changes: Sequence[Change], model: Model) -> Sequence[Change]:
        if self.closed:
            return self.closed.seconded(changes)
        return second.seconded(model, self.version, self.ontology, changes)

    def _verdict(self, opinion: Opinion) -> Verdict:
        row, item = opinion.row, opinion.item
        verdict = Verdict(
            base=self.base,
            document_id=self.version.document_id,
            version=self.version,
            kind=row.verdict,
            outcome=Outcome.KEPT,
            reason=(row.reason or "")[:_LONGEST_WORDS],
            model=self.model.name,
        )
        if item:
            verdict.fact_id, verdict.claims, verdict.flags = item.fact, item.claims, list(item.flags)
            verdict.old, verdict.property = sentence(item.said, self.ontology), item.said.property
            verdict.aliases = [end for end in (item.said.subject_id, item.said.object_id) if end]
        return verdict

    def _check(self, checks: Checks, opinion: Opinion, verdict: Verdict) -> Change | None:
        row, span = opinion.row, checks.find(opinion)
        verdict.quote = self.version.text[slice(*span)] if span else (row.quote or "")[:_LONGEST_WORDS]
        verdict.quote_start, verdict.quote_end = span or (None, None)
        try:
            change = checks.change(opinion, span)
        except Refusal as refusal:
            verdict.outcome, verdict.causes = Outcome.REFUSED, [refusal.cause]
            if verdict.kind != Kind.RETRACT:
                verdict.new = " · ".join(str(part or "…") for part in (row.subject, row.property, row.object))
                verdict.new = verdict.new[:_LONGEST_WORDS]
            return None
        if change.new:
            verdict.new, verdict.statement = sentence(change.new, self.ontology), change.new.model_dump(mode="json")
            verdict.property = verdict.property or change.new.property or ""
            verdict.aliases = list(change.aliases)
        return change

    def _apply(self, verdict: Verdict) -> None:
        try:
            done = act_unless_held(self.base, Actor(agent=ERRATA), present_body(verdict, overrules_people=False))
        except (Changed, NotFound):
            verdict.outcome, verdict.causes = Outcome.REFUSED, [causes.CHANGED]
        except Invalid:
            verdict.outcome, verdict.causes = Outcome.REFUSED, ["malformed"]
        else:
            if isinstance(done, Hold):
                verdict.outcome, verdict.causes = Outcome.HELD, list(done.causes)
            else:
                verdict.action = done
