"""What holds for every request: a bound on its body, and a content security policy."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from kb.documents.limits import MAX_BODY_BYTES, MAX_FILE_BYTES, SMALL_BODY_BYTES

Handler = Callable[[HttpRequest], HttpResponseBase]

_POLICY = (
    "default-src 'none'; script-src {scripts}; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# Unfold's frame is written in Alpine, which compiles its attributes with `new Function`.
_FOR_PAGES = _POLICY.format(scripts="'self' 'unsafe-eval'")
_FOR_THE_REST = _POLICY.format(scripts="'self'")


def content_security_policy(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        policy = _FOR_PAGES if request.path_info.startswith("/admin/") else _FOR_THE_REST
        response.headers.setdefault("Content-Security-Policy", policy)
        return response

    return respond


def bounded_bodies(get_response: Handler) -> Handler:
    """The CSRF check reads a whole form before any view has asked who sent it. The API bounds its own bodies."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        is_api, length = request.path_info.startswith("/api/"), int(request.META.get("CONTENT_LENGTH") or 0)
        if "Transfer-Encoding" in request.headers and not length:
            # Django would read it as empty, and what it says would be lost in silence.
            cause, status = _("It has no Content-Length. Send it whole, not in chunks."), 411
        elif is_api or length <= SMALL_BODY_BYTES:
            return get_response(request)
        elif not request.user.is_authenticated:
            cause, status = _("You are not signed in. Sign in, and send it again."), 400
        elif length > MAX_BODY_BYTES:
            cause, status = _("It is larger than the limit of %(size)d MB.") % {"size": MAX_FILE_BYTES >> 20}, 400
        else:
            return get_response(request)
        if is_api:
            return JsonResponse({"detail": cause}, status=status)
        return render(None, "400.html", {"cause": cause}, status=status)

    return respond
