"""Keys and passwords reach no page, log, export or backup, even from an endpoint that repeats them."""

import json
import logging
import sys

import pytest
from django.test import Client
from django.urls import reverse

from config.reports import Terminal
from config.runtime.backups import back_up
from kb.documents.intake import add_file
from kb.llm import checking, embeddings
from kb.llm.errors import ModelError
from kb.models import Drop, ModelCheck
from kb.reading.jobs import read
from tests.fixtures.databases import unpacked
from tests.safety.table import ADMIN

MARK = "s3cr3t"
STORAGE = {"BACKEND": "a.Store", "OPTIONS": {"secret_key": f"storage/{MARK}+0123456789"}}
ENVIRONMENT = {
    "OPENAI_API_KEY": f"sk-chat-{MARK}-0123456789",
    "FACTLEDGER_EMBEDDING_KEY": f"sk-embedding-{MARK}-0123456789",
    "FACTLEDGER_MODEL_OPTIONS": json.dumps({"gateway": {"api_key": f"gateway-{MARK}-0123456789"}}),
    "FACTLEDGER_STORAGE": json.dumps(STORAGE),
}
ADDRESSES = {
    "DATABASE_URL": f"postgresql://ana:database%21{MARK}@db.invalid/facts",
    "REDIS_URL": f"redis://:broker-{MARK}@broker.invalid/0",
}


@pytest.fixture
def keys(endpoint, monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


def test_what_an_endpoint_repeats_is_kept_nowhere(
    backed_up_database, visitor, scene, keys, endpoint, monkeypatch, caplog, tmp_path
):
    def echo(request):
        return f"{request.headers['authorization']} {request.body.get('gateway')}"

    asking, base, shown = visitor(ADMIN), scene.base, []
    monkeypatch.setenv("FACTLEDGER_EMBEDDING_MODEL", "scripted")
    monkeypatch.setenv("FACTLEDGER_EMBEDDING_URL", endpoint.url)
    for status in (401, 403, 400, 200):
        endpoint.default = lambda request, status=status: endpoint.error(status, echo(request), param=echo(request))
        shown.append(asking.request("POST", "api-pending").text)
        with pytest.raises(ModelError) as refusal:
            embeddings.embed(base, ["Words."])
        ModelCheck.objects.update(state="queued")
        checking.run_check(ModelCheck.objects.get().id)
        shown += [str(refusal.value), asking.request("GET", "admin:settings").text]
    assert "[key]" in shown[-1]

    endpoint.default = lambda request: {"statements": [{"quote": echo(request)}], "other_names": []}
    posted = add_file(base, scene.actor, "echoed.txt", b"Ida Lund joined Acme.")
    read(posted.version.reading.id)
    assert "[key]" in str(Drop.objects.filter(reading__version=posted.version).values_list())

    shown += [asking.request("GET", route).text for route in ("api-export", "api-export-ontology", "admin:base")]
    back_up(tmp_path / "backup.tar")
    members = unpacked(tmp_path / "backup.tar")
    assert b"[key]" in members["database.dump"]
    assert members[f"files/{posted.version.original.name}"] == b"Ida Lund joined Acme."
    shown += [line for name, content in members.items() for line in [name, *content.decode().splitlines()]]
    assert [text[:300] for text in [*shown, caplog.text] if MARK in text] == []


def test_logs_and_debug_pages_hide_what_a_fault_quotes(db, keys, monkeypatch, settings):
    def fail():
        raise RuntimeError(f"It failed with {ENVIRONMENT} {ADDRESSES} database!{MARK}")

    for name, value in ADDRESSES.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("config.health.why_stuck", fail)
    settings.DEBUG = True
    client = Client(raise_request_exception=False)
    shown = [client.get(reverse("healthz"), headers={"Accept": kind}).text for kind in ("text/html", "text/plain")]
    (terminal,) = (handler for handler in logging.getLogger().handlers if isinstance(handler, Terminal))
    try:
        fail()
    except RuntimeError:
        shown.append(terminal.format(logging.makeLogRecord({"msg": "A fault.", "exc_info": sys.exc_info()})))
    assert [("It failed with" in text, MARK in text) for text in shown] == [(True, False)] * 3
