"""One run of `ingest`: files are added, then read, and each gets a line that says how it went."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.pool import ThreadPool

from django.conf import settings
from django.core.management.base import OutputWrapper
from django.db import connection
from tqdm import tqdm

from kb.documents.folders import LocalFile
from kb.documents.intake import add_file
from kb.documents.versions import reading_of
from kb.errors import Refused
from kb.ledger.write import Actor
from kb.llm.config import is_local
from kb.management.terminal import counted, printable
from kb.models import Base, Document, Reading, Version
from kb.reading import jobs

_BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


class Batch:
    def __init__(self, base: Base, out: OutputWrapper, errors: OutputWrapper) -> None:
        self.base, self.out, self.errors = base, out, errors
        self.outcomes = Counter[str]()
        self.unread: dict[int, LocalFile] = {}

    def add(self, files: Sequence[LocalFile], date: str | None) -> None:
        for file in tqdm(files, "Adding", leave=False, disable=None, unit=" files"):
            try:
                self._add(file, date)
            except Refused as refusal:
                self._report("failed", file, str(refusal))

    def _add(self, file: LocalFile, date: str | None) -> None:
        data = file.read()
        if self._was_deleted(file, data):
            self._report("skipped", file, "it was deleted from the base; revert that to bring it back")
            return
        document, version, action, _ = add_file(self.base, Actor(), file.name, data, key=file.key, date=date)
        reading = reading_of(version)
        if reading and reading.state != Reading.State.DONE:
            if reading.state == Reading.State.FAILED:
                jobs.retry(document)
            self.unread[reading.id] = file
        elif action:
            self._report("read" if reading else "imported", file, _summary(version))
        else:
            self._report("unchanged", file)

    def _was_deleted(self, file: LocalFile, data: bytes) -> bool:
        document = Document.objects.filter(base=self.base, key=file.key, current__counts=False).first()
        if document is None or not document.version.original:
            return False
        with document.version.original.open() as original:
            return bool(original.read() == data)

    def leave_queued(self) -> None:
        for file in self.unread.values():
            self._report("queued", file)

    def read(self) -> None:
        if not self.unread:
            return
        shares: dict[int, float] = dict.fromkeys(self.unread, 0)
        with tqdm(desc="Reading", total=len(shares), leave=False, disable=None, bar_format=_BAR) as bar:

            def show(reading: Reading) -> None:
                shares[reading.id] = reading.chunks_done / (reading.chunks_total or 1)
                bar.n = sum(shares.values())
                bar.set_postfix_str(printable(reading.note or self.unread[reading.id].name))

            for reading in _finished(list(self.unread), show):
                shares[reading.id] = 1
                self._report_reading(reading)

    def _report_reading(self, reading: Reading) -> None:
        file = self.unread[reading.id]
        if reading.state == Reading.State.FAILED:
            self._report("failed", file, reading.error)
        elif reading.state == Reading.State.DONE:
            dropped = reading.drops.count()
            self._report("read", file, _summary(reading.version) + (f", {dropped:,} dropped" if dropped else ""))
        else:
            self._report("queued", file, reading.note)

    def _report(self, outcome: str, file: LocalFile, detail: str = "") -> None:
        self.outcomes[outcome] += 1
        first, *more = detail.split("\n")
        lines = [f"{outcome:<10} {file.path}{first and ': '}{first}", *(f"{'':<12} {line}" for line in more)]
        with tqdm.external_write_mode(sys.stderr):
            (self.errors if outcome == "failed" else self.out).write("\n".join(map(printable, lines)))


def _summary(version: Version) -> str:
    dated = f", dated {version.date}" if version.date else "" if version.ready else ", no date found"
    return counted(version.statements.count(), "statement") + dated


def _finished(reading_ids: list[int], show: Callable[[Reading], None]) -> Iterator[Reading]:
    """The local model reads one document at a time, an endpoint several."""
    if is_local() or len(reading_ids) == 1:
        yield from (jobs.finish(reading_id, show) for reading_id in reading_ids)
        return

    def finish(reading_id: int) -> Reading:
        try:
            return jobs.finish(reading_id, show)
        finally:
            connection.close()

    # Its threads are daemons, so Ctrl-C does not wait for a reply. The leases that they held run out.
    with ThreadPool(settings.FACTLEDGER_REQUESTS_IN_FLIGHT) as pool:
        yield from pool.imap_unordered(finish, reading_ids)
