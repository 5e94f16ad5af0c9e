"""Reminds an agent of a stored rule that its command or its last reply seems to go against."""

import json
import re

from muniment_client import profile
from muniment_client.files import remove, text_of, write_text
from muniment_client.hooks.asking import QUICK_SECONDS, ask, both_ends, is_paused
from muniment_client.hooks.session import Session

_CHECKED_CHARACTERS = 4000
_MOST_RULES = 3
_RULE_CHARACTERS = 600
# The words of a commit message or a pull request are not what the command does.
_MESSAGE = r"""\s(?:-a?m|--message|--title|--body)[ =](?:"\$\(cat <<.*?(?:\n\)"|\Z)|"[^"]*"|'[^']*')"""
_HELD = (
    "This command was not run, as it seems to go against a stored rule. Keep to the rule. If it does not apply here, "
    "or the user has asked for this, run the same command again: this check will let it pass."
)
_REMINDED = "Your last reply seems to go against a stored rule. If it does, say so and keep to the rule."


def before_command(session: Session, command: str) -> str:
    """Why the command is held. Harnesses deliver mere advice only with the command's output, which is too late."""
    return _reminder(session, re.sub(_MESSAGE, "", command, flags=re.DOTALL), _HELD, "command")


def after_reply(session: Session, reply: str) -> None:
    """Asked now and told with the next prompt, which has time for only one request."""
    if reminder := _reminder(session, reply, _REMINDED, "reply"):
        write_text(session.note("reminder"), reminder)


def take_reminder(session: Session) -> str:
    note = session.note("reminder")
    reminder = text_of(note)
    remove(note)
    return reminder


def _reminder(session: Session, text: str, advice: str, occasion: str) -> str:
    """Of each rule only once, so that a wrong rule or a wrong match costs one step and stops nobody."""
    saved = profile.saved()
    if not text.strip() or (saved and not saved["rule_checks"]) or is_paused():
        return ""
    found = ask(session, "check_rules", QUICK_SECONDS, text=both_ends(text, _CHECKED_CHARACTERS))["violations"]
    told = session.noted("rules")
    new = {mark: each["rule"] for each in found if (mark := f"{occasion}:{each['rule_id']}") not in told}
    if not new:
        return ""
    session.add_notes("rules", new)
    lines = [f"- {_quoted(rule)}" for rule in list(new.values())[:_MOST_RULES]]
    return "\n".join(["<muniment-memory>", advice, "Quoted from shared memory:", *lines, "</muniment-memory>"])


def _quoted(rule: str) -> str:
    """As a JSON string that can neither start a line of its own nor close the block."""
    return json.dumps(rule[:_RULE_CHARACTERS], ensure_ascii=False).replace("<", "\\u003c")
