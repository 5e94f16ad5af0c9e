"""The store together with what is derived from it. Every logged write passes through here."""

import asyncio
import logging
from array import array
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Hashable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from msgspec.json import decode, encode
from msgspec.structs import replace

from muniment_core.changes import Batch, Change, by_table
from muniment_core.errors import Conflict, Unavailable
from muniment_core.files import open_private, replacing
from muniment_core.identity import Directory
from muniment_core.index import Index, snapshot
from muniment_core.index.index import Rows
from muniment_core.index.packing import pack, unpack
from muniment_core.pacing import paced, run_to_completion
from muniment_core.records import Edge, Memory, Placement, Record
from muniment_core.records.erasures import Tombstone, UnfinishedErasure
from muniment_core.records.maintenance import CHARTER, StoredCharter
from muniment_core.schema import TABLES
from muniment_core.store import Store, WriteConflict

_ALWAYS_READ = (*Directory.TYPES, Tombstone, StoredCharter)
_FOLLOWED = (*_ALWAYS_READ, *Index.TYPES)  # memories come before their embeddings
_SERIALS_PER_CHANGE = 1 << 24
ATTEMPTS = 50
T = TypeVar("T")
R = TypeVar("R", bound=Record)
log = logging.getLogger("muniment")


class Stale(Exception):
    """What was read has since changed, as by a restore or an erasure. Nothing was written: read it again."""


