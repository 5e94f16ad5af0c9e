"""Takes what is new in a session's transcript, and sends it by way of the spool."""

import json
from pathlib import Path

from muniment_client import profile
from muniment_client.files import remove
from muniment_client.histories.capture import read_news
from muniment_client.hooks import rules
from muniment_client.hooks.branches import report_merges
from muniment_client.hooks.fixes import notes_on
from muniment_client.hooks.session import Session
from muniment_client.hooks.spool import Spool
from muniment_client.project import identify, opts_out, repository_of
from muniment_client.repository.head import branch_of
from muniment_client.repository.moves import Moves

# The agent waits for this hook. What is left goes with the next one, or when a relay starts.
SECONDS, GIT_SECONDS = 3.0, 0.5


def capture(session: Session, last_reply: str) -> None:
    spool = Spool(profile.credentials(session.harness.name)[0])
    try:
        if _collect(session, spool):
            rules.after_reply(session, last_reply)
    finally:
        spool.send(SECONDS)
    if root := repository_of(session.folder):
        Moves(root, GIT_SECONDS).refresh()
        report_merges(session, GIT_SECONDS)


def _collect(session: Session, spool: Spool) -> bool:
    """Whether what was said may leave this machine."""
    if not session.transcript or not Path(session.transcript).is_file():
        return False
    todos = map(json.loads, session.noted("todos"))
    news = read_news(session.harness.name, Path(session.transcript), session.offset() or 0, session.folder, todos)
    if session.harness.name != "claude-code":  # the others do not say which branch a turn was on
        for turn in news.turns:
            turn["branch"] = branch_of(session.folder)
    saved = profile.saved()
    # An agent can change folders within a turn.
    folders = {*session.folders, *news.folders}
    if allowed := (not saved or saved["capture"]) and not any(map(opts_out, folders)):
        spool.add(session.harness.name, session.id, identify(session.folder), news.turns, notes_on(news.runs))
    # The offset moves on regardless, so that opting in later does not send what was said while opted out.
    session.note_offset(news.end)
    remove(session.note("todos"))
    session.add_notes("todos", map(json.dumps, news.todos.items() if allowed else ()))
    return allowed
