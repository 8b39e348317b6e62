# mypy: ignore-errors
# ruff: noqa: F821

# REST and import

CONCURRENT_IMPORTS = _number("JOTNOW_CONCURRENT_IMPORTS", 2)
REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
SPECTACULAR_SETTINGS = {
    "TITLE": "jotnow",
    "DESCRIPTION": "Save, search and read jots. Send an API key as `Authorization: Bearer jn_live_…`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    # A response holds only what `fields` selects.
    "COMPONENT_NO_READ_ONLY_REQUIRED": True,
    "SORT_OPERATIONS": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}
