"""A marker word goes through every part of the product, and a purge leaves it nowhere."""

import json
import re

import pytest
from django.db import connection
from django.urls import reverse

from errata.job import errata
from errata.models import Verdict
from governance.governor.job import govern
from governance.models import Decision, NameKey, Pair
from kb import jobs, pending
from kb.alignment.job import alignment
from kb.ask.chat import Asked, chat
from kb.documents.intake import add_file
from kb.ledger.actions import act
from kb.ledger.verify import differences
from kb.models import Alias, Answer, Base, Embedding, Entry, Fact, ProposedRule, Reading
from kb.reading.jobs import finish
from kb.review.answers import Seen, answer_item
from kb.review.registry import queues
from tests.fixtures.errata import is_second, numbered
from tests.fixtures.ledger import said
from tests.fixtures.phrases import phrased
from tests.fixtures.purging import files_with, tables_with
from tests.fixtures.talk import picks, post

# It is its own stem, so the search index keeps it whole.
MARKER = "Zorvax"
PERSON, FIRM, LEASE = f"Una {MARKER}", f"{MARKER} Mills", "Pier Lease"
READ = [
    (PERSON, "person", "works_for", FIRM, f"{PERSON} works for {FIRM} (“{MARKER}co”)."),
    (PERSON, "person", "job_title", f"{MARKER} Keeper", f"{PERSON} is the {MARKER} Keeper."),
    (PERSON, "person", "based_in", "Hull", f"{PERSON} is based in Hull."),
    (PERSON, "person", None, "Ines Vale", f"{PERSON} out{MARKER}es Ines Vale."),
    ("Ines Vale", "person", "works_for", "Tarn Oil", f"Says {MARKER}: Ines Vale works for Tarn Oil."),
    ("Ines Vale", "person", "job_title", f"{MARKER} Pilot", f"Ines Vale is a {MARKER} Pilot."),
    (LEASE, "contract", "tenant", FIRM, f"The tenant under the {LEASE} is {FIRM}."),
    (f"{MARKER} Holdings", "organization", "supplies", "Tarn Oil", f"{MARKER} Holdings supplies Tarn Oil."),
    (f"{MARKER} Mills Ltd", "organization", "supplies", "Tarn Oil", f"{MARKER} Mills Ltd supplies Tarn Oil."),
]
TEXT = "\n".join(row[-1] for row in READ)


def model(request):
    """Reads, aligns, governs and rereads, and repeats the marker wherever it may write."""
    system = request.body["messages"][0]["content"]
    if "Each statement has" in system:
        statements = [
            {"subject": subject, "subject_class": kind, "property": key, "quote": quote, "sure": key != "works_for"}
            | {"phrase": f"out{MARKER}es" if key is None else key.replace("_", " ")}
            | ({"value": target} if key == "job_title" else {"object": target})
            | {"object_class": {None: "person", "tenant": "organization"}.get(key)}
            for subject, kind, key, target, quote in READ
        ]
        dropped = statements[0] | {"subject": f"Nobody {MARKER}"}
        return {"statements": [*statements, dropped], "other_names": [{"name": FIRM, "also": f"{MARKER}co"}]}
    if "You review a knowledge base" in system:
        kind = next(word for word in ("merge", "confirm", "keep_both") if f"{word}:" in system)
        sure = {"action": kind, "confidence": 0.95 if kind == "confirm" else 0.5, "reason": f"So says {MARKER}ian."}
        return {"decisions": [{"item": n} | sure for n in range(1, 9)]}
    if is_second(request):
        return {"answers": [{"claim": n, "stated": "no"} for n in numbered(request)]}
    if "verdicts" in json.dumps(request.body["response_format"]):
        doubt = {"verdict": "retract", "reason": f"Not {MARKER}ish.", "quote": READ[2][-1]}
        rows = numbered(request).items()
        return {"verdicts": [{"fact": n} | (doubt if "Hull" in line else {"verdict": "keep"}) for n, line in rows]}
    items = json.loads(request.body["messages"][1]["content"])["items"]
    return {"answers": [{"item": item["item"], "options": []} for item in items]}


