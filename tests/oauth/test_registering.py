import pytest
from hypothesis import given
from hypothesis import strategies as st
from oauth2_provider.models import AccessToken, Application

from jotnow.accounts.oauth.metadata import BadMetadata, clean_metadata
from tests.oauth.apps import CALLBACK, App, get_error, register

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "uri",
    [
        "https://claude.ai/api/mcp/auth_callback",
        "https://app.example/back?tenant=1",
        "http://localhost:8787/callback",
        "http://127.0.0.1:33418/",
        "http://[::1]:5000/callback",
        "cursor://anysphere.cursor-mcp/oauth/callback",
    ],
)
def test_a_code_is_sent_to(account, uri):
    app = App(account.user, redirect_uri=uri)
    assert app.allow()["Location"].startswith(uri)
    assert app.connect().works()


@pytest.mark.parametrize(
    "uri",
    [
        "http://app.example/callback",
        "http://localhost.app.example/callback",
        "http://localhost@app.example/callback",
        "https://claude.ai@app.example/",
        "https://app.example\\.claude.ai/",
        "https://сlaude.ai/",
        "https://app%2eexample/",
        "https://app.example/#fragment",
        "https://app.example/ http://app.example/",
        "https://app.example/\n",
        "https://app.example/\0",
        "https://app.example:99999/",
        "https://[/",
        "https:///callback",
        "https://app.example/" + "x" * 1000,
        "javascript://app.example/%0aalert(1)",
        "data:text/html,x",
        "file://localhost/etc/passwd",
        "/callback",
    ],
    ids=lambda uri: ascii(uri[:50]),
)
def test_a_redirect_is_refused(uri):
    assert get_error(register(redirect_uris=[uri])) == (400, "invalid_redirect_uri")
    assert not Application.objects.exists()


def test_what_is_not_supported_is_left_out_of_the_reply():
    grants = ["authorization_code", "password", "urn:ietf:params:oauth:grant-type:device_code"]
    response = register(redirect_uris=["other://app/back", CALLBACK], grant_types=grants)
    assert response.status_code == 201
    assert response.json()["redirect_uris"] == [CALLBACK]
    assert response.json()["grant_types"] == ["authorization_code", "refresh_token"]
    assert "client_secret" not in response.json()
    assert not AccessToken.objects.exists()


@pytest.mark.parametrize(
    "metadata",
    [
        {"grant_types": ["implicit"]},
        {"grant_types": ["password"]},
        {"grant_types": ["client_credentials"]},
        {"grant_types": "authorization_code"},
        {"redirect_uris": [1]},
        {"client_name": ["x"]},
        {"client_name": "x" * 20_000},
        {"token_endpoint_auth_method": "private_key_jwt"},
        {"token_endpoint_auth_method": {"a": 1}},
    ],
)
def test_metadata_is_refused(metadata):
    assert get_error(register(**metadata)) == (400, "invalid_client_metadata")


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b"[" * 10_000, b"9" * 10_000], ids=lambda b: b[:3])
def test_a_body_that_is_no_object_is_refused(client, body):
    response = client.post("/oauth/register", body, "application/json")
    assert get_error(response) == (400, "invalid_client_metadata")


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        (None, "Unnamed app"),
        ("Two\nlines\0 \u202eback\ud800", "Two lines back"),
        ("笔记助手", "笔记助手"),
        ("x" * 61, "x" * 59 + "…"),
    ],
    ids=ascii,
)
def test_a_name_becomes_one_plain_line(name, kept):
    assert register(client_name=name).json()["client_name"] == kept


def test_registration_is_limited_by_address(settings):
    settings.RATES["oauth_clients"] = "2/d"
    assert [register().status_code for _ in range(2)] == [201, 201]
    assert get_error(refused := register()) == (429, "too_many_requests")
    assert int(refused["Retry-After"]) > 0
    assert Application.objects.count() == 2


_URIS = st.builds(str.__add__, st.sampled_from(["https://", "http://localhost", "cursor://", ""]), st.text())
_VALUES = st.none() | st.integers() | st.text() | st.lists(_URIS | st.just(CALLBACK))


@given(st.fixed_dictionaries({"client_name": _VALUES, "redirect_uris": _VALUES}))
def test_any_metadata_is_refused_or_cleaned_for_good(metadata):
    try:
        cleaned = clean_metadata(metadata)
    except BadMetadata:
        return
    assert clean_metadata(cleaned) == cleaned
    assert cleaned["client_name"].isprintable()
    assert " ".join(cleaned["redirect_uris"]).split() == cleaned["redirect_uris"]
