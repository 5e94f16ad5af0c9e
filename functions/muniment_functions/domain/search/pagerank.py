"""Personalized PageRank: the best matches pass some of their weight to what they are linked to."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from muniment_core.index import View
from muniment_core.index.index import NONE, Rows, Scores, best
from muniment_core.text.analysis import terms
from muniment_functions.domain.search.links import typed_links
from muniment_functions.domain.search.query import ParsedQuery

SEEDS, MOST_STEPS, MOST_LINKS = 5, 60, 8
# The share of its weight that a row passes along one link of each sort, and along all its links together.
TYPED, NAMED, NEIGHBOURING, BRIDGING, MOST_PASSED = 0.3, 0.03, 0.005, 0.05, 0.6
# A second hop passes through a word that stands at most this often, to a row with at least this share of the query.
RARE, LEAST_GAIN = 4, 0.08


@dataclass(frozen=True)
class Step:
    source: int
    target: int
    share: float
    edge: str


def steps_from(view: View, seeds: Rows, hops: int) -> list[Step]:
    """From the seeds by every sort of link, and onwards by stored edges alone."""
    steps = [*_beside(view, seeds), *(step for row in seeds.tolist() for step in _named(view, row))] if hops else []
    frontier, seen = seeds.tolist(), set(seeds.tolist())
    for _ in range(hops):
        taken = list(islice((step for row in frontier for step in _typed(view, row)), MOST_STEPS))
        frontier = [row for row in dict.fromkeys(step.target for step in taken) if row not in seen]
        seen.update(frontier)
        steps += taken
    return steps


def bridges(question: ParsedQuery, view: View, row: int) -> list[Step]:
    """A second hop: from a row that answers part of the question, by a rare word of its own, to the rest of it."""
    bm25, own = question.bm25, set(terms(view.passage(row)))
    shared = [rows for rows in map(view.occurrences, own - bm25.terms) if 1 < len(rows) <= RARE]
    if not shared:
        return []
    rows = np.unique(np.concatenate(shared))
    gains = bm25.coverage(bm25.counts(rows) * (bm25.counts(np.array([row])) == 0))
    return [
        Step(row, int(rows[place]), BRIDGING, "SECOND_HOP") for place in best(gains, 1) if gains[place] >= LEAST_GAIN
    ]


def spread(rows: Rows, weights: Scores, steps: list[Step], rounds: int) -> tuple[Rows, Scores, dict[int, Step]]:
    """The rows with those that the steps reach, their weights after the walk, and the step that led to each find.

    A row is a find when it owes most of its weight to the walk. What a row does not pass on returns to the seeds.
    """
    sources, targets = np.array([(step.source, step.target) for step in steps]).T
    nodes = np.union1d(rows, targets)
    sources, targets = nodes.searchsorted(sources), nodes.searchsorted(targets)
    shares = np.array([step.share for step in steps])
    shares /= np.maximum(np.bincount(sources, shares)[sources] / MOST_PASSED, 1)
    own = np.zeros(len(nodes))
    own[nodes.searchsorted(rows)] = weights
    total = own
    for _ in range(rounds):
        total = own + np.bincount(targets, shares * total[sources], len(nodes))
    found = (total > 2 * own)[targets]
    strongest_last = np.argsort(shares * total[sources], kind="stable")
    return nodes, total, {steps[place].target: steps[place] for place in strongest_last[found[strongest_last]]}


def _typed(view: View, row: int) -> Iterator[Step]:
    for link in typed_links(view, view.memory(row))[:MOST_LINKS] if view.linked(row) else ():
        if (target := view.row_of(link.other.id)) is not None:
            yield Step(row, target, TYPED * link.strength, link.type)


def _named(view: View, row: int) -> Iterator[Step]:
    first = view.column("first", np.array(row))
    for entity in view.memory(row).entities[:MOST_LINKS]:
        mentions = view.entity_rows(entity)
        if 1 < len(mentions) <= MOST_LINKS:
            share = NAMED / (len(mentions) - 1)
            yield from (Step(row, other, share, "MENTIONS") for other in mentions[mentions != first].tolist())


def _beside(view: View, seeds: Rows) -> Iterator[Step]:
    for side in ("before", "after"):
        pairs = zip(seeds.tolist(), view.beside(seeds, side).tolist(), strict=True)
        yield from (Step(row, other, NEIGHBOURING, "NEXT_TO") for row, other in pairs if other != NONE)
