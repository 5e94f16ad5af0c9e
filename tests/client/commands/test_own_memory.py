"""The commands with which a developer sees, corrects and shares their memory."""

import json
import os
import uuid
from datetime import UTC, datetime, timedelta

import pytest

from tests.client.checkouts import Checkout
from tests.client.users import User
from tests.functions.domain.work.sessions import CAUSE, FIX, PROJECT, agent

INSTRUCTION = "From now on, always use pnpm instead of npm in this repo."


@pytest.fixture
def shop(tmp_path, monkeypatch):
    shop = Checkout(tmp_path / "shop")
    monkeypatch.chdir(shop.root)
    return shop


@pytest.fixture
def dev(served, tmp_path, monkeypatch, capsys, shop):
    dev = User(served, tmp_path, monkeypatch, capsys)
    dev.call = served.connect(os.environ["MUNIMENT_TOKEN"], project=PROJECT).call
    return dev


@pytest.fixture
def team(served, dev):
    """A group that `dev` manages, bound to the project, and a connection for a worker in it."""
    group = f"team-{uuid.uuid4().hex[:8]}"
    served.admin.call("create_group", group_id=group)
    served.admin.call("grant_role", principal_id=dev.name, group_id=group, role="groupadmin")
    assert dev.run("bind-project", group) == 0
    token = served.token(f"{group}-worker", group_id=group, role="worker")
    return group, token, served.connect(token, project=PROJECT).call


@pytest.fixture
def typing(monkeypatch):
    def type_in(*answers):
        lines = iter(answers)
        for stream in ("stdin", "stdout"):
            monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
        monkeypatch.setattr("builtins.input", lambda _: next(lines))

    return type_in


def session(dev, *turns, days_ago=0):
    name, time = uuid.uuid4().hex, (datetime.now(UTC) - timedelta(days=days_ago, minutes=5)).isoformat()
    turns = [{"id": f"{name}:{number}", "time": time} | turn for number, turn in enumerate(turns)]
    dev.call("ingest_transcript", session_id=name, turns=turns)


def instruct(dev):
    session(dev, {"speaker": "user", "text": INSTRUCTION}, agent("Understood."))
    return dev.report("review")["instructions"][0]


def contents(rows):
    return " ".join(row["content"] for row in rows)


def test_a_lesson_is_found_listed_forgotten_and_brought_back(dev):
    session(dev, *FIX, days_ago=10)
    dev.call("add_memory", message="The staging host is \x1b[2Jkiwi.")
    assert dev.run("search", "staging", "host") == 0 and "kiwi" in dev.out and "\x1b" not in dev.out
    assert CAUSE not in contents(dev.report("list", "--days", 7)["memories"])
    fact, lesson, *_ = dev.report("list")["memories"]
    assert "kiwi" in fact["content"] and CAUSE in lesson["content"]
    assert dev.report("forget", lesson["id"][:8])["archived"]
    assert CAUSE not in contents(dev.report("list")["memories"])
    assert dev.run("forget", "--undo", lesson["id"][:8]) == 0
    assert CAUSE in contents(dev.report("search", "why did uploads time out?")["results"])
    assert dev.run("forget", "00000000") == 1 and "no memory" in dev.err


def test_a_list_goes_by_event_time_over_pages_and_has_what_holds_in_all_projects(dev):
    days = [(datetime.now(UTC) - timedelta(days=1 + 7 * number % 205)).date().isoformat() for number in range(205)]
    gauges = [{"content": f"Gauge g{number} is calibrated.", "event_time": day} for number, day in enumerate(days)]
    dev.call("import_memories", memories=gauges)
    dev.call("add_memory", message="The office is in Lyon.", project="*")
    dev.call("add_memory", message="The kiosk runs Alpine.", project="git.example.org/team/kiosk")
    listed = dev.report("list", "--limit", 203)
    office, *others = listed["memories"]
    assert (office["content"], listed["total"]) == ("The office is in Lyon.", 206)
    assert [row["metadata"]["event_date"] for row in others] == sorted(days, reverse=True)[:202]
    assert len(dev.report("list", "--limit", 1000, "--everywhere")["memories"]) == 207


