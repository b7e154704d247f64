"""What an import says about itself."""

from collections import defaultdict

from typing_extensions import TypedDict


class Finding(TypedDict):
    reason: str
    terms: list[str]


class Findings:
    """Terms, gathered by what is to be said of them."""

    def __init__(self) -> None:
        self._terms: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, reason: str, term: str) -> None:
        self._terms[reason].add(str(term))

    def listed(self) -> list[Finding]:
        return [Finding(reason=reason, terms=sorted(terms)) for reason, terms in sorted(self._terms.items())]


class Remarks:
    def __init__(self) -> None:
        self.left_out = Findings()
        self.adapted = Findings()


class Tally(TypedDict):
    """Keys. A changed term comes with the fields that change."""

    added: list[str]
    changed: dict[str, list[str]]
    unchanged: list[str]
