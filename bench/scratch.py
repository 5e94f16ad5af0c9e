"""A real appliance in a scratch home, for benchmarks to call from outside."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from muniment_client import ClientError, Connection
from muniment_client.sdk import Muniment
from muniment_core.settings import Settings

PROGRAMS = Path(sys.executable).parent
PATIENCE_SECONDS = 1800


class Scratch:
    def __init__(self, home: Path, **environment: str) -> None:
        # The caller's own settings could point it at a real store.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("MUNIMENT_")}
        self.home = home
        self.clients = ExitStack()
        self.environment = inherited | {"MUNIMENT_HOME": str(home), "MUNIMENT_MODELS": str(Settings.load().models)}
        self.environment |= environment
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.bind = f"127.0.0.1:{free.getsockname()[1]}"
        self.url = f"http://{self.bind}"

    def start(self) -> None:
        command = [str(PROGRAMS / "muniment"), "serve", "--bind", self.bind]
        self.process = subprocess.Popen(
            command, env=self.environment, stdout=subprocess.DEVNULL, start_new_session=True
        )
        while self.process.poll() is None:
            with suppress(ClientError), Connection(self.url, "") as anyone:
                anyone.request("GET", "/health")
                self.admin_token = (self.home / "admin.token").read_text().strip()
                self.admin = self.connect(self.admin_token)
                return
            time.sleep(0.02)
        raise SystemExit("The appliance did not start.")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def token(self, name: str, **arguments: Any) -> str:
        return str(self.admin.call("create_principal", principal_id=name, **arguments)["token"])

    def connect(self, token: str) -> Muniment:
        return self.clients.enter_context(Muniment(self.url, token))

    def connect_patiently(self, token: str) -> Connection:
        return self.clients.enter_context(Connection(self.url, token, timeout=PATIENCE_SECONDS))

    def principal(self, name: str, **arguments: Any) -> Connection:
        return self.connect(self.token(name, **arguments))

    def resident_mb(self) -> int:
        return sum(memory.rss for memory in self._of_each_process("memory_info")) >> 20

    def idle(self, seconds: float) -> dict[str, float]:
        """What it uses while nobody calls it."""
        before = self._cpu_seconds()
        time.sleep(seconds)
        return {
            "idle % of a core": round(100 * (self._cpu_seconds() - before) / seconds, 2),
            "idle MB": self.resident_mb(),
        }

    def _cpu_seconds(self) -> float:
        return sum(sum(times[:2]) for times in self._of_each_process("cpu_times"))

    def _of_each_process(self, figure: str) -> Iterator[Any]:
        parent = psutil.Process(self.process.pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):  # one that merges the store's tables is soon over
                yield getattr(process, figure)()


@contextmanager
def scratch(**environment: str) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory() as folder, running(Path(folder) / "home", **environment) as appliance:
        yield appliance


@contextmanager
def running(home: Path, **environment: str) -> Iterator[Scratch]:
    appliance = Scratch(home, **environment)
    appliance.start()
    try:
        yield appliance
    finally:
        appliance.clients.close()
        appliance.stop()


def call_tool(connection: Connection, name: str, /, **arguments: Any) -> dict[str, Any]:
    """An operation over MCP."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    result = connection.request("POST", "/mcp", json.dumps(call).encode())["result"]
    if result.get("isError"):
        raise ClientError(result["content"][0]["text"])
    return dict(json.loads(result["content"][0]["text"]))
