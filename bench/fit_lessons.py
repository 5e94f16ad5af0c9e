"""Fit the models of lessons, and write them to `domain/work/weights.json`.

Usage: python -m bench.fit_lessons DATA, where DATA holds `work/`. It prints figures cross-validated by project.
"""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from bench.indexing import Indexer
from bench.sessions import OWN_DATA, Lesson, Project, plain, projects
from muniment_client.histories.turns import Turn
from muniment_core.index import Filter, View
from muniment_core.index.index import Scores, best
from muniment_core.models import DEFAULT_EMBEDDER, Embedder, load_models
from muniment_core.records import Memory, Work, new_id
from muniment_core.settings import Settings
from muniment_functions.domain.context import coverage
from muniment_functions.domain.search.retrieval import QueryText
from muniment_functions.domain.work.episodes import episodes_of
from muniment_functions.domain.work.lessons import excerpts
from muniment_functions.domain.work.ranking import Candidates, LessonRetrieval, candidates
from muniment_functions.language.excerpts import flattened
from muniment_functions.language.prompts import specific_terms

Weights = dict[str, dict[str, float]]
SHRINKAGE, TOPIC_SHRINKAGE = 0.02, 0.002
SILENCED = 0.9  # the share of other projects' prompts that the topic model must silence
SMALL_STORES = (1, 6)  # in sessions, as the topic model must also serve someone's first days
ROOM, LINE, WEIGHED = 1890, 32, 20  # as in a prompt's 500 tokens


@dataclass
class Store:
    """One developer's lessons."""

    view: View
    features: list[dict[str, float]]  # by row
    texts: list[str]


@dataclass
class Example:
    lesson: Lesson
    values: dict[str, Scores]
    right: Scores
    texts: list[str]
    costs: list[int]
    topic: dict[str, float]


@dataclass
class Examples:
    ranked: list[Example] = field(default_factory=list)
    on_topic: list[dict[str, float]] = field(default_factory=list)
    off_topic: dict[str, list[dict[str, float] | None]] = field(default_factory=dict)  # None: silent by its words
    standing: list[dict[str, float]] = field(default_factory=list)  # the features of importance, of many lessons


def store_of(sessions: dict[str, list[Turn]], indexer: Indexer) -> Store:
    drawn = [each for name, turns in sessions.items() for each in _lessons(name, turns)]
    view = indexer.view([memory for memory, _ in drawn])
    return Store(view, [features for _, features in drawn], [plain(memory.content) for memory, _ in drawn])


def _lessons(session: str, turns: list[Turn]) -> Iterator[tuple[Memory, dict[str, float]]]:
    def memory(turn: Turn, text: str, **fields: Any) -> Memory:
        about: dict[str, Any] = dict.fromkeys(("space", "owner", "author", "user_id"), "bench")
        about |= dict.fromkeys(("said_at", "recorded_at", "valid_from"), datetime.fromisoformat(turn["time"]))
        about |= {"session_id": session, "speaker": turn["speaker"], "branch": turn.get("branch"), "tier": "episodic"}
        return Memory(id=new_id(), content=text, files=tuple(turn["activity"].get("files", ())), **about | fields)

    stored = [memory(turn, turn["text"], kind="turn", work=Work(form=turn.get("form"))) for turn in turns]
    given = {each.id: turn for each, turn in zip(stored, turns, strict=True)}
    for episode in episodes_of(stored):
        for before, turn in pairwise([None, *episode.turns]):
            for text, features in excerpts(turn, before) if turn else ():
                assert turn
                yield memory(given[turn.id], text, kind="lesson", work=Work(episode=episode.id)), features


