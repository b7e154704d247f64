"""A file whose upload never committed is removed, and no other."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import OperationalError, connection

from config.tasks import tidy
from kb.documents import originals
from kb.documents.intake import add_file
from kb.models import LooseFile
from tests.fixtures.purging import files_with


def tidy_elsewhere():
    def run():
        tidy()
        connection.close()

    with ThreadPoolExecutor() as thread:
        thread.submit(run).result()


def test_only_the_file_of_an_upload_that_died_is_removed(transactional_db, base, actor, monkeypatch):
    store = originals._store

    def then_die(*arguments):
        store(*arguments)
        connection.connection.close()

    monkeypatch.setattr(originals, "_store", then_die)
    with pytest.raises(OperationalError):
        add_file(base, actor, "died.txt", b"Lost quagga.")
    tidy()
    assert (len(files_with("Lost quagga")), base.documents.count()) == (1, 0)

    default_storage.save("originals/other", ContentFile(b"Another installation's quagga."))
    monkeypatch.setattr(originals, "LOOSE_AGE", timedelta(0))
    monkeypatch.setattr(originals, "_store", lambda *arguments: (store(*arguments), tidy_elsewhere()))
    kept = add_file(base, actor, "slow.txt", b"Kept quagga.").version.original.name
    tidy()
    assert set(files_with("quagga")) == {kept, "originals/other"}
    assert not LooseFile.objects.exists()
