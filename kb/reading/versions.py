"""Reads one version under a lease: chunk by chunk, keeping each result, and then into the ledger."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from kb import timewords
from kb.documents.chunks import Chunk, chunks
from kb.documents.versions import record_reading
from kb.errors import Invalid
from kb.ledger.drafts import MentionDraft
from kb.ledger.write import lock_base
from kb.llm.client import Model
from kb.llm.errors import BadReply, OverBudget, TimedOut
from kb.llm.usage import require_budget
from kb.models import ChunkResult, Drop, Reading, Version
from kb.models.spelled import spelled_once
from kb.ontology.schema import Ontology
from kb.ontology.store import ontology_of
from kb.periods import optional_period
from kb.reading import leases, pipeline
from kb.reading.flights import Flights
from kb.reading.results import ChunkReading, Context, context_for
from kb.reading.sharing import let_go_of_the_database, turn_to_land

# One bad chunk does not stop the others. This many in a row mean that the fault is not the chunks'.
MOST_FAULTS_IN_A_ROW = 3
# After this long, a document lets those that are waiting go first.
TURN_SECONDS = 120

Ask = Callable[[Model], ChunkReading]
Results = list[tuple[Chunk, ChunkReading]]


class SetAside(Exception):
    """Through no fault: its turn is over, or it was deleted, superseded or given another date in mid-reading."""


def read_version(lease: leases.Lease, changed: Callable[[], None]) -> None:
    """`changed` is called whenever the reading's progress has."""

    def update(**fields: Any) -> None:
        lease.update(**fields)
        changed()

    reading = next(iter(_readings(lease.reading_id)), None)
    if reading is None:
        raise leases.Lost
    results = _read_chunks(reading, update)
    with turn_to_land(reading.base_id), transaction.atomic():
        # The ledger's lock, taken early so that no deletion or correction comes between the check and the write.
        lock_base(reading.base_id)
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
    _Reader(reading, model, known, update).read(pieces, partial(_ask, ontology, context))
    return [(chunk, known[digest]) for chunk, digest in pieces]


def _ask(ontology: Ontology, context: Context, chunk: Chunk, names: list[MentionDraft]) -> Ask:
    return lambda model: pipeline.read_chunk(model, ontology, chunk, replace(context, names=names))


class _Reader:
    """Fills `known`. Each chunk is told the names in those before it that have been read by then."""

    def __init__(
        self, reading: Reading, model: Model, known: dict[str, ChunkReading], update: Callable[..., None]
    ) -> None:
        self._reading, self._model, self._known, self._update = reading, model, known, update
        self._flights = Flights[str, ChunkReading](let_go_of_the_database)
        self._names: dict[MentionDraft, None] = {}
        self._places: dict[str, list[int]] = defaultdict(list)
        self._total = self._done = self._faults_in_a_row = 0
        self._has_read = False
        self._faults: list[BadReply | TimedOut] = []
        self._fatal: Exception | None = None

    def read(self, pieces: list[tuple[Chunk, str]], ask: Callable[[Chunk, list[MentionDraft]], Ask]) -> None:
        for number, (_, digest) in enumerate(pieces, 1):
            self._places[digest].append(number)
        self._total, self._done = len(pieces), sum(digest in self._known for _, digest in pieces)
        self._update(chunks_total=self._total, chunks_done=self._done)
        try:
            self._send({digest: chunk for chunk, digest in pieces}, ask)
        except (SetAside, OverBudget) as error:
            self._fatal = error
        # What is under way has been paid for.
        self._land(wait=True)
        if fault := self._fatal or next(iter(self._faults), None):
            raise fault

    def _send(self, chunks: dict[str, Chunk], ask: Callable[[Chunk, list[MentionDraft]], Ask]) -> None:
        turn_ends = monotonic() + TURN_SECONDS
        for digest, chunk in chunks.items():
            if digest in self._known:
                self._names.update(dict.fromkeys(self._known[digest].names))
                continue
            if self._fatal or self._faults_in_a_row >= MOST_FAULTS_IN_A_ROW:
                return
            if self._has_read and not self._faults and monotonic() > turn_ends and leases.due().exists():
                raise SetAside
            _require_current(self._reading)
            require_budget(self._reading.base)
            # The first goes alone: it names the parties, and shows that the endpoint works.
            self._flights.send(digest, self._model, ask(chunk, list(self._names)), alone=not self._has_read)
            self._land()

    def _land(self, wait: bool = False) -> None:
        for landed in self._flights.landed(wait):
            outcome, places = landed.outcome, self._places[landed.key]
            if isinstance(outcome, BadReply | TimedOut):
                self._faults.append(type(outcome)(f"Chunk {places[0]} of {self._total}: {outcome}"))
                self._faults_in_a_row += 1
            elif isinstance(outcome, Exception):
                self._fatal = self._fatal or outcome
            else:
                self._keep(landed.key, outcome)
                self._done += len(places)
                self._update(chunks_done=self._done, attempts=1, retries=0)

    def _keep(self, digest: str, result: ChunkReading) -> None:
        self._known[digest], self._has_read, self._faults_in_a_row = result, True, 0
        self._names.update(dict.fromkeys(result.names))
        # Kept even if the lease is lost: whoever has it now need not pay again.
        kept = ChunkResult(reading=self._reading, digest=digest, result=result.model_dump(mode="json"))
        ChunkResult.objects.bulk_create([kept], ignore_conflicts=True)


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
    return {digest: ChunkReading.model_validate(result) for digest, result in _stored_results(version.document_id)}


@spelled_once
def _stored_results(document_id: int) -> QuerySet[ChunkResult, tuple[str, Any]]:
    stored = ChunkResult.objects.filter(reading__version__document=document_id, reading__version__counts=True)
    return stored.order_by("id").values_list("digest", "result")


@spelled_once
def _readings(reading_id: int) -> QuerySet[Reading]:
    return Reading.objects.select_related("base", "version__document__base").filter(id=reading_id)


@spelled_once
def _still_wanted(reading_id: int, date: str) -> QuerySet[Reading, int]:
    return leases.wanted().filter(id=reading_id, version__date=date).values_list("id", flat=True)


def _require_current(reading: Reading) -> None:
    if not _still_wanted(reading.id, reading.version.date):
        raise SetAside
