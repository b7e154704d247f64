"""The one set of checks. Whoever proposed it, code finds the quote and names and computes the dates and value."""

import re
from contextlib import suppress
from typing import NamedTuple

from kb import amounts, timewords
from kb.errors import Invalid
from kb.inputs import parse
from kb.ledger.drafts import MentionDraft, ReadStatement
from kb.ontology.schema import Ontology, Property
from kb.periods import UNKNOWN, period
from kb.quotes import squeeze
from kb.reading.english import countries, signs
from kb.reading.english.clauses import Clauses
from kb.reading.english.dates import dates_in, role_of, standalone
from kb.reading.english.sentences import sentence_at
from kb.reading.english.words import COMMON_NOUNS, FUNCTION_WORDS, WORD, any_of
from kb.reading.locating import locate
from kb.reading.proposals import Proposal
from kb.reading.results import Context, Dropped, Reason
from kb.timewords import TimeWords

# Under the ledger's threshold, so that a person looks at it.
DOUBTFUL = 0.5

_REFERS_BACK = any_of("he|she|him|his|her|they|their|you|your|we|us|our|I|my")


class Failed(Exception):
    def __init__(self, reason: Reason, why: str) -> None:
        self.reason, self.why = reason, why


class _Read(NamedTuple):
    """Words, and what code makes of them."""

    words: str = ""
    value: str | None = None
    unit: str | None = None
    at: int = 0


