"""OAuth 2.1 for /mcp, on django-oauth-toolkit. docs/oauth.md says where it departs from the toolkit."""
