"""Which key each IRI gets. It depends on the file's IRIs and on the base, never on their order."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from itertools import count

from pydantic import TypeAdapter, ValidationError

from kb.inputs import Key
from kb.ontology.owl.drafts import Draft
from kb.ontology.owl.report import Findings
from kb.ontology.owl.vocabulary import Kind, local_name, mint, minted_key, short
from kb.ontology.schema import Term

_KEY = TypeAdapter(Key)


def known_keys(kind: Kind, standing: Mapping[str, Term]) -> dict[str, str]:
    """The base's keys, by every IRI that names them."""
    by_iri = {term.iri: key for key, term in sorted(standing.items(), reverse=True) if term.iri}
    minted = {mint(kind, key): key for key in standing}
    return minted | by_iri | {iri: key for iri, key in minted.items() if not standing[key].iri}


def assign_keys(
    kind: Kind,
    drafts: Mapping[str, Draft],
    standing: Mapping[str, Term],
    adapted: Findings,
    suits: Callable[[str, Draft], bool] = lambda key, draft: True,
) -> dict[str, str]:
    """By IRI, for the drafts and for the base's terms. A term that has no IRI takes that of a namesake that suits."""
    keys = known_keys(kind, standing)
    taken: set[str] = set()
    wishes: dict[str, str] = {}
    for iri, draft in sorted(drafts.items()):
        if iri in keys and keys[iri] not in taken:
            taken.add(keys[iri])
        else:
            wishes[iri] = _valid(draft.exported_key) or _valid(minted_key(kind, iri)) or _key_from(iri)
    # Terms that the file defines choose before those it only names.
    for only_named in (False, True):
        turn = {iri: key for iri, key in wishes.items() if drafts[iri].only_named == only_named}
        rivals = Counter(turn.values())
        for iri, key in turn.items():
            is_another = key in standing and (standing[key].iri or not suits(key, drafts[iri]))
            if is_another or key in taken or rivals[key] > 1:
                key = next(one for one in _suffixed(key, iri) if one not in taken and one not in standing)
                adapted.add("The key was not free, so it has a suffix", f"{short(iri)} → {key}")
            elif key in standing:
                adapted.add("Taken to be the base's term of the same key", f"{short(iri)} → {key}")
            keys[iri] = key
            taken.add(key)
    return keys


def _key_from(iri: str) -> str:
    """`worksFor` is `works_for`, and `HTTPServer` is `http_server`."""
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", local_name(iri))
    letters = "".join(letter if _valid(letter) else " " for letter in name[:90].lower())
    return "_".join(letters.split())[:90] or "term"


def _suffixed(key: str, iri: str) -> Iterator[str]:
    for attempt in count():
        yield f"{key[:90]}_{sha256(f'{attempt} {iri}'.encode()).hexdigest()[:6]}"


def _valid(key: str | None) -> str | None:
    try:
        return _KEY.validate_python(key)
    except ValidationError:
        return None
