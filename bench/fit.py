"""Fit the ranking's weights, and write them to `domain/search/weights.json`.

Usage: python -m bench.fit DATA, where DATA holds `locomo10.json` and `beam/`.
"""

import asyncio
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from statistics import mean

import click
import numpy as np
from scipy.optimize import minimize

from bench.indexing import Indexer
from bench.training import FOLDS, Training, training_sets
from muniment_core.index.index import Scores, best
from muniment_core.models import Models, load_models
from muniment_core.models.catalogue import DEFAULT_EMBEDDER, RERANKER
from muniment_core.settings import Settings
from muniment_functions.domain.search.features import FEATURES, GRADED, Candidates, gather, measure
from muniment_functions.domain.search.query import parse_query
from muniment_functions.domain.search.rank import MODES, rerank
from muniment_functions.domain.search.retrieval import QueryText

SHRINKAGE = 0.003
OPINIONS = 24  # more than a page, so that they bear on recall
OPINION_WEIGHTS = (0.1, 0.2, 0.3, 0.4, 0.5)


@dataclass
class Example:
    source: Training
    candidates: Candidates
    values: Scores  # by signal and candidate
    holds: list[set[str]]  # the evidence that each candidate is
    evidence: set[str]

    def recall(self, weights: Scores) -> float:
        found = set().union(*(self.holds[place] for place in best(weights @ self.values, 10)))
        return len(found & self.evidence) / len(self.evidence)


def examples_of(source: Training, indexer: Indexer) -> list[Example]:
    indexed, examples = indexer.index(source.corpus), []
    for asked in source.corpus.questions:
        question = parse_query(QueryText(asked.text, indexer.embedder), indexed.view, indexed.now)
        candidates = Candidates(question, indexed.view, gather(question, indexed.view, MODES["contextual"].candidates))
        holds = [indexed.evidence[row] & asked.evidence for row in candidates.column("first").tolist()]
        examples.append(Example(source, candidates, measure(candidates), holds, asked.evidence))
    return examples


def fit(examples: Sequence[Example]) -> Scores:
    """Minimise the softmax loss of each question's evidence among its candidates."""
    usable = [example for example in examples if any(example.holds)]
    values = np.concatenate([example.values for example in usable], axis=1).astype(float)
    spread = values.std(axis=1) + 1e-9
    values /= spread[:, None]
    sizes = np.array([len(example.holds) for example in usable])
    starts = np.cumsum(sizes) - sizes
    shares = np.array([example.source.weight for example in usable])
    shares /= shares.sum()
    right = np.array([bool(held) for example in usable for held in example.holds], float)
    wanted = right * np.repeat(shares / np.add.reduceat(right, starts), sizes)

    def loss(weights: Scores) -> tuple[float, Scores]:
        odds = weights @ values
        totals = np.logaddexp.reduceat(odds, starts)
        given = np.exp(odds - np.repeat(totals, sizes)) * np.repeat(shares, sizes)
        value = shares @ totals - wanted @ odds + SHRINKAGE * weights @ weights
        return float(value), values @ (given - wanted) + 2 * SHRINKAGE * weights

    bounds = [(0 if number < len(GRADED) else None, None) for number in range(len(values))]
    return np.asarray(minimize(loss, np.zeros(len(values)), jac=True, bounds=bounds).x / spread)


def cross_validate(examples: Sequence[Example]) -> dict[str, float]:
    recalls = defaultdict(list)
    for fold in range(FOLDS):
        weights = fit([example for example in examples if example.source.fold != fold])
        for example in examples:
            if example.source.fold == fold:
                recalls[example.source.name].append(example.recall(weights))
    return {name: round(mean(values), 3) for name, values in recalls.items()}


async def with_second_opinion(example: Example, weights: Scores, models: Models) -> Example:
    """The example with two signals: its score so far, and the cross-encoder's."""
    odds = weights @ example.values
    opinions = await rerank(example.candidates, odds, OPINIONS, models)
    return replace(example, values=np.stack([odds, opinions]))


def weight_of_opinion(examples: Sequence[Example]) -> float:
    """Chosen by recall, as the loss would favour the first row over the tenth."""
    return max(OPINION_WEIGHTS, key=lambda w: sum(e.source.weight * e.recall(np.array([1, w])) for e in examples))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    models = load_models(Settings.load().models)
    indexer = Indexer(models.embedder)
    examples = [example for source in training_sets(data) for example in examples_of(source, indexer)]
    print("recall@10, cross-validated by conversation:", cross_validate(examples))
    weights = fit(examples)
    chats = [example for example in examples if example.source.name in ("locomo", "beam")]
    opinion = weight_of_opinion([asyncio.run(with_second_opinion(example, weights, models)) for example in chats])
    fitted = dict(zip(FEATURES, weights, strict=True)) | {"cross_encoder": opinion}
    target = Path(str(files("muniment_functions.domain.search") / "weights.json"))
    about = {"embedder": DEFAULT_EMBEDDER, "reranker": f"{RERANKER.repository}@{RERANKER.revision}"}
    rounded = {name: round(float(weight), 3) for name, weight in fitted.items()}
    target.write_text(json.dumps(about | {"weights": rounded}, indent=2) + "\n")


if __name__ == "__main__":
    main()
