import pytest
from celery import current_app
from django.db import OperationalError, connection


@pytest.mark.django_db
def test_healthz_needs_no_token(client):
    assert client.get("/healthz").json() == {"status": "ok"}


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
