"""Every feature, through each of its interfaces. An operation leaves the base about as it found it."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch
from uuid import uuid4

from django.conf import settings

from bench.api import HttpFailure, Json
from bench.speed import files, growth, tasks
from bench.speed.scene import Scene
from kb.ontology.store import ontology_of


class Operation(NamedTuple):
    run: Callable[[Scene], None]
    # A read or a single write: it is repeated, and should take the same time at every size.
    is_flat: bool = True


_QUEUES = ("conflicts", "doubtful", "stale", "duplicates", "namesakes", "violations", "phrases", "agent", "errata")
_READS = {
    "api.entity": "facts?entity={person}&at=2021",
    "api.entity_as_of": "facts?entity={person}&at=2021&as_of={lately}",
    "api.hub": "facts?entity_id={hub_id}&at=2021",
    "api.timeline": "facts?entity_id={long_runner_id}&limit=20",
    "api.timeline_at": "facts?entity_id={long_runner_id}&at=2010-01-02",
    "api.facts": "facts?property=salary&at=2019",
    "api.evidence": "facts/{fact_id}/evidence",
    "api.proof": "facts/{derived_id}/proof",
    "api.entities": "entities",
    "api.look_up": "entities?like={misspelt}",
    "api.search": "search?q={person}+salary&at=2021",
    "api.search_common": "search?q=clerk+salary",
    "api.documents": "documents?limit=10",
    "api.statements": "documents/{roster_id}/statements",
    "api.status": "status",
    "api.log": "actions?limit=10",
    "api.changes": "changes?since={lately}&limit=5",
    "api.feed": "feed",
    "api.coming_up": "coming-up?start=2020-02-01",
    "api.conflicts": "conflicts",
    "api.flagged": "violations/flagged?limit=20",
    "api.duplicates": "duplicates?limit=10",
    "api.queues": "queues",
    **{f"api.queue_{queue}": f"queues/{queue}?limit=10" for queue in _QUEUES},
    "api.signatures": "signatures?limit=10",
    "api.suggestions": "suggestions",
    "api.decisions": "review/agent?limit=8",
    "api.verdicts": "review/errata?limit=8",
    "page.overview": "",
    "page.entities": "entities/",
    "page.entity": "entities/{person_id}/",
    "page.hub": "entities/{hub_id}/",
    "page.hub_as_of": "entities/{hub_id}/?as_of={lately}",
    "page.timeline": "entities/{long_runner_id}/",
    "page.facts": "facts/",
    "page.fact": "facts/{fact_id}/",
    "page.search": "search/?q={person}+salary",
    "page.documents": "documents/",
    "page.document": "documents/{roster_id}/",
    "page.changes": "changes/",
    "page.coming_up": "coming-up/",
    "page.log": "log/",
    "page.ontology": "ontology/",
    "page.phrases": "phrases/",
    "page.errata": "errata/",
    **{f"page.review_{queue}": f"review/?queue={queue}" for queue in _QUEUES},
}


def _read(name: str, path: str, scene: Scene) -> None:
    url = scene.url(name.partition(".")[0], path)
    with scene.timed(name):
        scene.http.send("GET", url)


def _entity_beside_bare(scene: Scene) -> None:
    """In turns, so that both meet the same machine."""
    _read("api.bare", "/bare", scene)
    _read("api.entity", _READS["api.entity"], scene)


def _command(name: str, *arguments: str) -> Operation:
    return Operation(lambda scene: scene.command(name, *arguments), False)


def _backup(scene: Scene) -> None:
    with TemporaryDirectory(dir=settings.FACTLEDGER_HOME) as folder:
        archive = str(Path(folder) / "backup.tar")
        scene.command("backup", archive)
        with patch.dict(os.environ, FACTLEDGER_HOME=str(Path(folder) / "restored")):
            scene.command("restore", archive)


def _chat(scene: Scene) -> None:
    answer = scene.api("chat", "POST", "chat", {"question": f"Where was {scene.person} based in 2021?"})
    if not answer["facts"]:
        raise HttpFailure(f"Chat cited no fact: {answer['text']}")
    scene.api("chat_hub", "POST", "chat", {"question": f"Who supplies {growth.HUB}?"})
    with scene.timed("page.chat"):
        scene.http.submit(scene.url("page", "chat/"), q=f"Where was {scene.person} based in 2021?")


def _mcp(scene: Scene) -> None:
    calls: dict[str, Json] = {
        "entity_facts": {"entity": scene.person, "at": "2021"},
        "timeline": {"entity": growth.LONG_RUNNER},
        "search": {"q": f"{scene.person} salary"},
    }
    for tool, arguments in calls.items():
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        answer = scene.api(f"mcp_{tool}", "POST", "mcp", message)
        if "result" not in answer or answer["result"].get("isError"):
            raise HttpFailure(f"MCP refused {tool}: {answer}")


def _note(scene: Scene) -> None:
    """It gives two people successors to their facts."""
    added = scene.push("add_note", growth.about(scene.somebody, 2026) + growth.about(scene.somebody, 2025))
    scene.api("delete_note", "DELETE", f"documents/{added['id']}")


def _add_to_hub(scene: Scene) -> None:
    scene.revert(scene.push("add_to_hub", [growth.supplier(100_000 + scene.somebody)])["action"])


def _add_to_timeline(scene: Scene) -> None:
    scene.revert(scene.push("add_to_timeline", [growth.budget(5000 + scene.somebody % 500)])["action"])


def _add_leaf(scene: Scene) -> None:
    leaf = growth.branch(100_000 + scene.somebody, parent=growth.skew_at(scene.size).hierarchy)
    scene.revert(scene.push("add_leaf", [leaf])["action"])


def _correct(scene: Scene) -> None:
    body = {"kind": "correct", "fact": scene.fact_id, "valid_from": "2017-05"}
    scene.api("preview", "POST", "actions?preview=true", body)
    scene.revert(scene.act("correct", **body), "revert")


def _merge(scene: Scene) -> None:
    number = scene.somebody
    entity, into = (scene.id_of(growth.person(each)[0]) for each in (number, number - 1 if number else 1))
    scene.revert(scene.act("merge", kind="merge", entity=entity, into=into))


def _split_and_redate(scene: Scene) -> None:
    number = scene.somebody
    added = scene.push("", growth.about(number, 2026))
    scene.revert(scene.act("redate", kind="redate_document", document=added["id"], date="2026-11-01"))
    entity = scene.id_of(growth.person(number)[0])
    scene.revert(scene.act("split", kind="split", entity=entity, documents=[added["id"]]))
    scene.revert(added["action"])


def _remember(scene: Scene) -> None:
    (waiting,) = scene.api("remember", "POST", "review/pending", {"text": tasks.sentences(scene, 1)})["results"]
    scene.revert(scene.api("nod", "POST", f"review/pending/{waiting['id']}", {"answer": "nod"})["action"])
    scene.api("", "POST", f"review/pending/{waiting['id']}", {"answer": "decline"})


def _bind(scene: Scene) -> None:
    """A phrase with as many statements as the timeline has values."""
    phrase = f"counsels {scene.size}"
    people = map(growth.person, range(growth.skew_at(scene.size).timeline))
    said = (growth.statement(who, "advises", growth.organization(0), "2026") for who in people)
    added = scene.push("", [each | {"property": None, "phrase": phrase} for each in said])
    signature = scene.base.signatures.get(phrase=phrase).id
    for kind in ("bind", "imply"):
        scene.revert(scene.act(kind, kind=kind, signature=signature, property="advises"))
    scene.revert(added["action"])


def _answer(scene: Scene) -> None:
    first, second = scene.http.call("GET", scene.url("api", "queues/doubtful?limit=2"))["results"]
    scene.revert(scene.api("answer", "POST", f"queues/doubtful/{first['id']}", {"choice": "confirm"})["action"])
    url, before = (
        scene.url("page", f"review/answer/?queue=doubtful&item={second['id']}"),
        scene.base.actions.latest("id"),
    )
    with scene.timed("page.answer"):
        scene.http.submit(url, choice="confirm", stamp=second["stamp"])
    scene.revert(scene.base.actions.get(id__gt=before.id).id)


def _answer_in_bulk(scene: Scene) -> None:
    items = [{"id": item["id"]} for item in scene.http.call("GET", scene.url("api", "queues/doubtful"))["results"]]
    done = scene.api("answer_in_bulk", "POST", "queues/doubtful", {"choice": "confirm", "items": items})
    scene.revert(done["action"], "revert_bulk")


def _delete_document(scene: Scene) -> None:
    scene.revert(scene.api("delete_document", "DELETE", f"documents/{scene.roster_id}")["action"], "restore_document")


def _merge_hubs(scene: Scene) -> None:
    entity, into = scene.id_of(growth.SECOND_HUB), scene.hub_id
    with scene.timed("page.preview_hubs"):
        scene.http.submit(scene.url("page", f"entities/{entity}/merge/?into={into}&preview"))
    scene.revert(scene.act("merge_hubs", kind="merge", entity=entity, into=into), "revert_hubs")


def _declare_axiom(scene: Scene) -> None:
    """An eighth of the ordinary facts are under that property."""
    declared = ontology_of(scene.base).properties["works_for"].model_dump(mode="json") | {"functional": True}
    scene.revert(scene.api("declare_axiom", "POST", "ontology", {"properties": [declared]})["action"], "revert_axiom")


def _declare_property(scene: Scene) -> None:
    body = {"properties": [{"key": f"unused_{uuid4().hex}", "datatype": "text"}]}
    scene.revert(scene.api("declare_property", "POST", "ontology", body)["action"])


def _purge(scene: Scene) -> None:
    added = scene.push("", growth.about(scene.somebody, 2026))
    scene.api("purge", "POST", f"documents/{added['id']}/purge", {})


def _purge_many(scene: Scene) -> None:
    """A document of 1,000 statements, most of which ended another's fact."""
    added = scene.push("", [each for number in range(250) for each in growth.about(number, 2026)])
    scene.command("purge", str(added["id"]), "--yes")


