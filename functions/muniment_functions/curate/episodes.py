"""Background work on coding sessions: episodes for turns that have none, and an LLM's distillation of episodes."""

from contextlib import suppress
from datetime import timedelta
from itertools import islice, pairwise

import msgspec
import numpy as np

from muniment_core.changes import Batch
from muniment_core.errors import Unavailable
from muniment_core.index import Filter
from muniment_core.index.index import NONE, PassageFlag
from muniment_core.pacing import paced
from muniment_core.records import Embedding, Memory, derived_id
from muniment_core.text.analysis import passage_starts
from muniment_functions.domain.grounding import DISTIL, grounded
from muniment_functions.domain.scope import place_beside
from muniment_functions.domain.work.derivation import Derivation, as_work, is_with_an_agent
from muniment_functions.domain.write.drafts import draft
from muniment_functions.domain.write.embedding import embed
from muniment_functions.language import describe
from muniment_functions.llm.client import chain
from muniment_functions.runtime.context import Context, as_author
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

TURNS_PER_COMMIT = 200
SETTLED_AFTER = timedelta(minutes=10)  # a later "yes" may still carry the episode on
EPISODES_PER_RUN, CHARACTERS_READ, MOST_NOTES = 10, 4000, 3


class Drawn(Reply):
    sessions: int
    lessons: int


@operation(needs=Permission.ADMIN, effect="adds", every=timedelta(minutes=1))
async def draw_episodes(context: Context, request: Request) -> Drawn:
    """Draw episodes and lessons from the stored coding sessions that have none. The appliance does this by itself."""
    turns, reply = context.view.where(Filter(kinds=["turn"], work=False)), Drawn(0, 0)
    rows = turns.first_rows()
    rows = rows[(turns.column("flags", rows) & PassageFlag.MACHINE.value > 0) & (turns.column("project", rows) != NONE)]
    threads = np.stack([turns.column(name, rows) for name in ("session", "audience", "user_id", "project")])
    samples = [turns.memory(row) for row in rows[np.unique(threads, axis=1, return_index=True)[1]]]
    async for sample in paced(each for each in samples if each.session_id and is_with_an_agent(each.speaker)):
        said = [
            turn for turn in turns.where(Derivation.session_of(sample)).newest_first() if is_with_an_agent(turn.speaker)
        ][::-1]
        speakers = [turn.speaker for turn in said[1:]]
        said = [as_work(turn, speaker) for turn, speaker in zip(said, [*speakers, None], strict=False)]
        for start in range(0, len(said), TURNS_PER_COMMIT):
            reply.lessons += await _draw(context, said[start : start + TURNS_PER_COMMIT])
        reply.sessions += 1
    context.view.opened.clear()  # nothing was shown, so this is no read of a private space
    return reply


async def _draw(context: Context, turns: list[Memory]) -> int:
    derivation = Derivation.beside(turns[0], context.view, context.now, context.was_erased)
    await derivation.derive(turns)
    embeddings = {embedding.id: embedding for embedding in await embed(context, derivation.added)}

    async def write(batch: Batch) -> None:
        await derivation.apply(batch, embeddings)
        for turn in turns:
            batch.amend(turn, work=turn.work)

    await context.transact(write, *turns[0].audience)
    return sum(memory.kind == "lesson" for memory in derivation.added)


class Distilled(Reply):
    episodes: int
    notes: int


@operation(needs=Permission.ADMIN, effect="adds", every=timedelta(minutes=1))
async def distil_episodes(context: Context, request: Request) -> Distilled:
    """Have the LLM, if there is one, state what the latest finished episodes taught. The appliance does this by itself.

    A statement is kept, as an episodic note tagged `distilled`, only if the episode's own words entail it.
    """
    reply = Distilled(0, 0)
    if not chain(context.settings.home):
        return reply
    settled = context.view.where(Filter(kinds=["episode"], time_to=context.now - SETTLED_AFTER))
    waiting = [each async for each in paced(settled.newest_first()) if each.work and not each.work.distilled]
    with suppress(Unavailable):  # it has been logged, and the next run tries again
        for episode in waiting[:EPISODES_PER_RUN]:
            reply.notes += await _distil(context, episode)
            reply.episodes += 1
    context.view.opened.clear()
    return reply


async def _distil(context: Context, episode: Memory) -> int:
    notes = []
    if author := as_author(context, episode):
        sources = author.view.where(Filter()).each(episode.sources)
        texts = [turn.content[: CHARACTERS_READ // len(sources)] for turn in sources]
        passages = [text[start:end] for text in texts for start, end in pairwise((0, *passage_starts(text), len(text)))]
        place = place_beside(author, episode)
        fields = {name: getattr(episode, name) for name in ("session_id", "files", "sources")}
        fields |= {"tier": "episodic", "tags": (*episode.tags, "distilled")}
        for text in islice(await grounded(context, DISTIL, passages) if passages else (), MOST_NOTES):
            key = derived_id("distilled", episode.sources[0], text)
            notes.append(draft(author, place, describe(text), episode.said_at, id=key, **fields))
    embeddings = await embed(context, notes)

    async def write(batch: Batch) -> int:
        if not (stored := context.view.get(episode.id)) or stored != episode or not stored.work:
            return 0
        batch.amend(stored, work=msgspec.structs.replace(stored.work, distilled=True))
        for note, embedding in zip(notes, embeddings, strict=True):
            if not (context.view.get(note.id) or context.was_erased(note.id)):
                batch.put(note, embedding)
        return sum(kind is Embedding for kind, _ in batch.written)

    return await context.transact(write, *episode.audience)
