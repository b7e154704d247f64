import io
import json
import os
import stat
import tarfile
import zlib

import pytest
from django.contrib.sessions.models import Session
from django.db import connection

from config.runtime import backups
from kb.documents.intake import add_file
from kb.errors import Invalid
from kb.ledger.actions import act
from kb.ledger.describe import describe_facts
from kb.ledger.queries import find_facts
from kb.models import Action, Fact, LooseFile, Version
from tests.fixtures.databases import connected_to


def answers():
    """Every fact at every moment of the log, and every original."""
    return (
        [describe_facts(find_facts(one.base, one.at).order_by("id"), one.at) for one in Action.objects.order_by("id")],
        [one.original.read() for one in Version.objects.exclude(original="").order_by("id")],
    )


def test_a_restored_copy_gives_the_same_answers(
    backed_up_database, base, actor, tell, client, endpoint, shell, new_database, settings
):
    tell(base, "first", "Ines", valid_from="2020")
    tell(base, "second", "Omar", valid_from="2024")
    act(base, actor, {"kind": "reject", "fact": Fact.objects.current().latest("id").id})
    add_file(base, actor, "note ü.txt", "Wörds.".encode("utf-16"))
    client.force_login(actor.user)
    LooseFile.objects.create(name="originals/being-uploaded")
    archive = shell.folder / "copy.tar"
    assert backups.back_up(archive).files == 1
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    expected = answers()
    tell(base, "later", "Pia", valid_from="2025")

    copy = {"DATABASE_URL": new_database("copy"), "REDIS_URL": settings.CELERY_BROKER_URL}
    assert shell.run("restore", archive, **copy)[0] == 0
    settings.MEDIA_ROOT = shell.home / "files"
    with connected_to("copy"):
        assert answers() == expected
        assert (Session.objects.count(), LooseFile.objects.count()) == (0, 0)
    with pytest.raises(Invalid, match="in use"):
        backups.restore(archive)
    with pytest.raises(Invalid, match="exists"):
        backups.back_up(archive)


def archive_of(path, **members):
    with tarfile.open(path, "w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


def manifest(**changed):
    return json.dumps({"format": 1, "release": "9.0", "taken_at": "", "migrations": []} | changed).encode()


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({}, "not a whole Factledger backup"),
        ({"manifest.json": manifest()}, "not a whole Factledger backup"),
        ({"manifest.json": manifest(), "files/../../out": b"x", "database.dump": b""}, "not a whole"),
        ({"manifest.json": manifest(migrations=[["kb", "9999_later"]])}, "Factledger 9.0, which is newer"),
        ({"manifest.json": manifest(), "database.dump": b"DROP TABLE kb_base;"}, "pg_restore"),
    ],
)
def test_a_bad_archive_is_refused_with_its_cause(db, tmp_path, monkeypatch, members, words):
    monkeypatch.setattr(connection.introspection, "table_names", list)
    with pytest.raises(Invalid, match=words):
        backups.restore(archive_of(tmp_path / "bad.tar", **members))


def test_a_damaged_gzip_is_refused(db, tmp_path, monkeypatch):
    monkeypatch.setattr(connection.introspection, "table_names", list)
    whole = archive_of(tmp_path / "bad.tar", **{"manifest.json": manifest(), "database.dump": bytes(10**6)})
    packer = zlib.compressobj(wbits=31)
    whole.write_bytes(packer.compress(whole.read_bytes()[:500_000]) + packer.flush(zlib.Z_FULL_FLUSH) + b"\xff" * 99)
    with pytest.raises(Invalid, match="not a whole"):
        backups.restore(whole)


def test_backups_made_for_an_upgrade_expire(settings, tmp_path):
    settings.FACTLEDGER_HOME = tmp_path
    (tmp_path / "backups").mkdir()
    old, new, own = (
        tmp_path / "backups" / name for name in ("before-upgrade-1.tar", "before-upgrade-2.tar", "mine.tar")
    )
    killed = tmp_path / "backups" / ".unfinished-1" / "draft"
    killed.parent.mkdir()
    for archive in (old, new, own, killed):
        archive.touch()
    for archive in (old, own, killed):
        os.utime(archive, (0, 0))
    backups.remove_old_upgrade_backups()
    assert (old.exists(), new.exists(), own.exists(), killed.exists()) == (False, True, True, False)
