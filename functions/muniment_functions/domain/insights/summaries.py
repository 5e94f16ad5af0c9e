"""A cluster's summary, by an LLM or an agent. It is the one derived thing that holds text, so it is a memory."""

from collections.abc import Sequence

from muniment_core.changes import Batch
from muniment_core.index import View
from muniment_core.records import Memory, derived_id
from muniment_core.records.insights import Cluster
from muniment_functions.domain.insights.scopes import holding
from muniment_functions.domain.scope import place_beside
from muniment_functions.domain.write.drafts import draft
from muniment_functions.domain.write.embedding import embed
from muniment_functions.language import describe
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.permissions import SYSTEM

MOST_SOURCES = 8


def summary_id(cluster_id: str) -> str:
    return derived_id("summary", cluster_id)


def sources_of(view: View, cluster: Cluster) -> list[Memory]:
    """What a model is given, oldest first. Nothing once any of it has been replaced, archived, moved or erased."""
    ids = cluster.members[:MOST_SOURCES]
    sources = [memory for memory in holding(view, ids) if memory.space == cluster.space]
    whole = len(sources) == len(ids) and len({memory.audience for memory in sources}) == 1
    return sorted(sources, key=lambda memory: memory.said_at) if whole else []


def awaits_wording(view: View, cluster: Cluster) -> bool:
    """A summary that somebody has archived is not written again."""
    return not view.get(summary_id(cluster.id)) and bool(sources_of(view, cluster))


def as_said(memory: Memory) -> str:
    text = " ".join(memory.passage(0).split())
    return f"{memory.speaker}: {text}" if memory.speaker else text


async def store_summary(context: Context, cluster: Cluster, statements: Sequence[str]) -> bool:
    """False if the cluster has changed, or has been given a summary, since the statements were checked."""
    if not (statements and (sources := sources_of(context.view, cluster))):
        return False
    # With its sources' tier and no tags, no grant opens it without opening them.
    memory = draft(
        context,
        place_beside(context, sources[0]),
        describe(" ".join(statements)),
        sources[-1].said_at,
        id=summary_id(cluster.id),
        kind="insight",
        tier="episodic",
        owner=SYSTEM,
        sources=tuple(source.id for source in sources),
    )
    embeddings = await embed(context, [memory])

    async def write(batch: Batch) -> bool:
        unwritten = await context.get(Cluster, cluster.id) and not await context.get(Memory, memory.id)
        if unwritten and sources_of(context.view, cluster):
            batch.put(memory, *embeddings)
        return bool(batch)

    return await context.transact(write, *memory.audience)


def retire_summaries(context: Context, batch: Batch, cluster_ids: set[str]) -> None:
    for memory in context.view.each(map(summary_id, cluster_ids)):
        if not memory.archived_at:
            batch.amend(memory, archived_at=context.now)
