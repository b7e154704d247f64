import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from governance.duplicates.finding import MOST_PAIRS
from governance.duplicates.job import duplicates
from governance.duplicates.namesakes import open_namesakes
from governance.duplicates.pairs import describe_pairs, open_pairs
from governance.duplicates.queues import Duplicates, Namesakes
from kb.errors import Changed, Invalid
from kb.ledger.actions import act
from kb.ledger.write import Actor
from kb.models import Role
from kb.review.answers import Seen, answer_item
from tests.fixtures.ledger import Ledger, said

TERN, SKUA = "Tern/ship", "Skua/ship"
AGENT = Actor(agent="governor")


def name(ledger, *names):
    """Each in a document of its own, whose id is returned."""
    return [ledger.add(f"on {one}", "2020-01-01", said(one, "wage", "10")).document.id for one in names]


def body_for(pair, kind):
    return {"kind": kind, "entity": pair.entity_id, "into" if kind == "merge" else "other": pair.into_id}


def views(ledger):
    ledger.now()
    return describe_pairs(ledger.base, open_pairs(ledger.base))


def shown(ledger):
    """With no job run: what a write alone has left."""
    return sorted((view["entity"]["name"], view["into"]["name"], *view["cautions"]) for view in views(ledger))


def found(ledger):
    duplicates.finish(ledger.base)
    return shown(ledger)


def merge(ledger, gone, kept, actor=None):
    body = {"kind": "merge", "entity": ledger.entity(gone), "into": ledger.entity(kept)}
    return act(ledger.base, actor or ledger.actor, body).id


def keep_apart(ledger, one, other):
    return ledger.act("keep_apart", entity=ledger.entity(one), other=ledger.entity(other))


def test_three_spellings_become_one_entity_and_unmerging_restores_every_fact(ledger):
    for number, spelling in enumerate(("Norvik Corp", "NORVIK Corp.", "Norvik Corporation")):
        ledger.add(spelling, "2020-01-01", said(f"Crew {number}", "commands", f"{spelling}/ship", f"202{number}"))
    pairs, facts = found(ledger), ledger.spans()
    assert len(pairs) == 3
    merges = []
    while pair := open_pairs(ledger.base).first():
        merges.append(ledger.act(**body_for(pair, "merge")))
    assert (len(merges), len({fact["object"]["id"] for fact in ledger.facts()})) == (2, 1)
    for action in merges:
        ledger.revert(action)
    assert (shown(ledger), ledger.spans()) == (pairs, facts)


def test_versions_and_subsidiaries_are_never_offered_without_a_caution(ledger):
    name(ledger, "Falcon 2/ship", "Falcon 3/ship", "Norvik/ship", "Norvik Marine/ship")
    assert found(ledger) == [("Norvik", "Norvik Marine", "extra_word")]


@pytest.mark.parametrize("order", [1, -1])
def test_each_kind_of_likeness_is_found_in_either_order(ledger, order):
    pairs = [
        ("A. Ruiz", "Ana Ruiz"),
        ("Ek", "Zoe Ek"),
        ("Kite/ship", "Project Kite/ship"),
        ("Nat Oyelowo", "Natalie Oyelowo"),
        ("OBL/ship", "Ostra Bulk Lines/ship"),
        ("Sandpiper 7/ship", "Sandpipper 7/ship"),
        ("Wandering Albatros/ship", "Wandering Albatross/ship"),
    ]
    for side in (0, 1)[::order]:
        ledger.add(f"list {side}", "2020-01-01", *(said(pair[side], "wage", "10") for pair in pairs))
        duplicates.finish(ledger.base)
    assert sorted(map(sorted, shown(ledger))) == [[one.removesuffix("/ship") for one in pair] for pair in pairs]


def test_a_slip_is_found_anywhere_in_a_name_though_a_crowd_shares_most_of_it(ledger):
    crowd = [f"{letter * 4} International Lines" for letter in "abcdefghijklmnopqrstuvwxyz"]
    slips = ["Borvik International Lines", "Norvik International Lines", "Petrel", "Pettrel", "Tarnhold", "Tarnholm"]
    ledger.add("list", "2020-01-01", *(said(f"{one}/ship", "wage", "10") for one in crowd + slips))
    assert sorted(one for pair in found(ledger) for one in pair) == slips


def test_names_close_in_meaning_pair(ledger, embedder):
    embedder.synonyms["personnel"] = "staff"
    name(ledger, "Staff Launch/ship", "Personnel Launch/ship", "Harbour Launch/ship")
    assert found(ledger) == [("Personnel Launch", "Staff Launch")]
    assert views(ledger)[0]["signal"] == "meaning"


def test_a_crowd_of_names_close_in_meaning_does_not(ledger, embedder):
    embedder.synonyms |= {"personnel": "staff", "crew": "staff"}
    name(ledger, "Staff Launch/ship", "Personnel Launch/ship", "Crew Launch/ship")
    assert found(ledger) == []


