"""Untrusted text as HTML: bodies, code, snippets and diffs. Never used on the MCP path."""
