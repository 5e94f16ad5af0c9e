"""Which imported instruction files a harness reads by itself, so that it is not sent their statements again."""

from __future__ import annotations

from os.path import basename, join, realpath

from muniment_client.files import in_home, text_of
from muniment_client.harnesses import Harness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path


def file_tag(path: Path) -> str:
    """The tag of all that is imported from a file of this kind. A harness's own folder is marked with `~`."""
    if path.suffix == ".mdc" or "/.cursor/rules/" in path.as_posix():
        return "file:.cursor/rules"
    if "/.claude/rules/" in path.as_posix():
        return "file:.claude/rules"
    if path.parent.name == "memory":
        return "file:MEMORY.md" if path.name == "MEMORY.md" else "file:memory"
    is_global = str(path.parent.parent) == realpath(in_home()) and path.parent.name.startswith(".")
    return f"file:{'~' if is_global else ''}{path.name}"


def loaded_tags(harness: Harness, root: str | None) -> list[str]:
    """Claude Code reads AGENTS.md too where CLAUDE.md is a link to it, or imports it. So does Gemini CLI."""
    names = list(harness.loads)
    own = join(root, names[0]) if root else None
    if own and (basename(realpath(own)) == "AGENTS.md" or "@AGENTS.md" in text_of(own)):
        names.append("AGENTS.md")
    return [f"file:{name}" for name in names]
