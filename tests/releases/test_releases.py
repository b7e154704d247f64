"""Each folder here holds a backup that a release made, which every later one must open. Never remake a released one."""

import gzip
import json
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from rest_framework.test import APIClient

from kb.models import Action
from kb.tokens import issue_token
from tests.fixtures.databases import connected_to

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.tar.gz"))


def narrowed(answer, recorded):
    """Without the fields that later releases have added."""
    if isinstance(answer, dict) and isinstance(recorded, dict):
        return {key: narrowed(value, recorded[key]) for key, value in answer.items() if key in recorded}
    if isinstance(answer, list) and isinstance(recorded, list) and len(answer) == len(recorded):
        return list(map(narrowed, answer, recorded))
    return answer


@pytest.fixture
def restored(release, new_database, django_db_blocker, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    name = f"release_{release.name.replace('.', '_')}"
    new_database(name)
    with django_db_blocker.unblock(), connected_to(name):
        call_command("restore", release / "backup.tar.gz")
        yield


def test_the_first_release_is_kept():
    assert RELEASES[0].name == "0.1.0"


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_releases_backup_gives_the_answers_that_it_gave_then(release, restored):
    record = json.loads(gzip.decompress((release / "answers.json.gz").read_bytes()))
    call_command("migrate", "--check")
    call_command("verify")
    token = issue_token(User.objects.get(username=record["user"]))[1]
    client, base = APIClient(headers={"Authorization": f"Bearer {token}"}), record["base"]

    for path, recorded in record["answers"].items():
        assert narrowed(client.get(f"{base}/{path}").json(), recorded) == recorded, path
    for name, items in record["waiting"].items():
        assert [item["id"] for item in client.get(f"{base}/queues/{name}").json()["results"]] == items, name
    for document, content in record["originals"].items():
        assert client.get(f"{base}/documents/{document}/original").getvalue().hex() == content

    # The copy takes new writes, on top of the old log.
    assert client.post(f"{base}/actions/{Action.objects.latest('id').id}/revert").status_code == 201
    call_command("verify")
