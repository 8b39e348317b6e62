"""Finds the caller's repo in a request, at no cost in tokens."""

from typing import Any

from django.http import HttpRequest

from notes.tags import parse_repo, parse_repo_header


def find_repo(request: HttpRequest, params: dict[str, Any]) -> str:
    return parse_repo_header(request.META.get("HTTP_X_JOTNOW_REPO", "")) or _read_codex_workspace(params)


def _read_codex_workspace(params: dict[str, Any]) -> str:
    """Codex lists its workspaces by git root. That is undocumented, so any other shape means no repo."""
    match params:
        case {"_meta": {"x-codex-turn-metadata": {"workspaces": dict(workspaces)}}}:
            return parse_repo(next(iter(workspaces), ""))
    return ""
