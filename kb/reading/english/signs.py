"""Words that change what a clause claims: hedges, beginnings, endings and stand-ins."""

import re

from kb import amounts, timewords
from kb.reading.english.clauses import Clauses
from kb.reading.english.words import any_of

BEGINS = any_of("""join(?:s|ed|ing)?|bec[ao]m(?:e|es|ing)|appoint\\w*|hire[sd]?|hiring|recruited|promot\\w+|elect\\w*|named
    |start\\w*|beg[aiu]n\\w*|commenc\\w+|t(?:ake|akes|aken|ook|aking) (?:over|up|on|charge|effect|office|the|his|her)
    |assum\\w+|succeed\\w*|replac\\w+|mov(?:e|es|ed|ing)|relocat\\w+|transfer\\w*|switch\\w*|came|arriv\\w+|return\\w*|enter\\w*
    |r(?:ise|ises|ose|isen)|rais\\w+|increas\\w+|reduc\\w+|cut|(?:goes|went|go) (?:up|down)|chang\\w+|set|approved|assign\\w*
    |acquir\\w+|bought|purchased|sold|married|sign(?:s|ed)|enrol\\w+|enlisted|pass(?:es|ed)|hand(?:s|ed)?|welcom\\w+|won
    |renamed|awarded|received|made|first day""")
ENDS = any_of("""le(?:ft|aves|aving)|(?<=will )leave|(?<=to )leave|resign\\w*|retir\\w+|quits?|depart(?:s|ed|ure|ing)?
    |(?:step|stand|stood)\\w* (?:down|aside|back|away)|ceas\\w+|stop\\w*|terminat\\w+|end(?:s|ed|ing)|(?<=will )end|finish\\w*
    |dismiss\\w+|fired|sacked|laid off|let go|redundant|(?:last|final) (?:working )?day|parted|g[ai]ve[sn]? up|vacat\\w+
    |withdr[ae]w\\w*|relinquish\\w*|divorc\\w+|graduat\\w+|released|removed|(?:roll|came|come)\\w* off|no longer|any ?more""")
OVER = any_of("former(?:ly)?|once|used to|previous(?:ly)?|ex|earlier|before|prior to|until|outgoing|predecessor")
PAST = any_of(
    "was|were|had|did|left|took|came|became|began|led|ran|held|spent|went|rose|sat|won|(?<!is )(?<!be )(?<!are )(?<!has )(?<!have )(?<!been )[a-z]{3,}ed"
)
FUTURE = any_of("will|shall|going to|(?:is|are) to")
PRESENT = any_of("is|are|has|have|remains?|continues?|still|now|currently")

_TEMPORARY = any_of("""acting(?! (?:for|on|through|by|in)\\b)|interim|temporar\\w+|caretaker|(?:stand|stood|fill)\\w*[ -]in
    |cover(?:s|ing)? for|(?:maternity|parental|paternity|leave) cover|rent[ -](?:holiday|free)|concession|second(?:ed|ment)|on loan""")
_HEDGE = any_of("""(?-i:may)|might|could|would(?! (?:later|go on|like to (?:announce|confirm|welcome|introduce|inform|thank)))
    |never|not(?! (?:only|later|just))|\\w+n['’]t|cannot|neither|nor|hop(?:e|es|ed|ing)|wish(?:es|ed)?(?! (?:to (?:announce|confirm|inform)|him|her))
    |wants?|wanted|consider(?:s|ed|ing)|propos(?:e|es|ed|ing|al)|suggest\\w*|recommend\\w*|candidates?|shortlisted|appl(?:ied|ying) (?:for|to (?:join|be))
    |interview\\w*|ask(?:s|ed|ing) for|request(?:s|ed)|rumou?r\\w*|den(?:y|ies|ied)|declin(?:es|ed)|turned down|reject\\w*|in talks
    |whether|perhaps|possibly|probably|plan(?:s|ned|ning)? to|intend\\w* to|aim\\w* to|thinking (?:of|about)""")
