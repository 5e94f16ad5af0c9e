"""The branches that hold memories, and what happens when one is merged. The client finds that out with git."""

from functools import partial
from typing import Annotated

import numpy as np
from msgspec import Meta

from muniment_core.changes import Batch
from muniment_core.errors import Invalid
from muniment_core.index import Filter, View
from muniment_core.index.index import NONE
from muniment_core.records import Memory
from muniment_core.text.dates import parse_time
from muniment_core.vocabulary import Label
from muniment_functions.domain.history import is_current, may_alter, supersede
from muniment_functions.domain.scope import project_named
from muniment_functions.domain.write.apply import FACTS_PER_BATCH, Clarification, FactWriter
from muniment_functions.domain.write.embedding import embed
from muniment_functions.runtime.arguments import Time
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

PER_COMMIT = 500


class InProject(Request, frozen=True, kw_only=True):
    project: Label | None = None


class Branches(Reply):
    branches: dict[str, int]


@operation(needs=Permission.READ, effect="reads")
async def list_branches(context: Context, request: InProject) -> Branches:
    """List the project's unmerged branches on which you have memories, with how many each holds."""
    own = _own(context, request)
    rows = own.first_rows()
    rows = rows[own.column("branch", rows) != NONE]
    _, firsts, counts = np.unique(own.column("branch", rows), return_index=True, return_counts=True)
    return Branches(
        dict(sorted((own.memory(rows[at]).branch or "", int(n)) for at, n in zip(firsts, counts, strict=True)))
    )


class Merge(InProject, frozen=True, kw_only=True):
    branch: Label
    since: (
        Annotated[Time, Meta(description="when it began: what was stored earlier was on another of that name")] | None
    ) = None


class Merged(Reply):
    memories: int
    needs_clarification: list[Clarification]


@operation(needs=Permission.WRITE, effect="changes")
async def merge_branch(context: Context, request: Merge) -> Merged:
    """Say that a branch has been merged, so that your memories from it hold everywhere in the project.

    Each of its facts is weighed against those of the default branch, as if it had been stated there.
    """
    if not project_named(context, request.project):
        raise Invalid("A branch belongs to a project. Give `project`.")
    unmerged = _own(context, request).where(Filter(branches=[request.branch], superseded=True, archived=True))
    memories = [each for each in unmerged.newest_first() if may_alter(context.caller, each)][::-1]
    if request.since:
        memories = [each for each in memories if each.recorded_at >= parse_time(request.since)]
    reply = Merged(len(memories), [])
    facts = [
        each for each in memories if each.kind in ("fact", "rule") and each.tier == "semantic" and is_current(each)
    ]
    for start in range(0, len(facts), FACTS_PER_BATCH):
        reply.needs_clarification += await _refile(context, unmerged, facts[start : start + FACTS_PER_BATCH])

    async def mark(part: list[Memory], batch: Batch) -> None:
        for memory in unmerged.each(each.id for each in part):
            batch.amend(memory, merged=True, overrides=())

    for start in range(0, len(memories), PER_COMMIT):
        part = memories[start : start + PER_COMMIT]
        await context.transact(partial(mark, part), *(space for each in part for space in each.audience))
    return reply


async def _refile(context: Context, unmerged: View, facts: list[Memory]) -> list[Clarification]:
    embeddings = {embedding.id: embedding for embedding in await embed(context, facts)}

    async def write(batch: Batch) -> list[Clarification]:
        writer = FactWriter(context, batch)
        for fact in filter(is_current, unmerged.each(embeddings)):
            batch.amend(fact, merged=True, overrides=())
            merged = batch.written[Memory, fact.id]
            assert isinstance(merged, Memory)
            # What it overrode is replaced outright only if nobody has changed that since.
            named = next((old for old in context.view.each(fact.overrides) if is_current(old)), None)
            if (kept := await writer.add(merged, embeddings[fact.id], named)).id != fact.id:
                supersede(batch, merged, kept)
        return writer.reply.needs_clarification

    return await context.transact(write, *(space for each in facts for space in each.audience))


def _own(context: Context, request: InProject) -> View:
    return context.view.where(
        Filter(
            projects=[project_named(context, request.project)],
            owners=[context.caller.owner],
            superseded=True,
            archived=True,
        )
    )
