"""A million passages through the real appliance: twenty developers, and a year of sessions in one repository.

The store is filled directly, with varied copies of sessions that were really imported: see `bench.year`.
`python -m bench.million DATA HOME` keeps the filled home for the next run. The measurements use a copy of it.
"""

import json
import os
import re
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import click
import psutil

from bench import year
from bench.scratch import Scratch, call_tool, running
from bench.sessions import Project
from bench.workload import milliseconds, percentiles
from muniment_client import Connection
from muniment_core.locations import SNAPSHOT_FILE
from muniment_core.records import new_id
from muniment_functions.domain.maintenance.jobs import jobs

PASSAGES, PROJECT = 1_000_000, "entire-cli"
IDLE_PERCENT, TURNS_AT_ONCE = 10, 50
UNSCHEDULED = {"MUNIMENT_BACKUP_EVERY_HOURS": "0"}  # the backup is timed by itself
Figures = dict[str, Any]


def million(data: Path) -> Iterator[Figures]:
    with tempfile.TemporaryDirectory() as folder:
        yield from measured(data, Path(folder, "home"), PASSAGES)


def measured(data: Path, home: Path, passages: int) -> Iterator[Figures]:
    project = Project(data / "work" / f"{PROJECT}.json")
    if not (home / year.TOKENS_FILE).exists():
        year.fill(home, project, passages)
    with running(home, **UNSCHEDULED) as appliance:  # it builds the index, unless this code saved it
        _settle(appliance)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(home, Path(folder, "home")))
        os.sync()
        started = time.perf_counter()
        with running(copy, **UNSCHEDULED) as appliance:
            for figures in Team(appliance, project).figures(started):
                yield from ({"figure": name, "value": value} for name, value in figures.items())


