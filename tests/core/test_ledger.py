import asyncio
import shutil
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from muniment_core import pacing
from muniment_core.errors import Unauthenticated, Unavailable
from muniment_core.index import Index, View, snapshot
from muniment_core.index.view import Reach
from muniment_core.store.migrations import STEPS, migrate


def fill(agent):
    agent.converse("s1", "user: Which queue does billing use?", "assistant: RabbitMQ. " + "It is durable. " * 100)
    reason = agent.add("The broker ran out of disk.", tags=["ops"])
    agent.add("Billing moved to Kafka.", replaces=agent.add("Billing uses RabbitMQ."), because=[reason])
    agent.call("forget", memory_id=agent.add("Billing is slow."))


def answers(agent):
    options = ({}, {"tags": ["ops"]}, {"include_superseded": True})
    return [agent.search("billing queue broker", explain=True, **each) for each in options], agent.call("list_memories")


@pytest.mark.parametrize("snapshot", ["current", "missing", "behind", "damaged"])
def test_every_way_of_starting_gives_the_same_answers(host, ann, snapshot):
    ann.add("Lunch is at noon.")
    host.restart()
    file = host.home / "index.snapshot"
    behind = file.read_bytes()
    fill(ann)
    before = answers(ann)
    host.__exit__()
    if snapshot == "missing":
        file.unlink()
    elif snapshot != "current":
        file.write_bytes(behind if snapshot == "behind" else behind[:-40])
    host.__enter__()
    assert answers(ann) == before
    assert bool(host.appliance.services.ledger.resumed_at) == (snapshot in ("current", "behind"))


def test_a_snapshot_of_another_store_is_not_used(host, ann):
    ann.add("Lunch is at noon.")
    host.__exit__()
    (host.home / "store").rename(host.home / "elsewhere")
    host.__enter__()
    assert host.admin.call("list_memories")["total"] == 0


def test_a_caller_that_hangs_up_leaves_the_index_in_step_with_the_store(host, ann):
    store = host.appliance.services.ledger.store
    commit = store.commit

    async def hang_up_during_the_commit():
        async def commit_and_cancel(*arguments):
            call.cancel()
            await commit(*arguments)

        store.commit = commit_and_cancel
        call = asyncio.create_task(ann.acall("import_memories", memories=[{"content": "Gate code 7731."}]))
        await asyncio.wait([call])
        store.commit = commit

    host.run(hang_up_during_the_commit)
    ann.add("Lunch is at noon.")
    assert ann.finds("gate code") == ["Gate code 7731."]


def test_a_nearly_full_disk_refuses_writes_and_keeps_reading(host, ann, monkeypatch):
    ann.add("Lunch is at noon.")
    with monkeypatch.context() as patch:
        patch.setattr(host.appliance.services.ledger.store.connection, "_reserve_bytes", 1 << 60)
        with pytest.raises(Unavailable, match=r"nearly full.*Free some space"):
            ann.add("Gate code 7731.")
        assert ann.finds("lunch") == ["Lunch is at noon."]
    ann.add("Gate code 7731.")
    assert ann.call("list_memories")["total"] == 2


def test_a_failing_migration_changes_nothing_and_a_newer_format_is_refused(host):
    link = host.appliance.services.ledger.store.connection
    with pytest.raises(Unavailable, match="halfway"):
        host.run(migrate, link, (*STEPS, "CREATE note:1; THROW 'halfway';"))
    host.run(migrate, link, (*STEPS, "CREATE note:1;"))
    with pytest.raises(Unavailable, match="Upgrade Muniment"):
        host.run(migrate, link)


def test_stored_text_stays_text(host, ann):
    texts = ["memory:1", "2020-01-01T00:00:00Z", "'; REMOVE TABLE memory; --", "$blob", "⟨a⟩ `b` \\ \u2028 🙂"]
    ann.import_texts(*texts)
    host.restart(snapshot=False)
    assert [row["content"] for row in ann.call("list_memories")["memories"]] == texts[::-1]


def test_moved_turns_have_the_neighbours_that_a_rebuilt_index_gives_them(host):
    ann, bob = host.team("ops", ann="worker", bob="worker")
    ann.converse("s1", "Lee: Which instrument did you learn?", "Lee: Take your time.", "Kim: Oboe, for years.")
    for turn in ann.call("list_memories", kind="turn")["memories"][::2]:
        ann.call("move_memory", memory_id=turn["id"], group_id="ops")
    live = [agent.search("Which instrument?") for agent in (ann, bob)]
    host.restart(snapshot=False)
    assert [agent.search("Which instrument?") for agent in (ann, bob)] == live and len(live[1]) == 2


@pytest.mark.parametrize("meanwhile", ["search_memory", "add_memory", "erase"])
def test_calls_go_on_while_the_index_is_saved_and_only_an_erasure_ends_the_save(host, ann, monkeypatch, meanwhile):
    secret, write = ann.add("Gate code 7731."), snapshot._YieldingWriter.write
    calls = {"search_memory": {"query": "gate"}, "add_memory": {"message": "I own a boat."}}
    due, replies = [(host.admin, {"memory_id": secret}) if meanwhile == "erase" else (ann, calls[meanwhile])], []

    def write_after_a_call(turns, data):
        if due:
            agent, arguments = due.pop()
            replies.append(agent.call(meanwhile, **arguments))
        write(turns, data)

    monkeypatch.setattr(snapshot._YieldingWriter, "write", write_after_a_call)
    host.run(host.appliance.save_index)
    assert replies
    assert [path.name for path in host.home.glob("index.*")] == ["index.snapshot"] * (meanwhile != "erase")


