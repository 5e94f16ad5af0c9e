"""One question to the appliance, from a hook that an agent is waiting for."""

from __future__ import annotations

import os
import time

from muniment_client import ClientError, Connection, profile
from muniment_client.errors import Silent
from muniment_client.files import remove, text_of, write_text
from muniment_client.hooks.session import Session
from muniment_client.project import identify
from muniment_client.repository.head import branch_of
from muniment_client.wire import Wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

QUICK_SECONDS = 0.7
# After a time-out the next prompts and commands do not ask, or each would wait for the same silent host.
PAUSE_SECONDS = 30
PROBE_SECONDS = 0.1


def ask(session: Session, operation: str, seconds: float, /, **arguments: Any) -> dict[str, Any]:
    url, token = profile.credentials(session.harness.name)
    project, branch = identify(session.folder), branch_of(session.folder)
    try:
        with Connection(url, token, timeout=seconds) as connection:
            return connection.in_project(project.name, project.aliases, branch).call(operation, **arguments)
    except Silent:
        write_text(os.path.join(profile.state_dir(), "silent"), url)
        raise


def is_paused() -> bool:
    """After a time-out, until the appliance answers a probe at once. It may only have been busy for a moment."""
    silence = profile.state_path("silent")
    try:
        if not 0 <= time.time() - os.path.getmtime(silence) < PAUSE_SECONDS:
            return False
    except FileNotFoundError:
        return False
    if not (url := text_of(silence)):  # another hook is writing it
        return True
    try:
        with Wire(url, PROBE_SECONDS) as wire:
            wire.exchange("POST", "/health", {})  # any status will do
    except ClientError:
        return True
    remove(silence)
    return False


def both_ends(text: str, characters: int) -> str:
    """Around a long paste, what matters comes first or last."""
    return text if len(text) <= characters else f"{text[: characters // 2]}\n{text[-characters // 2 :]}"
