"""The worker's operations. They run in this process, one at a time, so that each has its own figure."""

import json
from uuid import uuid4

from bench.api import HttpFailure
from bench.speed import growth
from bench.speed.pdf import pdf_of
from bench.speed.scene import Scene
from errata.job import errata
from errata.models import Bookmark
from governance.governor.job import govern as governor
from governance.models import Comparison
from kb.errors import Refused
from kb.jobs import Job, all_jobs, job_named
from kb.llm.client import Model
from kb.models import Base, Document, Identity, Reading
from kb.reading import jobs as reading

MOST_PAGES = 500
_FILLER = "The committee went over the accounts for the quarter and found them to be in good order. " * 5


def sentences(scene: Scene, count: int) -> str:
    """As the scripted model reads them."""
    employers = (growth.organization(scene.somebody // 50)[0] for _ in range(count))
    return " ".join(f"{scene.person} works for {employer} since 04 May 2026." for employer in employers)


def _read(scene: Scene, name: str, document: int) -> None:
    waiting = Document.objects.get(id=document).version.reading
    with scene.timed(name):
        done = reading.finish(waiting.id)
    if done.state != Reading.State.DONE or not done.version.statements.exists():
        raise HttpFailure(f"Reading gave no statement. {done.error}")


def _finish(job: Job, base: Base) -> None:
    job.finish(base)
    if error := job.describe(base)["error"]:
        raise Refused(error)


def job_kinds() -> list[str]:
    """Each after those that it would otherwise run as part of itself."""
    return list(dict.fromkeys(["indexing", "embedding", *(job.kind for job in all_jobs())]))


def catch_up(kind: str, after: str, scene: Scene) -> None:
    if not (job := job_named(kind)).is_idle(scene.base):
        with scene.timed(f"task.{kind}_{after}"):
            _finish(job, scene.base)


def pass_over_names(base: Base) -> None:
    """Those that the search for duplicates has not reached, which would otherwise count as the next note's."""
    last = Identity.objects.filter(base=base).latest("id").id
    Comparison.objects.update_or_create(base=base, defaults={"spelling": last, "meaning": last})


def note(scene: Scene) -> None:
    Bookmark.objects.update_or_create(base=scene.base, defaults={"seen": scene.base.actions.latest("id").id})
    body = {"name": f"memo {uuid4()}", "date": "2026-06-01", "text": sentences(scene, 8)}
    _read(scene, "task.read_note", scene.api("post_note", "POST", "documents", body)["id"])
    for kind in job_kinds():
        catch_up(kind, "note", scene)
    this = Base.objects.filter(id=scene.base.id)
    this.update(errata=True)
    try:
        with scene.timed("task.errata_note"):
            _finish(errata, scene.base)
    finally:
        this.update(errata=False)


def govern(scene: Scene) -> None:
    """One batch of items."""
    this, model = Base.objects.filter(id=scene.base.id), Model(scene.base)
    this.update(governor=True)
    try:
        if governor.has_work(scene.base):
            with scene.timed("task.governor"):
                next(governor.steps(this.get(), model), lambda model: None)(model)
    finally:
        this.update(governor=False)


def pdf(scene: Scene) -> None:
    """A page has about 350 words and 2 facts."""
    pages = min(MOST_PAGES, max(1, scene.size // 20))
    data = pdf_of("\n".join([_FILLER, sentences(scene, 2), *[_FILLER] * 3]) for _ in range(pages))
    with scene.timed("api.upload_pdf"):
        document = json.loads(scene.http.upload(scene.url("api", "documents"), f"report {uuid4()}.pdf", data))["id"]
    _read(scene, "task.read_pdf", document)
    url = scene.url("page", f"documents/{document}/")
    with scene.timed("page.pdf"):
        scene.http.send("GET", url)
    scene.api("delete_pdf", "DELETE", f"documents/{document}")
