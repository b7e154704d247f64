"""Words that change what a clause claims: hedges, beginnings, endings and stand-ins."""

import re

from kb import amounts, timewords
from kb.reading.english.clauses import Clauses
from kb.reading.english.words import phrases

BEGINS = phrases("begins")
ENDS = phrases("ends")
OVER = phrases("over")
PAST = phrases("past")
FUTURE = phrases("future")
PRESENT = phrases("present")
UNCHANGED = phrases("unchanged")

TEMPORARY = phrases("temporary")
_HEDGE = phrases("hedge")
_HEDGE_AFTER = phrases("hedge_after")
_CONDITION = phrases("condition")
NO_LONGER = phrases("no_longer")
WAS_SO = phrases("was_so")
_REPLACED = re.compile(
    r"\b(?:(?:over|inherit\w*|role|post|job|reins|charge)\b[^,;]{0,60}\bfrom|succeed\w*|success(?:or|ion) (?:to|of)"
    r"|replac(?:e|es|ed|ing)|in place of|instead of|rather than|(?:up|down) from|previously|formerly)"
    r"\s+(?:[a-z]+\s+){0,3}(?<!by )$",
    re.IGNORECASE,
)
_HANDS_OVER = re.compile(
    r"(?:,\s[^,;]{3,90}(?:,\s\d{4})?,)?\s*(?:\w+\s+){0,3}"
    r"(?:(?:succeeded|replaced)\b[^;]{0,60}\bby|hand\w*\b[^;]{0,60}\bto)\b"
)
_SUCCEEDS = re.compile(r"\b(?:succeed(?:s|ed|ing)?|replac(?:es?|ed|ing)|over\s+from)\s+$")
_SUCCESSOR = re.compile(r"(?:['’]s)?\s+(?:successor|replacement)\b")
_FROM = re.compile(r"\bfrom\s+(?:[a-z]+\s+){0,3}$", re.IGNORECASE)
_TO = re.compile(r"(?:\s+(?:a|per)\s+\w+)?,?\s+to\s+(?:the\s+)?", re.IGNORECASE)
_OLD = re.compile(r"\b(?:previous|old|former|originally|was (?:due|to))\s+(?:[a-z]+\s+){0,3}$", re.IGNORECASE)
_CHANGED = re.compile(
    r"[^,;]{0,40}?\s(?:is|was|has been|will be|shall be)\s+"
    r"(?:(?:\w+\s+){0,2}(?:replaced|substituted)\s+(?:by|with)"
    r"|(?:\w+\s+)?(?:cut|reduced|increased|raised|changed|amended|revised)\s+to)\s+\W{0,2}(?:[A-Z]{3} ?)?\d"
)
_BYSTANDER = re.compile(
    r"\b(?:reports?|reporting|with|under|from|succeeds?|succeeding|replac(?:es?|ing))\s+(?:to\s+)?$"
)
_DESCRIBED = re.compile(r"['’]s|,\s+(?:who|the|our)\b")
_PREAMBLE = re.compile(r"(?:As|With|Following|Further|On|At|In|Despite|Contrary|After)\s[^,]+,")
_BY = re.compile(r"\b(?:(?<!replaced )(?<!substituted )by|(?:increase|rise|raise|reduction) of)\s+$", re.IGNORECASE)


def hedge(clauses: Clauses, position: int) -> str:
    """The words, if any, that make what ends at `position` a wish, a denial or a condition."""
    clause = clauses.around(position)
    preamble = _PREAMBLE.match(clause, 0, position)
    found = _HEDGE.search(clause, preamble.end() if preamble else 0, position) or _HEDGE_AFTER.search(clause, position)
    if found and re.search(r"not|n.t", found[0]) and NO_LONGER.search(clause):
        return ""
    opens_at = clauses.start(position)
    if not found and opens_at and clause.lstrip().startswith("that"):
        found = _HEDGE.search(" ".join(clauses.around(opens_at - 1).split()[-3:]))
    condition = _CONDITION.search(
        clauses.sentence if FUTURE.search(clause) or _is_conditional(clauses.sentence) else clause
    )
    return found[0] if found else condition[0] if condition else ""


def _is_conditional(sentence: str) -> bool:
    return bool(_CONDITION.match(sentence))


def is_temporary(clauses: Clauses, position: int) -> bool:
    clause = clauses.around(position)
    return any(not _REPLACED.search(clause[: found.start()]) for found in TEMPORARY.finditer(clause))


def is_replaced(sentence: str, start: int, end: int) -> bool:
    """Whether the span is the one that gives way: the A of "from A to B", "succeeds A" and "A hands over to B"."""
    before = sentence[:start]
    moves_on = _FROM.search(before) and _TO.match(sentence, end)
    moved_here = _FROM.search(before) and re.search(r"\bto\s+[^a-z\s]", before)
    hands_over = _HANDS_OVER.match(sentence, end) or _SUCCESSOR.match(sentence, end)
    return bool(moves_on or moved_here or hands_over or _REPLACED.search(before))


def is_succeeded(sentence: str, start: int, end: int) -> bool:
    """Whether the span is the A of "replaces A" or "A's successor", which need not name who comes next."""
    return bool(_SUCCEEDS.search(sentence[:start]) or _SUCCESSOR.match(sentence, end))


def is_old_value(sentence: str, start: int, end: int) -> bool:
    """Whether an amount or a date is only what a value changes from, or by."""
    before = sentence[:start]
    if _REPLACED.search(before) or _OLD.search(before) or _CHANGED.match(sentence, end):
        return True
    link = _TO.match(sentence, end)
    if any(date.start == start for date in timewords.find(sentence)):
        return bool(link and _FROM.search(before))
    others = [found for found in amounts.find(sentence) if found.start != start]
    return bool(_BY.search(before) or (_FROM.search(before) and others))


def is_bystander(sentence: str, start: int, end: int) -> bool:
    """Whether the span is the B of "A will report to B and earn 5", whom what follows is not about."""
    return not _DESCRIBED.match(sentence, end) and bool(_BYSTANDER.search(sentence[:start]))


def tense(clause: str) -> str:
    """`past`, `future`, or nothing when the clause does not show it."""
    return "future" if FUTURE.search(clause) else "past" if PAST.search(clause) else ""
