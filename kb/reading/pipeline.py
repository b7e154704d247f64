"""Reads one chunk: a model proposes, code checks."""

from django.conf import settings

from kb.documents.chunks import Chunk
from kb.errors import Invalid
from kb.ledger.drafts import MentionDraft
from kb.llm.client import Model
from kb.ontology.schema import Ontology
from kb.reading import structured
from kb.reading.checks import Checker
from kb.reading.merging import merged, without_predecessors
from kb.reading.questions import proposer
from kb.reading.results import ChunkReading, Context

PROPOSERS = {"structured": structured.propose, "questions": proposer.propose}


def read_chunk(model: Model, ontology: Ontology, chunk: Chunk, context: Context) -> ChunkReading:
    choice = settings.FACTLEDGER_READER or ("questions" if model.is_local else "structured")
    if choice not in PROPOSERS:
        raise Invalid(f"must be {' or '.join(PROPOSERS)}, not {choice!r}", "FACTLEDGER_READER")
    if not _has_letter_case(chunk.text):
        choice = "structured"
    proposed = PROPOSERS[choice](model, ontology, chunk.text, context)
    checker = Checker(chunk.text, context, ontology)
    statements = merged([each for proposal in proposed.proposals if (each := checker.check(proposal))], chunk.text)
    statements, replaced = without_predecessors(statements, ontology, context.date)
    names: dict[tuple[str, str], MentionDraft] = {}
    for name in (*proposed.names, *(end for each in statements for end in (each.subject, each.object) if end)):
        names.setdefault((name.name, name.class_key), name)
    return ChunkReading(
        statements=statements, drops=proposed.drops + checker.drops + replaced, names=list(names.values())
    )


def _has_letter_case(text: str) -> bool:
    """The closed questions find names by their capitals."""
    return text != text.lower() and text != text.upper()