class Ledger:
    def __init__(self, store: Store, index: Index) -> None:
        self.store, self.index, self.directory = store, index, Directory()
        self.position = self.resumed_at = 0
        self.erased: set[str] = set()
        self.charter: StoredCharter | None = None
        self.generation = 0  # it rises when whatever was read before may be out of date, in any space
        self.refusal: str | None = None  # why nothing may be written for now
        self.on_commit: Callable[[Change, Batch], Awaitable[None]] | None = None  # told of each commit made here
        self._saved: Path | None = None
        self._saved_progress = 0
        self.holds_erased = False  # whether the index still has the words of something erased
        self._hash = ""
        self._unsure = False  # whether a commit that reported failure may have landed
        self._changed_at: dict[str, int] = {}
        self._watched: dict[str, dict[Hashable, list[Any]]] = {}  # by table, then by the fields looked up
        self._log = asyncio.Lock()
        self._spaces: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def load(self, saved: Path | None = None) -> None:
        """Fill the directory and the index, from a snapshot if it belongs to this store and this model."""
        self._saved = saved
        if not (saved and await self._resume(saved)):
            if last := await self.store.last_change():
                self.position, self._hash = last.id, last.hash
            await self._read_tables(Index.TYPES)
        await self._read_tables(_ALWAYS_READ)
        await self._follow()

    @property
    def unsaved(self) -> int:
        """About how many records and entries of the log a start would have to read, beyond the snapshot."""
        return self._progress() - self._saved_progress

    async def save(self, path: Path) -> None:
        """Writes wait only while the index is frozen. An erasure or a restore meanwhile ends it with `Stale`."""
        async with self._log:
            if self.holds_erased:
                self.discard_snapshot()
                return
            generation, progress = self.generation, self._progress()
            state = await self.index.frozen(), self.position, self._hash

        def check() -> None:
            if generation != self.generation:
                raise Stale

        with replacing(path) as file:
            await run_to_completion(snapshot.write(file, *state, check))
            async with self._log:  # a restore holds it until the generation has risen
                check()
            # Freeing a large file's blocks is slow, and falls to the rename unless the file is still open.
            older = open_private(path)
        self._saved_progress = progress
        await asyncio.to_thread(older.close)

    def _progress(self) -> int:
        return self.index.version + self.position

    def discard_snapshot(self) -> None:
        self._saved_progress = 0
        for path in self._saved.parent.glob(f"{self._saved.name}*") if self._saved else ():
            path.unlink(missing_ok=True)

    async def reindex(self) -> None:
        """Build the index anew from the store. Reads and writes go on meanwhile."""
        fresh = await self.loaded_from(self.store)
        async with self._log:
            await fresh._follow()
            self.discard_snapshot()
            self.adopt(fresh)

    async def loaded_from(self, store: Store) -> "Ledger":
        fresh = Ledger(store, Index(self.index.model, self.index.vectors.dimensions))
        await fresh.load()
        return fresh

    def adopt(self, fresh: "Ledger") -> None:
        """Take over what another has derived. Handlers that hold the old index run again before they write."""
        self.index, self.directory, self.erased = fresh.index, fresh.directory, fresh.erased
        self.position, self._hash, self.holds_erased = fresh.position, fresh._hash, fresh.holds_erased
        self.charter, self._changed_at, self._watched = fresh.charter, {}, {}
        self.generation += 1

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Nothing else is logged here meanwhile."""
        async with self._log:
            await self._follow()
            yield

    async def catch_up(self) -> None:
        """Apply what other appliances have written. An embedded store has no other writer."""
        if self._unsure or self.store.connection.remote:
            async with self._log:
                await self._follow()

    async def watched(self, kind: type[R], **equal: str) -> list[R]:
        """As `Store.find`, from memory until the log shows a change to the table. Every write to it must be logged."""
        found, key = self._watched.setdefault(kind.table, {}), tuple(equal.items())
        if key not in found:
            found[key] = await self.store.find(kind, **equal)
        return list(found[key])

    async def transact(
        self,
        write: Callable[[Batch], Awaitable[T]],
        spaces: Iterable[str],
        actor: str,
        operation: str,
        at: datetime,
        generation: int | None = None,
    ) -> T:
        """Lock the spaces, let `write` fill a batch, and commit that. Returns what `write` does.

        Between appliances this is optimistic concurrency: if another changes one of the spaces first, `write` runs
        again with a new batch. `generation` is the one in which the caller took the index, if that was earlier.
        """
        held = tuple(sorted(set(spaces)))
        async with AsyncExitStack() as locks:
            for space in held:
                await locks.enter_async_context(self._spaces.setdefault(space, asyncio.Lock()))
            for _ in range(ATTEMPTS):
                await self.catch_up()
                if generation not in (None, self.generation):
                    raise Stale
                read_at, batch = (self.generation, self.position), Batch(self.index.get)
                result = await write(batch)
                with suppress(Stale):
                    if batch:
                        notes = tuple(batch.notes)
                        change = Change(id=0, at=at, actor=actor, operation=operation, spaces=held, notes=notes)
                        await self.append(change, batch, read_at)
                    return result
        raise Conflict("Other writers keep changing this space. Try again.")

    @asynccontextmanager
    async def writing_alone(
        self, actor: str, operation: str, at: datetime, generation: int | None = None
    ) -> AsyncIterator[list[Batch]]:
        """Hold everything still while the caller decides, then commit its batches one after another, as urgent."""
        async with self.held():
            if generation not in (None, self.generation):
                raise Stale
            batches: list[Batch] = []
            yield batches
            await run_to_completion(self._commit_each(Change(id=0, at=at, actor=actor, operation=operation), batches))

    async def _commit_each(self, change: Change, batches: list[Batch]) -> None:
        for batch in batches:
            batch.urgent = True
            if not await self._commit(replace(change, notes=tuple(batch.notes)), batch):
                raise Stale

    async def append(self, change: Change, batch: Batch | None = None, read_at: tuple[int, int] | None = None) -> None:
        """Number the change and commit it. A caller that hangs up must not leave the index behind the store."""
        await asyncio.shield(self._append(change, batch or Batch(), read_at))

    async def _append(self, change: Change, batch: Batch, read_at: tuple[int, int] | None) -> None:
        async with self._log:
            while True:
                if read_at and self._changed_since(*read_at, change.spaces):
                    raise Stale
                if await self._commit(change, batch):
                    return

    def _changed_since(self, generation: int, position: int, spaces: Iterable[str]) -> bool:
        return generation != self.generation or any(self._changed_at.get(space, 0) > position for space in spaces)

    async def _commit(self, change: Change, batch: Batch) -> bool:
        """False if another appliance took the number."""
        if self.refusal and any(kind.backed_up for kind, _ in (*batch.written, *batch.deleted)):
            raise Unavailable(self.refusal)
        if any(kind is Memory and key in self.erased for kind, key in batch.written):
            raise Conflict("An admin has erased this text, so it is not stored again. Leave it out.")
        if drifted := await self._drifted(batch):
            await self._correct(drifted)
            return False
        change = replace(change, written=by_table(batch.written), deleted=by_table(sorted(batch.deleted, key=str)))
        change = replace(change, id=self.position + 1).after(self._hash)
        await self._number(batch, change.id)
        batch.urgent = batch.urgent or self._may_end_access(batch)
        try:
            await self.store.commit(batch, change)
        except WriteConflict:
            await self._follow()
            return False
        except Unavailable:
            self._unsure = self.store.connection.fault is not None
            raise
        await self._apply(batch.written.values(), batch.deleted)
        self._advance(change)
        if self.on_commit:
            await self.on_commit(change, batch)
        return True

    async def _drifted(self, batch: Batch) -> list[Record]:
        """The store's copies of the records that the batch rewrites, where the index's copies differ from them."""
        lookups: dict[type[Record], Callable[[str], Record | None]] = {
            Memory: self.index.get,
            Edge: self.index.edges.get,
        }
        drifted: list[Record] = []
        for kind, indexed in lookups.items():
            ids = [key for written, key in batch.written if written is kind and indexed(key)]
            async for stored in paced(await self.store.fetch(kind, ids)):
                if not _same(stored, indexed(stored.id)):
                    drifted.append(stored)
        return drifted

    async def _correct(self, drifted: list[Record]) -> None:
        """Raises `Stale` if the index was wrong, rather than behind another appliance."""
        position = self.position
        await self._follow()
        if self.position == position:
            log.warning("The index's copies of %d records differed from the store, and were replaced.", len(drifted))
            self.discard_snapshot()
            await self._apply(drifted, ())
            self.generation += 1
            raise Stale

    def _may_end_access(self, batch: Batch) -> bool:
        if any(kind.is_revocable or kind in Directory.TYPES for kind, _ in batch.deleted):
            return True
        return any(kind is Placement or self.directory.holds(kind, key) for kind, key in batch.written)

    async def _number(self, batch: Batch, change_id: int) -> None:
        async for place, record in paced(enumerate(list(batch.written.values()))):
            if isinstance(record, Memory) and not self.index.get(record.id):
                batch.put(replace(record, serial=change_id * _SERIALS_PER_CHANGE + place))

    async def _follow(self) -> None:
        while changes := await self.store.changes(after=self.position):
            touched: dict[str, dict[str, None]] = {kind.table: {} for kind in _FOLLOWED}
            for change in changes:
                for table, key in change.touched():
                    if table in touched:
                        touched[table][key] = None
            for table, wanted in touched.items():
                records = await self.store.fetch(TABLES[table], list(wanted))
                gone = wanted.keys() - {record.id for record in records}
                await self._apply(records, [(TABLES[table], record_id) for record_id in gone])
            for change in changes:
                self._advance(change)
        self._unsure = False

    async def _apply(self, records: Iterable[Record], deleted: Collection[tuple[type[Record], str]]) -> None:
        memories: list[Memory] = []
        indexed_later: list[Record] = []
        unindexed: list[Record] = []
        async for record in paced(records):
            if isinstance(record, Memory):
                memories.append(record)
            elif isinstance(record, Index.TYPES):
                indexed_later.append(record)
            elif isinstance(record, StoredCharter) and record.id == CHARTER:
                self.charter = record
            else:
                unindexed.append(record)
        self.directory.put(unindexed)
        self.erased.update(record.id for record in unindexed if isinstance(record, Tombstone))
        for kind, record_id in deleted:
            self.directory.delete(kind, record_id)
        async for kind, record_id in paced(deleted):
            self.index.delete(kind, record_id)
        async for place in paced(await _storage_order(memory.serial for memory in memories)):
            await self.index.put_paced(memories[place])
        async for record in paced(indexed_later):
            await self.index.put_paced(record)

    def _advance(self, change: Change) -> None:
        self.position, self._hash = change.id, change.hash
        for table in (*change.written, *change.deleted):
            self._watched.pop(table, None)
        if Tombstone.table in change.written or UnfinishedErasure.table in change.written:
            self.generation += 1
            self.holds_erased = True
        if change.outcome == "changed":
            self._changed_at.update(dict.fromkeys(change.spaces, change.id))

    async def _read_tables(self, kinds: Iterable[type[Record]]) -> None:
        for kind in kinds:
            if kind is Memory:
                await self._read_memories()
            else:
                async for page in self.store.scan(kind):
                    await self._apply(page, ())

    async def _read_memories(self) -> None:
        """The store gives them by id. They wait for their turn packed, as they would otherwise outweigh the index."""
        serials, packed = array("q"), list[bytes]()
        async for page in self.store.scan(Memory):
            async for memory in paced(page):
                serials.append(memory.serial)
                packed.append(pack(memory))
        async for place in paced(await _storage_order(serials)):
            await self.index.put_paced(unpack(packed[place]))
            packed[place] = b""

    async def _resume(self, saved: Path) -> bool:
        if not (found := snapshot.load(saved)):
            return False
        index, position, log_hash = found
        if index.model != self.index.model or not await self.store.has_logged(position, log_hash):
            return False
        self.index, self.position, self.resumed_at, self._hash = index, position, position, log_hash
        self._saved_progress = self._progress()
        return True


async def _storage_order(serials: Iterable[int]) -> Rows:
    return np.argsort(np.array([serial async for serial in paced(serials)]), kind="stable")


def _same(one: Record, other: Record | None) -> bool:
    """As JSON too, since a tuple in metadata comes back from the store as a list."""
    return one == other or decode(encode(one)) == decode(encode(other))
