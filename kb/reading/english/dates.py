"""What the words around a date say of its role."""

import re
from typing import Literal

from kb import timewords
from kb.reading.english import signs
from kb.reading.english.clauses import Clauses
from kb.reading.english.sentences import sentence_at
from kb.timewords import TimeWords

Role = Literal["start", "end", "point", "none"]

_FILLER = (
    r"(?:\s+date)?[\s:*]*(?:(?:is|was|will\s+be|on|in|of|at|from|the|and\s+including|early|late|mid|start|beginning|end"
    r"|spring|summer|autumn|fall|winter|about|around)[\s-]+)*$"
)
_START = re.compile(
    r"\b(?:since|from|effective|effect|as\s+(?:of|at)|between|on\s+and\s+after|start\w*|beginning|begins|commenc\w+"
    rf"|(?:joined|hired|appointed|hire)(?=:| date)){_FILLER}",
    re.IGNORECASE,
)
_END = re.compile(
    rf"(?:\b(?:until|till|through|thru|to|ending|ends|expir\w+|(?:end|left|leaving)(?=:| date))|\w\s?[-–—]){_FILLER}",
    re.IGNORECASE,
)
_NONE = re.compile(
    r"\b(?:by|before|dated|born|not|than|instead\s+of|(?:letter|meeting|e-?mail|memo|note|notice|minutes)\s+(?:of|on|held)"
    rf"|(?:following|further\s+to)\s+(?:[a-z]+\s+){{1,3}}(?:on|of)){_FILLER}",
    re.IGNORECASE,
)
_RANGE = re.compile(r"\s*(?:to|until|till|through|[-–—])\s*(?:the\s+end\s+of\s+)?", re.IGNORECASE)
_STILL = re.compile(r"\s*(?:onwards?\b|(?:to|[-–—])\s*(?:present|date|now|\)|$))", re.IGNORECASE)
_BACKDATED = re.compile(r"\b(?:back-?dated|retro\w+)\s+to\s+$")
_UNTIL_EVENT = re.compile(r"\buntil\s[^,;\d]{1,50}\s(?:on|in)\s+$", re.IGNORECASE)
_SELF_STARTING = re.compile(r"with immediate|effective", re.IGNORECASE)
_TERM = r"((?:[A-Z]\w+ ){1,2}Date)"
_NAMED_AFTER = re.compile(rf"\s*\((?:the\s+)?[\"“]?{_TERM}")
_NAMED_BEFORE = re.compile(rf"(?:The )?{_TERM}[\"”*]*(?::\**|\s+(?:is|means|shall be|will be))\s+$")
_TERM_START = re.compile(
    r"\bthe (?:(?:beginning|start|commencement) of the (?:term|lease|contract|agreement)|commencement date)",
    re.IGNORECASE,
)
_COMMENCES = re.compile(r"\b(?:begin|commenc|start)\w*\s+(?:on\s+)?$", re.IGNORECASE)
_SINCE = re.compile(rf"\bsince{_FILLER}", re.IGNORECASE)


def role_of(sentence: str, date: TimeWords, dates: list[TimeWords]) -> Role:
    """A `point` is a date whose role the verb decides: "joined on" or "left on"."""
    before = sentence[: date.start]
    earlier = [other for other in dates if other.end <= date.start]
    if _BACKDATED.search(before):
        return "start"
    if _UNTIL_EVENT.search(before):
        return "end"
    if earlier and re.fullmatch(r"\s+and\s+", sentence[earlier[-1].end : date.start]) and "between" in before.lower():
        return "end"
    if (ending := _END.search(before)) and (ending[0][:2].isalpha() or (earlier and ending.start() < earlier[-1].end)):
        return "end"
    if _START.search(before) or _SELF_STARTING.match(date.words):
        return "start"
    if _STILL.match(sentence, date.end):
        return "start"
    if any(_RANGE.fullmatch(sentence, date.end, other.start) for other in dates if other.start > date.end):
        return "start"
    return "none" if _NONE.search(before) else "point"


def dates_in(text: str, opening: str = "") -> list[TimeWords]:
    """The time words of a text, with the terms that it or its opening defines as dates: "the Transfer Date"."""
    found = timewords.find(text)
    uses = []
    for source, dates in ((text, found), (opening, timewords.find(opening))):
        for date in dates:
            before = source[max(0, date.start - 60) : date.start]
            if named := _NAMED_AFTER.match(source, date.end) or _NAMED_BEFORE.search(before):
                uses += [(use, date) for use in re.finditer(rf"\bthe {named[1]}\b(?![\"”)])", text)]
            if _COMMENCES.search(before):
                uses += [(use, date) for use in _TERM_START.finditer(text)]
    defined = {
        use.span(): date._replace(start=use.start(), end=use.end(), kind="defined") for use, date in reversed(uses)
    }
    return sorted([*found, *defined.values()])


def standalone(text: str, date: TimeWords, is_dated: bool) -> str:
    """The date's words, noting what else is needed to resolve them: the tense, or the year that the story is in."""
    if date.kind not in ("yearless", "weekday") or re.search(r"\b(?:last|next|this)\b", date.words, re.IGNORECASE):
        return date.words
    earlier = [other for other in timewords.find(text[: date.start]) if other.kind == "calendar"]
    if not is_dated and earlier and date.kind == "yearless":
        return f"{date.words} ({earlier[-1].words})"
    sentence = sentence_at(text, date.start)
    local = date._replace(start=date.start - sentence.start, end=date.end - sentence.start)
    tense = signs.tense(Clauses(sentence.text).around(local.start))
    if _SINCE.search(sentence.text[: local.start]):
        tense = "past"
    # "Was appointed from 1 May" may well look ahead.
    elif tense == "past" and role_of(sentence.text, local, []) != "point":
        tense = ""
    return f"{date.words} ({tense})" if tense else date.words
