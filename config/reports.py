"""Logs and debug pages, with no key or password in them."""

import logging
from typing import TextIO

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.views.debug import ExceptionReporter

from kb.secrets import hide


class Terminal(logging.StreamHandler[TextIO]):
    def format(self, record: logging.LogRecord) -> str:
        return hide(super().format(record))


class TracebackOnly(ExceptionReporter):
    """Django's own page prints settings and local variables, and so keys and the text of any base."""

    def get_traceback_text(self) -> str:  # type: ignore[override]
        return hide(logging.Formatter().formatException((self.exc_type, self.exc_value, self.tb)))  # type: ignore[arg-type]

    def get_traceback_html(self) -> SafeString:
        return format_html("<!DOCTYPE html><title>Factledger</title><pre>{}</pre>", self.get_traceback_text())