def test_names_are_compared_with_no_embedding_model(ledger, monkeypatch):
    monkeypatch.setenv("FACTLEDGER_LOCAL_EMBEDDING_MODEL", "OFF")
    name(ledger, "A. Ruiz", "Ana Ruiz")
    assert (len(found(ledger)), duplicates.has_work(ledger.base)) == (1, False)


def test_another_name_pairs_while_its_document_counts_unless_it_is_generic(ledger):
    def calling(spelling, *other_names):
        statement = said(spelling, "wage", "10")
        statement["subject"]["other_names"] = other_names
        return ledger.add(f"calling {spelling}", "2020-01-01", statement).document.id

    name(ledger, "Ida Moen", "Ida Lindqvist")
    notice = calling("Ida Lindqvist", "Ida Moen")
    calling("Jon Berg", "the Tenant", "Berg")
    calling("Kai Berg", "the Tenant", "Berg")
    assert found(ledger) == [("Ida Moen", "Ida Lindqvist")]
    ledger.act("delete_document", document=notice)
    assert shown(ledger) == []


def test_different_keys_unrelated_classes_and_other_bases_never_pair(ledger):
    name(ledger, "Ana Ruiz/person/1", "A. Ruiz/person/2", "Ida Ek/pilot", "I. Ek/ship", "Jon Moen")
    other = Ledger()
    name(other, "J. Moen")
    assert found(other) == found(ledger) == []


def test_a_pair_closes_when_its_entities_can_no_longer_be_one(ledger):
    name(ledger, "Ana Ruiz/person/1", "A. Ruiz", "Anita/person/2", "Ida Ek/pilot", "I. Ek")
    assert len(found(ledger)) == 2
    merge(ledger, "Anita", "A. Ruiz")
    ledger.declare(classes=[{"key": "pilot", "parents": []}])
    assert shown(ledger) == []


def test_a_mention_that_fits_two_entities_pairs_with_both_and_stays_apart_once_told(ledger):
    _, _, cook = name(ledger, "Ida", "Ida/pilot", "Ida/cook")
    assert found(ledger) == [("Ida", "Ida", "ambiguous")] * 2
    apart = ledger.act(
        **body_for(open_pairs(ledger.base).get(one__class_key="person", other__class_key="pilot"), "keep_apart")
    )
    ledger.act("delete_document", document=cook)
    assert (len(ledger.entities("Ida")), found(ledger)) == (2, [])
    ledger.revert(apart)
    assert len(ledger.entities("Ida")) == 1


def test_a_pair_goes_at_once_however_it_is_settled_and_comes_back_on_revert(ledger):
    document, _ = name(ledger, "Zebra-771/ship", "Zebra 771/ship")
    pairs = found(ledger)
    pair = open_pairs(ledger.base).get()
    for body in (
        body_for(pair, "merge"),
        body_for(pair, "keep_apart"),
        {"kind": "delete_document", "document": document},
    ):
        action = ledger.act(**body)
        assert shown(ledger) == found(ledger) == []
        ledger.revert(action)
        assert (shown(ledger), open_pairs(ledger.base).get().id) == (pairs, pair.id)


def test_keeping_apart_holds_for_the_whole_cluster(ledger):
    _, first, *_ = name(ledger, "Ana Ruiz", "A. Ruiz", "Ruiz", "Dr Ana Ruiz")
    keep_apart(ledger, "A. Ruiz", "Ana Ruiz")
    merge(ledger, "A. Ruiz", "Ruiz")
    joined = merge(ledger, "Ana Ruiz", "Dr Ana Ruiz")
    assert found(ledger) == []
    # The name that was judged is gone, and its entity is not.
    ledger.act("delete_document", document=first)
    assert found(ledger) == []
    with pytest.raises(Changed, match="kept apart"):
        merge(ledger, "Ruiz", "Dr Ana Ruiz", AGENT)
    ledger.revert(joined)
    assert sorted(pair[:2] for pair in found(ledger)) == [("Dr Ana Ruiz", "Ana Ruiz"), ("Ruiz", "Dr Ana Ruiz")]


def test_a_person_may_merge_what_was_kept_apart_and_the_judgement_returns_with_a_revert(ledger):
    name(ledger, "Ana Ruiz", "A. Ruiz")
    keep_apart(ledger, "A. Ruiz", "Ana Ruiz")
    merged = merge(ledger, "A. Ruiz", "Ana Ruiz")
    assert len(ledger.entities()) == 1
    ledger.revert(merged)
    assert found(ledger) == []


def test_a_series_gives_no_flood_and_costs_no_query_for_each_name(ledger):
    def queries_for(numbers):
        ledger.add(f"list {numbers}", "2020-01-01", *(said(f"Sailor {number}", "wage", "10") for number in numbers))
        duplicates.finish(ledger.base)
        name(ledger, f"Sailor {numbers.stop}0")
        with CaptureQueriesContext(connection) as queries:
            duplicates.finish(ledger.base)
        return len(queries)

    name(ledger, "Sailor")
    assert queries_for(range(10, 20)) == queries_for(range(1000, 1200))
    assert len(shown(ledger)) == MOST_PAIRS


