"""How often a password may be guessed, and a question asked."""

from contextlib import ExitStack

import pytest
from django.contrib.auth.models import User
from django.db.models.functions import Now
from django.test import Client
from django.urls import reverse

from kb import throttle
from kb.admin import passwords
from kb.admin.chat import STREAM
from kb.models import Tally

RIGHT = "a long, right password"


@pytest.fixture
def sign_in(admin, monkeypatch):
    admin.set_password(RIGHT)
    admin.save()
    for name, most in {"OF_ONE_GUESSER": 2, "OF_A_NAME": 3, "OF_AN_ADDRESS": 4}.items():
        monkeypatch.setattr(passwords, name, most)

    def post(password="wrong", name="amara", address="192.0.2.1", browser=None, **headers):
        fields = {"username": name, "password": password}
        post.last = (browser or Client()).post(reverse("admin:login"), fields, headers=headers, REMOTE_ADDR=address)
        return post.last.status_code

    return post


def test_a_guesser_waits_and_the_real_user_does_not(sign_in):
    assert [sign_in(RIGHT) for _ in range(5)] == [302] * 5
    assert [sign_in() for _ in range(6)] + [sign_in(RIGHT)] == [200] * 2 + [429] * 5
    assert "Too many wrong passwords were tried. Try again in 5 minutes." in sign_in.last.text
    assert 0 < int(sign_in.last["Retry-After"]) <= 300
    assert sign_in(RIGHT, address="192.0.2.2") == 302
    Tally.objects.update(ends_at=Now())
    assert sign_in(RIGHT) == 302


@pytest.mark.parametrize("name", ["amara", "nobody"])
def test_a_name_is_limited_from_all_addresses_but_not_in_its_users_own_browser(sign_in, name):
    own, of_another = Client(), Client()
    User.objects.create_user("mallory", password=RIGHT)
    assert (sign_in(RIGHT, browser=own), sign_in(RIGHT, "mallory", browser=of_another)) == (302, 302)
    assert [sign_in(name=name, address=f"192.0.2.{number}") for number in range(4)] == [200, 200, 200, 429]
    assert sign_in(name=name, browser=of_another) == 429
    assert sign_in(RIGHT, browser=own) == 302
    assert [sign_in(browser=own) for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(
    ("is_behind_proxy", "address", "forwarded", "last"),
    [
        (False, "192.0.2.1", "198.51.100.{}", 429),
        (False, "2001:db8::{}", "", 429),
        (False, "::ffff:192.0.2.{}", "", 200),
        (True, "127.0.0.1", "198.51.100.{}", 200),
        (True, "127.0.0.1", "198.51.100.{}, 192.0.2.1", 429),
        (True, "127.0.0.1", "192.0.2.1:400{}", 429),
    ],
)
def test_an_address_is_limited_for_all_names(sign_in, settings, is_behind_proxy, address, forwarded, last):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if is_behind_proxy else None
    tries = [sign_in(name=f"user{n}", address=address.format(n), x_forwarded_for=forwarded.format(n)) for n in range(5)]
    assert tries == [200] * 4 + [last]


def test_the_old_password_cannot_be_guessed_from_a_stolen_session(sign_in, signed_in, admin):
    def change(old):
        fields = {"old_password": old, "new_password1": "another long one", "new_password2": "another long one"}
        return signed_in(admin).post(reverse("admin:password_change"), fields)

    assert [change(old).status_code for old in ("a", "b", RIGHT)] == [200, 200, 429]
    assert "Too many wrong passwords" in change(RIGHT).text
    Tally.objects.update(ends_at=Now())
    throttle.forget_ended()
    assert not Tally.objects.exists()
    assert change(RIGHT).status_code == 302


@pytest.fixture
def ask(base, api, signed_in):
    """The statuses of one question by REST, by form and as a stream. It needs no model."""

    def each_way(user):
        question, page = "Who led on 31 February 2024?", reverse("admin:chat", args=[base.id])
        responses = [
            api(user).post(reverse("api-chat", args=[base.id]), {"question": question}),
            signed_in(user).post(page, {"q": question}),
            signed_in(user).post(page, {"q": question}, headers={"Accept": STREAM}),
        ]
        each_way.texts, each_way.first = [response.getvalue().decode() for response in responses], responses[0]
        return [response.status_code for response in responses]

    return each_way


def test_each_user_has_so_many_questions_a_minute(ask, base, api, viewer, editor, settings):
    settings.FACTLEDGER_QUESTIONS_A_MINUTE = 3
    assert (ask(editor), ask(editor)) == ([200, 302, 200], [429] * 3)
    assert all("limit of 3 questions a minute" in text for text in ask.texts)
    assert 0 < int(ask.first["Retry-After"]) <= 60
    assert api(editor).post(reverse("api-pending", args=[base.id]), {"text": "Ida left."}).status_code == 429
    assert ask(viewer) == [200, 302, 200]


def test_questions_that_wait_for_the_model_leave_threads_for_others(ask, viewer, editor, admin):
    with ExitStack() as waiting:
        for _ in range(throttle.QUESTIONS_AT_ONCE_EACH):
            waiting.enter_context(throttle.turn_to_ask(viewer))
        assert (ask(viewer), ask(editor)) == ([429] * 3, [200, 302, 200])
        for number in range(throttle.QUESTIONS_AT_ONCE - throttle.QUESTIONS_AT_ONCE_EACH):
            waiting.enter_context(throttle.turn_to_ask(User(id=-number)))
        assert ask(admin) == [429] * 3
    assert ask(viewer) == [200, 302, 200]
