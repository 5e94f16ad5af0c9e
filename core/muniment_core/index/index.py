"""The index: a column store, an inverted index and int8 vectors, kept in step with the records.

A row is one passage of one memory. Rows are only ever appended, and a deleted one stays, with no audience.
"""

import asyncio
import copy
import hashlib
import math
import re
import sys
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from enum import IntFlag, auto
from typing import Any, Generic, Self, TypeVar

import numpy as np
import simsimd
from numpy.typing import NDArray

from muniment_core.index.packing import pack, unpack
from muniment_core.pacing import LONG_TEXT, paced
from muniment_core.records import SHORT_ID, Edge, Embedding, Memory, Record
from muniment_core.text.analysis import MACHINE_SPEAKERS, USER_SPEAKERS, fold, is_first_person, terms, wording
from muniment_core.text.date_phrases import find_periods, mentions_loose_time
from muniment_core.text.dates import Period, month_terms

Rows = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Scores = NDArray[np.floating[Any]]
Key = TypeVar("Key", bound=Hashable)
NONE = -1
_ROWS_COPIED_AT_ONCE = 10_000
_COMPARED_CODES = 8  # for more than these, looking each row up in a table costs less

_CODE = np.int8  # a column of these widens as its codes run out: a narrow one is quicker to compare
_TYPES: dict[str, type[np.generic]] = {
    # Where the passage stands: its memory's first row, and its neighbours in a conversation or a long text.
    "first": np.int32,
    "before": np.int32,
    "after": np.int32,
    "thread": _CODE,
    # Codes for values that filters compare.
    "audience": _CODE,
    "owner": _CODE,
    "user_id": _CODE,
    "project": _CODE,
    "branch": _CODE,  # until it is merged
    "session": _CODE,
    "episode": _CODE,
    "voice": _CODE,
    "kind": _CODE,
    "tier": _CODE,
    "memory_type": _CODE,
    # State.
    "archived_at": np.float64,
    "embedded": np.bool_,
    "work": np.bool_,
    "successor": np.int32,
    "valid_from": np.float64,
    "valid_to": np.float64,
    "said_at": np.float64,
    # For ranking and for finding duplicates.
    "length": np.float32,
    "flags": np.uint16,
    "importance": np.float32,
    "utility": np.float32,
    "wording": np.int64,
    "short_id": np.uint32,
}

# Below this share of the rows that they lie among, copying a caller's out costs less than scanning everyone's.
_GATHER_SHARE = 0.3
_GATHERED_AT_ONCE = 8192  # so that the copy is still in the cache when it is read

_SELF = re.compile(r"\b(?:I|[Mm][ey]|[Ww]e|[Oo]ur)\b")
_OTHER = re.compile(r"\b[Yy]our?\b")
_PAST = re.compile(r"ed\b|\b(?:was|were|had|did|went|got|took|made)\b")
_NUMBER = re.compile(r"\d")

FOR_EVER = float("inf")
_LETTERS = re.compile(r"[^\W\d_]{2,}")


