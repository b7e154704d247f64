import chardet

from kb.errors import Invalid


def decode(data: bytes) -> str:
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data), prefer_superset=True
    )["encoding"]
    if encoding is None or "\x00" in (text := data.decode(encoding)):
        raise Invalid("The file holds NUL bytes or other binary data, so it is not text. Save it again as UTF-8.")
    return text
