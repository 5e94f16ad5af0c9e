"""Give the coding agents on this machine a memory: an MCP server, hooks and a skill. Safe to repeat.

The credential is an invitation, or a token in MUNIMENT_TOKEN or a file. An admin's token makes a principal for each
harness and is not saved. With any other, the harnesses share one.
"""

import argparse
import os
from pathlib import Path

from muniment_client import ClientError
from muniment_client.harnesses import HARNESSES
from muniment_client.harnesses.connecting import Choices, connect
from muniment_client.hooks.recall import PROMPT_TOKENS
from muniment_client.project import repository_of


def configure(parser: argparse.ArgumentParser) -> None:
    add, either = parser.add_argument, argparse.BooleanOptionalAction
    add("--gateway", metavar="URL", help="the appliance's address; by default MUNIMENT_URL, or the saved one")
    credential = parser.add_mutually_exclusive_group()
    credential.add_argument("--invite", metavar="INVITATION", help="enrol with this invitation")
    credential.add_argument("--token-file", type=Path, metavar="FILE", help="read the token from this file")
    add("--principal", metavar="NAME", help="the name to enrol under; with an admin's token, the start of each name")
    add("--owner", metavar="NAME", help="whom the agents act for: set with an admin's token, otherwise checked")
    add("--harness", action="append", choices=list(HARNESSES), help="may be repeated; by default all that are found")
    add("--project", type=Path, metavar="FOLDER", help="gets the AGENTS.md block; by default the repository you are in")
    add("--project-name", metavar="NAME", help="a name for that project, in place of its git remote")
    add("--no-agents-md", action="store_true", help="leave AGENTS.md alone")
    add("--capture", action=either, help="store the turns of conversations; on at first")
    add("--rule-checks", action=either, help="remind agents of a rule that a command goes against; on at first")
    add("--prompt-recall", choices=list(PROMPT_TOKENS), help="how much a prompt may be given; on at first")
    mirror = parser.add_mutually_exclusive_group().add_argument
    mirror("--mirror", action="append", type=Path, metavar="FOLDER", help="keep its docs and code symbols in step")
    mirror("--no-mirror", action="store_const", const=[], dest="mirror", help="stop mirroring all folders")
    add("--core-tools", action=either, help="list only the few tools that most agents need; at first, for Cursor alone")
    add(
        "--replace",
        action="store_true",
        help="replace an earlier connection, or another server or skill named muniment",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.project and not arguments.project.is_dir():
        raise ClientError(f"{arguments.project} is not a folder. To name a project, use --project-name.")
    file = arguments.token_file
    token = file.read_text("utf-8-sig", "replace") if file else os.environ.get("MUNIMENT_TOKEN", "")
    choices = Choices(
        gateway=arguments.gateway or os.environ.get("MUNIMENT_URL"),
        token=_secret(token),
        invitation=_secret(arguments.invite or ""),
        principal=arguments.principal,
        owner=arguments.owner,
        harnesses=arguments.harness or (),
        folder=arguments.project.resolve() if arguments.project else _current_repository(),
        project_name=arguments.project_name,
        agents_md=not arguments.no_agents_md,
        capture=arguments.capture,
        rule_checks=arguments.rule_checks,
        prompt_recall=arguments.prompt_recall,
        mirrors=arguments.mirror,
        core_tools=arguments.core_tools,
        replace=arguments.replace,
    )
    for line in connect(choices):
        print(line)
    return 0


def _secret(text: str) -> str | None:
    if not text.strip().isprintable():
        raise ClientError("A token or an invitation is one line of text. Give it alone.")
    return text.strip() or None


def _current_repository() -> Path | None:
    root = repository_of(Path.cwd())
    return Path(root) if root and Path(root) != Path.home().resolve() else None
