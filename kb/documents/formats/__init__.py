"""Files to blocks. Each format is a module with `read(data)`, imported on first use to keep start-up quick."""

from contextlib import suppress
from importlib import import_module
from pathlib import PurePath

from kb.documents.blocks import Block
from kb.documents.formats.archive import unpacked_size
from kb.documents.limits import TOO_HEAVY
from kb.errors import Invalid, Refused

_MODULES = {
    ".pdf": "pdf",
    ".docx": "docx",
    ".xlsx": "xlsx",
    ".csv": "csv",
    ".tsv": "csv",
    ".html": "html",
    ".htm": "html",
    ".eml": "eml",
    ".md": "text",
    ".markdown": "text",
    ".txt": "text",
    "": "text",
}
SUFFIXES = tuple(suffix for suffix in _MODULES if suffix)
SHEET_SUFFIXES = (".xlsx", ".csv", ".tsv")
# Up to this size, a file is not worth a process of its own.
_LIGHT_BYTES = 2 * 2**20


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def read_blocks(name: str, data: bytes) -> list[Block]:
    suffix = suffix_of(name)
    if suffix not in _MODULES:
        raise Invalid(f"Files of type {suffix[:20]} are not read. Save it as one of {', '.join(SUFFIXES)}.")
    if not data:
        raise Invalid("The file is empty.")
    if _is_light(suffix, data):
        return read_here(suffix, data)
    from kb.documents.formats.apart import read_apart

    return read_apart(suffix, data)


def _is_light(suffix: str, data: bytes) -> bool:
    """A PDF does not say how far it unpacks."""
    if suffix == ".pdf" or len(data) > _LIGHT_BYTES:
        return False
    # Whatever is no archive is left to its reader.
    with suppress(Exception):
        return unpacked_size(data) <= _LIGHT_BYTES
    return True


def read_here(suffix: str, data: bytes) -> list[Block]:
    reader = import_module(f"{__name__}.{_MODULES[suffix]}")
    try:
        return list(reader.read(data))
    except Refused:
        raise
    except MemoryError:
        raise Invalid(TOO_HEAVY) from None
    except Exception as error:
        # Parsers fail on damaged files with errors of any type.
        raise Invalid(f"The file is damaged, or is not a {suffix or 'text'} file ({str(error)[:200]}).") from error
