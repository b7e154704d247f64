from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from config.pulse import why_stuck


@require_safe
def healthz(request: HttpRequest, strict: bool = False) -> JsonResponse:
    """A stuck queue fails only the strict form: a load balancer must not take the pages away for it."""
    try:
        connection.ensure_connection()
        cause = why_stuck()
    except DatabaseError:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    report = {"status": "ok", "queue": f"stuck: {cause}" if cause else "ok"}
    return JsonResponse(report, status=503 if cause and strict else 200)
