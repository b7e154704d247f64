import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from config import diagnosis, pulse
from config.runtime.connections import broker_client
from kb.ask.search.jobs import embedding


@pytest.fixture
def faults(db, monkeypatch):
    monkeypatch.setattr(diagnosis, "WORKER_SECONDS", 0.01)
    return lambda: {finding.part: finding.words for finding in diagnosis.findings() if not finding.is_sound}


def test_it_names_a_missing_worker_and_a_wrong_key(faults, endpoint):
    pulse.note(pulse.BEAT)
    endpoint.script(endpoint.error(401, f"Wrong key: {endpoint.key}"))
    found = faults()
    assert set(found) == {"worker", "beat", "model"}
    assert found["worker"].startswith("None took a task")
    assert ("key" in found["model"], endpoint.key in found["model"]) == (True, False)


def test_it_tells_a_missing_scheduler_from_a_missing_worker(faults, endpoint, monkeypatch):
    monkeypatch.setattr(pulse, "was_noted", lambda name, *within: name != pulse.BEAT)
    endpoint.script({"ready": True})
    assert set(faults()) == {"beat", "work"}


def test_a_scheduler_that_has_just_stopped_is_noticed(settings, faults):
    pulse.note(pulse.BEAT)
    assert diagnosis._beat()
    with broker_client(settings.CELERY_BROKER_URL) as broker:
        broker.expire(f"factledger:pulse:{pulse.BEAT}", pulse.PATIENCE / 2)
    assert pulse.why_stuck() == ""
    with pytest.raises(diagnosis.Fault):
        diagnosis._beat()


def test_it_names_a_failed_job_and_a_database_of_a_later_release(faults, endpoint, base, tell, monkeypatch):
    endpoint.default = {"ready": True}
    tell(base, "note", "Ines")
    monkeypatch.setenv("FACTLEDGER_EMBEDDING_MODEL", "unknown")
    endpoint.script(endpoint.error(404, "No such model"))
    embedding.finish(base)
    assert "No such model" in faults()["jobs"]
    MigrationRecorder(connection).record_applied("kb", "9999_later")
    assert faults()["database"].startswith("A later release")


def test_it_names_servers_that_do_not_answer_and_hides_their_passwords(
    faults, endpoint, settings, monkeypatch, tmp_path
):
    monkeypatch.setenv("DATABASE_URL", f"postgresql://ana:sesame@/facts?host={tmp_path}")
    settings.CELERY_BROKER_URL = f"redis+socket://{tmp_path}/gone"
    endpoint.script({"ready": True})
    found = faults()
    assert set(found) == {"database", "broker", "worker", "beat", "work", "jobs"}
    assert (found["database"].startswith("DATABASE_URL does not answer"), "sesame" in str(found)) == (True, False)