def with_room(array: NDArray[Any], size: int) -> NDArray[Any]:
    """The array, or a longer copy if it has fewer than `size` rows."""
    if size <= len(array):
        return array
    longer = np.zeros((max(size, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


async def with_room_offloaded(array: NDArray[Any], size: int) -> NDArray[Any]:
    """A large array is copied on a thread, where numpy lets go of the GIL. Nothing may change it meanwhile."""
    if size > max(len(array), _ROWS_COPIED_AT_ONCE):
        return await asyncio.to_thread(with_room, array, size)
    return with_room(array, size)


class Columns:
    """What is known of each passage, as arrays that grow in place. Values that filters compare are dictionary-coded."""

    def __init__(self) -> None:
        self.size = 0
        self._arrays = {name: np.zeros(0, kind) for name, kind in _TYPES.items()}
        self._codes: dict[str, dict[Hashable, int]] = {name: {} for name in _TYPES}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name][: self.size]

    def take(self, name: str, rows: Rows) -> NDArray[Any]:
        """Codes come as int32 however narrow their column is, so that arithmetic on them cannot overflow."""
        values = self[name].take(rows)
        return values.astype(np.int32, copy=False) if _TYPES[name] is _CODE else values

    async def make_room(self, size: int) -> None:
        if size > len(self._arrays["first"]):
            self._arrays = {name: await with_room_offloaded(array, size) for name, array in self._arrays.items()}

    def append(self, count: int) -> range:
        rows = range(self.size, self.size + count)
        self.size += count
        if self.size > len(self._arrays["first"]):
            self._arrays = {name: with_room(array, self.size) for name, array in self._arrays.items()}
        return rows

    def set(self, rows: range, **values: Any) -> None:
        where = rows.start if len(rows) == 1 else slice(rows.start, rows.stop)
        for name, value in values.items():
            self._arrays[name][where] = value

    def code(self, name: str, value: Hashable) -> int:
        """The number that stands for this value in the column, given out on first use."""
        if value is None:
            return NONE
        codes = self._codes[name]
        if value not in codes:
            column = self._arrays[name]
            if len(codes) > np.iinfo(column.dtype).max:
                self._arrays[name] = column.astype(f"i{2 * column.itemsize}")
            codes[value] = len(codes)
        return codes[value]

    def codes(self, name: str) -> dict[Any, int]:
        return self._codes[name]

    def holding(self, name: str, *values: Hashable) -> Mask:
        """The rows whose coded column holds one of the values."""
        known = self._codes[name]
        codes = [NONE if value is None else known[value] for value in values if value is None or value in known]
        column = self[name]
        if len(codes) > _COMPARED_CODES:
            wanted = np.zeros(len(known) + 1, bool)  # the last place is NONE's
            wanted[codes] = True
            return wanted.take(column)
        mask = np.zeros(self.size, bool)
        for code in codes:
            mask |= column == code
        return mask

    def frozen(self) -> Self:
        frozen = copy.copy(self)
        frozen._arrays = {name: self[name].copy() for name in self._arrays}
        frozen._codes = {name: codes.copy() for name, codes in self._codes.items()}
        return frozen


class Postings(Generic[Key]):
    """An inverted index: for each key, the sorted rows that hold it, once for each time they do.

    A list changes in place only by growing at its end, and is otherwise copied on write. So `frozen` can share them.
    """

    def __init__(self) -> None:
        self._rows: dict[Key, array[int]] = {}
        self._size = sys.maxsize  # rows from here on came after it was frozen

    def add(self, row: int, keys: Iterable[Key]) -> None:
        """For a row that is being appended to the index."""
        for key in keys:
            if (rows := self._rows.get(key)) is None:
                rows = self._rows[key] = array("i")
            rows.append(row)

    def change(self, rows: range, old: Set[Key], new: Set[Key]) -> None:
        """For rows that are in the index already."""
        for key in old ^ new:
            changed = self._rows.pop(key, array("i"))[:]
            place = slice(bisect_left(changed, rows.start), bisect_left(changed, rows.stop))
            changed[place] = array("i", rows if key in new else ())
            if changed:
                self._rows[key] = changed

    def __getitem__(self, key: Key) -> Rows:
        return np.array(self.listed(key), np.intp)

    def listed(self, key: Key) -> Sequence[int]:
        return self._rows.get(key, ())

    def __iter__(self) -> Iterator[Key]:
        return iter(self._rows)

    def frozen(self, size: int) -> Self:
        frozen = type(self)()
        frozen._rows, frozen._size = self._rows.copy(), size
        return frozen

    def __reduce__(self) -> tuple[Any, ...]:
        lists = ((key, rows[: bisect_left(rows, self._size)]) for key, rows in self._rows.items())
        return type(self), (), None, None, lists

    def __setitem__(self, key: Key, rows: "array[int]") -> None:
        self._rows[key] = rows


def quantize(vectors: Scores) -> NDArray[np.int8]:
    """Each vector scaled to fill int8. Cosines do not depend on the scale, so it is not kept."""
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)
    return np.asarray(np.rint(vectors * (127 / largest)), np.int8)


class Vectors:
    """Passage vectors as int8, searched exhaustively with SIMD."""

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._values = np.zeros((0, dimensions), np.int8)
        self._inverse_norms = np.zeros(0, np.float32)

    async def make_room(self, size: int) -> None:
        self._values = await with_room_offloaded(self._values, size)

    def grow(self, size: int) -> None:
        self._values = with_room(self._values, size)
        self._inverse_norms = with_room(self._inverse_norms, size)

    def set(self, first_row: int, packed: bytes) -> None:
        values = np.frombuffer(packed, np.int8).reshape(-1, self.dimensions)
        rows = slice(first_row, first_row + len(values))
        self._values[rows] = values
        self._inverse_norms[rows] = 1 / np.maximum(np.linalg.norm(values, axis=1), 1)

    def frozen(self, size: int) -> Self:
        """It shares the arrays, so a vector that is set later may show in it, whole or in part."""
        frozen = type(self)(self.dimensions)
        frozen._values, frozen._inverse_norms = self._values[:size], self._inverse_norms[:size]
        return frozen

    def __setstate__(self, state: dict[str, Any]) -> None:
        """It grows now, before the rest of the index is loaded: growing takes twice its memory for a moment."""
        vars(self).update(state)
        self.grow(len(self._values) + 1)

    def unit(self, rows: Rows) -> Scores:
        return np.asarray(self._values.take(rows, 0) * self._inverse_norms[rows, None])

    def cosines(self, vector: Scores, *parts: Rows) -> list[Scores]:
        """For each sorted list of rows, their cosines to a unit vector. It may run on a thread, beside writes."""
        query, filled = quantize(vector)[None], [rows for rows in parts if len(rows)]
        start, stop = min((rows[0] for rows in filled), default=0), max((rows[-1] + 1 for rows in filled), default=0)
        scale = 1 / max(float(np.linalg.norm(query)), 1)
        if sum(map(len, parts)) <= _GATHER_SHARE * (stop - start):
            return [self._gathered_dots(query, rows) * self._inverse_norms[rows] * scale for rows in parts]
        cosines = _dots(query, self._values[start:stop]) * self._inverse_norms[start:stop] * scale
        return [cosines if len(rows) == len(cosines) else cosines.take(rows - start) for rows in parts]

    def _gathered_dots(self, query: NDArray[np.int8], rows: Rows) -> Scores:
        dots = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _GATHERED_AT_ONCE):
            block = slice(start, start + _GATHERED_AT_ONCE)
            dots[block] = _dots(query, self._values.take(rows[block], 0))
        return dots


