"""BM25 for one query, with every statistic taken from the caller's view."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from muniment_core.index import View
from muniment_core.index.index import Rows, Scores

K1, B = 1.2, 0.4
MOST_TERMS = 32


def saturated(counts: Scores, relative_length: Scores | float) -> Scores:
    """BM25's term weight, scaled so that one occurrence in a text of average length gives 1."""
    return counts * (K1 + 1) / (counts + K1 * (1 - B + B * relative_length))


def rarity(holding: Rows, among: int) -> Scores:
    return np.log1p((among - holding + 0.5) / (holding + 0.5))


class Bm25:
    """The query's rarest terms as the view holds them. Scores are shares of their total weight."""

    def __init__(self, terms: Sequence[str], view: View, names: Collection[str] = ()) -> None:
        """`names` are matched by speaker instead, unless the query has no other word."""
        self.terms = frozenset(terms)
        self._view, self.mean_length = view, max(view.mean_length(), 1.0)
        wanted = [term for term in dict.fromkeys(terms) if term not in names] or list(dict.fromkeys(terms))
        occurrences = {term: view.occurrences(term) for term in wanted}
        self.unknown = {term for term, rows in occurrences.items() if not len(rows)}
        self._names = [view.occurrences(term) for term in names]
        found = sorted(filter(len, occurrences.values()), key=len)[:MOST_TERMS]
        # One posting for each term and row that holds it.
        self._terms, self._rows, self._times = _postings(found)
        self.rarity = rarity(np.bincount(self._terms, minlength=len(found)), view.size())
        self.weights = (self.rarity / (self.rarity.sum() or 1)).astype(np.float32)
        # How much of the query the view knows at all. A term that it has never seen counts as its rarest would.
        known = float(self.rarity.sum())
        self.known_share = known / (known + len(self.unknown) * math.log(view.size() + 2) or 1)

    @cached_property
    def scores(self) -> Scores:
        """Of every row of the index."""
        each = saturated(self._times, self._view.column("length", self._rows) / self.mean_length)
        scores = np.zeros(len(self._view.mask), np.float32)
        np.add.at(scores, self._rows, each * self.weights.take(self._terms))
        return scores

    def matches(self) -> tuple[Rows, Scores]:
        """Every row that holds a term, with its score."""
        matching = (self.scores > 0).nonzero()[0]
        return matching, self.scores.take(matching)

    def by_group(self, column: str) -> Scores:
        """BM25 of each group of rows taken as one text, at the place of its code in the column, plus one."""
        lengths = self._view.group_lengths(column)
        groups = self._view.column(column, self._rows) + 1
        cells = groups * len(self.weights) + self._terms
        in_group = np.bincount(cells, self._times).take(cells)
        each = saturated(in_group, lengths.take(groups)) * self.weights.take(self._terms)
        return np.bincount(groups, each * self._times / in_group, len(lengths)).astype(np.float32)

    def counts(self, rows: Rows) -> Scores:
        """How often each term stands in each row: an array of the rows' shape, and one more axis."""
        slots = np.zeros(len(self._view.mask), np.int32)  # slot 0 takes the postings of every other row
        slots[rows.ravel()] = np.arange(1, rows.size + 1)
        counts = np.zeros((rows.size + 1, len(self.weights)), np.float32)
        counts.ravel()[slots.take(self._rows) * len(self.weights) + self._terms] = self._times
        return counts.take(slots.take(rows), 0)

    def names(self, rows: Rows) -> Scores:
        """The share of the names that each row holds."""
        held = (named.searchsorted(rows, "right") > named.searchsorted(rows) for named in self._names)
        return sum(held, np.zeros(len(rows))) / max(len(self._names), 1)

    def score(self, counts: Scores, lengths: Scores) -> Scores:
        return self.weighted(saturated(counts, lengths[..., None] / self.mean_length))

    def coverage(self, counts: Scores) -> Scores:
        return self.weighted(np.sign(counts))

    def weighted(self, by_term: Scores) -> Scores:
        """Summed over the last axis, in the same order wherever the row stands, so that equal rows tie exactly."""
        return np.asarray(np.einsum("...t,t", by_term, self.weights))


def _postings(occurrences: Sequence[Rows]) -> tuple[Rows, Rows, Scores]:
    """The number of the term, the row, and how often it holds the term."""
    if not occurrences:
        return np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.float32)
    rows, numbers = np.concatenate(occurrences), np.arange(len(occurrences)).repeat(list(map(len, occurrences)))
    differs = (rows[1:] != rows[:-1]) | (numbers[1:] != numbers[:-1])
    edges = np.concatenate(([True], differs, [True])).nonzero()[0]
    starts = edges[:-1]
    return numbers.take(starts), rows.take(starts), (edges[1:] - starts).astype(np.float32)
