"""From git's commits to the episodes behind them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from muniment_core.errors import Invalid
from muniment_core.index import Filter, View
from muniment_core.pacing import paced
from muniment_core.records import Memory
from muniment_core.text.analysis import terms
from muniment_functions.domain.work.lessons import form_of
from muniment_functions.language.reports import explains

Match = Literal["commit", "subject", "time", "file"]
LONGEST_UNCOMMITTED = timedelta(days=3)
MOST_EPISODES, EPISODES_PER_COMMIT, MOST_REASONS = 8, 3, 2
REPEATED_SHARE = 0.8  # a lesson with this much of its terms in the summary adds nothing
LEAST_SUBJECT_WORDS = 3  # "fix lint" is the subject of many commits
_LOG_LINE = re.compile(r"([0-9a-f]{7,64}) (\S+) ?(.*)")


class Commit(NamedTuple):
    id: str
    authored_at: datetime  # unlike its id, this and the subject outlast a rebase
    subject: str


@dataclass
class Trace:
    """What the caller may read of one episode. Of a teammate's, that is only the lessons which they share."""

    memories: list[Memory]

    @cached_property
    def summary(self) -> Memory | None:
        return next((memory for memory in self.memories if memory.kind == "episode"), None)

    @cached_property
    def first(self) -> Memory:
        return min(self.memories, key=lambda memory: memory.said_at)

    @cached_property
    def commit_ids(self) -> tuple[str, ...]:
        return self.summary.work.commits if self.summary and self.summary.work else ()

    @cached_property
    def commit_subjects(self) -> list[str]:
        return [memory.content.partition("\n")[0].strip() for memory in self.memories if form_of(memory) == "commit"]

    def edited(self, paths: Sequence[str]) -> bool:
        return any(path in memory.files for memory in self.memories for path in paths)

    def distance_to(self, commit: Commit) -> timedelta:
        return min(abs(memory.said_at - commit.authored_at) for memory in self.memories)

    def reasons(self, paths: Sequence[str]) -> list[Memory]:
        """The lessons that add to its summary: first those that give a cause, then those that name the file."""
        names = {PurePosixPath(path).name for path in paths}
        told = set(terms(self.summary.content)) if self.summary else set()

        def adds(lesson: Memory) -> bool:
            words = set(terms(lesson.content))
            is_retold = form_of(lesson) == "summary"  # a compaction's, which is of the whole session
            is_aside = bool(told) and form_of(lesson) == "remark" and not explains(lesson.content)
            return not (is_retold or is_aside) and len(words & told) < REPEATED_SHARE * len(words)

        def merit(lesson: Memory) -> tuple[bool, bool, float]:
            return explains(lesson.content), any(name in lesson.content for name in names), lesson.importance

        lessons = [memory for memory in self.memories if memory.kind == "lesson" and adds(memory)]
        return sorted(lessons, key=merit, reverse=True)[:MOST_REASONS]


Found = tuple[Trace, Commit | None, Match]


async def blame(view: View, paths: Sequence[str], log: Sequence[str]) -> list[Found]:
    """`paths` are one file's names, past and present, and `log` has a line for each of its commits."""
    commits = [_parsed(line) for line in log]
    traces = await _traces_near(view.where(Filter(kinds=["episode", "lesson"])), paths)
    return list(islice(_behind(traces, paths, commits), MOST_EPISODES))


def _parsed(line: str) -> Commit:
    if parts := _LOG_LINE.fullmatch(line.strip()):
        with suppress(ValueError, OverflowError):
            at = datetime.fromisoformat(parts[2])
            return Commit(parts[1], at.replace(tzinfo=at.tzinfo or UTC).astimezone(UTC), parts[3])
    raise Invalid(f"`{line}` is not a commit's id, time and subject. Give a line of git log --format='%h %aI %s'.")


async def _traces_near(view: View, paths: Sequence[str]) -> list[Trace]:
    """The episodes that are about a file, and the rest of their sessions, oldest first."""
    about = [memory async for memory in paced(view.where(Filter(files=paths)).newest_first())]
    sessions = {(memory.owner, memory.session_id) for memory in about if memory.session_id}
    beside = [memory async for memory in paced(view.where(Filter(sessions=sessions)).newest_first())]
    by_episode: dict[tuple[str, str], list[Memory]] = {}
    for memory in {each.id: each for each in (*about, *beside)}.values():
        episode = (memory.work and memory.work.episode) or memory.id
        by_episode.setdefault((memory.owner, episode), []).append(memory)
    return sorted(map(Trace, by_episode.values()), key=lambda trace: trace.first.said_at)


def _behind(traces: Sequence[Trace], paths: Sequence[str], commits: Sequence[Commit]) -> Iterator[Found]:
    """Each episode once, in the order of the commits. If those lead to none, all that edited the file, latest first."""
    editors = [trace for trace in traces if trace.edited(paths)]
    anchors = [(commit, *found) for commit in commits if (found := _anchor(commit, traces, editors))]
    behind = [(trace, commit, match) for commit, anchor, match in anchors for trace in _led_to(anchor, traces, paths)]
    certain = {id(trace) for trace, _, match in behind if match != "time"}
    given = set()
    for trace, commit, match in behind:
        if id(trace) not in given and (match != "time" or id(trace) not in certain):
            given.add(id(trace))
            yield trace, commit, match
    if not given:
        yield from ((trace, None, "file") for trace in reversed(editors))


def _anchor(commit: Commit, traces: Sequence[Trace], editors: Sequence[Trace]) -> tuple[Trace, Match] | None:
    """The episode that made the commit, or else the last that edited the file shortly before it."""
    for trace in traces:
        if any(known.startswith(commit.id) or commit.id.startswith(known) for known in trace.commit_ids):
            return trace, "commit"
    alike = [trace for trace in traces if commit.subject in trace.commit_subjects]
    if alike and len(commit.subject.split()) >= LEAST_SUBJECT_WORDS:
        return min(alike, key=lambda trace: trace.distance_to(commit)), "subject"
    earlier = [trace for trace in editors if trace.first.said_at <= commit.authored_at]
    if earlier and commit.authored_at - earlier[-1].first.said_at <= LONGEST_UNCOMMITTED:
        return earlier[-1], "time"
    return None


def _led_to(anchor: Trace, traces: Sequence[Trace], paths: Sequence[str]) -> list[Trace]:
    """One commit may hold the work of many requests: those that edited the file since its session's commit before.

    Those that explain most are given, oldest first.
    """
    session = (anchor.first.owner, anchor.first.session_id)
    place = next(place for place, trace in enumerate(traces) if trace is anchor)
    run = [anchor]
    for trace in reversed(traces[:place] if anchor.first.session_id else []):
        if (trace.first.owner, trace.first.session_id) != session:
            continue
        if trace.commit_ids or trace.commit_subjects:
            break
        run.append(trace)
    editors = [trace for trace in run if trace.edited(paths)] or [anchor]
    editors.sort(key=lambda trace: sum(explains(memory.content) for memory in trace.memories), reverse=True)
    return sorted(editors[:EPISODES_PER_COMMIT], key=lambda trace: trace.first.said_at)
