"""What search finds and in what order, with the stand-in embedder."""

import pytest

from kb.ask.search import FactHit, PassageHit, candidates, search
from kb.ask.search.entries import forget
from kb.ask.search.jobs import indexing
from kb.ask.search.passages import LONGEST, passages_of
from kb.errors import Invalid
from kb.ledger.queries import moment
from kb.models import Embedding, Entry, Term
from kb.periods import optional_period
from tests.fixtures.ledger import Ledger, said

EMPLOYS = {"key": "works_for", "description": "The organization that employs a person."}


def find(ledger, q, at=None, as_of=None, **options):
    return search(ledger.base, moment(ledger.base, as_of), q, optional_period(at), **options).hits


def targets(hits):
    return [hit.fact["value"] or hit.fact["object"]["name"] for hit in hits if isinstance(hit, FactHit)]


def documents(hits):
    return [hit.passage["document"]["name"] for hit in hits if isinstance(hit, PassageHit)]


@pytest.mark.parametrize(("declared", "is_indexed"), [(EMPLOYS, True), (EMPLOYS, False), ({"key": "works_for"}, True)])
def test_the_present_employer_comes_before_thirty_past_ones(ledger, indexed, declared, is_indexed):
    ledger.declare(declared)
    past = [said("Ada", "works_for", f"Employer {n}/ship", str(1990 + n), str(1990 + n)) for n in range(30)]
    ledger.add("cv", "2024", *past, said("Ada", "works_for", "Ostra Marine Holdings/ship", "2021"))
    if is_indexed:
        indexed(ledger.base)
    first, *rest = find(ledger, "Ada employer")
    assert (targets([first]), first.tense) == (["Ostra Marine Holdings"], "present")
    assert [hit.tense for hit in rest if isinstance(hit, FactHit)][:10] == ["ended"] * 10
    assert targets(find(ledger, "Ada employer", at="1995")) == ["Employer 5"]


def test_an_ended_fact_comes_first_when_it_is_the_one_asked_for(ledger, indexed):
    ledger.add(
        "cv", "2024", said("Ida", "serves", "Tern/ship", "2001", "2003"), said("Ida", "serves", "Auk/ship", "2004")
    )
    ledger.add("plan", "2024", said("Ida", "serves", "Skua/ship", "2999"))
    indexed(ledger.base)
    assert targets(find(ledger, "Ida Tern"))[0] == "Tern"
    hits = find(ledger, "Ida", kind="fact")
    assert targets(hits)[0] == "Auk"
    assert dict(zip(targets(hits), (hit.tense for hit in hits), strict=True)) == {
        "Auk": "present",
        "Tern": "ended",
        "Skua": "upcoming",
    }


@pytest.mark.parametrize("q", ["Ida Voss", "whom does ida voss's crew serve?", "Ida", "Voss", "Ida Vossl"])
def test_a_fact_is_found_by_name_before_it_is_indexed(ledger, q):
    ledger.add("log", "2020", said("Ida Voss", "serves", "Tern/ship", "2020"), said("Bo", "serves", "Auk/ship"))
    results = search(ledger.base, ledger.now(), q)
    assert targets(results.hits) == ["Tern"]
    assert any("still being indexed" in note for note in results.notes)


def test_a_deleted_document_is_gone_at_once_and_there_before(ledger, indexed):
    posted = ledger.add("secret", "2020", said("Ida", "commands", "Zebra-771/ship", "2020"))
    ledger.add("other", "2020", said("Bo", "serves", "Auk/ship"))
    indexed(ledger.base)
    before = ledger.now()
    deletion = ledger.act("delete_document", document=posted.document.id)
    deleted = ledger.now()
    assert find(ledger, "Zebra-771") == []
    earlier = find(ledger, "Zebra-771", as_of=before)
    assert (targets(earlier), documents(earlier)) == (["Zebra-771"], ["secret"])

    ledger.revert(deletion)
    indexed(ledger.base)
    assert documents(find(ledger, "Zebra-771")) == ["secret"]
    assert find(ledger, "Zebra-771", as_of=deleted) == []


