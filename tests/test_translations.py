"""The catalogue is whole, and its wordings are those of the code. Run `make messages` after changing a string."""

import ast
import re
from pathlib import Path

import polib
import pytest

from kb.admin import remarks, summaries
from kb.extensions import registered
from kb.ontology import starter_words
from kb.ontology.store import read_pack

ROOT = Path(__file__).parent.parent
CATALOGUE = ROOT / "locale/zh_Hans/LC_MESSAGES/django.po"
PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|%%")


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(str(CATALOGUE))


def translation_of(entry):
    return entry.msgstr or entry.msgstr_plural.get(0, "")


def test_every_entry_is_translated_with_its_placeholders(catalogue):
    assert [entry.msgid for entry in catalogue if not entry.translated()] == []
    for entry in catalogue:
        english, chinese = entry.msgid_plural or entry.msgid, translation_of(entry)
        assert set(PLACEHOLDER.findall(chinese)) == set(PLACEHOLDER.findall(english)), english
        assert "%" not in PLACEHOLDER.sub("", chinese), english


def test_the_compiled_catalogue_is_up_to_date(catalogue):
    def translations(entries):
        return {(entry.msgctxt, entry.msgid): translation_of(entry) for entry in entries}

    assert translations(polib.mofile(str(CATALOGUE.with_suffix(".mo")))) == translations(catalogue)


def test_the_starter_pack_is_translated_as_it_is_written():
    terms = [term for terms in read_pack("business").values() for term in terms]
    assert {term["label"] for term in terms} == set(starter_words.LABELS)
    assert {term["description"] for term in terms} == set(starter_words.DESCRIPTIONS)


def test_the_code_still_says_what_pages_recognise():
    """A refusal or a reason that is reworded in the code alone would turn English again."""
    files = [file for app in ("kb", "governance", "errata") for file in (ROOT / app).rglob("*.py")]
    trees = [ast.parse(file.read_text("utf-8")) for file in files if file.stem not in ("remarks", "summaries")]
    constants = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    said = "\n".join(constant for constant in constants if isinstance(constant, str))
    wordings = [each for listed in (remarks.WORDINGS, summaries.WORDINGS, *registered("wordings")) for each in listed]
    clauses = {
        clause.strip()
        for wording in wordings
        for literal in PLACEHOLDER.split(wording)
        for clause in re.split("[,.:]", literal)
    }
    assert [clause for clause in clauses if len(clause.split()) > 4 and clause not in said] == []
