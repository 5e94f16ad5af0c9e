"""What the real hooks tell an agent after weeks of real sessions, with weights fitted without that project."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from statistics import mean
from typing import Any

from bench import fit_lessons
from bench.scratch import PROGRAMS, Scratch, scratch
from bench.sessions import Project, plain, projects

LEAD_IN_CHARACTERS = range(25, 121)


class Developer:
    """A scratch home with a repository, and the hooks as Claude Code calls them."""

    def __init__(self, appliance: Scratch, name: str, project: str, **principal: Any) -> None:
        self.home, self.token = appliance.home.with_name(name), appliance.token(name, **principal)
        self.folder, self.connection = self.home / project, appliance.connect(self.token)
        self._environment = {"HOME": str(self.home), "MUNIMENT_URL": appliance.url, "MUNIMENT_TOKEN": self.token}
        self._environment["PATH"] = os.environ["PATH"]
        for folder in (self.folder / ".git", self.home / "sessions"):
            folder.mkdir(parents=True)
        (self.folder / ".git/config").write_text(f'[remote "origin"]\nurl = git@git.example.org:team/{project}.git\n')

    def commit(self, files: Iterable[str]) -> None:
        """Gives the repository a history, in which these files exist."""
        for path in map(self.folder.joinpath, files):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        author = ("-c", "user.name=dev", "-c", "user.email=dev@example.org")
        for step in (("init", "--initial-branch", "main"), ("add", "--all"), (*author, "commit", "--message", "Begin")):
            self._run("git", *step).check_returncode()

    def client(self, *arguments: str, given: str = "") -> subprocess.CompletedProcess[str]:
        return self._run(str(PROGRAMS / "muniment-client"), *arguments, given=given)

    def hook(self, event: str, **fields: Any) -> str:
        """What it adds to the agent's context, by default in a new session."""
        given = json.dumps({"session_id": str(uuid.uuid4()), "cwd": str(self.folder)} | fields)
        done = self.client("hook", "claude-code", event, given=given)
        if done.stderr:
            print(done.stderr, end="", file=sys.stderr)
        return str(json.loads(done.stdout)["hookSpecificOutput"].get("additionalContext", "")) if done.stdout else ""

    def reads(self, file: str) -> str:
        return self.hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(self.folder / file)})

    def runs(self, command: str) -> str:
        return self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def told(self, prompt: str) -> tuple[str, str]:
        """What a new session gets at its start, and with this first prompt."""
        given = {"session_id": str(uuid.uuid4()), "prompt": prompt}
        return self.hook("SessionStart", **given), self.hook("UserPromptSubmit", **given)

    def _run(self, *command: str, given: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=self.folder, env=self._environment, input=given, capture_output=True, text=True
        )


def work(data: Path) -> Iterator[dict[str, Any]]:
    every, sets = projects(data), fit_lessons.all_examples(data)
    total: dict[str, list[float]] = defaultdict(list)
    for project in every:
        with fitted_without(project, sets) as appliance:
            others = [other for other in every if other is not project]
            scores = scores_of(project, others, imported(appliance, project).__getitem__)
        for name, values in scores.items():
            total[name] += values
        yield {"project": project.name} | means(scores)
    yield {"project": "all"} | means(total)


@contextmanager
def fitted_without(project: Project, sets: dict[str, fit_lessons.Examples]) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory() as folder:
        package = Path(shutil.copytree(str(files("muniment_functions")), Path(folder, "muniment_functions")))
        fit_lessons.write(fit_lessons.held_out(sets, project.name), package)
        with scratch(PYTHONPATH=folder) as appliance:
            yield appliance


def imported(appliance: Scratch, project: Project) -> dict[str, Developer]:
    developers = {name: Developer(appliance, name, project.name) for name in project.sessions}
    for name, file, text in project.transcripts():
        home = developers[name].home
        (home / "sessions" / file).write_text(text.replace(f"/home/{name}", os.fspath(home)))
    for developer in developers.values():
        developer.client(
            "import", str(developer.home / "sessions"), "--project", f"git.example.org/team/{project.name}"
        )
    return developers


def scores_of(project: Project, others: list[Project], reader: Callable[[str], Developer]) -> dict[str, list[float]]:
    """`reader` gives whose agent is asked for a developer's lessons."""
    turns = (turn for sessions in project.sessions.values() for turns in sessions.values() for turn in turns)
    remarks = {
        plain(turn["text"])
        for turn in turns
        if turn.get("form") == "remark" and len(turn["text"]) in LEAD_IN_CHARACTERS
    }
    scores: dict[str, list[float]] = {name: [] for name in ("recalled", "lead-ins", "tokens")}
    for lesson in (each for each in project.lessons if not each.is_own):
        start, added = map(plain, reader(lesson.developer).told(lesson.prompt))
        scores["recalled"].append(lesson.is_in(start) or lesson.is_in(added))
        scores["lead-ins"].append(sum(remark in added for remark in remarks))
        scores["tokens"].append(len(added) / 4)
    quiet = [turn["text"] for turn in project.prompts("quiet")]
    foreign = [lesson.prompt for other in others for lesson in other.lessons if not lesson.is_own]
    for name, prompts in (("quiet", quiet), ("foreign", foreign)):
        scores[name] = [not reader("dev1").told(prompt)[1] for prompt in prompts]
    return scores


def means(scores: dict[str, list[float]]) -> dict[str, str]:
    return {name: f"{mean(values):.3f} of {len(values)}" if values else "" for name, values in scores.items()}
