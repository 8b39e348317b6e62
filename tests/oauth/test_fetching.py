"""Client metadata documents. The `publisher` fixture keeps every connection on loopback."""

import threading

import pytest
from django.utils import timezone
from oauth2_provider.models import Application

from tests.oauth.apps import CALLBACK, App, get_error


@pytest.fixture
def app(account, publisher):
    return App(account.user, publisher.url)


def is_refused(app):
    response = app.ask()
    return (
        response.status_code == 400 and "metadata document" in response.text and not Application.objects.all()
    )


def test_a_document_is_fetched_once_from_the_address_that_was_checked(app, publisher):
    assert "published by <strong>app.example</strong>" in app.ask().text
    assert app.connect().works()
    assert publisher.requests == [("app.example", "/client.json")]
    assert publisher.dialled == publisher.addresses


@pytest.mark.parametrize(
    "fields",
    [
        {
            "grant_types": [
                "authorization_code",
                "refresh_token",
                "urn:ietf:params:oauth:grant-type:device_code",
            ]
        },
        {
            "grant_types": [
                "authorization_code",
                "refresh_token",
                "urn:ietf:params:oauth:grant-type:jwt-bearer",
            ]
        },
        {
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        },
        {
            "redirect_uris": [
                CALLBACK,
                "cursor://anysphere.cursor-mcp/oauth/callback",
                "http://[::1]/",
                "x://y",
            ]
        },
        {"client_name": "\0" + "long " * 100},
    ],
    ids=["like VS Code", "like Claude", "like ChatGPT", "several redirects", "odd name"],
)
def test_a_document_may_list_more_than_is_supported(app, publisher, fields):
    publisher.document |= fields
    assert app.connect().works()


@pytest.mark.parametrize(
    "fields",
    [
        {"client_id": "https://claude.ai/client.json"},
        {"redirect_uris": ["http://app.example/callback"]},
        {"grant_types": ["implicit"]},
        {"token_endpoint_auth_method": "private_key_jwt"},
        {"client_secret": "published"},
        {"padding": "x" * 17_000},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_document_is_refused(app, publisher, fields):
    publisher.document |= fields
    assert is_refused(app)


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 404},
        {"status": 302, "headers": {"Location": "https://app.example/moved.json"}},
        {"headers": {"Content-Type": "text/html"}},
        {"document": b"[" * 10_000},
    ],
    ids=["missing", "moved", "html", "nested"],
)
def test_a_bad_reply_is_refused_and_not_asked_for_again_at_once(app, publisher, reply):
    vars(publisher).update(reply)
    assert is_refused(app) and is_refused(app)
    assert len(publisher.requests) == 1


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "10.0.0.1", "192.168.0.1", "169.254.169.254", "100.64.0.1", "0.0.0.0"],
        *["::1", "fd00::1", "fe80::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"],
    ],
)
def test_a_name_with_any_internal_address_is_never_dialled(app, publisher, address):
    publisher.addresses.append(address)
    assert is_refused(app)
    assert publisher.dialled == []


@pytest.mark.parametrize(
    "url",
    [
        "http://app.example/client.json",
        "https://app.example",
        "https://user@app.example/client.json",
        "https://app.example/a/../client.json",
        "https://app.example/client.json#x",
        "https://app.example/" + "x" * 255,
        "https://аpp.example/client.json",
        "https://other.example\\.app.example/client.json",
        "https://[/client.json",
    ],
    ids=lambda url: ascii(url[:50]),
)
def test_an_odd_url_is_never_dialled(app, publisher, url):
    assert app.ask(client_id=url).status_code == 400
    assert publisher.dialled == []


def test_the_certificate_must_be_for_the_host(app, publisher):
    app.client_id = publisher.document["client_id"] = "https://other.example/client.json"
    assert is_refused(app)
    assert publisher.dialled and not publisher.requests


def test_the_next_address_is_tried(app, publisher):
    publisher.unreachable, publisher.addresses = {"100.128.0.2"}, ["100.128.0.2", "100.128.0.1"]
    assert app.ask().status_code == 200
    assert publisher.dialled == publisher.addresses


@pytest.mark.parametrize("start", [b"X-Slow: ", b"Content-Type: application/json\r\n\r\n"])
def test_a_host_that_drips_is_cut_off(app, publisher, settings, start):
    settings.OAUTH2_PROVIDER = settings.OAUTH2_PROVIDER | {"CIMD_FETCH_TIMEOUT_SECONDS": 0.5}
    finished = threading.Event()

    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n" + start)
        for _ in range(400):
            finished.wait(0.05)
            handler.wfile.write(b" ")
        finished.set()

    publisher.answer = drip
    assert is_refused(app)
    assert not finished.is_set()


def test_only_a_logged_in_user_causes_a_fetch(app, publisher, client):
    assert client.get(app.build_url()).status_code == 302
    assert get_error(app.exchange("code")) == (401, "invalid_client")
    assert publisher.dialled == []


def test_fetches_are_limited_by_address(app, publisher, settings):
    settings.RATES["oauth_clients"] = "2/d"
    assert [app.ask().status_code for _ in range(3)] == [200, 200, 200]
    assert [app.ask(client_id=f"{publisher.url}?{n}").status_code for n in range(2)] == [400, 429]
    assert [path for _, path in publisher.requests] == ["/client.json", "/client.json?0"]


def test_a_stale_document_is_fetched_again_and_kept_while_its_host_is_down(app, publisher):
    app.connect()
    publisher.document["client_name"] = "Renamed"
    for publisher.status in 200, 503:
        Application.objects.update(cimd_expires_at=timezone.now())
        assert "Renamed" in app.ask().text
    assert len(publisher.requests) == 3
    assert app.refresh().status_code == 200


def test_documents_can_be_turned_off(app, publisher, settings, client):
    settings.OAUTH2_PROVIDER = settings.OAUTH2_PROVIDER | {"CIMD_ENABLED": False}
    assert is_refused(app)
    assert publisher.dialled == []
    advertised = client.get("/.well-known/oauth-authorization-server").json()
    assert advertised["client_id_metadata_document_supported"] is False
