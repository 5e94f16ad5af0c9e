import random
from collections import Counter
from datetime import timedelta, timezone

import numpy as np
import pytest
from msgspec.structs import replace

from muniment_core.index import Filter
from muniment_core.index.index import NONE, PassageFlag, best
from muniment_core.records import Edge, Memory
from muniment_core.text.analysis import terms
from tests.core.index.samples import (
    ANN,
    BOB,
    DIMENSIONS,
    LONG,
    TEAM,
    day,
    edge,
    embedding,
    ids,
    indexed,
    memory,
    turn,
    view_of,
)

WORDS = ["pump", "valve", "boiler", "hall", "gauge"]


def test_each_passage_is_a_row_and_a_term_is_posted_for_each_use():
    index = indexed(memory("short", "Pumps pump water."), memory("long", LONG))
    view = view_of(index)
    assert index.rows_of("long") == range(1, 4)
    assert "".join(map(view.passage, index.rows_of("long"))) == LONG
    assert Counter(ids(view, view.occurrences("pump"))) == {"short": 2, "long": 70}
    assert view.column("length", view.rows())[0] == 3


def test_a_changed_memory_keeps_its_rows_and_loses_its_old_links():
    index = indexed(memory("source"), memory("a", tags=("old",), files=("old.py",), sources=("source",)))
    index.put(memory("a", tags=("new",), files=("new.py",)))
    view = view_of(index)
    assert ids(view, view.occurrences("pump")) == ["source", "a"]
    assert [ids(view.where(Filter(tags=[tag]))) for tag in ("old", "new")] == [[], ["a"]]
    assert [ids(view.where(Filter(files=[file]))) for file in ("old.py", "new.py")] == [[], ["a"]]
    assert view.referring_to("source") == []


def test_a_memory_comes_back_as_it_was_given():
    said = day(0).astimezone(timezone(timedelta(hours=9)))
    given = memory("a", "ポンプ 🙂 \0" + LONG, said_at=said, metadata={"big": 1 << 63, "list": [1.5, None, True]})
    index = indexed(given)
    assert index.get("a") == index.at(1) == given and index.get("a").said_at.hour == 9


def test_a_column_widens_when_its_codes_run_out():
    view = view_of(indexed(*(memory(str(number), project=f"p{number}") for number in range(300))))
    assert [ids(view.where(Filter(projects=[f"p{each}"]))) for each in (0, 127, 299)] == [["0"], ["127"], ["299"]]


def test_arithmetic_on_the_codes_of_a_narrow_column_does_not_overflow():
    view = view_of(indexed(*(memory(str(number), project=f"p{number}") for number in range(60))))
    assert (view.column("project", view.rows()) * 32).max() == 59 * 32


def test_a_deleted_turn_leaves_its_neighbours_side_by_side():
    index = indexed(turn("a"), turn("b"), turn("other", space=BOB), turn("c"))
    index.delete(Memory, "b")
    index.put(turn("d"))
    view = view_of(index, ANN)
    a, c, d = rows = view.rows()
    assert index.get("b") is None
    assert list(view.beside(rows, "after")) == [c, d, NONE] and list(view.beside(rows, "before")) == [NONE, a, c]


def test_vectors_of_another_model_or_of_no_memory_are_passed_over():
    vector = np.ones((1, DIMENSIONS))
    vectors = embedding("a", vector), embedding("b", vector, model="other"), embedding("gone", vector)
    view = view_of(indexed(memory("a"), memory("b"), *vectors))
    assert [each.id for each in view.unembedded(10)] == ["b"]


def test_a_dispute_is_open_until_it_is_resolved_or_deleted():
    resolved, deleted, kept = (edge("a", "CONTRADICTS", target) for target in "bcd")
    index = indexed(*map(memory, "abcd"), resolved, deleted, kept, edge("b", "BECAUSE", "c"))
    index.put(replace(resolved, resolution="confirm"))
    index.delete(Edge, deleted.id)
    assert view_of(index).disputes() == [kept]
    assert [each.target for each in view_of(index).edges("a")] == ["b", "d"]


