"""How much one file may hold. Each limit is checked before the work that it bounds."""

from kb.errors import Invalid

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_PAGES = 5_000
MAX_CELLS = 5_000_000
MAX_CHARACTERS = MAX_FILE_BYTES


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Invalid(f"The file is larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise Invalid(f"The file has more than the limit of {limit:,} {things}. Split it.")
