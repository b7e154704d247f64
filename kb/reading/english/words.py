"""The word lists of lexicon.toml."""

import re
import tomllib
from pathlib import Path

WORD = re.compile(r"[^\W_]+")
LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))


def any_of(options: str) -> re.Pattern[str]:
    """Matches whole words in any letter case. `options` are regular expressions, separated by `|` and any spacing."""
    joined = re.sub(r"\s*\|\s*", "|", options.strip()).replace(" ", r"\s")
    return re.compile(rf"\b(?:{joined})(?!\w)", re.IGNORECASE)


def phrases(name: str) -> re.Pattern[str]:
    return any_of(LEXICON["phrases"][name])


def _words(name: str) -> frozenset[str]:
    return frozenset(LEXICON["words"][name].split())


FUNCTION_WORDS = _words("function_words")
HONORIFICS = _words("honorifics")
NAME_PARTICLES = _words("name_particles")
LEGAL_FORMS = _words("legal_forms")
INSTITUTIONS = _words("institutions")
BODIES = _words("bodies")
JOBS = _words("jobs")
DEPARTMENTS = _words("departments")
PAPERS = _words("papers")
COMMON_NOUNS = _words("common_nouns") | DEPARTMENTS | PAPERS | LEGAL_FORMS
