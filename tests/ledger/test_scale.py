"""Large work: that slices and shortcuts change no result, and that the work grows as the input does."""

import gc
from datetime import date, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from kb.errors import Invalid
from kb.ledger import recompute, verify
from kb.ledger.derivation import joins
from kb.ledger.sql import insert, rows
from kb.ledger.timeline import rivals
from kb.models import Conflict, Evidence, Fact, Identity, Proof
from tests.fixtures.ledger import Ledger, said

TERN = "Tern/ship"
KIN = {"key": "kin", "transitive": True, "symmetric": True}


def day(number):
    return str(date(2000, 1, 1) + timedelta(number))


def calls_of(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(None) or real(*arguments))
    return calls


@pytest.fixture
def sliced(db, monkeypatch):
    """Written and verified a row at a time."""
    monkeypatch.setattr(recompute, "SLOTS_AT_ONCE", 1)
    monkeypatch.setattr(verify, "ROWS_AT_ONCE", 1)
    ledger = Ledger()
    chain = [said(one, "inside", other) for one, other in ("AB", "BC", "CD")]
    crew = [said(name, "commands", TERN, "2020") for name in ("Ida", "Jon")]
    ledger.add("a", "2020-01-01", *chain, *crew, said("Ida", "serves", TERN, "2019", "2021"), said("Ida", "wage", "9"))
    return ledger


def test_slices_give_what_the_whole_gives(sliced, monkeypatch):
    sliced.act("merge", entity=sliced.entity("A"), into=sliced.entity("Jon"))
    assert sliced.differences() == []
    monkeypatch.undo()
    assert sliced.differences() == []


@pytest.mark.parametrize(
    ("rows_of", "named"),
    [
        (lambda: Fact.objects.filter(property="wage"), "a fact is missing"),
        (lambda: Fact.objects.filter(derived=True, subject__name="A", object__name="D"), "derived fact is missing"),
        (lambda: Evidence.objects.filter(statement__property="wage"), "wrong evidence"),
        (lambda: Conflict.objects.all(), "conflict"),
        (lambda: Identity.objects.filter(name="Jon"), "link of 'Jon'"),
    ],
)
def test_verify_in_slices_names_a_lost_row_once(sliced, rows_of, named):
    rows_of().update(recorded_to=timezone.now())
    assert sum(named in difference for difference in sliced.differences()) == 1


def test_verify_in_slices_finds_derived_facts_that_only_prove_each_other(sliced):
    sliced.declare({"key": "beside", "symmetric": True})
    ends, now = (sliced.entity("A"), sliced.entity("B")), timezone.now()
    forged = [{"subject_id": one, "object_id": other} for one, other in (ends, ends[::-1])]
    shared = {"property": "beside", "holds_from": "2020-01-01", "confidence": 1, "derived": True}
    facts = insert(Fact, forged, base_id=sliced.base.id, recorded_from=now, **shared)
    proofs = [{"fact_id": fact, "steps": steps} for steps, fact in enumerate(facts, 1)]
    insert(Proof, proofs, recorded_from=now, premises=[], axiom="symmetric", disputed=False)
    assert any(f"derived fact {facts[0]}" in difference for difference in sliced.differences())


def test_overlapping_rivals_do_not_meet_in_every_pair(ledger, monkeypatch):
    meetings = [calls_of(monkeypatch, rivals, name) for name in ("_narrow", "_conflict")]
    bounded = [said("Ida", "wage", str(n), day(n), "2050") for n in range(100)]
    doubtful = [said("Jon", "wage", str(n), day(n), confidence=0.5) for n in range(100)]
    ledger.add("a", "2020-01-01", *bounded, *doubtful)
    assert sum(map(len, meetings)) < 3 * 200
    assert len(ledger.conflicts()) == 2 * 99


def test_a_clique_does_not_try_every_middle(ledger, monkeypatch):
    ledger.declare(KIN)
    tried = calls_of(monkeypatch, joins, "joined")
    ledger.add("a", "2020-01-01", *(said(f"P{n}", "kin", "P0", day(n)) for n in range(1, 20)))
    assert len(tried) < 5 * 20 * 19
    assert ledger.spans("P3", "kin", at=day(3)) == sorted(
        (*ends, day(3), "") for other in ("P0", "P1", "P2") for ends in (("P3", other), (other, "P3"))
    )


def test_withdrawing_evidence_takes_no_query_for_each_fact(ledger):
    def queries_to_delete(count):
        statements = [said(f"P{count}-{n}", "serves", TERN, "2020") for n in range(count)]
        *_, copy = (ledger.add(f"{name} {count}", "2020-01-01", *statements) for name in ("first", "copy"))
        with CaptureQueriesContext(connection) as queries:
            ledger.act("delete_document", document=copy.document.id)
        return len(queries)

    assert queries_to_delete(2) == queries_to_delete(20)


def test_foreign_keys_are_not_checked_by_scanning_a_table_that_was_small(transactional_db):
    def scans():
        rows("SELECT pg_stat_force_next_flush()")
        return rows("SELECT sum(seq_scan) FROM pg_stat_user_tables WHERE relname IN ('kb_alias', 'kb_fact')")

    ledger = Ledger()
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE kb_alias, kb_fact")
    ((before,),) = scans()
    ledger.add("b", "2020-01-01", *(said(f"P{n}", "serves", TERN) for n in range(50)))
    assert scans()[0][0] - before < 50


def test_a_failed_write_leaves_the_garbage_collector_as_it_was(ledger):
    before = gc.get_threshold()
    with pytest.raises(Invalid):
        ledger.add("a", "2020-01-01", said("Ida", "undeclared", TERN))
    assert gc.get_threshold() == before
