"""The commits that made a file, or one line of it, what it is."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from muniment_client import ClientError
from muniment_client.repository.git import Git

MOST_COMMITS = 30
UNCOMMITTED = "0" * 12  # as in git blame
_LOG = ("log", f"--max-count={MOST_COMMITS}", "--no-patch", "--no-color", "--abbrev=12", "--format=%h %aI %s")
_BLAMED = re.compile(r"([0-9a-f]{40,64}) (\d+) ")


class Commit(NamedTuple):
    id: str
    authored_at: str
    subject: str


def commits_of_file(git: Git, path: str) -> list[Commit]:
    """Newest first, through renames."""
    changed = git("--literal-pathspecs", "status", "--porcelain", "--", path)
    commits = _parsed(git("--literal-pathspecs", *_LOG, "--follow", "--", path))
    return [_uncommitted(), *commits] if changed else commits


def commits_of_line(git: Git, path: str, line: int) -> list[Commit]:
    """Newest first. `line` counts in the working tree, so git blame first finds where a commit has it."""
    if not Path(git.root, path).is_file():
        raise ClientError(f"{path} is gone, so it has no lines. Leave out the number.")
    if not 0 < line <= (count := len(Path(git.root, path).read_bytes().splitlines())):
        raise ClientError(f"{path} has no line {line}: its last is {count}.")
    printed = git("-c", "core.quotePath=false", "blame", "--porcelain", f"-L{line},{line}", "--", path)
    blamed = _BLAMED.match(printed)
    if not blamed or blamed[1].startswith(UNCOMMITTED):
        return [_uncommitted()]
    named = re.findall(r"(?m)^filename (.*)$", printed)[0]
    then = path if named.startswith('"') else named
    return _parsed(git(*_LOG, f"-L{blamed[2]},{blamed[2]}:{then}", blamed[1]))


def _uncommitted() -> Commit:
    return Commit(UNCOMMITTED, datetime.now(UTC).isoformat(timespec="seconds"), "Not committed yet")


def _parsed(printed: str) -> list[Commit]:
    return [Commit(*parts) for parts in re.findall(r"(?m)^([0-9a-f]{12,}) (\S+) ?(.*)$", printed)]
