"""The database's own guards, `verify`, and writers and readers at once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from kb.errors import Changed
from kb.ledger.sql import rows
from kb.models import Action, Conflict, CurrentVersion, Evidence, Fact, Identity, Proof, Statement, Version
from tests.fixtures.ledger import Ledger, said

TERN = "Tern/ship"


def busy_ledger():
    ledger = Ledger()
    rivals = [said(name, "commands", TERN) for name in ("Ida", "Jon")]
    ledger.add("a", "2020-01-01", *rivals, said("A", "inside", "B"), said("B", "inside", "C"))
    return ledger


def in_a_thread(pool, work, *arguments):
    def run():
        try:
            return work(*arguments)
        finally:
            connection.close()

    return pool.submit(run)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE kb_statement SET quote = 'forged'",
        "UPDATE kb_version SET text = 'forged'",
        "UPDATE kb_action SET kind = 'forged'",
        "UPDATE kb_fact SET holds_from = '1999-01-01'",
        "UPDATE kb_fact SET recorded_to = now(); UPDATE kb_fact SET recorded_to = NULL",
        "DELETE FROM kb_evidence",
        "DELETE FROM kb_definition",
    ],
)
def test_the_database_refuses_to_rewrite_history(db, sql):
    busy_ledger()
    with pytest.raises(DatabaseError, match="pgtrigger"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(sql)


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (lambda: Fact.objects.filter(property="commands").update(recorded_to=timezone.now()), "a fact is missing"),
        (lambda: Fact.objects.filter(derived=True).update(recorded_to=timezone.now()), "derived fact is missing"),
        (lambda: Proof.objects.update(recorded_to=timezone.now()), "derived fact"),
        (lambda: Evidence.objects.update(recorded_to=timezone.now()), "wrong evidence"),
        (lambda: Conflict.objects.update(recorded_to=timezone.now()), "conflict"),
        (lambda: Identity.objects.update(recorded_to=timezone.now()), "link of 'Ida'"),
        (lambda: CurrentVersion.objects.update(recorded_to=timezone.now()), "search has the wrong text"),
        (lambda: Version.objects.update(counts=False), "versions of document"),
        (lambda: Action.objects.filter(kind="add_document").update(active=False), "should be active"),
    ],
)
def test_verify_names_each_kind_of_damage(db, damage, named):
    ledger = busy_ledger()
    assert ledger.differences() == []
    damage()
    assert named in " ".join(ledger.differences())


def test_the_verify_command_fails_on_a_difference(transactional_db, capsys):
    busy_ledger()
    call_command("verify")
    Conflict.objects.update(recorded_to=timezone.now())
    with pytest.raises(CommandError, match="1 difference"):
        call_command("verify")
    assert "simultaneous conflict" in capsys.readouterr().out


def test_writers_at_once_lose_nothing_and_only_one_settles_a_conflict(transactional_db):
    ledger = busy_ledger()
    (conflict,) = ledger.conflicts()
    with ThreadPoolExecutor(3) as pool:
        answers = [in_a_thread(pool, lambda: ledger.act("keep_both", conflict=conflict.id)) for _ in range(3)]
        posts = [
            in_a_thread(pool, ledger.add, f"n{n}", "2020", said("New", "wage", f"{n}", f"202{n}")) for n in range(6)
        ]
    assert sorted(isinstance(answer.exception(), Changed) for answer in answers) == [False, True, True]
    assert [post.exception() for post in posts] == [None] * 6
    assert (len(ledger.entities("New")), Statement.objects.filter(property="wage").count()) == (1, 6)
    assert ledger.differences() == []


def test_a_read_as_of_a_moment_waits_for_a_writer_that_stamped_before_it(transactional_db):
    ledger = Ledger()
    reader = Ledger.__new__(Ledger)
    reader.base = type(ledger.base).objects.get(id=ledger.base.id)
    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            ledger.add("a", "2020-01-01", said("Ida", "serves", TERN))
            answer = in_a_thread(pool, lambda as_of: reader.facts(as_of=as_of), timezone.now())
            while not (answer.done() or rows("SELECT FROM pg_locks WHERE NOT granted")):
                threading.Event().wait(0.01)
        assert len(answer.result()) == 1