def test_only_the_version_of_that_moment_is_searched(ledger, indexed):
    start = ledger.now()
    ledger.add("rules", "2020", text="Lanterns burn paraffin.")
    first = ledger.now()
    second = ledger.add("rules", "2021", text="Lanterns burn acetylene.")
    indexed(ledger.base)
    assert find(ledger, "lanterns", as_of=start) == []
    assert find(ledger, "paraffin") == []
    for as_of, fuel in ((first, "paraffin"), (None, "acetylene")):
        (hit,) = find(ledger, "lantern", as_of=as_of)
        assert fuel in hit.passage["text"]
    ledger.revert(second.action.id)
    assert documents(find(ledger, "paraffin")) == ["rules"]


def test_at_admits_passages_written_by_then_or_quoting_a_fact_of_then(ledger, indexed):
    ledger.add("early", "2010-06", text="The lighthouse is white.")
    ledger.add("undated", None, text="The lighthouse is tall.")
    ledger.add("memoir", "2024", said("Ida", "serves", "Lighthouse/ship", "2009", "2011"))
    late = ledger.add("late", "2024", text="The lighthouse is red.")
    indexed(ledger.base)
    assert set(documents(find(ledger, "lighthouse", at="2010"))) == {"early", "undated", "memoir"}
    assert documents(find(ledger, "lighthouse", at="2008")) == ["undated"]
    before = ledger.now()
    ledger.act("redate_document", document=late.document.id, date="2001")
    assert "late" in documents(find(ledger, "lighthouse", at="2008"))
    assert "late" not in documents(find(ledger, "lighthouse", at="2008", as_of=before))


def test_words_are_found_across_accents_scripts_and_spellings(ledger, indexed, monkeypatch):
    monkeypatch.setenv("FACTLEDGER_LOCAL_EMBEDDING_MODEL", "OFF")
    found_by = {
        "José came.": "jose",
        "Rene left.": "RENÉ",
        "Łódź and Nguyễn": "lodz nguyen",
        "李伟是北方航运公司的首席财务官。": "财务官",
        "王芳住在上海。": "谁住在上海",
        "東京でコーヒーを飲む": "コーヒー",
        "Договор подписан": "договор",
        "किराया बढ़ा": "किराया",
        "It costs $151,500.": "151500",
        "Two invoices": "invoice",
    }
    for text in found_by:
        ledger.add(f"note {len(text)} {ord(text[0])}", "2020", text=text)
    indexing.finish(ledger.base)
    for text, q in found_by.items():
        (hit,) = find(ledger, q)
        assert text in hit.passage["text"]


def test_a_chinese_name_is_found_inside_a_question(ledger):
    ledger.add("log", "2020", said("李伟", "serves", "北方航运/ship"), said("王芳", "serves", "海燕/ship"))
    assert targets(find(ledger, "李伟在哪里工作")) == ["北方航运"]


def test_meaning_finds_what_shares_no_word(ledger, indexed, embedder):
    embedder.synonyms = {"pay": "wage", "beacon": "lighthouse"}
    ledger.add("log", "2020", said("Ida", "serves", "Tern/ship"), said("Ida", "wage", "900"))
    ledger.add("note", "2020", text="lighthouse")
    indexed(ledger.base)
    assert targets(find(ledger, "Ida pay")) == ["900", "Tern"]
    assert documents(find(ledger, "beacon")) == ["note"]
    assert find(ledger, "volcano") == []


def test_common_words_are_asked_for_together(ledger, indexed, monkeypatch):
    monkeypatch.setattr(candidates, "_RARE", 1)
    monkeypatch.setattr(candidates.Candidates, "add_by_meaning", lambda *_: None)
    for n, text in enumerate(["rope", "rope", "tar", "tar", "rope and tar", "oakum", "oakum"]):
        ledger.add(f"n{n}", "2020", text=text)
    indexed(ledger.base)
    assert documents(find(ledger, "tar rope")) == ["n4"]
    assert set(documents(find(ledger, "tar oakum"))) == {"n5", "n6"}


