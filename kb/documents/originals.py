from django.http import FileResponse

from kb.errors import NotFound
from kb.models import Version


def download(version: Version) -> FileResponse:
    """Whatever the file holds, a browser saves it and never runs it in this site's origin."""
    if not version.original or not version.original.storage.exists(version.original.name or ""):
        raise NotFound("No original file is kept for this version.")
    return FileResponse(
        version.original.open("rb"),
        as_attachment=True,
        filename=version.name,
        content_type="application/octet-stream",
        headers={"Content-Security-Policy": "sandbox; default-src 'none'", "X-Content-Type-Options": "nosniff"},
    )
