import pytest
from django.test import Client
from oauth2_provider.models import Grant

from tests.oauth.apps import CALLBACK, ORIGIN, App, read_query


def test_a_visitor_logs_in_first(app, client):
    response = client.get(app.build_url())
    assert response["Location"].startswith("/accounts/login/")
    assert read_query(response["Location"]) == {"next": app.build_url()}


def test_the_page_names_the_account_the_client_and_where_access_goes(account):
    response = App(account.user, client_name="<b>Chat</b>").ask()
    for text in (
        account.user.email,
        "&lt;b&gt;Chat&lt;/b&gt;",
        "<strong>app.example</strong>",
        "nobody has checked",
    ):
        assert text in response.text
    assert "<b>" not in response.text
    assert response["X-Frame-Options"] == "DENY"
    assert "no-store" in response["Cache-Control"]


def test_allowing_returns_the_code_the_state_and_the_issuer(app):
    reply = read_query(app.allow(state="a b&c=é")["Location"])
    assert reply.pop("code")
    assert reply == {"state": "a b&c=é", "iss": ORIGIN}


def test_cancelling_returns_an_error_the_state_and_the_issuer(app):
    response = app.browser.post(app.build_url(), {"deny": "", "access": "write"})
    assert read_query(response["Location"]) == {"error": "access_denied", "state": "state-1", "iss": ORIGIN}
    assert not Grant.objects.exists()


def test_consent_needs_the_csrf_token(app):
    app.browser = Client(enforce_csrf_checks=True)
    app.browser.force_login(app.user)
    assert app.allow().status_code == 403
    assert not Grant.objects.exists()


@pytest.mark.parametrize(
    ("asked", "chosen", "granted"),
    [
        ("read write", "write", "read write"),
        ("read write", "read", "read"),
        ("read write", "nonsense", "read"),
        ("read", "write", "read"),
        ("read offline_access", "write", "read"),
        ("write", "write", "read write"),
        ("openid", "write", "read write"),
        (None, "write", "read write"),
    ],
)
def test_the_grant_is_no_more_than_was_asked_and_chosen(app, asked, chosen, granted):
    assert app.connect(chosen, scope=asked).tokens["scope"] == granted
    assert ("jot" in app.list_tools()) == ("write" in granted)
    assert ("Read and write" in app.ask(scope=asked).text) == (asked not in ("read", "read offline_access"))


@pytest.mark.parametrize("extra", [{}, {"approval_prompt": "auto"}, {"prompt": "none"}, {"allow": "1"}])
def test_consent_is_asked_every_time(app, extra):
    assert app.connect().ask(**extra).status_code == 200
    assert not Grant.objects.exists()


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_a_loopback_redirect_may_use_any_port(account, host):
    app = App(account.user, redirect_uri=f"http://{host}:3000/callback")
    app.redirect_uri = f"http://{host}:54321/callback"
    assert "a program on this device" in app.ask().text
    assert app.connect().works()
    for other in f"http://{host}:54321/other", f"http://{host}:99999/callback":
        assert app.ask(redirect_uri=other).status_code == 400


def test_the_only_redirect_is_the_default(app):
    assert app.exchange(app.get_code(redirect_uri=None), redirect_uri=None).status_code == 200


@pytest.mark.parametrize(
    "changes",
    [
        {"client_id": None},
        {"client_id": "unknown"},
        {"client_id": "\0"},
        {"redirect_uri": "https://other.example/callback"},
        {"redirect_uri": "https://app.example:8443/callback"},
        {"redirect_uri": f"{CALLBACK}/more"},
        {"redirect_uri": f"{CALLBACK}?more=1"},
        {"redirect_uri": [CALLBACK, "https://other.example/"]},
        {"redirect_uri": "https://["},
        {"state": "x" * 4001},
    ],
)
def test_a_doubtful_client_or_redirect_leads_nowhere(app, changes):
    cancelled = app.browser.post(app.build_url(**changes), {"deny": ""})
    for response in app.ask(**changes), app.allow(**changes), cancelled:
        assert response.status_code == 400
        assert "back" not in response.context
    assert not Grant.objects.exists()


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"response_type": "code token"}, "unsupported_response_type"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "é" * 43}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"resource": [f"{ORIGIN}/mcp", f"{ORIGIN}/api/v1"]}, "invalid_target"),
        ({"resource": "http://["}, "invalid_target"),
    ],
)
def test_a_bad_request_is_explained_with_a_link_back(app, changes, error):
    for response in app.ask(**changes), app.allow(**changes):
        assert response.status_code == 400
        reply = read_query(response.context["back"])
        assert (reply["error"], reply["state"], reply["iss"]) == (error, "state-1", ORIGIN)
    assert not Grant.objects.exists()


def test_other_parameters_change_nothing(app, stranger):
    app.connect(
        "read", user=stranger.user.pk, scopes="write", client="x", nonce="\0" * 300, response_mode="fragment"
    )
    assert app.find("xyzzy") == []
    assert "jot" not in app.list_tools()
