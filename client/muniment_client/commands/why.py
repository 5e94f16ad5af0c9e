"""Show the requests and reasons behind a file or one of its lines, by way of git's history."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from muniment_client import ClientError
from muniment_client.project import repository_of
from muniment_client.repository.git import Git, OutOfTime
from muniment_client.repository.head import relative_to
from muniment_client.repository.history import UNCOMMITTED, commits_of_file, commits_of_line
from muniment_client.repository.moves import Moves
from muniment_client.terminal import SHORT_ID, connection_in, counted, json_option, printable, show, wrapped

GIT_SECONDS = 60
_LONGEST, _MOST_PATHS = 256, 64  # that explain_file takes
_GUESSES = {"time": "a guess: it edited the file shortly before", "file": "it edited the file"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("place", metavar="PATH[:LINE]")
    json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    root, path, line = _located(arguments.place)
    git = Git(root, GIT_SECONDS)
    try:
        commits = commits_of_file(git, path) if line is None else commits_of_line(git, path, line)
    except OutOfTime:
        raise ClientError(f"git took more than {GIT_SECONDS} seconds to read the history of {path}.") from None
    if not commits and not (root / path).exists():
        raise ClientError(f"There is no file {path}, and git has never had one. Check the path.")
    files = [path, *Moves(root, GIT_SECONDS).former_paths(path)][:_MOST_PATHS]
    log = [printable(" ".join(commit))[:_LONGEST] for commit in commits]
    with connection_in(root) as connection:
        reply = connection.call("explain_file", files=files, commits=log)
    history = {"path": path, "line": line, "commits": [commit._asdict() for commit in commits]}
    show(history | reply, arguments.json, _in_words)
    return 0


def _located(place: str) -> tuple[Path, str, int | None]:
    numbered = None if Path(place).exists() else re.fullmatch(r"(.+):([0-9]{1,9})", place)
    file = Path(numbered[1] if numbered else place).resolve()
    if file.is_dir():
        raise ClientError(f"{file} is a folder. Name a file in it.")
    root = repository_of(file.parent)
    if not root or not (path := relative_to(root, file)):
        raise ClientError(f"{file} is not in a git repository.")
    return Path(root), path, int(numbered[2]) if numbered else None


def _in_words(reply: dict[str, Any]) -> Iterator[str]:
    commits = {commit["id"]: commit for commit in reply["commits"]}
    if not reply["episodes"]:
        yield f"No session that you can read has edited {reply['path']}."
        return
    if commits and reply["episodes"][0]["match"] == "file":
        yield "No session is known to be behind its commits. These edited the file at other times."
    headed = set()
    for episode in reply["episodes"]:
        if (commit := commits.get(episode.get("commit"))) and commit["id"] not in headed:
            headed.add(commit["id"])
            when = "" if commit["id"] == UNCOMMITTED else f"{commit['id'][:SHORT_ID]}  {commit['authored_at'][:10]}  "
            yield when + commit["subject"]
        yield from _episode_lines(episode)
        yield ""
    if headed and (others := len(commits) - len(headed)):
        yield f"Not shown: {counted(others, 'other commit')}."


def _episode_lines(episode: dict[str, Any]) -> Iterator[str]:
    name = f"episode {episode['episode_id'][:SHORT_ID]}" if "episode_id" in episode else "shared lessons"
    guess = f" ({_GUESSES[episode['match']]})" if episode["match"] in _GUESSES else ""
    yield f"  {episode['owner']}, {episode['date']}, {name}{guess}"
    for part in episode.get("summary", "").splitlines():
        if not part.startswith(("Open: ", "Files: ", "Commit: ", "Tests: ")):
            yield from wrapped(part)
    for reason in episode["reasons"]:
        yield from wrapped(f"{reason['content'].removeprefix('- ')} ({reason['id'][:SHORT_ID]})", "    - ")
