"""The fault run's checks can fail. The run itself is in .ci/try-wheel."""

import random
import threading
from itertools import islice

import pytest
from django.core.files.storage import default_storage

from bench.faults import audit
from bench.faults.client import Client
from bench.faults.endpoint import FallibleEndpoint
from bench.faults.users import in_a_new_base
from bench.speed.notes import notes
from kb import jobs
from kb.documents.versions import record_reading
from kb.models import Base, Version
from kb.reading.jobs import read


class InProcess(Client):
    def __init__(self, client):
        super().__init__(0, "")
        self.client = client

    def exchange(self, method, url, body, kind):
        response = self.client.generic(method, url, body, kind)
        return response.status_code, response.getvalue()


@pytest.fixture
def scripted(monkeypatch):
    with FallibleEndpoint(hang_seconds=0) as endpoint:
        for name in ("OPENAI_BASE_URL", "FACTLEDGER_MODEL"):
            monkeypatch.setenv(name, endpoint.variables[name])
        threading.Thread(target=endpoint.serve_forever, args=[0.01], daemon=True).start()
        yield
        endpoint.shutdown()


def faults(users):
    found = audit.faults_by_check(users, users.client.rows(f"{users.url}/actions"))
    return {check: " ".join(faults) for check, faults in found.items() if faults}


def test_each_check_passes_on_a_sound_base_and_fails_on_a_damaged_one(api, admin, scripted):
    users, chance = in_a_new_base(InProcess(api(admin))), random.Random(1)
    assert list(faults(users)) == ["all_took_part"]
    users.post(islice(notes(30), 5))
    assert "is queued" in faults(users)["read_once"]

    while read():
        users.sample(chance)
    jobs.finish(Base.objects.latest("id"))
    for _ in range(8):
        users.review(chance)
    assert faults(users) == {}

    first, second, third, *_ = users.documents
    record_reading(Version.objects.get(document=first), [])
    users.documents[second] = users.documents[second]._replace(note=users.documents[third].note)
    default_storage.delete(Version.objects.exclude(original="").latest("id").original.name)
    users.documents[0] = users.documents.pop(third)
    users.actions[-1]["why"] = "An action that was lost, and whose id was given out again."
    url, answer = next(sample for sample in users.samples if sample.answer)
    answer.pop()
    users.client.outcomes["hung"] += 1
    found = faults(users)
    assert list(found) == ["read_once", "actions_kept", "past_unchanged", "requests_answered"]
    for words in ("read 2 times", "other statements", "original of document", "0 is gone", "never accepted"):
        assert words in found["read_once"]
    assert url in found["past_unchanged"]