class Team:
    def __init__(self, appliance: Scratch, project: Project) -> None:
        self._appliance, self._project = appliance, project
        self._tokens = json.loads((appliance.home / year.TOKENS_FILE).read_text())
        self._prompts = [lesson.prompt for lesson in project.lessons if not lesson.is_own]

    def figures(self, started: float) -> Iterator[Figures]:
        appliance = self._appliance
        yield {"restart after a clean stop, s": self._answered_since(started)}
        _settle(appliance)
        yield {"passages": self._passages(), "resident after the restart, MB": appliance.resident_mb()}
        yield self._reads("with the team's lessons", year.DEVELOPERS[0])
        yield self._reads("outside the group", year.LONER)
        yield {"resident after the reads, MB": appliance.resident_mb()}
        with self._importing():
            yield self._snapshot()
            while not self._is_saving():  # the longest replay follows a crash just before the next is complete
                time.sleep(0.1)
            yield {"resident after the import, MB": appliance.resident_mb()}
            self._kill()
        started = time.perf_counter()
        appliance.start()
        yield {"restart after kill -9, s": self._answered_since(started), "passages at the end": self._passages()}
        yield from self._upkeep()

    def _upkeep(self) -> Iterator[Figures]:
        appliance = self._appliance
        admin = appliance.connect_patiently(appliance.admin_token)
        yield self._beside_prompts("backup", partial(admin.call, "create_backup"))
        newest = admin.call("list_backups")["backups"][0]["backup_id"]
        yield self._beside_prompts("trial restore", partial(admin.call, "verify_backup", backup_id=newest, trial=True))
        for job in jobs():
            yield self._beside_prompts(job, partial(admin.call, "run_job", name=job))

    def _beside_prompts(self, label: str, work: Callable[[], object]) -> Figures:
        ask = partial(self._connect(year.DEVELOPERS[0]).call, "build_context", max_tokens=500)
        started, prompts, times, resident = time.perf_counter(), cycle(self._prompts), list[float](), 0
        with ThreadPoolExecutor(1) as pool:
            working = pool.submit(work)
            while not (times and working.done()):
                times += milliseconds(lambda prompt: ask(query=prompt), [next(prompts)])
                resident = max(resident, self._appliance.resident_mb())
                time.sleep(0.1)
            working.result()
        seconds = time.perf_counter() - started
        return {label: f"{seconds:.1f} s, slowest context {max(times):.0f} ms, most resident {resident} MB"}

    def _reads(self, label: str, name: str) -> Figures:
        reader, writer = self._connect(name), self._connect(year.DEVELOPERS[1])

        def context(prompt: str) -> None:
            reader.call("build_context", query=prompt, max_tokens=500)

        def as_the_hook_asks(prompt: str) -> None:
            reader.call("build_context", query=prompt, max_tokens=500, session_id=new_id())

        def after_a_write(ask: Callable[[str], None], prompts: list[str]) -> list[float]:
            times = []
            for prompt in prompts:
                writer.call("ingest_transcript", session_id=new_id(), turns=[{"speaker": "user", "text": "Go on."}])
                times += milliseconds(ask, [prompt])
            return times

        def search(prompt: str) -> None:
            call_tool(reader, "search_memory", query=prompt)

        # Each round words the prompts anew, so that no cache could help.
        first, second, third, fourth = ([f"{each} {number}" for each in self._prompts] for number in range(4))
        figures = percentiles("context", milliseconds(context, first))
        figures |= percentiles("context after a write", after_a_write(context, second))
        figures |= percentiles("context with a session, after a write", after_a_write(as_the_hook_asks, third))
        figures |= percentiles("search over MCP", milliseconds(search, fourth))
        return {f"{label}: {figure}": value for figure, value in figures.items()}

    def _snapshot(self) -> Figures:
        reader, prompts = self._connect(year.LONER), cycle(self._prompts)
        while not self._is_saving():
            time.sleep(0.01)
        started, times, resident = time.perf_counter(), list[float](), 0
        while self._is_saving():
            times += milliseconds(lambda prompt: call_tool(reader, "search_memory", query=prompt), [next(prompts)])
            resident = max(resident, self._appliance.resident_mb())
            time.sleep(0.05)
        return {
            "snapshot during an import, s": round(time.perf_counter() - started, 1),
            "slowest search meanwhile, ms": round(max(times, default=0)),
            "most resident meanwhile, MB": resident,
            "snapshot, MB": (self._appliance.home / SNAPSHOT_FILE).stat().st_size >> 20,
        }

    @contextmanager
    def _importing(self) -> Iterator[None]:
        """One developer sends the real sessions again and again, as fast as they are taken."""
        writer, stop = self._connect(year.DEVELOPERS[2]), threading.Event()
        sessions = [turns for theirs in self._project.sessions.values() for turns in theirs.values()]

        def send() -> None:
            for turns in cycle(sessions):
                session = new_id()
                for start in range(0, len(turns), TURNS_AT_ONCE):
                    if stop.is_set():
                        return
                    writer.call("ingest_transcript", session_id=session, turns=turns[start : start + TURNS_AT_ONCE])

        with ThreadPoolExecutor(1) as pool:
            self._sending = pool.submit(send)
            try:
                yield
            finally:
                stop.set()

    def _is_saving(self) -> bool:
        if self._sending.done():
            self._sending.result()  # it has failed
        return (self._appliance.home / f"{SNAPSHOT_FILE}.partial").exists()

    def _kill(self) -> None:
        process = self._appliance.process
        workers = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        psutil.wait_procs(workers, timeout=5)

    def _answered_since(self, started: float) -> float:
        call_tool(self._connect(year.DEVELOPERS[0]), "search_memory", query=self._prompts[0])
        return round(time.perf_counter() - started, 1)

    def _passages(self) -> int:
        request = Request(f"{self._appliance.url}/metrics")
        request.add_header("Authorization", f"Bearer {self._appliance.admin_token}")
        with urlopen(request) as reply:
            (count,) = re.findall(r"^muniment_passages (\S+)", reply.read().decode(), re.MULTILINE)
        return round(float(count))

    def _connect(self, name: str) -> Connection:
        connection = Connection(self._appliance.url, self._tokens[name], project=year.repository(self._project))
        return self._appliance.clients.enter_context(connection)


def _settle(appliance: Scratch) -> None:
    while appliance.idle(3)["idle % of a core"] > IDLE_PERCENT:
        pass


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("home", type=click.Path(file_okay=False, path_type=Path))
@click.option("--passages", default=PASSAGES, help="How many to fill a new home with.")
def main(data: Path, home: Path, passages: int) -> None:
    for row in measured(data, home, passages):
        print(f"| {row['figure']} | {row['value']} |", flush=True)


if __name__ == "__main__":
    main()
