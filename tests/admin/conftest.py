import html

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from kb.quotes import squeeze


class Pages:
    """One user's browser, in one base. Responses gain `words`: what a person reads there."""

    def __init__(self, client, base):
        self.client, self.base = client, base

    def url(self, route, *args, **query):
        return reverse(f"admin:{route}", args=[self.base.id, *args], query=query)

    def get(self, route, *args, **query):
        return self.open(self.url(route, *args, **query))

    def open(self, url):
        return _with_words(self.client.get(url, follow=True))

    def post(self, route, *args, query=None, **fields):
        return _with_words(self.client.post(self.url(route, *args, **(query or {})), fields, follow=True))


def _with_words(response):
    response.words = squeeze(html.unescape(strip_tags(response.text.rpartition("</style>")[2])))
    return response


@pytest.fixture
def pages_of(signed_in, base):
    return lambda user: Pages(signed_in(user), base)


@pytest.fixture
def pages(pages_of, admin):
    return pages_of(admin)
