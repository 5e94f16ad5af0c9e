"""One conversation, as a hook's input describes it, and what earlier hooks noted about it."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress

from muniment_client.files import remove, text_of, write_text, write_whole
from muniment_client.harnesses import Harness
from muniment_client.profile import state_dir, state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KEPT_SECONDS = 30 * 86_400
_PLAIN = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-"


class Session:
    def __init__(self, harness: Harness, given: dict[str, Any]) -> None:
        name = given.get("conversation_id") or given.get("session_id") or given.get("sessionId")
        if not name:
            raise ValueError("the input names no session")
        if not (isinstance(name, str) and len(name) <= 128 and set(name) <= {*_PLAIN, *"_.:"}):
            raise ValueError("the session id is not a plain name")
        self.harness, self.id = harness, name
        # The one that it works in, then any others in its workspace.
        folders = filter(None, (given.get("cwd"), *(given.get("workspace_roots") or ())))
        self.folders: list[str] = [*map(os.path.normpath, folders)] or [os.curdir]
        self.folder = self.folders[0]
        transcript = given.get("transcript_path")
        self.transcript: str | None = os.path.normpath(os.path.expanduser(transcript)) if transcript else None
        # It has a context of its own, so what it was told is noted apart.
        self.subagent = "".join(each if each in _PLAIN else "_" for each in (given.get("agent_id") or "")[:64])

    def note(self, kind: str) -> str:
        """Each kind has a file of its own, as hooks of different kinds can run at the same time."""
        name = ".".join(filter(None, (f"{self.harness.name}-{self.id}", self.subagent, kind)))
        return os.path.join(state_dir("sessions"), name)

    def offset(self) -> int | None:
        """How much of the transcript has been dealt with, if a hook has seen it before."""
        offset, _, transcript = next(iter(self.noted("offset")), "").partition(" ")
        return int(offset) if transcript == str(self.transcript) else None

    def note_offset(self, offset: int) -> None:
        write_whole(self.note("offset"), f"{offset} {self.transcript}".encode())

    def begin(self, source: str | None) -> None:
        """What a resumed session holds from before the hooks knew it may have been said with capture off."""
        _drop_old_notes()
        if self.transcript and self.offset() is None:
            is_old = source in ("resume", "fork") and os.path.isfile(self.transcript)
            self.note_offset(os.path.getsize(self.transcript) if is_old else 0)
        if source != "resume":  # after a compaction or a clear, the agent no longer has what it was told
            for kind in ("introduced", "shown", "rules", "files"):
                remove(self.note(kind))

    def noted(self, kind: str) -> list[str]:
        return text_of(self.note(kind)).splitlines()

    def add_notes(self, kind: str, lines: Iterable[str]) -> None:
        write_text(self.note(kind), "".join(f"{line}\n" for line in lines), "a")

    def count_added(self, text: str) -> None:
        if text:
            self.add_notes("added", [f"{time.time():.0f} {len(text)}"])


def characters_added(since: float) -> int:
    """By all hooks, to their agents' context."""
    lines = (line for note in _notes() if note.name.endswith(".added") for line in text_of(note).splitlines())
    counts = (re.fullmatch(r"(\d+) (\d+)", line) for line in lines)
    return sum(int(count[2]) for count in counts if count and int(count[1]) >= since)


def _notes() -> list[os.DirEntry[str]]:
    folder = state_path("sessions")
    return list(os.scandir(folder)) if os.path.isdir(folder) else []


def _drop_old_notes() -> None:
    for note in _notes():
        with suppress(FileNotFoundError):  # another session's hook has removed it
            if note.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(note)
