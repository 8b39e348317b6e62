# mypy: ignore-errors
INSTALLED_APPS += ["oauth2_provider"]
