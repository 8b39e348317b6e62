"""Every setting, driven by the environment. docs/settings.md lists the variables."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from psycopg.conninfo import conninfo_to_dict

from jotnow.environment import get_data_dir, get_private_cluster, read_secret


def _text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def _switch(name: str, default: bool) -> bool:
    value = _text(name, "on" if default else "off").lower()
    if value not in ("on", "off"):
        raise ImproperlyConfigured(f"{name} must be on or off, not {value!r}.")
    return value == "on"


def _number(name: str, default: int) -> int:
    value = _text(name, str(default))
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


MB = 1024 * 1024
DATA_DIR = get_data_dir()
SECRET_KEY = _text("JOTNOW_SECRET_KEY") or read_secret(DATA_DIR)
DEBUG = False

# Address

PUBLIC_URL = _text("JOTNOW_PUBLIC_URL").rstrip("/")
PROXIES = _number("JOTNOW_PROXIES", 0)
_public = urlsplit(PUBLIC_URL)
_secure = _public.scheme == "https"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if _public.scheme else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _secure
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _secure else 0

# Limits

RATES = {
    "reads": _text("JOTNOW_RATE_READS", "600/m"),
    "writes": _text("JOTNOW_RATE_WRITES", "60/m"),
    "failed_auth": _text("JOTNOW_RATE_FAILED_AUTH", "30/m"),
    "signups": _text("JOTNOW_RATE_SIGNUPS", "10/h"),
    "demos": _text("JOTNOW_RATE_DEMOS", "10/h"),
}
QUOTA_JOTS = _number("JOTNOW_QUOTA_JOTS", 50_000)
QUOTA_BYTES = _number("JOTNOW_QUOTA_MB", 500) * MB
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * MB
IMPORT_MAX_BYTES = 100 * MB

# Search

SEMANTIC = _switch("JOTNOW_SEMANTIC", True)
EMBEDDING_MODEL = _text("JOTNOW_MODEL", "Xenova/all-MiniLM-L6-v2")
INDEX_CACHE_BYTES = _number("JOTNOW_INDEX_CACHE_MB", 64) * MB

# Storage

THREADS = _number("JOTNOW_THREADS", 8)
_cluster = get_private_cluster()
_database = conninfo_to_dict(_cluster.url if _cluster else _text("DATABASE_URL"))
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _database.pop("dbname", "jotnow"),
        "USER": _database.pop("user", ""),
        "PASSWORD": _database.pop("password", ""),
        "HOST": _database.pop("host", ""),
        "PORT": _database.pop("port", ""),
        # A server-side cursor outlives its transaction, which PgBouncer's transaction mode forbids.
        "DISABLE_SERVER_SIDE_CURSORS": True,
        "OPTIONS": {
            "connect_timeout": 3,
            **_database,
            "pool": {"min_size": 1, "max_size": THREADS + 2, "timeout": 3},
            "server_side_binding": True,
            # Off for a server that we did not start: it may be a PgBouncer older than 1.21.
            "prepare_threshold": 2 if _switch("JOTNOW_PREPARED", _cluster is not None) else None,
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if _redis_url := _text("REDIS_URL"):
    _redis = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": _redis_url}
    CACHES: dict[str, dict[str, Any]] = {"default": _redis, "counters": _redis}
else:
    CACHES = {
        "default": {"BACKEND": "django.core.cache.backends.db.DatabaseCache", "LOCATION": "jotnow_cache"},
        "counters": {"BACKEND": "jotnow.accounts.counters.CounterCache"},
    }
RATELIMIT_USE_CACHE = "counters"

# Django

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "jotnow.accounts",
    "notes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "jotnow.urls"
TEMPLATES: list[dict[str, Any]] = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).parent.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "accounts.User"
PASSWORD_HASHERS = ["jotnow.accounts.hashers.LeanArgon2Hasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "jotnow": {"level": "INFO"},
        "notes": {"level": "INFO"},
        "django.request": {"level": "ERROR"},
    },
}

for _part in ("web", "api", "oauth", "ops"):
    exec(Path(__file__).with_name(f"settings_{_part}.py").read_text())
