"""Dates that one sentence gives to the claims of another. Each needs words that say so."""

import re

from kb.reading.english import signs
from kb.reading.english.dates import role_of
from kb.reading.english.sentences import FIELD
from kb.reading.english.words import any_of, phrases
from kb.reading.questions.candidates import Candidate
from kb.reading.questions.scenes import Scene
from kb.reading.questions.things import Spot
from kb.reading.questions.timing import Timed
from kb.timewords import TimeWords

_ANNOUNCES = re.compile(
    r":$|^[^.]*\beffective\b[^.]*$|\bthe following\b|\bas follows\b"
    r"|^\W*(?:Effective|Start|Commencement)(?: date| from)?\W*:|^This \w+ (?:is|takes|shall|will)\b",
    re.IGNORECASE,
)
_INFERRED = 0.85
_SUCCESSION = phrases("succession")
_THANKS = any_of(r"thank\w*|grateful")
_FROM_THEN = any_of("(?:since|from) then|thereafter|after that")
_SAME_PERIOD = phrases("same_period")
_SAME_START = phrases("same_start")
_GIVES_START = phrases("gives_start")
_GIVES_END = phrases("gives_end")
_OWN_SUBJECT = re.compile(
    r"\W*(?:(?:The|This|These|Both|That|All)\s+(?:new\s+)?(?:changes?|appointments?|increase|rise|raise|promotion|move|role"
    r"|arrangements?|amendment|transfer|handover|rent|salary|terms?|employment)\b"
    r"|This\s+(?:takes|will|is)\b|It\b|(?:Start|Since|Effective|End|Leaving|Commencement)(?: date| from)?\W*:)",
    re.IGNORECASE,
)


def successors(scene: Scene, accepted: list[Candidate], earlier: list[Timed]) -> list[Candidate]:
    """In "Raj will succeed her", the post is the one that an earlier sentence gave her."""
    sign = _SUCCESSION.search(scene.unnamed)
    if not sign or any(each.declared.inverse_functional for each in accepted):
        return []
    mentioned = {spot.thing for spot in scene.things}
    for claim in reversed(earlier):
        old = claim.candidate
        if old.declared.inverse_functional and old.subject.thing and (claim.is_over or old.subject.thing in mentioned):
            is_like = [
                spot for spot in scene.things if spot.thing and spot.thing.class_key == old.subject.thing.class_key
            ]
            others = [spot for spot in is_like if spot.thing is not old.subject.thing]
            if len(others) == 1 and not signs.is_replaced(scene.text, others[0].start, others[0].end):
                post, cue = Spot(0, 0, "implied", old.target.thing), Spot(*sign.span(), "cue", words=sign[0])
                return [Candidate(old.declared, others[0], post, cue, [cue], min(old.truth, _INFERRED))]
    return []


def carry_forward(claims: list[Timed], earlier: list[Timed]) -> None:
    """ "Throughout that time", "your starting salary", and the further terms of a change that is still to come."""
    for claim in claims:
        if claim.start or claim.end or not _takes_dates(claim):
            continue
        subject = claim.candidate.subject.thing
        if _THANKS.search(claim.clause) and any(_are_rivals(each, claim) for each in earlier):
            claim.is_over = True
        if left := next((each.end for each in earlier[::-1] if _is_succeeded_by(each, claim)), None):
            claim.start = left
            continue
        source = next(
            (each for each in reversed([*earlier, *claims]) if each.start and each.candidate.subject.thing is subject),
            None,
        )
        if not source or source.candidate.declared.temporal != "state":
            continue
        # A new rent says nothing of when the tenant came.
        if source.candidate.target.kind == "number" and claim.candidate.target.thing:
            continue
        if _SAME_PERIOD.search(claim.scene.text):
            claim.start, claim.end = source.start, source.end
        elif not (source.end or claim.is_over or signs.UNCHANGED.search(claim.clause)) and (
            _SAME_START.search(claim.clause) or (signs.FUTURE.search(claim.clause) and _looks_ahead(source))
        ):
            claim.start = source.start


