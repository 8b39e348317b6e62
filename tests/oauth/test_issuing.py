import logging
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.core import serializers
from django.db import connection
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from oauth2_provider.models import AccessToken, Application, Grant, RefreshToken

from jotnow.accounts.oauth.connections import list_connections, revoke_connection
from tests.oauth.apps import ORIGIN, App, get_error, post_form


def encode_basic(name, secret):
    return {"Authorization": "Basic " + b64encode(f"{name}:{secret}".encode()).decode()}


def race(*actions):
    barrier = Barrier(len(actions))

    def run(action):
        try:
            barrier.wait()
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def test_a_code_works_once(app):
    code = app.get_code()
    response = app.exchange(code)
    assert (response.json()["expires_in"], response["Cache-Control"]) == (3600, "no-store")
    assert get_error(app.exchange(code)) == (400, "invalid_grant")


def test_a_code_expires(app):
    code = app.get_code()
    Grant.objects.update(expires=timezone.now())
    assert get_error(app.exchange(code)) == (400, "invalid_grant")


def test_a_code_is_for_its_own_client(app, account):
    assert get_error(App(account.user).exchange(app.get_code())) == (400, "invalid_grant")


def test_what_is_stored_is_not_a_code(app):
    app.get_code()
    assert get_error(app.exchange(Grant.objects.get().code)) == (400, "invalid_grant")


@pytest.mark.parametrize(
    ("changes", "status", "error"),
    [
        ({"code_verifier": "x" * 43}, 400, "invalid_grant"),
        ({"code_verifier": None}, 400, "invalid_request"),
        ({"redirect_uri": "https://app.example/other"}, 400, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, 400, "invalid_target"),
        ({"client_id": "unknown"}, 401, "invalid_client"),
        ({"client_id": None}, 401, "invalid_client"),
        ({"code": "\0"}, 400, "invalid_request"),
        ({"grant_type": None}, 400, "invalid_request"),
        ({"headers": encode_basic("\0", "x")}, 401, "invalid_client"),
        ({"headers": {"Authorization": "Basic \xff"}}, 401, "invalid_client"),
    ],
)
def test_an_exchange_is_refused(app, changes, status, error):
    assert get_error(app.exchange(app.get_code(), **changes)) == (status, error)
    assert not AccessToken.objects.exists()


@pytest.mark.parametrize(
    "grant",
    ["password", "client_credentials", "implicit", "openid", "urn:ietf:params:oauth:grant-type:device_code"],
)
def test_other_grants_are_off(app, grant):
    app.user.set_password("correct horse")
    app.user.save()
    Application.objects.update(authorization_grant_type=grant.replace("_cred", "-cred"))
    response = app.exchange(None, grant_type=grant, username=app.user.email, password="correct horse")
    assert get_error(response) == (400, "unsupported_grant_type")


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post", None])
def test_a_client_with_a_secret_must_send_it(account, method):
    app = App(account.user, token_endpoint_auth_method=method)
    code, secret = app.get_code(), app.registration["client_secret"]
    for wrong in None, "wrong", Application.objects.get().client_secret:
        assert get_error(app.exchange(code, client_secret=wrong)) == (401, "invalid_client")
    assert app.exchange(code, client_id=None, headers=encode_basic(app.client_id, secret)).status_code == 200
    assert app.refresh(client_secret=secret).status_code == 200


def test_no_secret_is_stored_or_logged(account, caplog):
    caplog.set_level(logging.DEBUG)
    app = App(account.user, token_endpoint_auth_method="client_secret_post")
    secret = app.registration["client_secret"]
    secrets = [secret, app.get_code(), code := app.get_code()]
    app.exchange(code, client_secret=secret)
    secrets += app.tokens["access_token"], app.tokens["refresh_token"]
    app.refresh(client_secret=secret)
    secrets += app.tokens["access_token"], app.tokens["refresh_token"]
    assert app.works()
    rows = [row for model in (Application, Grant, AccessToken, RefreshToken) for row in model.objects.all()]
    assert len(rows) == 5
    written = serializers.serialize("json", rows) + caplog.text
    assert [secret for secret in secrets if secret[-20:] in written] == []


