"""Ranks lessons for a prompt with one linear model, and tells with another whether any of them bears on it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from muniment_core.index import View
from muniment_core.index.index import Rows, Scores, best
from muniment_functions.domain.search.features import centred_cosines, standardised
from muniment_functions.domain.search.retrieval import Retrieval
from muniment_functions.domain.work.weights import log_odds
from muniment_functions.language.foreign import shares_words

CANDIDATES, LEADERS = 50, 10
EARLIER = 6  # how many lessons before one count as its context
LEAST_SPREAD = 0.02
UTILITY = 3.0


@dataclass(frozen=True)
class Candidates:
    rows: Rows
    features: dict[str, Scores]  # of each candidate
    topic: dict[str, float]  # of the prompt and its best matches
    match: Scores  # of each candidate, or else of the best lesson of its episode, from 0 to about 1


@dataclass(frozen=True)
class Ranked:
    rows: Rows
    odds: Scores  # log odds
    closeness: float


class _ByKeyword(NamedTuple):
    """One place for each of the view's lessons."""

    own: Scores
    of_episode: Scores
    episodes: Rows
    sessions: Rows


class LessonRetrieval(Retrieval):
    def reset(self) -> None:
        super().reset()
        self._by_keyword: _ByKeyword | None = None

    def score_keywords(self) -> _ByKeyword:
        if not self._by_keyword:
            episodes, sessions = (self.view.column(name, self.rows) + 1 for name in ("episode", "session"))
            own, of_episode = self.bm25.scores.take(self.rows), self.bm25.by_group("episode").take(episodes)
            self._by_keyword = _ByKeyword(own, of_episode, episodes, sessions)
        return self._by_keyword


def rank_lessons(retrieval: LessonRetrieval, *, narrowed: bool = False) -> Ranked | None:
    """Best first, or None if the view has nothing on its subject. `narrowed` says that a weak match is of use."""
    query, view = retrieval.query, retrieval.view
    if not len(retrieval.rows) or not (narrowed or query.specific):
        return None
    found = candidates(retrieval)
    odds = log_odds("rank", found.features) + importance_odds(view, found.rows)
    odds += UTILITY * (view.column("utility", found.rows) - 0.5)
    if not narrowed:
        if query.is_foreign:
            if not shares_words(query.text, map(view.passage, found.rows[best(found.features["bm25"], LEADERS)])):
                return None
        elif log_odds("topic", found.topic) < 0:
            return None
        odds[found.match < found.match.max() / 2] = -np.inf
    order = best(odds, int(np.isfinite(odds).sum()))
    return Ranked(found.rows[order], odds[order], float(np.clip(found.topic["cosine"], 0.05, 1)))


def most_important(view: View, count: int) -> Ranked:
    """With no prompt to go by."""
    rows = view.first_rows()
    odds = importance_odds(view, rows) + UTILITY * (view.column("utility", rows) - 0.5)
    order = best(odds, count)
    return Ranked(rows[order], odds[order], 1.0)


def importance_odds(view: View, rows: Rows) -> Scores:
    importance = view.column("importance", rows).clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(importance / (1 - importance)))


def candidates(retrieval: LessonRetrieval, count: int = CANDIDATES) -> Candidates:
    """The arrays here have one place for each of the view's lessons, in the order in which they were said."""
    view, rows, cosines, keywords = retrieval.view, retrieval.rows, retrieval.cosines, retrieval.bm25
    bm25, of_episode, episodes, sessions = retrieval.score_keywords()
    match = cosines + bm25 / 2

    near = best(match, LEADERS)[:, None] + np.arange(-2, 4)  # the lessons said just before and after the best
    leading = [best(each, count) for each in (cosines, bm25, match + of_episode / 2)]
    places = np.unique(np.concatenate([*leading, near.ravel().clip(0, len(rows) - 1)]))
    # One row for each candidate: the places of the lessons before it, its own, and the next. Where its session has
    # no such lesson, the candidate stands in.
    around = (places[:, None] + np.arange(-EARLIER, 2)).clip(0, len(rows) - 1)
    around = np.where(sessions[around] == sessions[places, None], around, places[:, None])
    counts, own = keywords.counts(rows[around]), EARLIER
    in_context = keywords.coverage(counts[:, : own + 1].sum(axis=1))
    graded = {
        "cosine": _centred_cosines(view.vectors(rows[places]), retrieval.vector),
        "cosine_before": cosines[around[:, own - 2 : own + 1]].max(axis=1),
        "match_after": match[around[:, own + 1]],
        "bm25": bm25[places],
        "bm25_of_episode": of_episode[places],
        "terms_in_context": in_context,
        "best_of_episode": _best_of(episodes, match)[episodes[places]],
        "best_of_session": _best_of(sessions, match)[sessions[places]],
    }
    features = dict(zip(graded, standardised(np.array(list(graded.values())), LEAST_SPREAD), strict=True))
    features["place_by_cosine"] = -np.log1p(np.argsort(np.argsort(-cosines[places], kind="stable")))

    leaders, specific = best(match[places], 5), retrieval.query.specific[:40]
    # In a store on one subject every known term is common, and yet it counts.
    known = max(keywords.known_share, 0.6 * len(keywords.weights) / max(len(keywords.terms), 1))
    topic = {
        "cosine": cosines.max(),
        "cosine_of_leaders": cosines[places[leaders]].mean(),
        "terms_in_best": keywords.coverage(counts[leaders, own]).max() * known,
        "terms_in_context": in_context.max() * known,
        "unknown_terms": math.log1p(8 * len(keywords.unknown.intersection(specific)) / max(len(specific), 8)),
        "few_terms": 1 / min(max(len(specific), 1), 8),
        "lessons": math.log10(min(len(rows), 5000)),
    }
    reach = np.maximum(match[places], 0.8 * graded["best_of_episode"])
    return Candidates(rows[places], features, {name: float(value) for name, value in topic.items()}, reach)


def _best_of(groups: Rows, scores: Scores) -> Scores:
    highest = np.full(groups.max() + 1, -1, scores.dtype)
    np.maximum.at(highest, groups, scores)
    return highest


def _centred_cosines(vectors: Scores, query: Scores) -> Scores:
    """After taking away much of what the candidates have in common, or less if they are few."""
    common = 0.6 * vectors.sum(axis=0) / (len(vectors) + 10)
    return centred_cosines(vectors, query, common)
