"""A home with a year of twenty developers' coding sessions in one repository, made of copies of real ones.

The sessions are imported and shared through the appliance once. Embedding a million passages would take an hour, so
the copies go straight into the store. Each has new ids, another developer, its own branch and a date within the year.
The rarest word of each text is respelled, so that the vocabulary grows, and noise is added to each vector.
"""

import asyncio
import json
import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from bench.scratch import Scratch, scratch
from bench.sessions import Project
from bench.work import imported
from muniment_client import Connection as Client
from muniment_core.changes import Batch, Change
from muniment_core.index import Index
from muniment_core.ledger import Ledger
from muniment_core.records import Embedding, Memory, Record, derived_id
from muniment_core.store import Connection, Store

DEVELOPERS = [f"dev{number}" for number in range(1, 21)]
LONER = DEVELOPERS[-1]  # is not in the group, so reads nobody else's lessons
GROUP = "team"
TOKENS_FILE = "developers.json"  # it is written last, and so marks a home that is filled
YEAR, NOISE = timedelta(days=365), 12
_WORD = re.compile(r"[a-z]{4,}")


def repository(project: Project) -> str:
    return f"git.example.org/team/{project.name}"


def fill(home: Path, project: Project, passages: int) -> None:
    with scratch() as source:
        developers = imported(source, project)
        _share(source, project, {name: each.connection for name, each in developers.items()}, earlier=True)
        source.stop()
        originals = asyncio.run(Originals.read(source.home))
    appliance = Scratch(home)
    appliance.start()
    try:
        tokens = {name: appliance.token(name) for name in DEVELOPERS}
        members = {name: appliance.connect(token) for name, token in tokens.items() if name != LONER}
        _share(appliance, project, members, earlier=False)
    finally:
        appliance.clients.close()
        appliance.stop()
    asyncio.run(_store(home, originals.copies(passages)))
    (home / "index.snapshot").unlink()
    (home / TOKENS_FILE).write_text(json.dumps(tokens))


def _share(appliance: Scratch, project: Project, members: Mapping[str, Client], *, earlier: bool) -> None:
    appliance.admin.call("create_group", group_id=GROUP)
    appliance.admin.call("bind_project", project=repository(project), group_id=GROUP)
    for name, member in members.items():
        appliance.admin.call("grant_role", principal_id=name, group_id=GROUP, role="worker")
        member.call("share_lessons", project=repository(project), earlier=earlier)


class Originals:
    def __init__(self, memories: list[Memory], embeddings: list[Embedding]) -> None:
        self._embeddings = {each.id: each for each in embeddings}
        self._sessions: dict[str | None, list[Memory]] = defaultdict(list)
        for memory in sorted(memories, key=lambda memory: memory.serial):
            self._sessions[memory.session_id].append(memory)
        words = {memory.id: _WORD.findall(memory.content) for memory in memories}
        uses = Counter(word for each in words.values() for word in each)
        self._rarest = {key: min(each, key=uses.__getitem__, default="") for key, each in words.items()}
        self._noise = np.random.default_rng(0)

    @classmethod
    async def read(cls, home: Path) -> "Originals":
        async with _opened(home) as store:
            memories = [each async for page in store.scan(Memory) for each in page]
            return cls(memories, [each async for page in store.scan(Embedding) for each in page])

    def copies(self, passages: int) -> Iterator[list[Record]]:
        """Whole sessions, oldest first, until they make this many passages."""
        chance, made, now = random.Random(0), 0, datetime.now(UTC)
        for number in count():
            letters = "".join(chance.sample(string.ascii_lowercase, 26))
            spelling = str.maketrans(string.ascii_lowercase, letters)
            for session in self._sessions.values():
                if made >= passages:
                    return
                ended = now - YEAR * (1 - made / passages)
                developer, shift = chance.choice(DEVELOPERS), ended - max(each.said_at for each in session)
                memories = [self._copy(each, number, developer, shift, spelling) for each in session]
                vectors = [self._perturbed(old.id, new.id) for old, new in zip(session, memories, strict=True)]
                made += sum(1 + len(each.cuts) for each in session)
                yield [*memories, *vectors]

    def _copy(self, memory: Memory, number: int, developer: str, shift: timedelta, spelling: dict[int, int]) -> Memory:
        def renamed(key: str | None) -> str | None:
            return key and derived_id(key, number)

        rarest = self._rarest[memory.id]
        return replace(
            memory,
            id=renamed(memory.id),
            space=f"private:{developer}",
            shared_with=() if developer == LONER else memory.shared_with,
            owner=developer,
            author=developer,
            user_id=developer,
            branch=memory.branch and f"{memory.branch}-{number}",
            content=memory.content.replace(rarest, rarest.translate(spelling)),
            said_at=memory.said_at + shift,
            valid_from=memory.valid_from + shift,
            valid_to=memory.valid_to and memory.valid_to + shift,
            recorded_at=memory.said_at + shift,
            session_id=renamed(memory.session_id),
            turn_id=renamed(memory.turn_id),
            work=memory.work and replace(memory.work, episode=renamed(memory.work.episode)),
            sources=tuple(map(renamed, memory.sources)),
            superseded_by=renamed(memory.superseded_by),
        )

    def _perturbed(self, original: str, copy: str) -> Embedding:
        embedding = self._embeddings[original]
        values = np.frombuffer(embedding.vectors, np.int8)
        noisy = values + self._noise.integers(-NOISE, NOISE + 1, len(values), np.int16)
        return replace(embedding, id=copy, vectors=noisy.clip(-127, 127).astype(np.int8).tobytes())


@asynccontextmanager
async def _opened(home: Path) -> AsyncIterator[Store]:
    connection = Connection(home / "store")
    try:
        yield Store(connection)
    finally:
        await connection.close()


class _NoIndex(Index):
    """The appliance builds its own when it starts."""

    async def put_paced(self, record: Record) -> None:
        pass


async def _store(home: Path, sessions: Iterator[list[Record]]) -> None:
    async with _opened(home) as store:
        ledger = Ledger(store, _NoIndex("", 1))
        await ledger.load()
        for records in sessions:
            batch = Batch()
            batch.put(*records)
            await ledger.append(Change(id=0, at=datetime.now(UTC), actor="bench", operation="ingest_transcript"), batch)
