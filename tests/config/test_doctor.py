import pytest

from config import diagnosis, pulse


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
    monkeypatch.setattr(pulse, "was_noted", lambda name: name != pulse.BEAT)
    endpoint.script({"ready": True})
    assert set(faults()) == {"beat", "work"}


def test_it_names_servers_that_do_not_answer_and_hides_their_passwords(
    faults, endpoint, settings, monkeypatch, tmp_path
):
    monkeypatch.setenv("DATABASE_URL", f"postgresql://ana:sesame@/facts?host={tmp_path}")
    settings.CELERY_BROKER_URL = f"redis+socket://{tmp_path}/gone"
    endpoint.script({"ready": True})
    found = faults()
    assert set(found) == {"database", "broker", "worker", "beat", "work"}
    assert (found["database"].startswith("DATABASE_URL does not answer"), "sesame" in str(found)) == (True, False)
