import json
import time
from itertools import islice

import pytest
from django.core.management import CommandError, call_command

from bench.speed import growth
from bench.speed.client import Http
from bench.speed.endpoint import embedding_in_process, scripted_endpoint
from bench.speed.features import time_operation
from bench.speed.ingest import ENTITIES, audit, base_for_notes, post
from bench.speed.notes import notes
from bench.speed.operations import OPERATIONS, Operation
from bench.speed.peer import compare, read_peer
from bench.speed.result import Ingested, Result
from bench.speed.scene import Scene
from bench.speed.stopwatch import Stopwatch
from kb import jobs
from kb.errors import Invalid
from kb.models import Fact
from kb.reading.jobs import read
from kb.review.registry import counts


def test_notes_have_the_shape_of_the_peers():
    written = list(islice(notes(ENTITIES), 200))
    assert round(sum(len(note.text.split()) for note in written) / 200) == 143
    assert {len(note.facts) for note in written} == {8}
    assert 0.1 < sum(fact.start < note.day for note in written for fact in note.facts) / 1600 < 0.16


def test_the_audit_passes_what_was_read_and_notices_what_was_not(admin):
    base, written = base_for_notes(admin, "notes", agents=True), list(islice(notes(8), 4))
    with scripted_endpoint() as endpoint, embedding_in_process():
        for note in written[:3]:
            post(Http(admin, None), base, note.body)
            assert read()
        jobs.finish(base)
    assert (endpoint.requests["reading"], endpoint.requests["errata"]) == (3, 3)
    right, behind, ahead = (audit(base, written[:count]) for count in (3, 4, 1))
    assert right.should_have_ended
    assert (right.missing, right.duplicated, right.invented, right.left_open, right.wrong_end_date) == (0,) * 5
    assert behind.missing and behind.left_open
    assert ahead.invented and ahead.wrong_end_date


def test_a_base_grows_to_about_its_size_with_items_waiting(base, admin):
    growth.grow(base, 600)
    assert 540 < Fact.objects.current().filter(base=base).count() < 660
    waiting = counts(base)
    assert (waiting["conflicts"], waiting["doubtful"], waiting["stale"]) == (12, 12, 3)
    assert growth.grow(base, 600) is None

    scene = Scene(base, 600, Http(admin, None), Stopwatch(60))
    timings = time_operation("api.merge_hubs", OPERATIONS["api.merge_hubs"], scene)
    samples = {name: timing.samples for name, timing in timings.items()}
    assert samples == {"page.preview_hubs": 1, "api.merge_hubs": 1, "api.revert_hubs": 1}


def test_an_operation_that_fails_or_goes_over_the_limit_gets_no_time(base, admin):
    def slow(scene):
        with scene.timed("slow"):
            time.sleep(60)

    def timings(run, limit):
        return time_operation("it", Operation(run), Scene(base, 1000, Http(admin, None), Stopwatch(limit)))

    over = timings(slow, 0.01)["slow"]
    assert (over.over_limit, over.p50_ms) == (0.01, None)
    failed = timings(lambda scene: scene.api("lost", "GET", "documents/0"), 60)["api.lost"]
    assert "HTTP 404" in failed.error and failed.p50_ms is None


def test_ratios_compare_rows_of_the_same_size(tmp_path):
    def row(documents, requests, rate, left_open):
        checked = dict.fromkeys(("true_facts", "missing", "duplicated", "should_have_ended", "wrong_end_date"), 0)
        return {
            **dict.fromkeys(("words_per_doc", "prompt_tokens_per_doc", "embedder_requests_per_doc", "load_average"), 1),
            **{"mode": "single", "documents": documents, "llm_requests_per_doc": requests, "docs_per_second": rate},
            **{"requests_and_chars_per_doc_by_prompt": {}, "audit": checked | {"left_open": left_open}},
        }

    path = tmp_path / "peer.json"
    path.write_text(json.dumps({"versions": {}, "ingest": [row("1-5", 9, 5, 3), row("6-9", 1, 1, 0)]}))
    ours = Result(ingest=[Ingested(**row("1-5", 2, 20, 0))])
    assert [each.ratio for each in compare(ours, read_peer(path))] == [4.5, 1, 4, None, None]
    path.write_text(ours.model_dump_json())
    with pytest.raises(Invalid, match="not the peer's result"):
        read_peer(path)


def test_a_home_that_holds_other_things_is_refused(tmp_path):
    (tmp_path / "postgres").mkdir()
    with pytest.raises(CommandError, match="holds other things"):
        call_command("bench_speed", "reads", home=tmp_path, json=tmp_path / "out.json")
