"""Show what is connected, as whom, what is captured and shared here, and what was learned this week."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from muniment_client import ClientError, Connection, profile
from muniment_client.harnesses.enrolment import whoami
from muniment_client.hooks.recall import CHARACTERS_PER_TOKEN
from muniment_client.hooks.session import characters_added
from muniment_client.hooks.spool import Spool
from muniment_client.project import identify, opts_out, project_of
from muniment_client.sharing import project_state, what_is_shared
from muniment_client.terminal import LEARNED, WEEK, counted, days_ago, json_option, show


def configure(parser: argparse.ArgumentParser) -> None:
    json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    saved = profile.required()
    failure = Path(profile.state_path("last-failure"))
    status: dict[str, Any] = {
        "gateway": saved["url"],
        "harnesses": list(saved["harnesses"]),
        "project": project_of(Path.cwd()),
        "capture": saved["capture"] and not opts_out(Path.cwd()),
        "rule_checks": saved["rule_checks"],
        "prompt_recall": saved["prompt_recall"],
        "mirrors": saved["mirrors"],
        "waiting_batches": len(Spool(saved["url"]).waiting()),
        "last_hook_failure": failure.read_text() if failure.exists() else None,
        "tokens_added_this_week": characters_added(time.time() - WEEK * 86_400) // CHARACTERS_PER_TOKEN,
    }
    try:
        status["owner"] = whoami(saved["url"], saved["token"])["owner"]
        status["principals"] = sorted(
            whoami(saved["url"], token)["principal_id"] for token in {saved["token"], *saved["harnesses"].values()}
        )
        with Connection(saved["url"], saved["token"], timeout=10).in_project(*identify(Path.cwd())) as connection:
            status["learned_this_week"] = _learned(connection, status["owner"])
            status["shared"] = project_state(connection)
    except ClientError as error:
        status["error"] = str(error)
    show(status, arguments.json, _lines)
    return int("error" in status)


def _learned(connection: Connection, owner: str) -> dict[str, int]:
    """In this project, from the owner's own agents."""
    narrower = {"user_id": owner, "time_from": days_ago(WEEK), "limit": 1}
    return {kind: connection.call("list_memories", kind=kind, **narrower)["total"] for kind in LEARNED}


def _lines(status: dict[str, Any]) -> Iterator[str]:
    yield from (f"{name.replace('_', ' ')}: {_in_words(value)}" for name, value in status.items() if name != "shared")
    if "shared" in status:
        yield from what_is_shared(status["shared"])


def _in_words(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case None | []:
            return "none"
        case dict():
            return ", ".join(counted(count, kind) for kind, count in value.items())
        case list():
            return ", ".join(value)
    return str(value)
