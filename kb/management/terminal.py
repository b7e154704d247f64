"""What the shell commands share: choosing a base, and printing users' text."""

import re
import sys

from kb.errors import Invalid, NotFound
from kb.models import Base
from kb.names import fold

# Escape sequences, and the marks that reorder what follows them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _CONTROLS.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def find_base(wanted: str | None) -> Base | None:
    """By name or id. With neither, the only base there is."""
    if wanted is not None and not wanted.strip():
        raise Invalid("is blank", "--base")
    bases = list(Base.objects.order_by("id"))
    if wanted is not None:
        bases = [base for base in bases if wanted == str(base.id)] or [
            base for base in bases if fold(base.name) == fold(wanted)
        ]
        if not bases and wanted.isdecimal():
            raise NotFound(f"No base has the id {wanted}.{base_list()}")
    if len(bases) > 1:
        raise Invalid(f"Say which base, with --base and its id or name.{base_list()}")
    return bases[0] if bases else None


def base_list() -> str:
    return "".join(f"\n  {base.id}  {printable(base.name)}" for base in Base.objects.order_by("id"))


def print_file(data: bytes) -> None:
    """Exactly, as UTF-8 whatever the locale, unless a terminal is there to be upset by it."""
    if sys.stdout.isatty():
        sys.stdout.write("\n".join(map(printable, data.decode().replace("\r\n", "\n").split("\n"))))
    else:
        sys.stdout.buffer.write(data)
