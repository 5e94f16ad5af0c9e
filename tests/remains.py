"""Looks for a word wherever a home could still hold it, compressed or not."""

import shutil
import tempfile
from pathlib import Path

from muniment_core.backup.archive import plain_text
from muniment_core.store import Connection, Store


async def rows_of(store):
    return {table: [row async for page in store.pages(table) for row in page] for table in await store.tables()}


async def _stored(folder):
    with tempfile.TemporaryDirectory() as scratch:
        connection = Connection(shutil.copytree(folder, Path(scratch) / "store"))
        try:
            return repr(await rows_of(Store(connection))).encode()
        finally:
            await connection.close()


def holding(host, word):
    """The files and stores in the home that hold the word, in any case."""
    files = (path for path in host.home.rglob("*") if path.is_file() and path.name != "ballast")  # which is random
    texts = {path: path.read_bytes() for path in files}
    texts |= {path: b"".join(plain_text(path)) for path in texts if path.suffix == ".zst"}
    texts |= {folder: host.run(_stored, folder) for folder in host.home.glob("store*")}
    return sorted(str(path.relative_to(host.home)) for path in texts if word.lower().encode() in texts[path].lower())


def contents(agent):
    return sorted(row["content"] for row in agent.call("list_memories", limit=1000)["memories"])


def restore(admin, backup_id):
    return admin.call("restore_backup", backup_id=backup_id, confirm=f"RESTORE {backup_id}")
