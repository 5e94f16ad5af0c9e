"""What became of the files that a repository once had: where each has moved to, or that it is gone."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from os.path import basename

from muniment_client.files import StrPath, checksum
from muniment_client.repository.git import Git, OutOfTime
from muniment_client.repository.head import commit_of
from muniment_client.repository.notes import note, noted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GONE = ""
MOST_KEPT = 3000
_CHANGES = ("--find-renames", "--diff-filter=RD", "--name-status", "-z", "--no-ext-diff")


class Moves:
    """Git's history is read once for each new HEAD, and then only what is new."""

    def __init__(self, root: StrPath, seconds: float) -> None:
        self.root, self._git, self._head = root, Git(root, seconds), commit_of(root)

    def fate(self, path: str) -> str | None:
        """The file's present path, or `GONE`. None if it is in its place, or git has never had it."""
        if not self._head or self._exists(path):
            return None
        moves: dict[str, str] = self._committed["moves"]
        if "/" in path and (inner := next((old for old in moves if old.startswith(f"{path}/")), None)):
            return self._fate_of_folder(path, inner)
        path = str(self._committed["ends"].get(path, path))
        seen = {path}
        while not self._exists(path):
            following = moves.get(path)
            if following is None and self._is_in_head(path):
                following = self._uncommitted.get(path)
            if following is None and len(seen) == 1:
                return None
            if not following or following in seen:
                return GONE
            seen.add(path := following)
        return path

    def _fate_of_folder(self, folder: str, inner: str) -> str:
        """By a file that was in it."""
        now, rest = self.fate(inner) or GONE, inner.removeprefix(folder)
        return now.removesuffix(rest) if now.endswith(rest) else GONE

    def former_paths(self, path: str) -> list[str]:
        paths, moves = [path], dict(self._committed["moves"]) if self._head else {}
        if self._head and not self._is_in_head(path):
            with suppress(OutOfTime):
                moves |= _parsed(self._git("diff", "--cached", *_CHANGES, "--"))
        for later in paths:
            paths += [old for old, new in moves.items() if new == later and old not in paths]
        return [old for old in paths[1:] if not self._exists(old)]

    def refresh(self) -> None:
        """For a hook that has more time than a prompt's."""
        if self._head:
            _ = self._committed

    def _exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def _is_in_head(self, path: str) -> bool:
        """Asking git is slow, and a move that is not committed yet starts at such a path and ends at another kind."""
        return checksum(path) in self._committed["tracked"]

    @cached_property
    def _committed(self) -> dict[str, Any]:
        """`moves` by former path. `ends`: those paths, by endings that name no other file.

        `tracked`: the checksums of HEAD's paths, as one text, which is the quickest to load.
        """
        known = noted(self.root, "moves") or {"head": None, "moves": {}}
        if known["head"] == self._head:
            return known
        since = [f"^{known['head']}"] if known["head"] else []
        tracked = ""
        try:
            tracked = self._git("ls-tree", "-r", "-z", "--name-only", "HEAD")
            printed = self._git("log", "--format=", "--ignore-missing", *_CHANGES, "HEAD", *since, "--")
        except OutOfTime as error:
            printed = error.printed  # the latest come first
        moves = _parsed(printed)
        moves = dict(list((moves | known["moves"] | moves).items())[:MOST_KEPT])
        ends = _unique_endings(list(moves), tracked.split("\0")) if tracked else {}
        checksums = " ".join(map(checksum, tracked.split("\0")))
        known = {"head": self._head, "moves": moves, "ends": ends, "tracked": checksums}
        note(self.root, "moves", **known)
        return known

    @cached_property
    def _uncommitted(self) -> dict[str, str]:
        """Git sees a move only once it is staged. Until then, a new file of the same name stands for it."""
        with suppress(OutOfTime):
            moves = _parsed(self._git("diff", *_CHANGES, "HEAD", "--"))
            new = self._git("ls-files", "-z", "--others", "--exclude-standard").split("\0") if moves else []
            by_name = {basename(path): path for path in new if path}
            return {old: to or by_name.get(basename(old), GONE) for old, to in moves.items()}
        return {}


def _parsed(printed: str) -> dict[str, str]:
    """The first word on each path counts."""
    moves: dict[str, str] = {}
    fields = iter(printed.split("\0")[:-1])
    for status in fields:
        old, new = next(fields, None), next(fields, None) if status.strip().startswith("R") else GONE
        if old and new is not None:
            moves.setdefault(old, new)
    return moves


def _unique_endings(former: list[str], tracked: list[str]) -> dict[str, str]:
    names = {path.rpartition("/")[2] for path in former}
    taken = {end for path in tracked if path.rpartition("/")[2] in names for end in _endings(path)}
    found: dict[str, list[str]] = {}
    for path in former:
        for end in _endings(path)[1:]:
            found.setdefault(end, []).append(path)
    return {end: paths[0] for end, paths in found.items() if len(paths) == 1 and end not in taken}


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
