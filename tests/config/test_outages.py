"""What a request, the queue and `serve` do while a server is away."""

import socket
import ssl
from types import SimpleNamespace

import kombu
import psycopg
import pytest
from celery import Celery, current_app
from django.core.files.storage import default_storage
from django.db import OperationalError

from config import scheduler
from config.runtime import supervisor
from config.runtime.address import address_of
from config.runtime.connections import broker_url
from config.runtime.errors import CannotStart
from kb import messages
from kb.api import bases
from kb.documents.intake import add_file
from kb.errors import Invalid
from kb.ledger import write
from kb.models import Document, Reading


def test_uploads_try_a_silent_broker_once_and_are_kept(
    base, actor, monkeypatch, settings, django_capture_on_commit_callbacks, caplog
):
    with socket.create_server(("127.0.0.1", 0)) as silent, Celery(set_as_current=False, fixups=[]) as app:
        app.conf.broker_url = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        app.conf.broker_transport_options = {
            name: value / 20 for name, value in current_app.conf.broker_transport_options.items()
        }
        monkeypatch.setattr(messages, "current_app", app)
        monkeypatch.setattr(messages, "_quiet_until", 0)
        with django_capture_on_commit_callbacks(execute=True):
            for name in ("a.txt", "b.txt", "c.txt"):
                add_file(base, actor, name, b"We met.")
    assert (caplog.text.count("took no message"), Reading.objects.count()) == (1, 3)


@pytest.mark.django_db
def test_with_no_worker_the_queue_keeps_only_its_newest_messages(monkeypatch):
    monkeypatch.setattr(scheduler, "MOST_MESSAGES", 2)
    beat = scheduler.Scheduler(current_app._get_current_object())
    for name in ("sweep", "sweep", "start_jobs", "pulse"):
        beat.apply_async(beat.schedule[name], beat.producer)
    channel = beat.producer.channel
    waiting = iter(lambda: channel.basic_get(current_app.conf.task_default_queue, no_ack=True), None)
    assert [message.headers["task"] for message in waiting] == ["kb.start_jobs", "config.pulse"]
    beat.connection.close()


@pytest.mark.parametrize(
    ("query", "wanted"),
    [("", ssl.CERT_REQUIRED), ("?ssl_ca_certs=ca", ssl.CERT_REQUIRED), ("?ssl_cert_reqs=none", ssl.CERT_NONE)],
)
def test_a_brokers_certificate_is_checked_unless_the_address_says_not_to(monkeypatch, tmp_path, query, wanted):
    monkeypatch.setenv("REDIS_URL", f"rediss://broker.example/0{query}")
    # This only reads the address.
    assert kombu.Connection(broker_url(tmp_path)).ssl["ssl_cert_reqs"] == wanted


@pytest.mark.parametrize(
    ("cause", "status"), [(psycopg.errors.AdminShutdown, 503), (psycopg.errors.ProgramLimitExceeded, 500)]
)
def test_a_lost_database_is_told_from_a_fault(api, base, viewer, monkeypatch, cause, status):
    def fail(base):
        raise OperationalError from cause()

    monkeypatch.setattr(bases, "is_idle", fail)
    client = api(viewer)
    client.raise_request_exception = False
    assert client.get(f"/api/kbs/{base.id}/status").status_code == status


def test_serve_outlives_a_server_that_fails_to_start_again(tmp_path, monkeypatch, caplog):
    outcomes = [KeyboardInterrupt(), CannotStart("The disk is full.")]

    def start_missing(started):
        raise outcomes.pop()

    (tmp_path / "locks").mkdir()
    monkeypatch.setattr(supervisor, "time", SimpleNamespace(sleep=lambda seconds: None))
    with pytest.raises(KeyboardInterrupt):
        supervisor.Supervisor(tmp_path, address_of("127.0.0.1", 1), ()).watch(
            SimpleNamespace(start_missing=start_missing)
        )
    assert "The disk is full." in caplog.text


def test_a_write_that_is_refused_stores_no_file(base, actor, monkeypatch):
    def refuse(*arguments):
        raise Invalid("refused")

    monkeypatch.setattr(write, "recompute", refuse)
    monkeypatch.setattr(default_storage, "save", lambda *arguments, **options: pytest.fail("a file was stored"))
    with pytest.raises(Invalid):
        add_file(base, actor, "a.txt", b"We met.")


def test_a_file_that_cannot_be_stored_leaves_no_document(base, actor, monkeypatch):
    def refuse(*arguments):
        raise OSError

    monkeypatch.setattr(default_storage, "save", refuse)
    with pytest.raises(OSError):
        add_file(base, actor, "a.txt", b"We met.")
    assert not Document.objects.exists()
