"""How many searches of real sessions are answered a second, and how much of each runs on the event loop's one core."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from bench.scratch import scratch
from bench.sessions import largest
from bench.work import imported
from muniment_client import Connection

SECONDS = 10


def cores(data: Path) -> Iterator[dict[str, Any]]:
    project = largest(data)
    prompts = [lesson.prompt for lesson in project.lessons]
    with scratch() as appliance:
        developer = imported(appliance, project)["dev1"]
        (worker,) = psutil.Process(appliance.process.pid).children()
        for clients in (1, 8):
            connections = [appliance.connect(developer.token) for _ in range(clients)]
            before = _cpu_seconds(worker)
            with ThreadPoolExecutor(clients) as pool:
                count = sum(pool.map(partial(_searches, prompts), connections, range(clients)))
            loop, total = (1000 * (now - then) / count for now, then in zip(_cpu_seconds(worker), before, strict=True))
            yield {
                "clients": clients,
                "searches/s": round(count / SECONDS),
                "CPU ms a search": round(total, 2),
                "of it on the loop": round(loop, 2),
                "most/s on any number of cores": round(1000 / loop),
            }


def _searches(prompts: Sequence[str], connection: Connection, client: int) -> int:
    count, end = 0, time.monotonic() + SECONDS
    while time.monotonic() < end:
        connection.call("search_memory", query=f"{prompts[count % len(prompts)]} {client}-{count}")
        count += 1
    return count


def _cpu_seconds(worker: psutil.Process) -> tuple[float, float]:
    """Of its first thread, which runs the loop, and of all."""
    used = [thread.user_time + thread.system_time for thread in worker.threads()]
    return used[0], sum(used)
