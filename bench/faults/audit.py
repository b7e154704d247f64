"""Holds what the base says after the run against what its users were told during it. Each check lists its faults."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bench.api import HttpFailure, Json
from bench.faults.client import HUNG
from bench.faults.users import Accepted, Users
from kb.switches import AGENTS


def read_once(users: Users, log: Sequence[Json]) -> Iterator[str]:
    readings = Counter(action["document"] for action in log if action["kind"] == "read_document")
    stored = {document["id"]: document for document in users.client.rows(f"{users.url}/documents")}
    for key in stored.keys() - users.documents.keys():
        yield f"Document {key} was never accepted."
    for key, accepted in users.documents.items():
        if key not in stored:
            yield f"Document {key} is gone."
        elif stored[key]["state"] != "done":
            yield f"Document {key} is {stored[key]['state']}: {stored[key]['error'] or stored[key]['note']}"
        elif readings[key] != 1:
            yield f"Document {key} was read {readings[key]} times."
        else:
            yield from _content_faults(users, key, accepted)


def _content_faults(users: Users, key: int, accepted: Accepted) -> Iterator[str]:
    url = f"{users.url}/documents/{key}"
    said = [
        (row["subject"]["name"], row["property"], row["object"]["name"])
        for row in users.client.rows(f"{url}/statements")
    ]
    if sorted(said) != sorted((fact.subject, fact.relation.key, fact.object) for fact in accepted.note.facts):
        yield f"Document {key} has other statements than its text."
    try:
        if accepted.is_file and users.client.send("GET", f"{url}/original") != accepted.note.text.encode():
            yield f"The original of document {key} has changed."
    except HttpFailure:
        yield f"The original of document {key} is gone."


def actions_kept(users: Users, log: Sequence[Json]) -> Iterator[str]:
    stored = {action["id"]: action for action in log}
    for told in users.actions:
        if not told.items() <= stored.get(told["id"], {}).items():
            yield f"The log has {stored.get(told['id'], 'nothing')} for {told}."


def past_unchanged(users: Users, log: Sequence[Json]) -> Iterator[str]:
    for url, answer in users.samples:
        if users.client.call("GET", url)["results"] != answer:
            yield f"The answer to {url} has changed."


def requests_answered(users: Users, log: Sequence[Json]) -> Iterator[str]:
    """A server that is away may refuse a connection, or answer 503."""
    for outcome in (HUNG, "500"):
        if count := users.client.outcomes[outcome]:
            yield f"{count} requests ended with: {outcome}."


def all_took_part(users: Users, log: Sequence[Json]) -> Iterator[str]:
    """Otherwise the other checks would pass with nothing to check."""
    return (f"The run had no {what.replace('_', ' ')}." for what, count in activity(users, log).items() if not count)


def activity(users: Users, log: Sequence[Json]) -> dict[str, int]:
    reverts = sum("reverts" in told for told in users.actions)
    return {
        "documents": len(users.documents),
        "reviewers_answers": sum("why" in told for told in users.actions) - reverts,
        "reviewers_reverts": reverts,
        **{f"{agent}_actions": sum(action["agent"] == agent for action in log) for agent in AGENTS},
        "samples_with_an_answer": sum(bool(sample.answer) for sample in users.samples),
    }


def faults_by_check(users: Users, log: Sequence[Json]) -> dict[str, list[str]]:
    checks = (read_once, actions_kept, past_unchanged, requests_answered, all_took_part)
    return {check.__name__: list(check(users, log)) for check in checks}
