"""Typed reads and writes. Values travel as query variables, never as query text."""

import asyncio
import io
import struct
import zlib
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cbor2
import msgspec

from muniment_core.changes import Batch, Change
from muniment_core.files import open_private
from muniment_core.pacing import paced
from muniment_core.records import Record
from muniment_core.store.connection import MEGABYTE, Connection, WriteConflict

R = TypeVar("R", bound=Record)
T = TypeVar("T")
Row = dict[str, Any]
PAGE = 1000
RETRIES = 10
_CBOR_ARRAY = 4  # the major type

# Rows cross as one CBOR string each way, because the SDK's own codec is pure Python.
# No decoded batch is bound with LET: the engine would copy it for each turn of a loop.
_PUT = """
    FOR $row IN encoding::cbor::decode($rows{0}) {{ UPSERT type::record($table{0}, $row.id) CONTENT $row RETURN NONE }};
"""
_DELETE = "FOR $key IN encoding::cbor::decode($deleted) { DELETE type::record($key[0], $key[1]) };"
_LOG = "INSERT INTO change encoding::cbor::decode($change) RETURN NONE;"
_BY_IDS = "array::map($ids, |$id| type::record($table, $id)) WHERE id"

_ABRIDGED_IDS = "{{count: array::len({0}), ids: array::slice({0}, 0, $most)}}"
_BY_TABLE = "object::from_entries(object::entries({0} ?? {{}}).map(|$pair| [$pair[0], {1}]))"
_ABRIDGED_LOG = f"""
    RETURN encoding::cbor::encode((
        SELECT record::id(id) AS id, at, actor, operation, hash,
            outcome ?? 'changed' AS outcome, spaces ?? [] AS spaces, notes ?? [] AS notes,
            {_BY_TABLE.format("written", _ABRIDGED_IDS.format("$pair[1]"))} AS written,
            {_BY_TABLE.format("deleted", _ABRIDGED_IDS.format("$pair[1]"))} AS deleted,
            IF read {{ {{memory: {_ABRIDGED_IDS.format("read")}}} }} ELSE {{ {{}} }} AS read
        FROM array::map($numbers, |$number| type::record('change', $number)) WHERE id
    ));
"""

WATERMARK_FILE = "watermark"  # in the store's folder, so that it leaves with a store that is replaced
_WATERMARK = struct.Struct(">Qd")


class Paging(NamedTuple):
    """Decoding a page holds up searches, and a row can be anything from 100 bytes to a megabyte, so pages adapt."""

    first_rows: int
    most_rows: int
    most_bytes: int


