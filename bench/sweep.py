"""Every workload through every interface, as one team's store grows."""

import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

import httpx2

from bench import workloads
from bench.scratch import PROGRAMS, Scratch, call_tool, scratch
from bench.sessions import largest
from bench.team import PROJECT, Coding, Team, news, question
from muniment_client.wire import IDLE_SECONDS
from muniment_functions.runtime.operations import table

REPEATS = 7
INTERFACES = ("HTTP", "MCP", "SDK")
_numbers = count(1_000_000, 10)


def sweep(data: Path, sizes: tuple[int, ...] = (1000, 10_000, 100_000)) -> Iterator[dict[str, Any]]:
    """The median time of each call in milliseconds, the slowest first."""
    rows: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    with scratch() as appliance:
        team = Team(appliance, Coding([turns for own in largest(data).sessions.values() for turns in own.values()]))
        for size in sizes:
            team.grow_to(size)
            for job in ("find_insights", "index_audit"):
                appliance.admin.call(job)
            sweeper = Sweeper(appliance, team)
            for _repeat in range(REPEATS):
                sweeper.run()
            for call, times in sweeper.times.items():
                rows[call][f"{size:,}"] = round(median(times), 1)
    ordered = sorted(rows.items(), key=lambda row: -max(row[1].values()))
    columns = dict.fromkeys(f"{size:,}" for size in sizes)
    return ({"call": name, "through": through} | columns | times for (name, through), times in ordered)


class Sweeper:
    def __init__(self, appliance: Scratch, team: Team) -> None:
        self.times: dict[tuple[str, str], list[float]] = defaultdict(list)
        self._appliance, self._member, self._coding = appliance, team.members[0], team.coding
        self._client = cache(appliance.connect)
        http = httpx2.Client(base_url=appliance.url, timeout=None, limits=httpx2.Limits(keepalive_expiry=IDLE_SECONDS))
        self._http = appliance.clients.enter_context(http)

    def run(self) -> None:
        member, admin = self._member.token, self._appliance.admin_token
        for through in INTERFACES:
            for some, token in ((workloads.AGENT_WORKLOADS, member), (workloads.ADMIN_WORKLOADS, admin)):
                for workload in some:
                    workload(partial(self._call, through, token=token), next(_numbers))
        # Through one interface only, as each run adds a whole session to the store.
        workloads.working(partial(self._call, "HTTP", token=member, inside=PROJECT), next(_numbers), self._coding)
        workloads.reviewing(partial(self._call, "HTTP", token=admin), next(_numbers), self._coding)
        workloads.approving(partial(self._call, "HTTP", token=member), self._request)
        workloads.running_an_application(self._send, next(_numbers))
        self._commands(next(_numbers))

    @contextmanager
    def _timed(self, name: str, through: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.times[name, through].append(1000 * (time.perf_counter() - start))

    def _call(self, through: str, name: str, /, token: str, case: str = "", inside: str = "", **arguments: Any) -> Any:
        client = self._client(token).in_project(inside)
        through = "HTTP" if through == "MCP" and not table()[name].tool else through
        calls = {
            "HTTP": partial(client.call, name),
            "MCP": partial(call_tool, client, name),
            "SDK": getattr(client, name),
        }
        with self._timed(f"{name}, {case}" if case else name, through):
            return calls[through](**arguments)

    def _send(self, method: str, route: str, item_id: str = "", **arguments: Any) -> Any:
        given: dict[str, Any] = {"params" if method in ("GET", "DELETE") else "json": arguments}
        given["headers"] = {"x-tenant-id": self._member.token}
        with self._timed(f"{method} {route}", "EidolonDB"):
            response = self._http.request(method, f"/eidolon{route.format(id=item_id)}", **given)
        assert response.is_success, response.text
        return response.json().get("data")

    def _request(self, method: str, route: str, **arguments: Any) -> httpx2.Response:
        with self._timed(f"{method} {route}", "OAuth"):
            response = self._http.request(method, route, **arguments)
        assert not response.is_error, response.text
        return response

    def _commands(self, number: int) -> None:
        """Each is a whole process."""
        for command in (
            ("search", question(number)),
            ("add", news(number)),
            ("swarm",),
            ("doctor",),
            ("audit", "list"),
        ):
            self._as_admin(*command)
        member, prompt, file = self._member, self._coding.prompt(number), self._coding.files[0]
        for words in (("why", file), ("search", question(number)), ("list",)):
            with self._timed(f"muniment-client {words[0]}", "CLI"):
                done = member.client(*words)
            assert not done.stderr, done.stderr
        hooks = {
            "SessionStart": partial(member.hook, "SessionStart"),
            "UserPromptSubmit": partial(member.hook, "UserPromptSubmit", prompt=prompt),
            "PreToolUse": partial(member.runs, f"git push origin b{number}"),
            "PostToolUse": partial(member.reads, file),
        }
        for event, hook in hooks.items():
            with self._timed(event, "hook"):
                hook()

    def _as_admin(self, *words: str) -> None:
        appliance = self._appliance
        environment = {"HOME": str(appliance.home.parent), "MUNIMENT_HOME": str(appliance.home)}
        environment |= {"MUNIMENT_URL": appliance.url, "MUNIMENT_TOKEN": appliance.admin_token}
        with self._timed(f"muniment {words[0]}", "CLI"):
            done = subprocess.run([PROGRAMS / "muniment", *words], input=b"", env=environment, capture_output=True)
        assert not (done.returncode or done.stderr), done.stderr
