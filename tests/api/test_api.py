import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from kb import jobs
from kb.models import Token


def works(name, employer="Aldgate Mills", **more):
    return {
        "subject": {"name": name, "class": "person"},
        "property": "works_for",
        "object": {"name": employer, "class": "organization"},
        "quote": f"{name} works for {employer}.",
    } | more


def document(name, *statements):
    return {
        "name": name,
        "date": "2024-01-01",
        "text": " ".join(s["quote"] for s in statements),
        "statements": statements,
    }


@pytest.fixture
def call(api, admin, base):
    client = api(admin)
    return lambda method, path, *body, **options: getattr(client, method)(f"/api/kbs/{base.id}{path}", *body, **options)


def test_the_status_says_what_became_of_a_document(call, base):
    assert call("post", "/documents", document("a", works("Ida"))).status_code == 201
    unchanged = call("post", "/documents", document("a", works("Ida")))
    assert (unchanged.status_code, unchanged.json()["action"]) == (200, None)
    jobs.finish(base)
    assert call("get", "/status").json()["idle"] is True
    queued = call("post", "/documents", {"name": "b", "text": "Jon joined."})
    assert queued.status_code == 202
    assert call("get", f"/documents/{queued.json()['id']}").json()["state"] == "queued"
    assert call("get", "/status").json()["idle"] is False
    call("delete", f"/documents/{queued.json()['id']}")
    assert call("get", f"/documents/{queued.json()['id']}").json()["state"] == "deleted"


def test_a_quote_comes_with_its_offsets(call):
    added = call("post", "/documents", document("a", works("Zoë"), works("Jon"))).json()
    text = call("get", f"/documents/{added['id']}/text").json()["text"]
    (evidence,) = call("get", "/facts?entity=jon").json()["results"][0]["evidence"]
    assert text[evidence["start"] : evidence["end"]] == "Jon works for Aldgate Mills."


def test_later_pages_read_the_moment_of_the_first(call, api, admin):
    added = call("post", "/documents", document("a", *(works(f"Clerk {n}") for n in range(5)))).json()
    page = call("get", "/facts?limit=2").json()
    call("delete", f"/documents/{added['id']}")
    names = [fact["subject"]["name"] for fact in page["results"]]
    while page["next"]:
        page = api(admin).get(page["next"]).json()
        names += [fact["subject"]["name"] for fact in page["results"]]
    assert sorted(names) == [f"Clerk {n}" for n in range(5)]


def test_a_list_takes_the_same_queries_however_long(call, django_assert_num_queries):
    call("post", "/documents", document("a", *(works(f"Clerk {n}") for n in range(30))))
    with django_assert_num_queries(5):
        assert len(call("get", "/facts?entity=Aldgate Mills&at=2024").json()["results"]) == 30


def test_as_of_takes_an_offset_typed_into_a_url_and_a_bare_date(call):
    call("post", "/documents", document("a", works("Ida")))
    counts = [
        len(call("get", f"/facts?as_of={when}").json()["results"])
        for when in ("2999-01-01T00:00:00+02:00", "2001-01-01", "")
    ]
    assert counts == [1, 0, 1]


@pytest.mark.parametrize(
    ("query", "where"),
    [
        ("asof=2020", "asof"),
        ("as_of=yesterday", "as_of"),
        ("at=2021-13", "at"),
        ("entity_id=x", "entity_id"),
        ("entity=%00", "entity"),
        ("at=2020&at=2021", "at"),
        ("limit=5000", "limit"),
    ],
)
def test_a_bad_parameter_is_named(call, query, where):
    answer = call("get", f"/facts?{query}")
    assert (answer.status_code, answer.json()["where"]) == (400, where)


@pytest.mark.parametrize(
    ("wrong", "where"),
    [
        ({"valid_form": "2020"}, "statements[1].valid_form"),
        ({"subject": {"name": " ", "class": "person"}}, "statements[1].subject.name"),
        ({"subject": {"name": "Jon", "class": "persn"}}, "statements[1].subject.class"),
        ({"object": None, "value": "Aldgate"}, "statements[1]"),
        ({"quote": ""}, "statements[1].quote"),
    ],
)
def test_a_bad_statement_is_named_and_nothing_is_stored(call, wrong, where):
    answer = call("post", "/documents", document("a", works("Ida"), works("Jon") | wrong))
    assert (answer.status_code, answer.json()["where"]) == (400, where)
    assert call("get", "/documents").json()["results"] == []


