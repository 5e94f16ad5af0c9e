"""The index as one caller sees it: a boolean mask of the rows that they may read and that their request asks for.

What the caller may not read takes no part in anything that a view returns.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, reduce
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from muniment_core.index.index import (
    FOR_EVER,
    NONE,
    Index,
    Mask,
    Property,
    Rows,
    Scores,
    best,
    entity_term,
    short_id_key,
    speaker_term,
    user_term,
    wording_key,
)
from muniment_core.records import Edge, Memory
from muniment_core.text.analysis import terms, wording

CACHED_SELECTIONS = 16

NO_PROJECT = "*"  # as an alias: the project's sessions used to be stored with none


@dataclass(frozen=True)
class GrantScope:
    """The part of a space that a grant opens."""

    space: str
    tier: str | None = None
    tag: str | None = None

    def admits(self, memory: Memory) -> bool:
        return memory.space == self.space and self.tier in (None, memory.tier) and self.tag in (None, *memory.tags)


@dataclass(frozen=True)
class Reach:
    """All that a caller may read: whole spaces, and what grants open of others."""

    spaces: frozenset[str] = frozenset()
    grants: tuple[GrantScope, ...] = ()
    everything: bool = False
    end_users: bool = True  # whether it takes in what an owner keeps for a `user_id` other than their own


@dataclass(frozen=True, kw_only=True)
class Filter:
    """By default, what is current: neither archived nor superseded. A collection matches any of its values."""

    spaces: Collection[str] | None = None  # written in one of these, or to a federation that held one
    owners: Collection[str] | None = None
    user_ids: Collection[str] | None = None
    projects: Collection[str | None] | None = None
    unfiled_sessions: bool = False  # beside `projects`, what came from a session and has no project
    branches: Collection[str | None] | None = None  # None stands for the default branch, and all merged into it
    files: Collection[str] | None = None  # it edited or names one of these
    about: str | None = None  # a name or a file that it mentions or edited, or the person whose it is
    work: bool | None = None  # whether it is part of a session with a coding agent
    without: Collection[str] = ()  # ids
    sessions: Collection[tuple[str, str]] | None = None  # (owner, session_id)
    not_sessions: Collection[tuple[str, str]] = ()
    kinds: Collection[str] | None = None
    tiers: Collection[str] | None = None
    memory_types: Collection[str] | None = None
    tags: Collection[str] | None = None
    properties: Collection[Property] = ()  # it has all of these
    time_from: datetime | None = None  # on event time, inclusive
    time_to: datetime | None = None
    as_of: datetime | None = None  # what was valid then, even if it has been superseded or archived since
    superseded: bool = False  # these too
    archived: bool = False  # these too
    only_archived: bool = False

    def key(self) -> Hashable:
        given = ((name, value) for name, value in vars(self).items() if value is not None)
        return tuple(
            (name, value if isinstance(value, bool | datetime | str) else frozenset(value)) for name, value in given
        )


class Readable:
    """The rows of a reach at one version of the index, with the slow parts that most filters of it have in common."""

    def __init__(self, index: Index, mask: Mask) -> None:
        self.mask, self._archived_at, self._successors = mask, index.columns["archived_at"], index.columns["successor"]

    @cached_property
    def unarchived(self) -> Mask:
        return np.asarray(self._archived_at == FOR_EVER)

    @cached_property
    def superseded(self) -> Rows:
        """A successor that the caller cannot read supersedes nothing for them."""
        rows = np.flatnonzero(self._successors != NONE)
        return rows.compress(self.mask[self._successors[rows]])


class Selection:
    """The rows that a reach and some filters choose, at one version of the index."""

    def __init__(self, index: Index, readable: Readable, mask: Mask) -> None:
        self.version, self.readable, self.mask = index.version, readable, mask
        self._lengths, self._firsts = index.columns["length"], index.columns["first"]
        self.group_lengths: dict[str, Scores] = {}
        mask.flags.writeable = False

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.mask)

    @cached_property
    def first_rows(self) -> Rows:
        rows = self.rows.compress(self._firsts[self.rows] == self.rows)
        rows.flags.writeable = False
        return rows

    @cached_property
    def mean_length(self) -> float:
        return float(self._lengths[self.rows].sum(dtype=np.float64)) / max(len(self.rows), 1)


_cache: WeakKeyDictionary[Index, dict[Hashable, Selection]] = WeakKeyDictionary()


def select(index: Index, reach: Reach, filters: tuple[Filter, ...]) -> Selection:
    """Between two writes, callers who ask for the same rows share the work of choosing them."""
    key = (reach, *(narrower.key() for narrower in filters))
    selection = _cache.get(index, {}).get(key)
    if selection and selection.version == index.version:
        return selection
    if filters:
        wider = select(index, reach, filters[:-1])
        selection = Selection(index, wider.readable, wider.mask & _selected(index, filters[-1], wider.readable))
    else:
        readable = Readable(index, _readable(index, reach))
        selection = Selection(index, readable, readable.mask)
    current = [(key, each) for key, each in _cache.get(index, {}).items() if each.version == index.version]
    _cache[index] = dict([*current[-CACHED_SELECTIONS:], (key, selection)])
    return selection


def _readable(index: Index, reach: Reach) -> Mask:
    if reach.everything:
        return np.asarray(index.columns["audience"] != NONE)
    mask = _shared_with(index, reach.spaces)
    for grant in reach.grants:
        audiences = [audience for audience in index.columns.codes("audience") if audience[0] == grant.space]
        part = index.columns.holding("audience", *audiences)
        if grant.tier:
            part &= index.columns.holding("tier", grant.tier)
        if grant.tag:
            part &= _tagged(index, [grant.tag])
        mask |= part
    return mask if reach.end_users else mask & _kept_for_oneself(index)


def _kept_for_oneself(index: Index) -> Mask:
    columns = index.columns
    as_user = np.array([*(columns.codes("user_id").get(owner, NONE) for owner in columns.codes("owner")), NONE])
    return np.asarray(as_user[columns["owner"]] == columns["user_id"])


def _selected(index: Index, wanted: Filter, readable: Readable) -> Mask:
    columns = index.columns
    if wanted.only_archived:
        mask: Mask = ~readable.unarchived
    elif wanted.archived:
        mask = np.ones(columns.size, bool)
    elif wanted.as_of:
        mask = columns["archived_at"] > wanted.as_of.timestamp()
    else:
        mask = readable.unarchived.copy()
    coded = {
        "owner": wanted.owners,
        "user_id": wanted.user_ids,
        "branch": wanted.branches,
        "session": wanted.sessions,
        "kind": wanted.kinds,
        "tier": wanted.tiers,
        "memory_type": wanted.memory_types,
    }
    for name, values in coded.items():
        if values is not None:
            mask &= columns.holding(name, *values)
    if wanted.projects is not None:
        in_project = columns.holding("project", *wanted.projects)
        if wanted.unfiled_sessions:
            in_project |= (columns["project"] == NONE) & (columns["session"] != NONE)
        mask &= in_project
    if wanted.not_sessions:
        mask &= ~columns.holding("session", *wanted.not_sessions)
    if wanted.spaces is not None:
        mask &= _shared_with(index, wanted.spaces)
    if wanted.tags is not None:
        mask &= _tagged(index, wanted.tags)
    for key in wanted.properties:
        having = np.zeros(columns.size, bool)
        having[index.with_property[key]] = True
        mask &= having
    if wanted.files is not None:
        mask &= _about_files(index, wanted.files)
    if wanted.about:
        mask &= _about(index, wanted.about)
    if wanted.work is not None:
        mask &= columns["work"] == wanted.work
    for memory_id in wanted.without:
        if memory_id in index.first_rows:
            mask[index.rows_of(memory_id)] = False
    if wanted.time_from:
        mask &= columns["valid_from"] >= wanted.time_from.timestamp()
    for latest in filter(None, (wanted.time_to, wanted.as_of)):
        mask &= columns["valid_from"] <= latest.timestamp()
    if wanted.as_of:
        rows = readable.superseded
        mask[rows[columns["valid_to"][rows] <= wanted.as_of.timestamp()]] = False
    elif not wanted.superseded:
        mask[readable.superseded] = False
    return mask


def _shared_with(index: Index, spaces: Collection[str]) -> Mask:
    wanted = set(spaces)
    audiences = [audience for audience in index.columns.codes("audience") if not wanted.isdisjoint(audience)]
    return index.columns.holding("audience", *audiences)


def _about_files(index: Index, paths: Collection[str]) -> Mask:
    """A path relative to the repository matches whole. An absolute one matches by its end."""
    mask = np.zeros(index.columns.size, bool)
    for path in paths:
        parts = path.removeprefix("./").split("/")
        starts = range(1, max(len(parts) - 1, 2)) if path.startswith("/") else [0]
        names = {"/".join(parts[start:]) for start in starts}
        for file in names | {parts[-1]} if path.startswith("/") else names:
            mask[index.edited[file]] = True
        for name in names:
            for term in terms(name)[:1]:  # the first is the whole path
                mask[index.postings[term]] = True
    return mask


def _about(index: Index, name: str) -> Mask:
    """Every passage of the memories that have one about it."""
    mask = index.columns.holding("user_id", name, name.casefold())
    mask[index.postings[entity_term(name)]] = True
    mask[index.postings[speaker_term(name)]] = True
    if words := terms(name):
        mask[reduce(np.intersect1d, (index.postings[word] for word in words))] = True
    for file in index.edited:
        if f"/{name}/" in f"/{file}/":
            mask[index.edited[file]] = True
    return np.asarray(np.isin(index.columns["first"], index.columns["first"][mask]))


def _tagged(index: Index, tags: Collection[str]) -> Mask:
    mask = np.zeros(index.columns.size, bool)
    for tag in tags:
        mask[index.tagged[tag]] = True
    return mask


@dataclass(frozen=True)
class Aliases:
    """A project's other names. Memories keep the name that they were stored under, and a view joins them."""

    project: str | None = None
    names: tuple[str, ...] = ()

    def canonical(self, project: str | None) -> str | None:
        return self.project if self.project and project in self.names else project

    def is_plain_folder(self, project: str | None) -> bool:
        """Whether the project is the caller's own, and a folder outside any repository."""
        return project == self.project and NO_PROJECT in self.names

    def widened(self, wanted: Filter) -> Filter:
        """A filter for the project under any of its names becomes one for all of them."""
        if not (self.project and self.names and wanted.projects):
            return wanted
        if self.project not in map(self.canonical, wanted.projects):
            return wanted
        projects = {self.project, *self.names, *wanted.projects}
        return replace(wanted, projects=projects, unfiled_sessions=NO_PROJECT in self.names)


