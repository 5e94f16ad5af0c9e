import asyncio
import shutil
import socket
from types import SimpleNamespace

import psutil
import pytest

from muniment_core.errors import TooLarge, Unavailable
from muniment_core.store import Connection, WriteConflict
from muniment_core.store import connection as connections
from tests.bridge import bridged

# Shortened from a report of a real cluster.
FROM_TIKV = (
    "Cannot COMMIT: There was a problem with a transaction: Multiple key errors: [KeyError(KeyError { locked: None, "
    "retryable: Error(Txn(Error(Mvcc(Error(WriteConflict { start_ts: TimeStamp(1) })))))"
)
LOCKED = "There was a problem with a transaction: Failed to resolve lock"


@pytest.fixture
def bridge(portal):
    with portal.wrap_async_context_manager(bridged()) as bridge:
        yield bridge


@pytest.fixture
def connect(portal, bridge):
    made = []

    def connect(**credentials):
        made.append(Connection(bridge.url, credentials))
        return made[-1]

    yield connect
    for connection in made:
        portal.call(connection.close)


def test_the_embedded_engine_is_reopened_once_when_the_process_has_grown(portal, tmp_path, monkeypatch):
    memory = SimpleNamespace(rss=100 << 20)  # the real figure moves with whatever earlier tests left to be freed
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: memory)
    connection, engines = Connection(tmp_path / "store"), []
    portal.call(connection.run, "CREATE note:1;")
    for grown in (0, connections.CACHE_BYTES, 1, 0):
        memory.rss += grown
        assert portal.call(connection.read, "count(SELECT * FROM note);") == [1]
        engines.append(connection._client)
    portal.call(connection.close)
    first, second, third, fourth = engines
    assert first is second and second is not third and third is fourth


@pytest.fixture
def outgrown(portal, tmp_path, monkeypatch):
    """An embedded store that is due to be reopened at every call."""
    connection = Connection(tmp_path / "store")
    portal.call(connection.run, "CREATE note:1;")
    monkeypatch.setattr(connections, "CACHE_BYTES", -1)
    yield connection
    portal.call(connection.close)


def test_reads_go_on_when_the_disk_has_no_room_to_reopen(portal, outgrown, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1 << 20))
    assert portal.call(outgrown.read, "count(SELECT * FROM note);") == [1]


@pytest.mark.parametrize("step", ["_close", "_enter_database"])
def test_a_caller_who_gives_up_during_a_reopening_fails_nobody_else(portal, outgrown, monkeypatch, step):
    original = getattr(outgrown, step)

    async def one_gives_up():
        async def interrupted():
            monkeypatch.undo()
            asyncio.get_running_loop().call_soon(first.cancel)
            await original()

        monkeypatch.setattr(outgrown, step, interrupted)
        first = asyncio.create_task(outgrown.read("count(SELECT * FROM note);"))
        await asyncio.wait([first])
        return first.cancelled(), await outgrown.read("count(SELECT * FROM note);")

    assert portal.call(one_gives_up) == (True, [1])


@pytest.mark.parametrize("level", ["ROOT", "NAMESPACE", "DATABASE"])
def test_a_user_of_any_level_signs_in(portal, connect, level):
    portal.call(connect().run, f"DEFINE USER app ON {level} PASSWORD 'right' ROLES EDITOR")
    assert portal.call(connect(username="app", password="right").run, "DEFINE TABLE t; CREATE t:1")[-1]
    with pytest.raises(Unavailable, match="store_password"):
        portal.call(connect(username="app", password="wrong").run, "RETURN 1")


