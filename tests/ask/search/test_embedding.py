"""The embedding job, and search while the model changes or is missing."""

import json
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kb import jobs
from kb.ask.search import indexes, search, vectors
from kb.ask.search.jobs import embedding, indexing
from kb.ledger.sql import rows
from kb.llm import embeddings
from kb.llm.embeddings import local
from kb.llm.errors import ModelError
from kb.models import Base, Embedding, ModelCall
from kb.periods import period
from tests.fixtures.ledger import Ledger, said

BY_MEANING = (1, "Nothing has these words. These are the nearest in meaning.")


@pytest.fixture
def coast(ledger, embedder):
    embedder.synonyms = {"beacon": "lighthouse"}
    ledger.add("note", "2020", text="lighthouse")
    return ledger


def ask(ledger, q):
    results = search(ledger.base, ledger.now(), q)
    return len(results.hits), " ".join(results.notes)


@pytest.fixture
def remote(endpoint, embedder, monkeypatch):
    def answer(request):
        data = [
            {"index": n, "embedding": embedder.vector(text).tolist()} for n, text in enumerate(request.body["input"])
        ]
        return endpoint.raw(json.dumps({"data": data[::-1], "usage": {"prompt_tokens": 7}}).encode())

    monkeypatch.setenv("FACTLEDGER_EMBEDDING_MODEL", "far")
    endpoint.default = answer
    return endpoint


def test_a_write_during_embedding_is_embedded_once_it_is_indexed(ledger, embedder, monkeypatch):
    ledger.add("one", "2020", text="lighthouse")
    indexing.finish(ledger.base)

    def interrupted(base):
        monkeypatch.setattr("kb.ask.search.jobs.embed_more", vectors.embed_more)
        ledger.add("two", "2021", text="harbour")

    monkeypatch.setattr("kb.ask.search.jobs.embed_more", interrupted)
    assert embedding.run(ledger.base.id)
    assert "two\nharbour" not in embedder.embedded
    assert indexing.run(ledger.base.id) and embedding.run(ledger.base.id)
    assert "two\nharbour" in embedder.embedded


def test_only_what_is_new_is_embedded_and_never_in_a_write(ledger, indexed, embedder):
    ledger.add("one", "2020", said("Ida", "commands", "Tern/ship", "2020"))
    assert embedder.embedded == [] and not jobs.is_idle(ledger.base)
    indexed(ledger.base)
    embedder.embedded.clear()
    posted = ledger.add("two", "2021", said("Bo", "commands", "Tern/ship", "2021"))
    indexed(ledger.base)
    assert sorted(embedder.embedded) == ["Bo", "Bo commands Tern", posted.version.text]


@pytest.mark.parametrize("change", ["name", "weights", "size"])
def test_a_changed_model_is_noticed_and_search_is_never_empty(coast, indexed, embedder, monkeypatch, change):
    indexed(coast.base)
    (old,) = Embedding.objects.filter(base=coast.base)
    embedder.seed, embedder.dimensions = 1, 4096 if change == "size" else 384
    if change == "name":
        monkeypatch.setenv("FACTLEDGER_LOCAL_EMBEDDING_MODEL", "stand-in 2")
    count, notes = ask(coast, "lighthouse")
    assert count == 1 and "being prepared" in notes and not embedding.is_idle(coast.base)
    indexed(coast.base)
    assert ask(coast, "beacon") == BY_MEANING
    (new,) = Embedding.objects.filter(base=coast.base)
    assert new.model_id != old.model_id


def test_the_job_notices_other_weights_under_the_same_name(coast, indexed, embedder):
    indexed(coast.base)
    embedder.seed = 1
    coast.add("more", "2020", text="jetty")
    indexed(coast.base)
    assert ask(coast, "beacon") == BY_MEANING


def test_a_model_that_never_repeats_itself_is_given_up_on(coast, indexed, remote, embedder, monkeypatch):
    def drifting(request, answer=remote.default):
        embedder.seed += 1
        return answer(request)

    remote.default = drifting
    monkeypatch.setattr("kb.reading.jobs.RETRY_WAITS", [0])
    indexed(coast.base)
    assert "same vector twice" in embedding.describe(coast.base)["error"]
    assert ask(coast, "lighthouse")[0] == 1