def test_a_passage_knows_its_place_in_a_long_text(ledger, indexed):
    filler = "Nothing much happened on that day, as the café was shut.\n\n" * 80
    posted = ledger.add("diary", "2020", text=f"{filler}A narwhal surfaced.\n\n{filler}")
    indexed(ledger.base)
    (hit,) = find(ledger, "narwhal")
    assert posted.version.text[hit.passage["start"] : hit.passage["end"]] == hit.passage["text"]


def test_paragraphs_are_passages_and_a_heading_goes_with_the_next():
    first, second = "# Ropes\n\n" + "Coil them. " * 9 + "Always.", "Tar it. " * 100
    text = f"\n{first}\n \n{second}\n\nEnd."
    passages = list(passages_of(text))
    assert passages[0] == (1, first) and [len(passage) <= LONGEST for _, passage in passages] == [True] * 4
    assert all(text[start:].startswith(passage) for start, passage in passages)
    assert " ".join(passage for _, passage in passages).split() == text.split()


def test_a_reworded_property_is_found_by_its_new_words(ledger, indexed):
    ledger.add("log", "2020", said("Ida", "serves", "Tern/ship"))
    indexed(ledger.base)
    for label in ("sails aboard", "crews"):
        ledger.declare({"key": "serves", "label": label})
        indexed(ledger.base)
        assert targets(find(ledger, label)) == ["Tern"]
    assert find(ledger, "aboard") == []


def test_nothing_of_another_base_shows(ledger, indexed):
    other = Ledger()
    other.add("log", "2020", said("Ida Voss", "serves", "Narwhal/ship"))
    ledger.add("log", "2020", said("Bo", "serves", "Auk/ship"))
    indexed(other.base), indexed(ledger.base)
    for q in ("Ida Voss", "Narwhal", "Narwahl"):
        assert targets(find(other, q)) == ["Narwhal"]
        results = search(ledger.base, ledger.now(), q)
        assert (results.hits, results.notes) == ([], [])


def test_the_query_is_only_text(ledger, indexed):
    ledger.add("log", "2020", said("Ida", "serves", "Tern/ship"), text="x" * 5000 + " it's a \\ 100% {odd} :* & | !")
    indexed(ledger.base)
    for q in ("'", "\\", "%(x)s %s {0}", "a:* & !b | (", "the", "x" * 500, "李" * 500, "a " * 250, "\u0301", "🙂"):
        assert targets(find(ledger, q)) == []
    for q in ("", "  ", "x" * 501, "a\x00", "\ud800", "\ufdfa" * 400):
        with pytest.raises(Invalid, match=r"^q: "):
            find(ledger, q)


def test_the_number_of_queries_does_not_follow_the_hits(ledger, indexed, django_assert_max_num_queries):
    ledger.add("log", "2020", *(said("Ida", "serves", f"Ship {n}/ship", "2020") for n in range(40)))
    indexed(ledger.base)
    now = ledger.now()
    search(ledger.base, now, "Ida")
    with django_assert_max_num_queries(17):
        assert len(search(ledger.base, now, "Ida serves", optional_period("2021"), limit=50).hits) > 40


def test_forgetting_leaves_no_word_and_no_vector(ledger, indexed):
    ledger.add("kept", "2020", text="A walrus.")
    posted = ledger.add("erased", "2020", text="A walrus and a narwhal.")
    indexed(ledger.base)
    forget(ledger.base, Entry.objects.filter(version=posted.version))
    terms = Term.objects.filter(word__startswith=f"{ledger.base.id}:")
    assert {term.word.split(":")[1]: term.entries for term in terms} == {"kept": 1, "walrus": 1}
    assert Embedding.objects.filter(base=ledger.base).count() == 1
