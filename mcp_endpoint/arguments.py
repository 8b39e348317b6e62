"""Lenient reading of a tool's arguments: clients send numbers and arrays as strings, and null for nothing."""

import json
from dataclasses import dataclass
from typing import Any

from notes.errors import Invalid


@dataclass
class Arguments:
    given: dict[str, Any]
    # The one argument that comes from the request and not from the model.
    repo: str = ""

    def get_text(self, name: str) -> str:
        return _read_text(name, self.given.get(name))

    def get_number(self, name: str, default: int) -> int:
        if not (text := self.get_text(name).strip()):
            return default
        try:
            return int(float(text))
        except (ValueError, OverflowError):
            raise Invalid(f"{name} must be a number.") from None

    def get_list(self, name: str) -> list[str] | None:
        """None when it was left out. Commas inside an item are left for the caller to split."""
        value = self.given.get(name)
        if isinstance(value, str) and value.lstrip().startswith("["):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                value = [item.strip("[]'\" ") for item in value.split(",")]
        if isinstance(value, list):
            return [_read_text(name, item) for item in value]
        return [text] if (text := _read_text(name, value).strip()) else None

    def find_stray_text(self, *known: str) -> str:
        """An unknown argument that holds text. Clients add flags, but text comes from the model."""
        strays = (name for name, value in self.given.items() if value and isinstance(value, str))
        return next((name for name in strays if name not in known), "")


def _read_text(name: str, value: Any) -> str:
    if isinstance(value, dict | list):
        raise Invalid(f"{name} must be text.")
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)
