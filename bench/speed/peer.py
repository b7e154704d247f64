"""Ratios against the JSON of the script that measures Graphiti."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from bench.results import read_json, share
from bench.speed.notes import ENTITIES
from bench.speed.result import Comparison, Ingested, Result
from kb.errors import Invalid
from kb.inputs import parse


class _Timing(BaseModel):
    p50_ms: float


class _Read(BaseModel):
    facts: int
    entity_api: _Timing
    entity_cypher: _Timing
    hybrid: _Timing
    hybrid_tuned: _Timing


class _Arguments(BaseModel):
    """Those that would make its notes other work than ours."""

    entities: int = Field(ENTITIES, ge=ENTITIES, le=ENTITIES)
    attributes: Literal[False] = False


class Peer(BaseModel):
    versions: dict[str, str]
    arguments: _Arguments = _Arguments()
    ingest: list[Ingested] = []
    reads: list[_Read] = []


def read_peer(path: Path) -> Peer:
    data = read_json(path)
    try:
        return parse(Peer, data)
    except Invalid as error:
        raise Invalid(f"is not the peer's result for the same work ({error})", str(path)) from None


def _cost(work: str, ours: float, peer: float) -> Comparison:
    return Comparison(work=work, ours=ours, peer=peer, ratio=share(peer, ours))


def compare(result: Result, peer: Peer) -> list[Comparison]:
    """Only rows of the same size. Of the peer's two ways to search, its faster one counts."""
    found = []
    for ours in result.ingest:
        for theirs in peer.ingest:
            if ours.documents == theirs.documents and ours.mode in (theirs.mode, "bulk"):
                found += _ingest(ours, theirs)
    for read in result.reads:
        for other in (each for each in peer.reads if each.facts == read.facts):
            for work, timing, theirs_ms in (
                ("one entity at a date, against its API", read.entity, other.entity_api.p50_ms),
                ("the same against a query written in Cypher", read.entity, other.entity_cypher.p50_ms),
                ("the same with its quotes, against its API", read.entity_with_quotes, other.entity_api.p50_ms),
                ("hybrid search with a date", read.hybrid, min(other.hybrid.p50_ms, other.hybrid_tuned.p50_ms)),
            ):
                found.append(_cost(f"{read.facts:,} facts: ms for {work}", timing.p50_ms or 0, theirs_ms))
    return found


def _ingest(ours: Ingested, theirs: Ingested) -> list[Comparison]:
    label = f"notes {ours.documents}, ours {ours.mode}, the peer's {theirs.mode}"
    rates = ours.docs_per_second, theirs.docs_per_second
    return [
        _cost(f"{label}: requests a note", ours.llm_requests_per_doc, theirs.llm_requests_per_doc),
        _cost(f"{label}: prompt tokens a note", ours.prompt_tokens_per_doc, theirs.prompt_tokens_per_doc),
        Comparison(work=f"{label}: notes a second", ours=rates[0], peer=rates[1], ratio=share(*rates)),
        _cost(f"{label}: wrong ends", ours.audit.wrong_ends, theirs.audit.wrong_ends),
        _cost(f"{label}: facts missing or extra", ours.audit.wrong_facts, theirs.audit.wrong_facts),
    ]
