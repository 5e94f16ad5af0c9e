"""Captured turns and notes, on disk until the appliance has them. Sending twice is harmless, so there is no lock."""

import contextlib
import hashlib
import json
import os
import time
from pathlib import Path

from muniment_client import ClientError, Connection, Refused, profile
from muniment_client.files import write_whole
from muniment_client.histories.sending import send_turns
from muniment_client.histories.turns import Turn
from muniment_client.project import Project

MAX_BYTES = 64 << 20
_TURNS_IN_A_FILE = 50
_AS_A_NOTE = {"group_id": "private", "tier": "episodic", "tags": ["command-fix"]}


class Spool:
    """Each address has its own, so that connecting to another appliance does not hand it these turns."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.folder = Path(profile.state_path("waiting", hashlib.sha256(url.encode()).hexdigest()[:12]))

    def waiting(self) -> list[Path]:
        return sorted(self.folder.glob("*.json"))

    def add(self, harness: str, session_id: str, project: Project, turns: list[Turn], notes: list[str]) -> None:
        about: dict[str, object] = {"harness": harness, "session_id": session_id, "project": project.name}
        about["aliases"] = project.aliases
        starts = range(0, len(turns), _TURNS_IN_A_FILE)
        parts = [about | {"turns": turns[at : at + _TURNS_IN_A_FILE]} for at in starts]
        batches = [json.dumps(part).encode() for part in parts + [about | {"note": note} for note in notes]]
        if sum(map(len, batches)) + self._size() > MAX_BYTES:
            raise ClientError(
                f"At most {MAX_BYTES >> 20} MB of turns can wait in {self.folder}, so the new ones stay in their "
                "transcript. Start the appliance, and send them with `muniment-client import`."
            )
        name = f"{time.time_ns()}-{os.getpid()}"
        for number, batch in enumerate(batches):
            profile.state_dir()
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(self.folder / f"{name}-{number:06}.json", batch)

    def send(self, seconds: float) -> None:
        """Oldest first, for at most this long. One harness's refused token does not hold up the others."""
        deadline = time.monotonic() + seconds
        refusal = None
        for path in self.waiting():
            if (left := deadline - time.monotonic()) <= 0:
                break
            try:
                with contextlib.suppress(FileNotFoundError):  # another hook has sent it
                    self._send(path, left)
            except Refused as error:
                refusal = error
        if refusal:
            raise refusal

    def _send(self, path: Path, seconds: float) -> None:
        batch = json.loads(path.read_bytes())
        token = profile.credentials(batch["harness"])[1]
        try:
            with Connection(self._url, token, timeout=seconds) as opened:
                connection = opened.in_project(batch["project"], batch.get("aliases", ()))
                if "note" in batch:
                    connection.call("add_memory", message=batch["note"], **_AS_A_NOTE)
                else:
                    send_turns(connection, batch["session_id"], batch["turns"])
        except Refused as error:
            if error.blames_the_request:
                path.rename(path.with_suffix(".refused"))
            raise
        path.unlink()

    def _size(self) -> int:
        size = 0
        for path in self.folder.glob("*"):
            with contextlib.suppress(FileNotFoundError):
                size += path.stat().st_size
        return size
