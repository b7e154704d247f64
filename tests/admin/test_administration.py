import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from kb.access import role_of
from kb.models import Base, Role
from kb.tokens import working_token


def test_a_user_who_is_not_staff_signs_in_from_the_root(client, db):
    User.objects.create_user("noor", password="a long phrase")
    login = client.get("/", follow=True).redirect_chain[-1][0]
    response = client.post(login, {"username": "noor", "password": "a long phrase"}, follow=True)
    assert "You have no base yet" in response.text


def test_a_live_page_reloads_once_its_session_has_ended(pages, client):
    response = client.get(pages.url("documents"), headers={"HX-Request": "true"}, follow=True)
    assert response["HX-Refresh"] == "true"


def test_a_form_from_another_site_is_refused(pages, admin):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(admin)
    assert strict.post(pages.url("settings"), {"name": "Taken over"}).status_code == 403


@pytest.mark.parametrize(("pack", "advice"), [("business", "Start by adding"), ("", "no properties yet")])
def test_a_new_base_says_what_to_do_first(signed_in, outsider, pack, advice):
    response = signed_in(outsider).post(reverse("admin:new_base"), {"name": "Leases", "pack": pack}, follow=True)
    assert advice in response.text
    assert role_of(outsider, Base.objects.get()) == Role.ADMIN


def test_settings(pages, base):
    assert pages.post("settings", name="Leases", daily_token_budget="-1").status_code == 400
    pages.post("settings", name="Leases", date_order="dmy", daily_token_budget="5000")
    base.refresh_from_db()
    assert (base.name, base.date_order, base.daily_token_budget) == ("Leases", "dmy", 5000)


def test_members_are_added_and_removed_but_the_last_admin_stays(pages, base, admin, outsider):
    assert "no user 'nobody'" in pages.post("members", username="nobody", role=1).words
    assert "only admin" in pages.post("members", username=admin.username, role=3, remove="").words
    pages.post("members", username=outsider.username, role=3)
    assert "You have no base yet" in pages.post("members", username=admin.username, role=3, remove="").words
    assert (role_of(admin, base), role_of(outsider, base)) == (None, Role.ADMIN)


def test_a_token_is_shown_once_and_can_be_revoked(signed_in, outsider):
    client, url = signed_in(outsider), reverse("admin:tokens")
    created = client.post(url, {"name": "script", "scope": 2})
    secret = re.search(r'class="secret">(.+?)<', created.text)[1]
    assert "no-store" in created["Cache-Control"]
    assert (working_token(secret).user, working_token(secret).scope) == (outsider, 2)
    assert secret not in client.get(url).text
    client.post(reverse("admin:revoke_token", args=[outsider.tokens.get().id]))
    assert working_token(secret) is None


def test_a_superuser_adds_users_cannot_lock_themselves_out_and_leaves_no_admin_log(signed_in):
    root = User.objects.create(username="root", is_superuser=True)
    client = signed_in(root)
    assert reverse("admin:auth_user_add") in client.get(reverse("admin:auth_user_changelist")).text
    client.post(reverse("admin:auth_user_add"), {"username": "blank"})
    client.post(
        reverse("admin:auth_user_add"), {"username": "noor", "password1": "tall fern", "password2": "tall fern"}
    )
    client.post(reverse("admin:auth_user_change", args=[root.id]), {"username": "boss"})
    assert set(User.objects.values_list("username", "is_active", "is_superuser")) == {
        ("boss", True, True),
        ("noor", True, False),
    }
    assert not LogEntry.objects.exists()
