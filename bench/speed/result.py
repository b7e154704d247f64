"""What a run is asked for, and what it finds. `ingest` and `reads` use the peer's names for the same figures."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from bench.speed.stopwatch import Timing

Part = Literal["ingest", "reads", "flights", "features"]
Mode = Literal["single", "bulk"]


class Options(BaseModel):
    parts: list[Part]
    docs: list[int]
    modes: list[Mode]
    facts: list[int] | None
    queries: int
    only: list[str]
    limit: float
    delay: float
    profile: bool
    peer: Path | None
    output: Path


class Audit(BaseModel):
    true_facts: int
    missing: int
    duplicated: int
    invented: int = 0
    should_have_ended: int
    left_open: int
    wrong_end_date: int

    @property
    def wrong_facts(self) -> int:
        return self.missing + self.duplicated + self.invented

    @property
    def wrong_ends(self) -> int:
        return self.left_open + self.wrong_end_date


class Ingested(BaseModel):
    mode: Mode
    documents: str
    words_per_doc: int
    llm_requests_per_doc: float
    prompt_tokens_per_doc: int
    embedder_requests_per_doc: float
    docs_per_second: float
    requests_and_chars_per_doc_by_prompt: dict[str, tuple[float, int]]
    audit: Audit
    load_average: float
    processor_ms_per_doc: dict[str, float] = {}
    peak_mb: dict[str, int | None] = {}


class Checked(Timing):
    correct: int


class Read(BaseModel):
    facts: int
    entities: int
    load_seconds: float
    entity: Checked
    entity_with_quotes: Checked
    hybrid: Checked
    not_valid_at_the_date: int
    recall_at_10: float | None
    vector_recall_at_10: float | None

    @property
    def is_wrong(self) -> bool:
        """A search may miss a fact, as its recall says. No read may give a wrong one."""
        exact = (self.entity, self.entity_with_quotes)
        return bool(self.not_valid_at_the_date) or any(read.correct < read.samples for read in exact)


class Flown(BaseModel):
    reply_seconds: float
    setting: int
    most_in_flight_across_documents: int
    most_in_flight_across_chunks: int
    upload_requests: int
    upload_seconds: float
    note_alone_seconds: float
    note_beside_upload_seconds: float
    chat_alone_seconds: float
    chat_beside_upload_seconds: float
    upload_outlasted_them: bool


class Timed(Timing):
    is_flat: bool


class Size(BaseModel):
    facts: int = 0
    statements_a_second: float | None = None
    database_bytes: int = 0
    table_bytes: dict[str, int] = {}
    web_peak_mb: int | None = None
    # Of the benchmark's own process, which runs the worker's tasks and holds the scripted model too.
    tasks_peak_mb: int | None = None
    operations: dict[str, Timed] = {}


class Comparison(BaseModel):
    work: str
    ours: float
    peer: float
    # How many times better ours is. None when ours is 0.
    ratio: float | None


class Result(BaseModel):
    model: str = "scripted"
    cores: int | None = None
    ingest: list[Ingested] = []
    reads: list[Read] = []
    flights: Flown | None = None
    features: dict[int, Size] = {}
    slowdown: dict[str, float] = Field({}, description="The largest size's time over the smallest's.")
    against_peer: list[Comparison] = []
