import pytest
from celery import current_app
from django.db import OperationalError, connection
from django.db.models.functions import Now

from config import pulse
from kb.documents.intake import add_file
from kb.models import Reading
from kb.reading import leases


@pytest.mark.django_db
def test_healthz_needs_no_token(client):
    pulse.note(pulse.BEAT)
    assert client.get("/healthz").json() == {"status": "ok", "queue": "ok"}


def test_health_reports_a_queue_that_is_stuck_and_not_one_that_is_long(client, base, actor):
    def statuses():
        return client.get("/healthz").status_code, client.get("/healthz/queue").status_code

    pulse.note(pulse.BEAT)
    first, _ = (add_file(base, actor, name, b"Some words.").version.reading for name in ("a.txt", "b.txt"))
    assert statuses() == (200, 200)
    Reading.objects.update(due_at=Now() - 2 * pulse.PATIENCE)
    assert statuses() == (200, 503)
    assert "no worker" in client.get("/healthz").json()["queue"]
    leases.take(first.id)
    assert statuses() == (200, 200)


@pytest.mark.django_db
def test_health_reports_a_silent_scheduler_and_a_lost_broker(client, monkeypatch, settings, tmp_path):
    monkeypatch.setattr(pulse, "BEAT", "never sent")
    assert client.get("/healthz/queue").json()["queue"] == "stuck: no scheduled task has run lately"
    settings.CELERY_BROKER_URL = f"redis+socket://{tmp_path}/gone"
    assert client.get("/healthz/queue").json()["queue"] == "stuck: the broker does not answer"


@pytest.mark.django_db
def test_healthz_fails_without_the_database(client, monkeypatch):
    def refuse():
        raise OperationalError

    with monkeypatch.context() as patch:
        patch.setattr(connection, "ensure_connection", refuse)
        assert client.get("/healthz").status_code == 503


@pytest.mark.django_db
def test_tasks_reach_the_embedded_broker():
    with current_app.connection_for_read() as broker:
        current_app.send_task("nothing", queue="probe")
        assert broker.default_channel.queue_purge("probe") == 1
