"""Relay MCP between standard input and output and the appliance, starting a local one if it is not running."""

import argparse
import contextlib
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from muniment_client import ClientError, profile
from muniment_client.harnesses import HARNESSES
from muniment_client.hooks.spool import Spool
from muniment_client.relay import Relay
from muniment_client.wire import Wire

_AT_ONCE = 8
_BACKLOG_SECONDS = 600
_MIRROR_SECONDS = 600


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("harness", nargs="?", choices=list(HARNESSES), help="whose token to use")
    parser.add_argument("--folder", type=Path, default=Path(), help="gives the project; by default the working folder")


def run(arguments: argparse.Namespace) -> int:
    url, token = profile.credentials(arguments.harness)
    saved = profile.saved()
    if saved and saved["start"] and saved["url"] == url:
        _start_unless_running(url, saved["start"])
    threading.Thread(target=_send_backlog, args=[url], daemon=True).start()
    threading.Thread(target=_keep_mirrored, args=[arguments.folder.resolve()], daemon=True).start()
    core = saved["core_tools"] if saved else None
    if core is None:
        core = arguments.harness in HARNESSES and HARNESSES[arguments.harness].core_tools
    relay = Relay(url, token, arguments.folder, core=core)
    writing = threading.Lock()

    def answer(line: bytes) -> None:
        if reply := relay.answer(line):
            with writing:
                print(json.dumps(reply), flush=True)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for line in filter(bytes.strip, sys.stdin.buffer):
            pool.submit(answer, line)
    return 0


def _start_unless_running(url: str, command: list[str]) -> None:
    """If the start fails, it says why on standard error, and each request is answered with an error."""
    try:
        with Wire(url, 1) as wire:
            wire.open()
    except OSError:
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False)


def _keep_mirrored(folder: Path) -> None:
    """In a process of its own, so that parsing files does not hold up the agent's requests."""
    while saved := profile.saved():
        for root in map(Path, saved["mirrors"]):
            if root.is_relative_to(folder) or folder.is_relative_to(root):
                command = [saved["program"], "import", "--workspace", str(root)]
                result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
                if cause := result.stderr.partition("Error: ")[2]:
                    profile.note_failure("mirror", cause.strip())
        time.sleep(_MIRROR_SECONDS)


def _send_backlog(url: str) -> None:
    with contextlib.suppress(ClientError):  # it stays on disk, and `status` counts it
        Spool(url).send(_BACKLOG_SECONDS)
