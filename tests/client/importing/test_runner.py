import json
import shutil
import sqlite3
import subprocess
import threading
import tracemalloc
import zipfile
from contextlib import closing

import pytest

from muniment_client import Connection, Refused, Unreachable, profile
from muniment_client.histories import sending
from muniment_client.histories.capture import read_news
from tests.client.histories.samples import ANSWERED, ASKED, FILES, SAID, TABLES, as_lines, claude_line, write


def said(user):
    return [(row["metadata"]["speaker"], row["content"]) for row in user.memories(kind="turn")]


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", [*FILES, *TABLES])
def test_every_format_is_recognised_and_left_unchanged(user, tmp_path, name):
    write(folder := tmp_path / "odd ?#% name", name)
    before = snapshot(folder)
    report = user.report("import", folder)
    assert (user.status, report["formats"], report["skipped"]) == (0, {name.partition("/")[0]: 1}, [])
    assert said(user) == SAID
    places = {(row["metadata"]["session_id"], row["metadata"]["event_date"]) for row in user.memories(kind="turn")}
    assert places == {("s1", "2026-03-02")}
    assert snapshot(folder) == before
    assert user.report("import", folder)["unchanged_files"] == 1
    assert user.report("import", folder, "--again")["added"] == 0


@pytest.mark.parametrize(
    "name", ["claude-code/s1.jsonl", "codex/rollout-1.jsonl", "gemini/session-1.jsonl", "cursor/s1.jsonl"]
)
def test_a_captured_session_imports_as_nothing_new(user, tmp_path, name):
    path = write(tmp_path, name)
    with profile.connection("example.org/shop") as connection:
        sending.send_turns(connection, "s1", read_news(name.partition("/")[0], path, 0).turns)
    report = user.report("import", path)
    assert (report["added"], report["duplicates"]) == (0, 2)


def test_a_cursor_chat_in_both_its_stores_is_kept_once(user, tmp_path):
    user.run("import", write(tmp_path, "cursor/s1.jsonl"), write(tmp_path, "cursor/state.vscdb"))
    assert said(user) == SAID


def test_a_harness_is_found_in_its_usual_place_and_a_session_gets_its_project(user, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "shop"], check=True)
    subprocess.run(["git", "-C", tmp_path / "shop", "remote", "add", "origin", "git@example.org:shop.git"], check=True)
    (folder := user.home / ".claude/projects/shop").mkdir(parents=True)
    (folder / "s1.jsonl").write_text(as_lines([claude_line("user", "a", ASKED, cwd=str(tmp_path / "shop"))]))
    assert user.run("import", "--harness", "gemini", "--harness", "claude-code") == 0
    assert "No history of gemini" in user.err
    assert user.memories(kind="turn")[0]["metadata"]["project"] == "example.org/shop"
    assert user.run("import", "--harness", "codex") == 1
    assert "No history of codex" in user.err


