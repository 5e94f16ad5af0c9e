"""A saved index, so that a large store restarts without being read whole. It can always be thrown away.

It is a checkpoint: the index as of one entry in the change log. A start replays the entries that follow.
"""

import asyncio
import hashlib
import os
import pickle
import time
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import IO

import muniment_core
from muniment_core.index.index import Index
from muniment_core.pacing import SLICE_SECONDS

_PACKAGE = Path(muniment_core.__file__).parent
_CHECKSUM_BYTES, _CHUNK = 4, 1 << 20


class _YieldingWriter:
    """A file that makes the thread which writes to it take turns with the event loop, as `paced` would.

    It keeps the CRC-32 of what it is given.
    """

    def __init__(self, file: IO[bytes], check: Callable[[], None]) -> None:
        self._file, self._check, self._loop, self._until = file, check, asyncio.get_running_loop(), 0.0
        self.checksum = 0

    def write(self, data: bytes | pickle.PickleBuffer, /) -> None:
        whole = pickle.PickleBuffer(data).raw()
        for start in range(0, len(whole), _CHUNK):
            chunk = bytes(whole[start : start + _CHUNK])  # a vector may be set between writing it and summing it
            self._check()
            self._file.write(chunk)
            self.checksum = zlib.crc32(chunk, self.checksum)
        if time.perf_counter() > self._until:
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0), self._loop).result()
            self._until = time.perf_counter() + SLICE_SECONDS


async def write(file: IO[bytes], frozen: Index, position: int, log_hash: str, check: Callable[[], None]) -> None:
    """Nothing waits for it. `check` is called before each part is written, and may raise to end it."""

    def dump(writer: _YieldingWriter) -> None:
        file.write(_code_digest() + bytes(_CHECKSUM_BYTES))
        pickler = pickle.Pickler(writer, protocol=5)
        pickler.fast = True  # or it notes every object, and holds the GIL while its table of them grows
        pickler.dump((frozen, position, log_hash))
        file.seek(len(_code_digest()))
        file.write(writer.checksum.to_bytes(_CHECKSUM_BYTES))
        file.flush()
        os.fsync(file.fileno())

    await asyncio.to_thread(dump, _YieldingWriter(file, check))


def load(path: Path) -> tuple[Index, int, str] | None:
    """The index with its place in the change log, unless the file is missing, damaged or from other code."""
    try:
        with path.open("rb") as file:
            if file.read(len(_code_digest())) != _code_digest() or not _is_intact(file):
                return None
            index, position, log_hash = pickle.load(file)
    except Exception:  # unpickling a damaged file can raise anything
        return None
    return index, position, log_hash


def _is_intact(file: IO[bytes]) -> bool:
    """Whether the rest of the file matches the checksum that comes next. A pickle has none of its own."""
    expected = int.from_bytes(file.read(_CHECKSUM_BYTES))
    start, checksum = file.tell(), 0
    while chunk := file.read(_CHUNK):
        checksum = zlib.crc32(chunk, checksum)
    file.seek(start)
    return checksum == expected


@cache
def _code_digest() -> bytes:
    sources = [path for folder in ("records", "index", "text") for path in sorted(_PACKAGE.glob(f"{folder}/*.py"))]
    sources.remove(_PACKAGE / "index/view.py")  # it only reads
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()
