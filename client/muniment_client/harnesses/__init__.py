"""The coding agents that can be connected. Hooks read this table, so it imports nothing heavy."""

from __future__ import annotations

import os
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from pathlib import Path
    from typing import Any, Literal

    Moment = Literal["start", "subagent", "prompt", "command", "file", "capture", "end"]


class Harness(SimpleNamespace):
    name: str  # also the format of its transcripts
    title: str
    program: str
    folder: str  # this and the next three are relative to the home
    servers: str
    hooks: str
    skills: str
    events: Mapping[str, Moment]
    server_options: Mapping[str, Any] = {}
    relay_arguments: tuple[str, ...] = ()
    # A variable that moves its files, and the leading part of their paths that the variable stands for.
    moved_by: tuple[str, str] | None = None
    dialect: Literal["claude", "cursor", "gemini"] = "claude"  # whose shape of hook entry and output it follows
    matchers: Mapping[Moment, str] = {}  # the tools that a hook is for
    loads: tuple[str, ...] = ()  # the instruction files that it reads by itself, a repository's main one first
    core_tools: bool = False  # whether it gets the short list, unless `connect` was told otherwise
    note: str = ""

    def path(self, relative: str) -> Path:
        from pathlib import Path

        variable, replaced = self.moved_by or ("", "")
        if moved := os.environ.get(variable):
            return Path(moved).absolute() / relative.removeprefix(replaced)
        return Path.home() / relative


_NEEDS_TRUST = "It starts servers only in folders that you have trusted."
_CLAUDE_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "SubagentStart": "subagent",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "command",
    "PostToolUse": "file",  # after the call, so that it can never hold one up
    "Stop": "capture",
    "PreCompact": "capture",
    "SessionEnd": "end",  # an interrupted turn has no Stop, and a reply may reach the transcript only after it
}
_ALL = (
    Harness(
        name="claude-code",
        title="Claude Code",
        program="claude",
        folder=".claude/",
        servers=".claude.json",
        hooks=".claude/settings.json",
        skills=".claude/skills",
        events=_CLAUDE_EVENTS,
        server_options={"type": "stdio"},
        moved_by=("CLAUDE_CONFIG_DIR", ".claude/"),
        loads=("CLAUDE.md", "CLAUDE.local.md", "~CLAUDE.md", ".claude/rules", "MEMORY.md"),
        matchers={"command": "Bash", "file": "Read|Edit|MultiEdit|Write|NotebookEdit"},
        note=_NEEDS_TRUST,
    ),
    Harness(
        name="codex",
        title="Codex",
        program="codex",
        folder=".codex/",
        servers=".codex/config.toml",
        hooks=".codex/hooks.json",
        skills=".agents/skills",
        events=_CLAUDE_EVENTS,
        server_options={"startup_timeout_sec": 60},  # the relay may have to start the appliance
        moved_by=("CODEX_HOME", ".codex/"),
        loads=("AGENTS.md", "AGENTS.override.md", "~AGENTS.md", "~AGENTS.override.md"),
        matchers={"command": "Bash", "file": "Bash|apply_patch"},
        note="It runs new hooks only once you have trusted them: type /hooks in Codex.",
    ),
    Harness(
        name="cursor",
        title="Cursor",
        program="cursor",
        folder=".cursor/",
        servers=".cursor/mcp.json",
        hooks=".cursor/hooks.json",
        skills=".agents/skills",
        events={
            "sessionStart": "start",
            "beforeSubmitPrompt": "prompt",
            "beforeShellExecution": "command",
            "stop": "capture",
            "preCompact": "capture",
            "sessionEnd": "end",
        },
        server_options={"type": "stdio"},
        relay_arguments=("--folder", "${workspaceFolder}"),  # it does not start servers in the workspace
        dialect="cursor",
        loads=("AGENTS.md", ".cursor/rules"),
        core_tools=True,  # it is said to take 40 from all its servers together
        note="Only its recent versions take memories with each prompt. Others recall through the tools.",
    ),
    Harness(
        name="gemini",
        title="Gemini CLI",
        program="gemini",
        folder=".gemini/",
        servers=".gemini/settings.json",
        hooks=".gemini/settings.json",
        skills=".agents/skills",
        # PreCompress would run before every request to the model, and compression takes nothing out of the log.
        events={
            "SessionStart": "start",
            "BeforeAgent": "prompt",
            "BeforeTool": "command",
            "AfterTool": "file",
            "AfterAgent": "capture",
            "SessionEnd": "end",
        },
        moved_by=("GEMINI_CLI_HOME", ""),
        dialect="gemini",
        loads=("GEMINI.md", "~GEMINI.md"),
        matchers={"command": "run_shell_command", "file": "read_file|replace|write_file"},
        note=_NEEDS_TRUST,
    ),
)
HARNESSES = {harness.name: harness for harness in _ALL}
