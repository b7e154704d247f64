"""Reads one version under a lease: chunk by chunk, keeping each result, and then into the ledger."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from time import monotonic
from typing import Any

from django.db import transaction

from kb import timewords
from kb.documents.chunks import Chunk, chunks
from kb.documents.versions import record_reading
from kb.errors import Invalid
from kb.ledger.drafts import MentionDraft
from kb.llm.client import Model
from kb.llm.errors import BadReply, TimedOut
from kb.llm.usage import require_budget
from kb.models import Base, ChunkResult, Drop, Reading, Version
from kb.ontology.store import ontology_of
from kb.periods import optional_period
from kb.reading import leases, pipeline
from kb.reading.results import ChunkReading, Context, context_for

# One bad chunk does not stop the others. This many in a row mean that the fault is not the chunks'.
MOST_FAULTS_IN_A_ROW = 3
# After this long, a document lets those that are waiting go first.
TURN_SECONDS = 120

Results = list[tuple[Chunk, ChunkReading]]


class SetAside(Exception):
    """Through no fault: its turn is over, or it was deleted, superseded or given another date in mid-reading."""


def read_version(lease: leases.Lease, changed: Callable[[], None]) -> None:
    """`changed` is called whenever the reading's progress has."""

    def update(**fields: Any) -> None:
        lease.update(**fields)
        changed()

    reading = Reading.objects.select_related("base", "version").get(id=lease.reading_id)
    results = _read_chunks(reading, update)
    with transaction.atomic():
        # The ledger's lock, taken early so that no deletion or correction comes between the check and the write.
        Base.objects.select_for_update(no_key=True).get(id=reading.base_id)
        _require_current(reading)
        lease.release(Reading.State.DONE, error="")
        record_reading(reading.version, [one for chunk, result in results for one in result.placed(chunk.start)])
        drops = (Drop(reading=reading, **drop.model_dump()) for _, result in results for drop in result.drops)
        Drop.objects.bulk_create(drops, batch_size=2000)


def _read_chunks(reading: Reading, update: Callable[..., None]) -> Results:
    base, version = reading.base, reading.version
    model = Model(base, version, report=lambda activity: update(note=activity))
    ontology = ontology_of(base)
    if not ontology.classes:
        raise Invalid("The base has no classes, so nothing in the document could be kept. Declare some, then retry.")
    context = context_for(version.name, version.text, optional_period(version.date), base.date_order)  # type: ignore[arg-type]
    pieces = [(chunk, _digest(chunk, context)) for chunk in chunks(version.text)]
    known = _known_results(version)
    done = sum(digest in known for _, digest in pieces)
    update(chunks_total=len(pieces), chunks_done=done)

    results: Results = []
    names: dict[MentionDraft, None] = {}
    faults: list[BadReply | TimedOut] = []
    faults_in_a_row = 0
    paid_for = set(known)
    turn_ends = monotonic() + TURN_SECONDS
    for number, (chunk, digest) in enumerate(pieces, 1):
        if digest not in known:
            if len(known) > len(paid_for) and not faults and monotonic() > turn_ends and leases.due().exists():
                raise SetAside
            _require_current(reading)
            require_budget(base)
            try:
                known[digest] = pipeline.read_chunk(model, ontology, chunk, replace(context, names=list(names)))
            except (BadReply, TimedOut) as fault:
                faults.append(type(fault)(f"Chunk {number} of {len(pieces)}: {fault}"))
                faults_in_a_row += 1
                if faults_in_a_row == MOST_FAULTS_IN_A_ROW:
                    break
                continue
            faults_in_a_row = 0
            result = known[digest].model_dump(mode="json")
            # Kept even if the lease is lost: whoever has it now need not pay again.
            ChunkResult.objects.get_or_create(reading=reading, digest=digest, defaults={"result": result})
        if digest not in paid_for:
            done += 1
            update(chunks_done=done, attempts=1)
        results.append((chunk, known[digest]))
        names.update(dict.fromkeys(known[digest].names))
    if faults:
        raise faults[0]
    return results


def _digest(chunk: Chunk, context: Context) -> str:
    """A chunk has changed when its text has, or when a time word in it now means another date."""
    dates = []
    for found in timewords.find(chunk.text):
        try:
            dates.append(str(timewords.resolve(found.words, context.date, context.order)))
        except ValueError:
            dates.append("")
    return hashlib.sha256(ascii((chunk.text, dates)).encode()).hexdigest()


def _known_results(version: Version) -> dict[str, ChunkReading]:
    """Not those of deleted versions: deleting a document and adding it again is how to have it read afresh."""
    stored = ChunkResult.objects.filter(
        reading__version__document=version.document_id, reading__version__counts=True
    ).order_by("id")
    return {digest: ChunkReading.model_validate(result) for digest, result in stored.values_list("digest", "result")}


def _require_current(reading: Reading) -> None:
    if not leases.wanted().filter(id=reading.id, version__date=reading.version.date).exists():
        raise SetAside
