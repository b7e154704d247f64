import pytest
from django.core.management import call_command

from config import cli
from kb.errors import Invalid
from tests.fixtures.databases import connected_to


def test_a_database_that_was_never_used_is_not_set_up_and_backed_up_empty(transactional_db, new_database, tmp_path):
    new_database("unused")
    with connected_to("unused"), pytest.raises(Invalid, match="nothing to back up"):
        call_command("backup", tmp_path / "empty.tar")
    assert (list(tmp_path.iterdir()), "backup" in cli.WITHOUT_MIGRATING) == ([], True)
