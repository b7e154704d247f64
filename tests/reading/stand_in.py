"""A reader that takes one request a chunk: prompts and checks have their own tests."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from kb.documents.versions import post_document
from kb.ledger.drafts import DocumentDraft, ReadStatement
from kb.models import Reading, Statement
from kb.reading import jobs, pipeline, tasks
from kb.reading.results import ChunkReading, Dropped

SCHEMA = {"type": "object", "required": ["people"]}
FILLER = "The rest of this section concerns the car park. " * 30


def section(person, extra=""):
    return f"# Staff\n\n{person} works at Calder.{extra} {FILLER}\n\n"


def sections(count):
    return "".join(section(f"Person{number}") for number in range(1, count + 1))


def read_chunk(model, ontology, chunk, context):
    question = f"Known: {[known.name for known in context.names]}\n{chunk.text}"
    people = model.structured("read", [{"role": "user", "content": question}], SCHEMA, 100)["people"]
    statements = [
        ReadStatement(
            subject={"name": person, "class": "person"},
            phrase="works at",
            object={"name": "Calder", "class": "organization"},
            quote=f"{person} works at Calder.",
            quote_start=chunk.text.index(person),
        )
        for person in people
        if person in chunk.text
    ]
    drops = [Dropped(reason="name_not_found", detail=person) for person in people if person not in chunk.text]
    return ChunkReading(statements=statements, drops=drops, names=[statement.subject for statement in statements])


def honest(request):
    return {"people": re.findall(r"(\w+) works at", request.text)}


@pytest.fixture(autouse=True)
def reader(endpoint, monkeypatch, settings):
    settings.FACTLEDGER_REQUESTS_IN_FLIGHT = 1
    monkeypatch.setattr(pipeline, "read_chunk", read_chunk)
    endpoint.default = honest


@pytest.fixture
def post(base, actor):
    def post(text, name="memo", date=None):
        return post_document(base, actor, DocumentDraft(name=name, text=text, date=date)).version.reading

    return post


@pytest.fixture
def sent(monkeypatch):
    """The messages that tasks send."""
    messages = []
    monkeypatch.setattr(tasks.read, "delay", lambda *args: messages.append(args))
    return messages


def read(reading):
    jobs.read(reading.id)
    return Reading.objects.get(id=reading.id)


def make_due(reading):
    Reading.objects.filter(id=reading.id).update(due_at=timezone.now() - timedelta(seconds=1))


def people_in(reading):
    return list(
        Statement.objects.filter(version=reading.version).order_by("id").values_list("subject__name", flat=True)
    )


def asked_about(requests):
    return [person for request in requests for person in honest(request)["people"]]


def after_first_chunk(monkeypatch, happen):
    happenings = [happen]

    def interrupted(*args):
        result = read_chunk(*args)
        while happenings:
            happenings.pop()()
        return result

    monkeypatch.setattr(pipeline, "read_chunk", interrupted)
