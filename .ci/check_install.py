"""Run by the installed wheel's Python: it carries every data file, and its demo serves its pages."""

import os
import re
import subprocess
import sys
import sysconfig
import urllib.request
from pathlib import Path
from urllib.parse import urlencode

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
BROWSER = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())


def missing_files(checkout: str) -> list[str]:
    listing = subprocess.check_output(["git", "-C", checkout, "ls-files", "-z", *INSTALLED_AT], text=True)
    packages = Path(sysconfig.get_path("purelib"))
    names = filter(None, listing.split("\0"))
    return [name for name in names if not (packages / INSTALLED_AT[name.split("/")[0]] / name).exists()]


def fetch(path: str, form: dict[str, str] | None = None, language: str = "en") -> str:
    body = urlencode(form).encode() if form else None
    request = urllib.request.Request(os.environ["FACTLEDGER_URL"] + path, body, {"Accept-Language": language})
    with BROWSER.open(request, timeout=60) as reply:
        return str(reply.read().decode(errors="replace"))


def found(pattern: str, text: str) -> list[str]:
    return sorted(set(re.findall(pattern, text))) or sys.exit(f"Nothing matches {pattern} in:\n{text[-2000:]}")


def main(checkout: str, log: str) -> None:
    if missing := missing_files(checkout):
        sys.exit(f"The wheel lacks {', '.join(missing)}.")
    said, sign_in = Path(log).read_text(), fetch("/")
    (password,), (base,) = found(r"Password: (\S+)", said), found(r"is ready at http://[^/]+(\S+)", said)
    token = found(r'name="csrfmiddlewaretoken" value="(\w+)"', sign_in)[0]
    form = {"username": "admin", "password": password, "csrfmiddlewaretoken": token, "next": base}
    pages = [fetch(path) for path in found(f'href="({base}[a-z/]*)"', fetch("/admin/login/", form))]
    shown = "".join([sign_in, *pages])
    # From the sample, from the starter pack, from our own static files, and from the translations.
    for pattern in ("Project Saltmarsh", "Organization", '"/static/factledger/'):
        found(pattern, shown)
    found("文档", fetch(base, language="zh-hans"))
    linked = found(r'"(/static/[^"]+)"', shown)
    for path in linked:
        fetch(path)
    print(f"The installed demo serves {len(pages)} pages and {len(linked)} static files, and speaks Chinese.")


if __name__ == "__main__":
    main(*sys.argv[1:])
