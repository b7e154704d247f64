from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from kb.errors import Invalid, NotFound
from kb.ledger.actions import act
from kb.ledger.bases import create_base
from kb.ledger.queries import moment, spell_instant
from kb.ledger.write import Actor
from kb.models import Action, Base, Document, Reading

HEADER = "subject,property,value,from,to\n"
NOTHING = {"statements": []}


def run(*arguments, out=None):
    out = out or StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=out)
    return out.getvalue()


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    return write_file


def test_a_first_run_makes_a_base_and_a_second_changes_nothing(db, write, tmp_path):
    first = write("north/leads.csv", HEADER + "Mira,leads,Quay,2020,")
    write("south/leads.csv", HEADER + "Jon,leads,Pier,2021,")
    write("south/photo.png", "not read")
    write(".git/notes.txt", "hidden")
    said = run("ingest", tmp_path)
    assert "Created base" in said
    assert "photo.png: not a type that is read" in said
    assert said.endswith("2 files: 2 imported.\n")
    actions = Action.objects.count()
    assert run("ingest", first, tmp_path / "south/..").endswith("2 files: 2 unchanged.\n")
    assert (Action.objects.count(), Document.objects.count(), Base.objects.count()) == (actions, 2, 1)


def test_an_edited_file_is_a_new_version_and_a_deleted_one_stays_deleted(base, write):
    run("ingest", write("leads.csv", HEADER + "Mira,leads,Quay,2020,"))
    path = write("leads.csv", HEADER + "Mira,leads,Quay,2020,2022")
    run("ingest", path)
    document = Document.objects.get()
    assert document.versions.count() == 2
    act(base, Actor(), {"kind": "delete_document", "document": document.id})
    assert "it was deleted from the base" in run("ingest", path)
    assert not Document.objects.get().version.counts


def test_bad_files_do_not_stop_the_batch(base, write, tmp_path):
    write("a\x1b[2J.txt", "")
    write("b.csv", HEADER + "Mira,flies,Quay,,")
    write("c.csv", HEADER + "Mira,leads,Quay,2020,")
    out = StringIO()
    with pytest.raises(CommandError, match="3 files failed"):
        run("ingest", tmp_path / "gone.md", tmp_path, out=out)
    for words in ("gone.md: No such file", "The file is empty", "Row 2: the base has no property", "1 imported"):
        assert words in out.getvalue()
    assert "\x1b" not in out.getvalue()


def test_prose_is_read_here_and_a_failed_reading_is_tried_again(base, write, endpoint):
    path = write("memo.md", "Date: 5 July 2024\n\nMira Holt leads Project Quay.")
    endpoint.script(endpoint.error(401))
    with pytest.raises(CommandError, match="1 file failed"):
        run("ingest", path)
    said = {"subject": "Mira Holt", "property": "leads", "object": "Project Quay"}
    classes = {"subject_class": "person", "object_class": "project"}
    endpoint.script({"statements": [{"quote": "Mira Holt leads Project Quay.", **said, **classes}]})
    assert "memo.md: 1 statement, dated 2024-07-05" in run("ingest", path)
    assert '"Mira Holt leads Project Quay." (memo.md, 2024-07-05)' in run("facts", "mira", "holt")


@pytest.mark.django_db(transaction=True)
def test_an_endpoint_reads_several_files(base, write, tmp_path, endpoint):
    endpoint.default = NOTHING
    for number in range(6):
        write(f"{number}.md", f"Mira Holt wrote note {number}.")
    assert run("ingest", tmp_path, "--no-wait").endswith("6 queued.\n")
    assert not endpoint.requests
    assert run("ingest", tmp_path).endswith("6 read.\n")
    assert Reading.objects.filter(state="done").count() == len(endpoint.requests) == 6


def test_among_several_bases_one_must_be_named(base, write):
    other = create_base(None, "Other")
    path = write("leads.csv", HEADER + "Mira,leads,Quay,03/04/2020,")
    with pytest.raises(Invalid, match=f"{other.id}  Other"):
        run("ingest", path)
    run("ingest", path, "--base", "other", "--date-order", "dmy")
    assert "3 April 2020" in run("facts", "Mira", "--base", other.id)
    with pytest.raises(NotFound, match="no such base"):
        run("facts", "Mira", "--base", "Third")


def test_facts_answers_on_both_clocks(base, write):
    run("ingest", write("old.csv", HEADER + "Mira,leads,Project Quay,2020-03,"))
    before = spell_instant(moment(base))
    run("ingest", write("new.csv", HEADER + "Jon,leads,Project Quay,2023,\nEli,leads,Project Quay,2023,"))

    def lines(*clocks):
        return sorted(line for line in run("facts", "Project Quay", *clocks).splitlines() if line[0] != " ")

    assert lines("--at", "2021") == ["Mira · leads · Project Quay  (March 2020 to 31 December 2022)"]
    assert [line.endswith("[disputed]") for line in lines("--at", "2024")] == [True, True]
    assert lines("--at", "2024", "--as-of", before) == ["Mira · leads · Project Quay  (From March 2020 onwards)"]
    assert lines("--at", "2019") == ["No fact about Project Quay holds at 2019."]
    with pytest.raises(NotFound, match="Try: Project Quay"):
        run("facts", "Quay")
    with pytest.raises(Invalid, match="--at"):
        run("facts", "Mira", "--at", "soon")


def test_a_mistyped_command_leaves_no_base_behind(db, write, tmp_path):
    with pytest.raises(Invalid, match="memoss: No such file"):
        run("ingest", tmp_path / "memoss", "--base", "Memos")
    with pytest.raises(Invalid, match="--base: is blank"):
        run("ingest", write("note.txt", "Words."), "--base", "")
    assert not Base.objects.exists()
