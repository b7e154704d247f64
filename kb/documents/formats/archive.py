"""DOCX and XLSX files are zip archives."""

from io import BytesIO
from zipfile import ZipFile

from kb.documents.limits import MAX_PACKING, MAX_UNPACKED_BYTES
from kb.errors import Invalid

# Office wraps an encrypted file in the container of its older formats.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HARMLESS_BYTES = 10 * 2**20


def checked_archive(data: bytes) -> BytesIO:
    if data.startswith(_COMPOUND_FILE):
        raise Invalid("The file is protected by a password, or is in an old Office format. Save a plain copy.")
    size = unpacked_size(data)
    if size > MAX_UNPACKED_BYTES:
        raise Invalid(f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB. Split it.")
    if size > max(_HARMLESS_BYTES, MAX_PACKING * len(data)):
        raise Invalid(f"The file unpacks to more than the limit of {MAX_PACKING} times its size. Split it.")
    return BytesIO(data)


def unpacked_size(data: bytes) -> int:
    # zipfile never yields more than a member's declared size, so the directory can be trusted.
    with ZipFile(BytesIO(data)) as archive:
        return sum(member.file_size for member in archive.infolist())
