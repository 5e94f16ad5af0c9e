"""Ranking: a linear model of the features, then reranking and PageRank. Scores add up in log odds until the very end.

It abstains when nothing fits, as an agent is better served by no rows than by the least bad ones.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from importlib.resources import files
from typing import Literal, NamedTuple

import numpy as np

from muniment_core.index import Filter, View
from muniment_core.index.index import NONE, Mask, PassageFlag, Rows, Scores, best
from muniment_core.models import EmbedderRecord, Models, across_cores
from muniment_functions.domain.search import pagerank
from muniment_functions.domain.search.features import BEFORE, DAY, FEATURES, OWN, Candidates, gather, measure
from muniment_functions.domain.search.query import ParsedQuery
from muniment_functions.language.foreign import shares_words

ModeName = Literal["recent", "contextual", "deep", "full"]

# What each piece of evidence that a query is on topic is worth, in cosine.
KEYWORDS, SPEAKER, KNOWN_NAME, PERSONAL = 0.3, 0.25, 0.1, 0.12
# The best match of an off-topic query is a little better for each tenfold of memories that it is picked from.
CHANCE, CHANCE_PER_TENFOLD = 0.13, 0.085
PASSAGES_READ = 10

WEIGHTS: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_bytes())["weights"]
_FEATURE_WEIGHTS = np.array([WEIGHTS.get(name, 0) for name in FEATURES], np.float32)[:, None]
# No data set has feedback, a current session, branches or several users, so these are set by judgement.
UTILITY, SESSION_MEANT, ANOTHER_I, ANOTHER_BRANCH, FRESH_DAYS = 3.0, 5.0, -4.0, -3.0, 30
# A reply's score halves for each this much of log odds below the best row's.
HALVING = 3.0
EVIDENCE = 0.6  # a coding session's turns are the evidence for its lessons, and most of them say little
CONTEXT_CHARACTERS = 150


@dataclass(frozen=True)
class Mode:
    candidates: int  # taken from the vectors, and again from the keywords
    hops: int  # how far PageRank follows stored edges
    reranked: int = 0  # how many of the best the cross-encoder reads
    freshness: float = 0.0  # the bonus, in log odds, for what was said just now


MODES: dict[ModeName, Mode] = {
    "recent": Mode(candidates=50, hops=1, freshness=2.0),
    "contextual": Mode(candidates=50, hops=2),
    "deep": Mode(candidates=50, hops=3, reranked=4),
    "full": Mode(candidates=100, hops=4, reranked=60),
}


def closeness(c: Candidates) -> float:
    """How well the best candidate matches, from 0 to 1."""
    return float(np.clip(max(c.cosines[:, OWN].max(), c.coverage.max()), 0.05, 1))


def on_topic(c: Candidates, among: int = 0) -> bool:
    query = c.question.retrieval.query
    if (c.days_from_period == 0).any() or c.coverage.max() > 0.99:
        return True
    if query.is_foreign:
        leaders = best(c.cosines[:, OWN] + c.coverage, PASSAGES_READ)
        return shares_words(c.question.text, map(c.view.passage, c.rows[leaders]))
    match = (c.cosines[:, OWN] + KEYWORDS * c.coverage).max()
    asked = c.question
    if asked.speakers:
        match += SPEAKER
    elif asked.knows_name:
        match += KNOWN_NAME
    if asked.personal:
        match += PERSONAL
    chance = CHANCE + CHANCE_PER_TENFOLD * math.log10(min(max(c.view.size(), among), 3000))
    return bool(match >= chance + query.embedder.record.related - 0.25)


def related(c: Candidates, model: EmbedderRecord) -> Mask:
    """The candidates that have anything to do with the query: by themselves, by what led up to them, or by date."""
    cosines = c.cosines[:, BEFORE : OWN + 1].max(axis=1)
    near = cosines >= min(model.related, 0.6 * cosines.max())
    return np.asarray(near | c.counts.any(axis=(1, 2)) | (c.days_from_period == 0))


@dataclass(frozen=True)
class RankOptions:
    mode: ModeName = "contextual"
    limit: int = 10
    graph_depth: int | None = None
    explain: bool = False
    narrowed: bool = False  # the caller's filter says what is wanted, so even a weak match is of use
    session: tuple[str, str] | None = None  # the one that the query's words point to
    asker: str | None = None  # the user who is the query's "I"
    branch: str | None = None  # the asker's
    among: int = 0  # how many passages the answer is sought among, if that is more than the view has


class Hit(NamedTuple):
    row: int
    score: float
    step: pagerank.Step | None = None  # how PageRank found it
    signals: dict[str, float] | None = None


async def rank(question: ParsedQuery, models: Models, now: datetime, options: RankOptions) -> Iterator[Hit]:
    """Nothing if nothing fits. PageRank may add other passages of a memory that is already there."""
    view = question.retrieval.view
    if not len(question.retrieval.rows):
        return iter(())
    mode, record = MODES[options.mode], models.embedder.record
    session = view.where(Filter(sessions=[options.session], superseded=True)) if options.session else None
    c = Candidates(question, view, gather(question, view, max(mode.candidates, 2 * options.limit), session))
    if not (options.narrowed or session or on_topic(c, options.among)):
        return iter(())
    measured = measure(c) * _FEATURE_WEIGHTS
    extras = _preferences(c, mode, session, options, now)
    parts = dict(zip(FEATURES, measured, strict=True)) | extras
    odds = measured.sum(axis=0) + sum(extras.values())
    fitting = related(c, record) | options.narrowed | (session.mask[c.rows] if session else False)
    if mode.reranked:
        parts["cross_encoder"] = WEIGHTS["cross_encoder"] * await rerank(c, odds, mode.reranked, models)
        odds = _reordered(odds, odds + parts["cross_encoder"])
    kept = fitting & view.mask[c.rows]  # a row can leave the view while the cross-encoder runs
    hops = mode.hops if options.graph_depth is None else options.graph_depth
    rows, weights, finds = _with_pagerank(c, c.rows[kept], np.exp(odds[kept] - odds.max(), dtype=float), hops, mode)
    scores = closeness(c) * (weights / weights.max(initial=0)) ** (np.log(2) / HALVING)
    if (is_evidence := view.column("work", rows)).any():
        scores[is_evidence] *= EVIDENCE
    order = best(scores, int(np.count_nonzero(weights)))
    return (
        Hit(row, score, finds.get(row), _explained(parts, c.rows, row) if options.explain else None)
        for row, score in zip(rows[order].tolist(), scores[order].tolist(), strict=True)
    )


def _preferences(
    c: Candidates, mode: Mode, session: View | None, options: RankOptions, now: datetime
) -> dict[str, Scores]:
    parts: dict[str, Scores] = {"utility": UTILITY * (c.view.column("utility", c.rows) - 0.5)}
    if mode.freshness:
        days = np.abs(now.timestamp() - c.view.column("valid_from", c.rows)) / DAY
        parts["freshness"] = mode.freshness / (1 + days / FRESH_DAYS)
    if c.question.about_asker and c.question.personal and np.ptp(c.column("user_id")):
        parts["about_another_user"] = ANOTHER_I * (
            c.has(PassageFlag.SAYS_I) & ~c.view.holds("user_id", options.asker, c.rows)
        )
    if (branched := c.column("branch") != NONE).any():
        parts["another_branch"] = ANOTHER_BRANCH * (
            branched & ~c.view.holds("branch", options.branch, c.rows) & ~c.column("work")
        )
    if session:
        parts["session_meant"] = SESSION_MEANT * session.mask[c.rows].astype(float)
    return parts


async def rerank(c: Candidates, odds: Scores, count: int, models: Models) -> Scores:
    """The cross-encoder's logits for the best candidates, from their mean. The rest get the lowest."""
    places = best(odds, count)
    rows = c.rows[places]
    texts = [_in_context(c.view, *pair) for pair in zip(rows, c.view.beside(rows, "before"), strict=True)]
    logits = np.array(await across_cores(partial(models.reranker.score, c.question.text), texts))
    scores = np.full(len(odds), logits.min())
    scores[places] = logits
    return np.asarray(scores - logits.mean())


