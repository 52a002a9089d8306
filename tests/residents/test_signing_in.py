import re

import pytest
from django.test import Client
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from residents.models import AuditEntry, User
from tests.support.home import PASSWORD, change

NEW = {"new_password1": "a new long password", "new_password2": "a new long password"}


def _is_in(client):
    return client.get("/account/").status_code == 200


def _sign_in(username="carer", password=PASSWORD, **extra):
    client = Client(**extra)
    client.post("/login/", {"username": username, "password": password})
    return client


def _choose_password(link):
    client = Client()
    response = client.get(link)
    if response.status_code == 302:
        client.post(response.url, NEW)
    return client


def test_the_user_names_case_does_not_matter(home):
    assert _is_in(_sign_in("Carer"))


def test_five_wrong_passwords_lock_that_address_only_and_are_audited(home):
    for name in ("carer", "Carer", "CARER", "cArer", "carer"):
        _sign_in(name, "wrong")
    assert not _is_in(_sign_in())
    assert _is_in(_sign_in(REMOTE_ADDR="127.0.0.2"))
    assert AuditEntry.objects.filter(action="Failed to sign in", detail="carer").count() >= 5


def test_signing_in_never_leads_to_another_site(home, client):
    assert client.post("/login/?next=//elsewhere.example/", {"username": "carer", "password": PASSWORD}).url == "/"


def test_an_invitation_works_once(home, client_of):
    invited = {"name": "Sample Newcomer", "username": "Newcomer", "role": "relative", "family": [home.resident.pk]}
    page = client_of(home.admin).post("/people/add/", invited, follow=True)
    assert 'class="qr"' in page.text
    assert _is_in(_choose_password(page.context["link"]))
    assert not _is_in(_choose_password(page.context["link"]))
    assert _is_in(_sign_in("newcomer", NEW["new_password1"]))


def test_a_reset_link_is_mailed_once_and_signs_other_devices_out(home, mail, client):
    change(home.carer, email="carer@example.org")
    old_device = _sign_in()
    pages = [
        client.post("/login/forgotten/", {"email": f"{n}@example.org"}, follow=True) for n in ("CARER", "carer", "x")
    ]
    assert all("If that address belongs" in page.text for page in pages)
    (message,) = mail.messages
    assert _is_in(_choose_password(re.search(r"http\S+", message.get_content())[0]))
    assert not _is_in(old_device)


def test_two_step_sign_in_needs_a_fresh_code_even_after_a_reset(home, client_of):
    client = client_of(home.carer)
    client.get("/account/two-step/")
    key = TOTPDevice.objects.get().bin_key
    client.post("/account/two-step/", {"code": f"{(first := totp(key)):06}"})
    link = client_of(home.admin).get(f"/people/{home.carer.pk}/invitation/").context["link"]
    for client in (_sign_in(), _choose_password(link)):
        assert not _is_in(client)
    client.post("/login/code/", {"code": f"{first:06}"})
    assert not _is_in(client)
    TOTPDevice.objects.update(throttling_failure_count=0)
    client.post("/login/code/", {"code": f"{totp(key, drift=1):06}"})
    assert _is_in(client)


@pytest.mark.parametrize("fields", [{"role": "staff", "is_active": "on"}, {"role": "admin"}])
def test_the_last_administrator_cannot_lock_everyone_out(home, client_of, fields):
    response = client_of(home.admin).post(f"/people/{home.admin.pk}/", {"name": "A", "username": "admin"} | fields)
    assert "only administrator" in response.text
    assert User.objects.administrators().exists()
