"""Where state, downloads and sockets live."""

import contextlib
import hashlib
import os
import secrets
import tempfile
from pathlib import Path

from config.runtime.errors import CannotStart


def is_root() -> bool:
    return os.geteuid() == 0


def home_folder() -> Path:
    return _from_environment("FACTLEDGER_HOME", _from_environment("XDG_DATA_HOME", "~/.local/share") / "factledger")


def cache_folder() -> Path:
    # Under root the servers run as another user, who cannot read programs in root's own folder.
    parent = Path("/var/cache") if is_root() else _from_environment("XDG_CACHE_HOME", "~/.cache")
    return _from_environment("FACTLEDGER_CACHE", parent / "factledger")


def socket_folder(home: Path) -> Path:
    """Not in the home or in TMPDIR, since a socket's path ends at about 100 bytes."""
    return Path("/tmp") / f"factledger-{os.geteuid()}-{hashlib.sha256(bytes(home)).hexdigest()[:16]}"


def create_home(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("locks", "logs", "files"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise CannotStart(f"Cannot keep state in {home}: {error.strerror}. Set FACTLEDGER_HOME.") from None
    if (home / "locks").stat().st_uid != os.geteuid():
        raise CannotStart(f"{home} belongs to another user. Run as that user, or set FACTLEDGER_HOME.")


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        create_home(home)
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # Unlike a rename, a link keeps the key of a process that was quicker.
            with contextlib.suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text().strip()


def _from_environment(variable: str, default: Path | str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
