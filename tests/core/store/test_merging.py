import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from muniment_core.store import Connection, folders, merging
from muniment_core.store import connection as connections

OPENINGS = 3 * merging.MERGED_AT
WRITE_AND_DIE = """
import asyncio, os, sys
from pathlib import Path
from muniment_core.store import connection

async def main():
    store, connection.CACHE_BYTES = connection.Connection(Path(sys.argv[1])), -1
    for _ in range(int(sys.argv[2])):
        await store.run("CREATE note;")
    os.kill(os.getpid(), 9)

asyncio.run(main())
"""


@pytest.fixture
def reopening(portal, tmp_path, monkeypatch):
    """An embedded store that is reopened at every call."""
    monkeypatch.setattr(connections, "CACHE_BYTES", -1)
    connection = Connection(tmp_path / "store")
    yield connection
    portal.call(connection.close)


def test_the_engine_never_merges_in_the_process_that_serves(portal, reopening):
    tables = []
    for number in range(OPENINGS):
        portal.call(reopening.run, f"CREATE note:{number};")
        tables.append(merging.level_zero(reopening.directory))
    assert max(tables) == merging.MERGED_AT - 1 and tables.count(max(tables)) > 1
    assert len(list(reopening.directory.glob("sstables/*"))) <= merging.MERGED_AT
    assert portal.call(reopening.read, "count(SELECT * FROM note);") == [OPENINGS]


def test_level_zero_gains_a_table_with_each_opening_and_the_engine_merges_four(tmp_path):
    tables = []
    for _ in range(merging.MERGED_AT):
        merging.SyncEmbeddedDB(merging.url_of(tmp_path)).close()
        tables.append(merging.level_zero(tmp_path))
    assert tables == [1, 2, 3, 4] and len(list(tmp_path.glob("sstables/*"))) == 4
    merging.merge_if_due(tmp_path)
    assert merging.level_zero(tmp_path) < merging.MERGED_AT


@pytest.mark.parametrize("writes", [2, 3, 4, 5])
def test_what_is_committed_after_a_reopening_outlasts_a_kill(portal, reopening, writes):
    assert subprocess.run([sys.executable, "-c", WRITE_AND_DIE, reopening.directory, str(writes)]).returncode == -9
    assert portal.call(reopening.read, "count(SELECT * FROM note);") == [writes]


def test_an_opening_waits_for_a_merge_that_has_outlived_its_worker(portal, reopening):
    async def open_beside_a_merge():
        reopening.directory.mkdir()
        with merging.held(reopening.directory):
            engine = merging.SyncEmbeddedDB(merging.url_of(reopening.directory))
            asking = asyncio.create_task(reopening.read("RETURN 1;"))
            await asyncio.wait([asking], timeout=0.2)
            engine.close()
        return await asking

    assert portal.call(open_beside_a_merge) == [1]


@pytest.mark.parametrize("change", [folders.switch_and_keep, folders.remove])
def test_a_store_is_not_moved_or_removed_under_a_merge(tmp_path, change):
    store = tmp_path / "store"
    folders.fresh_beside(store).mkdir()
    (store / "sstables").mkdir(parents=True)
    with ThreadPoolExecutor() as threads, merging.held(store):
        wait([threads.submit(change, store)], timeout=0.2)
        assert (store / "sstables").exists()
    assert not (store / "sstables").exists()


@pytest.mark.parametrize("python", ["/removed/by/an/upgrade", "false"])
def test_the_store_goes_on_without_a_child(portal, reopening, monkeypatch, caplog, python):
    monkeypatch.setattr(sys, "executable", python)
    for number in range(merging.MERGED_AT):
        portal.call(reopening.run, f"CREATE note:{number};")
    assert portal.call(reopening.read, "count(SELECT * FROM note);") == [merging.MERGED_AT]
    assert "a child process could not" in caplog.text


def test_a_manifest_that_is_cut_short_is_left_for_the_engine_to_report(tmp_path):
    (tmp_path / "manifest").mkdir()
    (tmp_path / "manifest" / "0.manifest").write_bytes(b"\0\1")
    assert merging.level_zero(tmp_path) == 0