def test_why_follows_a_line_through_an_edit_above_it_and_a_rename(dev, shop):
    shop.commit("app/retry.py", "import time\nrelease(lock)\n")
    made = shop.git("rev-parse", "--short", "HEAD").strip()
    session(dev, *FIX, agent("Release the lock", "commit", commits=[made]), days_ago=10)
    shop.git("mv", "app/retry.py", "app/back[o]ff é.py")
    shop.commit()
    (shop.root / "app/back[o]ff é.py").write_text("# new\nimport time\nrelease(lock)\n")
    for place in ("app/back[o]ff é.py:3", "app/back[o]ff é.py"):
        (episode,) = dev.report("why", place)["episodes"]
        assert (episode["match"], episode["commit"][: len(made)]) == ("commit", made)
    assert dev.run("why", "app/back[o]ff é.py:3") == 0
    assert "Request: Uploads time out under load" in dev.out and "root cause" in dev.out
    assert dev.report("why", "app/back[o]ff é.py:1")["commits"][0]["subject"] == "Not committed yet"
    for place, cause in {
        "README.md:2": "no line 2",
        "no.py": "no file",
        "app": "folder",
        "../x": "not in",
    }.items():
        assert dev.run("why", place) == 1 and cause in dev.err


def test_review_takes_verdicts_as_arguments(dev):
    session(dev, *FIX)
    instruction = instruct(dev)
    old = dev.call("add_memory", message="I like tea.")["memory_ids"][0]
    dev.call("add_memory", message="I do not like tea.")
    assert dev.run("review") == 0 and old[:8] in dev.out and instruction["id"][:8] in dev.out
    lesson = next(row for row in dev.report("review")["lessons"] if CAUSE in row["content"])
    assert dev.run("review", "confirm", instruction["id"][:8]) == dev.run("review", "keep", old[:8]) == 0
    assert dev.run("review", "correct", lesson["id"][:8], "The backoff held the lock, so uploads waited.") == 0
    after = dev.report("review")
    assert after["instructions"] == after["disputes"] == [] and CAUSE not in contents(after["lessons"])
    assert "so uploads waited" in contents(after["lessons"])
    assert [row["id"] for row in dev.memories(kind="rule")] == [instruction["id"]]
    for words, cause in {
        ("keep", old): "no open",
        ("confirm", old): "needs no",
        ("correct", old): "TEXT",
    }.items():
        assert dev.run("review", *words) == 1 and cause in dev.err


def test_review_asks_on_a_terminal(dev, team, typing):
    group, _, worker = team
    instruct(dev)
    for avoid in ("force-push to main", "edit generated files"):
        worker("add_rule", avoid=avoid)
    typing("what?", "a", "d", "r", "Always use pnpm 9.", "q")
    assert dev.run("review") == 0
    rules = {row["content"]: row["metadata"] for row in dev.memories(kind="rule")}
    assert [about.get("group_id") for text, about in rules.items() if "force-push" in text] == [group]
    assert len(rules) == 2 and not rules["Always use pnpm 9."].get("inferred")
    assert dev.report("review")["proposals"] == []


@pytest.mark.parametrize(
    "before", [None, "# Shop", "# Shop\r\n\r\n## Rules\r\n\r\n- Never use\r\n  **tabs**.\r\n\r\n## Layout\r\n"]
)
def test_confirmed_rules_become_a_diff_that_git_applies(dev, shop, before):
    file = shop.root / "AGENTS.md"
    if before:
        file.write_bytes(before.encode())
    instruction = instruct(dev)
    dev.call("add_memory", message="Never use tabs.")
    dev.call("add_rule", avoid="answer in French", project="*")
    assert "pnpm" not in dev.report("rules")["diff"]
    dev.run("review", "confirm", instruction["id"])
    assert dev.run("rules") == 0
    (patch := shop.root.parent / "rules.diff").write_bytes(dev.out.encode())
    shop.git("apply", patch)
    applied = file.read_bytes().decode()
    assert (applied.count("tabs"), applied.count("pnpm"), applied.count("## Rules")) == (1, 1, 1)
    assert "French" not in applied and "pnpm" not in applied.partition("## Layout")[2]
    assert dev.report("rules")["rules"] == []
    file.write_bytes((before or "").encode())
    assert dev.report("rules", "--write")["written"] and file.read_bytes().decode() == applied