@pytest.mark.parametrize("dropped", [False, True])
def test_a_write_signs_in_again_when_the_session_has_ended(portal, bridge, connect, dropped):
    portal.call(connect().run, "DEFINE USER app ON ROOT PASSWORD 'right' ROLES EDITOR; DEFINE TABLE t")
    connection = connect(username="app", password="right")

    async def write_after_the_end():
        await connection.run("RETURN 1")
        if dropped:
            await connection._client.use("elsewhere", "elsewhere")
            await bridge.drop_connections()
            await connection._client.recv_task
        else:
            await connection._client.invalidate()
        return await connection.run("CREATE t; RETURN [session::db(), count(SELECT * FROM t)]")

    assert portal.call(write_after_the_end)[-1] == ["muniment", 1]


def test_workers_may_make_the_database_together(portal, connect):
    async def start():
        return await asyncio.gather(*(connect().run("RETURN 1") for _ in range(8)))

    assert portal.call(start) == 8 * [[1]]


def test_a_conflict_is_a_lost_race_and_no_fault(portal, connect):
    first, second = connect(), connect()

    async def race():
        await first.run("DEFINE TABLE t")
        await second.run("RETURN 1")
        writes = (each.run("BEGIN; UPSERT t:1 SET n += 1; SLEEP 200ms; COMMIT") for each in (first, second))
        return await asyncio.gather(*writes, return_exceptions=True)

    assert {type(outcome) for outcome in portal.call(race)} == {list, WriteConflict}
    with pytest.raises(WriteConflict):
        portal.call(lambda: first.run("THROW $cause", cause=FROM_TIKV))
    assert (first.fault, second.fault) == (None, None)


def test_a_lock_in_tikv_is_a_conflict_for_a_write_and_a_busy_store_for_a_read(portal, connect):
    connection = connect()
    with pytest.raises(WriteConflict):
        portal.call(lambda: connection.run("THROW $cause", cause=LOCKED))
    with pytest.raises(Unavailable, match="busy"):
        portal.call(lambda: connection.read("THROW $cause", cause=LOCKED))
    assert connection.fault is None


def test_a_write_that_a_server_would_hang_up_on_is_refused_by_name(connect):
    with pytest.raises(TooLarge, match="in parts"):
        connect().reserve(128 << 20)


@pytest.fixture
def mute():
    """A port that takes connections and never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


@pytest.mark.parametrize("variable", ["HTTPS_PROXY", "http_proxy", "ws_proxy", "socks_proxy"])
def test_no_proxy_gets_the_connection(portal, connect, mute, monkeypatch, variable):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, f"http://127.0.0.1:{mute.getsockname()[1]}")
    assert portal.call(connect().run, "RETURN 1") == [1]
    with pytest.raises(BlockingIOError):
        mute.accept()


def test_a_server_that_never_shakes_hands_misses_the_deadline(portal, mute, monkeypatch):
    monkeypatch.setattr(connections, "DEADLINE_SECONDS", 0.2)
    connection = Connection(f"ws://127.0.0.1:{mute.getsockname()[1]}")
    with pytest.raises(Unavailable, match="did not answer in time"):
        portal.call(connection.read, "RETURN 1")


def test_when_the_store_falls_silent_all_callers_share_one_deadline_and_then_it_recovers(pair, monkeypatch):
    ann = pair.principal("ann")
    ann.add("Lunch is at noon.")

    async def call_into_the_silence():
        pair.bridge.answering.clear()
        calls = [ann.acall("search_memory", query="lunch") for _ in range(40)]
        calls += [ann.acall("add_memory", message=f"Gate {number} is shut.") for number in range(40)]
        async with asyncio.timeout(8):  # one after another, they would take 20 seconds on each worker
            return await asyncio.gather(*calls, return_exceptions=True)

    with monkeypatch.context() as patch:
        patch.setattr(connections, "DEADLINE_SECONDS", 0.5)
        assert {type(outcome) for outcome in pair.run(call_into_the_silence)} == {Unavailable}
    pair.run(pair.bridge.answering.set)
    pair.run(asyncio.sleep, connections.BREAKER_SECONDS)
    assert ann.finds("lunch") == ann.finds("lunch") == ["Lunch is at noon."]
