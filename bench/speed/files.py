"""The operations that bring a file in: sheets of statements, and ontologies."""

from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from bench.api import HttpFailure
from bench.speed import growth
from bench.speed.scene import Scene

_TERMS = 100


def _sheet(rows: int, first_salary: int = 50_000) -> bytes:
    """A rise for that many people."""
    lines = (f"{growth.person(n)[0]},salary,{51_000 if n else first_salary},2027-01-01" for n in range(rows))
    return "\n".join(["subject,property,value,from", *lines]).encode()


def _delete(scene: Scene, name: str) -> None:
    document = scene.base.documents.get(current__name=name, current__ready=True)
    scene.http.call("DELETE", scene.url("api", f"documents/{document.id}"))


def import_sheet(scene: Scene) -> None:
    """Then the same sheet with one cell changed."""
    name, url = f"rises {uuid4()}.csv", scene.url("api", "documents")
    for timed, salary in (("api.import_sheet", 50_000), ("api.reimport_sheet", 52_000)):
        data = _sheet(min(growth.STATEMENTS_A_DOCUMENT, scene.size // 10), salary)
        with scene.timed(timed):
            scene.http.upload(url, name, data)
    _delete(scene, name)


def upload_page(scene: Scene) -> None:
    name, data = f"rises {uuid4()}.csv", _sheet(8)
    with scene.timed("page.upload"):
        scene.http.upload(scene.url("page", "documents/upload/"), name, data)
    _delete(scene, name)


def ingest(scene: Scene) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"rises {uuid4()}.csv"
        path.write_bytes(_sheet(8))
        scene.command("ingest", str(path))
    _delete(scene, path.name)


def ontology(scene: Scene) -> None:
    """The base's own comes back, with new classes."""
    with scene.timed("api.export_ontology"):
        text = scene.http.send("GET", scene.url("api", "ontology/export")).decode()
    text += "".join(f"<https://example.org/Kind{n}> a owl:Class .\n" for n in range(_TERMS))
    report = scene.api("import_ontology", "POST", "ontology/import", {"text": text})
    if len(report["classes"]["added"]) != _TERMS:
        raise HttpFailure(f"The import did not add {_TERMS} classes: {report['classes']}")
    scene.revert(report["action"])