def _export(format: str, scene: Scene) -> None:
    _read(f"api.export_{format}", f"export?format={format}", scene)


# Tasks come first, since they fill the lists that some reads show.
OPERATIONS = {
    "task.note": Operation(tasks.note),
    "task.governor": Operation(tasks.govern),
    **{name: Operation(partial(_read, name, path)) for name, path in _READS.items()},
    "api.entity": Operation(_entity_beside_bare),
    "api.chat": Operation(_chat),
    "api.mcp": Operation(_mcp),
    "command.facts": _command("facts", growth.person(1)[0]),
    "command.search": _command("search", growth.person(1)[0], "salary"),
    "command.ask": _command("ask", f"Where is {growth.person(1)[0]} based?"),
    "api.add_note": Operation(_note),
    "api.add_to_hub": Operation(_add_to_hub),
    "api.add_to_timeline": Operation(_add_to_timeline),
    "api.add_leaf": Operation(_add_leaf),
    "api.correct": Operation(_correct),
    "api.merge": Operation(_merge),
    "api.split": Operation(_split_and_redate),
    "api.remember": Operation(_remember),
    "api.answer": Operation(_answer),
    "api.declare_property": Operation(_declare_property),
    "page.upload": Operation(files.upload_page),
    "command.ingest": Operation(files.ingest, False),
    "api.import_sheet": Operation(files.import_sheet, False),
    "api.import_ontology": Operation(files.ontology, False),
    "api.bind": Operation(_bind, False),
    "api.answer_in_bulk": Operation(_answer_in_bulk, False),
    "api.delete_document": Operation(_delete_document, False),
    "api.merge_hubs": Operation(_merge_hubs, False),
    "api.declare_axiom": Operation(_declare_axiom, False),
    **{f"api.export_{format}": Operation(partial(_export, format), False) for format in ("csv", "ttl")},
    "command.export": _command("export"),
    "command.verify": _command("verify"),
    "command.backup": Operation(_backup, False),
    "api.purge": Operation(_purge),
    "command.purge": Operation(_purge_many, False),
    "task.pdf": Operation(tasks.pdf, False),
}
