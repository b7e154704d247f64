import pytest

from bench.temporal.sheet import BLANK, WAVES, keep_questions, load_sheets
from kb.errors import Invalid

SHEETS = load_sheets("all")
CASES = {
    *("succession", "changed_salary", "older_job", "deleted_document", "corrected_start", "merge"),
    *("year_only", "no_longer", "no_start", "lease", "nothing"),
}


def test_the_corpus_is_large_enough_and_a_third_is_held_out():
    documents = [document.name for sheet in SHEETS.values() for document in sheet.documents]
    questions = [question.id for sheet in SHEETS.values() for question in sheet.questions]
    assert len(set(documents)) == len(documents) >= 24
    assert len(set(questions)) == len(questions) >= 72
    assert len(SHEETS["test"].documents) >= len(documents) / 3


def test_the_parts_share_no_entity():
    tune, test = ({name for names in sheet.entities.values() for name in names} for sheet in SHEETS.values())
    assert not tune & test


@pytest.mark.parametrize("sheet", SHEETS.values(), ids=SHEETS)
def test_each_part_covers_every_case_wave_and_clock(sheet):
    assert {question.case for question in sheet.questions} >= CASES
    assert {document.wave for document in sheet.documents} == set(WAVES)
    assert {question.axis for question in sheet.questions} == {"world", "record"}
    amendments = [document.date for document in sheet.documents if "amendment" in document.name]
    assert len(amendments) == 5
    assert amendments != sorted(amendments)


@pytest.mark.parametrize("sheet", SHEETS.values(), ids=SHEETS)
def test_labels_quote_their_documents_and_questions_name_known_entities(sheet):
    for document in sheet.documents:
        for label in document.statements:
            assert sheet.class_of(label.fact[0])
            assert label.optional or (label.quote and label.quote in document.text)
    for question in sheet.questions:
        assert question.ask.count(BLANK) == 1
        assert sheet.class_of(question.entity)


def test_questions_are_picked_by_id_case_or_wildcard():
    kept = keep_questions(SHEETS, ["halyard-eve", "no_start", "roth-*"])
    ids = [question.id for question in kept["tune"].questions]
    assert ids == ["halyard-eve", "roth-known", "roth-gone", "sandhu-now", "sandhu-not-always"]
    with pytest.raises(Invalid, match="no question has the id or case 'typo'"):
        keep_questions(SHEETS, ["merge", "typo"])
