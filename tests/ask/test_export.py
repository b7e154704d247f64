import csv
import io
import json

import pytest
import rdflib
from django.core.management import call_command
from django.urls import reverse
from rdflib import RDF, RDFS, Graph, Literal

from kb.ask import export
from kb.ledger.queries import spell_instant
from kb.models import Role
from tests.fixtures.ledger import said

TERN = "Tern/ship"


@pytest.fixture
def get(ledger, api, admin, monkeypatch):
    monkeypatch.setattr(export, "FACTS_AT_ONCE", 2)
    ledger.base.members.create(user=admin, role=Role.VIEWER)
    return lambda path, **query: api(admin).get(f"/api/kbs/{ledger.base.id}/{path}", query)


def body(answer):
    return b"".join(answer.streaming_content)


def test_json_lines_follow_both_clocks_and_keep_every_quote(ledger, get):
    ledger.add("a", "2020-01-01", *(said("Ida", "commands", TERN, "2020", quote=f"Log {n}.") for n in range(25)))
    before = spell_instant(ledger.now())
    ledger.add("b", "2022-01-01", said("Jon", "commands", TERN, "2022"))
    now, then = (json.loads(body(get("export", at="2023", as_of=as_of))) for as_of in ("", before))
    assert (now["subject"]["name"], then["subject"]["name"], len(then["evidence"])) == ("Jon", "Ida", 25)


def test_a_write_during_an_export_does_not_reach_it(ledger, get):
    posted = ledger.add("a", "2020-01-01", *(said(f"Sailor {n}", "serves", TERN) for n in range(5)))
    parts = iter(get("export").streaming_content)
    first = next(parts)
    ledger.act("delete_document", document=posted.document.id)
    assert (first + b"".join(parts)).count(b"\n") == 5


def test_no_cell_is_a_formula(ledger, get):
    ledger.add("@sheet", "2020-01-01", said("=1+1", "wage", "1", quote='+Zoë; "=2"\nnext') | {"value": "-5"})
    (row,) = csv.DictReader(io.StringIO(body(get("export", format="csv")).decode("utf-8-sig")))
    assert [row[column] for column in ("subject", "value", "document", "quote")] == [
        "'=1+1",
        "-5",
        "'@sheet",
        '\'+Zoë; "=2"\nnext',
    ]


def test_turtle_keeps_text_precision_and_provenance(ledger, get):
    name = 'A """ <x> \\'
    chain = [
        said(name, "inside", "B", "2020-06"),
        said("B", "inside", "C", "2019", "unknown"),
        said("B", "wage", "1.50"),
    ]
    ledger.add("a", "2021-01-01", *chain)
    graph = Graph().parse(data=body(get("export", format="ttl")), format="turtle")
    values = set(graph.objects())
    assert Literal(name) in set(graph.objects(None, RDFS.label))
    assert len(set(graph.subjects(RDF.type, RDF.Statement))) == 4
    assert {
        Literal("2020-06", datatype=rdflib.XSD.gYearMonth),
        Literal("1.5", datatype=rdflib.XSD.decimal),
        Literal(chain[0]["quote"]),
    } <= values
    assert len(graph.query("SELECT ?premise { ?fact prov:wasDerivedFrom ?premise . ?premise a rdf:Statement }")) == 2


def test_the_page_and_the_command_give_the_same_file(ledger, get, client, admin, capsysbinary):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN, "2018", "2019"), said("Jon", "serves", TERN))
    client.force_login(admin)
    call_command("export", "--format=csv", "--at=2019")
    from_page = body(client.get(reverse("admin:facts", args=[ledger.base.id]), {"format": "csv", "at": "2019"}))
    assert from_page == capsysbinary.readouterr().out == body(get("export", format="csv", at="2019"))
    assert b"Ida" in from_page and b"Jon" not in from_page


def test_a_follower_that_starts_from_an_export_ends_with_the_same_facts(ledger, get):
    ledger.add("a", "2020-01-01", said("Ida", "commands", TERN, "2020"), said("Kai", "serves", TERN))
    start = spell_instant(ledger.now())
    held = {json.loads(line)["id"] for line in body(get("export", as_of=start)).splitlines()}
    query = {"as_of": start}
    for write in (
        lambda: ledger.add("b", "2022-01-01", said("Jon", "commands", TERN, "2022"), said("Lee", "serves", TERN)),
        lambda: ledger.act("reject", fact=ledger.fact("Jon")["id"]),
        lambda: None,
    ):
        write()
        while (page := get("feed", limit=1, **query).json())["results"]:
            (change,) = page["results"]
            assert (change["fact"]["id"] in held) == (change["change"] == "removed")
            held ^= {change["fact"]["id"]}
            query = {"cursor": page["cursor"]}
        assert held == {fact["id"] for fact in ledger.facts()}


def test_the_feed_starts_at_the_beginning_and_refuses_a_made_up_cursor(ledger, get):
    ledger.add("a", "2020-01-01", said("Ida", "serves", TERN))
    assert [change["change"] for change in get("feed").json()["results"]] == ["added"]
    assert get("feed", cursor="7").json()["where"] == "cursor"
