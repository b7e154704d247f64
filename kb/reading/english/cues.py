"""The words that signal a property, drawn from its label and description and from a small thesaurus."""

import re
from functools import lru_cache
from typing import NamedTuple

from kb.ontology.schema import Ontology, Property
from kb.reading.english.words import FUNCTION_WORDS, JOBS, WORD, any_of

_TITLES = "job title|title|position|occupation|role|post"
# What a label or description may say, and what a text then says for it.
_THESAURUS = {
    "employ\\w*|works? (?:for|at)|staff": "work\\w*|employ\\w+|(?:re)?join\\w*|hir(?:e|es|ed|ing)|recruit\\w*|le(?:ft|aves?|aving)"
    "|resign\\w*|retir\\w+|quit|(?:last|first) day|(?:been|is|was) (?:with|at)|came to|spent|career|staff|welcom\\w+"
    "|start(?:s|ed)?|dismissed|redundant|laid off|taught|professor|lecturer|fellow|mov(?:es|ed) to",
    "leads?|leader|responsible|in charge|manages|led by|runs": "le(?:ad|ads|d|ading|ader|adership)|head\\w*|r[au]n(?:s|ning)?"
    "|manag\\w+|charge|responsib\\w+|t(?:ake|akes|ook|aken|aking) over|hand\\w* over|own(?:s|er|ership)|overs\\w+|direct\\w*"
    "|succe(?:ed|ssor)\\w*|replac\\w+|helm|reins",
    "chief executive|ceo": "chief executive|ceo|managing director",
    "reports? to|manager|supervis\\w+": "report\\w*|manag(?:er|es|ed)|supervis\\w+|boss|answers? to|under",
    "members?|affiliation|belongs|team": "member\\w*|(?:re)?join\\w*|team|assigned|staffed|seconded|sign(?:s|ed|ing)|play(?:s|ed|ing)"
    "|transfer\\w*|loan\\w*|debut|elected|le(?:ft|aves)|moved",
    "board|director": "board|director|trustee|chair\\w*|seat|non-executive",
    "salary|pay|wages?|compensation": "salar\\w+|pay|paid|earn\\w*|wages?|compensation|remuneration|raise",
    "budget|funding": "budget\\w*|fund\\w*|allocat\\w+|to spend",
    "price|fee|cost|value": "price\\w*|fees?|cost\\w*|valued?|worth|charges?|pay\\w*|total",
    "rents?": "rent\\w*",
    "tenant|occupant": "tenan\\w+|lessee|lets?|leas(?:es|ed)|occup\\w+|assign\\w*",
    "landlord|lets": "landlord|lessor|lets?|leas(?:es|ed)",
    "deadline|due|last day": "deadline|due|no later than|deliver\\w*|complet\\w+|finish\\w*|go[ -]live|target|must|exercis\\w+",
    "expir\\w+|runs out|end date": "expir\\w+|end(?:s|ing)?|until|through|term|extend\\w*|terminat\\w+|renew\\w*",
    "birth|born": "born|birth\\w*|dob",
    "found(?:ed|ing)|inception|established": "founded|founding|established|incorporated|formed|set up",
    "head office|headquarter\\w*|seat": "head office|headquarter\\w*|hq|based|seat|registered office|main office|relocat\\w+",
    "based|location|residence|lives": "based|locat\\w+|relocat\\w+|mov(?:e|es|ed|ing)|transfer\\w*|office|li(?:ve|ves|ved|ving)"
    "|resid\\w+|settled|work\\w* (?:from|out of|in|at)",
    "part of|subsidiary|parent|own(?:ed|er|s)": "part of|subsidiar\\w+|division|unit|parent|own\\w*|acqui\\w+|bought|purchas\\w+"
    "|sold|belong\\w*|merg\\w+|taken over|took over|arm",
    "suppl(?:y|ies|ier)|vendor|customer|client": "suppl\\w+|vendor|provid\\w+|customer|client|buy\\w*|sourc\\w+|deliver\\w*|sells?",
    "advis\\w+": "advi[sc]\\w+|consult\\w+|counsel\\w*",
    "party to": "between|part(?:y|ies)|enter\\w+ into|sign\\w+",
    "sign(?:ed|s|atory)": "sign\\w+|executed|countersign\\w+",
    "spouse|married": "marri\\w+|wife|husband|wed|divorc\\w+",
    "educated|studied|school": "stud(?:y|ied|ies|ying|ent)|graduat\\w+|attend\\w+|degree|enrol\\w+|educat\\w+|ph\\.?d|doctorate|entered",
    "coach": "coach\\w*|manag\\w+|appointed|in charge",
    "award|prize": "award\\w*|prize|won|received|medal|honou?red",
    "name": "(?:re)?named?|known as|called|became",
    "rank": "rank|promot\\w+|commissioned",
    _TITLES: "title|position|post|role|promot\\w+|appoint\\w+|elected|served|bec[ao]mes?|(?<!such )as(?= (?:an?|our|the|its) )|"
    + "|".join(sorted(JOBS)),
}
_EXCEPTION = re.compile(r"\b(?:not an?|other than (?:its|the|an?))\s+(\w+)", re.IGNORECASE)
_SUFFIX = re.compile(r"(?<=...)(?:ations?|ments?|ships?|ory|iers?|ies|ied|ing|ers?|ors?|ed|es|s|e|y)$")
_VAGUE = frozenset(
    {
        "day",
        "date",
        "name",
        "named",
        "something",
        "someone",
        "larger",
        "put",
        "done",
        "out",
        "money",
        "approved",
        "agreed",
    }
)


class Cues(NamedTuple):
    """`unless` is what the description rules out, as in "a contract that is not a lease"."""

    stems: frozenset[str]
    synonyms: tuple[re.Pattern[str], ...]
    unless: frozenset[str]

    def found_in(self, text: str) -> list[re.Match[str]]:
        own = [word for word in WORD.finditer(text) if stem(word[0]) in self.stems]
        return [*own, *(found for pattern in self.synonyms for found in pattern.finditer(text))]

    def rule_out(self, text: str) -> bool:
        return bool(self.unless) and any(stem(word) in self.unless for word in WORD.findall(text))


def stem(word: str) -> str:
    return _SUFFIX.sub("", word.lower())


def cues_of(declared: Property, ontology: Ontology) -> Cues:
    ends = (ontology.classes[key].title for key in (*declared.domain, *declared.range) if key in ontology.classes)
    return _cues(declared.title, declared.description, " ".join(ends).lower())


def takes_titles(declared: Property) -> bool:
    """Whether its values are job titles, which code can recognise."""
    return declared.datatype == "text" and bool(any_of(_TITLES).search(declared.title))


@lru_cache(maxsize=4096)
def _cues(label: str, description: str, class_labels: str) -> Cues:
    unless = frozenset(stem(word) for word in _EXCEPTION.findall(description))
    meaning = f"{label}. {_EXCEPTION.sub('', description)}".lower()
    telling = set(WORD.findall(meaning)) - FUNCTION_WORDS - _VAGUE - set(class_labels.split())
    # The label decides where it can: a description also mentions things that the property is not about.
    entries = [key for key in _THESAURUS if any_of(key).search(label)] or [
        key for key in _THESAURUS if any_of(key).search(meaning)
    ]
    if entries:
        telling &= set(WORD.findall(label.lower()))
    return Cues(
        frozenset(stem(word) for word in telling if len(word) > 2),
        tuple(any_of(_THESAURUS[key]) for key in entries),
        unless,
    )
