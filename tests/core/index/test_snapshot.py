import asyncio
import random

import numpy as np
import pytest
from msgspec.structs import replace

from muniment_core.index import Filter, snapshot
from muniment_core.index.index import property_keys
from muniment_core.records import Edge, Memory
from tests.core.index.samples import DIMENSIONS, LONG, edge, embedding, ids, indexed, memory, turn, view_of


@pytest.fixture
def index():
    vectors = embedding("long", np.eye(DIMENSIONS)[:3])
    index = indexed(turn("a"), memory("gone"), memory("long", LONG), vectors, edge("a", "BECAUSE", "long"))
    index.delete(Memory, "gone")
    return index


def save(index, folder):
    async def write(file):
        await snapshot.write(file, await index.frozen(), 7, "hash", lambda: None)

    path = folder / "snapshot"
    with path.open("wb") as file:
        asyncio.run(write(file))
    return path


def test_a_loaded_index_answers_alike_and_goes_on(index, tmp_path):
    loaded, *place = snapshot.load(save(index, tmp_path))
    assert place == [7, "hash"] and loaded.packed == index.packed

    def answers(index):
        index.put(turn("b"))
        view = view_of(index)
        rows = view.occurrences("pump"), view.nearest(np.eye(DIMENSIONS)[1], 1), view.beside(view.rows(), "after")
        return ids(view), view.edges("a"), [list(each) for each in rows]

    assert answers(loaded) == answers(index)


def test_an_index_with_many_links_is_saved(tmp_path):
    names = [f"m{number}" for number in range(100)]
    index = indexed(memory("why"), *map(memory, names), *(edge(name, "BECAUSE", "why") for name in names))
    assert len(view_of(snapshot.load(save(index, tmp_path))[0]).edges("why")) == 100


def test_a_flipped_bit_or_a_cut_anywhere_is_noticed(index, tmp_path):
    path = save(index, tmp_path)
    whole = path.read_bytes()
    for at in range(0, len(whole), 31):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert snapshot.load(path) is None


NAMES = ["pump", "valve", "boiler"]


class Writer:
    """Makes random changes of every kind to an index, and keeps their log."""

    def __init__(self, seed):
        self.index, self.log, self.chance = indexed(), [], random.Random(seed)

    def write(self):
        index, pick = self.index, self.chance.choice
        keys = list(index.first_rows)
        step = pick(["add", "add", "add", "amend", "amend", "embed", "link", "unlink", "delete"]) if keys else "add"
        if step == "add":
            content = " ".join(self.chance.choices([*NAMES, f"new{len(self.log)}"], k=pick([2, 5, 200])))
            change = turn(f"m{len(self.log)}", content=content, **self._attributes(keys))
        elif step == "amend":
            change = replace(index.get(pick(keys)), **self._attributes(keys))
        elif step == "embed":
            key = pick(keys)
            change = embedding(key, [[self.chance.random() for _ in range(DIMENSIONS)] for _ in index.rows_of(key)])
        elif step == "link":
            change = edge(pick(keys), "CONTRADICTS", pick(keys))
        else:
            change = (Memory, pick(keys)) if step == "delete" else (Edge, pick(["none", *index.edges]))
        self.log.append(change)
        replay(index, [change])

    def _attributes(self, keys):
        def some(values):
            return tuple(self.chance.sample(values, min(self.chance.randrange(3), len(values))))

        return {
            "tags": some(NAMES),
            "files": some(NAMES),
            "metadata": {"part": some(NAMES)},
            "sources": some(keys),
            "superseded_by": self.chance.choice([None, *some(keys)]),
            "project": f"project{len(self.log)}",  # enough of them to widen the column
        }


def replay(index, log):
    for change in log:
        if isinstance(change, tuple):
            index.delete(*change)
        else:
            index.put(change)
    return index


def contents(index):
    view = view_of(index)
    filters = [Filter(), *(Filter(tags=[name]) for name in NAMES), *(Filter(files=[name]) for name in NAMES)]
    filters += [Filter(properties=property_keys({"part": name})) for name in NAMES]
    return {
        "memories": [(each, view.referring_to(each.id), view.edges(each.id)) for each in view.newest_first()],
        "filtered": [ids(view.where(each)) for each in filters],
        "postings": {term: list(index.postings[term]) for term in index.postings},
        "threads": [list(view.beside(view.rows(), side)) for side in ("before", "after")],
        "projects": view.counts("project"),
        "disputes": view.disputes(),
        "unembedded": view.unembedded(1000),
    }


@pytest.mark.parametrize("seed", range(8))
def test_saved_under_constant_writes_it_is_the_index_as_it_was_and_a_replay_brings_it_up(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(snapshot, "_CHUNK", 500)
    writer, before = Writer(seed), 20 + 15 * seed
    for _ in range(before):
        writer.write()
    frozen = asyncio.run(writer.index.frozen())
    for _ in range(40):
        writer.write()
    with (tmp_path / "snapshot").open("wb") as file:
        asyncio.run(snapshot.write(file, frozen, before, "hash", writer.write))
    loaded, position, _ = snapshot.load(tmp_path / "snapshot")
    assert len(writer.log) > position + 50
    assert contents(loaded) == contents(replay(indexed(), writer.log[:position]))
    replay(loaded, writer.log[position:])
    rebuilt = replay(indexed(), writer.log)
    assert contents(loaded) == contents(rebuilt)
    rows = view_of(rebuilt).rows()
    assert np.array_equal(loaded.vectors.unit(rows), rebuilt.vectors.unit(rows))
