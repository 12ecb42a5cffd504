"""The second factor, the end of sessions, and the confirming of addresses."""

import base64
import hmac
import re
import struct
import threading
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from outfall.office.mail.models import Message
from outfall.office.municipality.models import Municipality
from outfall.office.people.accounts import password_link, setup_link
from outfall.office.people.models import User
from outfall.office.records import links
from outfall.office.records.audit import record
from outfall.office.web import clock
from tests.office.axe import faults
from tests.office.people import PASSWORD, bearer, client_of, person, send

ACCOUNT = {"name": "New", "email": "new@demo.invalid", "password": PASSWORD}


def code_of(key, seconds):
    """RFC 6238, apart from the library that the office uses."""
    digest = hmac.digest(
        base64.b32decode(key.replace(" ", "")), struct.pack(">Q", int(seconds) // 30), "sha1"
    )
    return f"{(struct.unpack_from('>I', digest, digest[-1] & 15)[0] & 0x7FFFFFFF) % 10**6:06}"


def app_shows(key, later_s=0):
    return code_of(key, clock.now().timestamp() + later_s)


def secrets_on(page):
    return re.findall(r'class="secret">([^<]+)', page)


def with_password(role):
    (user := person(role)).set_password(PASSWORD)
    return record(None, "Set a password", user)


def signed_in(client):
    return client.get("/account/").status_code == 200


def past_password(url="/sign-in/"):
    (client := Client()).post(url, {"username": "clerk@demo.invalid", "password": PASSWORD})
    return client


def signs_in_with(code):
    send(client := past_password(), "/sign-in/code/", code=code)
    return signed_in(client)


def enrol(client, **more):
    (key,) = secrets_on(client.get("/account/authenticator/").text)
    response = send(client, "/account/authenticator/", code=app_shows(key), password=PASSWORD, **more)
    return key, secrets_on(client.get(response.url).text) if response.status_code == 302 else []


@pytest.fixture
def enrolled(village):
    with_password("clerk")
    return enrol(client_of("clerk"))


def test_the_tests_own_app_gives_the_codes_that_the_rfc_publishes():
    key = base64.b32encode(b"12345678901234567890").decode()
    assert [code_of(key, seconds) for seconds in (59, 1111111109, 2000000000)] == [
        "287082",
        "081804",
        "279037",
    ]


def test_a_password_alone_opens_nothing_and_each_code_works_once(enrolled):
    key, recovery = enrolled
    assert not signed_in(past_password())
    assert [signs_in_with(app_shows(key, later)) for later in (0, 60, 30, 30)] == [False, False, True, False]
    typed = recovery[3].lower().replace(" ", "-").replace("o", "0")
    assert [signs_in_with(code) for code in (typed, recovery[3])] == [True, False]
    assert "9 recovery codes left" in client_of("clerk").get("/account/").text
    assert send(Client(), "/sign-in/code/", code=recovery[0]).url == "/sign-in/"


def test_wrong_codes_lock_the_account_though_the_password_is_given_again(enrolled):
    waiting = past_password()
    assert [signs_in_with("000000") for _ in range(5)] == [False] * 5
    assert send(waiting, "/sign-in/code/", code=enrolled[1][0]).status_code == 429
    assert not signed_in(waiting)


def test_a_password_link_does_not_get_round_the_app(enrolled):
    halfway, client = past_password(), Client()
    assert (
        send(client, password_link(person("clerk")), password="another few words to use").url
        == "/sign-in/code/"
    )
    assert not signed_in(client)
    assert send(halfway, "/sign-in/code/", code=enrolled[1][1]).url == "/sign-in/"
    send(client, "/sign-in/code/", code=enrolled[1][0])
    assert signed_in(client)


def test_changing_the_app_needs_the_old_one_and_ends_its_codes_and_other_sessions(enrolled):
    client, other, (_, old) = client_of("clerk"), client_of("clerk"), enrolled
    assert enrol(client, present="000000")[1] == []
    _, new = enrol(client, present=old[0])
    assert (signed_in(client), signed_in(other)) == (True, False)
    assert [signs_in_with(code) for code in (old[1], new[1])] == [False, True]


def test_an_administrator_or_the_command_line_removes_a_lost_app(enrolled, outfall):
    administrator = client_of("administrator")
    assert administrator.post(f"/people/{person('administrator').pk}/authenticator/").status_code == 404
    administrator.post(f"/people/{person('clerk').pk}/authenticator/")
    client = past_password()
    assert signed_in(client)
    assert "was removed" in Message.objects.latest("pk").body
    enrol(client)
    outfall("password", "clerk@demo.invalid", "--forget-authenticator", "--data", settings.FOLDER.path)
    assert signed_in(past_password())


@pytest.mark.one_database
def test_on_a_network_staff_set_up_an_app_before_all_else(village, window, monkeypatch):
    monkeypatch.setattr(settings, "AUTHENTICATOR_REQUIRED", True)
    with_password("clerk")
    assert signed_in(client_of("applicant"))
    assert (
        client_of("clerk")
        .post("/account/", {"name": "A way round"})
        .url.startswith("/account/authenticator/")
    )
    account = {"E-mail": "clerk@demo.invalid", "Password": PASSWORD}
    clerk = window().go("/cases/").send(account).sees("Staff need one")
    found, (key,) = faults(clerk, "authenticator-required"), secrets_on(clerk.page.content())
    clerk.send({"6 digits": "123", "password": PASSWORD}, refused=True)
    clerk.send({"6 digits": app_shows(key), "password": PASSWORD}).sees("Print this page")
    found += faults(clerk, "recovery-codes")
    assert clerk.click("I have kept them").page.url.endswith("/cases/")
    assert secrets_on(clerk.go("/account/recovery-codes/").page.content()) == []
    again = window().go("/outbox/").send(account)
    found += faults(again, "sign-in-code")
    assert (again.send({"Code": app_shows(key, 30)}).page.url.endswith("/outbox/"), found) == (True, [])


@pytest.fixture
def later(monkeypatch):
    """Moves the real clock, which sessions go by."""

    def move(**span):
        moment = timezone.now() + timedelta(**span)
        monkeypatch.setattr(timezone, "now", lambda: moment)

    return move


def test_a_session_ends_after_an_idle_hour_and_after_twelve_busy_ones(village, later):
    idle, busy, seen = client_of("clerk"), client_of("clerk"), []
    for turn in range(15):
        later(minutes=50)
        seen.append(signed_in(busy))
        assert turn != 1 or not signed_in(idle)
    assert seen == [True] * 14 + [False]


def test_reading_a_page_does_not_wait_for_a_change_to_extend_its_session(village, later):
    client, seen = client_of("clerk"), []
    later(minutes=10)

    def read():
        seen.append(signed_in(client))
        connection.close()

    with transaction.atomic():
        (reader := threading.Thread(target=read)).start()
        reader.join(20)
        assert seen == [True]


def test_other_sessions_are_listed_and_ended_with_the_password(village):
    with_password("clerk")
    here, there = past_password(), past_password()
    assert re.findall("This one|Another", here.get("/account/sessions/").text).count("Another") == 1
    send(here, "/account/sessions/", password="wrong")
    assert signed_in(there)
    send(here, "/account/sessions/", password=PASSWORD)
    assert (signed_in(here), signed_in(there), Session.objects.count()) == (True, False, 1)
    statuses = [send(here, "/account/password/", old="guess", new=PASSWORD).status_code for _ in range(4)]
    assert statuses == [400, 400, 400, 429]


def test_an_administrator_ends_sessions_tokens_and_links_and_reopening_revives_none(village):
    administrator, url = client_of("administrator"), f"/people/{person('clerk').pk}/"
    clerk = {"name": "x", "email": "clerk@demo.invalid", "roles": "clerk"}
    for ending in (
        lambda: administrator.post(f"{url}sign-out/"),
        lambda: [send(administrator, url, **clerk), send(administrator, url, **clerk, is_active=True)],
    ):
        person("clerk").tokens.all().delete()
        ways = [(client_of("clerk"), "/account/"), (bearer("clerk"), "/api/v1/me")]
        ways.append((Client(), password_link(person("clerk"))))
        assert [client.get(page).status_code for client, page in ways] == [200, 200, 200]
        ending()
        assert [client.get(page).status_code for client, page in ways] == [302, 401, 404]


def test_any_link_can_be_revoked_and_the_set_up_link_expires(empty, on):
    link = setup_link()
    seen = [(on(day), Client().get(link).status_code)[1] for day in ("2026-10-15", "2026-10-16")]
    links.grant(None, "an-example", 7, 30)
    director = client_of("director")
    director.post(re.search(r"/links/\d+/revoke/", director.get("/links/").text)[0])
    assert (seen, links.live("an-example", 7).exists()) == ([200, 404], False)


@pytest.mark.parametrize("password", ["Stormwater2026!", "SampleCreek-clerk1", "password1234"])
def test_a_password_that_is_easily_guessed_is_refused(village, password):
    assert send(Client(), "/register/", **ACCOUNT | {"password": password}).status_code == 400


def latest_link():
    return re.search(r"http\S+", Message.objects.latest("pk").body)[0]


def test_with_a_mail_server_an_applicant_confirms_their_address_first(village):
    Municipality.objects.update(mail_host="mail.demo.invalid")
    client = Client()
    onward = send(client, "/register/?next=/projects/new/", **ACCOUNT).url
    first, waiting = latest_link(), client.get(onward).url
    assert "Check your e-mail" in client.get(waiting).text
    assert client.post("/account/", {"name": "A token"}).url.startswith("/account/address/")
    assert [send(client, waiting).status_code for _ in range(4)] == [302, 302, 302, 429]
    assert [
        each.get(link).status_code for each, link in ((client, first), (client_of("other"), latest_link()))
    ] == [404, 404]
    assert send(client, latest_link()).url == "/projects/new/"
    assert (client.get(onward).status_code, client.get(latest_link()).status_code) == (200, 404)


def test_the_owner_of_an_address_takes_back_an_account_that_a_stranger_made(village):
    send(stranger := Client(), "/register/", **ACCOUNT)
    send(stranger, "/account/", name="To stay in", password=PASSWORD)
    send(Client(), "/password/", email=ACCOUNT["email"])
    send(owner := Client(), latest_link(), password="another few words to use")
    user = User.objects.get(email=ACCOUNT["email"])
    assert (signed_in(owner), signed_in(stranger), user.address_unconfirmed) == (True, False, False)
    assert user.tokens.get().revoked_at


@pytest.mark.one_database
def test_the_pages_that_confirm_an_address(village, window):
    Municipality.objects.update(mail_host="mail.demo.invalid")
    applicant = (
        window().go("/register/").send({"Name": "New", "E-mail": ACCOUNT["email"], "Password": PASSWORD})
    )
    found = faults(applicant.sees("Check your e-mail"), "confirm-address")
    found += faults(applicant.go(latest_link()), "confirm-address-link")
    applicant.send().sees("Your address is confirmed")
    assert found == []
