"""Puts the corpus into a new base, wave by wave."""

from pydantic import BaseModel

from bench.api import Api, BaseApi, HttpFailure, Json, target_of
from bench.reading import Read, Say, read_file, read_line, stamp_when_idle
from bench.temporal.sheet import WAVES, Correction, Deletion, Document, Label, Merge, Sheet
from kb.documents.intake import add_text
from kb.inputs import parse
from kb.ledger.drafts import DocumentDraft
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of


class Ingestion(BaseModel):
    """All that is needed to score the base, now or later."""

    base: int
    part: str
    # Whether labelled statements were pushed instead of the prose being read.
    pushed: bool
    uniqueness_declared: bool
    # Whether the governor and the errata agent finished their work in each wave.
    agents: bool = False
    # With --reconcile: the suggestions that were accepted, and those passed over.
    accepted: list[str] = []
    passed_over: list[str] = []
    stamps: dict[int, str] = {}
    document_ids: dict[str, int] = {}
    reads: dict[str, Read] = {}
    # Deletions, corrections and merges that could not be made, each with the reason.
    skipped_steps: list[str] = []


class _NothingToActOn(Exception):
    pass


def ingest(
    client: Api,
    sheets: dict[str, Sheet],
    part: str,
    *,
    push: bool,
    declare: bool,
    reconcile: bool,
    agents: bool,
    say: Say,
) -> Ingestion:
    api = client.new_base(f"Temporal benchmark ({part})", "business", agents)
    axioms = ontology_of(api.base)
    if not declare:
        _withdraw_uniqueness(api)
    run = Ingestion(base=api.id, part=part, pushed=push, uniqueness_declared=declare, agents=agents)
    for wave in WAVES:
        for sheet in sheets.values():
            for document in sheet.documents:
                if document.wave == wave:
                    _add(api, run, sheet, document, say)
        if agents:
            # So that a running worker cannot race the steps below, and change what they find.
            stamp_when_idle(api)
        for sheet in sheets.values():
            steps: list[Deletion | Correction | Merge] = [*sheet.deletions, *sheet.corrections, *sheet.merges]
            for step in steps:
                if step.wave == wave:
                    _take(api, run, sheet, step)
        if reconcile:
            _reconcile(api, run, axioms)
        run.stamps[wave] = stamp_when_idle(api)
    return run


def _withdraw_uniqueness(api: BaseApi) -> None:
    properties = [
        declared.model_dump(mode="json") | {"functional": False, "inverse_functional": False}
        for declared in ontology_of(api.base).properties.values()
    ]
    api.call("POST", "ontology", {"properties": properties})


def _reconcile(api: BaseApi, run: Ingestion, axioms: Ontology) -> None:
    """After each wave, since a later declaration cannot change what the base believed at that wave's stamp."""
    run.passed_over = []
    for offer in api.call("GET", "suggestions")["uniqueness"]:
        kind, key = offer["kind"], offer["property"]
        if is_wanted := getattr(axioms.properties[key], kind):
            api.call("POST", "suggestions", {"kind": kind, "property": key, "answer": "accept"})
        (run.accepted if is_wanted else run.passed_over).append(f"{key} {kind}")


def _add(api: BaseApi, run: Ingestion, sheet: Sheet, document: Document, say: Say) -> None:
    if run.pushed:
        statements = [_statement(sheet, label) for label in document.statements if not label.optional]
        body = {"name": document.name, "text": document.text, "date": document.date, "statements": statements}
        run.document_ids[document.name] = add_text(api.base, api.actor, parse(DocumentDraft, body)).document.id
        return
    read = read_file(api, document.name, document.text, document.date if document.date_given else None)
    run.document_ids[document.name], run.reads[document.name] = read.document, read
    say(f"wave {document.wave}  {read_line(document.name, read)}")


def _statement(sheet: Sheet, label: Label) -> Json:
    subject, property_key, target = label.fact
    target_class = sheet.class_of(target)
    return {
        "subject": {"name": subject, "class": sheet.class_of(subject)},
        "property": property_key,
        **({"object": {"name": target, "class": target_class}} if target_class else {"value": target}),
        "valid_from": label.starts[0] or None,
        "valid_to": label.ends[0] or None,
        "temporary": label.temporary,
        "quote": label.quote,
    }


def _take(api: BaseApi, run: Ingestion, sheet: Sheet, step: Deletion | Correction | Merge) -> None:
    """What a step needs may have been misread. The run goes on, and the questions show the loss."""
    try:
        match step:
            case Deletion():
                api.call("DELETE", f"documents/{run.document_ids[step.document]}")
            case Correction():
                fact = _fact_id(api, sheet, step)
                api.call("POST", "actions", {"kind": "correct", "fact": fact, "valid_from": step.start})
            case Merge():
                entity, into = (_only(api.entity_ids(name), f"entities {name!r}") for name in (step.entity, step.into))
                api.call("POST", "actions", {"kind": "merge", "entity": entity, "into": into})
    except (_NothingToActOn, HttpFailure) as cause:
        run.skipped_steps.append(f"{type(step).__name__.lower()} in wave {step.wave}: {cause}")


def _fact_id(api: BaseApi, sheet: Sheet, step: Correction) -> int:
    subject, property_key, target = step.fact
    facts = api.facts_of(subject, "subject", property_key)
    ids = [fact["id"] for fact in facts if sheet.comparable(target_of(fact)) == sheet.comparable(target)]
    return _only(ids, f"facts {' | '.join(step.fact)!r}")


def _only(ids: list[int], what: str) -> int:
    if len(ids) != 1:
        raise _NothingToActOn(f"the base has {len(ids)} {what}")
    return ids[0]
