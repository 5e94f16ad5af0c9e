"""Real coding sessions and their labels: a `PROJECT.tar.xz` of `DEVELOPER/SESSION.jsonl`, and a `PROJECT.json`."""

import json
import re
import tarfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from muniment_client.histories import harnesses
from muniment_client.histories.turns import Session, Turn, turns_in

OWN_DATA = Path(__file__).parent / "data"


def plain(text: str) -> str:
    """Without case, escapes and Markdown's marks, which a quotation may change."""
    return " ".join(re.sub(r'[\\*`"]', "", re.sub(r"\\[nt]", " ", text)).lower().split())


@dataclass(frozen=True)
class Lesson:
    developer: str
    prompt: str
    keys: list[list[str]]  # a text conveys it if it holds one of each list
    is_own: bool  # it is from bench/data, and serves only for fitting

    def is_in(self, plain_text: str) -> bool:
        return all(any(plain(key) in plain_text for key in alternatives) for alternatives in self.keys)


class Project:
    def __init__(self, labels: Path) -> None:
        self.name, self._archive, given = labels.stem, labels.with_suffix(".tar.xz"), json.loads(labels.read_bytes())
        own = [json.loads(line) for line in (OWN_DATA / "lessons.jsonl").read_text("utf-8").splitlines()]
        lessons = [*given["lessons"], *(each for each in own if each["project"] == self.name)]
        self.lessons = [Lesson(each["developer"], each["prompt"], each["keys"], "project" in each) for each in lessons]
        self._ids: dict[str, set[str]] = {name: set(given[name]) for name in ("quiet", "lasting", "one_off")}

    def transcripts(self) -> Iterator[tuple[str, str, str]]:
        """Each one's developer, file name and text."""
        with tarfile.open(self._archive) as tar:
            for member in tar:
                if file := tar.extractfile(member):
                    developer, name = member.name.split("/")
                    yield developer, name, file.read().decode()

    @cached_property
    def sessions(self) -> dict[str, dict[str, list[Turn]]]:
        """By developer and session."""
        found: dict[str, dict[str, list[Turn]]] = {}
        for developer, name, text in self.transcripts():
            records = map(json.loads, text.split("\n")[:-1])
            turns = turns_in(records, harnesses.claude_code, Session(name, None, print))
            found.setdefault(developer, {})[name] = list(turns)
        return found

    def prompts(self, label: str, developer: str | None = None) -> list[Turn]:
        chosen = [self.sessions[developer]] if developer else self.sessions.values()
        turns = (turn for sessions in chosen for turns in sessions.values() for turn in turns)
        return [turn for turn in turns if turn["speaker"] == "user" and turn["id"][:8] in self._ids[label]]


def projects(data: Path) -> list[Project]:
    return [Project(labels) for labels in sorted((data / "work").glob("*.json"))]


def largest(data: Path) -> Project:
    """The one with the most developers."""
    return max(projects(data), key=lambda each: len(each.sessions))


def edited_files(sessions: Iterable[list[Turn]]) -> list[str]:
    """The most edited first."""
    edits = Counter(file for turns in sessions for turn in turns for file in turn.get("activity", {}).get("files", ()))
    return [file for file, _ in edits.most_common()]
