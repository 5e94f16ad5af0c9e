"""Handle one event of a harness, given as JSON on standard input. `connect` registers this."""

from __future__ import annotations

import json
import sys

from muniment_client import ClientError, profile
from muniment_client.harnesses import HARNESSES, Harness
from muniment_client.histories.tools import kind_of
from muniment_client.hooks import recall, rules
from muniment_client.hooks.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from typing import Any

_MERGES_SECONDS = 0.7


def configure(parser: argparse.ArgumentParser) -> None:
    # Nothing here can make argparse exit with 2, which a harness takes as an order to block the prompt.
    parser.add_argument("harness", nargs="?", help=", ".join(HARNESSES))
    parser.add_argument("event", nargs="?", help="the harness's name for it; by default, the input's hook_event_name")


def run(arguments: argparse.Namespace) -> int:
    handle(arguments.harness, arguments.event)
    return 0


def handle(harness: str | None, event: str | None) -> None:
    output, in_cursor = None, harness == "cursor"
    try:
        if harness not in HARNESSES:
            raise ClientError(f"Name a harness: {', '.join(HARNESSES)}.")
        given = json.loads(sys.stdin.buffer.read())
        if "cursor_version" in given and not in_cursor:
            in_cursor = True  # it runs Claude Code's hooks as well as its own
        else:
            output = _handled(HARNESSES[harness], event or given["hook_event_name"], given)
    except Exception as error:  # whatever went wrong, the agent carries on
        cause = str(error) if isinstance(error, ClientError) else f"{type(error).__name__}: {error}"
        print(f"muniment-client: {cause}", file=sys.stderr)
        profile.note_failure(str(harness), cause)
    if output or in_cursor:  # Cursor can take an empty output for invalid JSON, and then blocks the command
        print(json.dumps(output or {}))


def _handled(harness: Harness, event: str, given: dict[str, Any]) -> dict[str, Any] | None:
    if event not in harness.events:
        raise ClientError(f"`{event}` is not handled for {harness.title}. These are: {', '.join(harness.events)}.")
    session = Session(harness, given)
    match harness.events[event]:
        case "start":
            session.begin(given.get("source"))
            from muniment_client.hooks.branches import report_merges

            report_merges(session, _MERGES_SECONDS)
            return _context(session, event, recall.at_start(session))
        case "subagent":
            return _context(session, event, recall.for_subagent(session))
        case "prompt":
            recalled = recall.on_prompt(session, given["prompt"])
            return _context(session, event, f"{rules.take_reminder(session)}\n{recalled}".strip())
        case "command":
            return _hold(session, event, rules.before_command(session, _command(given)))
        case "file":
            return _context(session, event, recall.on_files(session, given.get("tool_name", ""), _tool_input(given)))
        case "capture" | "end":
            from muniment_client.hooks.capture import capture  # a prompt has no time for what this imports

            capture(session, given.get("last_assistant_message") or given.get("prompt_response") or "")
            return None


def _command(given: dict[str, Any]) -> str:
    """Empty for any other tool: VS Code runs Claude Code's hooks, and ignores their matchers."""
    if kind_of(given.get("tool_name", "shell")) != "shell":
        return ""
    return str(given.get("command") or _tool_input(given).get("command") or "")


def _tool_input(given: dict[str, Any]) -> dict[str, Any]:
    arguments = given.get("tool_input")
    return arguments if isinstance(arguments, dict) else {}


def _context(session: Session, event: str, text: str) -> dict[str, Any] | None:
    if text:
        session.count_added(text)
    if event == "beforeSubmitPrompt":
        return {"continue": True, "additional_context": text} if text else {"continue": True}
    if not text:
        return None
    if session.harness.dialect == "cursor":
        return {"additional_context": text}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _hold(session: Session, event: str, reason: str) -> dict[str, Any] | None:
    """Without a reason it says nothing, as "allow" would skip the harness's own question to the user."""
    if not reason:
        return None
    session.count_added(reason)
    if session.harness.dialect == "cursor":
        return {"permission": "deny", "agent_message": reason, "user_message": reason}
    if session.harness.dialect == "gemini":
        return {"decision": "deny", "reason": reason}
    decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event, **decision}}
