"""Each fast path gives what the plain one gives."""

import threading
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from bench.speed import growth
from kb.jobs import tasks
from kb.ledger.bases import create_base
from kb.ledger.queries import facts_of_entity, find_entities, find_facts, moment
from kb.ledger.sql import insert, rows
from kb.models import Alias, Base
from kb.models.spelled import among, spelled_once
from kb.periods import optional_period
from kb.reading.locating import locate, pattern_for


def test_a_query_is_spelled_once_for_each_shape_and_takes_new_values(base, admin):
    other, spelled = create_base(admin, "100% 'other'", None), []

    @spelled_once
    def bases(ids, name):
        spelled.append(name)
        found = Base.objects.filter(among("id", ids)).order_by("id")
        return found if name is None else found.filter(name=name)

    assert bases([base.id, other.id], None) == [base, other]
    assert bases([], None) == []
    assert bases([base.id, other.id], other.name) == [other]
    assert bases([base.id, other.id], base.name) == [base]
    assert len(spelled) == 2


def test_a_table_is_analyzed_when_an_import_doubles_it(base):
    planned = "SELECT reltuples FROM pg_class WHERE relname = 'kb_alias'"
    ((last,),) = rows("SELECT nextval('kb_alias_id_seq')")
    rows("SELECT setval('kb_alias_id_seq', %s)", [2 ** last.bit_length() - 1])
    count = 777
    insert(Alias, [{"name": "a", "folded": "a", "class_key": "person"}] * count, base_id=base.id)
    assert rows(planned)[0][0] == count


def test_an_entitys_facts_are_those_that_find_facts_gives(base, admin):
    other, name = create_base(admin, "Other"), growth.person(1)[0]
    moments = []
    for year in (2018, 2020):
        for each in (base, other):
            growth.push(each, growth.document(str(year), year, growth.about(1, year) + growth.about(2, year)))
        moments.append(moment(base))
    for when in moments:
        ours, theirs = (find_entities(each, moment(each), name=name).get().entity_id for each in (base, other))
        for at in map(optional_period, (None, "2017", "2020-02-29", "2020")):
            expected = list(find_facts(base, when, entity=name, at=at).order_by("id"))
            assert facts_of_entity(base, when, name.upper(), at, 100) == expected
            assert facts_of_entity(base, when, ours, at, 2) == expected[:2]
            assert facts_of_entity(base, when, theirs, at, 100) == []
    assert len(expected) == 7


@given(st.text("aA1é .'’_\n", min_size=1, max_size=14), st.integers(0, 13), st.integers(1, 5), st.integers(0, 4))
def test_an_exact_copy_is_found_where_its_pattern_finds_it(text, start, length, near):
    words = text[start % len(text) :][:length]
    pattern = pattern_for(words)
    expected, found = pattern.search(text, near) or pattern.search(text), locate(words, text, near)
    assert (found and found.span()) == (expected and expected.span())


def test_documents_that_follow_closely_share_one_start_of_the_jobs(monkeypatch):
    started, arriving = [], [3]

    def others_arrive(seconds):
        if arriving[0]:
            arriving[0] -= 1
            thread = threading.Thread(target=tasks.follow_up)
            thread.start()
            thread.join()

    monkeypatch.setattr(tasks, "start_jobs", lambda: started.append(arriving[0]))
    monkeypatch.setattr(tasks, "time", SimpleNamespace(sleep=others_arrive, monotonic=lambda: 0))
    tasks.follow_up()
    assert started == [0]
    tasks.follow_up()
    assert started == [0, 0]
