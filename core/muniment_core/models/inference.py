"""Inference on onnxruntime: the embedder, through fastembed, and two cross-encoders, for reranking and for NLI."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType

# fastembed must come first: it turns off the telemetry that onnxruntime starts when it is imported.
from fastembed.common.utils import available_cpu_count
from numpy.typing import NDArray
from onnxruntime import InferenceSession, SessionOptions
from tokenizers import CompiledTokenizer, Encoding, Tokenizer, Truncation

from muniment_core.models.cache import GRAPH, ensure, folder_of
from muniment_core.models.catalogue import (
    DEFAULT_EMBEDDER,
    MAX_CHARACTERS,
    MAX_TOKENS,
    NLI,
    RERANKER,
    EmbedderRecord,
    embedder_record,
)
from muniment_core.pacing import lower_priority

# Sessions and cores

T = TypeVar("T")
Output = TypeVar("Output")
PROVIDERS = ["CPUExecutionProvider"]
CORES = min(available_cpu_count(), 8)
_background = ThreadPoolExecutor(CORES, "background", lower_priority)
query_threads = ThreadPoolExecutor(max(CORES - 1, 1), "query")  # every search also needs the event loop's core


def configure(options: SessionOptions) -> None:
    # Threads that share a run wait for each other at every operator, which is slow on a busy machine.
    options.intra_op_num_threads = 1
    # The fused operator takes seven times as long as the sum and the normalization that it replaces.
    options.add_session_config_entry("optimization.disable_specified_optimizers", "SkipLayerNormFusion")
    # A memory plan is kept for each shape of input, and nearly every batch has a new one.
    options.enable_mem_pattern = False


def open_session(graph: Path) -> InferenceSession:
    options = SessionOptions()
    configure(options)
    options.enable_cpu_mem_arena = False  # it would keep the largest batch's memory for ever
    return InferenceSession(graph, options, providers=PROVIDERS)


async def across_cores(
    model: Callable[[Sequence[T]], Iterable[Output]], inputs: Sequence[T], *, background: bool = False
) -> list[Output]:
    """The model's output for each input. Each core runs a share. In the `background` they yield to searches."""
    count, run = min(CORES, len(inputs)), asyncio.get_running_loop().run_in_executor
    running = (run(_background if background else None, model, inputs[first::count]) for first in range(count))
    shares = [iter(share) for share in await asyncio.gather(*running)]
    return [next(shares[place % count]) for place in range(len(inputs))]


# The embedder

EMBEDDER_BATCH_TOKENS = 128  # larger batches are no faster, and pad the turns of a short session more
_registering = threading.Lock()


class Embedder:
    def __init__(self, record: EmbedderRecord, folder: Path) -> None:
        self.record = record
        register(record)
        self._model = TextEmbedding(
            record.name,
            cache_dir=str(folder),
            specific_model_path=str(folder),
            providers=PROVIDERS,
            max_batch_tokens=EMBEDDER_BATCH_TOKENS,
            lazy_load=True,
        ).model
        # fastembed has no argument for these options, but passes the session's through this method.
        self._model.add_extra_session_options = lambda options, _: configure(options)  # type: ignore[attr-defined]
        self.embed_query("Load the session and compile the tokenizer before threads share them.")

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row for each text, in order."""
        passages = [self.record.passage_prefix + text[:MAX_CHARACTERS] for text in texts]
        vectors = np.array(list(self._model.passage_embed(passages)), np.float32)
        return unit(vectors.reshape(len(texts), self.record.dimensions))

    def embed_query(self, text: str) -> NDArray[np.float32]:
        (raw,) = self._model.query_embed(self.record.query_prefix + text[:MAX_CHARACTERS])
        return unit(np.asarray(raw, np.float32))

    def knows(self, word: str) -> bool:
        """Whether its vocabulary has this lower-case word whole."""
        return self._model.tokenizer.token_to_id(word) is not None  # type: ignore[attr-defined]


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    vectors /= np.sqrt(np.vecdot(vectors, vectors) + 1e-24)[..., None]
    return vectors


def register(record: EmbedderRecord) -> None:
    with _registering:
        if all(model["model"] != record.name for model in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                record.name,
                pooling=PoolingType(record.pooling),
                normalization=False,
                sources=ModelSource(hf=record.source.repository),
                dim=record.dimensions,
                model_file=GRAPH,
            )


# The cross-encoders

# Small, because one call's pairs differ widely in length and a batch is padded to its longest.
BATCH_TOKENS = 512


class Judgement(NamedTuple):
    contradiction: float
    entailment: float
    neutral: float


class PairReading(NamedTuple):
    """What a model made of two texts: its logits, and the id and an inner layer's vector of each token."""

    logits: NDArray[np.float32]
    tokens: NDArray[np.int64]
    states: NDArray[np.float32]