def test_a_rescan_notices_another_name(coast, indexed, monkeypatch):
    indexed(coast.base)
    monkeypatch.setenv("FACTLEDGER_LOCAL_EMBEDDING_MODEL", "stand-in 2")
    jobs.rescan()
    assert not embedding.is_idle(coast.base)


def test_offline_search_goes_by_words_and_says_so(coast, indexed, monkeypatch, settings, tmp_path):
    def offline(*args, **options):
        raise OSError("no network")

    settings.FACTLEDGER_CACHE = tmp_path
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    monkeypatch.setenv("FACTLEDGER_LOCAL_EMBEDDING_MODEL", "")
    indexed(coast.base)
    assert embedding.is_idle(coast.base) and "no network" in embedding.describe(coast.base)["error"]
    coast.add("more", "2020", text="lighthouse keeper")
    jobs.job_named("indexing").finish(coast.base)
    count, notes = ask(coast, "lighthouse")
    assert count == 2 and "not available" in notes


def test_a_folder_that_holds_no_model_is_named_as_the_cause(ledger, monkeypatch, tmp_path):
    monkeypatch.setenv("FACTLEDGER_LOCAL_EMBEDDING_MODEL", str(tmp_path))
    with pytest.raises(ModelError, match="has none of"):
        embeddings.embed(ledger.base, ["x"])
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(ModelError, match="cannot be run"):
        embeddings.embed(ledger.base, ["x"])


def test_a_chat_endpoint_is_no_consent_to_embed_there(coast, indexed, endpoint):
    indexed(coast.base)
    assert ask(coast, "beacon") == BY_MEANING and endpoint.requests == []


def test_an_endpoint_embeds_and_is_accounted_for(coast, indexed, remote):
    indexed(coast.base)
    assert ask(coast, "beacon") == BY_MEANING
    assert {(request.path, request.body["model"]) for request in remote.requests} == {("/v1/embeddings", "far")}
    calls = ModelCall.objects.filter(base=coast.base).values_list("purpose", "charged_tokens")
    assert list(calls) == [("embedding", 7)] * len(remote.requests)

    for fault in (remote.error(503), remote.raw(b"<html>"), remote.raw(b'{"data": [{"embedding": [NaN]}]}')):
        remote.script(fault)
        count, notes = ask(coast, "lighthouse")
        assert count == 1 and "not available" in notes
    Base.objects.filter(id=coast.base.id).update(daily_token_budget=0)
    remote.requests.clear()
    assert ask(coast, "lighthouse")[0] == 1 and remote.requests == []


def test_an_address_of_its_own_never_gets_the_chat_key(ledger, remote, monkeypatch):
    monkeypatch.setenv("FACTLEDGER_EMBEDDING_URL", remote.url)
    assert np.allclose(
        np.linalg.norm(embeddings.embed(ledger.base, list(map(str, range(40)))).vectors, axis=1), [1] * 40
    )
    assert all(remote.key not in request.headers["authorization"] for request in remote.requests)
    remote.script(remote.error(401))
    with pytest.raises(ModelError, match="FACTLEDGER_EMBEDDING_KEY"):
        embeddings.embed(ledger.base, ["x"])


