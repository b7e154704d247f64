"""Has a document read by the product's own path, and accounts for what that took."""

import time
from collections.abc import Callable, Sequence

from django.db.models import Count, Sum
from pydantic import BaseModel

from bench.api import BaseApi
from bench.results import share
from kb.documents.intake import add_file
from kb.jobs import finish
from kb.llm import config
from kb.models import ModelCall, Reading
from kb.reading import jobs

Say = Callable[[str], None]

NOTE_WORDS = 150
_POLL_SECONDS = 0.1


class Read(BaseModel):
    document: int
    date: str
    state: str
    error: str
    words: int
    seconds: float
    # From the account, since a running worker may use another model than this process would.
    models: list[str]
    requests: int
    # None unless the endpoint reported them.
    prompt_tokens: int | None
    cached_tokens: int | None


class Cost(BaseModel):
    documents: int
    failed: int
    words: int
    seconds_per_document: float | None
    seconds_per_150_words: float | None
    requests_per_document: float | None
    prompt_tokens_per_document: float | None
    cached_tokens_per_document: float | None


def start_model(say: Say) -> None:
    """Fetching and loading the local model is not the first document's time, and a bad setting stops the run."""
    config.endpoint(lambda activity: say(activity) if activity else None)


def read_file(api: BaseApi, name: str, text: str, date: str | None = None) -> Read:
    started = time.monotonic()
    version = add_file(api.base, api.actor, name, text.encode(), date=date).version
    reading = jobs.finish(version.reading.id)
    seconds = time.monotonic() - started
    calls = ModelCall.objects.filter(version=version)
    totals = calls.aggregate(requests=Count("id"), prompt=Sum("prompt_tokens"), cached=Sum("cached_tokens"))
    all_reported = not calls.filter(answered=True, prompt_tokens=None).exists()
    return Read(
        document=version.document_id,
        date=version.date,
        state=reading.state,
        error=reading.error,
        words=len(version.text.split()),
        seconds=seconds,
        models=sorted(set(calls.values_list("model", flat=True))),
        requests=totals["requests"],
        prompt_tokens=totals["prompt"] if all_reported else None,
        cached_tokens=totals["cached"] if all_reported else None,
    )


def stamp_when_idle(api: BaseApi) -> str:
    finish(api.base)
    while not (status := api.call("GET", "status"))["idle"]:
        time.sleep(_POLL_SECONDS)
    return str(status["now"])


def models_of(reads: Sequence[Read]) -> str:
    return ", ".join(sorted({model for read in reads for model in read.models})) or "none"


def cost_of(reads: Sequence[Read]) -> Cost:
    def mean(counts: list[int | None]) -> float | None:
        reported = [count for count in counts if count is not None]
        return share(sum(reported), len(reported))

    seconds, words = sum(read.seconds for read in reads), sum(read.words for read in reads)
    return Cost(
        documents=len(reads),
        failed=sum(read.state == Reading.State.FAILED for read in reads),
        words=words,
        seconds_per_document=share(seconds, len(reads)),
        seconds_per_150_words=share(seconds * NOTE_WORDS, words),
        requests_per_document=mean([read.requests for read in reads]),
        prompt_tokens_per_document=mean([read.prompt_tokens for read in reads]),
        cached_tokens_per_document=mean([read.cached_tokens for read in reads]),
    )


def read_line(name: str, read: Read) -> str:
    line = f"{name}: {read.words} words, {read.seconds:.1f} s, {read.requests} requests"
    return f"{line}. FAILED: {read.error}" if read.state == Reading.State.FAILED else line


def cost_lines(cost: Cost) -> list[str]:
    def figure(value: float | None, decimals: int) -> str:
        return "not reported" if value is None else f"{value:,.{decimals}f}"

    return [
        f"documents      {cost.documents} of {cost.words:,} words in all, {cost.failed} failed",
        f"seconds        {figure(cost.seconds_per_document, 1)} a document, "
        f"{figure(cost.seconds_per_150_words, 1)} per {NOTE_WORDS} words",
        f"requests       {figure(cost.requests_per_document, 1)} a document",
        f"prompt tokens  {figure(cost.prompt_tokens_per_document, 0)} a document "
        f"(cached: {figure(cost.cached_tokens_per_document, 0)})",
    ]
