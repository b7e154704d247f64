"""Which clause each part of a sentence belongs to. A date, a hedge or an ending reaches no further than its clause."""

import re
from itertools import pairwise

from kb import timewords
from kb.reading.english.sentences import is_row

VERB = (
    r"(?:(?:also|now|then|later|still|currently)\s+)?(?:will|shall|has|have|had|is|are|was|were|became|becomes|left|took"
    r"|takes|led|leads|ran|runs|joins|leaves|reports|works|earns|remains|moves|steps|succeeds|replaces|continues"
    r"|advises|sits|holds|starts|ends|expires|went|won|held|spent|met|got|gave|sold|bought|built|wrote|taught"
    r"|sat|quit|began|came|stood|no\s+longer|[a-z]{3,}ed)\b"
)
_BREAK = re.compile(
    rf""",\s+(?=(?:who|whom|whose|which)\b)
    | ;\s | ,?\s(?=(?:but|whereas|although|while|when|where|because|if|unless)\s)
    | ,\s+(?=(?:and|so|then|having|after|before|succeeding|replacing|latterly|most\s+recently)\s)
    | \s(?=and\s+(?:{VERB}|(?:he|she|it|they|we|you|his|her|its|your|now|still|then|from|since|in|on|as\s+of)\b))
    | \s(?=and\s+[a-z]{{3,}}ing\s+on\b)
    | \s(?=(?:before|after|until)\s+(?:[a-z]+ing|he|she|they)\b)
    | \s(?=after\s+(?:[A-Z]\w+\s+){{1,3}}{VERB})
    | \s(?=who\s) | \s(?=to\s+(?:join|become|take\s+up)\b)
    | (?<=ed|[a-z][se]|rm|id)\s(?=that\b(?!\s+(?:time|date|day|month|year|same)\b))""",
    re.VERBOSE,
)
_APPOSITION = re.compile(
    rf",\s+(?!and\b|but\b)[^,;]{{3,90}}(?:,\s+\d{{4}})?(?P<close>,\s+)"
    rf"(?={VERB}|[a-z]{{3,}}s\s(?:on|to|the|as|in|at|for|an?|[A-Z]))"
)
_DESCRIPTION = re.compile(
    r"(?<=[a-z]),\s+(?:currently|formerly|previously|now|then|our|the|an?)\s[^,;]{3,70}(?P<close>,\s+|(?<=\.)$)"
)
_HAS_VERB = re.compile(rf"\b(?:{VERB}|[a-z]{{2,}}(?:s|ing)\b|took|join|become|take|lead|run)")
_NAME_ENDS = re.compile(r"\s[A-Z]\w+$")
_SUBORDINATE = re.compile(
    r"(?:Before|After|Until|While|When|If|Unless|Although|Having|Prior to|Following"
    r"|(?:Found|Bas|Headquarter|Establish|Form)ed|Born)\s+(?!\d|that\b)[^,]+,\s"
)
_AFTER_DATE = re.compile(r"\s*\)?\s*(?:,\s+|\s+and\s+)(?!(?:to|until|till|through|on|with effect|effective)\b)")
_FRONTED = re.compile(r"\W*(?:\S+\s+){0,4}")


class Clauses:
    def __init__(self, sentence: str) -> None:
        self.sentence = sentence
        self._numbers = [0] * (len(sentence) + 1)
        self._first_aside = 1
        if is_row(sentence):
            return
        dates = timewords.find(sentence)
        breaks = {match.end() for match in _BREAK.finditer(sentence)}
        if opening := _SUBORDINATE.match(sentence):
            breaks.add(opening.end())
        described = [match for match in _DESCRIPTION.finditer(sentence) if _NAME_ENDS.search(sentence[: match.start()])]
        asides = [
            match for match in (*_APPOSITION.finditer(sentence), *described) if not _touches(dates, match.start())
        ]
        for date, following in pairwise(dates):
            # "A from 2001 to 2004 and B since 2005": what follows a clause's date is another clause.
            link = _AFTER_DATE.match(sentence, date.end)
            opens_at = max((at for at in breaks if at <= date.start), default=0)
            is_fronted = _FRONTED.fullmatch(sentence, opens_at, date.start) and not re.search(
                r"\s[A-Z]|ed\b", sentence[opens_at : date.start]
            )
            if link and link.end() < following.start and not is_fronted:
                breaks.add(link.end())
        breaks = {at for at in breaks if not any(aside.start() < at <= aside.end() for aside in asides)}
        for number, at in enumerate(sorted(breaks), 1):
            self._numbers[at:] = [number] * (len(self._numbers) - at)
        # An aside interrupts its clause, which goes on after it.
        for number, aside in enumerate(asides, len(breaks) + 1):
            self._numbers[aside.start() : aside.start("close")] = [number] * (aside.start("close") - aside.start())
        self._first_aside = len(breaks) + 1

    def at(self, position: int) -> int:
        return self._numbers[position]

    def is_aside(self, position: int) -> bool:
        return self.at(position) >= self._first_aside

    def around(self, position: int) -> str:
        """The sentence with every other clause blanked, so that offsets stay the same."""
        own = self.at(position)
        return "".join(
            char if number == own else " " for char, number in zip(self.sentence, self._numbers, strict=False)
        )

    def governing(self, position: int) -> int:
        """A place in the clause whose verb this one shares, as in "Eva left in May and Al in June"."""
        while self.start(position) and not self.is_aside(position) and not _HAS_VERB.search(self.around(position)):
            position = self.start(position) - 1
        return position

    def start(self, position: int) -> int:
        return self._numbers.index(self.at(position))


def _touches(dates: list[timewords.TimeWords], position: int) -> bool:
    return any(date.start <= position <= date.end for date in dates)
