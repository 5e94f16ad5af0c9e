"""Check the connection and each harness's files. Exits with 1 if anything is wrong."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from muniment_client import ClientError, profile
from muniment_client.edits import journal
from muniment_client.harnesses import HARNESSES, Harness, placements
from muniment_client.harnesses.enrolment import whoami
from muniment_client.relay import Relay
from muniment_client.version import VERSION
from muniment_client.wire import Wire

if TYPE_CHECKING:
    from muniment_client.profile import Profile

Check = Callable[[], str]

_SECONDS = 10
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "doctor", "version": VERSION}}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the checks as JSON")


def run(arguments: argparse.Namespace) -> int:
    checks = [_result("profile", lambda: f"saved for {profile.required()['url']}")]
    if checks[0]["ok"]:
        saved = profile.required()
        for name, check in _of_the_appliance(saved):
            checks.append(_result(name, check))
            if not checks[-1]["ok"]:
                break  # each rests on those before it
        checks += [_result(name, check) for name, check in _of_the_files(saved)]
    healthy = all(check["ok"] for check in checks)
    lines = (f"{'ok  ' if check['ok'] else 'FAIL'}  {check['name']}: {check['detail']}" for check in checks)
    print(json.dumps({"ok": healthy, "checks": checks}, indent=2) if arguments.json else "\n".join(lines))
    return int(not healthy)


def _result(name: str, check: Check) -> dict[str, Any]:
    try:
        return {"name": name, "ok": True, "detail": check()}
    except (ClientError, OSError) as error:
        return {"name": name, "ok": False, "detail": str(error)}


def _of_the_appliance(saved: Profile) -> Iterator[tuple[str, Check]]:
    relay = Relay(saved["url"], saved["token"], None, core=bool(saved["core_tools"]), seconds=_SECONDS)
    yield "reach", partial(_reach, saved["url"])
    yield "handshake", lambda: f"MCP {_ask(relay, 'initialize', _HELLO).get('protocolVersion')} at {relay.url}"
    yield "tools", partial(_tools, relay)
    yield "version", partial(_version, saved)
    yield "role", partial(_roles, saved)


def _of_the_files(saved: Profile) -> Iterator[tuple[str, Check]]:
    instructions = placements.known_agents_blocks()
    for name in saved["harnesses"]:
        yield name, partial(_registration, HARNESSES[name], saved)
        instructions |= placements.skill(HARNESSES[name])
    yield "instructions", partial(_current, instructions)


def _reach(url: str) -> str:
    try:
        with Wire(url, _SECONDS) as wire:
            wire.open()
    except OSError as error:
        raise ClientError(f"No answer from {url} ({error}). On its host, run `muniment gateway start`.") from None
    return f"{url} takes connections"


def _ask(relay: Relay, method: str, params: dict[str, Any]) -> dict[str, Any]:
    reply = relay.ask({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    if not isinstance(result := reply.get("result"), dict):
        raise ClientError(f"{relay.url} refused {method}: {reply.get('error')}. Check the address.")
    return result


def _tools(relay: Relay) -> str:
    names = [tool["name"] for tool in _ask(relay, "tools/list", {}).get("tools", ())]
    if "search_memory" not in names:
        raise ClientError(f"{relay.url} is an MCP server without search_memory, so not Muniment. Check the address.")
    return f"{len(names)} listed"


def _version(saved: Profile) -> str:
    theirs = whoami(saved["url"], saved["token"])["version"]
    if theirs.split(".")[:2] != VERSION.split(".")[:2]:
        raise ClientError(f"The appliance is {theirs} and this client is {VERSION}. Upgrade the older one.")
    return f"appliance {theirs}, client {VERSION}"


def _roles(saved: Profile) -> str:
    found = {}
    for name, token in (saved["harnesses"] or {"this client": saved["token"]}).items():
        try:
            me = whoami(saved["url"], token)
        except ClientError as error:
            raise ClientError(f"The token of {name} fails: {error}") from None
        if me["role"] == "viewer" and saved["capture"]:
            raise ClientError(f"{name} may only read. Ask an admin for the worker role, or connect with --no-capture.")
        found[me["principal_id"]] = f"{me['principal_id']} is {me['role']} for {me['owner']}"
    return "; ".join(found.values())


def _registration(harness: Harness, saved: Profile) -> str:
    if not os.access(program := saved["program"], os.X_OK):
        raise ClientError(f"It runs {program}, which is gone. Run `muniment-client connect`.")
    return _current(placements.registration(harness, program, saved["url"]))


def _current(plan: journal.Plan) -> str:
    if stale := journal.outdated(plan):
        raise ClientError(f"Missing or out of date in {', '.join(map(str, stale))}. Run `muniment-client connect`.")
    return f"current in {', '.join(map(str, plan))}" if plan else "none installed"
