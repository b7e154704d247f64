"""Run by the installed wheel's Python: it carries every data file, and serves a page with its static files."""

import os
import re
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path

INSTALLED_AT = {
    "kb": "",
    "governance": "",
    "errata": "",
    "bench": "",
    "config": "",
    "templates": "config",
    "static": "config",
    "locale": "config",
}


def missing_files(checkout: str) -> list[str]:
    listing = subprocess.check_output(["git", "-C", checkout, "ls-files", "-z", *INSTALLED_AT], text=True)
    packages = Path(sysconfig.get_path("purelib"))
    names = filter(None, listing.split("\0"))
    return [name for name in names if not (packages / INSTALLED_AT[name.split("/")[0]] / name).exists()]


def fetch(path: str) -> bytes:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(os.environ["FACTLEDGER_URL"] + path, timeout=60) as reply:
        return bytes(reply.read())


def main(checkout: str) -> None:
    if missing := missing_files(checkout):
        sys.exit(f"The wheel lacks {', '.join(missing)}.")
    linked = set(re.findall(r'"(/static/[^"]+)"', fetch("/").decode()))
    if not any(path.startswith("/static/factledger/") for path in linked):
        sys.exit("The sign-in page links none of our static files.")
    for path in linked:
        fetch(path)
    print(f"The installed wheel serves its sign-in page and {len(linked)} static files.")


if __name__ == "__main__":
    main(sys.argv[1])