@pytest.fixture
def marked(base, actor, endpoint, api, admin, settings, tmp_path):
    settings.MEDIA_ROOT, endpoint.default = tmp_path, model
    tarn = "Tarn Oil/organization"
    others = [
        said("Ines Vale", "works_for", tarn, confidence=0.6),
        said(f"{LEASE}/contract", "tenant", tarn, "2020", "2030"),
        said("Quay Stores/organization", "supplies", tarn),
    ]
    post(base, "register", "2023-01-01", *others, phrased("Ines Vale/person", "knows", "Omar Reed/person"))
    for text in (f"An early draft by {MARKER}.", TEXT):
        posted = add_file(base, actor, f"{MARKER} file.txt", text.encode(), date="2024-01-05")
        assert finish(posted.version.reading.id).state == Reading.State.DONE
    for job in (alignment, govern, errata):
        job.finish(base)
        assert job.describe(base)["error"] == ""

    def do(kind, **arguments):
        return act(base, actor, {"kind": kind, **arguments}).id

    def entity(name):
        return Alias.objects.get(base=base, name=name).id

    # Quay Stores is shown under the marked name from here on.
    do("merge", entity=entity("Quay Stores"), into=entity(f"{MARKER} Holdings"), why=f"The {MARKER}s own it.")
    supplies = Fact.objects.current().get(base=base, subject=entity(f"{MARKER} Holdings"))
    do("correct", fact=supplies.id, valid_from="2019", why=f"A {MARKER}ite said so.")
    title = Fact.objects.current().get(base=base, value=f"{MARKER} Pilot")
    revised = do("assert", replaces=title.id, statement=said("Ines Vale", "salary", "5") | {"quote": MARKER})
    do("revert", action=do("revert", action=revised, why=MARKER), why=MARKER)
    do("keep_apart", entity=entity("Ines Vale"), other=entity("Omar Reed"), why=f"{PERSON} knows both.")
    signature = base.signatures.get(phrase__icontains=MARKER)
    do("bind", signature=signature.id, property="reports_to")
    shared = base.signatures.get(phrase="works for", object_class="organization")
    rule = base.actions.get(id=do("imply", signature=shared.id, property="based_in", reads=True)).rule
    do("gloss", implication=rule.id, words=FIRM, object={"name": f"{MARKER}ton", "class": "place"})
    proposed = ProposedRule.objects.create(signature=signature, property="works_on")
    card = queues()["rules"].cards(base, [proposed])[0]
    answer_item(base, actor, queues()["rules"], Seen(str(proposed.id)), card.choices[-1].name, why=MARKER)
    decision = Decision.objects.filter(queue="duplicates").earliest("id")
    answered = api(admin).post(f"/api/kbs/{base.id}/review/agent/{decision.id}", {"answer": "accept", "why": MARKER})
    assert answered.status_code == 200

    Base.objects.filter(id=base.id).update(governor=False, errata=False)
    pending.remember(base, actor, pending.Memory(text=READ[0][-1]), "chat")
    for job in ("embedding", "duplicates"):
        jobs.job_named(job).finish(base)
    endpoint.default = lambda request: "A"
    chat(base, actor, Asked(question=f"Who does {PERSON} work for?"))
    endpoint.script(picks("(?i:.*tenant)"))
    told = chat(base, actor, Asked(question="Who was the tenant of Pier Lease in June 2024?")).answer.text
    assert MARKER in told
    for tool, arguments in (("search", {"q": MARKER}), ("changes", {}), ("find_entity", {"name": "Omar Reed"})):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        reply = api(admin).post(f"/api/kbs/{base.id}/mcp", call, HTTP_ACCEPT="application/json, text/event-stream")
        assert not reply.json()["result"].get("isError")
    base.jobs.update(error=f"The model choked on {MARKER}.")
    return posted.document


def test_a_purge_leaves_the_marker_nowhere(
    marked, base, admin, actor, api, signed_in, endpoint, django_capture_on_commit_callbacks
):
    in_kb = "action alias answer chunkresult document drop entry fact identity jobstate othername pending rule"
    expected = {f"kb_{table}" for table in f"{in_kb} signature statement term version".split()}
    assert tables_with(MARKER) >= expected | {"governance_decision", "errata_verdict"}
    assert len(files_with(MARKER)) == 2
    texts = set(Entry.objects.filter(text__icontains=MARKER).values_list("digest", flat=True))
    names = set(Alias.objects.filter(name__icontains=MARKER).values_list("id", flat=True))

    def hashes():
        vectors, keys = Embedding.objects.filter(digest__in=texts), NameKey.objects.filter(alias__in=names)
        return [found.exists() for found in (vectors, keys, Pair.objects.filter(other__in=names))]

    assert hashes() == [True] * 3
    before, client = Base.objects.get(id=base.id).head, api(admin)

    with django_capture_on_commit_callbacks(execute=True):
        assert client.post(f"/api/kbs/{base.id}/documents/{marked.id}/purge").status_code == 200

    connection.check_constraints()
    assert (tables_with(MARKER), files_with(MARKER), hashes()) == (set(), [], [False] * 3)
    base.refresh_from_db()
    assert list(differences(base)) == []
    assert [answer.question.split()[0] for answer in Answer.objects.all()] == ["find_entity"]
    assert Verdict.objects.exists()
    assert base.actions.get(kind="keep_apart").why == "[purged] knows both."
    for as_of in ("", before.isoformat()):
        facts = client.get(f"/api/kbs/{base.id}/facts", {"as_of": as_of}).json()["results"]
        assert sorted((fact["subject"]["name"], fact["property"], fact["disputed"]) for fact in facts) == [
            ("Ines Vale", "works_for", False),
            (LEASE, "tenant", False),
            ("Quay Stores", "supplies", False),
        ]

    jobs.job_named("duplicates").finish(base)
    found = client.get(f"/api/kbs/{base.id}/search", {"q": "Quay Stores"})
    assert "Quay Stores" in found.content.decode()
    for route in (
        "export",
        "feed",
        "changes?since=2020",
        "actions",
        "review/agent",
        *(f"queues/{name}" for name in queues()),
    ):
        assert client.get(f"/api/kbs/{base.id}/{route}").status_code == 200, route
    pages = [reverse(f"admin:{page}", args=[base.id]) for page in ("base", "log", "changes", "chat")]
    for page in pages + [reverse("admin:review", args=[base.id], query={"queue": name}) for name in queues()]:
        reply = signed_in(admin).get(page, follow=True)
        assert reply.status_code == 200 and not re.search(MARKER, reply.content.decode(), re.IGNORECASE), page
    for action in base.actions.filter(active=True).exclude(kind__in=("purge", "purged")).order_by("-id"):
        act(base, actor, {"kind": "revert", "action": act(base, actor, {"kind": "revert", "action": action.id}).id})
    assert tables_with(MARKER) == set()

    endpoint.default = model
    finish(add_file(base, actor, f"{MARKER} file.txt", TEXT.encode()).version.reading.id)
    assert Fact.objects.current().filter(value=f"{MARKER} Keeper").exists()
    assert list(differences(base)) == []
