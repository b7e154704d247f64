"""Dates that one sentence gives to the claims of another. Each needs words that say so."""

import re

from kb.reading.english import signs
from kb.reading.english.words import any_of
from kb.reading.questions.candidates import Scene
from kb.reading.questions.timing import Timed
from kb.timewords import TimeWords

_SAME_PERIOD = any_of("(?:throughout|during|for|in) (?:that|this|the same|the whole) (?:time|period)|while there")
_SAME_START = any_of(
    "starting|initial|from then|on joining|in (?:this|the new|her new|his new|your new) (?:role|post|position)"
)
_GIVES_START = any_of("""(?:takes?|took|comes? into|came into) effect|effective|start(?:s|ing)?(?: date)?|begins?|commenc\\w+|first day
    |appl(?:y|ies) from|takes? (?:over|up)|took (?:over|up)|handover""")
_GIVES_END = any_of("(?:last|final) (?:working )?day|(?:leaving|end|termination) date|leaves?|left")
_OWN_SUBJECT = re.compile(
    r"\W*(?:(?:The|This|These|Both|That|All)\s+(?:new\s+)?(?:changes?|appointments?|increase|rise|raise|promotion|move|role|arrangements?|amendment|transfer|handover|rent|salary|terms?|employment)\b"
    r"|This\s+(?:takes|will|is)\b|It\b|(?:Start|Effective|End|Leaving|Commencement)(?: date| from)?\W*:)",
    re.IGNORECASE,
)


def carry_forward(claims: list[Timed], earlier: list[Timed]) -> None:
    """ "Throughout that time", "your starting salary", and the further terms of a change that is still to come."""
    for claim in claims:
        if claim.start or claim.end or claim.is_over or claim.candidate.declared.temporal != "state":
            continue
        subject = claim.candidate.subject.thing
        source = next(
            (each for each in reversed([*earlier, *claims]) if each.start and each.candidate.subject.thing is subject),
            None,
        )
        if not source or source.candidate.declared.temporal != "state":
            continue
        if _SAME_PERIOD.search(claim.scene.text):
            claim.start, claim.end = source.start, source.end
        elif not source.end and (
            _SAME_START.search(claim.clause) or (signs.FUTURE.search(claim.clause) and _looks_ahead(source))
        ):
            claim.start = source.start


def _looks_ahead(source: Timed) -> bool:
    return "since" not in source.clause and (
        signs.tense(source.clause) != "past" or bool(any_of("effect\\w*|from").search(source.clause))
    )


def carry_back(scene: Scene, dates: list[TimeWords], earlier: list[Timed]) -> None:
    """A sentence that claims nothing may date those before it: "The change takes effect on 1 May"."""
    if len(dates) != 1 or signs.hedge(scene.clauses, dates[0].start):
        return
    lead = scene.text[: dates[0].start]
    opener = next((spot.thing for spot in scene.things if spot.start <= 1), None)
    if not (opener or _OWN_SUBJECT.match(lead)):
        return
    about = [
        each
        for each in earlier
        if each.candidate.declared.temporal == "state"
        and each.candidate.target.kind != "date"
        and (
            each.candidate.subject.thing is opener
            if opener
            else scene.sentence.paragraph - each.scene.sentence.paragraph <= 1
        )
    ]
    if _GIVES_END.search(lead):
        for claim in [each for each in about if each.is_over] or about[-1:]:
            claim.end = claim.end or dates[0]
    elif _GIVES_START.search(lead):
        for claim in about:
            if claim.is_over:
                claim.end = claim.end or (dates[0] if claim.gave_way or not opener else None)
            elif not claim.start and (
                signs.FUTURE.search(claim.clause) or signs.BEGINS.search(claim.clause) or ":" in claim.clause
            ):
                claim.start = dates[0]
