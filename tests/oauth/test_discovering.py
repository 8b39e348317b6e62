import pytest
from django.core.checks import run_checks

from tests.oauth.apps import ORIGIN

METADATA = f'resource_metadata="{ORIGIN}/.well-known/oauth-protected-resource/mcp", scope="read write"'


@pytest.mark.parametrize("path", ["/mcp", "/mcp/", "/mcp?repo=shop"])
def test_a_call_without_credentials_gets_401_and_a_challenge(client, path):
    response = client.post(path, "{}", "application/json")
    assert response.status_code == 401
    assert response["WWW-Authenticate"] == f'Bearer realm="jotnow", {METADATA}'


@pytest.mark.parametrize("secret", ["jn_access_wrong", "jn_live_wrong", "jn_access_\xff", "x"])
def test_a_wrong_credential_gets_401_and_a_challenge(client, db, secret):
    response = client.post("/mcp", "{}", "application/json", headers={"Authorization": f"Bearer {secret}"})
    assert response.status_code == 401
    assert response["WWW-Authenticate"] == f'Bearer realm="jotnow", error="invalid_token", {METADATA}'


@pytest.mark.parametrize("suffix", ["", "/mcp", "/mcp/"])
def test_the_resource_names_its_authorization_server(client, suffix):
    document = client.get(f"/.well-known/oauth-protected-resource{suffix}").json()
    assert document["resource"] == f"{ORIGIN}/mcp"
    assert document["authorization_servers"] == [ORIGIN]
    assert document["bearer_methods_supported"] == ["header"]


def test_the_server_advertises_exactly_what_it_does(client):
    methods = ["none", "client_secret_basic", "client_secret_post"]
    assert client.get("/.well-known/oauth-authorization-server").json() == {
        "issuer": ORIGIN,
        "authorization_endpoint": f"{ORIGIN}/oauth/authorize",
        "token_endpoint": f"{ORIGIN}/oauth/token",
        "revocation_endpoint": f"{ORIGIN}/oauth/revoke",
        "registration_endpoint": f"{ORIGIN}/oauth/register",
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "scopes_supported": ["read", "write"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": methods,
        "revocation_endpoint_auth_methods_supported": methods,
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }


def test_addresses_follow_the_request(client, settings):
    settings.ALLOWED_HOSTS = ["notes.example.org"]
    where = {"secure": True, "headers": {"Host": "notes.example.org:8443"}}
    server = client.get("/.well-known/oauth-authorization-server", **where).json()
    resource = client.get("/.well-known/oauth-protected-resource/mcp", **where).json()
    assert [server["issuer"]] == resource["authorization_servers"] == ["https://notes.example.org:8443"]
    assert resource["resource"] == "https://notes.example.org:8443/mcp"


@pytest.mark.parametrize(
    "path", ["/.well-known/oauth-authorization-server", "/oauth/register", "/oauth/token"]
)
def test_a_client_in_a_browser_passes_the_preflight(client, path):
    response = client.options(path, headers={"Origin": "http://localhost:6274"})
    assert (response.status_code, response["Access-Control-Allow-Origin"]) == (200, "*")
    assert "Access-Control-Allow-Credentials" not in response


def test_the_toolkit_warns_only_of_loopback_redirects():
    found = [m for m in run_checks(include_deployment_checks=True) if m.id.startswith("oauth2_provider")]
    assert [(message.id, message.is_silenced()) for message in found] == [("oauth2_provider.W008", True)]