def test_refreshing_replaces_both_tokens(app):
    old = app.connect().tokens
    assert app.refresh(resource=f"{ORIGIN}/mcp").status_code == 200
    assert app.tokens["refresh_token"] != old["refresh_token"]
    assert app.works()
    app.tokens = old
    assert not app.works()


def test_a_refresh_token_used_twice_ends_that_connection_only(app):
    other = App(app.user, app.client_id).connect()
    spent = app.connect().tokens["refresh_token"]
    app.refresh()
    assert get_error(app.refresh(refresh_token=spent)) == (400, "invalid_grant")
    assert not app.works()
    assert get_error(app.refresh()) == (400, "invalid_grant")
    assert other.works()


def test_refreshing_can_narrow_a_grant_and_never_widen_it(app):
    assert app.connect().refresh(scope="read").json()["scope"] == "read"
    assert app.refresh(scope="read write").json()["scope"] == "read"
    assert get_error(app.refresh(resource="https://other.example/mcp")) == (400, "invalid_target")
    assert "jot" not in app.list_tools()


def test_a_refresh_token_is_for_its_own_client(app, account):
    assert get_error(app.connect().refresh(client_id=App(account.user).client_id)) == (400, "invalid_grant")


@pytest.mark.parametrize(("days", "status"), [(59, 200), (61, 400)])
def test_a_connection_lapses_after_sixty_idle_days(app, days, status):
    app.connect()
    AccessToken.objects.update(expires=timezone.now() - timedelta(days=days))
    assert app.refresh().status_code == status


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_a_client_revokes_its_own_tokens_only(app, account, kind):
    token = app.connect().tokens[kind]
    post_form("/oauth/revoke", {"client_id": App(account.user).client_id, "token": token})
    assert app.works()
    assert post_form("/oauth/revoke", {"client_id": app.client_id, "token": token}).status_code == 200
    assert not app.works()
    assert get_error(app.refresh()) == (400, "invalid_grant")


def test_failures_are_limited_without_locking_out_a_good_client(app, settings):
    settings.RATES["failed_auth"] = "2/d"
    assert [app.exchange("wrong").status_code for _ in range(3)] == [400, 400, 429]
    assert app.connect().works()


def test_tokens_are_limited_by_account_and_a_refusal_spends_nothing(app, stranger, settings):
    settings.RATES["oauth_tokens"] = "2/d"
    assert [app.connect().refresh().status_code, app.refresh().status_code] == [200, 429]
    assert App(stranger.user).connect().works()
    settings.RATES["oauth_tokens"] = "9/d"
    assert app.refresh().status_code == 200


_FIELDS = [
    "client_id",
    "client_secret",
    "code",
    "code_verifier",
    "redirect_uri",
    "resource",
    "scope",
    "client",
]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(changes=st.dictionaries(st.sampled_from(_FIELDS), st.text() | st.binary(), min_size=1, max_size=2))
def test_no_parameter_causes_a_server_error(app, changes):
    assert app.exchange(app.get_code(), **changes).status_code in (200, 400, 401)
    assert app.allow(**changes).status_code in (302, 400)


def test_of_four_exchanges_at_once_one_succeeds(transactional_db, app):
    code = app.get_code()
    assert sorted(race(*[lambda: app.exchange(code).status_code] * 4)) == [200, 400, 400, 400]
    assert AccessToken.objects.count() == 1


def test_of_four_refreshes_at_once_one_succeeds(transactional_db, app):
    token = app.connect().tokens["refresh_token"]
    assert sorted(race(*[lambda: app.refresh(refresh_token=token).status_code] * 4)) == [200, 400, 400, 400]


def test_a_refresh_cannot_outrun_a_revocation(transactional_db, app):
    for _ in range(10):
        [listed] = list_connections(app.connect().user)
        race(app.refresh, lambda id=listed.id: revoke_connection(app.user, id))
        assert not app.works()
