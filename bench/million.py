"""Ranking at a million memories, in process, as embedding so many would take half an hour."""

import asyncio
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from bench.datasets import Corpus, Fact
from bench.indexing import Indexer
from bench.workload import SAMPLES, milliseconds, percentiles, queries, statements
from muniment_core.index import Filter
from muniment_core.index.index import quantize
from muniment_core.models import load_models
from muniment_core.settings import Settings
from muniment_functions.domain.search.query import parse_query
from muniment_functions.domain.search.rank import RankOptions, rank
from muniment_functions.domain.search.retrieval import QueryText

EMBEDDED = 5000


def million(data: Path, size: int = 1_000_000) -> Iterator[dict[str, Any]]:
    """Real texts. Each one's vector is synthetic: the sum of two real vectors."""
    models, texts = load_models(Settings.load().models), statements(data, size)
    indexer, real, chance = Indexer(models.embedder), models.embedder.embed(texts[:EMBEDDED]), np.random.default_rng(0)
    for first in range(0, size, EMBEDDED):
        mixed = quantize(real + chance.permutation(real))
        indexer.vectors.update(zip(texts[first : first + EMBEDDED], map(np.ndarray.tobytes, mixed), strict=False))
    indexed = indexer.index(Corpus([], [], [Fact(text, set()) for text in texts]))

    async def search(text: str) -> object:
        question = parse_query(QueryText(text, models.embedder), indexed.view.where(Filter()), indexed.now)
        hits = await rank(question, models, indexed.now, RankOptions(narrowed=True))
        return list(islice(hits, 10))

    with asyncio.Runner() as runner:
        times = milliseconds(lambda text: runner.run(search(text)), queries(data)[:SAMPLES])
    yield {"memories": size} | percentiles("rank", times)
