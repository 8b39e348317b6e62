"""Markdown in and out. docs/import-export.md describes the format."""
