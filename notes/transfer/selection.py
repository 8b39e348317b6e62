"""Which files an import takes. The command line packs a folder by the same rules."""

MAX_FILES = 50_000
MAX_BYTES = 100 * 1024 * 1024


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown", ".mdown", ".mkd"))


def is_clutter(name: str) -> bool:
    """For the name of one file or folder, such as .git, .obsidian or ._note.md."""
    return (name.startswith(".") and name != ".") or name in ("__MACOSX", "node_modules")
