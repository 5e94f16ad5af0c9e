"""The memory of work, through the hooks and the relay, in a real repository."""

import json
import os

import pytest

from tests.client.checkouts import Checkout
from tests.client.histories.samples import as_lines, claude_line
from tests.client.histories.test_activity import call
from tests.client.hooks.test_hooks import injected

CAUSE = "The backoff slept while it held the pool's lock, so every other upload waited."
PROMPT = "uploads are waiting on the pool again, is it the backoff?"
OLD, NEW = "The session timeout is 30 minutes.", "The session timeout is now 5 minutes."
HEAVY = {
    *("argparse", "pathlib", "typing", "socket", "urllib", "encodings", "http", "ssl", "email", "asyncio", "copy"),
    *("dataclasses", "inspect", "subprocess", "logging", "hashlib", "tomllib", "shutil", "datetime"),
    *("yaml", "pypdf", "markdown_it", "muniment", "muniment_core"),
}


@pytest.fixture
def repo(desk):
    desk.environment["PATH"] = os.environ["PATH"]
    return Checkout(desk.project)


@pytest.fixture
def worked(desk, repo):
    repo.commit("app/retry.py")
    lines = [
        claude_line("user", "a", "Uploads time out under load, fix it"),
        *call("Edit", file_path=str(desk.project / "app/retry.py")),
        *call("TodoWrite", todos=[{"content": "Test the jitter", "status": "pending"}]),
        claude_line("assistant", "b", CAUSE),
    ]
    path = desk.write("one.jsonl", as_lines(line | {"cwd": str(desk.project)} for line in lines))
    assert desk.hook("claude-code", "Stop", transcript_path=path).stderr == ""


def on_file(desk, path, harness="claude-code", event="PostToolUse", tool="Read", **fields):
    return injected(desk, harness, event, tool_name=tool, tool_input={"file_path": str(path)}, **fields)


def relayed(desk, tool, **arguments):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    reply = desk.client("mcp", "claude-code", given=json.dumps(request) + "\n")
    return json.loads(json.loads(reply.stdout)["result"]["content"][0]["text"])


@pytest.mark.usefixtures("worked")
class TestAfterASession:
    @pytest.mark.parametrize("event", ["UserPromptSubmit", "PostToolUse"])
    def test_the_hooks_that_run_most_import_nothing_heavy(self, desk, event):
        desk.environment["PYTHONPROFILEIMPORTTIME"] = "1"
        result = desk.hook(
            "claude-code", event, "two", prompt=PROMPT, tool_name="Read", tool_input={"path": "app/retry.py"}
        )
        assert CAUSE in result.stdout
        after_start = result.stderr.partition("| site\n")[2]
        loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in after_start.splitlines()}
        assert "json" in loaded and not loaded & HEAVY

    def test_the_next_starts_where_it_was_left(self, desk):
        text = injected(desk, "codex", "SessionStart", source="startup")
        assert all(words in text for words in ("Uploads time out", CAUSE, "Open: Test the jitter", "app/retry.py"))

    def test_a_file_tells_its_lesson_once_to_each_agent(self, desk):
        assert on_file(desk, desk.project / "app/retry.py", event="PreToolUse") == ""
        assert CAUSE in on_file(desk, desk.project / "app/retry.py")
        assert on_file(desk, desk.project / "app/retry.py", tool="Edit") == ""
        assert CAUSE in on_file(desk, desk.project / "app/retry.py", agent_id="helper")
        assert CAUSE in on_file(desk, "app/retry.py", "gemini", "AfterTool", "read_file")
        command = {"command": "cd . && sed -n '1,20p' app/retry.py | head"}
        assert CAUSE in injected(desk, "codex", "PostToolUse", tool_name="Bash", tool_input=command)
        assert on_file(desk, "/etc/hosts") == on_file(desk, desk.project / "README.md") == ""

    def test_a_file_that_has_moved_keeps_its_lessons_and_lines_say_where_it_is(self, desk, repo):
        repo.git("mv", "app/retry.py", "app/backoff.py")
        repo.commit()
        assert "[app/retry.py has moved to app/backoff.py]" in injected(desk, "codex", "SessionStart")
        assert CAUSE in on_file(desk, desk.project / "app/backoff.py")

    def test_a_subagent_gets_the_rules_and_nothing_for_its_prompt(self, desk, me):
        me.call("add_rule", avoid="force-pushing")
        assert "force-pushing" in injected(desk, "codex", "SessionStart")
        text = injected(desk, "codex", "SubagentStart", agent_id="helper")
        assert "force-pushing" in text and CAUSE not in text
        assert injected(desk, "codex", "UserPromptSubmit", prompt=PROMPT, agent_id="helper") == ""

    def test_nothing_is_recalled_for_a_notice(self, desk):
        notice = f"<task-notification><summary>{PROMPT}</summary></task-notification>"
        assert injected(desk, "claude-code", "UserPromptSubmit", prompt=notice) == ""
        assert CAUSE in injected(desk, "claude-code", "UserPromptSubmit", prompt=PROMPT)

    def test_prompt_recall_can_be_turned_off_for_good_or_for_a_session(self, desk):
        desk.client("connect", "--prompt-recall", "off")
        assert injected(desk, "codex", "UserPromptSubmit", prompt=PROMPT) == ""
        desk.environment["MUNIMENT_PROMPT_RECALL"] = "low"
        assert CAUSE in injected(desk, "codex", "UserPromptSubmit", prompt=PROMPT)
        assert json.loads(desk.client("status", "--json").stdout)["prompt_recall"] == "off"


@pytest.mark.parametrize("merged", [False, True], ids=["deleted", "squashed"])
def test_a_fact_from_a_branch_replaces_mains_only_if_the_branch_is_merged(desk, repo, merged):
    relayed(desk, "add_memory", message=OLD)
    repo.git("switch", "--create", "spike")
    repo.commit("config.py")
    relayed(desk, "add_memory", message=NEW)
    assert OLD not in injected(desk, "claude-code", "SessionStart", "on-the-spike")
    repo.git("switch", "main")
    if merged:
        repo.git("merge", "--squash", "spike")
        repo.commit()
    repo.git("branch", "-D", "spike")
    desk.hook("claude-code", "Stop")
    text = injected(desk, "claude-code", "SessionStart")
    assert (NEW in text, OLD in text) == (merged, not merged)
