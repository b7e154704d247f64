"""One archive with the database and the original files, as they were at one moment."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, NamedTuple

import psycopg
from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from config.runtime.connections import database_address
from config.runtime.programs import installed_programs
from kb.errors import Invalid

FORMAT = 1
UPGRADE_BACKUP_AGE = timedelta(days=14)
_MANIFEST, _DUMP, _FILES = "manifest.json", "database.dump", "files/"
_DRAFT = ".unfinished-"
# A session's key signs its holder in. A loose file's upload may yet commit, and then a copy must not remove the file.
_NOT_COPIED = ("django_session", "kb_loosefile")


class Contents(NamedTuple):
    taken_at: str
    files: int
    # Originals that the database names and the storage no longer has.
    missing: list[str]


def back_up(target: Path) -> Contents:
    """It reads with plain SQL, since the database may be older than the code."""
    if target.exists():
        raise Invalid(f"{target} exists. Name a new file.")
    try:
        with (
            tempfile.TemporaryDirectory(dir=target.parent, prefix=_DRAFT) as folder,
            tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft,
            tempfile.TemporaryFile(dir=folder) as dump,
        ):
            manifest, originals = _dump(dump)
            missing = _pack(draft, manifest, dump, originals)
            os.fsync(draft.fileno())
            # Under its own name the archive is always whole, and only its owner can read it.
            Path(draft.name).rename(target)
    except OSError as error:
        raise Invalid(f"Cannot write {target}: {error.strerror}.") from None
    return Contents(manifest["taken_at"], len(originals) - len(missing), missing)


def back_up_before_upgrade() -> None:
    folder = settings.FACTLEDGER_HOME / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    target = folder / f"before-upgrade-{timezone.now():%Y%m%dT%H%M%S}.tar"
    print(f"Backing up to {target}, to be kept for {UPGRADE_BACKUP_AGE.days} days.", file=sys.stderr)
    back_up(target)


def remove_old_upgrade_backups() -> None:
    """A purge does not reach into them, so they must not last."""
    folder = settings.FACTLEDGER_HOME / "backups"
    # A backup that was killed leaves its draft.
    for archive in (*folder.glob("before-upgrade-*.tar"), *folder.glob(f"{_DRAFT}*/*")):
        if time.time() - archive.stat().st_mtime > UPGRADE_BACKUP_AGE.total_seconds():
            archive.unlink()


def _dump(into: IO[bytes]) -> tuple[dict[str, Any], list[str]]:
    with psycopg.connect(**database_address(settings.FACTLEDGER_HOME)) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        ((snapshot,),) = reader.execute("SELECT pg_export_snapshot()").fetchall()
        manifest = {
            "format": FORMAT,
            "release": version("factledger"),
            "taken_at": timezone.now().isoformat(timespec="seconds"),
            "migrations": reader.execute("SELECT app, name FROM django_migrations ORDER BY id").fetchall(),
        }
        originals = [name for (name,) in reader.execute("SELECT original FROM kb_version WHERE original <> ''")]
        left_out = (f"--exclude-table-data={table}" for table in _NOT_COPIED)
        # The default level takes several times as long over vectors, and saves little.
        _run("pg_dump", "--format=custom", "--compress=1", f"--snapshot={snapshot}", *left_out, stdout=into)
    return manifest, originals


def _pack(into: IO[bytes], manifest: dict[str, Any], dump: IO[bytes], originals: list[str]) -> list[str]:
    missing = []
    with tarfile.open(fileobj=into, mode="w") as archive:

        def add(name: str, content: IO[bytes]) -> None:
            member = tarfile.TarInfo(name)
            member.size, member.mode = content.seek(0, os.SEEK_END), 0o600
            content.seek(0)
            archive.addfile(member, content)

        add(_MANIFEST, io.BytesIO(json.dumps(manifest).encode()))
        for name in originals:
            try:
                with default_storage.open(name) as original:
                    add(_FILES + name, original)
            except FileNotFoundError:
                missing.append(name)
        # Last, so that an archive that was cut short is never taken for a whole one.
        add(_DUMP, dump)
    into.flush()
    return missing


def restore(source: Path) -> Contents:
    """Into a database that Factledger has never used, so that nothing can be overwritten."""
    if "django_migrations" in connection.introspection.table_names():
        raise Invalid("This database is in use. Restore into a new FACTLEDGER_HOME, or an empty DATABASE_URL.")
    with _opened(source) as archive, tempfile.TemporaryFile(dir=settings.FACTLEDGER_HOME) as dump:
        manifest = json.load(_content(archive, _MANIFEST))
        if manifest["format"] > FORMAT or unknown_migrations(map(tuple, manifest["migrations"])):
            raise Invalid(f"{source} was made by Factledger {manifest['release']}, which is newer. Upgrade first.")
        dump.writelines(File(_content(archive, _DUMP)).chunks())
        dump.seek(0)
        files = [member for member in archive if member.isfile() and member.name.startswith(_FILES)]
        for member in files:
            _put(member.name.removeprefix(_FILES), _content(archive, member))
        _run("pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--no-comments", stdin=dump)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    return Contents(manifest["taken_at"], len(files), [])


def unknown_migrations(applied: Iterable[tuple[str, ...]]) -> bool:
    """Whether a later release has changed the database."""
    return not set(applied) <= set(MigrationLoader(None).disk_migrations)


@contextmanager
def _opened(source: Path) -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(source) as archive:
            yield archive
    except OSError as error:
        raise Invalid(f"Cannot restore {source}: {error.strerror or error}.") from None
    except (tarfile.TarError, zlib.error, EOFError, KeyError, ValueError, SuspiciousFileOperation):
        raise Invalid(f"{source} is not a whole Factledger backup. The database is untouched.") from None


def _content(archive: tarfile.TarFile, member: str | tarfile.TarInfo) -> IO[bytes]:
    if (content := archive.extractfile(member)) is None:
        raise tarfile.TarError
    return content


def _put(name: str, content: IO[bytes]) -> None:
    """A file that is there already stays, if it is the same: the storage may have outlived the database."""
    if not default_storage.exists(name):
        default_storage.save(name, File(content))
        return
    with default_storage.open(name) as present:
        if present.read() != content.read():
            raise Invalid(f"The file storage holds another {name}. Restore into an empty one.")


def _run(program: str, *options: str, **streams: Any) -> None:
    address = database_address(settings.FACTLEDGER_HOME)
    # Any user can read a command line.
    password = {"PGPASSWORD": address.pop("password")} if "password" in address else {}
    path = str(installed_programs(settings.FACTLEDGER_CACHE) / program)
    command = [path, "-w", "-d", make_conninfo(**address), *options]
    done = subprocess.run(command, env=os.environ | password, stderr=subprocess.PIPE, text=True, **streams)
    if done.returncode:
        raise Invalid(done.stderr.strip() or f"{program} was killed.")
