import json
import socket

import pytest

from muniment_client import ClientError
from muniment_client.hooks import spool
from muniment_client.project import Project
from tests.client.desks import Desk
from tests.client.histories.samples import FILES, as_lines, claude_line

DECISION = "We decided to keep the invoice queue in Postgres instead of Redis, because it needs transactions."
QUESTION = "Where did we decide to keep the invoice queue?"


def say(desk, *texts):
    """Adds turns to a Claude Code transcript, and runs the stop hook."""
    path = desk.home / ".claude/projects/shop/one.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        for text in texts:
            record = {"type": "user", "sessionId": "one", "uuid": f"at-{file.tell()}", "cwd": str(desk.project)}
            record |= {"timestamp": "2026-03-02T10:00:00Z", "message": {"role": "user", "content": text}}
            print(json.dumps(record), file=file, flush=True)
    assert desk.hook("claude-code", "Stop", transcript_path=path).stdout == ""
    return path


def stored(desk, served):
    rows = served.connect(desk.profile()["token"]).call("list_memories", kind="turn")["memories"]
    return sorted(row["content"] for row in rows)


def injected(desk, harness, event, session="two", **fields):
    result = desk.hook(harness, event, session, **fields)
    assert result.stderr == ""
    if not result.stdout:
        return ""
    output = json.loads(result.stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == event
    return output["additionalContext"]


def test_a_decision_in_one_harness_comes_back_in_another_once(desk):
    say(desk, DECISION)
    assert injected(desk, "codex", "UserPromptSubmit", prompt="Write a haiku about autumn leaves.") == ""
    text = injected(desk, "codex", "UserPromptSubmit", prompt=QUESTION)
    assert "Postgres" in text and "2026-03-02" in text and "tools is two" in text
    assert injected(desk, "codex", "UserPromptSubmit", prompt=QUESTION) == ""
    assert "Postgres" in injected(desk, "gemini", "BeforeAgent", prompt=QUESTION + " " * 30_000 + "Thanks.")
    other = desk.repository("site", "https://git.example.org/team/site")
    assert injected(desk, "codex", "UserPromptSubmit", "three", prompt=QUESTION, cwd=other) == ""


def test_a_session_starts_with_its_handoffs_and_again_after_compaction(desk, served):
    served.connect(desk.profile()["token"]).call("handoff", summary="The refund form still lacks its tests.")
    first = injected(desk, "claude-code", "SessionStart", source="startup")
    assert "refund form" in first and "tools is two" in first
    assert injected(desk, "claude-code", "SessionStart", source="resume") == ""
    assert injected(desk, "claude-code", "SessionStart", source="compact") == first
    cursor = {"conversation_id": "c1", "cursor_version": "3", "cwd": None, "workspace_roots": [desk.project]}
    assert "refund form" in json.loads(desk.hook("cursor", "sessionStart", **cursor).stdout)["additional_context"]
    assert desk.hook("claude-code", "SessionStart", **cursor).stdout == "{}\n"


def test_import_adds_nothing_that_a_hook_has_sent(desk, served):
    say(desk, "First, about invoices.")
    path = say(desk, "Second, about refunds.")
    assert desk.client("import", path).returncode == 0
    assert len(stored(desk, served)) == 2


def test_turns_wait_privately_while_the_appliance_is_down(desk, served):
    url = served.url
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = desk.profile(url=f"http://127.0.0.1:{closed.getsockname()[1]}")["url"]
        say(desk, DECISION).unlink()
        assert desk.hook("codex", "UserPromptSubmit", prompt=QUESTION).stdout == ""
        status = json.loads(desk.client("status", "--json").stdout)
    assert status["waiting_batches"] == 1 and down in status["last_hook_failure"]
    (waiting,) = desk.state.glob("waiting/*/*.json")
    assert waiting.stat().st_mode & 0o777 == 0o600
    desk.profile(url=url)
    desk.hook("codex", "Stop")
    assert stored(desk, served) == [], "they were meant for another address"
    waiting.parent.rename(waiting.parent.with_name(spool.Spool(url).folder.name))
    desk.hook("codex", "Stop")
    assert len(stored(desk, served)) == 1 and not list(desk.state.glob("waiting/*/*"))


def test_a_full_spool_takes_no_more(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(spool, "MAX_BYTES", 300)
    queue, turns = spool.Spool("unused"), [{"speaker": "user", "text": "x" * 100}]
    queue.add("codex", "one", Project("shop"), turns, [])
    with pytest.raises(ClientError, match="stay in their transcript"):
        queue.add("codex", "one", Project("shop"), turns, [])
    assert len(queue.waiting()) == 1


def test_a_silent_appliance_is_waited_for_once(desk):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        desk.profile(url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        first, second = (desk.hook("codex", "UserPromptSubmit", prompt=QUESTION) for _ in range(2))
    assert "timed out" in first.stderr and first.stdout + second.stdout + second.stderr == ""


def test_rules_are_checked_again_as_soon_as_a_silent_appliance_answers(desk, served, me):
    me.call("add_rule", avoid="git push --force")
    (silence := desk.state / "silent").write_text(served.url)
    reply = desk.hook("claude-code", "PreToolUse", tool_name="Bash", tool_input={"command": "git push --force"})
    assert "stored rule" in reply.stdout and not silence.exists()


def test_what_is_said_while_opted_out_is_never_sent(desk, served):
    marker = desk.write(desk.project / ".muniment-no-capture", "")
    say(desk, "Said in a project that opted out.")
    marker.unlink()
    assert "Capture is off" in desk.client("connect", "--no-capture").stdout
    say(desk, "Said with capture off.")
    desk.client("connect", "--capture")
    say(desk, "Said on the record.")
    (only,) = stored(desk, served)
    assert "on the record" in only


def test_resuming_does_not_send_what_was_said_before_connecting(desk, served):
    path = desk.write(".claude/projects/shop/one.jsonl", as_lines([claude_line("user", "a", "Said long ago.")]))
    desk.hook("claude-code", "SessionStart", source="resume", transcript_path=path)
    say(desk, "Said today.")
    assert stored(desk, served) == ["Said today."]


def test_a_turn_that_passed_through_a_project_that_opted_out_is_not_sent(desk, served):
    private = desk.write("private/.muniment-no-capture", "").parent
    path = desk.write("log.jsonl", as_lines([claude_line("user", "a", DECISION, cwd=str(private))]))
    desk.hook("claude-code", "Stop", transcript_path=path)
    path.write_text(as_lines(FILES["cursor/s1.jsonl"]))
    desk.hook("cursor", "stop", cwd=None, workspace_roots=[desk.project, private], transcript_path=path)
    assert stored(desk, served) == []


def test_what_gemini_puts_before_a_prompt_is_not_searched_for(desk):
    say(desk, DECISION)
    assert injected(desk, "gemini", "BeforeAgent", prompt=f"<hook_context>{DECISION}</hook_context>\n\nA haiku.") == ""


@pytest.mark.parametrize(
    ("arguments", "given"),
    [
        (["codex", "Stop"], "{half"),
        (["codex", "Stop"], '{"session_id": "../../x"}'),
        (["codex"], '{"session_id": "s", "hook_event_name": "Other"}'),
        (["codex", "UserPromptSubmit"], '{"session_id": "s", "prompt": "not connected"}'),
        (["unknown"], "{}"),
    ],
)
def test_a_hook_never_fails(tmp_path, arguments, given):
    result = Desk(tmp_path).client("hook", *arguments, given=given)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (0, "", 1)


def test_cursor_is_given_memories_with_a_prompt(desk):
    say(desk, DECISION)
    recalled, quiet = (
        json.loads(desk.hook("cursor", "beforeSubmitPrompt", conversation_id="c1", prompt=prompt).stdout)
        for prompt in (QUESTION, "yes")
    )
    assert recalled["continue"] and "Postgres" in recalled["additional_context"]
    assert quiet == {"continue": True}