def examples_of(project: Project, others: Sequence[Project], indexer: Indexer) -> Examples:
    found, chance, embedder = Examples(), random.Random(0), indexer.embedder
    off_topic = {
        "quiet": [turn["text"] for turn in project.prompts("quiet")],
        "foreign": [lesson.prompt for other in others for lesson in other.lessons if not lesson.is_own],
        "elsewhere": (OWN_DATA / "other_projects.txt").read_text("utf-8").splitlines(),
    }
    for developer in sorted({lesson.developer for lesson in project.lessons}):
        store = store_of(project.sessions[developer], indexer)
        found.standing += store.features[::10]
        lessons = [lesson for lesson in project.lessons if lesson.developer == developer]
        found.ranked += (_example(lesson, store, embedder) for lesson in lessons)
        views = {"": [store.view] * len(lessons)}
        for size in SMALL_STORES:
            views[f" in {size}"] = [_few_sessions(store, lesson, size, chance) for lesson in lessons]
        for suffix, each in views.items():
            found.on_topic += (
                _candidates(one.prompt, view, embedder).topic
                for one, view in zip(lessons, each, strict=True)
                if view.size()
            )
            for name, prompts in off_topic.items():
                for prompt in chance.choices(prompts, k=len(lessons)):
                    view = chance.choice(each)
                    topic = (
                        _candidates(prompt, view, embedder).topic if specific_terms(prompt) and view.size() else None
                    )
                    found.off_topic.setdefault(name + suffix, []).append(topic)
    return found


def _candidates(prompt: str, view: View, embedder: Embedder) -> Candidates:
    return candidates(LessonRetrieval(QueryText(prompt, embedder), view))


def _few_sessions(store: Store, lesson: Lesson, count: int, chance: random.Random) -> View:
    """One that holds the lesson, and some others."""
    holding = [row for row, text in enumerate(store.texts) if lesson.is_in(text)]
    rows = [chance.choice(holding), *chance.sample(range(len(store.texts)), count - 1)] if holding else []
    return store.view.where(Filter(sessions=[("bench", store.view.memory(row).session_id or "") for row in rows]))


def _example(lesson: Lesson, store: Store, embedder: Embedder) -> Example:
    found = _candidates(lesson.prompt, store.view, embedder)
    rows, texts = found.rows.tolist(), store.texts
    values = found.features | {
        name: np.array([store.features[row][name] for row in rows], float) for name in store.features[0]
    }
    right = np.array([lesson.is_in(texts[row]) for row in rows], float)
    for place, row in enumerate(rows):  # it may take two neighbours to convey one
        pairs = (texts[other] for other in (row - 1, row + 1) if 0 <= other < len(texts))
        if not right[place] and any(not lesson.is_in(text) and lesson.is_in(text + texts[row]) for text in pairs):
            right[place] = 0.3
    memories = [store.view.memory(row) for row in rows]
    shown = [flattened(memory.content) for memory in memories]
    branches = [len(f", branch {memory.branch}") if memory.branch else 0 for memory in memories]
    costs = [len(text) + LINE + branch for text, branch in zip(shown, branches, strict=True)]
    return Example(lesson, values, right, shown, costs, found.topic)


def fit(sets: Sequence[Examples]) -> Weights:
    ranking = _fit_ranking([example for each in sets for example in each.ranked if example.right.any()])
    standing = [features for each in sets for features in each.standing]
    importance = {name: ranking.pop(name) for name in standing[0]}
    # Ranking does not depend on this bias. It puts the best fifth of all lessons above 0.5.
    odds = [sum(importance[name] * value for name, value in features.items()) for features in standing]
    weights = {"importance": importance | {"bias": -np.quantile(odds, 0.8)}, "rank": ranking | {"bias": 0}}
    weights["topic"] = _fit_topic(sets)
    return {model: {name: round(float(value), 3) for name, value in each.items()} for model, each in weights.items()}


def _fit_ranking(examples: Sequence[Example]) -> dict[str, float]:
    """Maximise the softmax probability of any right candidate."""
    names = list(examples[0].values)
    values = np.concatenate([np.stack([example.values[name] for name in names], axis=1) for example in examples])
    spread, right = values.std(axis=0) + 1e-9, np.concatenate([example.right for example in examples])
    values, sizes = values / spread, np.array([len(example.right) for example in examples])
    starts = np.cumsum(sizes) - sizes

    def loss(weights: Scores) -> tuple[float, Scores]:
        odds = values @ weights
        given = np.exp(odds - np.repeat(np.logaddexp.reduceat(odds, starts), sizes))
        found = np.add.reduceat(given * right, starts) + 1e-12
        gradient = values.T @ (given - given * right / np.repeat(found, sizes)) / len(sizes)
        return float(SHRINKAGE * weights @ weights - np.log(found).mean()), gradient + 2 * SHRINKAGE * weights

    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True).x / spread, strict=True))


