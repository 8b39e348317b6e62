# mypy: ignore-errors
# ruff: noqa: F821

# OAuth

INSTALLED_APPS += ["oauth2_provider"]
RATES |= {
    "oauth_clients": _text("JOTNOW_RATE_OAUTH_CLIENTS", "60/h"),
    "oauth_tokens": _text("JOTNOW_RATE_OAUTH_TOKENS", "120/h"),
}
_app_schemes = _text("JOTNOW_OAUTH_SCHEMES", "cursor,vscode,vscode-insiders").lower().replace(",", " ")
OAUTH2_PROVIDER = {
    "SCOPES": {"read": "Search and read jots", "write": "Save and edit jots"},
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 60 * 24 * 3600,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "http", *_app_schemes.split()],
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "DCR_ENABLED": True,
    "CIMD_ENABLED": _switch("JOTNOW_OAUTH_DOCUMENTS", True),
    "CIMD_METADATA_FETCHER": "jotnow.accounts.oauth.documents.DocumentFetcher",
    # A fetch holds one of the server's threads.
    "CIMD_MAX_CONCURRENT_FETCHES": max(THREADS // 4, 1),
    "OAUTH2_RESPONSE_TYPES_SUPPORTED": ["code"],
    "OAUTH2_GRANT_TYPES_SUPPORTED": ["authorization_code", "refresh_token"],
    "OAUTH2_TOKEN_ENDPOINT_AUTH_METHODS_SUPPORTED": ["none", "client_secret_basic", "client_secret_post"],
    "OAUTH2_PROTECTED_RESOURCE_NAME": "jotnow",
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}
# It warns of http:// redirects, which jotnow allows on loopback only.
SILENCED_SYSTEM_CHECKS = [*globals().get("SILENCED_SYSTEM_CHECKS", []), "oauth2_provider.W008"]
LOGGING["loggers"] |= {
    "oauthlib": {"level": "WARNING"},  # at DEBUG it logs tokens
    "oauth2_provider.cimd": {"level": "INFO"},  # says why a client's document was refused
}
