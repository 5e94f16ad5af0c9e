"""What goes into which of a harness's files.

Every harness gets the stdio relay rather than the address. So its files hold no token, and one entry serves all
repositories, because the relay takes the project from the folder that it is started in.
"""

import shlex
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from muniment_client.edits.journal import Plan, recorded
from muniment_client.edits.kinds import BEGIN, SERVER, Block, Hooks, JsonServer, TomlServer, Whole
from muniment_client.harnesses import HARNESSES, Harness
from muniment_client.harnesses.instructions import AGENTS_BLOCK, SKILL

if TYPE_CHECKING:
    from muniment_client.harnesses import Moment

# A hook gives up well before this. It is for what a hook cannot cut short, such as a name look-up.
_TIMEOUT_SECONDS: "dict[Moment, int]" = {
    "start": 5,
    "subagent": 5,
    "prompt": 3,
    "command": 3,
    "file": 5,
    "capture": 30,
    "end": 3,
}


def installed() -> list[Harness]:
    return [each for each in HARNESSES.values() if each.path(each.folder).is_dir() or shutil.which(each.program)]


def registration(harness: Harness, program: str, url: str) -> Plan:
    server = {**harness.server_options, "command": program, "args": ["mcp", harness.name, *harness.relay_arguments]}
    kind = TomlServer if harness.servers.endswith(".toml") else JsonServer
    entries = {event: _hook(harness, program, event) for event in harness.events}
    plan: Plan = {harness.path(harness.servers): [kind(server, url)]}
    required = {"version": 1} if harness.dialect == "cursor" else {}
    plan.setdefault(harness.path(harness.hooks), []).append(Hooks(entries, required))
    return plan


def skill(harness: Harness) -> Plan:
    # The variable that moves Codex's own folder leaves the shared skills where they are.
    moves = harness.skills.startswith((harness.moved_by or ("", ""))[1])
    skills = harness.path(harness.skills) if moves else Path.home() / harness.skills
    return {skills / SERVER / "SKILL.md": [Whole(SKILL)]}


def agents_block(folder: Path) -> Plan:
    return {folder / "AGENTS.md": [Block(AGENTS_BLOCK)]}


def known_agents_blocks() -> Plan:
    """In the projects that were connected before. One whose block was taken out since is left alone."""
    paths = [path for path, edits in recorded().items() if isinstance(edits[0], Block) and path.is_file()]
    return {path: [Block(AGENTS_BLOCK)] for path in paths if BEGIN.encode() in path.read_bytes()}


def _hook(harness: Harness, program: str, event: str) -> dict[str, Any]:
    moment = harness.events[event]
    timeout = _TIMEOUT_SECONDS[moment] * (1000 if harness.dialect == "gemini" else 1)
    only = {"matcher": harness.matchers[moment]} if moment in harness.matchers else {}
    hook = {"command": shlex.join([program, "hook", harness.name, event]), "timeout": timeout}
    return hook if harness.dialect == "cursor" else {**only, "hooks": [{"type": "command", **hook}]}