_HEDGE_AFTER = any_of("""(?:was|were|been|is) (?:only |also )?(?:proposed|suggested|requested|rejected|considered|declined|refused
    |withdrawn|turned down|not (?:yet )?(?:approved|agreed|chosen|accepted|confirmed))""")
_CONDITION = any_of("""(?<!even )if(?! (?:you|there) (?:have|need|would|are|wish)| (?:necessary|needed|any))|unless(?! (?:terminated|otherwise|renewed|extended))
    |provided that|in the event|conditional (?:up)?on|(?:subject to|pending) (?:[\\w'’]+ ){0,3}(?:approval|consent|confirmation|vote)""")
_STILL_AN_ENDING = any_of("any ?more|any longer")
_REPLACED = re.compile(
    r"\b(?:(?:over|role|post|job|reins|charge)\b[^,;]{0,60}\bfrom|succe(?:ed|ss)\w*(?: to)?|replac(?:e|es|ed|ing)|in place of"
    r"|instead of|rather than|(?:up|down) from|previously|formerly)\s+(?:[a-z]+\s+){0,3}(?<!by )$",
    re.IGNORECASE,
)
_HANDS_OVER = re.compile(r"\s*(?:\w+\s+){0,3}(?:(?:succeeded|replaced)\b[^;]{0,60}\bby|hand\w*\b[^;]{0,60}\bto)\b")
_FROM = re.compile(r"\bfrom\s+(?:[a-z]+\s+){0,3}$", re.IGNORECASE)
_TO = re.compile(r"(?:\s+(?:a|per)\s+\w+)?,?\s+to\s+(?:the\s+)?", re.IGNORECASE)
_BY = re.compile(r"\b(?:by|(?:increase|rise|raise|reduction) of)\s+$", re.IGNORECASE)


def hedge(clauses: Clauses, position: int) -> str:
    """The words, if any, that make what ends at `position` a wish, a denial or a condition."""
    clause = clauses.around(position)
    found = _HEDGE.search(clause, 0, position) or _HEDGE_AFTER.search(clause, position)
    if found and _STILL_AN_ENDING.search(clause):
        return ""
    opens_at = clauses.start(position)
    if not found and opens_at and clause.lstrip().startswith("that"):
        found = _HEDGE.search(" ".join(clauses.around(opens_at - 1).split()[-5:]))
    condition = _CONDITION.search(
        clauses.sentence if FUTURE.search(clause) or _is_conditional(clauses.sentence) else clause
    )
    return found[0] if found else condition[0] if condition else ""


def _is_conditional(sentence: str) -> bool:
    return bool(_CONDITION.match(sentence))


def is_temporary(clauses: Clauses, position: int) -> bool:
    clause = clauses.around(position)
    return any(not _REPLACED.search(clause[: found.start()]) for found in _TEMPORARY.finditer(clause))


def is_replaced(sentence: str, start: int, end: int) -> bool:
    """Whether the span is the one that gives way: the A of "from A to B", "succeeds A" and "A hands over to B"."""
    before = sentence[:start]
    moves_on = _FROM.search(before) and _TO.match(sentence, end)
    moved_here = _FROM.search(before) and re.search(r"\bto\s+[^a-z\s]", before)
    return bool(moves_on or moved_here or _REPLACED.search(before) or _HANDS_OVER.match(sentence, end))


def is_old_value(sentence: str, start: int, end: int) -> bool:
    """Whether an amount or a date is only what a value changes from, or by."""
    before = sentence[:start]
    if _REPLACED.search(before):
        return True
    link = _TO.match(sentence, end)
    if any(date.start == start for date in timewords.find(sentence)):
        return bool(link and _FROM.search(before))
    others = [found for found in amounts.find(sentence) if found.start != start]
    return bool(_BY.search(before) or (_FROM.search(before) and others))


def tense(clause: str) -> str:
    """`past`, `future`, or nothing when the clause does not show it."""
    return "future" if FUTURE.search(clause) else "past" if PAST.search(clause) else ""
