"""Installs the embedded servers' programs from conda-forge, once for every home."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from config.runtime.errors import CannotStart
from config.runtime.locks import Lock

PACKAGES = ["postgresql=18", "pgvector", "valkey-server"]


def installed_programs(cache: Path) -> Path:
    """The folder that holds `postgres` and `valkey-server`."""
    prefix = cache / "servers-18"
    if _is_installed(prefix):
        return prefix / "bin"
    # Under root the servers run as another user, who must be able to read their programs.
    umask = os.umask(0o022)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with Lock(cache / "servers.lock").in_turn():
            if not _is_installed(prefix):
                _install(prefix)
    except OSError as error:
        raise CannotStart(f"Cannot keep downloads in {cache}: {error.strerror}. Set FACTLEDGER_CACHE.") from None
    finally:
        os.umask(umask)
    return prefix / "bin"


def _is_installed(prefix: Path) -> bool:
    # The programs have their prefix written into them, so a moved copy does not count.
    receipt = prefix / "installed-at"
    return receipt.exists() and receipt.read_bytes() == bytes(prefix)


def _install(prefix: Path) -> None:
    print(f"Downloading PostgreSQL and Valkey into {prefix} (first run only).", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        asyncio.run(_download(prefix))
    except Exception as error:  # rattler's errors share no narrower base class.
        raise CannotStart(
            f"Could not download PostgreSQL and Valkey: {error}\n"
            "Check the connection and try again, or set DATABASE_URL and REDIS_URL to use your own servers."
        ) from None
    (prefix / "installed-at").write_bytes(bytes(prefix))


async def _download(prefix: Path) -> None:
    import rattler  # Slow to import, and needed once.

    downloads = prefix.with_name("conda")
    records = await rattler.solve(
        [os.environ.get("FACTLEDGER_CONDA_CHANNEL") or "conda-forge"],
        PACKAGES,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())
