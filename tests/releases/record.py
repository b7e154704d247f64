"""`make release-backup` runs this. It keeps a backup of an invented base, with what this release answers about it."""

import gzip
import json
from importlib.metadata import version
from itertools import product
from pathlib import Path
from urllib.parse import urlencode

from config.runtime.backups import back_up
from kb.documents.intake import add_file
from kb.models import Alias, Fact
from tests.safety.scene import Scene

LISTS = (
    *("members", "ontology", "documents", "actions", "entities", "conflicts", "violations", "signatures", "rules"),
    *("rules/proposed", "duplicates", "review/pending", "review/agent", "review/errata", "errata"),
)
QUEUES = (
    "conflicts",
    "doubtful",
    "phrases",
    "rules",
    "violations",
    "duplicates",
    "pending",
    "agent",
    "applied",
    "errata",
    "errata_applied",
)


def questions(base):
    """On both clocks: the facts as known after each action, and those that held in some years."""
    yield from LISTS
    moments = [action.at.isoformat() for action in base.actions.order_by("id")]
    for moment in moments:
        yield f"facts?{urlencode({'as_of': moment})}"
    for moment, year in product(moments[::-5], ("2019", "2021", "2024")):
        yield f"facts?{urlencode({'as_of': moment, 'at': year})}"
    yield "facts"
    for fact in Fact.objects.current().filter(derived=True):
        yield f"facts/{fact.id}/proof"


def test_record(backed_up_database, base, admin, actor, editor, viewer, endpoint, api, tmp_path):
    scene = Scene(base, admin)
    add_file(base, actor, "Übersicht.txt", "Wörter in UTF-16.".encode("utf-16"))
    for person, since in (("Tove", "2019"), ("Tove B", "2020"), ("Wim", "2022-03")):
        scene.post(person, scene.said(f"{person}/person", "leads", "Project Fir/project", valid_from=since))
    tove, again = Alias.objects.filter(name__startswith="Tove").order_by("id")
    scene.act("merge", entity=again.id, into=tove.id)
    rejection = scene.act("reject", fact=Fact.objects.current().get(property="salary").id)
    scene.act("revert", action=rejection.id)
    client, url = api(admin), f"/api/kbs/{base.id}"

    def get(path):
        response = client.get(f"{url}/{path}")
        assert response.status_code == 200, path
        return response

    originals = base.documents.filter(current__counts=True).exclude(current__original="")
    record = {
        "user": admin.username,
        "base": url,
        "answers": {path: get(path).json() for path in questions(base)},
        "waiting": {name: [item["id"] for item in get(f"queues/{name}").json()["results"]] for name in QUEUES},
        "originals": {each.id: get(f"documents/{each.id}/original").getvalue().hex() for each in originals},
    }
    assert [path for path in LISTS if record["answers"][path].get("results") == []] == []
    assert all(record["waiting"].values()) and record["originals"]

    admin.tokens.all().delete()
    back_up(tmp_path / "backup.tar")
    folder = Path(__file__).with_name(version("factledger").partition(".dev")[0])
    folder.mkdir(exist_ok=True)
    (folder / "backup.tar.gz").write_bytes(gzip.compress((tmp_path / "backup.tar").read_bytes()))
    (folder / "answers.json.gz").write_bytes(gzip.compress(json.dumps(record, indent=1).encode()))