@pytest.mark.parametrize(
    "body", ["[" * 100_000, '{"name": "\\ud800", "text": "a"}', '{"name": "a", "text": "\\u0000"}', "[]", "null", "{"]
)
@pytest.mark.parametrize("path", ["/documents", "/actions", "/ontology"])
def test_a_body_that_is_no_object_of_text_is_refused(call, path, body):
    assert call("post", path, body, content_type="application/json").status_code == 400


def test_one_bad_file_does_not_stop_the_others_and_originals_come_back(call):
    data = "Zoë joined.\r\n".encode("utf-16")
    files = [SimpleUploadedFile("empty.txt", b""), SimpleUploadedFile("note.txt", data)]
    answer = call("post", "/documents", {"file": files, "date": "2024-05"}, format="multipart")
    refused, added = answer.json()["results"]
    assert (answer.status_code, refused["status"], added["status"]) == (207, 400, 202)
    original = call("get", f"/documents/{added['id']}/original")
    assert (b"".join(original.streaming_content), original["Content-Type"]) == (data, "application/octet-stream")


def test_the_log_says_who_did_what_and_why(call):
    added = call("post", "/documents", document("a", works("Ida"))).json()
    call("post", f"/actions/{added['action']}/revert", {"why": "Sent in error"})
    revert, addition, _ = call("get", "/actions").json()["results"]
    assert (revert["user"], revert["why"], revert["reverts"], addition["reverted"]) == (
        "amara",
        "Sent in error",
        added["action"],
        True,
    )
    assert len(call("get", f"/facts?as_of={addition['at']}").json()["results"]) == 1


def test_an_editor_cannot_change_the_ontology_by_reverting(call, api, editor, base):
    declaration = base.actions.get().id
    undone = call("post", f"/actions/{declaration}/revert").json()["id"]
    for path, body in ((f"/actions/{undone}/revert", {}), ("/actions", {"kind": "revert", "action": undone})):
        assert api(editor).post(f"/api/kbs/{base.id}{path}", body).status_code == 403


def test_members_come_and_go_but_the_last_admin_stays(call, api, outsider, base):
    call("post", "/members", {"username": "otto", "role": "viewer"})
    assert [found["id"] for found in api(outsider).get("/api/kbs").json()["results"]] == [base.id]
    call("post", "/members", {"username": "otto", "role": None})
    assert api(outsider).get("/api/kbs").json()["results"] == []
    assert "only admin" in call("post", "/members", {"username": "amara", "role": "editor"}).json()["detail"]


def test_a_setting_changes_alone(call):
    assert call("patch", "", {"date_order": "dmy"}).json() == call("get", "").json()
    assert (call("get", "").json()["date_order"], call("get", "").json()["name"]) == ("dmy", "Test base")


def test_a_token_is_stored_hashed_and_can_be_revoked(client, admin, capsys):
    call_command("token", "amara")
    secret = capsys.readouterr().out.splitlines()[-1]
    assert secret not in str(list(Token.objects.values()))
    headers = {"Authorization": f"Bearer {secret}"}
    (token,) = client.get("/api/tokens", headers=headers).json()["results"]
    assert client.delete(f"/api/tokens/{token['id']}", headers=headers).status_code == 204
    assert client.get("/api/tokens", headers=headers).status_code == 401


def test_the_openapi_schema_is_valid_and_has_both_clocks(tmp_path):
    call_command(
        "spectacular", "--validate", "--fail-on-warn", "--format=openapi-json", f"--file={tmp_path / 'api.json'}"
    )
    facts = json.loads((tmp_path / "api.json").read_text())["paths"]["/api/kbs/{kb}/facts"]["get"]
    assert {"at", "as_of"} <= {parameter["name"] for parameter in facts["parameters"]}


def test_asking_for_a_preview_where_there_is_none_writes_nothing(call):
    assert call("patch", "?preview=true", {"name": "Renamed"}).status_code == 400
    assert call("get", "").json()["name"] == "Test base"
