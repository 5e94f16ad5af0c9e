"""The memories that a hook adds to the agent's context."""

from __future__ import annotations

import os
import re

from muniment_client import ClientError, profile
from muniment_client.harnesses.loading import loaded_tags
from muniment_client.histories.markup import public
from muniment_client.histories.notices import typed
from muniment_client.histories.tools import kind_of, paths_in
from muniment_client.hooks.asking import QUICK_SECONDS, ask, both_ends, is_paused
from muniment_client.hooks.session import Session
from muniment_client.project import repository_of
from muniment_client.repository.head import commit_of, relative_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

START_TOKENS, START_SECONDS, FILE_TOKENS = 1000, 2.0, 200
PROMPT_TOKENS = {"on": 500, "low": 200, "off": 0}
GIT_SECONDS = 0.3
CHARACTERS_PER_TOKEN = 4
_QUERY_CHARACTERS = 19_000
_START_FACTS = 25  # more than fit, so that the budget decides
_EXCLUDED = 1000  # the most that build_context takes
_FILES_AT_ONCE, _FORMER_PATHS = 3, 8
_STORE_IT = (
    "<muniment-memory>If this prompt holds an instruction or a correction that should outlast the task, store it with "
    "add_memory, in your own words.</muniment-memory>"
)
_READERS = r"(?:^|[;&|(]\s*)(?:cat|sed|head|tail|nl|less|bat|awk)\s([^;&|>\n]*)"


def at_start(session: Session) -> str:
    return _introduced(session, _recalled(session, START_SECONDS, START_TOKENS, limit=_START_FACTS), always=True)


def for_subagent(session: Session) -> str:
    return "" if is_paused() else _recalled(session, START_SECONDS, START_TOKENS, rules_only=True)


def on_prompt(session: Session, prompt: str) -> str:
    """A subagent's prompt is another agent's message."""
    query = "" if session.subagent else public(typed(prompt)).strip()
    if not query or not (tokens := _prompt_tokens()) or is_paused():
        return ""
    return _introduced(session, _recalled(session, QUICK_SECONDS, tokens, query=both_ends(query, _QUERY_CHARACTERS)))


def on_files(session: Session, tool: str, arguments: dict[str, Any]) -> str:
    """What was learned about a file that the agent has just read or edited for the first time."""
    if not (root := repository_of(session.folder)) or is_paused():
        return ""
    named = (relative_to(root, os.path.join(session.folder, path)) for path in _paths(session.folder, tool, arguments))
    met = session.noted("files")
    new = [path for path in dict.fromkeys(named) if path and path not in met and path.isprintable() and len(path) < 256]
    if not new:
        return ""
    from muniment_client.repository.moves import Moves

    session.add_notes("files", new := new[:_FILES_AT_ONCE])
    moves = Moves(root, GIT_SECONDS)
    former = {path: [old for old in moves.former_paths(path) if old.isprintable()][:_FORMER_PATHS] for path in new}
    blocks = (_recalled(session, QUICK_SECONDS, FILE_TOKENS, files=[path, *former[path]]) for path in new)
    return "\n".join(filter(None, blocks))


def _paths(folder: str, tool: str, arguments: dict[str, Any]) -> list[str]:
    """Codex has no tool for reading, and uses the shell."""
    if kind_of(tool) != "shell":
        return paths_in(arguments) if kind_of(tool) in ("read", "edit") else []
    words = " ".join(re.findall(_READERS, str(arguments.get("command"))[:2000])).split()
    paths = (word.strip("'\"") for word in words)
    return [path for path in paths if os.path.isfile(os.path.join(folder, path))]


def _prompt_tokens() -> int:
    saved = profile.saved()
    level = os.environ.get("MUNIMENT_PROMPT_RECALL") or (saved and saved["prompt_recall"]) or "on"
    if level not in PROMPT_TOKENS:
        raise ClientError(f"MUNIMENT_PROMPT_RECALL must be one of {', '.join(PROMPT_TOKENS)}.")
    return PROMPT_TOKENS[level]


def _recalled(session: Session, seconds: float, tokens: int, **arguments: Any) -> str:
    shown, root = session.noted("shown")[-_EXCLUDED:], repository_of(session.folder)
    arguments["exclude_tags"] = loaded_tags(session.harness, root)
    reply = ask(session, "build_context", seconds, session_id=session.id, exclude=shown, max_tokens=tokens, **arguments)
    text, dropped = reply["text"], ""
    if text and root and commit_of(root):
        from muniment_client.hooks.staleness import checked

        text, dropped = checked(text, root, GIT_SECONDS, tokens * CHARACTERS_PER_TOKEN)
    session.add_notes("shown", [key for key in reply["memory_ids"] if f"id {key[:8]})" not in dropped])
    return f"{text}\n{_STORE_IT}".lstrip() if reply.get("may_last") else str(text)


def _introduced(session: Session, text: str, *, always: bool = False) -> str:
    if not (text or always) or os.path.exists(session.note("introduced")):
        return text
    session.add_notes("introduced", ())
    return (
        f"{text}\n<muniment-memory>\nYour session_id for Muniment's tools is {session.id}\n</muniment-memory>".lstrip()
    )
