import pytest
from django.urls import reverse

from kb.models import Fact, JobState
from tests.fixtures.phrases import phrased, post, things_to_align

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def open_page(signed_in, admin, base):
    client = signed_in(admin)

    def request(route, *ids, query=None, **posted):
        url = reverse(f"admin:{route}", args=[base.id, *ids], query=query)
        return client.post(url, posted, follow=True) if posted else client.get(url)

    return request


def facts(key):
    return [(fact.subject.name, fact.object.name) for fact in Fact.objects.current().filter(property=key)]


def test_an_editor_binds_a_phrase_in_either_direction_or_to_none(open_page, base):
    post(base, "one", phrased("Ida/person", "bosses", "Bo/person"))
    signature = base.signatures.get().id
    assert "Bo · reports to · Ida" in open_page("bind", signature).text
    assert "It would start saying" in open_page("bind", signature, query={"preview": 1}, property="reports_to").text
    open_page("bind", signature, property="reports_to (reversed)")
    assert facts("reports_to") == [("Bo", "Ida")]
    open_page("bind", signature, property="-")
    assert facts("reports_to") == []
    assert "Means no property" in open_page("signatures", query={"show": "bound"}).text


def test_a_person_writes_rules_and_corrects_glosses(open_page, base):
    rule, proposal = things_to_align(base)
    assert open_page("imply", rule.signature_id, property="works_for", source="fixed").status_code == 400
    open_page("imply", rule.signature_id, property="works_for", source="fixed", target="Fen Trust")
    open_page("review_answer", query={"queue": "rules", "item": proposal.id}, choice="approve")
    for place in ("Ely", "Diss"):
        open_page("gloss", rule.id, words="project fen", target=place)
    assert [facts(key) for key in ("works_for", "works_on", "based_in")] == [
        [("Ulla", target)] for target in ("Fen Trust", "Project Fen", "Diss")
    ]


def test_documents_words_stay_text(open_page, base):
    rule, _ = things_to_align(base)
    post(base, HOSTILE, *(phrased(f"{HOSTILE}{n}/person", HOSTILE, HOSTILE) for n in range(3)))
    signature = base.signatures.get(phrase=HOSTILE)
    open_page("imply", signature.id, property="job_title", source="end")
    open_page("gloss", rule.id, words=HOSTILE, target=HOSTILE)
    JobState.objects.update(error=HOSTILE)
    routes = [["signatures"], ["rules"], ["glosses", rule.id]]
    for route in [*routes, ["bind", signature.id], ["imply", signature.id]]:
        text = open_page(*route).text
        assert "&lt;img src=x" in text and "<img src=x" not in text, route
