import socket
import threading
import time

import google.auth
import pytest
from google.auth.exceptions import DefaultCredentialsError
from google.oauth2.credentials import Credentials

from blueprintgen.preflight import session
from blueprintgen.preflight.compute import Project
from blueprintgen.preflight.endpoint import Endpoint
from blueprintgen.preflight.results import UnknownError
from blueprintgen.records import replace
from tests.preflight import fake_api
from tests.preflight.fake_api import PROJECT, ZONE, error, raw, reply
from tests.preflight.fixtures import TOKEN

PAGE = b"<html>Sign in</html>"


def project_at(url, loopback=True):
    return Project(session.Session(Endpoint(url, loopback), time.monotonic()), PROJECT)


@pytest.fixture
def timeouts(monkeypatch):
    def change(**seconds):
        monkeypatch.setattr(session, "TIMEOUTS", replace(session.TIMEOUTS, **seconds))

    return change


def test_a_call_is_signed_and_made_once(api):
    project = project_at(api.url)
    assert project.zone(ZONE).status == project.zone(ZONE).status == "UP"
    assert api.requests == [(f"{PROJECT}/zones/{ZONE}", f"Bearer {TOKEN}")]


def test_what_is_missing_is_none_and_a_list_may_be_empty(api):
    project = project_at(api.url)
    assert (project.network("nope"), project.firewalls(), project.subnets([])) == (None, [], [])


def test_every_page_is_read(api):
    zones = [f"europe-west4-{letter}" for letter in "abcde"]
    for zone in zones:
        api.add(f"global/firewalls/{zone}")
        api.add(f"zones/{zone}/machineTypes/m")
    project = project_at(api.url)
    assert [rule.name for rule in project.firewalls()] == zones
    assert len(api.requests) == 3
    assert project.zones_with_machine_type("m") == zones


def test_a_list_with_a_gap_is_no_answer(api):
    api.fail("subnetworks", reply({"unreachables": ["regions/us-east4"]}))
    with pytest.raises(UnknownError, match="could not reach us-east4"):
        project_at(api.url).subnets(["us-east4"])
    assert project_at(api.url).subnets(["us-central1"]) == []


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(400, "invalid", "Bad zone."), "HTTP 400: Bad zone."),
        (error(401), "refused, or have expired"),
        (fake_api.DENIED, "Permission denied: Required 'compute.things.get'"),
        (error(403, "accessNotConfigured"), "enable compute.googleapis.com --project acme-ml"),
        (error(403, "accessNotConfigured", "Not used in project 42 before"), "--project 42"),
        (error(403, "rateLimitExceeded"), "rate limit"),
        (error(429), "rate limit"),
        (error(404, "notFound", "The resource 'projects/acme-ml' was not found"), "no project"),
        *[(error(code), f"unavailable (HTTP {code})") for code in (500, 503, 504)],
        (raw(502, PAGE), "unavailable (HTTP 502)"),
        *[(raw(code, PAGE), "not the JSON") for code in (200, 403, 404)],
        *[(raw(200, body), "not the JSON") for body in (b"", b"{}", b"[]", b"null", b"\xff")],
        (reply({"error": "text"}, 400), "not the JSON"),
        (reply({"status": {}}), "not the JSON"),
        (lambda handler: None, "cannot be reached"),
    ],
)
def test_each_kind_of_error_is_explained(api, fault, message):
    api.fail("", fault)
    with pytest.raises(UnknownError) as raised:
        project_at(api.url).zone(ZONE)
    assert message in str(raised.value)


def test_a_refused_connection(guard):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        guard.allowed.add(closed.getsockname())
        with pytest.raises(UnknownError, match="cannot be reached"):
            project_at(f"http://127.0.0.1:{closed.getsockname()[1]}").zone(ZONE)


@pytest.mark.parametrize("fault", [error(503), error(403, "rateLimitExceeded")])
def test_a_passing_fault_is_retried(api, timeouts, fault):
    timeouts(for_retries=60, first_pause=0.001)
    replies = [fault, fault, reply({"status": "UP"})]
    api.fail("", lambda handler: replies.pop(0)(handler))
    assert project_at(api.url).zone(ZONE).status == "UP"


def test_a_refusal_is_not_retried(api, timeouts):
    timeouts(for_retries=60, first_pause=0.001)
    api.fail("")
    with pytest.raises(UnknownError):
        project_at(api.url).zone(ZONE)
    assert len(api.requests) == 1


@pytest.mark.parametrize(
    ("fault", "limit", "message"),
    [(fake_api.silence, "for_a_reply", "in time"), (fake_api.trickle, "in_all", "within 0.2 s")],
)
def test_a_reply_that_never_ends_is_given_up(api, timeouts, fault, limit, message):
    timeouts(**{limit: 0.2})
    api.fail("", fault)
    with pytest.raises(UnknownError, match=message):
        project_at(api.url).zone(ZONE)


def test_calls_run_side_by_side(api):
    both = threading.Barrier(2, timeout=60)
    api.fail("", lambda handler: (both.wait(), reply({"status": "UP"})(handler)))
    project = project_at(api.url)
    other = session.in_background(lambda: project.zone("other"))
    assert project.zone(ZONE).status == other.result().status == "UP"


def test_loopback_gets_no_default_credentials(api, monkeypatch):
    monkeypatch.delenv("GOOGLE_OAUTH_ACCESS_TOKEN")
    assert project_at(api.url).zone(ZONE)
    assert [token for _, token in api.requests] == [None]


def test_loopback_takes_no_proxy_and_no_redirect(api, serve, monkeypatch):
    other = serve()
    monkeypatch.setenv("http_proxy", other.url)
    api.fail("moved", raw(302, b"", Location=other.url))
    assert project_at(api.url).zone(ZONE)
    with pytest.raises(UnknownError, match="not the JSON"):
        project_at(api.url).zone("moved")
    assert other.requests == []


def test_elsewhere_the_default_credentials_stand_in_for_a_token(api, monkeypatch):
    def missing(**_):
        raise DefaultCredentialsError

    monkeypatch.delenv("GOOGLE_OAUTH_ACCESS_TOKEN")
    monkeypatch.setattr(google.auth, "default", missing)
    with pytest.raises(UnknownError, match="gcloud auth application-default login"):
        project_at(api.url, loopback=False).zone(ZONE)
    monkeypatch.setattr(google.auth, "default", lambda **_: (Credentials("stand-in"), None))
    assert project_at(api.url, loopback=False).zone(ZONE)
    assert [token for _, token in api.requests] == ["Bearer stand-in"]


def test_a_mangled_token_is_not_sent_or_shown(api, monkeypatch):
    monkeypatch.setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "secret\nWARNING: from gcloud")
    with pytest.raises(UnknownError, match="does not hold a token") as raised:
        project_at(api.url).zone(ZONE)
    assert "secret" not in str(raised.value)
    assert api.requests == []


@pytest.mark.parametrize("name", ["a/b", "..", "a?b", "$(vars.zone)", ""])
def test_a_name_cannot_change_the_path(api, name):
    with pytest.raises(UnknownError):
        project_at(api.url).zone(name)
    assert api.requests == []
