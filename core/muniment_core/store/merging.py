"""Has a child process merge the embedded engine's tables, which the engine would otherwise do as it opens.

Opening holds the GIL until the merge is over, for seconds in a large store. Each opening adds a table to level 0 of the
engine's LSM tree, so every fourth would stop the appliance. This file is also the child's program.
"""

import fcntl
import logging
import os
import struct
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from surrealdb_embedded import SyncEmbeddedDB

log = logging.getLogger("muniment")
MERGED_AT = 4  # tables in level 0
_MOST_OPENINGS = 6
# A manifest has a version, three counters and the number of levels, and then the number of tables in level 0.
_LEVEL_ZERO = struct.Struct(">27xI")


def url_of(store: Path) -> str:
    return f"surrealkv://{store}"


@contextmanager
def held(store: Path) -> Iterator[int]:
    """Lock the folder before changing it. A child shares the lock, so this waits for one that outlived its worker."""
    folder = os.open(store, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield folder
    finally:
        os.close(folder)


def merge_if_due(store: Path) -> None:
    """Call it on a thread, while the engine is closed."""
    with held(store) as folder:
        if level_zero(store) >= MERGED_AT:
            command: list[str | Path] = [sys.executable, "-P", __file__, store]
            try:
                subprocess.run(command, pass_fds=[folder], capture_output=True, check=True)
            except (OSError, subprocess.CalledProcessError) as error:  # as when an upgrade has removed this Python
                log.warning("The store merges its tables as it opens, since a child process could not: %s", error)


def level_zero(store: Path) -> int:
    """The number of its tables, or 0 in a store that is new or whose manifest is cut short."""
    manifests = (path.read_bytes() for path in store.glob("manifest/*.manifest"))
    return max((_LEVEL_ZERO.unpack_from(each)[0] for each in manifests if len(each) >= _LEVEL_ZERO.size), default=0)


def _merge(store: Path) -> None:
    """An opening merges one level, which can overfill the next."""
    for _ in range(_MOST_OPENINGS):
        before = set(store.glob("sstables/*"))
        SyncEmbeddedDB(url_of(store)).close()
        if before <= set(store.glob("sstables/*")) and level_zero(store) < MERGED_AT:
            return


if __name__ == "__main__":
    _merge(Path(sys.argv[1]))
