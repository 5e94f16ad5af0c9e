"""Where a checkout stands. Read from git's files, as a prompt's hook has no time to run git."""

import os
from contextlib import suppress
from functools import lru_cache
from os.path import join

from muniment_client.files import StrPath, text_of
from muniment_client.project import git_folders, repository_of

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


def branch_of(folder: StrPath) -> str | None:
    """The branch that is checked out. None on the default branch, whose memories hold everywhere."""
    if not (root := repository_of(folder)):
        return None
    own = git_folders(root)[0]
    names = (_read(own, name) for name in ("rebase-merge/head-name", "rebase-apply/head-name", "HEAD"))
    branch = next(filter(None, names), "").partition("refs/heads/")[2]
    is_named = branch.isprintable() and branch not in ("", ".invalid")  # as HEAD is when git keeps refs in a table
    return branch[-256:] if is_named and branch != default_branch(root) else None


def unless_default(branch: str, folder: str | None) -> str | None:
    """For a branch that a transcript names, in a folder that may be gone."""
    return None if branch in ("HEAD", *_defaults_in(folder)) else branch


def default_branch(root: StrPath) -> str | None:
    """The remote's default, or else the first of the usual names that exists. With neither, the first branch."""
    own, common = git_folders(root)
    if named := _read(common, "refs/remotes/origin/HEAD").partition("refs/remotes/origin/")[2]:
        return named
    for name in _USUAL_DEFAULTS:
        if commit_of(root, f"refs/heads/{name}") or commit_of(root, f"refs/remotes/origin/{name}"):
            return name
    first = _read(common, "logs/HEAD").partition("checkout: moving from ")[2].partition(" ")[0]
    return first or _read(own, "HEAD").partition("refs/heads/")[2] or None


def commit_of(root: StrPath, ref: str = "HEAD") -> str | None:
    own, common = git_folders(root)
    value = _read(own if ref == "HEAD" else common, ref)
    if value.startswith("ref: ") and ref == "HEAD":
        return commit_of(root, value.removeprefix("ref: "))
    before, found, _ = ("", "", "") if value else f"{_read(common, 'packed-refs')}\n".partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else value or None


def created_at(root: StrPath, branch: str) -> int | None:
    """When this checkout began the branch, in Unix seconds. None if that is unknown, or it was begun elsewhere."""
    entry, _, what = _read(git_folders(root)[1], "logs/refs/heads", branch).partition("\n")[0].partition("\t")
    is_new = what.startswith("branch: Created from") and not what.endswith(f"/{branch}")
    return int(entry.split()[-2]) if is_new else None


def relative_to(root: StrPath, path: StrPath) -> str | None:
    """None for a path outside the root."""
    with suppress(OSError, ValueError):
        inside = join(os.path.abspath(root), "")
        for form in (os.path.abspath, os.path.realpath):
            if (whole := form(path)).startswith(inside) and whole != inside:
                return whole.removeprefix(inside)
    return None


@lru_cache(64)
def _defaults_in(folder: str | None) -> tuple[str, ...]:
    with suppress(OSError, ValueError):
        if folder and (root := repository_of(folder)) and (name := default_branch(root)):
            return (name,)
    return _USUAL_DEFAULTS


def _read(*names: str) -> str:
    return text_of(join(*names)).strip()
