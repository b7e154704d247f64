"""A document's own date, from its heading or e-mail header. No date is better than one that belongs to the body."""

import re
from collections.abc import Iterator

from kb import timewords
from kb.periods import Period
from kb.timewords import DateOrder

_HEADING_LINES = 20
_HEADING_LINE = 120
_TITLE_LINES = 3
_LOOKED_AT = 20_000
_ORDER_LOOKED_AT = 1_000_000
_MARKUP = re.compile(r"^[#\s]+|^- (?=\W*Date)|[*_`\"]|(?<=: )'|'$")
_SEGMENTS = re.compile(r" [|·•] |(?<!;) (?=(?:From|To|Date|Subject|Ref): )")
_FIELD = re.compile(r"(?:from|to|cc|subject|re|ref|title|author|present|attendees|apologies): ", re.IGNORECASE)
_BODY_BEGINS = re.compile(r"(?:dear|hi|hello)\b|-+ ?(?:original|forwarded) message|begin forwarded", re.IGNORECASE)
_KINDS = (
    "memo|memorandum|note|notes|notice|letter|minutes|meeting|report|update|newsletter|bulletin|announcement|release"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"


def _before_date(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern}){_WEEKDAY}", re.IGNORECASE)


_LABEL = _before_date(
    rf"(?:date|dated|datum|sent|issued|published|posted|written|made|signed|executed|prepared"
    r"|(?:last )?(?:updated|revised)|date of issue"
    rf"|(?:issue|publication|document|invoice|{_KINDS}) date|date of (?:this |the )?(?:{_KINDS}))(?: on| as of)? ?:? ?"
)
_ALONE = _before_date("")
_PLACE = re.compile(rf"[A-ZÀ-Þ][^\W\d]+(?: [A-ZÀ-Þ][^\W\d]+)?, (?i:{_WEEKDAY})")
_TITLE = _before_date(r"[^:]+(?:,| [-–—]|—| \(| dated) ?")
_KIND_OF_DOCUMENT = _before_date(rf"(?:[\w'’-]+ ){{0,8}}(?:{_KINDS})(?: of| from| dated| held on| on|:)? ")
_OPENING_WORDS = _before_date(
    r"this (?:(?! (?:to|of|amends) the )[^;]){1,80}? is (?:made|dated|entered into|made and entered into)"
    r"(?: on| as of)?(?: this| the)? "
)
# In a title these make the date that of an event, or of another document.
_OTHER_DATE = re.compile(
    r"\b(?:re|to the|your|deadline|due|effective|expir\w+|until|starts?|starting|ends?|ending|born|next)\b",
    re.IGNORECASE,
)
_TIME_OF_DAY = re.compile(r"(?:,? (?:at )?\d\d?[:.]\d\d[\w :+()-]{0,25}|[+-]\d\d:?\d\d)?[ .)]*")
_DATELINE_ENDS = re.compile(r"\)?(?::| ?[-–—]+) ")


def own_date(text: str, order: DateOrder = "") -> Period | None:
    """`order` is the base's. The document's own numeric dates come first, and with neither 03/04/2024 gives none."""
    lines = [_MARKUP.sub("", line) for line in text[:_LOOKED_AT].splitlines() if line.strip()]
    claimed = [(rank, words) for index, line in enumerate(_heading(lines)) for rank, words in _claims(line, index)]
    if not claimed:
        return None
    rank, words = min(claimed, key=lambda claim: claim[0])
    if rank > 0 and _is_a_log(lines):
        return None
    try:
        return timewords.resolve(words, None, timewords.order_shown(text[:_ORDER_LOOKED_AT]) or order)
    except timewords.Ambiguous:
        return None


def _heading(lines: list[str]) -> Iterator[str]:
    """The lines up to the first sentence, which may itself open with a dateline."""
    for line in lines[:_HEADING_LINES]:
        yield line[: 2 * _HEADING_LINE]
        is_field = _FIELD.match(line)
        if line.startswith(">") or _BODY_BEGINS.match(line) or (not is_field and _is_sentence(line)):
            return


def _is_sentence(line: str) -> bool:
    # A letterhead may end in "Ltd.", but its words have capitals.
    has_plain_words = sum(word.islower() for word in line.split()) > 1
    return len(line) > _HEADING_LINE or (line.endswith((".", "!", "?", ":")) and has_plain_words)


def _claims(line: str, index: int) -> Iterator[tuple[int, str]]:
    """The words that may date the document, ranked: a labelled date (0) beats one that only stands in the heading."""
    for segment in _SEGMENTS.split(line):
        found = [date for date in timewords.find(segment) if not date.relative]
        # A year alone is mostly part of a title: "Budget 2025, 5 July 2024".
        date = next((date for date in found if not date.words.isdigit()), found[0] if found else None)
        if date is None:
            continue
        before, after = segment[: date.start], segment[date.end :]
        last = _TIME_OF_DAY.fullmatch(after)
        if (last and _LABEL.fullmatch(before)) or _OPENING_WORDS.fullmatch(before):
            yield 0, date.words
        elif date.words.isdigit() or _OTHER_DATE.search(before):
            continue
        elif last and (_ALONE.fullmatch(before) or _PLACE.fullmatch(before)):
            yield 1, date.words
        elif index < _TITLE_LINES and (last or _DATELINE_ENDS.match(after)):
            dateline = _KIND_OF_DOCUMENT.fullmatch(before) or _PLACE.fullmatch(before)
            if dateline or (last and len(segment) <= _HEADING_LINE and _TITLE.fullmatch(before)):
                yield 1, date.words


def _is_a_log(lines: list[str]) -> bool:
    """A diary or a change log has dated entries. The first of them does not date the rest."""
    entries = (line for line in lines if len(line) <= _HEADING_LINE and not _FIELD.match(line))
    return len({words for line in entries for rank, words in _claims(line, _TITLE_LINES) if rank}) > 1
