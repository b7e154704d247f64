"""Actions on facts and conflicts. Each only appends: the timeline gives it its effect."""

from typing import Any

from kb.errors import Invalid
from kb.ledger.actions import requests
from kb.ledger.actions.targets import claims_of, evidence_of, live_document, open_conflict, open_fact
from kb.ledger.statements import check_statement, requote, store_statements
from kb.ledger.timeline.claims import OPEN
from kb.ledger.write import Write
from kb.models import Fact
from kb.periods import UNKNOWN, period
from kb.quotes import locate


def _sentence(write: Write, fact: Fact) -> str:
    declared = write.ontology.properties[fact.property]
    return f"{fact.subject.name} · {declared.title} · {fact.object or f'{fact.value} {fact.unit}'.strip()}"


def confirm(write: Write, request: requests.Confirm) -> None:
    fact = open_fact(write, request.fact)
    evidence = evidence_of(fact).exclude(version=None)
    # A later version that still lacks the quote makes the fact stale again.
    versions = sorted(set(evidence.values_list("version__document__current", flat=True)))
    write.log(
        "confirm", f"Confirmed {_sentence(write, fact)}", claims=claims_of(fact), arguments={"versions": versions}
    )
    if not request.quote:
        return
    for statement in evidence.select_related("version__document__current").order_by("-id") if fact.stale else ():
        assert statement.version
        current = statement.version.document.version
        if span := locate(request.quote, current.text):
            requote(write, statement, current, span)
            return
    problem = "it does not occur in the document's current version" if fact.stale else "only a stale fact takes one"
    raise Invalid(problem, "quote")


def reject(write: Write, request: requests.Reject) -> None:
    sentence, claims = _to_retract(write, request.fact, request.document, "document")
    write.log("reject", f"Rejected {sentence}", claims=claims)


def _to_retract(write: Write, fact_id: int, document_id: int | None, where: str) -> tuple[str, list[int]]:
    """The fact in words, and its claims: all of them, or one document's."""
    fact = open_fact(write, fact_id)
    if not document_id:
        return _sentence(write, fact), claims_of(fact)
    document = live_document(write, document_id)
    claims = list(evidence_of(fact).filter(version__document=document).values_list("claim", flat=True))
    if not claims:
        raise Invalid("it is not evidence of that fact", where)
    return f"{_sentence(write, fact)} in {document.version.name}", claims


def correct(write: Write, request: requests.Correct) -> None:
    end = OPEN if request.ongoing else request.valid_to
    _correct(write, "correct", open_fact(write, request.fact), request.valid_from, end)


def close_old(write: Write, request: requests.CloseOld) -> None:
    conflict = open_conflict(write, request.conflict)
    _correct(write, "close_old", conflict.old, None, request.valid_to or conflict.new.opening)


def retime_new(write: Write, request: requests.RetimeNew) -> None:
    _correct(write, "retime_new", open_conflict(write, request.conflict).new, request.valid_from, None)


def _correct(write: Write, kind: str, fact: Fact, start: str | None, end: str | None) -> None:
    declared = write.ontology.properties[fact.property]
    if declared.temporal == "timeless":
        raise Invalid(f"{declared.title} holds on every day, so it has no start or end to set")
    first, last = start or fact.valid_from, end or fact.valid_to
    if first and last and last not in (UNKNOWN, OPEN) and period(last).last < period(first).first:
        raise Invalid(f"the fact would end ({last}) before it starts ({first})", "valid_to" if end else "valid_from")
    arguments: dict[str, Any] = {"valid_from": start, "valid_to": end}
    ending = {OPEN: "has not ended", UNKNOWN: "ended on an unknown date"}.get(end or "", end and f"ends {end}")
    dates = " and ".join(filter(None, (start and f"starts {start}", ending)))
    write.log(kind, f"{_sentence(write, fact)} {dates}", claims=claims_of(fact), arguments=arguments)


def keep_both(write: Write, request: requests.KeepBoth) -> None:
    conflict = open_conflict(write, request.conflict)
    old, new = claims_of(conflict.old), claims_of(conflict.new)
    summary = f"Kept both {_sentence(write, conflict.old)} and {_sentence(write, conflict.new)}"
    write.log("keep_both", summary, claims=old + new, arguments={"old": old, "new": new})


def reject_new(write: Write, request: requests.RejectNew) -> None:
    fact = open_conflict(write, request.conflict).new
    write.log("reject_new", f"Rejected {_sentence(write, fact)}", claims=claims_of(fact))


def assert_claim(write: Write, request: requests.Assert) -> None:
    draft = request.statement
    document = live_document(write, request.document) if request.document else None
    check_statement(draft, write.ontology, "statement")
    relation = write.ontology.properties[draft.property].title if draft.property else draft.phrase
    summary = f"Asserted {draft.subject.name} · {relation} · {draft.object.name if draft.object else draft.value}"
    claims = None
    if request.replaces:
        replaced, claims = _to_retract(write, request.replaces, request.replaces_in, "replaces_in")
        summary += f" in place of {replaced}"
    write.log("assert", summary, document=document, claims=claims)
    store_statements(write, document.version if document else None, [draft], "statement")
