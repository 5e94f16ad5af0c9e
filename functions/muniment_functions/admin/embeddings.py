"""After a change of embedder, memories get new vectors. Until then they are found by keyword."""

import asyncio
import time
from datetime import timedelta
from functools import partial

from muniment_core.changes import Batch
from muniment_core.records import Embedding
from muniment_functions.domain.write.embedding import embed
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

BATCH = 64


class Embedded(Reply):
    embedded: int


@operation(needs=Permission.ADMIN, effect="adds", every=timedelta(minutes=1))
async def embed_missing(context: Context, request: Request) -> Embedded:
    """Embed every memory that has no vectors from the current model. The appliance does this by itself.

    Each batch is committed as it is done, so the work resumes where it was stopped.
    """

    async def write(embeddings: list[Embedding], batch: Batch) -> None:
        batch.put(*(embedding for embedding in embeddings if context.view.get(embedding.id)))

    total, worked = 0, 0.0
    while memories := context.view.unembedded(BATCH):
        # The model takes every core while it runs, so recall gets them for as long in between.
        await asyncio.sleep(worked)
        started = time.monotonic()
        embeddings = await embed(context, memories)
        worked = time.monotonic() - started
        await context.transact(partial(write, embeddings), *(memory.space for memory in memories))
        total += len(memories)
    return Embedded(total)
