"""Memories get their vectors."""

from collections.abc import Container, Mapping, Sequence
from itertools import chain

import numpy as np

from muniment_core.index.index import quantize
from muniment_core.models import across_cores
from muniment_core.models.inference import unit
from muniment_core.pacing import offloaded, paced
from muniment_core.records import Embedding, Memory
from muniment_functions.language.excerpts import LONGEST, as_words
from muniment_functions.runtime.context import Context

# One call to the embedder, between which other writers get their turn and memory stays bounded.
PASSAGES_PER_CALL = 1024
PROMPT_PASSAGES = 64  # a write of up to this many does not queue behind imports
POOLED_PASSAGES = 6  # of each turn that an episode quotes


async def embed(context: Context, memories: Sequence[Memory]) -> list[Embedding]:
    """A vector for each passage. The model reads each text once: a turn and its lessons have the same."""
    embedder = context.models.embedder
    passages = {
        memory.id: await offloaded(len(memory.content), texts_to_embed, memory) async for memory in paced(memories)
    }
    pooled = {memory.id for memory in memories if _can_be_pooled(memory, passages)}
    for episode_id in pooled:
        del passages[episode_id][0]
    distinct = list(dict.fromkeys(chain.from_iterable(passages.values())))
    vectors: dict[str, bytes] = {}
    for start in range(0, len(distinct), PASSAGES_PER_CALL):
        part = distinct[start : start + PASSAGES_PER_CALL]
        rows = await across_cores(embedder.embed, part, background=len(distinct) > PROMPT_PASSAGES)
        vectors.update(zip(part, map(bytes, quantize(np.array(rows))), strict=True))
    embeddings = []
    async for memory in paced(memories):
        own = [vectors[text] for text in passages[memory.id]]
        if memory.id in pooled:
            quoted = [text for source in memory.sources for text in passages[source][:POOLED_PASSAGES]]
            own.insert(0, _mean(quoted, vectors))
        embeddings.append(Embedding(id=memory.id, model=embedder.record.name, vectors=b"".join(own)))
    return embeddings


def texts_to_embed(memory: Memory) -> list[str]:
    return [as_words(passage) if memory.work else passage.strip() for passage in memory.passages()]


def _can_be_pooled(memory: Memory, at_hand: Container[str]) -> bool:
    """An episode only quotes its turns, and is found as well by the mean of their vectors as by one of its own."""
    return memory.kind == "episode" and bool(memory.sources) and all(source in at_hand for source in memory.sources)


def _mean(texts: list[str], vectors: Mapping[str, bytes]) -> bytes:
    """Weighted by length, up to that of an excerpt."""
    rows = np.array([np.frombuffer(vectors[text], np.int8) for text in texts], np.float32)
    weights = np.array([min(len(text), LONGEST) for text in texts], np.float32)
    return bytes(quantize(weights @ unit(rows)))
