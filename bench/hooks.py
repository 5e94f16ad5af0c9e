"""The hooks that an agent waits for, as whole processes, after weeks of real sessions in a git repository."""

import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from subprocess import run
from typing import Any

from bench.scratch import scratch
from bench.sessions import edited_files, largest
from bench.work import imported
from bench.workload import milliseconds, percentiles

RUNS = 100


def hooks(data: Path) -> Iterator[dict[str, Any]]:
    """Each call is the first of its session, so nothing is left out as already shown."""
    project = largest(data)
    files = edited_files(project.sessions["dev1"].values())
    prompts = [lesson.prompt for lesson in project.lessons if not lesson.is_own]
    with scratch() as appliance:
        developer = imported(appliance, project)["dev1"]
        developer.commit(files)
        developer.hook("SessionStart")
        yield _timed("Python alone", lambda _: run([sys.executable, "-c", ""], env={}).stdout, prompts)
        yield _timed("prompt", lambda prompt: developer.hook("UserPromptSubmit", prompt=prompt), prompts)
        yield _timed("file", developer.reads, files)
        yield _timed("command", lambda file: developer.runs(f"git add {file}"), files)
        yield _timed("start", lambda _: developer.hook("SessionStart"), prompts)


def _timed(name: str, hook: Callable[[str], object], inputs: Sequence[str]) -> dict[str, Any]:
    told: list[bool] = []
    before = _cpu_seconds()
    times = milliseconds(lambda each: told.append(bool(hook(each))), inputs[:RUNS])
    cpu = round(1000 * (_cpu_seconds() - before) / len(times), 1)
    return {"hook": name} | percentiles("process", times) | {"its CPU ms": cpu, "told": f"{sum(told)} of {len(told)}"}


def _cpu_seconds() -> float:
    """Of the children that have ended, which the appliance has not."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
