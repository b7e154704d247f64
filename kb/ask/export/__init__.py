"""Facts as a file, streamed. Every batch reads the same moment, so writes meanwhile change nothing."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from pydantic_core import to_json

from kb.ask.export import table
from kb.ledger.describe import FactView, describe_facts
from kb.models import Base, Fact

Format = Literal["csv", "jsonl", "ttl"]
MEDIA_TYPES: dict[Format, str] = {"csv": "text/csv", "jsonl": "application/jsonl", "ttl": "text/turtle"}
FACTS_AT_ONCE = 1000


def export(base: Base, facts: QuerySet[Fact], moment: datetime, format: Format) -> Iterator[bytes]:
    if format == "csv":
        return table.write(_batches(facts, moment, quotes=1))
    batches = _batches(facts, moment, quotes=None)
    if format == "ttl":
        # rdflib is slow to import.
        from kb.ask.export import turtle

        return turtle.write(base, moment, batches)
    return (b"".join(to_json(fact) + b"\n" for fact in batch) for batch in batches)


def download(base: Base, facts: QuerySet[Fact], moment: datetime, format: Format) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, f"facts-{base.id}-{moment:%Y%m%dT%H%M%SZ}.{format}")
    return StreamingHttpResponse(
        export(base, facts, moment, format),
        content_type=f"{MEDIA_TYPES[format]}; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def _batches(facts: QuerySet[Fact], moment: datetime, quotes: int | None) -> Iterator[list[FactView]]:
    after = 0
    while batch := list(facts.filter(id__gt=after).order_by("id")[:FACTS_AT_ONCE]):
        yield describe_facts(batch, moment, quotes)
        after = batch[-1].id
