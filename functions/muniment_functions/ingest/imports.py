"""Bulk import of statements that are already atomic."""

import asyncio
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from muniment_core.changes import Batch
from muniment_core.index import Aliases, Filter
from muniment_core.pacing import LONG_TEXT, offloaded, paced
from muniment_core.records import Embedding, Memory
from muniment_core.text.analysis import wording
from muniment_core.text.dates import parse_period
from muniment_core.vocabulary import Label, Tags
from muniment_functions.domain.scope import place_for
from muniment_functions.domain.write.drafts import described, draft
from muniment_functions.domain.write.embedding import embed
from muniment_functions.runtime.arguments import Identifier, Text, Time
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

STATEMENTS_PER_PART = 125  # one part is embedded while the next is read


class Given(Request, frozen=True):
    content: Text
    user_id: Label | None = None
    event_time: Time | None = None
    tags: Tags = ()


class Import(Request, frozen=True):
    memories: Annotated[list[Given], Meta(max_length=1000)]
    group_id: Identifier | None = None
    project: Label | None = None


class Imported(Reply):
    added: int
    duplicates: int


@operation(needs=Permission.WRITE, effect="adds")
async def import_memories(context: Context, request: Import) -> Imported:
    """Store up to 1,000 statements as given, all or none, leaving out exact duplicates."""
    audience = place_for(context, request.group_id, None, request.project).audience
    unknown: list[Memory] = []
    parts: list[asyncio.Task[list[Embedding]]] = []
    try:
        for start in range(0, len(request.memories), STATEMENTS_PER_PART):
            part = request.memories[start : start + STATEMENTS_PER_PART]
            new = await _unknown(context, [await _drafted(context, request, given) async for given in paced(part)])
            unknown += new
            parts.append(asyncio.create_task(embed(context, new)))
        embeddings = {embedding.id: embedding for embedded in await asyncio.gather(*parts) for embedding in embedded}
    finally:
        for task in parts:
            task.cancel()

    async def write(batch: Batch) -> Imported:
        added = await _unknown(context, unknown)
        for memory in added:
            batch.put(memory, embeddings[memory.id])
        return Imported(len(added), len(request.memories) - len(added))

    return await context.transact(write, *audience)


async def _drafted(context: Context, request: Import, given: Given) -> Memory:
    place = place_for(context, request.group_id, given.user_id, request.project)
    when = parse_period(given.event_time) if given.event_time else None
    # A statement with a date of its own was said then, as far as anyone knows.
    said = min(when.start, context.now) if when else context.now
    return draft(context, place, await described(given.content), said, when, tags=given.tags)


async def _unknown(context: Context, drafts: list[Memory]) -> list[Memory]:
    """The drafts that repeat neither a stored memory nor each other."""
    if not drafts:
        return []
    own = context.view.where(Filter(spaces=[drafts[0].space], owners=[context.caller.owner], superseded=True))
    known: dict[str, list[Memory]] = {}
    unknown = []
    async for group in paced(_in_groups(drafts)):
        wordings = [await offloaded(len(memory.content), wording, memory.content) for memory in group]
        stored = own.worded_like([memory.content for memory in group])
        for memory, words in zip(group, wordings, strict=True):
            alike = known.setdefault(words, stored.get(words, []))
            if not any(_repeats(memory, other, context.view.aliases) for other in alike):
                alike.append(memory)
                unknown.append(memory)
    return unknown


def _in_groups(drafts: list[Memory]) -> Iterator[list[Memory]]:
    """Each group is quick to look up, or is one long text."""
    group: list[Memory] = []
    size = 0
    for memory in drafts:
        if group and size + len(memory.content) > LONG_TEXT:
            yield group
            group, size = [], 0
        group.append(memory)
        size += len(memory.content)
    yield group


def _repeats(new: Memory, old: Memory, aliases: Aliases) -> bool:
    """The same words on another date are another event, and with another tag they would lose that tag."""
    same_time = new.valid_from in (new.recorded_at, old.valid_from)
    same_place = (new.kind, new.tier, new.user_id) == (old.kind, old.tier, old.user_id)
    return same_time and same_place and new.project == aliases.canonical(old.project) and set(new.tags) <= set(old.tags)