def test_a_large_base_gets_an_index_that_it_shares_with_none(ledger, indexed, embedder, monkeypatch):
    def built():
        return [name for (name,) in rows("SELECT indexname FROM pg_indexes WHERE indexname ~ '^embedding_.*texts'")]

    monkeypatch.setattr(vectors, "COMPARED_EXACTLY", 20)
    monkeypatch.setattr(vectors, "BREADTH", 5)
    embedder.synonyms = {"works": "serves"}
    small = Ledger()
    small.add("log", "2020", said("Ida", "serves", "Old Grey Tern/ship"))
    ledger.add("log", "2020", *(said("Bo", "serves", f"S{n}/ship", str(1900 + n), str(1900 + n)) for n in range(60)))
    with connection.cursor() as cursor:
        # No index can be built while the test's own transaction has checks pending.
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
    indexed(small.base), indexed(ledger.base)
    (first,) = built()
    assert search(small.base, small.now(), "works", kind="fact").hits

    with CaptureQueriesContext(connection) as queries:
        (hit,) = search(ledger.base, ledger.now(), "works", period("1937"), kind="fact").hits
    assert hit.fact["object"]["name"] == "S37"
    scan = next(query["sql"] for query in queries if "ORDER BY distance" in query["sql"])
    with vectors.scanning():
        assert first in str(rows(f"EXPLAIN {scan}"))

    embedder.seed = 1
    ask(ledger, "works"), indexed(ledger.base)
    assert len(built()) == 1 and built() != [first]


@pytest.mark.parametrize(("notes", "is_rebuilt"), [(2, False), (9, True)])
def test_an_index_is_built_anew_when_most_entries_are_new(ledger, indexed, monkeypatch, notes, is_rebuilt):
    def index_after(numbers):
        for number in numbers:
            ledger.add(f"note {number}", "2020", text="lighthouse")
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        indexed(ledger.base)
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        ((oid,),) = rows("SELECT oid FROM pg_class WHERE relname ~ '^embedding_.*texts'")
        return oid

    monkeypatch.setattr(vectors, "COMPARED_EXACTLY", 0)
    monkeypatch.setattr(vectors, "_TEXTS_A_STEP", 2)
    assert (index_after(range(5)) != index_after(range(5, 5 + notes))) == is_rebuilt


def test_the_local_model_tokenizes_pads_and_keeps_the_order(monkeypatch, tmp_path):
    """With the real tokenizer library, and a network that gives each token its own axis."""

    class Network:
        def __init__(self, *args, **options):
            pass

        def get_inputs(self):
            return [SimpleNamespace(name="input_ids"), SimpleNamespace(name="attention_mask")]

        def run(self, wanted, given):
            assert set(given) == {"input_ids", "attention_mask"}
            return [np.eye(3)[given["input_ids"]]]

    words = {"type": "WordLevel", "vocab": {"?": 0, "rope": 1, "tar": 2}, "unk_token": "?"}
    rules = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"}, "model": words}
    (tmp_path / "tokenizer.json").write_text(json.dumps(rules))
    (tmp_path / "model.onnx").touch()
    monkeypatch.setattr("onnxruntime.InferenceSession", Network)
    counts = local.load(str(tmp_path)).embed(["tar " * 300, "rope", "rope tar tar"])
    assert counts.tolist() == [[0, 0, 256], [0, 1, 0], [0, 1, 2]]


def test_a_text_that_an_endpoint_finds_too_long_is_cut(ledger, remote):
    answer, refusal = (
        remote.default,
        remote.error(500, "input is too large to process. increase the physical batch size"),
    )
    remote.default = lambda request: refusal if max(map(len, request.body["input"])) > 300 else answer(request)
    assert len(embeddings.embed(ledger.base, ["tern", "grey " * 200]).vectors) == 2
    assert remote.requests[-1].body["input"] == [embeddings.PROBE, "tern", "grey " * 50]


@pytest.mark.django_db(transaction=True)
def test_an_index_is_built_beside_writes_and_again_if_it_was_cut_short(ledger, indexed, monkeypatch):
    monkeypatch.setattr(vectors, "COMPARED_EXACTLY", 0)
    ledger.add("note", "2020", text="lighthouse")
    with CaptureQueriesContext(connection) as queries:
        indexed(ledger.base)
    (name,) = indexes.beginning_with("embedding_")
    try:
        assert any(f"CREATE INDEX CONCURRENTLY {name}" in query["sql"] for query in queries)
        rows("UPDATE pg_index SET indisvalid = false WHERE indexrelid = %s::regclass RETURNING 1", [name])
        ledger.add("other", "2020", text="harbour")
        indexed(ledger.base)
        assert indexes.beginning_with("embedding_") == {name: True}
    finally:
        indexes.drop(name)
