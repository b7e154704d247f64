"""What the closed questions say. The worked examples come first and never change, so a server computes them once."""

from collections.abc import Iterable, Sequence

from kb.reading.questions.prompts import NO, YES, Messages

BOTH, REPLACES, UNCLEAR = "both", "replaces", "unclear"


def _chat(task: str, examples: Iterable[tuple[str, str]], question: str) -> Messages:
    messages = [{"role": "system", "content": task}]
    for asked, answer in examples:
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answer}]
    return [*messages, {"role": "user", "content": question}]


def _record(text: str, claim: str) -> str:
    return f"Source: {text}\nEntry: {claim}.\nIs the entry correct?"


_RECORDS = [
    ("The Sea Wren has been under Ida Brandt's command since May.", "Ida Brandt captains Sea Wren", YES),
    ("Ida Brandt gave a talk about the Sea Wren.", "Ida Brandt captains Sea Wren", NO),
    ("Repairs to the Arden Hotel came to $2m.", "The price of Arden Hotel is $2m", NO),
    ("Kestrel Bank agreed to pay $9m for the Arden Hotel.", "The price of Arden Hotel is $9m", YES),
    ("Jon Pike trains under Sara Quill.", "Jon Pike coaches Sara Quill", NO),
    ("Our guide was Dev Anand, a curator at Lumen Trust.", "Dev Anand is employed by Lumen Trust", YES),
    ("Mina Oyelaran is in the running to edit the Gazette.", "Mina Oyelaran edits Gazette", NO),
    ("Obelix Mills lends to Kestrel Bank under the Spring Loan.", "The borrower of Spring Loan is Obelix Mills", NO),
    ("The regatta has been put off to 9 June 2031.", "The date of the regatta is 9 June 2031", YES),
    ("Rhea Castell spent a week in Tromso for a wedding.", "Rhea Castell lives in Tromso", NO),
]


def about_entry(text: str, claim: str) -> Messages:
    task = (
        "You audit entries that a careless clerk made from sources. An entry is correct if its source says it, "
        f"in any words. It is not if the clerk guessed, or mixed up roles or figures. Answer {YES} or {NO}."
    )
    return _chat(task, ((_record(source, entry), answer) for source, entry, answer in _RECORDS), _record(text, claim))


def _retraction(text: str, claim: str) -> str:
    return f"Earlier: {claim}.\nLater text: {text}"


_RETRACTIONS = [
    ("We wrongly named Ida Brandt as captain of the Sea Wren.", "Ida Brandt captains Sea Wren", YES),
    ("Ida Brandt has handed the Sea Wren to a new captain.", "Ida Brandt captains Sea Wren", NO),
    ("The price of the Arden Hotel has risen to $5m.", "The price of Arden Hotel is $4m", NO),
    ("Erratum: the Arden Hotel cost $5m.", "The price of Arden Hotel is $4m", YES),
    ("Corrected the phone number of Jon Pike.", "Jon Pike edits Gazette", NO),
]


def about_retraction(text: str, claim: str) -> Messages:
    task = f"Does the later text say that the earlier claim was a mistake, and never true? Answer {YES} or {NO}."
    examples = ((_retraction(later, earlier), answer) for later, earlier, answer in _RETRACTIONS)
    return _chat(task, examples, _retraction(text, claim))


def _rivals(texts: Sequence[str], old: str, new: str) -> str:
    return f"Texts: {' / '.join(dict.fromkeys(texts))}\nA: {old}.\nB: {new}."


_CAPTAINS = ("Ida Brandt captains Sea Wren", "Jon Pike captains Sea Wren")
_FEES = ("The fee of Dev Anand is $300", "The fee of Dev Anand is $350")
_RIVALS = [
    (["Ida Brandt commands the Sea Wren.", "Jon Pike now has the Sea Wren, as Ida has retired."], _CAPTAINS, REPLACES),
    (["Ida Brandt commands the Sea Wren.", "Jon Pike splits the command of the Sea Wren with her."], _CAPTAINS, BOTH),
    (["Dev Anand's fee is $300.", "Dev Anand's fee is $350."], _FEES, UNCLEAR),
    (["Dev Anand's fee is $300 until 2033.", "Revised terms: from May 2031 his fee is $350."], _FEES, REPLACES),
    (["The Sea Wren's captains are Ida Brandt and Jon Pike."], _CAPTAINS, BOTH),
]


def about_rivals(texts: Sequence[str], old: str, new: str) -> Messages:
    task = (
        f'Answer "{BOTH}" if the texts say that A and B hold at the same time, "{REPLACES}" if they say that B comes '
        f'after A and takes its place, and "{UNCLEAR}" if they only disagree.'
    )
    examples = ((_rivals(said, *claims), answer) for said, claims, answer in _RIVALS)
    return _chat(task, examples, _rivals(texts, old, new))


def _names(one: tuple[str, str], other: tuple[str, str]) -> str:
    return f'1: {one[1]}\n2: {other[1]}\nAre "{one[0]}" and "{other[0]}" the same?'


_NAMES = [
    (("Obelix Mills", "Obelix Mills is in York."), ("Obelix Mills Asia", "Obelix Mills Asia is in Hanoi."), NO),
    (("Jonathan Pike", "Jonathan Pike edits the Gazette."), ("J. Pike", "Write to J. Pike at the Gazette."), YES),
    (("Ida Brandt", "Ida Brandt is a ship's cook."), ("Ada Brandt", "Judge Ada Brandt heard the case."), NO),
    (("Lumen Arts Trust", "Dev Anand chairs Lumen Arts Trust."), ("LAT", "LAT's chair is Dev Anand."), YES),
    (("Royal Canal Board", "The Royal Canal Board runs locks."), ("RCB", "RCB won the cricket final."), NO),
    (("Arden Hotel", "Kestrel Bank owns the Arden Hotel."), ("Ardn Hotel", "Kestrel Bank sold the Ardn Hotel."), YES),
]


def about_names(one: tuple[str, str], other: tuple[str, str]) -> Messages:
    """Each is a name, and what its documents say."""
    task = f"Two notes from one archive use similar names. Do they name the very same thing? Answer {YES} or {NO}."
    return _chat(task, ((_names(first, second), answer) for first, second, answer in _NAMES), _names(one, other))


def _ruling(precedents: Sequence[str], action: str, quotes: Sequence[str]) -> str:
    return f"Rulings: {' / '.join(precedents)}\nPlanned: {action}\nEvidence: {' / '.join(quotes)}"


_DRAFTS = ["reject: Ida Brandt · captains · Sea Wren. Reason: drafts do not count"]
_RULINGS = [
    (_DRAFTS, "confirm: Jon Pike · edits · Gazette", ["Jon Pike is the editor of the Gazette."], NO),
    (_DRAFTS, "confirm: Jon Pike · edits · Gazette", ["Draft: Jon Pike edits the Gazette."], YES),
    (
        ["keep_apart: Kept Sea Wren apart from Sea Wren III"],
        "merge: Obelix plc and Obelix",
        ["Obelix mills flour."],
        NO,
    ),
]


def about_precedents(precedents: Sequence[str], action: str, quotes: Sequence[str]) -> Messages:
    task = f"Does the reason for one of the rulings forbid the planned action too? Answer {YES} or {NO}."
    examples = ((_ruling(rulings, planned, said), answer) for rulings, planned, said, answer in _RULINGS)
    return _chat(task, examples, _ruling(precedents, action, quotes))