def test_a_rebuilt_index_is_saved_though_nothing_was_written(host, ann):
    ann.add("Lunch is at noon.")
    host.run(host.appliance.save_index)
    host.run(host.appliance.services.ledger.reindex)
    host.restart()
    assert host.appliance.services.ledger.resumed_at


def test_a_snapshot_with_large_arrays_comes_back_whole(host, ann, monkeypatch):
    monkeypatch.setattr(snapshot, "_CHUNK", 1000)
    ann.import_texts(*(f"Note {number}." for number in range(200)))  # their vectors fill more than one frame
    fill(ann)
    before = host.appliance.services.ledger.index.packed, answers(ann)
    host.restart()
    assert host.appliance.services.ledger.resumed_at
    assert (host.appliance.services.ledger.index.packed, answers(ann)) == before


@pytest.mark.embedded
def test_on_a_nearly_full_disk_it_starts_and_reads_and_leaves_the_room_to_the_store(host, ann, monkeypatch):
    ann.add("Lunch is at noon.")
    disk = SimpleNamespace(free=20 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    host.restart()
    assert ann.finds("lunch") == ["Lunch is at noon."] and not (host.home / "index.snapshot").exists()
    disk.free = 1 << 20
    with pytest.raises(Unavailable, match="Nothing is lost"):
        host.restart()


def test_a_snapshot_with_a_flipped_bit_anywhere_is_not_used(host, ann):
    fact = "The billing database listens on port 5432."
    ann.add(fact)
    host.__exit__()
    file = host.home / "index.snapshot"
    whole = file.read_bytes()
    assert snapshot.load(file)
    for place in (*range(0, len(whole), len(whole) // 200), 33, len(whole) - 1, whole.index(b"5432")):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert snapshot.load(file) is None
    host.__enter__()
    assert ann.finds("billing port") == [fact]


@pytest.mark.embedded
@pytest.mark.parametrize("damage", [{"content": "The port is 4432."}, {"metadata": {"port": 4432}}, {"tags": ("x",)}])
def test_a_damaged_copy_in_the_index_is_never_written_to_the_store(host, ann, damage):
    key, ledger = ann.add("The port is 5432.", properties={"port": 5432}), host.appliance.services.ledger
    sound = ledger.index.get(key)
    ledger.index.put(replace(sound, **damage))
    ann.call("pin_memory", memory_id=key)
    assert ledger.index.get(key) == host.run(ledger.store.get, type(sound), key) == replace(sound, pinned=True)


@pytest.mark.embedded
@pytest.mark.parametrize("free", [100 << 20, 0])
def test_on_a_full_disk_access_can_still_be_ended(host, monkeypatch, free):
    ann, bob, cat, dan, eve = host.team("ops", **dict.fromkeys(("ann", "bob", "cat", "dan", "eve"), "worker"))
    shared, withdrawn, erased = map(ann.add, ("Lunch is at noon.", "The cache is Redis.", "Kim plays chess."))
    ann.add("The boat is in Kiel.", group_id="private")
    grant = ann.call("create_grant", to_owner="eve")["grant_id"]
    ballast = host.home / "ballast"
    size = ballast.stat().st_size
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free + (0 if ballast.exists() else size)))
        host.admin.call("revoke_principal", principal_id="bob")
        cat.call("revoke_token", token_id=cat.call("list_tokens")["tokens"][0]["token_id"])
        host.admin.call("revoke_role", principal_id="dan", group_id="ops")
        ann.call("revoke_grant", grant_id=grant)
        ann.call("move_memory", memory_id=withdrawn, group_id="private")
        host.admin.call("erase", memory_id=erased)
        for refused in (lambda: ann.add("Gate code 7731."), lambda: host.principal("fay")):
            with pytest.raises(Unavailable, match="nearly full"):
                refused()
        assert ballast.exists() == bool(free)
    host.restart(snapshot=False)
    for revoked in (bob, cat):
        with pytest.raises(Unauthenticated):
            revoked.call("whoami")
    assert dan.call("list_memories")["total"] == 0
    assert [row["id"] for row in eve.call("list_memories")["memories"]] == [shared]
    ann.add("Gate code 7731.")
    assert ballast.stat().st_size == size


@pytest.mark.embedded
def test_a_long_text_is_indexed_in_steps_of_which_no_reader_sees_a_part(host, ann, monkeypatch):
    stored = ann.call("store_memory", content="The pumps in the hall were checked on 5 May. " * 1000)["id"]
    source = host.appliance.services.ledger.index
    memory = source.get(stored)
    at_once, in_steps = (Index(source.model, source.vectors.dimensions) for _ in range(2))
    at_once.put(memory)
    monkeypatch.setattr(pacing, "SLICE_SECONDS", 0)

    async def watch():
        view, seen = View(in_steps, Reach(everything=True)), []
        indexing = asyncio.create_task(in_steps.put_paced(memory))
        while not indexing.done():
            if len(in_steps.postings["pump"]):
                seen.append((view.size(), len(view.occurrences("pump"))))
            await asyncio.sleep(0)
        return seen, view

    seen, view = host.run(watch)
    assert len(seen) >= len(memory.cuts) and set(seen) == {(0, 0)}
    assert view.get(stored) == memory and len(view.occurrences("pump")) == 1000
    for name in ("first", "before", "after", "thread", "audience", "length", "flags", "wording", "successor"):
        assert list(in_steps.columns[name]) == list(at_once.columns[name])


def test_a_watched_lookup_follows_another_appliances_writes(pair):
    ann = pair.principal("ann")

    def waiting():
        return {ann.call("build_context")["text"].count("pager") for _ in range(4)}

    assert waiting() == {0}
    handoff = ann.call("handoff", summary="Look at the pager.")["handoff_id"]
    assert waiting() == {1}
    ann.call("complete_handoff", handoff_id=handoff)
    assert waiting() == {0}
