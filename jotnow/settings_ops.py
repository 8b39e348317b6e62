# mypy: ignore-errors
# ruff: noqa: F821

PRIVATE_DATABASE = _cluster is not None
DATABASES["default"]["ENGINE"] = "jotnow.database"
# A database host that vanishes without closing its connections is given up after about ten seconds.
DATABASES["default"]["OPTIONS"] = {
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
    **DATABASES["default"]["OPTIONS"],
}
if _redis_url:
    _redis["OPTIONS"] = {"socket_connect_timeout": 1, "socket_timeout": 1}
MIDDLEWARE.insert(1, "jotnow.outages.OutageMiddleware")
INSTALLED_APPS += ["jotnow.operations"]

METRICS_TOKEN = _text("JOTNOW_METRICS_TOKEN")
LOG_REQUESTS = _switch("JOTNOW_LOG_REQUESTS", bool(PUBLIC_URL))
LOGGING["formatters"] = {"safe": {"()": "jotnow.operations.logs.Formatter"}}
LOGGING["filters"] = {"without_outages": {"()": "jotnow.operations.logs.WithoutOutages"}}
LOGGING["handlers"]["stderr"] |= {"formatter": "safe", "filters": ["without_outages"]}
# It reports every attempt to reconnect; jotnow.outages reports the outage.
LOGGING["loggers"]["psycopg.pool"] = {"level": "ERROR"}
# Without Django's own handlers, one of which mails a request's contents.
LOGGING["loggers"]["django"] = {"handlers": [], "level": "WARNING"}

# HSTS for subdomains, and preloading, bind hosts that are not jotnow's to speak for.
SILENCED_SYSTEM_CHECKS = [*globals().get("SILENCED_SYSTEM_CHECKS", []), "security.W005", "security.W021"]
