"""All that `connect` does, for `muniment onboard` to call too."""

from __future__ import annotations

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from muniment_client import ClientError, Connection, profile
from muniment_client.edits import journal
from muniment_client.edits.kinds import PROGRAM
from muniment_client.harnesses import HARNESSES, Harness, placements
from muniment_client.harnesses.enrolment import COMMANDS, redeem, tokens_for
from muniment_client.project import NO_CAPTURE, identify, project_of
from muniment_client.sharing import project_state, what_is_shared

if TYPE_CHECKING:
    from muniment_client.profile import Profile


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What is left as None stays as an earlier connection had it."""

    gateway: str | None = None
    token: str | None = None
    invitation: str | None = None
    principal: str | None = None
    owner: str | None = None
    harnesses: Sequence[str] = ()
    folder: Path | None = None
    project_name: str | None = None
    agents_md: bool = True
    capture: bool | None = None
    rule_checks: bool | None = None
    prompt_recall: str | None = None
    mirrors: Sequence[Path] | None = None  # added to the earlier ones; an empty list ends them all
    core_tools: bool | None = None
    replace: bool = False
    start: list[str] | None = None


def connect(choices: Choices) -> Iterator[str]:
    """Yields what it did, for a person to read. Files are checked before an invitation is spent on them."""
    earlier = profile.saved()
    current = _profile(choices, earlier)
    names = {*(choices.harnesses or (each.name for each in placements.installed())), *current["harnesses"]}
    harnesses = [harness for harness in HARNESSES.values() if harness.name in names]
    plan = _plan(harnesses, current, choices.folder if choices.agents_md else None)
    journal.outdated(plan, replace=choices.replace)
    _enrol(current, choices, [harness.name for harness in harnesses])
    profile.save(current)
    changed = journal.apply(plan, replace=choices.replace)
    yield f"Connected to {current['url']}."
    yield from (f"  wrote {path}" for path in changed)
    yield from (f"{harness.title} is connected. {harness.note}".strip() for harness in harnesses)
    if not harnesses:
        yield f"No harness was found. Install one and repeat this, or name it with --harness: {', '.join(HARNESSES)}."
    if choices.folder:
        yield f"The project in {choices.folder} is {project_of(choices.folder)}."
        with Connection(current["url"], current["token"], timeout=10) as connection:
            yield from what_is_shared(project_state(connection.in_project(*identify(choices.folder))))
    yield from _notices(current, harnesses)


def program_beside(name: str) -> str:
    """By the path that this command was run through, which outlasts an upgrade where the path behind it may not."""
    beside = Path(sys.argv[0]).absolute().with_name(name)
    return str(beside if os.access(beside, os.X_OK) else Path(sysconfig.get_path("scripts"), name))


def _profile(choices: Choices, earlier: Profile | None) -> Profile:
    if not (given := choices.gateway or (earlier and earlier["url"])):
        raise ClientError("Give the appliance's address with --gateway, such as http://127.0.0.1:8765.")
    url = _address(given)
    # Tokens never go to another appliance. One on this machine is known by its start command, whatever its port.
    same = earlier if earlier and (earlier["url"] == url or earlier["start"] == choices.start) else None
    if earlier and not same and not choices.replace:
        raise ClientError(f"Already connected to {earlier['url']}. To give up its tokens and move, add --replace.")
    trusted = os.environ.get("SSL_CERT_FILE")
    current: Profile = {
        "url": url,
        "token": same["token"] if same else "",
        "invitation": same["invitation"] if same else "",
        "harnesses": same["harnesses"] if same else dict.fromkeys(earlier["harnesses"] if earlier else (), ""),
        "projects": earlier["projects"] if earlier else {},
        "capture": (not earlier or earlier["capture"]) if choices.capture is None else choices.capture,
        "rule_checks": (not earlier or earlier["rule_checks"]) if choices.rule_checks is None else choices.rule_checks,
        "prompt_recall": choices.prompt_recall or (earlier["prompt_recall"] if earlier else "on"),
        "mirrors": _mirrors(choices.mirrors, same["mirrors"] if same else []),
        "core_tools": earlier["core_tools"] if earlier and choices.core_tools is None else choices.core_tools,
        "certificates": str(Path(trusted).absolute()) if trusted and url.startswith("https:") else None,
        "program": program_beside(PROGRAM),
        "start": choices.start or (same["start"] if same else []),
    }
    if (name := choices.project_name) is not None:
        if not choices.folder or not name.strip() or not name.isprintable() or len(name) > 256:
            raise ClientError("--project-name takes one line of up to 256 characters, for the folder in --project.")
        current["projects"][str(choices.folder)] = name.strip()
    return current


def _mirrors(chosen: Sequence[Path] | None, earlier: list[str]) -> list[str]:
    if chosen is None:
        return earlier
    for path in chosen:
        if not path.is_dir():
            raise ClientError(f"{path} is not a folder. Give --mirror a repository, or a folder in one.")
    return sorted({*earlier, *(str(path.resolve()) for path in chosen)}) if chosen else []


def _address(given: str) -> str:
    url = given.strip().rstrip("/").removesuffix("/mcp")
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not set(url) & set("@?# "):
            return url
    except ValueError:
        pass
    raise ClientError("--gateway takes an address such as http://127.0.0.1:8765, without a password or a query.")


def _plan(harnesses: list[Harness], current: Profile, folder: Path | None) -> journal.Plan:
    plan = placements.known_agents_blocks() | (placements.agents_block(folder) if folder else {})
    for harness in harnesses:
        plan |= placements.registration(harness, current["program"], current["url"]) | placements.skill(harness)
    return plan


def _enrol(current: Profile, choices: Choices, names: list[str]) -> None:
    url, token = current["url"], choices.token
    digest = hashlib.sha256(choices.invitation.encode()).hexdigest() if choices.invitation else ""
    if digest and digest == current["invitation"]:
        token = current["token"]
    elif choices.invitation:
        token = redeem(url, choices.invitation, choices.principal)
        current["invitation"] = digest
        # The invitation is spent, so its token is kept even if a later step fails.
        profile.save(current | {"token": token, "harnesses": dict.fromkeys(current["harnesses"], token)})
    if not (token or current["token"]):
        raise ClientError("Give a credential: --invite, --token-file, or a token in MUNIMENT_TOKEN.")
    saved = {name: each for name, each in {COMMANDS: current["token"], **current["harnesses"]}.items() if each}
    wanted = [COMMANDS, *names]
    tokens = tokens_for(url, token or current["token"], wanted, saved, principal=choices.principal, owner=choices.owner)
    if not token:
        tokens |= saved
    elif not digest and tokens[COMMANDS] != current["token"]:
        current["invitation"] = ""
    current["token"], current["harnesses"] = tokens.pop(COMMANDS), tokens


def _notices(current: Profile, harnesses: list[Harness]) -> Iterator[str]:
    if current["capture"]:
        yield (
            "Capture is on: your prompts and the agents' replies are stored in your private space with secrets "
            "masked. So are plans, to-do lists, commit messages, summaries, the names of edited files, and a shell "
            "command that was called the wrong way. File bodies, tool output and text in <private>…</private> are "
            "left out. The appliance's admin can read what is stored.\n"
            f"To opt a project out, put a file named {NO_CAPTURE} in it. To opt out everywhere, run "
            "`muniment-client connect --no-capture`."
        )
    else:
        yield "Capture is off. Prompts are still sent to the appliance as searches."
    checking = ", ".join(harness.title for harness in harnesses if "command" in harness.events.values())
    if current["rule_checks"] and checking:
        yield (
            f"Rule checks are on in {checking}: each shell command is sent to the appliance, which does not keep it. "
            "One that goes against a stored rule is held once, and the agent is told why. To end this, run "
            "`muniment-client connect --no-rule-checks`."
        )
    if current["mirrors"]:
        yield (
            f"The Markdown and code symbols in {', '.join(current['mirrors'])} are mirrored into your private space "
            "while a harness is open there. To end this, run `muniment-client connect --no-mirror`."
        )
    parts = urlsplit(current["url"])
    if parts.scheme == "http" and parts.hostname not in ("127.0.0.1", "localhost", "::1"):
        yield "The address is plain http, so tokens and turns cross the network unencrypted. Prefer https."