def _reordered(odds: Scores, order: Scores) -> Scores:
    """The same values, dealt out again. Wider gaps would let PageRank lift the leaders' neighbours over better rows."""
    dealt = np.empty_like(odds)
    dealt[best(order, len(order))] = np.sort(odds)[::-1]
    return dealt


def _in_context(view: View, row: int, before: int) -> str:
    """A turn often makes sense only after the end of the one before."""
    lead = view.passage(before)[-CONTEXT_CHARACTERS:] if before != NONE else ""
    speaker = view.memory(row).speaker
    return f"{lead} {speaker}: {view.passage(row)}" if speaker else view.passage(row)


def _with_pagerank(
    c: Candidates, rows: Rows, weights: Scores, hops: int, mode: Mode
) -> tuple[Rows, Scores, dict[int, pagerank.Step]]:
    seeds = rows[best(weights, pagerank.SEEDS)]
    steps = pagerank.steps_from(c.view, seeds, hops)
    if mode.reranked and hops:
        steps += [step for row in seeds[:2].tolist() for step in pagerank.bridges(c.question, c.view, row)]
    return pagerank.spread(rows, weights, steps, hops) if steps else (rows, weights, {})


def _explained(parts: dict[str, Scores], rows: Rows, row: int) -> dict[str, float]:
    """What each feature added to the row's log odds against the average candidate's, the largest first."""
    shares = [
        (name, round(float(part[place]), 2)) for place in np.flatnonzero(rows == row) for name, part in parts.items()
    ]
    return dict(sorted((share for share in shares if abs(share[1]) >= 0.05), key=lambda share: -abs(share[1])))
