"""How much one file may hold. Each limit is checked before the work that it bounds."""

from kb.errors import Invalid

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_PAGES = 5_000
MAX_CELLS = 5_000_000
MAX_CHARACTERS = MAX_FILE_BYTES
# A ratio. Real Office files unpack to 10 or 20 times their size.
MAX_PACKING = 100
# What reading a file may use.
MAX_MEMORY_BYTES, MAX_SECONDS = 1536 * 2**20, 300
TOO_HEAVY = "Reading the file takes more memory or time than one file may use. Split it."
# Of a request: room for the largest file and its form around it, and for anything that brings no file.
MAX_BODY_BYTES, SMALL_BODY_BYTES = MAX_FILE_BYTES + 2**20, 2**20


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Invalid(f"The file is larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")


def check_count(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise Invalid(f"The file has more than the limit of {limit:,} {things}. Split it.")
