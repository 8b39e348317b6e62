# mypy: ignore-errors
# ruff: noqa: F821

# Pages

INSTALLED_APPS += ["notes.dashboard", "django_htmx", "allauth", "allauth.account", "allauth.mfa"]
MIDDLEWARE += ["allauth.account.middleware.AccountMiddleware", "notes.dashboard.middleware.PageMiddleware"]
TEMPLATES[0]["OPTIONS"]["context_processors"].append("notes.dashboard.shell.describe_shell")
CSRF_FAILURE_VIEW = "notes.dashboard.editing.refuse_stale_form"
# No form-action: browsers apply it to redirects, and a login may end at an OAuth client's address.
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)
SIGNUP_OPEN = _switch("JOTNOW_SIGNUP", True)
DEMO_OPEN = _switch("JOTNOW_DEMO", True)
MAX_DEMOS = _number("JOTNOW_MAX_DEMOS", 500)

# Mail

EMAIL_HOST = _text("JOTNOW_SMTP_HOST")
EMAIL_PORT = _number("JOTNOW_SMTP_PORT", 587)
EMAIL_HOST_USER = _text("JOTNOW_SMTP_USER")
EMAIL_HOST_PASSWORD = _text("JOTNOW_SMTP_PASSWORD")
EMAIL_USE_SSL = EMAIL_PORT == 465
EMAIL_USE_TLS = _switch("JOTNOW_SMTP_STARTTLS", True) and not EMAIL_USE_SSL
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = _text("JOTNOW_MAIL_FROM", f"jotnow@{_public.hostname or 'localhost'}")

# Logging in

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_ADAPTER = "notes.dashboard.adapter.AccountAdapter"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if EMAIL_HOST else "none"
ACCOUNT_EMAIL_NOTIFICATIONS = bool(EMAIL_HOST)
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[jotnow] "
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
# RATES counts these two, exactly.
ACCOUNT_RATE_LIMITS = {"signup": None, "login": None}
MFA_ALLOW_UNVERIFIED_EMAIL = not EMAIL_HOST
MFA_TOTP_ISSUER = "jotnow"
MFA_TOTP_TOLERANCE = 1