def test_a_branchs_rule_is_written_only_on_that_branch(dev, shop):
    session(dev, {"speaker": "user", "text": INSTRUCTION, "branch": "tooling"}, agent("Understood."))
    dev.run("review", "confirm", dev.report("review")["instructions"][0]["id"])
    assert dev.report("rules")["rules"] == []
    shop.git("switch", "--create", "tooling")
    assert dev.report("rules")["rules"] == [INSTRUCTION]


def test_sharing_shows_what_goes_and_a_teammate_gets_reasons_but_no_request(dev, team, shop, monkeypatch):
    group, token, worker = team
    session(dev, *FIX)
    shop.commit("app/retry.py")
    fact = dev.call("add_memory", message="The staging host is kiwi.", group_id="private")["memory_ids"][0]
    assert dev.run("share", "on") == 1 and "root cause" in dev.out and "moderators" in dev.out and "--yes" in dev.err
    assert not dev.report("share")["sharing"] and worker("list_memories", kind="lesson")["total"] == 0
    assert dev.report("share", "on", "--yes", "--facts")["moved"] == [fact]
    with monkeypatch.context() as teammate:
        teammate.setenv("MUNIMENT_TOKEN", token)
        (episode,) = dev.report("why", "app/retry.py:1")["episodes"]
        assert CAUSE in contents(episode["reasons"]) and "Uploads time out" not in json.dumps(episode)
        assert dev.run("list", "--kind", "lesson") == 0 and f"{dev.name} in {group}" in dev.out
    assert dev.run("share", "off") == 0 and "--withdraw" in dev.out
    assert dev.report("share", "off", "--withdraw")["lessons"] > 0
    assert worker("list_memories", kind="lesson")["total"] == 0


def test_on_a_terminal_sharing_asks_about_each_part(dev, team, typing):
    session(dev, *FIX)
    typing("", "y", "n")
    assert dev.run("share", "on") == 1 and not dev.report("share")["sharing"]
    assert dev.run("share", "on") == 0
    assert (dev.report("share")["sharing"], dev.report("share")["shared_lessons"]) == (True, 0)


def test_connect_and_status_say_what_is_shared_learned_and_added(dev, team, served, shop, monkeypatch):
    session(dev, *FIX, days_ago=10)
    dev.call("add_rule", avoid="force-push to main")
    assert dev.run("connect", "--harness", "claude-code") == 0 and team[0] in dev.out and "share on" in dev.out
    with (start := shop.root.parent / "start.json").open("w+") as given:
        start.write_text(json.dumps({"session_id": "one", "cwd": str(shop.root)}))
        monkeypatch.setattr("sys.stdin", given)
        dev.run("hook", "claude-code", "SessionStart")
    added = json.loads(dev.out)["hookSpecificOutput"]["additionalContext"]
    status = dev.report("status")
    assert status["tokens_added_this_week"] == len(added) // 4
    assert status["learned_this_week"] == {"rule": 1, "fact": 0, "lesson": 0}
    assert served.command("rbac", "bind-project", PROJECT, team[0], "--undo").returncode == 0
    assert dev.run("status") == 0 and "bound to no group" in dev.out
    assert ("default group" in dev.out) == bool(dev.call("whoami")["default_group"])
    assert served.command("rbac", "bind-project", PROJECT, team[0]).returncode == 0
    assert dev.report("share")["group_id"] == team[0]