def _fit_topic(sets: Sequence[Examples]) -> dict[str, float]:
    """Logistic regression, with the bias moved so that it silences enough of other projects' prompts."""
    on = [topic for each in sets for topic in each.on_topic]
    off = [topic for each in sets for topics in each.off_topic.values() for topic in topics if topic]
    names, is_on = list(on[0]), np.arange(len(on) + len(off)) < len(on)
    raw = np.array([[topic[name] for name in names] for topic in (*on, *off)])
    spread = raw.std(axis=0)
    values = np.column_stack([(raw - raw.mean(axis=0)) / spread, np.ones(len(raw))])

    def loss(weights: Scores) -> tuple[float, Scores]:
        odds = values @ weights
        value = (np.logaddexp(0, odds) - is_on * odds).mean() + TOPIC_SHRINKAGE * weights @ weights
        return float(value), values.T @ (expit(odds) - is_on) / len(odds) + 2 * TOPIC_SHRINKAGE * weights

    weights = minimize(loss, np.zeros(len(names) + 1), jac=True).x[:-1] / spread
    foreign = np.array(
        [[topic[name] for name in names] for each in sets for topic in each.off_topic["foreign"] if topic]
    )
    return dict(zip(names, weights, strict=True)) | {"bias": -np.quantile(foreign @ weights, SILENCED)}


def scores(examples: Examples, weights: Weights) -> Iterator[tuple[str, bool]]:
    def is_silent(topic: dict[str, float] | None) -> bool:
        return not topic or sum(weight * topic.get(name, 1) for name, weight in weights["topic"].items()) < 0

    for example in examples.ranked:
        odds = sum((weights["importance"] | weights["rank"])[name] * values for name, values in example.values.items())
        top = best(np.asarray(odds), WEIGHED)
        chosen = coverage.choose(
            [example.texts[at] for at in top], np.asarray(odds)[top], [example.costs[at] for at in top], ROOM
        )
        conveyed = example.lesson.is_in(plain(" ".join(example.texts[top[place]] for place in chosen)))
        own = " (own labels)" if example.lesson.is_own else ""
        yield f"ranked{own}", conveyed
        yield f"recalled{own}", conveyed and not is_silent(example.topic)
    yield from (("wrongly silent", is_silent(topic)) for topic in examples.on_topic)
    yield from ((name, is_silent(topic)) for name, topics in examples.off_topic.items() for topic in topics)


def all_examples(data: Path) -> dict[str, Examples]:
    indexer, every = Indexer(load_models(Settings.load().models).embedder), projects(data)
    return {one.name: examples_of(one, [other for other in every if other is not one], indexer) for one in every}


def held_out(sets: dict[str, Examples], project: str) -> Weights:
    return fit([examples for name, examples in sets.items() if name != project])


def cross_validate(sets: dict[str, Examples]) -> dict[str, float]:
    found: dict[str, list[bool]] = {}
    for project, examples in sets.items():
        for name, value in scores(examples, held_out(sets, project)):
            found.setdefault(name, []).append(value)
    return {name: round(mean(values), 3) for name, values in sorted(found.items())}


def write(weights: Weights, package: Path) -> None:
    fitted = {"embedder": DEFAULT_EMBEDDER, "weights": weights}
    (package / "domain/work/weights.json").write_text(json.dumps(fitted, indent=2) + "\n")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    sets = all_examples(data)
    print(cross_validate(sets))
    write(fit(list(sets.values())), Path(str(files("muniment_functions"))))


if __name__ == "__main__":
    main()
