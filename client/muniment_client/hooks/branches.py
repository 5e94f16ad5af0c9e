"""Tells the appliance which branches have been merged, as it cannot see the repository."""

import os
import time
from contextlib import suppress

from muniment_client import ClientError
from muniment_client.hooks.asking import ask, is_paused
from muniment_client.hooks.session import Session
from muniment_client.project import git_folders, repository_of
from muniment_client.repository.git import Git, OutOfTime
from muniment_client.repository.head import branch_of, commit_of, created_at
from muniment_client.repository.merges import Merges
from muniment_client.repository.notes import note, noted


def report_merges(session: Session, seconds: float) -> None:
    """A branch is looked at again only when the default branch has moved, or it has gained memories."""
    if not (root := repository_of(session.folder)):
        return
    deadline, current, merges = time.monotonic() + seconds, branch_of(root), Merges(Git(root, seconds))
    if not merges.targets or is_paused():
        return
    shared = os.path.realpath(git_folders(root)[1])  # by all the worktrees, which may be removed with their branches
    tips, checked = (noted(shared, "branches").get(name, {}) for name in ("tips", "checked"))
    before = (dict(tips), dict(checked))
    if current and (tip := commit_of(root)):
        tips[current] = [tip, created_at(root, current)]
    with suppress(OutOfTime, ClientError):  # a viewer may not write, and whatever else is wrong shows in the next call
        unmerged = ask(session, "list_branches", seconds)["branches"]
        # Those that have waited longest come first, so that a short time is shared among them all.
        for branch in sorted(unmerged.keys() - {current}, key=lambda name: checked.get(name, [0])[0]):
            if checked.get(branch, [0])[1:] != (state := [unmerged[branch], *merges.targets]):
                checked[branch] = [time.time()]
                last_seen, began = tips.get(branch, (None, None))
                if merges.has(branch, last_seen):
                    began = created_at(root, branch) or began  # an earlier branch may have had the same name
                    since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(began)) if began else None
                    ask(session, "merge_branch", max(deadline - time.monotonic(), 1), branch=branch, since=since)
                checked[branch] += state
        tips = {name: tip for name, tip in tips.items() if name in unmerged or name == current}
        checked = {name: state for name, state in checked.items() if name in unmerged}
    if (tips, checked) != before:
        note(shared, "branches", tips=tips, checked=checked)