def carry_to_first_mention(claims: list[Timed], earlier: list[Timed]) -> None:
    """ "Your employment begins on 4 July" dates the offer that came before it, with all its terms."""
    for claim in claims:
        offers = [each.scene for each in earlier if _says(each) == _says(claim) and not each.start and not each.is_over]
        if not (offers and claim.start and signs.FUTURE.search(claim.clause)):
            continue
        for term in earlier:
            is_a_term = term.scene in offers and term.candidate.subject.thing is claim.candidate.subject.thing
            if is_a_term and _takes_dates(term) and not (term.start or term.is_over):
                term.start = claim.start


def _says(claim: Timed) -> tuple[object, ...]:
    candidate = claim.candidate
    return candidate.declared, candidate.subject.thing, candidate.target.thing or candidate.target.words


def _is_succeeded_by(old: Timed, new: Timed) -> bool:
    return _are_rivals(old, new) and bool(_SUCCESSION.search(new.clause) or _FROM_THEN.search(new.clause))


def _are_rivals(old: Timed, new: Timed) -> bool:
    one, other = old.candidate, new.candidate
    is_same_post = (
        one.declared is other.declared and one.declared.inverse_functional and one.target.thing is other.target.thing
    )
    return is_same_post and one.subject.thing is not other.subject.thing


def _takes_dates(claim: Timed) -> bool:
    return claim.candidate.declared.temporal == "state" and claim.candidate.target.kind != "date"


def _looks_ahead(source: Timed) -> bool:
    return "since" not in source.clause and (
        signs.tense(source.clause) != "past" or bool(any_of("effect\\w*|from").search(source.clause))
    )


def carry_back(scene: Scene, dates: list[TimeWords], claims: list[Timed], earlier: list[Timed]) -> None:
    """A sentence that claims nothing of its subject may date those before it: "The change takes effect on 1 May"."""
    if len(dates) != 1 or signs.hedge(scene.clauses, dates[0].start):
        return
    lead = scene.text[: dates[0].start]
    opener = next((spot.thing for spot in scene.things if spot.start <= 1), None)
    if not (opener or _OWN_SUBJECT.match(lead)):
        return
    if claims and (not opener or any(spot.thing is opener for each in claims for spot in each.candidate.spots)):
        return
    about = [
        each
        for each in earlier
        if _takes_dates(each)
        and (
            each.candidate.subject.thing is opener
            if opener
            else scene.sentence.paragraph - each.scene.sentence.paragraph <= 1
        )
    ]
    if _GIVES_END.search(lead):
        for claim in [each for each in about if each.is_over] or about[-1:]:
            claim.end = claim.end or dates[0]
    elif _GIVES_START.search(lead) and not claims:
        for claim in about:
            if claim.is_over:
                claim.end = claim.end or (dates[0] if claim.gave_way or not opener else None)
            elif not claim.start and (
                signs.FUTURE.search(claim.clause) or signs.BEGINS.search(claim.clause) or ":" in claim.clause
            ):
                claim.start = dates[0]


def announced_start(scene: Scene, dates: list[TimeWords]) -> TimeWords | None:
    """The date that a sentence gives to what comes after it: "From 1 May the following apply:"."""
    if len(dates) == 1 and _ANNOUNCES.search(scene.text) and role_of(scene.text, dates[0], dates) == "start":
        return dates[0]
    return None


def carry_down(claims: list[Timed], start: TimeWords | None) -> None:
    for claim in claims:
        is_change = (
            claim.scene.sentence.lead_in
            or signs.BEGINS.search(claim.clause)
            or signs.FUTURE.search(claim.clause)
            or FIELD.match(claim.scene.text)
        )
        if (
            is_change
            and _takes_dates(claim)
            and not (claim.start or claim.end or claim.is_over or signs.UNCHANGED.search(claim.clause))
        ):
            claim.start = start