def two_li_weis(ledger):
    ledger.add("a", "2020-01-01", said("Li Wei", "born", "1961"), said("Li Wei", "commands", TERN))
    ledger.add("b", "2020-01-01", said("Li Wei", "born", "1988"), said("Li Wei", "commands", SKUA))
    return open_namesakes(ledger.base).get()


def clusters(ledger):
    facts = ledger.facts("Li Wei")
    subjects = {fact["subject"]["id"] for fact in facts}
    return sorted(
        sorted(fact["value"] or fact["object"]["name"] for fact in facts if fact["subject"]["id"] == subject)
        for subject in subjects
    )


def test_one_answer_splits_namesakes_who_are_then_kept_apart(ledger):
    item = two_li_weis(ledger)
    split = answer_item(ledger.base, ledger.actor, Namesakes(), Seen(str(item.id)), "split")
    assert clusters(ledger) == [["1961", "Tern"], ["1988", "Skua"]]
    assert (found(ledger), ledger.conflicts()) == ([], [])
    one, other = (entity.entity_id for entity in ledger.entities("Li Wei"))
    with pytest.raises(Changed, match="kept apart"):
        act(ledger.base, AGENT, {"kind": "merge", "entity": one, "into": other})
    ledger.revert(split.id)
    assert open_namesakes(ledger.base).count() == 1


def test_more_documents_can_go_with_the_namesake(ledger):
    two_li_weis(ledger)
    ledger.add("c", "2021-01-01", said("Li Wei", "wage", "10"))
    (card,) = Namesakes().cards(ledger.base, open_namesakes(ledger.base))
    options = card.choices[0].fields[0].options
    assert sorted(options.values()) == ["b", "c"]
    answer_item(ledger.base, ledger.actor, Namesakes(), Seen(card.key), "split", {"documents": list(options)})
    assert clusters(ledger) == [["10", "1988", "Skua"], ["1961", "Tern"]]


def test_a_conflict_that_no_split_would_settle_is_no_namesake_item(ledger):
    ledger.add("a", "2020-01-01", said("Ida", "born", "1961"), said("Ida", "born", "1988"))
    for document, born, keyed in (("b", "1970", "1971"), ("c", "1970-03-04", "1972")):
        ledger.add(document, "2020-01-01", said("Jon", "born", born), said("Kai/person/7", "born", keyed))
    assert (len(ledger.conflicts()), open_namesakes(ledger.base).count()) == (3, 0)


def test_a_split_must_leave_something(ledger):
    with pytest.raises(Invalid, match="leave at least one out"):
        ledger.act("split", documents=name(ledger, "Ida"), entity=ledger.entity("Ida"))


def test_the_split_page(ledger, admin, signed_in):
    ledger.base.members.create(user=admin, role=Role.EDITOR)
    two_li_weis(ledger)
    client, url = signed_in(admin), reverse("admin:split", args=[ledger.base.id, ledger.entity("Li Wei")])
    choices = client.get(url).context["form"].fields["documents"].choices
    assert [label.split(" · ")[0] for _, label in choices] == ["b", "a"]
    assert client.post(url, {}).status_code == 400
    assert client.post(url, {"documents": [choices[0][0]]}).status_code == 302
    assert clusters(ledger) == [["1961", "Tern"], ["1988", "Skua"]]


def test_the_api_lists_both_kinds_with_their_evidence(ledger, admin, api):
    ledger.base.members.create(user=admin, role=Role.VIEWER)
    item = two_li_weis(ledger)
    name(ledger, "L. Wei")
    duplicates.finish(ledger.base)
    url = f"/api/kbs/{ledger.base.id}/duplicates"
    (pair,) = api(admin).get(url).json()["results"]
    assert (pair["signal"], pair["into"]["name"], len(pair["into"]["facts"])) == ("initials", "Li Wei", 4)
    assert pair["entity"]["facts"][0]["evidence"][0]["document"]["name"] == "on L. Wei"
    (namesake,) = api(admin).get(f"{url}/namesakes").json()["results"]
    assert (namesake["id"], namesake["documents"]) == (item.id, [ledger.base.documents.get(key="b").id])


def test_cards_cost_the_same_however_many_and_either_name_can_be_kept(ledger, django_assert_num_queries):
    name(ledger, "A. Ruiz", "Ana Ruiz", "I. Ek", "Ida Ek", "J. Moen", "Jon Moen")
    duplicates.finish(ledger.base)
    pairs = list(open_pairs(ledger.base))
    for some in (pairs[:1], pairs):
        with django_assert_num_queries(7):
            cards = Duplicates().cards(ledger.base, some)
    answer_item(ledger.base, ledger.actor, Duplicates(), Seen(cards[0].key), "merge")
    answer_item(ledger.base, ledger.actor, Duplicates(), Seen(cards[1].key), "merge_back")
    answer_item(ledger.base, ledger.actor, Duplicates(), Seen(cards[2].key), "keep_apart")
    assert ([span[0] for span in ledger.spans()], shown(ledger)) == (["Ana Ruiz", "I. Ek", "J. Moen", "Jon Moen"], [])