def best(scores: Scores, count: int) -> Rows:
    """The places of the highest scores, highest first. Ties go to the later place, whatever else is in the array."""
    if len(scores) > count:
        # At least `count` scores reach a sample's last place, so few are left to sort.
        sample = scores[:: math.isqrt(len(scores) // (8 * max(count, 1))) or 1]
        places = (scores >= np.partition(sample, -count)[-count]).nonzero()[0]
    else:
        places = np.arange(len(scores))
    order: Rows = scores.take(places).argsort(kind="stable")[::-1][:count]
    return np.asarray(places[order])


def _dots(query: NDArray[np.int8], values: NDArray[np.int8]) -> Scores:
    if not len(values):
        return np.zeros(0, np.float32)
    return np.asarray(simsimd.cdist(query, values, metric="dot", out_dtype="float32"))[0]  # type: ignore[no-any-return]


class PassageFlag(IntFlag):
    """What kind of utterance a passage is, as bits that ranking reads."""

    ASKS = auto()
    FIRST_PERSON = auto()
    PAST = auto()
    TIMED = auto()
    NUMBER = auto()
    NAMES = auto()
    MACHINE = auto()
    SPOKEN = auto()  # a turn, or a fact drawn from one
    SAYS_I = auto()


def passage_flags(passage: str, memory: Memory, periods: list[Period]) -> int:
    present = (
        "?" in passage or "？" in passage,
        len(_SELF.findall(passage)) > len(_OTHER.findall(passage)),
        _PAST.search(passage),
        periods or mentions_loose_time(passage),
        _NUMBER.search(passage),
        memory.entities,
        (memory.speaker or "").lower() in MACHINE_SPEAKERS,
        memory.speaker,
        is_first_person(passage),
    )
    return sum(flag.value for flag, holds in zip(PassageFlag, present, strict=True) if holds)


def wording_key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(wording(text).encode(), digest_size=8).digest(), signed=True)


def short_id_key(memory_id: str) -> int:
    return zlib.crc32(memory_id[:SHORT_ID].encode())


Property = tuple[str, bool, object]  # a name, whether the value is a boolean (which would equal 0 or 1), and the value


def property_keys(properties: Mapping[str, object] | None) -> set[Property]:
    """One for each text, number or boolean, whether it stands alone or in a list."""
    return {
        (name, isinstance(value, bool), value)
        for name, given in (properties or {}).items()
        for value in (given if isinstance(given, list | tuple) else [given])
        if isinstance(value, str | int | float)
    }


def entity_term(name: str) -> str:
    """Entities, speakers and users share the postings with words, under marks that no word's term begins with."""
    return f"@{fold(name).casefold()}"


def speaker_term(word: str) -> str:
    return f"~{fold(word).casefold()}"


def user_term(word: str) -> str:
    return f"^{fold(word).casefold()}"


class Index:
    TYPES = (Memory, Embedding, Edge)

    def __init__(self, model: str, dimensions: int) -> None:
        self.model = model
        self.version = 0
        self.columns = Columns()
        self.vectors = Vectors(dimensions)
        self.postings = Postings[str]()
        self.packed: list[bytes | None] = []  # each memory, at its first row
        self.first_rows: dict[str, int] = {}
        self.tagged = Postings[str]()
        self.with_property = Postings[Property]()
        self.edited = Postings[str]()  # by file
        self.referrers = Postings[str]()  # by the id that they name, and only their first rows
        self.edges: dict[str, Edge] = {}
        # Each set is replaced, never changed. Not frozensets: a pickler in fast mode fails after fifty of those.
        self.edges_at: dict[str, set[str]] = {}
        self.disputes: set[str] = set()
        self._thread_tails: dict[int, int] = {}

    def put(self, record: Record) -> None:
        """A memory must come before its embedding, and new memories in storage order."""
        self.version += 1
        match record:
            case Memory():
                self._put_memory(record)
            case Embedding() if record.model == self.model and record.id in self.first_rows:
                rows = self.rows_of(record.id)
                self.vectors.set(rows.start, record.vectors)
                self.columns.set(rows, embedded=True)
            case Edge():
                self.edges[record.id] = record
                if record.type == "CONTRADICTS" and not record.resolution:
                    self.disputes.add(record.id)
                else:
                    self.disputes.discard(record.id)
                for end in (record.source, record.target):
                    self.edges_at[end] = self.edges_at.get(end, set()) | {record.id}

    async def put_paced(self, record: Record) -> None:
        """As `put`, but searches go on while a long text is indexed or the arrays grow.

        None of them sees a part of a memory. Only one call may run at a time.
        """
        if not isinstance(record, Memory) or record.id in self.first_rows:
            self.put(record)
            return
        size = self.columns.size + 1 + len(record.cuts)
        await self.columns.make_room(size)
        await self.vectors.make_room(size)
        if len(record.content) <= LONG_TEXT:
            self.put(record)
            return
        key = await asyncio.to_thread(wording_key, record.content)
        self.version += 1
        rows = self._reserve(record)
        self.columns.set(rows, audience=NONE, thread=NONE, successor=NONE)  # as if deleted
        names = _name_terms(record)
        async for row in paced(rows):
            self._index_passage(row, record.passage(row - rows.start), record, names)
        self.version += 1
        self._publish(rows, record, key)

    def delete(self, kind: type[Record], record_id: str) -> None:
        self.version += 1
        if kind is Edge and (edge := self.edges.pop(record_id, None)):
            self.disputes.discard(record_id)
            for end in (edge.source, edge.target):
                self.edges_at[end] = self.edges_at[end] - {record_id}
        elif kind is Memory and record_id in self.first_rows:
            rows = self.rows_of(record_id)
            self._relink(rows, self.at(rows.start), None)
            self.columns.set(rows, audience=NONE)
            self._rethread(rows, NONE)
            self.packed[rows.start] = None
            del self.first_rows[record_id]

    def get(self, memory_id: str) -> Memory | None:
        row = self.first_rows.get(memory_id)
        return None if row is None else self.at(row)

    def rows_of(self, memory_id: str) -> range:
        first = self.first_rows[memory_id]
        return range(first, first + 1 + len(self.at(first).cuts))

    def at(self, row: int) -> Memory:
        packed = self.packed[row] or self.packed[self.columns["first"][row]]
        assert packed, "a deleted row is in no view"
        return unpack(packed)

    async def frozen(self) -> Self:
        """A copy to pickle while this one goes on changing. Nothing may change this one until the copy is made.

        It shares all that is large. Replaying the later changes onto it mends any vector that they have torn.
        """
        frozen, size = copy.copy(self), self.columns.size
        frozen.columns = await asyncio.to_thread(self.columns.frozen)
        frozen.vectors = self.vectors.frozen(size)
        async for name, part in paced(vars(self).items()):
            if isinstance(part, Postings):
                setattr(frozen, name, part.frozen(size))
            elif isinstance(part, list | dict | set):
                setattr(frozen, name, part.copy())
        return frozen

    def _put_memory(self, memory: Memory) -> None:
        if memory.id not in self.first_rows:
            self._append(memory)
            return
        rows = self.rows_of(memory.id)
        self._relink(rows, self.at(rows.start), memory)
        self._rethread(rows, self.columns.code("thread", _thread(memory)))
        self._set_attributes(rows, memory)

    def _append(self, memory: Memory) -> None:
        rows, names = self._reserve(memory), _name_terms(memory)
        for row, passage in zip(rows, memory.passages(), strict=True):
            self._index_passage(row, passage, memory, names)
        self._publish(rows, memory, wording_key(memory.content))

    def _reserve(self, memory: Memory) -> range:
        rows = self.columns.append(1 + len(memory.cuts))
        self.vectors.grow(self.columns.size)
        self.packed += [None] * len(rows)
        self.columns.set(rows, first=rows.start)
        self.postings.add(rows.start, map(entity_term, memory.entities))
        return rows

    def _index_passage(self, row: int, passage: str, memory: Memory, names: list[str]) -> None:
        words = terms(passage)
        periods = find_periods(passage, memory.said_at)
        self.postings.add(row, words + month_terms(periods) + names)
        self.columns.set(range(row, row + 1), length=len(words), flags=passage_flags(passage, memory, periods))

    def _publish(self, rows: range, memory: Memory, key: int) -> None:
        """Give the rows their memory, and put them at the end of its thread. `key` is that of its wording."""
        self.first_rows[memory.id] = rows.start
        thread = self.columns.code("thread", _thread(memory))
        self.columns.set(rows, thread=thread, wording=key, short_id=short_id_key(memory.id), before=NONE, after=NONE)
        if thread != NONE:
            for row in rows:
                if (before := self._thread_tails.get(thread, NONE)) != NONE:
                    self.columns["before"][row], self.columns["after"][before] = before, row
                self._thread_tails[thread] = row
        self._set_attributes(rows, memory)
        self._link(rows, memory)

    def _rethread(self, rows: range, thread: int) -> None:
        """Take passages from one thread to another, and close up both."""
        if (left := int(self.columns["thread"][rows.start])) == thread:
            return
        self.columns.set(rows, thread=thread, before=NONE, after=NONE)
        for changed in {left, thread} - {NONE}:
            members = np.flatnonzero(self.columns["thread"] == changed)
            chain = np.concatenate(([NONE], members, [NONE]))
            self.columns["before"][members], self.columns["after"][members] = chain[:-2], chain[2:]
            self._thread_tails[changed] = int(chain[-2])

    def _set_attributes(self, rows: range, memory: Memory) -> None:
        self.packed[rows.start] = pack(memory)
        coded = {
            name: getattr(memory, name)
            for name in ("audience", "owner", "user_id", "project", "kind", "tier", "memory_type")
        }
        coded["voice"] = memory.user_id if _in_its_users_words(memory) else memory.speaker
        coded["session"] = memory.session_id and (memory.owner, memory.session_id)
        coded["branch"] = memory.unmerged_branch
        coded["episode"] = memory.work.episode if memory.work else None
        self.columns.set(
            rows,
            **{name: self.columns.code(name, value) for name, value in coded.items()},
            archived_at=memory.archived_at.timestamp() if memory.archived_at else FOR_EVER,
            work=memory.work is not None,
            successor=self.first_rows.get(memory.superseded_by or "", NONE),
            valid_from=memory.valid_from.timestamp(),
            valid_to=memory.valid_to.timestamp() if memory.valid_to else FOR_EVER,
            said_at=memory.said_at.timestamp(),
            importance=memory.importance,
            utility=memory.utility,
        )

    def _link(self, rows: range, memory: Memory) -> None:
        for postings, linked, keys in self._links(rows, memory):
            for row in linked if keys else ():
                postings.add(row, keys)
        for referrer in map(self.at, self.referrers.listed(memory.id)):
            if referrer.superseded_by == memory.id:
                self.columns.set(self.rows_of(referrer.id), successor=rows.start)

    def _relink(self, rows: range, old: Memory, new: Memory | None) -> None:
        for (postings, linked, before), (*_, after) in zip(self._links(rows, old), self._links(rows, new), strict=True):
            postings.change(linked, before, after)

    def _links(self, rows: range, memory: Memory | None) -> list[tuple[Postings[Any], range, Set[Any]]]:
        """For what can change about a memory: where it is posted, with which of its rows, and under which keys."""
        return [
            (self.tagged, rows, set(memory.tags if memory else ())),
            (self.with_property, rows, property_keys(memory.metadata if memory else None)),
            (self.edited, rows, set(memory.files if memory else ())),
            (self.referrers, rows[:1], set(_references(memory) if memory else ())),
        ]


def _in_its_users_words(memory: Memory) -> bool:
    return memory.speaker.lower() in USER_SPEAKERS if memory.speaker else memory.kind != "section"


def _name_terms(memory: Memory) -> list[str]:
    """What a query may call the one whose words these are: `ann.lee@example.com` is Ann, or Lee."""
    if _in_its_users_words(memory):
        return [user_term(word) for word in _LETTERS.findall(memory.user_id.partition("@")[0]) if terms(word)]
    return [speaker_term(word) for word in (memory.speaker or "").split() if terms(word)]


def _references(memory: Memory) -> list[str]:
    return [target for target in (*memory.sources, memory.superseded_by, memory.same_as) if target]


def _thread(memory: Memory) -> object:
    """What consecutive passages share. It holds all that decides who reads them, so no hidden turn parts two others."""
    if memory.session_id and memory.kind in ("turn", "section"):
        return (memory.audience, memory.owner, memory.user_id, memory.session_id, memory.tier, memory.tags)
    return memory.id if memory.cuts else None
