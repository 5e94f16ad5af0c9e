"""Which project a folder belongs to. Read from git's files, as a hook has no time to run git."""

from __future__ import annotations

import os
from collections import namedtuple
from os.path import basename, dirname, join, realpath

from muniment_client import profile
from muniment_client.files import StrPath, checksum, in_home, text_of
from muniment_client.remotes import canonical, normalised, other_spellings, remotes_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import PurePath

NO_CAPTURE = ".muniment-no-capture"
NO_PROJECT = "*"


class Project(namedtuple("Project", ["name", "aliases"], defaults=[()])):
    name: str
    aliases: tuple[str, ...]  # the other names under which it may have memories

    @property
    def is_plain_folder(self) -> bool:
        return NO_PROJECT in self.aliases


def project_of(folder: StrPath) -> str:
    return identify(folder).name


def identify(folder: StrPath) -> Project:
    """The git remote as `host/path`, which is the same in every clone and fork, over SSH or HTTPS.

    A name given with `connect --project-name` takes its place. Without a remote, the name follows from the path.
    """
    root = repository_of(folder)
    named = saved["projects"] if (saved := profile.saved()) else {}
    for place in _upwards(folder):
        if place in named:
            return Project(named[place])
        if place == root:
            break
    return (root and _repository(root)) or plain_folder(realpath(folder))


def plain_folder(folder: str | PurePath) -> Project:
    """A folder outside any repository is a project too, as with none its rules would bind in all the others."""
    return Project(_local_name(folder), (NO_PROJECT,))


def repository_of(folder: StrPath) -> str | None:
    return next((place for place in _upwards(folder) if os.path.exists(join(place, ".git"))), None)


def git_folders(root: StrPath) -> tuple[str, str]:
    """Where git keeps a checkout's own state, and what all the worktrees of its repository share."""
    own = join(root, ".git")
    if pointer := text_of(own):  # a worktree or a submodule
        own = join(root, pointer.removeprefix("gitdir:").strip())
    common = text_of(join(own, "commondir")).strip()
    return own, join(own, common) if common else own


def opts_out(folder: StrPath) -> bool:
    return any(os.path.exists(join(place, NO_CAPTURE)) for place in _upwards(folder))


def _upwards(folder: StrPath) -> list[str]:
    places = [realpath(folder)]
    while (parent := dirname(places[-1])) != places[-1]:
        places.append(parent)
    return places


def _repository(root: str) -> Project | None:
    """None for a home without a remote, which is a repository only for its dotfiles."""
    own, common = git_folders(root)
    config = text_of(join(common, "config"))
    remotes = remotes_in(config)
    origin = remotes.get("origin") or next(iter(remotes.values()), "")
    urls = list(filter(None, (remotes.get("upstream"), origin)))
    names = list(filter(None, (canonical(url, config) for url in urls)))
    names += [spelling for name in names for spelling in other_spellings(name)]
    names += filter(None, map(normalised, urls))
    if normalised(origin):
        names.append(_local_name(root if own == common else _without_git_folder(common)))  # before it had one
    else:
        main = root if own == common else dirname(realpath(common))
        if not names and main == realpath(in_home()):
            return None
        source = join(main, origin.removeprefix("file://")) if origin else root if own == common else common
        names += [_local_name(_without_git_folder(source)), f"local/{_printable(basename(main))}"]
    first, *aliases = dict.fromkeys(names)
    return Project(first, tuple(alias for alias in aliases if alias.isprintable() and len(alias) <= 256))


def _without_git_folder(repository: str) -> str:
    repository = realpath(repository)
    return dirname(repository) if basename(repository) == ".git" else repository


def _local_name(folder: str | PurePath) -> str:
    """The checksum of the path tells apart folders of one name, and does not show teammates the path."""
    name = basename(folder) if isinstance(folder, str) else folder.name  # which may be of another system
    return f"local/{_printable(name)}-{checksum(folder)}"


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:200].strip()
