"""Installs uv into the given folder. It needs only the standard library, since Debian's Python has no pip."""

import hashlib
import importlib.util
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
from pathlib import Path

LOCK_FILE = Path(__file__).resolve().parents[1] / "uv.lock"


def download_pip(folder: Path) -> Path:
    """pip runs straight from its wheel."""
    packages = tomllib.loads(LOCK_FILE.read_text(encoding="utf-8"))["package"]
    wheel = next(package for package in packages if package["name"] == "pip")["wheels"][0]
    try:
        with urllib.request.urlopen(wheel["url"], timeout=60) as reply:
            content = reply.read()
    except OSError as error:
        sys.exit(f"Could not download pip: {error}. Check the connection, or install uv yourself.")
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != wheel["hash"]:
        sys.exit("The download of pip does not match uv.lock. Try again, or install uv yourself.")
    (folder / "pip.whl").write_bytes(content)
    return folder / "pip.whl" / "pip"


def main(target: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        pip = ["-m", "pip"] if importlib.util.find_spec("pip") else [str(download_pip(Path(folder)))]
        options = ["--quiet", "--disable-pip-version-check", "--upgrade", "--only-binary=:all:", "--target", target]
        return subprocess.call([sys.executable, *pip, "install", *options, "uv"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