def test_an_export_is_read_inside_its_zip(user, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations-000.json", "\ufeff" + json.dumps(FILES["chatgpt/conversations.json"]))
        archive.writestr("user.json", '{"email": "a@example.org"}')
        archive.writestr("../chat.html", "<html>")
    report = user.report("import", tmp_path / "export.zip")
    assert (user.status, said(user)) == (0, SAID)
    assert [entry["file"].rpartition("/")[2] for entry in report["skipped"]] == ["user.json"]


def test_mem0_memories_keep_their_users_dates_and_categories(user, tmp_path):
    memory = {"memory": "Likes oolong \ud83d", "user_id": "u7", "created_at": "2025-05-01T10:00:00-07:00"}
    (tmp_path / "m.json").write_text(json.dumps({"count": 1, "results": [{**memory, "categories": ["food"]}]}))
    assert user.report("import", tmp_path / "m.json")["added"] == 1
    (row,) = user.memories(user_id="u7")
    assert row["content"] == "Likes oolong \ufffd"
    assert (row["metadata"]["event_date"], row["metadata"]["tags"]) == ("2025-05-01", ["food"])


def test_what_is_skipped_is_reported_every_time_with_its_line(user, tmp_path):
    records = [{"role": "user", "content": ASKED}, {"role": "user", "content": "x", "time": "01/02/2024"}]
    (path := tmp_path / "chat.jsonl").write_text(as_lines(records) + "\nnot json\n" + '{"role": "assistant", "con')
    for _ in range(2):
        assert user.run("import", path) == 0
        assert "line 2: the time '01/02/2024' is neither" in user.out
        assert "line 4: the line is not a JSON object" in user.out
        assert "line 5: the last line is unfinished" in user.out
    with path.open("a") as file:
        file.write(f'tent": "{ANSWERED}"}}')
    assert user.report("import", path)["added"] == 1


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.json", b'[{"role": "user", "content": "kept"}, {"ro', "not valid JSON in UTF-8 after item 1"),
        ("a.json", b"", "known format"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.jsonl", '{"role": "user", "content": "x"}\n'.encode("utf-16"), "UTF-8"),
        ("a.jsonl", b'{"level": "info"}\n', "known format"),
        ("a.jsonl", b'{"role": "user", "content": "x"}\r' * 2, "end in CR"),
        ("a.zip", b"PK", "not a zip"),
        ("a.db", b"SQLite format 3\0" + b"x" * 200, "SQLite cannot read"),
        ("a.docx", b"x", "not JSON"),
        ("a.md", "café".encode("cp1252"), "not UTF-8"),
        ("a.md", b"\n\n", "no text"),
        ("a.pdf", b"%PDF-1.4 x", "damaged"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_that_cannot_be_read_fails_with_the_reason(user, tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    assert user.run("import", tmp_path / name) == 1
    assert reason in user.out


def test_an_interrupted_import_resumes(user, tmp_path, monkeypatch):
    (path := tmp_path / "chat.jsonl").write_text(as_lines({"role": "user", "content": "ok"} for _ in range(6)))
    monkeypatch.setattr(sending, "MAX_ITEMS", 2)
    call, allowed = Connection.call, iter([True, True])

    def failing(*arguments, **options):
        if not next(allowed, False):
            raise Unreachable("No answer.")
        return call(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "call", failing)
        assert user.run("import", path) == 1
    assert "resumes" in user.err
    report = user.report("import", path)
    assert (report["added"], report["duplicates"], len(said(user))) == (2, 0, 6)


def write_chats(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / f"{name}.jsonl").write_text(as_lines({"role": "user", "content": f"{name}{n}"} for n in range(3)))
    return folder


def test_files_are_sent_side_by_side_and_each_in_its_order(user, tmp_path, monkeypatch):
    monkeypatch.setattr(sending, "MAX_ITEMS", 2)
    call, last_of_a_and_first_of_b = Connection.call, threading.Barrier(2, timeout=10)

    def meeting(*arguments, turns, **options):
        if turns[0]["text"] in ("a2", "b0"):
            last_of_a_and_first_of_b.wait()
        return call(*arguments, turns=turns, **options)

    folder = write_chats(tmp_path / "chats", "a", "b")
    with monkeypatch.context() as patch:
        patch.setattr(Connection, "call", meeting)
        assert user.report("import", folder)["added"] == 6
    texts = sorted((text for _, text in said(user)), key=lambda text: text[0])
    assert texts == ["a0", "a1", "a2", "b0", "b1", "b2"]
    assert user.report("import", folder)["unchanged_files"] == 2


@pytest.mark.parametrize("fault", [Refused(400, "invalid", "No."), Unreachable("No answer.")])
def test_a_request_that_fails_among_others_is_sent_again(user, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(sending, "MAX_ITEMS", 2)
    call = Connection.call

    def failing(*arguments, turns, **options):
        if turns[0]["text"] == "b0":
            raise fault
        return call(*arguments, turns=turns, **options)

    folder = write_chats(tmp_path / "chats", "a", "b", "c")
    with monkeypatch.context() as patch:
        patch.setattr(Connection, "call", failing)
        user.run("import", folder)
    assert "b.jsonl: the appliance refused it" in user.out or "resumes" in user.err
    assert "b2" not in [text for _, text in said(user)]
    assert user.report("import", folder)["skipped"] == []
    assert sorted(text for _, text in said(user)) == [f"{name}{n}" for name in "abc" for n in range(3)]


def test_rows_that_a_running_harness_has_only_logged_are_read(user, tmp_path):
    path = write(tmp_path, "hermes/state.db")
    user.run("import", path)
    with closing(sqlite3.connect(path, isolation_level=None)) as harness:
        harness.execute("INSERT INTO messages VALUES (9, 's1', 'user', 'Thanks.', 1772443900, 1, 0)")
        assert user.report("import", path)["added"] == 1


def test_a_group_that_cannot_be_written_stops_the_import(user, tmp_path):
    assert user.run("import", write(tmp_path, "messages/s1.jsonl"), "--group", "elsewhere") == 1
    assert "elsewhere" in user.err


def test_memory_does_not_grow_with_an_export(user, tmp_path, monkeypatch):
    chat = {"uuid": "s", "chat_messages": [{"sender": "human", "text": "word " * 2000}]}
    (tmp_path / "export").mkdir()
    (tmp_path / "export/conversations.json").write_text(json.dumps([{**chat, "uuid": str(n)} for n in range(1200)]))
    archive = shutil.make_archive(tmp_path / "export", "zip", tmp_path / "export")
    monkeypatch.setattr(Connection, "call", lambda *_, turns, **__: {"added": len(turns), "duplicates": 0})
    user.run("import", write(tmp_path, "claude/conversations.json"))  # so that its modules are loaded
    tracemalloc.start()
    try:
        assert user.report("import", archive)["added"] == 1200
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()


def test_a_project_that_opts_out_of_capture_is_left_out(user, tmp_path):
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret/.muniment-no-capture").touch()
    records = [claude_line("user", "a", ASKED, cwd=str(tmp_path / "secret")), claude_line("assistant", "b", ANSWERED)]
    (tmp_path / "s1.jsonl").write_text(as_lines(records))
    assert ".muniment-no-capture" in user.report("import", tmp_path / "s1.jsonl")["skipped"][0]["reason"]
    assert said(user) == SAID[1:]


def test_an_array_is_read_whatever_its_file_is_called(user, tmp_path):
    (tmp_path / "chat.jsonl").write_text(json.dumps(FILES["messages/s1.jsonl"], indent=1))
    assert user.report("import", tmp_path / "chat.jsonl")["added"] == 2


def test_a_known_format_that_yields_nothing_is_reported(user, tmp_path):
    (tmp_path / "rollout.jsonl").write_text(as_lines(FILES["codex/rollout-1.jsonl"][:4]))
    assert "no turn was found" in user.report("import", tmp_path / "rollout.jsonl")["skipped"][0]["reason"]
