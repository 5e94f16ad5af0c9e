"""A repository's remotes, and the one name that all the addresses of a remote share."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from muniment_client.files import in_home, text_of

_SECTION = re.compile(r'\[\s*([\w.-]+)(?:\s+"([^"]*)")?\s*\]')
_REMOTE = re.compile(r"(?:[a-z][a-z0-9+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/]*@)?([^/:]+):(?!//))([^?#]+)")
_INCLUDE_DEPTH = 3
# Patterns are compiled on first use, so each comes with a word that tells whether it is worth trying.
_SPELLINGS = (
    ("/v3/", r"(?:ssh\.dev\.azure|[^/]+\.visualstudio)\.com/v3/(.+)/([^/]+)", r"dev.azure.com/\1/_git/\2"),
    ("visualstudio", r"([^/.]+)\.visualstudio\.com/(?:defaultcollection/)?(.+)", r"dev.azure.com/\1/\2"),
    ("azure", r"(dev\.azure\.com/[^/]+)/_git/([^/]+)", r"\1/\2/_git/\2"),  # named after its project
    ("ssh.", r"(?:alt)?ssh\.([^/]+\.[^/]+/.+)", r"\1"),
    ("www.", r"www\.([^/]+\.[^/]+/.+)", r"\1"),
    ("/scm/", r"([^/]+)/scm/([^/]+/[^/]+)", r"\1/\2"),  # Bitbucket Data Center over HTTPS
)
_SSH_ON_443 = {"github.com": "ssh", "gitlab.com": "altssh", "bitbucket.org": "altssh"}


def remotes_in(config: str) -> dict[str, str]:
    remotes: dict[str, str] = {}
    for name, url in _settings(config, "remote", "url"):
        remotes.setdefault(name, url)
    return remotes


def normalised(remote: str) -> str | None:
    """As written, without scheme, credentials, port or `.git`. A local path has no such name."""
    if not (found := _REMOTE.match(remote.lower())):
        return None
    return f"{found[1] or found[2]}/{found[3].strip('/').removesuffix('.git')}"


def canonical(remote: str, config: str = "") -> str | None:
    """`host/path` as in the address for HTTPS. `config` is the text of the repository's settings."""
    remote = _expanded(remote, config)
    if not (name := normalised(remote)):
        return None
    if not remote.lower().startswith(("http://", "https://", "git://")):
        host, _, path = name.partition("/")
        name = f"{_behind_alias(host)}/{path}"
    for sign, pattern, usual in _SPELLINGS:
        if sign in name and (found := re.fullmatch(pattern, name)):
            name = found.expand(usual)
    return name


def other_spellings(name: str) -> list[str]:
    """How other clones of a repository with this canonical name may spell it."""
    match name.split("/"):
        case ["dev.azure.com", organisation, project, "_git", repository]:
            return [
                f"ssh.dev.azure.com/v3/{organisation}/{project}/{repository}",
                f"vs-ssh.visualstudio.com/v3/{organisation}/{project}/{repository}",
                f"{organisation}.visualstudio.com/{project}/_git/{repository}",
                f"{organisation}.visualstudio.com/defaultcollection/{project}/_git/{repository}",
            ]
        case [host, *_] if host in _SSH_ON_443:
            return [f"{_SSH_ON_443[host]}.{name}"]
        case [host, project, repository]:
            return [f"{host}/scm/{project}/{repository}"]
    return []


def _expanded(remote: str, config: str) -> str:
    """A shorthand such as `gh:team/shop`, by `url.BASE.insteadOf`. A whole address stays: its BASE may be a mirror."""
    if "." in (normalised(remote) or "").partition("/")[0]:
        return remote
    texts = [config, *(text_of(in_home(name)) for name in (".gitconfig", ".config/git/config"))]
    shorthands = _settings("\n".join(texts), "url", "insteadof")
    fitting = [(base, prefix) for base, prefix in shorthands if remote.startswith(prefix)]
    base, prefix = max(fitting, key=lambda pair: len(pair[1]), default=("", ""))
    return base + remote.removeprefix(prefix)


def _behind_alias(host: str) -> str:
    """Its `HostName` in SSH's settings, unless that is only another way to a server that `host` names well."""
    real = next(_host_names(host, in_home(".ssh/config"), _INCLUDE_DEPTH), host).replace("%h", host)
    is_domain = "." in real and real.rpartition(".")[2].isalpha()
    is_sibling = real not in host and real.split(".")[-2:] == host.split(".")[-2:]
    is_forge = real.endswith((*_SSH_ON_443, "dev.azure.com"))
    return real if "." not in host or is_forge or (is_domain and not is_sibling) else host


def _host_names(host: str, config: str, depth: int) -> Iterator[str]:
    applies = True
    for line in text_of(config).splitlines():
        keyword, *values = line.partition("#")[0].replace("=", " ", 1).replace('"', "").split() or [""]
        match keyword.lower():
            case "host":
                fitting = [each for each in values if _fits(host, each.lower().removeprefix("!"))]
                applies = bool(fitting) and not any(each.startswith("!") for each in fitting)
            case "match":
                applies = False
            case "hostname" if applies and values:
                yield values[0].lower()
            case "include" if applies and depth:
                from glob import escape, glob

                for value in values:
                    folder, pattern = (in_home(), value[2:]) if value.startswith("~/") else (in_home(".ssh"), value)
                    for included in sorted(glob(os.path.join(escape(folder), pattern))):
                        yield from _host_names(host, included, depth - 1)


def _fits(host: str, pattern: str) -> bool:
    """Most patterns are plain names, and compiling one for each would cost a hook more than all the rest."""
    return fnmatchcase(host, pattern) if "*" in pattern or "?" in pattern else host == pattern


def _settings(config: str, section: str, key: str) -> Iterator[tuple[str, str]]:
    """The subsection and the value of each `section.SUBSECTION.key` in the text of git's settings."""
    subsection = None
    for line in map(str.strip, config.splitlines()):
        name, _, value = line.partition("=")
        if header := _SECTION.match(line):
            subsection = header[2] if header[1].lower() == section else None
        elif subsection and name.strip().lower() == key:
            yield subsection, value.strip().strip('"')
