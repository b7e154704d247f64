"""The two forms that check a password, and how often it may be guessed."""

import ipaddress
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import get_random_string, salted_hmac
from django.utils.translation import ngettext
from unfold.forms import AdminOwnPasswordChangeForm
from unfold.widgets import BASE_INPUT_CLASSES

from kb.throttle import Limit, give_back, take

WINDOW_SECONDS = 5 * 60
# Wrong passwords in a window. One address cannot use up a name's share, and so cannot lock its user out.
OF_ONE_GUESSER, OF_A_NAME, OF_AN_ADDRESS = 5, 20, 30
_KNOWN_BROWSER, _KNOWN_SECONDS = "factledger_browser", 365 * 24 * 3600


class LoginForm(AuthenticationForm):
    """The admin's own form would admit staff only."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget.attrs["class"] = " ".join(BASE_INPUT_CLASSES)

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request
        with _guess(*_limits(self.request, self.cleaned_data["username"])):
            return super().clean()


class PasswordChangeForm(AdminOwnPasswordChangeForm):
    def clean_old_password(self) -> str:
        with _guess(Limit(("old password", self.user.pk), OF_ONE_GUESSER, WINDOW_SECONDS)):
            return super().clean_old_password()


def _limits(request: HttpRequest, name: str) -> list[Limit]:
    """A browser in which this user has signed in before is counted alone, so no stranger can lock it out."""
    if browser := request.get_signed_cookie(_KNOWN_BROWSER, None, _salt(name), _KNOWN_SECONDS):
        return [Limit(("browser", browser), OF_ONE_GUESSER, WINDOW_SECONDS)]
    address = _address_of(request)
    return [
        Limit(("name at address", name, address), OF_ONE_GUESSER, WINDOW_SECONDS),
        Limit(("name", name), OF_A_NAME, WINDOW_SECONDS),
        Limit(("address", address), OF_AN_ADDRESS, WINDOW_SECONDS),
    ]


def _salt(name: str) -> str:
    return salted_hmac(_KNOWN_BROWSER, name, algorithm="sha256").hexdigest()


def _address_of(request: HttpRequest) -> str:
    """Behind the proxy, the last forwarded address: the proxy wrote that one, and the client any others."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SECURE_PROXY_SSL_HEADER else ""
    given = forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")
    try:
        address = ipaddress.IPv6Address(given.removeprefix("[").partition("]")[0])
    except ValueError:
        return str(given.partition(":")[0])
    # One subscriber has a whole /64.
    return str(address.ipv4_mapped or int(address) >> 64)


@contextmanager
def _guess(*limits: Limit) -> Iterator[None]:
    """It is counted before the password is checked, so that guesses sent all at once gain nothing."""
    if wait := take(*limits):
        minutes = math.ceil(wait / 60)
        words = ngettext(
            "Too many wrong passwords were tried. Try again in %(minutes)d minute.",
            "Too many wrong passwords were tried. Try again in %(minutes)d minutes.",
            minutes,
        )
        raise ValidationError(words, "too_many", {"minutes": minutes, "wait": wait})
    yield
    give_back(*limits)


def with_limit_status(response: HttpResponse) -> HttpResponse:
    form: BaseForm | None = (getattr(response, "context_data", None) or {}).get("form")
    for error in (error for errors in form.errors.as_data().values() for error in errors) if form else ():
        if error.code == "too_many" and error.params:
            response.status_code, response["Retry-After"] = 429, error.params["wait"]
    return response


def remember_browser(request: HttpRequest, response: HttpResponse) -> None:
    response.set_signed_cookie(
        _KNOWN_BROWSER,
        get_random_string(22),
        _salt(request.user.get_username()),
        max_age=_KNOWN_SECONDS,
        path=request.path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
