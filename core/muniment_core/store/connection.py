"""One connection to SurrealDB, embedded or remote, that checks every statement and reopens after a failure."""

import asyncio
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
from surrealdb import AsyncSurreal
from surrealdb.errors import NotAllowedError, SurrealError
from websockets import WebSocketException

from muniment_core.errors import TooLarge, Unavailable
from muniment_core.files import bytes_in, replacing
from muniment_core.pacing import release_memory, run_to_completion
from muniment_core.settings import Settings
from muniment_core.store import folders, merging, wal
from muniment_core.store.websocket import DirectClient

NAMESPACE = DATABASE = "muniment"
MEGABYTE = 1 << 20
# The engine needs room to flush its log, and when it has none it fails without saying why.
RESERVE_BYTES = 256 * MEGABYTE
# What ends someone's access is small and cannot wait. It needs only this, and gets it by deleting the ballast file.
URGENT_BYTES, BALLAST_BYTES = MEGABYTE // 4, 4 * MEGABYTE
# The engine holds what was written in memory until it closes, and takes no setting that limits this.
FLUSH_BYTES = 48 * MEGABYTE
# It keeps each block that it reads as well, so it is also reopened when the process has grown by this much.
CACHE_BYTES = 128 * MEGABYTE
# A server hangs up on a message of over 128 MB, and gives no reason.
MOST_SENT_BYTES = 127 * MEGABYTE
# How long a server has to answer: a second more for each megabyte sent, up to the SDK's own limit.
DEADLINE_SECONDS, LONGEST_SECONDS = 10, 30
# After a missed deadline calls fail at once for this long, or each that was waiting would wait it out in turn.
BREAKER_SECONDS = 1
# By its words, as a conflict has no kind of its own when it comes from TiKV.
_CONFLICTS = ("This transaction can be retried", "Mvcc(Error(WriteConflict", "Failed to resolve lock")
_OPENING_BYTES = 8 * MEGABYTE  # beyond the log, which the engine rewrites as it opens and flushes as it closes
_FAILURES = (SurrealError, OSError, WebSocketException)


class WriteConflict(Exception):
    """Another writer got there first. Nothing was written."""