@pytest.mark.parametrize(
    ("content", "fields", "expected"),
    [
        ("Is it on?", {}, PassageFlag.ASKS),
        ("We moved yesterday.", {}, PassageFlag.FIRST_PERSON | PassageFlag.PAST | PassageFlag.TIMED),
        ("Port 80.", {"speaker": "Assistant"}, PassageFlag.NUMBER | PassageFlag.MACHINE | PassageFlag.SPOKEN),
        ("I know you, Bo.", {"entities": ("Bo",)}, PassageFlag.NAMES | PassageFlag.SAYS_I),
    ],
)
def test_flags(content, fields, expected):
    assert indexed(memory("a", content, **fields)).columns["flags"][0] == expected


def test_the_later_of_equal_scores_comes_first():
    assert [list(best(np.array([1.0, 3, 1, 3, 1]), count)) for count in (1, 3, 9)] == [[3], [3, 1, 4], [3, 1, 4, 2, 0]]


class PlainIndex:
    """What the index should answer, from dictionaries and loops. It makes random changes to itself and to an index."""

    def __init__(self, seed):
        self.chance, self.normal = random.Random(seed), np.random.default_rng(seed).normal
        self.memories, self.vectors = {}, {}

    def change(self, index, new_id):
        step = self.chance.choice(["add", "add", "amend", "amend", "embed", "delete"]) if self.memories else "add"
        key = new_id if step == "add" else self.chance.choice(list(self.memories))
        if step == "delete":
            del self.memories[key]
            index.delete(Memory, key)
        elif step == "embed":
            self.vectors[key] = self.normal(size=(len(self.memories[key].passages()), DIMENSIONS))
            index.put(embedding(key, self.vectors[key]))
        else:
            words = " ".join(self.chance.choices(WORDS, k=self.chance.choice([1, 4, 4, 200])))
            content = words if step == "add" else self.memories[key].content
            self.memories[key] = memory(key, content, **self._attributes())
            index.put(self.memories[key])

    def current(self, spaces):
        readable = {key: each for key, each in self.memories.items() if {*each.audience} & {*spaces}}
        return [each for each in readable.values() if not each.archived_at and each.superseded_by not in readable]

    def cosines(self, memories, query):
        for each in memories:
            if each.id in self.vectors:
                yield from self.vectors[each.id] @ query / np.linalg.norm(self.vectors[each.id], axis=1)
            else:
                yield from (0 for _ in each.passages())

    def _attributes(self):
        pick = self.chance.choice
        return {
            "space": pick([ANN, ANN, BOB, TEAM]),
            "shared_with": pick([(), (), (TEAM,)]),
            "tags": pick([(), ("ops",)]),
            "archived_at": pick([None, None, None, day(1)]),
            "superseded_by": pick([None, None, pick([None, *self.memories])]),
        }


@pytest.mark.parametrize("seed", range(5))
def test_after_any_changes_the_index_agrees_with_a_plain_model(seed):
    index, plain = indexed(), PlainIndex(seed)
    views = {spaces: view_of(index, *spaces).where(Filter()) for spaces in [(ANN,), (BOB, TEAM), (ANN, BOB, TEAM)]}
    query = np.full(DIMENSIONS, DIMENSIONS**-0.5)
    for number in range(80):
        plain.change(index, f"m{number}")
        for spaces, view in views.items():
            expected = plain.current(spaces)
            assert ids(view) == [each.id for each in expected]
            assert ids(view.where(Filter(tags=["ops"]))) == [each.id for each in expected if each.tags]
            uses = Counter({each.id: terms(each.content).count("pump") for each in expected})
            assert Counter(ids(view, view.occurrences("pump"))) == uses
            assert list(view.cosines(query)) == pytest.approx(list(plain.cosines(expected, query)), abs=0.02)
