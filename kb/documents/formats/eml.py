from collections.abc import Iterator
from email import message_from_bytes, policy

from kb.documents.blocks import Block
from kb.documents.formats.decoding import decode
from kb.documents.formats.html import html_blocks
from kb.documents.formats.text import text_blocks
from kb.errors import Invalid


def read(data: bytes) -> Iterator[Block]:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    headers = {name: str(message[name]) for name in ("Date", "From", "To", "Cc", "Subject") if message[name]}
    if not headers:
        raise Invalid("The file has no e-mail header, such as From or Date.")
    if sent := getattr(message["Date"], "datetime", None):
        # The day where the sender was, which is the day that "today" means.
        headers["Date"] = sent.date().isoformat()
    yield "\n".join(f"{name}: {value}" for name, value in headers.items())
    # Only the HTML body keeps tables, and it is never wrapped.
    if (body := message.get_body(("html", "plain"))) is not None:
        text = body.get_content() if body.get_content_charset() else decode(body.get_payload(decode=True))  # type: ignore[arg-type]
        yield from html_blocks(text) if body.get_content_subtype() == "html" else text_blocks(text)
    if attached := [part.get_filename() or part.get_content_type() for part in message.iter_attachments()]:
        yield f"Attachments, not read: {', '.join(attached)}"
