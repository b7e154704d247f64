"""What the closed questions say. The worked examples come first and never change, so a server computes them once."""

import json
from collections.abc import Mapping, Sequence

Messages = list[dict[str, str]]

YES, ENDED, NO = "yes", "ended", "no"
OTHER = "other"

_CLAIMS = (
    f'Check each claim against its text. Answer "{YES}" if the text says that it holds or will hold, '
    f'"{ENDED}" if the text says that it held and stops, and "{NO}" if the text does not say so.'
)
_CLAIM_EXAMPLES = {
    "Rhea Castell resigned from Obelix Mills in May, and Jon Pike succeeded her as editor of the Gazette.": {
        "Rhea Castell works for Obelix Mills": ENDED,
        "Rhea Castell owns Obelix Mills": NO,
        "Jon Pike edits the Gazette": YES,
        "Rhea Castell edits the Gazette": ENDED,
    },
    "Dev Anand, who spoke about Lumen Trust at the dinner, will be coached by Sara Quill from 2031.": {
        "Dev Anand chairs Lumen Trust": NO,
        "Dev Anand coaches Sara Quill": NO,
        "Sara Quill coaches Dev Anand": YES,
    },
    "Before buying the Arden Hotel for $4m in 1998, Kestrel Bank had spent $1m on lawyers.": {
        "The owner of Arden Hotel is Kestrel Bank": YES,
        "The price is $1m": NO,
        "The opening date of Arden Hotel is 1998": NO,
    },
    "Mina Oyelaran was with Lumen Trust for six years and has asked to move to Kestrel Bank.": {
        "Mina Oyelaran is a member of Lumen Trust": ENDED,
        "Mina Oyelaran is a member of Kestrel Bank": NO,
    },
}

_PASSAGES = f'Check each claim against its text. Answer "{YES}" if the text says or implies it, and "{NO}" if not.'
_PASSAGE_EXAMPLE = (
    "Salt Hours is a 1971 Chilean film directed by Rhea Castell, the daughter of the painter Jon Pike. It was shot in "
    "Arden, a port near Lumen in Kestrel Province, and shown in Oslo in 1974."
)
_PASSAGE_ANSWERS = {
    "Salt Hours was made by Jon Pike": NO,
    "Arden is in Kestrel Province": YES,
    "Arden is in Lumen": NO,
    "The father of Rhea Castell is Jon Pike": YES,
    "The father of Jon Pike is Rhea Castell": NO,
    "Arden is in Chile": YES,
    "Rhea Castell grew up in Arden": NO,
    "Oslo is in Chile": NO,
}

_KINDS = "Say which kind of thing the quoted words name. Answer with one of the kinds."
_EXAMPLE_KINDS = {"person": "", "company": "", "ship": "", "town": ""}
_KIND_EXAMPLES = [
    ("Rhea has worked at Obelix since the spring", "Obelix", "company"),
    ("Rhea has worked at Obelix since the spring", "Rhea", "person"),
    ("a busy week at Marlow Timber Yard this spring", "Marlow Timber Yard", "company"),
    ("Parking is free for visitors", "Parking", OTHER),
]

_VALUES = "Copy from the text the words asked for, and no more. If the text does not give them, answer with none."
_VALUE_EXAMPLES = [
    ("Jon Pike joins the Northern Star as second officer on 4 May.", "The rank of Jon Pike", "second officer"),
    ("The Northern Star sails at noon with a full crew.", "The colour of Northern Star", "none"),
]


def _turn(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def about_claim(text: str, claim: str) -> Messages:
    messages = [_turn("system", _CLAIMS)]
    for example, answers in _CLAIM_EXAMPLES.items():
        lead_in = f"Text: {example}\n"
        for asked, answer in answers.items():
            messages += [_turn("user", f"{lead_in}Claim: {asked}."), _turn("assistant", answer)]
            lead_in = ""
    return [*messages, _turn("user", f"Text: {text}\nClaim: {claim}.")]


def about_passage(text: str, claim: str) -> Messages:
    messages, lead_in = [_turn("system", _PASSAGES)], f"Text: {_PASSAGE_EXAMPLE}\n"
    for asked, answer in _PASSAGE_ANSWERS.items():
        messages += [_turn("user", f"{lead_in}Claim: {asked}."), _turn("assistant", answer)]
        lead_in = ""
    return [*messages, _turn("user", f"Text: {text}\nClaim: {claim}.")]


def about_kind(passage: str, name: str, kinds: Mapping[str, str]) -> Messages:
    """`kinds` maps each label to its description."""
    messages = [_turn("system", _KINDS)]
    lead_in = _listed(_EXAMPLE_KINDS)
    for example, asked, answer in _KIND_EXAMPLES:
        messages += [_turn("user", f'{lead_in}{example}\n"{asked}"'), _turn("assistant", answer)]
        lead_in = ""
    return [*messages, _turn("user", f'{_listed(kinds)}{passage}\n"{name}"')]


def _listed(kinds: Mapping[str, str]) -> str:
    listed = (f"{label} ({about.rstrip('.')})" if about else label for label, about in kinds.items())
    return f"Kinds: {', '.join(listed)}, {OTHER}\n\n"


def about_value(text: str, wanted: str) -> Messages:
    messages = [_turn("system", _VALUES)]
    for example, asked, answer in _VALUE_EXAMPLES:
        messages += [_turn("user", f"Text: {example}\n{asked}?"), _turn("assistant", json.dumps({"words": answer}))]
    return [*messages, _turn("user", f"Text: {text}\n{wanted}?")]


def about_pronoun(passage: str, pronoun: str, names: Sequence[str]) -> Messages:
    question = f'In the last sentence, who is "{pronoun}": {" or ".join(names)}? Answer with the name only.'
    return [_turn("system", "Answer from the text."), _turn("user", f"{passage}\n\n{question}")]