class PairClassifier:
    labels: ClassVar[int]

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loading = threading.Lock()

    @cached_property
    def _session(self) -> Any:
        return open_session(self._folder / GRAPH)

    @cached_property
    def _tokenizer(self) -> CompiledTokenizer:
        tokenizer = Tokenizer.from_file(self._folder / "tokenizer.json")
        tokenizer.truncation = Truncation(MAX_TOKENS)
        return tokenizer.compile()

    def warm(self) -> None:
        self._logits([("", "")])

    def read(self, first: str, second: str) -> PairReading:
        session, encoded = self._ready([(first, second)])
        inputs = padded(encoded)
        logits, states = session.run(None, inputs)
        return PairReading(logits[0], inputs["input_ids"][0], states[0])

    def _logits(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        session, encoded = self._ready(pairs)
        logits = np.empty((len(pairs), self.labels), np.float32)
        for rows in batches([len(encoding) for encoding in encoded]):
            logits[rows] = session.run(None, padded([encoded[row] for row in rows]))[0]
        return logits

    def _ready(self, pairs: Sequence[tuple[str, str]]) -> tuple[Any, list[Encoding]]:
        with self._loading:
            session, tokenizer = self._session, self._tokenizer
        return session, [tokenizer.encode((a[:MAX_CHARACTERS], b[:MAX_CHARACTERS])) for a, b in pairs]


class Reranker(PairClassifier):
    labels = 1

    def score(self, query: str, texts: Sequence[str]) -> NDArray[np.float32]:
        """A logit for each text: the higher, the better it answers the query."""
        return self._logits([(query, text) for text in texts])[:, 0]


class Nli(PairClassifier):
    labels = len(Judgement._fields)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """For each (premise, hypothesis), the probabilities of what the premise says about the hypothesis."""
        odds = np.exp(self._logits(pairs))
        return [Judgement(*row) for row in (odds / odds.sum(axis=1, keepdims=True)).tolist()]


def batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Row numbers, longest first, in groups that hold at most BATCH_TOKENS once padded."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        end = start + BATCH_TOKENS // lengths[order[start]]
        yield order[start:end]
        start = end


def padded(encodings: Sequence[Encoding]) -> dict[str, NDArray[np.int64]]:
    ids, type_ids, mask = np.zeros((3, len(encodings), max(map(len, encodings))), np.int64)
    for row, encoding in enumerate(encodings):
        tokens = np.s_[row, : len(encoding)]
        ids[tokens], type_ids[tokens], mask[tokens] = encoding.ids, encoding.type_ids, 1
    return {"input_ids": ids, "token_type_ids": type_ids, "attention_mask": mask}


# Loading


@dataclass(frozen=True)
class Models:
    embedder: Embedder
    reranker: Reranker
    nli: Nli

    def warm(self) -> None:
        """Load now what would be loaded on first use."""
        self.reranker.warm()
        self.nli.warm()


def fetch_models(cache: Path, embedder: str = DEFAULT_EMBEDDER) -> None:
    """Download and convert whatever the cache lacks. It starts no thread, so a fork may follow."""
    ensure(cache, embedder_record(embedder).source, RERANKER, NLI)


def load_models(cache: Path, embedder: str = DEFAULT_EMBEDDER) -> Models:
    fetch_models(cache, embedder)
    record = embedder_record(embedder)
    return Models(
        Embedder(record, folder_of(cache, record.source)),
        Reranker(folder_of(cache, RERANKER)),
        Nli(folder_of(cache, NLI)),
    )