class Checker:
    """Checks proposals against one chunk, and collects what it drops."""

    def __init__(self, text: str, context: Context, ontology: Ontology) -> None:
        self.text, self.context, self.ontology = text, context, ontology
        self.drops: list[Dropped] = []
        self._dates = dates_in(text, context.opening)
        known = (name for mention in context.names for name in (mention.name, *mention.other_names))
        self._document = "\n".join([text, context.opening, context.name, *known])
        self._doubts: list[Failed] = []

    def check(self, proposal: Proposal) -> ReadStatement | None:
        self._doubts = []
        try:
            statement = self._statement(proposal)
        except Failed as failure:
            statement, self._doubts = None, [failure]
        for doubt in self._doubts:
            self.drops.append(Dropped(reason=doubt.reason, detail=f"{proposal}: {doubt.why}.", quote=proposal.quote))
        return statement

    def _statement(self, proposal: Proposal) -> ReadStatement:
        quote = locate(proposal.quote, self.text, proposal.near) or locate(proposal.quote.rstrip(". "), self.text)
        if not quote:
            raise Failed("quote_not_found", "the quote is not in the text")
        declared = self.ontology.properties.get(proposal.property or "")
        subject, target = self._named(proposal.subject), proposal.object and self._named(proposal.object)
        if target and target.name == subject.name and target.class_key == subject.class_key:
            raise Failed("malformed", "it links a thing to itself")
        value = _Read() if target else self._value(proposal.value_words, declared, quote)
        ends = [at for end in (subject, target) if end and (at := _mentioned_at(end, quote)) is not None]
        if target and not ends and proposal.pivot is None and not _REFERS_BACK.search(quote[0]):
            raise Failed("name_not_found", "the quote mentions neither of them")

        pivot = proposal.pivot or (max(ends, default=quote.start()) if target else value.at)
        sentence = sentence_at(self.text, pivot)
        clauses, pivot = Clauses(sentence.text), max(0, pivot - sentence.start)
        # A phrase of its own may be the hedge itself: "was considered for".
        if declared and value.value != "false" and (hedge := signs.hedge(clauses, pivot)):
            raise Failed("not_asserted", f'the text does not assert it ("{hedge}")')

        start, end = self._bounds(proposal, declared, quote)
        is_state = not declared or declared.temporal == "state"
        is_stand_in = signs.is_temporary(clauses, pivot)
        if start.words and end.words and not target:
            # "We grant a rent holiday. From May to July the rent is ..."
            before = sentence_at(self.text, max(0, sentence.start - 3))
            is_stand_in |= before.paragraph == sentence.paragraph and bool(signs.TEMPORARY.search(before.text))
        fields = {
            "subject": subject,
            "property": proposal.property,
            "phrase": proposal.phrase,
            "object": target,
            "value": value.value,
            "value_words": value.words,
            "unit": value.unit,
            "valid_from": start.value,
            "from_words": start.words,
            "valid_to": end.value or (UNKNOWN if proposal.is_over and is_state else None),
            "to_words": end.words,
            "temporary": is_state and (proposal.temporary or is_stand_in),
            "confidence": min(proposal.confidence, DOUBTFUL if self._doubts else 1),
            "quote": quote[0],
            "quote_start": quote.start(),
        }
        try:
            return parse(ReadStatement, fields)
        except Invalid as error:
            raise Failed("malformed", str(error)) from None

    def _named(self, mention: MentionDraft) -> MentionDraft:
        # A text that says only "Kenyan" names Kenya.
        implied = [] if locate(mention.name, self._document) else countries.words_for(mention.name, self._document)
        if not (implied or locate(mention.name, self._document)) or mention.name.lower() in FUNCTION_WORDS:
            raise Failed("name_not_found", f'the document does not name "{mention.name}"')
        others = tuple(
            name for name in dict.fromkeys([*implied, *mention.other_names]) if locate(name, self._document)
        )[:20]
        return mention.model_copy(update={"other_names": others})

    def _value(self, words: str, declared: Property | None, quote: re.Match[str]) -> _Read:
        amount = amounts.amount(words)
        # With no property to say, money is still a number.
        datatype = (
            declared.datatype if declared else "number" if amount and amounts.is_currency(amount.unit) else "text"
        )
        if datatype == "boolean" and words.lower() in ("true", "false", "yes", "no"):
            return _Read(words, "true" if words.lower() in ("true", "yes") else "false", at=quote.end() - 1)
        if datatype == "number" and amount:
            for found in amounts.find(quote[0]):
                if found.amount.value == amount.value:
                    self._refuse_old_value(quote.start() + found.start, quote.start() + found.end)
                    return _Read(found.words, amount.value, found.amount.unit or None, quote.start() + found.start)
        elif datatype == "date" and not timewords.find_offsets(words) and (date := self._date(words, quote)):
            if quote.start() <= date.start < quote.end():
                self._refuse_old_value(date.start, date.end)
                read = self._resolved(date)
                return read._replace(value=read.value or date.words)
        elif datatype != "boolean" and (written := locate(words, quote[0])):
            as_written = squeeze(written[0])
            return _Read(as_written, as_written, at=quote.start() + written.start())
        raise Failed("value_not_found", "the value is not in the quote")

    def _refuse_old_value(self, start: int, end: int) -> None:
        sentence = sentence_at(self.text, start)
        if signs.is_old_value(sentence.text, start - sentence.start, end - sentence.start):
            raise Failed("replaced", "the text gives it only as what the value changes from, or by")

    def _bounds(self, proposal: Proposal, declared: Property | None, quote: re.Match[str]) -> tuple[_Read, _Read]:
        if declared and declared.temporal == "timeless":
            return _Read(), _Read()
        from_words, to_words = proposal.from_words, "" if proposal.to_words == UNKNOWN else proposal.to_words
        if declared and declared.temporal == "event":
            from_words, to_words = from_words or to_words, ""
        value_words = proposal.value_words if declared and declared.datatype == "date" else ""
        start, end = (self._bound(words, quote, value_words) for words in (from_words, to_words))
        if start.value and end.value and period(end.value).last < period(start.value).first:
            # "From November to February", with no year on either: the end counts from the start.
            end = _Read(f"{end.words.partition(' (')[0]} next year ({start.words})", end.value)
            later = timewords.resolve(end.words, self.context.date, self.context.order)
            if not later:
                raise Failed("impossible_dates", f"it would end ({end.value}) before it starts ({start.value})")
            end = end._replace(value=later.text)
        return start, end

    def _bound(self, words: str, quote: re.Match[str], value_words: str) -> _Read:
        if not words.strip():
            return _Read()
        date = self._date(words, quote)
        if not date:
            self._doubts.append(Failed("date_not_found", f'"{words}" is no date in the text, so it is kept without'))
            return _Read()
        if value_words and (date == self._date(value_words, quote) or self._is_moved_from(date)):
            return _Read()
        return self._resolved(date)

    def _is_moved_from(self, date: TimeWords) -> bool:
        return role_of(self.text[: date.end], date, []) == "start" and signs.is_old_value(
            self.text, date.start, date.end
        )

    def _date(self, words: str, quote: re.Match[str]) -> TimeWords | None:
        """The time words that the proposer meant, nearest the quote. It may have copied too much, or computed."""
        nearest = sorted(self._dates, key=lambda date: max(quote.start() - date.start, date.end - quote.end(), 0))
        # "The next day (1 May)" must not be taken for the "1 May" in it.
        if same := next((date for date in nearest if date.words == words), None):
            return same
        meant = {words.lower(), *(found.words.lower() for found in timewords.find(words))}
        for date in nearest:
            written = squeeze(self.text[date.start : date.end].lower())
            if meant & {date.words.lower(), written} or (
                date.kind == "defined" and written.removeprefix("the ") in words.lower()
            ):
                return date
        with suppress(timewords.Ambiguous):
            if computed := timewords.resolve(words, self.context.date, self.context.order):
                for date in nearest:
                    found = timewords.resolve(self._standalone(date), self.context.date, self.context.order)
                    if found and (
                        found == computed or (found.contains(computed) and quote.start() <= date.start < quote.end())
                    ):
                        return date
        return None

    def _standalone(self, date: TimeWords) -> str:
        return standalone(self.text, date, self.context.date is not None)

    def _resolved(self, date: TimeWords) -> _Read:
        words = self._standalone(date)
        if date.relative and sentence_at(self.text, date.start).is_quoted:
            self._doubts.append(Failed("date_not_found", f'"{date.words}" counts from an earlier message'))
            return _Read(at=date.start)
        try:
            found = timewords.resolve(words, self.context.date, self.context.order)
        except timewords.Ambiguous as error:
            self._doubts.append(Failed("ambiguous_date", f'in "{words}", {error}'))
            return _Read(words, at=date.start)
        if not found and not date.relative:
            self._doubts.append(Failed("date_not_found", f'"{words}" is not in the calendar'))
        return _Read(words, found.text if found else None, at=date.start)


def _mentioned_at(mention: MentionDraft, quote: re.Match[str]) -> int | None:
    """Where in the chunk the quote first uses one of its names, or a telling part of one."""
    names = [mention.name, *mention.other_names]
    parts = [word for word in WORD.findall(mention.name) if word.lower() not in FUNCTION_WORDS | COMMON_NOUNS]
    for name in (*names, *parts):
        if found := locate(name, quote[0]):
            return quote.start() + found.start()
    return None
