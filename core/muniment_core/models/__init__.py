"""The local models: an embedder, a reranker and an NLI model. Every call blocks, and is safe from any thread."""

from muniment_core.models.catalogue import DEFAULT_EMBEDDER, EmbedderRecord
from muniment_core.models.inference import (
    Embedder,
    Judgement,
    Models,
    Nli,
    PairReading,
    Reranker,
    across_cores,
    fetch_models,
    load_models,
    query_threads,
)

__all__ = [
    "DEFAULT_EMBEDDER",
    "Embedder",
    "EmbedderRecord",
    "Judgement",
    "Models",
    "Nli",
    "PairReading",
    "Reranker",
    "across_cores",
    "fetch_models",
    "load_models",
    "query_threads",
]