LOADING, COPYING = Paging(64, PAGE, MEGABYTE), Paging(8, 500, MEGABYTE // 2)


class Store:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.write_lock = asyncio.Lock()  # while it is held, this process writes nothing
        self._trackers: list[list[tuple[str, str]]] = []

    async def get(self, kind: type[R], record_id: str) -> R | None:
        return next(iter(await self.fetch(kind, [record_id])), None)

    async def fetch(self, kind: type[R], ids: Sequence[str]) -> list[R]:
        """Those of the records that exist."""
        pages = [list(ids[start : start + PAGE]) for start in range(0, len(ids), PAGE)]
        return [record for page in pages for record in await self._select(kind, _BY_IDS, table=kind.table, ids=page)]

    async def find(self, kind: type[R], **equal: str | int | bool) -> list[R]:
        """The records whose fields have these values. Give the fields an index unless the table stays small."""
        # The planner uses an index only for a plain variable, not for a field of one.
        where = " AND ".join(f"{field} = $is_{field}" for field in equal) or "true"
        variables = {f"is_{field}": value for field, value in equal.items()}
        return await self._select(kind, f"{kind.table} WHERE {where}", **variables)

    async def scan(self, kind: type[R]) -> AsyncIterator[list[R]]:
        """The whole table in id order, a page at a time."""
        async for rows in self.pages(kind.table, "", LOADING):
            yield msgspec.convert(rows, list[kind])  # type: ignore[valid-type]

    async def latest(self, kind: type[R], before: datetime | None, count: int) -> list[R]:
        """By the field `at`, the latest first. It is stored as text, which does not sort as times do."""
        earlier = "<datetime> at < <datetime> $before" if before else "true"
        source = f"(SELECT *, <datetime> at AS time FROM {kind.table} WHERE {earlier} ORDER BY time DESC LIMIT $most)"
        return await self._select(kind, source, before=before and before.isoformat(), most=count)

    async def changes(self, after: int, limit: int = PAGE) -> list[Change]:
        return await self._select(Change, "type::record('change', $after>..) LIMIT $most", after=after, most=limit)

    async def last_change(self) -> Change | None:
        return next(iter(await self._select(Change, "(SELECT * FROM change ORDER BY id DESC LIMIT 1)")), None)

    async def commit(self, batch: Batch, change: Change | None = None) -> None:
        """Apply the batch and log it, all or nothing. Raises `WriteConflict` if the change's number is in use.

        Without a change it is not logged, which suits only what no index holds and no audit needs: probes and leases.
        Of two such writes to one record the later stays, so one that a server turns down as a conflict is sent again.
        """
        deleted = [(kind.table, record_id) for kind, record_id in batch.deleted]
        rows = await _rows_by_table(batch.written.values())
        async with self.write_lock:
            if not change:
                for unlogged in self._trackers:
                    unlogged += [(kind.table, record_id) for kind, record_id in (*batch.written, *batch.deleted)]
                for _ in range(RETRIES):
                    with suppress(WriteConflict):
                        return await self.apply(rows, deleted)
            return await self.apply(rows, deleted, change, urgent=batch.urgent)

    async def origin(self) -> str:
        """What tells this store, with its backups and the stores restored from them, from all others."""
        return "".join(first.hash[:12] for first in await self.changes(after=0, limit=1))

    async def has_logged(self, position: int, log_hash: str) -> bool:
        return [change.hash for change in await self.changes(after=position - 1, limit=1)] == [log_hash]

    # Plain rows, for copying a store.

    async def tables(self) -> list[str]:
        (defined,) = await self.connection.read("INFO FOR DB;")
        return sorted(defined["tables"].keys() - {"migration"})

    async def page(self, table: str, after: str | int | None, count: int) -> tuple[list[Row], int]:
        """The next rows in id order, and their size in bytes."""
        source = "type::table($table)" if after is None else "type::record($table, $after>..)"
        blob = await self._encoded(f"{source} LIMIT $most", table=table, after=after, most=count)
        return cbor2.loads(blob), len(blob)

    async def pages(
        self, table: str, after: str | int | None = None, paging: Paging = COPYING
    ) -> AsyncIterator[list[Row]]:
        """Keyset pagination, in id order."""
        count = paging.first_rows
        while True:
            rows, size = await self.page(table, after, count)
            if not rows:
                return
            after, fitting = rows[-1]["id"], len(rows) * paging.most_bytes // size
            count = max(1, min(2 * count, paging.most_rows, fitting))
            yield rows

    async def rows(self, table: str, ids: Sequence[str]) -> list[Row]:
        rows: list[Row] = cbor2.loads(await self._encoded(_BY_IDS, table=table, ids=list(ids)))
        return rows

    async def apply(
        self,
        rows: Mapping[str, Sequence[Row]],
        deleted: Sequence[tuple[str, str]],
        change: Change | None = None,
        *,
        urgent: bool = False,
    ) -> None:
        blobs = {"deleted": cbor2.dumps(deleted), "change": cbor2.dumps(msgspec.to_builtins(change))}
        blobs |= {f"rows{number}": await _as_cbor(rows[table]) for number, table in enumerate(rows)}
        tables = {f"table{number}": table for number, table in enumerate(rows)}
        statements = [*map(_PUT.format, range(len(rows))), _DELETE, _LOG if change else ""]
        self.connection.reserve(sum(map(len, blobs.values())), urgent=urgent)
        await self.connection.run(f"BEGIN; {' '.join(statements)} COMMIT;", **blobs, **tables)
        if change and self.connection.directory:
            write_watermark(self.connection.directory, Watermark(change.id, change.at))

    @contextmanager
    def tracking_unlogged(self) -> Iterator[list[tuple[str, str]]]:
        """The tables and ids of what is committed meanwhile without an entry in the log."""
        unlogged: list[tuple[str, str]] = []
        self._trackers.append(unlogged)
        try:
            yield unlogged
        finally:
            self._trackers = [other for other in self._trackers if other is not unlogged]

    async def _select(self, kind: type[T], source: str, **variables: Any) -> list[T]:
        rows = cbor2.loads(await self._encoded(source, **variables))
        return msgspec.convert(rows, list[kind])  # type: ignore[valid-type]

    async def _encoded(self, source: str, **variables: Any) -> bytes:
        query = f"RETURN encoding::cbor::encode((SELECT *, record::id(id) AS id FROM {source}));"
        (blob,) = await self.connection.read(query, **variables)
        return bytes(blob)


async def _rows_by_table(records: Iterable[Record]) -> dict[str, list[Any]]:
    tables: dict[str, list[Any]] = {}
    async for record in paced(records):
        tables.setdefault(record.table, []).append(msgspec.to_builtins(record, builtin_types=[bytes]))
    return tables


async def _as_cbor(rows: Sequence[Row]) -> bytes:
    encoded = io.BytesIO()
    cbor2.CBOREncoder(encoded).encode_length(_CBOR_ARRAY, len(rows))
    async for row in paced(rows):
        encoded.write(cbor2.dumps(row))
    return encoded.getvalue()


async def abridged(store: Store, numbers: Sequence[int], most: int) -> list[Row]:
    """Entries of the log. One can hold thousands of ids, so each list gives way to its `count` and its first `ids`."""
    (blob,) = await store.connection.read(_ABRIDGED_LOG, numbers=list(numbers), most=most)
    rows: list[Row] = cbor2.loads(blob)
    return rows


class Watermark(NamedTuple):
    """The last change that an embedded store took, noted outside the engine's files so that a start can detect a loss.

    The note is written after the commit and is not synced. A power cut can leave it behind the store, but never ahead.
    """

    position: int
    at: datetime


def write_watermark(store: Path, mark: Watermark) -> None:
    """The commit has landed, so a failure here must not fail it."""
    with suppress(OSError), open_private(store / WATERMARK_FILE) as file:
        file.write(_checksummed(_WATERMARK.pack(mark.position, mark.at.timestamp())))


def read_watermark(store: Path) -> Watermark | None:
    """None if it is missing or damaged."""
    path = store / WATERMARK_FILE
    data = path.read_bytes() if path.exists() else b""
    if data != _checksummed(data[: _WATERMARK.size]):
        return None
    position, seconds = _WATERMARK.unpack_from(data)
    return Watermark(position, datetime.fromtimestamp(seconds, UTC))


def _checksummed(fields: bytes) -> bytes:
    return fields + zlib.crc32(fields).to_bytes(4)
