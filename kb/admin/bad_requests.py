"""Says why Django refused a request before any page saw it."""

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.template.loader import render_to_string
from django.utils.translation import gettext as _


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    causes: dict[type[Exception], str] = {
        RequestDataTooBig: _("It holds more than %(megabytes)d MB of text. Go back, and upload the text as a file."),
        TooManyFilesSent: _("It holds more than %(files)d files, so none was added. Go back, and choose fewer."),
        DisallowedHost: _("This server does not answer for that host name. Add it to FACTLEDGER_ALLOWED_HOSTS."),
    }
    limits = {"megabytes": settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20, "files": settings.DATA_UPLOAD_MAX_NUMBER_FILES}
    cause = causes.get(type(exception), _("It is malformed.")) % limits
    return HttpResponseBadRequest(render_to_string("400.html", {"cause": cause}))