class Connection:
    def __init__(
        self,
        location: Path | str,
        credentials: dict[str, Any] | None = None,
        reserve_bytes: int = RESERVE_BYTES,
        ballast: Path | None = None,
    ) -> None:
        """`location` is the embedded engine's directory, or a server's ws:// URL."""
        self.directory = location.resolve() if isinstance(location, Path) else None
        self.remote = not self.directory
        self.fault: str | None = None
        if self.directory and "?" in str(location):
            raise Unavailable(f"The store cannot live under a path with a question mark ({location}). Choose another.")
        self._url = merging.url_of(self.directory) if self.directory else str(location)
        self._credentials = credentials
        self._client: Any = None
        self._reserve_bytes, self._unflushed = reserve_bytes, 0
        self._process, self._least_resident = psutil.Process(), 0
        self._ballast = ballast
        self._settled = False
        self._silent_until = 0.0
        self._turn = asyncio.Lock()

    @classmethod
    def to(cls, settings: Settings) -> Self:
        credentials = {"username": settings.store_user, "password": settings.store_password}
        location = settings.store or settings.home / "store"
        return cls(location, credentials if settings.store_user else None, ballast=settings.home / "ballast")

    async def read(self, query: str, **variables: Any) -> list[Any]:
        """For a query that changes nothing. A server is asked twice, as it may have dropped the idle connection, and
        on TiKV even a read can meet a writer's lock.
        """
        if self.remote and self._client and not self.fault:
            with suppress(Unavailable, WriteConflict):
                return await self.run(query, **variables)
        try:
            return await self.run(query, **variables)
        except WriteConflict as error:
            raise Unavailable("The store is busy: a write has locked what was asked for. Try again.") from error

    async def run(self, query: str, **variables: Any) -> list[Any]:
        """Each statement's result."""
        sent = sum(len(value) for value in variables.values() if isinstance(value, bytes))
        return await self._run(query, variables, min(DEADLINE_SECONDS + sent / MEGABYTE, LONGEST_SECONDS))

    async def alter(self, query: str, **variables: Any) -> list[Any]:
        """For a change of the schema, which may go through a whole table, and so has the longest deadline."""
        return await self._run(query, variables, LONGEST_SECONDS)

    async def _run(self, query: str, variables: dict[str, Any], seconds: float) -> list[Any]:
        async with self._turn:
            if self.fault and time.monotonic() < self._silent_until:
                raise self._failed(self.fault)
            try:
                async with asyncio.timeout(seconds if self.remote else None):
                    response = await self._send(query, variables)
            except TimeoutError as error:
                if self.remote and self._client:
                    self._client.abort()
                self._silent_until = time.monotonic() + BREAKER_SECONDS
                raise self._failed("it did not answer in time") from error
            except _FAILURES as error:
                raise self._failed(str(error) or type(error).__name__) from error
        if "error" in response:
            raise self._failed(response["error"]["message"])
        if failures := [statement for statement in response["result"] if statement["status"] != "OK"]:
            if any(map(_lost_a_race, failures)):
                raise WriteConflict
            # Statements before the one that failed only say that they did not run.
            raise self._failed(min(failures, key=lambda failure: _detail(failure) == "NotExecuted")["result"])
        return [statement["result"] for statement in response["result"]]

    def reserve(self, size: int, *, urgent: bool = False) -> None:
        """Refuse a write of this size unless the disk has room for it and for the flush that follows."""
        if not self.directory:
            if size > MOST_SENT_BYTES:
                raise TooLarge(f"This write makes {size // MEGABYTE} MB, more than the store takes. Send it in parts.")
            return
        needed = (URGENT_BYTES if urgent else self._reserve_bytes) + 4 * size
        if urgent and self._ballast and shutil.disk_usage(self.directory).free < needed:
            self._ballast.unlink(missing_ok=True)
        if (free := shutil.disk_usage(self.directory).free) < needed:
            raise Unavailable(
                f"The disk that holds the store is nearly full ({free // MEGABYTE} MB free), so nothing was written. "
                f"Free some space: writing needs {max(needed // MEGABYTE, 1)} MB."
            )
        self._unflushed += size
        if not urgent and self._ballast and not self._ballast.exists():
            with suppress(OSError), replacing(self._ballast) as file:
                file.write(os.urandom(BALLAST_BYTES))  # zeros would take no room where files are compressed

    async def close(self) -> None:
        async with self._turn:
            await self._close()

    async def replace_with(self, fresh: "Connection") -> None:
        """Go on with the store that was built beside this one, or with this one if anything fails. Then call `tidy`."""
        assert self.directory and fresh.directory == folders.fresh_beside(self.directory)
        await fresh.close()
        async with self._turn:
            try:
                await self._close()
                folders.switch(self.directory)
                await self._open()
            except (*_FAILURES, Unavailable) as error:
                await self._close()
                folders.switch_back(self.directory)
                raise self._failed(f"the old store stays, as the new one could not take over ({error})") from error

    async def tidy(self) -> None:
        """Remove the store that was replaced."""
        if self.directory:
            await asyncio.to_thread(folders.settle, self.directory)

    async def _send(self, query: str, variables: dict[str, Any]) -> Any:
        if self.fault or not self._client or self._has_dropped():
            await self._open()
        elif self.directory and self._holds_too_much() and _has_room_to_open(self.directory):
            await run_to_completion(self._reopen())  # an engine that is left half closed keeps its lock
        response = await self._client.query_raw(query, variables)
        if response.get("error", {}).get("kind") == "NotAllowed":  # the session has expired, so nothing ran
            await self._open()
            response = await self._client.query_raw(query, variables)
        return response

    def _holds_too_much(self) -> bool:
        resident = self._process.memory_info().rss
        self._least_resident = min(self._least_resident or resident, resident)
        return self._unflushed > FLUSH_BYTES or resident > self._least_resident + CACHE_BYTES

    async def _reopen(self) -> None:
        await self._open(intact=True)
        await release_memory()
        self._least_resident = self._process.memory_info().rss

    def _has_dropped(self) -> bool:
        return self.remote and self._client.has_dropped

    def _failed(self, cause: str) -> Unavailable:
        """A failed append can leave a torn log, and what follows a tear is not durable: reopen before going on."""
        self.fault = cause
        return Unavailable(f"The store failed: {cause[:200]}. Try again, and run `muniment doctor` if it persists.")

    async def _open(self, *, intact: bool = False) -> None:
        """`intact` says that the engine is open and has not failed, so its log cannot be torn."""
        if self.directory:
            if not self._settled:
                await run_to_completion(asyncio.to_thread(_recover, self.directory))
                self._settled = True
            self.directory.mkdir(mode=0o700, exist_ok=True)
            self._require_room_to_open(self.directory)
        # The engine's first open repairs a torn log, but commits are only durable again after a second one.
        for _ in range(1 if intact or self.remote else 2):
            await self._close()
            if self.directory:
                await asyncio.to_thread(merging.merge_if_due, self.directory)
            self._client = (DirectClient if self.remote else AsyncSurreal)(self._url, streaming=False)
            await self._client.connect()
        if self._credentials:
            await self._sign_in(self._credentials)
        await self._enter_database()
        self.fault, self._unflushed = None, 0

    def _require_room_to_open(self, directory: Path) -> None:
        if not _has_room_to_open(directory):
            free, needed = shutil.disk_usage(directory).free, _room_to_open(directory)
            raise Unavailable(
                f"The disk that holds {directory} is nearly full ({free // MEGABYTE} MB free), and opening it needs "
                f"{needed // MEGABYTE + 1} MB. Nothing is lost. Free some space, such as by moving the backups to "
                "another disk, or move the home to a larger disk."
            )

    async def _sign_in(self, credentials: dict[str, Any]) -> None:
        """A server looks for the user only at the level that is named: its root, the namespace or the database."""
        for level in ({}, {"namespace": NAMESPACE}, {"namespace": NAMESPACE, "database": DATABASE}):
            with suppress(NotAllowedError):
                await self._client.signin(credentials | level)
                return
        self.fault = "the server refused the user or the password"
        raise Unavailable(f"The store failed: {self.fault}. Check the settings store_user and store_password.")

    async def _enter_database(self) -> None:
        """The first use makes the database, and of workers that start together all but one lose that race."""
        while True:
            try:
                await self._client.use(NAMESPACE, DATABASE)
            except SurrealError as error:
                if not _is_conflict(str(error)):
                    raise
            else:
                return

    async def _close(self) -> None:
        client, self._client = self._client, None
        if client:
            with suppress(*_FAILURES if self.remote else ()):  # a connection that has dropped is closed enough
                await client.close()


def _room_to_open(directory: Path) -> int:
    """Far less than writing needs, so that on a nearly full disk reads go on."""
    return _OPENING_BYTES + 2 * bytes_in(directory / "wal")


def _recover(directory: Path) -> None:
    """Mend what a crash may have left."""
    folders.settle(directory)
    if directory.exists():
        with merging.held(directory):
            wal.repair(directory)


def _has_room_to_open(directory: Path) -> bool:
    return shutil.disk_usage(directory).free >= _room_to_open(directory)


def _detail(failure: dict[str, Any]) -> str | None:
    return (failure.get("details") or {}).get("kind")


def _lost_a_race(failure: dict[str, Any]) -> bool:
    return failure.get("kind") == "AlreadyExists" or _is_conflict(failure["result"])


def _is_conflict(cause: str) -> bool:
    return any(words in cause for words in _CONFLICTS)
