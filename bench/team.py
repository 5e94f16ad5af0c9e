"""A store as a team of twenty fills it: half from coding sessions in one repository, half from the workplace set."""

import random
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from bench import datasets
from bench.scratch import Scratch
from bench.sessions import edited_files
from bench.work import Developer
from muniment_client import Connection
from muniment_client.histories.sending import send_turns
from muniment_client.histories.turns import Turn
from muniment_client.repository.history import MOST_COMMITS

TEAM = datasets.workplace()[0]
GROUP, MEMBERS = "dev", 20
REPOSITORY = "shop"
PROJECT = f"git.example.org/team/{REPOSITORY}"
LEFT_UNMERGED = 4  # one branch in so many
# What one member adds in one stint: about half of it turns, and a twentieth written one fact at a time.
SESSIONS, IMPORTED, SINGLE = 2, 20, 2


def question(number: int) -> str:
    return TEAM.questions[number % len(TEAM.questions)].text


def news(number: int) -> str:
    return f"The limit of queue q{number} is {number % 97} messages."


def session(number: int) -> list[Turn]:
    turns = TEAM.sessions[number % len(TEAM.sessions)]
    time = (datetime.now(UTC) - timedelta(days=number % 365)).isoformat()
    return [turn | {"text": f"{turn['text']} (ticket T{number})", "time": time} for turn in turns]


class Coding:
    """Coding sessions to draw on without end, and the prompts, files and commits that occur in them."""

    def __init__(self, sessions: Sequence[list[Turn]]) -> None:
        self._sessions = [turns for turns in sessions if turns]
        random.Random(1).shuffle(self._sessions)
        turns = [turn for turns in self._sessions for turn in turns]
        self._prompts = [turn["text"][:2000] for turn in turns if turn["speaker"] == "user" and not turn.get("form")]
        self.files = edited_files(self._sessions)
        commits = [commit for turn in turns for commit in turn.get("activity", {}).get("commits", ())]
        days = (datetime.now(UTC) - timedelta(days=day) for day in range(MOST_COMMITS))
        self.log = [f"{commit} {day:%FT%T}+00:00 A change" for commit, day in zip(commits, days, strict=False)]

    def prompt(self, number: int) -> str:
        return str(self._prompts[number % len(self._prompts)])

    def session(self, number: int) -> list[Turn]:
        """Within the last year, and on a branch of its own."""
        turns = self._sessions[number % len(self._sessions)]
        start = datetime.now(UTC) - timedelta(days=1 + number % 365)
        times = ((start + timedelta(minutes=place)).isoformat() for place in range(len(turns)))
        return [turn | {"time": time, "branch": f"work-{number}"} for turn, time in zip(turns, times, strict=True)]


class Team:
    """All in one group. They share their conversations, and of their coding sessions the lessons."""

    def __init__(self, appliance: Scratch, coding: Coding) -> None:
        self.coding = coding
        appliance.admin.call("create_group", group_id=GROUP)
        appliance.admin.call("bind_project", group_id=GROUP, project=PROJECT)
        self.members = [Developer(appliance, f"member-{n}", REPOSITORY, group_id=GROUP) for n in range(MEMBERS)]
        for member in self.members:
            member.connection.call("share_lessons", project=PROJECT)
        self.members[0].commit(coding.files)
        self._stints = self._sessions = self._talked = self._coded = 0

    def grow_to(self, size: int) -> None:
        while self._talked + self._coded < size:
            if self._coded <= self._talked:
                member = self.members[self._sessions % MEMBERS].connection
                self._coded += _code(member.in_project(PROJECT), self.coding, self._sessions)
                self._sessions += 1
            else:
                self._stints += 1
                self._talked += _work(self.members[self._stints % MEMBERS].connection, self._stints)


def _code(member: Connection, coding: Coding, number: int) -> int:
    """Gives the number of memories added."""
    branch = f"work-{number}"
    send_turns(member, branch, coding.session(number))
    added = int(member.call("list_branches")["branches"].get(branch, 0))
    # Counted by rounds, so that each member has both kinds.
    if (number // MEMBERS + number) % LEFT_UNMERGED != 1:
        member.call("merge_branch", branch=branch)
    return added


def _work(member: Connection, stint: int) -> int:
    """Gives the number of memories added."""
    chance, added = random.Random(stint), IMPORTED + SINGLE
    for number in range(SESSIONS * stint, SESSIONS * (stint + 1)):
        counts = member.call("ingest_transcript", session_id=str(number), turns=session(number), group_id=GROUP)
        added += counts["added"] + counts["facts"]
    notes = (f"{' '.join(fact.text for fact in chance.sample(TEAM.facts, 2))} (T{stint}-{n})" for n in range(IMPORTED))
    member.call("import_memories", memories=[{"content": note} for note in notes])
    for number in range(SINGLE):
        member.call("add_memory", message=f"Service s{stint}-{number} listens on port {chance.randrange(1024, 9999)}.")
    member.call("agent_heartbeat", agent_id=f"stint {stint}")
    member.call("think_start", session_id=f"stint {stint}", initial_thought=question(stint))
    member.call("handoff", summary=question(stint))
    return added
