import subprocess
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from kb.errors import Invalid
from kb.ledger.actions import act
from kb.ledger.bases import create_base
from kb.ledger.ontology_files import export_ontology, import_ontology
from kb.ontology.owl.options import SYNTAXES, ImportOptions
from kb.ontology.store import load_ontology

SHIPS = ":Ship a owl:Class; owl:disjointWith :Car . :sails rdfs:domain :Person; rdfs:range :Ship ."


def terms(base):
    ontology = load_ontology(base.id)
    return ontology.classes, ontology.properties


@pytest.fixture
def upload(turtle):
    return lambda text=SHIPS: SimpleUploadedFile("ships.owl", turtle(text))


@pytest.fixture
def send(api, admin, base):
    return lambda query="", **form: api(admin).post(f"/api/kbs/{base.id}/ontology/import{query}", form, "multipart")


def test_an_import_is_one_action_that_repeats_as_none_and_reverts(send, upload, base, actor):
    before = terms(base)
    report = send(file=upload()).json()
    assert report["classes"] == {"added": ["ship"], "changed": {"person": ["iri"]}, "unchanged": []}
    assert terms(base)[1]["sails"].domain == ("person",)
    assert send(file=upload()).json()["action"] is None
    assert base.actions.latest("id").why == "Imported from ships.owl"
    act(base, actor, {"kind": "revert", "action": report["action"]})
    assert terms(base) == before


def test_a_dry_run_stores_nothing_and_names_the_facts_that_would_change(send, upload, base, tell):
    tell(base, "first", "Ines", project="Reed", valid_from="2020")
    tell(base, "second", "Ines", project="Sedge", valid_from="2022")
    before, source = (terms(base), base.actions.count()), ":leads a owl:FunctionalProperty, owl:IrreflexiveProperty ."
    dry = send("?preview=true", file=upload(source)).json()
    assert (terms(base), base.actions.count()) == before
    assert [fact["holds_to"] for fact in dry["facts"]["added"]] == ["2021-12-31"]
    assert dry["left_out"] == [
        {"reason": "The type owl:IrreflexiveProperty", "terms": ["http://example.org/sea#leads"]}
    ]
    assert send(file=upload(source)).json() | {"action": None} == dry | {"facts": None}


def test_bad_requests_store_nothing(send, upload, base):
    before = base.actions.count()
    for response, reason in (
        (send(file=upload("oops")), "not valid Turtle"),
        (send(file=[upload(), upload()]), "exactly one file"),
        (send(file=upload(), preview="true"), "Options go in the query"),
        (send("?language=German", file=upload()), "must be a language tag"),
        (send("?dry_run=true", file=upload()), "not a known field"),
    ):
        assert (response.status_code, reason in response.json()["detail"]) == (400, True)
    assert base.actions.count() == before


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_the_business_pack_moves_to_another_base(api, admin, viewer, base, syntax):
    media_type, empty = SYNTAXES[syntax].media_type, create_base(admin, "Empty", pack=None)
    exported = api(viewer).get(f"/api/kbs/{base.id}/ontology/export?syntax={syntax}", HTTP_ACCEPT=media_type)
    assert exported["Content-Type"].startswith(media_type)
    api(admin).post(f"/api/kbs/{empty.id}/ontology/import", {"text": exported.getvalue().decode()})
    assert terms(empty) == terms(base)


def test_an_ontology_of_schema_orgs_size(base, actor, turtle):
    classes = (f":C{n} a rdfs:Class; rdfs:subClassOf :C{n // 5}, :C{n // 7} ." for n in range(900))
    properties = (f":p{n} s:domainIncludes :C{n % 900}, :C7; s:rangeIncludes :C{n // 2} ." for n in range(1500))
    before = terms(base)
    import_ontology(base, actor, "large", turtle("\n".join([*classes, *properties])), ImportOptions())
    assert [len(now) - len(then) for now, then in zip(terms(base), before, strict=True)] == [900, 1500]


def test_the_page_rehearses_imports_and_keeps_text_as_text(signed_in, admin, base, upload):
    client, url = signed_in(admin), reverse("admin:import_ontology", args=[base.id])
    assert url in client.get(reverse("admin:ontology", args=[base.id])).text
    source = SHIPS + '<urn:x:o> owl:imports "<img src=x>" .'
    dry = client.post(url + "?preview=1", {"file": upload(source), "language": "en"})
    assert ("&lt;img src=x&gt;" in dry.text, "ship" in terms(base)[0]) == (True, False)
    refused = client.post(url, {"file": upload("oops"), "language": "en"})
    assert (refused.status_code, "not valid Turtle" in refused.text) == (400, True)
    done = client.post(url, {"file": upload(source), "language": "en"})
    assert ("owl:disjointWith" in done.text, "ship" in terms(base)[0]) == (True, True)


def test_the_commands(base, turtle, tmp_path, capsys):
    path = tmp_path / "ships.ttl"
    path.write_bytes(turtle(SHIPS + '<urn:x:o> owl:imports "\\u001b[2J" .'))
    call_command("import_ontology", path, "--dry-run")
    printed = capsys.readouterr().out
    assert ("owl:disjointWith" in printed, "\x1b" in printed, "ship" in terms(base)[0]) == (True, False, False)
    call_command("import_ontology", path, "--base", base.name)
    assert "Classes: 1 new, 1 changed, 0 unchanged." in capsys.readouterr().out
    call_command("export_ontology", "--syntax", "rdfxml")
    base.refresh_from_db()
    assert capsys.readouterr().out.encode() == export_ontology(base, "rdfxml")
    with pytest.raises(Invalid, match="No such file"):
        call_command("import_ontology", tmp_path / "missing.ttl")


def test_serving_does_not_load_rdflib():
    code = "import django, sys; django.setup(); import config.urls; sys.exit('rdflib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
