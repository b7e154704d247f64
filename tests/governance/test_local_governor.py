"""The closed questions and their calibration, with scripted probabilities, and the benchmark that fits them."""

import json

import pytest
from django.core.management import call_command

from bench.govern.fitting import fit
from bench.govern.items import load_items
from bench.management.commands import bench_govern
from bench.results import wilson_interval
from governance.governor.items import KINDS
from governance.governor.questions import calibration
from governance.governor.questions.calibration import Calibration, Curve
from kb.llm import config

TRUSTED = Curve(steps=[(0.0, 0.4), (0.8, 0.95)], sure=40, right=40)


@pytest.fixture
def curves(endpoint, monkeypatch):
    """The scripted endpoint stands in for a local model that agrees with whatever it is asked."""
    address = config.endpoint(print)
    monkeypatch.setattr(config, "is_local", lambda: True)
    monkeypatch.setattr(config, "endpoint", lambda report: address)
    stored = Calibration(models={"scripted": {kind: TRUSTED for kinds in KINDS.values() for kind in kinds}})
    monkeypatch.setattr(calibration, "stored", lambda: stored)
    endpoint.default = endpoint.odds({"yes": 0.49, "no": 0.01, "replaces": 0.49, "both": 0.01})
    return stored.models


def test_code_finds_the_date_and_the_confidence_is_the_calibrated_one(governed, curves):
    governed.tenants()
    (decision,) = governed.run()
    assert (decision.kind, decision.date, decision.status) == ("retime_new", "2021-06-01", "applied")
    assert (decision.confidence, round(decision.score, 2)) == (0.95, 0.98)
    assert "writes out 2021-06-01" in decision.reason
    assert decision.prompt_tokens == 100 * len(governed.endpoint.requests)


def test_an_unreliable_kind_and_an_unknown_model_only_propose(governed, curves):
    curves["scripted"]["confirm"] = TRUSTED.model_copy(update={"right": 38})
    governed.doubt("Ines Vale")
    governed.run()
    curves.clear()
    governed.doubt("Omar Reyes")
    unreliable, unknown = governed.run()
    assert unreliable.status == unknown.status == "proposed"
    assert "not proved right often enough" in unreliable.obstacle and "not been measured" in unknown.obstacle


def test_the_models_yes_alone_neither_confirms_nor_merges(governed, curves):
    governed.add("a", "2024-01-05", "Ines may join Tarn Oil.", "Ines | works_for | Tarn Oil", confidence=0.6)
    governed.add("b", "2024-01-05", "Paul Ek is with Moss Bank.", "Paul Ek | works_for | Moss Bank")
    governed.add("c", "2024-01-05", "Paula Ek is with Moss Bank.", "Paula Ek | works_for | Moss Bank")
    governed.add("d", "2024-01-05", "Tarn Oil Ltd is in Hull.", "Tarn Oil Ltd | headquarters | Hull")
    statuses = {one.summary: one.status for one in governed.run()}
    assert statuses == {
        "Tarn Oil and Tarn Oil Ltd": "applied",
        "Paula Ek and Paul Ek": "proposed",
        "Ines · works for · Tarn Oil Ltd": "proposed",
    }


def test_a_persons_reason_can_stop_an_action(governed, curves):
    governed.doubt("Ines Vale")
    ruling = governed.act("reject", fact=governed.fact().id, why="Notes are no proof")
    governed.doubt("Omar Reyes", "Moss Bank")
    (decision,) = governed.run()
    assert "Notes are no proof" in governed.endpoint.requests[-1].text
    assert (decision.status, decision.precedents) == ("proposed", [ruling.id])


def test_a_curve_is_sure_only_above_its_mistakes_and_after_enough_verdicts():
    curve = fit([(0.5, True), (0.6, False), *((0.9 + n / 100, True) for n in range(8))])
    assert (curve.confidence(0.55), curve.confidence(0.95), curve.is_trusted) == (0.5, 0.9, True)
    assert curve.confidence(0.1) == 0.1
    assert not fit([(0.9, True)] * 4).is_trusted
    assert not fit([(0.9, True)] * 19 + [(0.99, False)]).is_trusted
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_the_benchmark_counts_a_wrong_merge(db, endpoint, monkeypatch, tmp_path):
    items = load_items("tune")
    chosen = [next(item for item in items if item.kind == kind) for kind in ("legal_form", "first_name", "unstated")]
    monkeypatch.setattr(bench_govern, "load_items", lambda part: chosen)
    for action in ("merge", "merge", "unsure"):
        endpoint.script({"decisions": [{"item": 1, "action": action, "confidence": 1}]})
    call_command("bench_govern", json=tmp_path / "result.json")
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["decided"], result["agreement"], result["wrong_merges"]) == (2 / 3, 0.5, 1)
    assert result["parts"]["test"]["queues"]["facts"]["prompt_tokens_per_item"] == 100