class View:
    """A caller's reach, narrowed by filters. It follows the index, so it shows what the handler has just written.

    Every method keeps to the filters, and gives each memory as this caller knows it: with no link to a hidden one.
    """

    def __init__(self, index: Index, reach: Reach, filters: tuple[Filter, ...] = (), wider: "View | None" = None):
        self._index, self._reach, self._filters = index, reach, filters
        self._selection: Selection | None = None
        self.opened: dict[str, str] = wider.opened if wider else {}  # the space of each memory given out, by id
        self.aliases: Aliases = wider.aliases if wider else Aliases()

    def where(self, narrower: Filter) -> "View":
        return View(self._index, self._reach, (*self._filters, self.aliases.widened(narrower)), self)

    def with_aliases(self, aliases: Aliases) -> "View":
        view = View(self._index, self._reach, self._filters, self)
        view.aliases = aliases
        return view

    # Memories

    def get(self, memory_id: str) -> Memory | None:
        row = self.row_of(memory_id)
        return None if row is None else self.memory(row)

    def by_short_id(self, short_id: str) -> list[Memory]:
        rows = np.flatnonzero(self._index.columns["short_id"] == short_id_key(short_id))
        return [memory for memory in self._memories(rows) if memory.id.startswith(short_id)]

    def each(self, ids: Iterable[str]) -> list[Memory]:
        """Those of the memories that are in view, in the order given."""
        return [memory for memory_id in ids if (memory := self.get(memory_id))]

    def newest_first(self, before: str | None = None) -> Iterator[Memory]:
        """In reverse storage order, starting after the memory `before`."""
        rows = self.first_rows()
        if before is not None:
            rows = rows[rows < self._index.first_rows[before]]
        return (self.memory(row) for row in rows[::-1] if self.mask[row])

    def count(self) -> int:
        """Of memories."""
        return len(self.first_rows())

    def counts(self, name: str) -> dict[str, int]:
        """How many memories have each value of a coded column, in the values' order. It opens none."""
        codes, counts = np.unique(self.column(name, self.first_rows()), return_counts=True)
        found = dict(zip(codes.tolist(), counts.tolist(), strict=True))
        return dict(
            sorted((value, found[code]) for value, code in self._index.columns.codes(name).items() if code in found)
        )

    def worded_like(self, texts: Collection[str]) -> dict[str, list[Memory]]:
        """The memories that repeat any of the texts, by `wording`, oldest first."""
        rows = np.flatnonzero(np.isin(self._index.columns["wording"], [wording_key(text) for text in texts]))
        found: dict[str, list[Memory]] = {}
        for memory in self._memories(rows):
            found.setdefault(wording(memory.content), []).append(memory)
        return found

    def wording_of(self, memory: Memory, shown: str) -> int:
        """The `wording_key` of what is shown of a memory, which the index has if that is all of it."""
        if shown != memory.content:
            return wording_key(shown)
        return int(self._index.columns["wording"][self._index.first_rows[memory.id]])

    def mentioning(self, entity: str) -> list[Memory]:
        return self._memories(self.entity_rows(entity))

    def referring_to(self, memory_id: str) -> list[Memory]:
        """The memories that name this one as a source, as their successor or as the same fact, oldest first."""
        mask = self.mask
        return [self.memory(row) for row in self._index.referrers.listed(memory_id) if mask[row]]

    def ended_referrers(self, memory_id: str) -> list[Memory]:
        """Those of `referring_to` that someone has archived or superseded. It opens no other."""
        index, mask = self._index, self.mask
        archived_at, successor = index.columns["archived_at"], index.columns["successor"]
        rows = index.referrers.listed(memory_id)
        ended = (row for row in rows if archived_at[row] != FOR_EVER or successor[row] != NONE)
        return [self.memory(row) for row in ended if mask[row]]

    def edges(self, memory_id: str) -> list[Edge]:
        """The edges at a memory whose ends are both in view, oldest first."""
        edge_ids = self._index.edges_at.get(memory_id)
        return self._shown(edge_ids) if edge_ids else []

    def edges_by_id(self, ids: Iterable[str]) -> list[Edge]:
        """Those of the edges whose ends are both in view, oldest first."""
        return self._shown(edge_id for edge_id in ids if edge_id in self._index.edges)

    def disputes(self) -> list[Edge]:
        """The open CONTRADICTS edges whose ends are both in view, oldest first."""
        return self._shown(self._index.disputes)

    def sessions(self, owner: str) -> list[str]:
        """The owner's sessions, the one that was last spoken in first."""
        columns = self._index.columns
        rows = np.flatnonzero(self.mask & columns.holding("owner", owner) & columns.holding("kind", "turn"))
        rows = rows[columns["session"][rows] != NONE]
        rows = rows[np.argsort(columns["said_at"][rows], kind="stable")[::-1]]
        latest = np.sort(np.unique(columns["session"][rows], return_index=True)[1])
        return [self._index.at(row).session_id or "" for row in rows[latest]]

    def unembedded(self, count: int) -> list[Memory]:
        """Memories that have no vectors from the index's model."""
        return self._memories(np.flatnonzero(self.mask & ~self._index.columns["embedded"])[:count])

    # Rows, for ranking. Row numbers depend on everyone's writes, so no reply may hold one.

    @property
    def mask(self) -> Mask:
        return self._current().mask

    def row_of(self, memory_id: str) -> int | None:
        row = self._index.first_rows.get(memory_id)
        return row if row is not None and self.mask[row] else None

    def rows(self) -> Rows:
        return self._current().rows

    def first_rows(self) -> Rows:
        return self._current().first_rows

    def memory(self, row: int) -> Memory:
        assert self.mask[row]
        memory = self._index.at(row)
        home = memory.home
        self.opened[memory.id] = home if home in self._reach.spaces else memory.space
        hidden: dict[str, Any] = {}
        if memory.superseded_by and not self._readable(memory.superseded_by):
            hidden.update(superseded_by=None, valid_to=None)
        if memory.same_as and not self._readable(memory.same_as):
            hidden.update(same_as=None)
        if not all(map(self._readable, memory.sources)):
            hidden.update(sources=tuple(filter(self._readable, memory.sources)))
        if memory.overrides:
            hidden.update(overrides=tuple(filter(self._readable, memory.overrides)))
        return structs.replace(memory, **hidden) if hidden else memory

    def passage(self, row: int) -> str:
        memory = self.memory(row)
        return memory.passage(row - self._index.first_rows[memory.id])

    def column(self, name: str, rows: Rows) -> NDArray[Any]:
        return self._index.columns.take(name, rows)

    def holds(self, name: str, value: Hashable, rows: Rows) -> Mask:
        """Which of the rows have the value in a coded column."""
        return np.asarray(self.column(name, rows) == self._index.columns.codes(name).get(value))

    def mean_length(self) -> float:
        return self._current().mean_length

    def group_lengths(self, name: str) -> Scores:
        """For each code of the column, at its place plus one: its rows' total length, against the mean of those."""
        known, rows = self._current().group_lengths, self.rows()
        if name not in known:
            lengths = np.bincount(self.column(name, rows) + 1, self.column("length", rows))
            known[name] = lengths * np.count_nonzero(lengths) / max(lengths.sum(), 1)
        return known[name]

    def size(self) -> int:
        """In passages."""
        return len(self._current().rows)

    def beside(self, rows: Rows, side: str) -> Rows:
        """For each row the passage `before` or `after` it in its thread, or NONE."""
        neighbours = self.column(side, rows)
        return np.where((rows != NONE) & (neighbours != NONE) & self.mask[neighbours], neighbours, NONE)

    def nearest(self, vector: Scores, count: int) -> Rows:
        return self.rows()[best(self.cosines(vector), count)]

    def cosines(self, vector: Scores) -> Scores:
        """Of each of `rows()` to a unit vector."""
        return self.scan(vector, self.rows())[0]

    def scan(self, vector: Scores, *parts: Rows) -> list[Scores]:
        """The cosines of several views' `rows()`, in one pass. This method alone may be called on a thread."""
        return self._index.vectors.cosines(vector, *parts)

    def vectors(self, rows: Rows) -> Scores:
        return self._index.vectors.unit(rows)

    def occurrences(self, term: str) -> Rows:
        """The rows that hold the term, sorted, once for each time they do."""
        rows = self._index.postings[term]
        return rows.compress(self.mask.take(rows)) if len(rows) else rows

    def entity_rows(self, entity: str) -> Rows:
        return self.occurrences(entity_term(entity))

    def spoken_by(self, word: str) -> Rows:
        """The rows whose speaker's name holds the word."""
        return self.occurrences(speaker_term(word))

    def told_by(self, word: str) -> Rows:
        """The rows in the words of a user whose id holds the word."""
        return self.occurrences(user_term(word))

    def linked(self, row: int) -> bool:
        """A quick test before `edges`: false means that it has none."""
        return bool(self._index.edges_at.get(self._index.at(row).id))

    def _shown(self, edge_ids: Iterable[str]) -> list[Edge]:
        edges = (self._index.edges[edge_id] for edge_id in edge_ids)
        shown = [edge for edge in edges if None not in (self.row_of(edge.source), self.row_of(edge.target))]
        return sorted(shown, key=lambda e: (e.recorded_at, self.row_of(e.source), self.row_of(e.target), e.type))

    def _memories(self, rows: Rows) -> list[Memory]:
        return [self.memory(row) for row in np.unique(self.column("first", rows[self.mask[rows]]))]

    def _readable(self, memory_id: str) -> bool:
        row = self._index.first_rows.get(memory_id)
        return row is not None and bool(self._current().readable.mask[row])

    def _current(self) -> Selection:
        if not self._selection or self._selection.version != self._index.version:
            self._selection = select(self._index, self._reach, self._filters)
        return self._selection
