"""A corpus as an index, with no store behind it, for fitting."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np

from bench.datasets import Corpus
from muniment_core.index import Index, Reach, View
from muniment_core.index.index import quantize
from muniment_core.models import Embedder
from muniment_core.records import Embedding, Memory, new_id
from muniment_core.text.analysis import passage_starts
from muniment_core.text.date_phrases import event_period
from muniment_functions.domain.write.embedding import texts_to_embed
from muniment_functions.language import entities

UNDATED = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass
class Indexed:
    view: View
    evidence: dict[int, set[str]]  # by each memory's first row
    now: datetime


class Indexer:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        self.vectors: dict[str, bytes] = {}  # the same passages come in several corpora

    def index(self, corpus: Corpus) -> Indexed:
        memories = list(_memories(corpus))
        view = self.view([memory for memory, _ in memories])
        evidence = {view.row_of(memory.id) or 0: ids for memory, ids in memories}
        return Indexed(view, evidence, max(memory.said_at for memory, _ in memories))

    def view(self, memories: list[Memory]) -> View:
        new = sorted({passage for memory in memories for passage in texts_to_embed(memory)} - self.vectors.keys())
        self.vectors.update(zip(new, map(np.ndarray.tobytes, quantize(self.embedder.embed(new))), strict=True))
        record = self.embedder.record
        index = Index(record.name, record.dimensions)
        for memory in memories:
            vectors = b"".join(map(self.vectors.__getitem__, texts_to_embed(memory)))
            index.put(memory)
            index.put(Embedding(id=memory.id, model=record.name, vectors=vectors))
        return View(index, Reach(everything=True))


def _memories(corpus: Corpus) -> Iterator[tuple[Memory, set[str]]]:
    for number, turns in enumerate(corpus.sessions):
        for turn in turns:
            about = {"kind": "turn", "tier": "episodic", "session_id": str(number), "speaker": turn["speaker"]}
            yield _memory(turn["text"], turn["time"], about), {turn["id"]}
    for fact in corpus.facts:
        yield _memory(fact.text, fact.time, {"kind": "fact", "tier": "semantic"}), fact.evidence


def _memory(text: str, time: str | None, about: dict[str, Any]) -> Memory:
    said = datetime.fromisoformat(time) if time else UNDATED
    when = None if passage_starts(text) else event_period(text, said)
    whose: dict[str, Any] = dict.fromkeys(("space", "owner", "author", "user_id"), "bench")
    times: dict[str, Any] = {"said_at": said, "recorded_at": said, "valid_from": when.start if when else said}
    return Memory(
        id=new_id(), content=text, cuts=passage_starts(text), entities=entities(text), **whose | times | about
    )
