"""The candidates of a search, and the features that ranking weighs. `bench/fit.py` fits their weights."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from muniment_core.index import View
from muniment_core.index.index import NONE, Mask, PassageFlag, Rows, Scores, best
from muniment_core.text.dates import Period
from muniment_functions.domain.search.bm25 import saturated
from muniment_functions.domain.search.query import ParsedQuery

# A candidate is seen with the passages around it. These name the columns of `Candidates.around`.
TWO_BEFORE, BEFORE, OWN, AFTER, TWO_AFTER = range(5)
DAY = 86_400
# Added to a graded signal's spread, so that among a few near-equal candidates small differences stay small.
LEAST_SPREAD = 0.05


def gather(question: ParsedQuery, view: View, count: int, session: View | None = None) -> Rows:
    """The best by meaning and by keyword, and the neighbours of the very best, which may hold the answer to them.

    The dates and the session that the question points to get a share of their own, and so does what people rather
    than agents said, as there is far less of it.
    """
    found = []
    for rows, scores in ((question.retrieval.rows, question.retrieval.cosines), question.bm25.matches()):
        leaders = _leaders(view, rows, scores, count)
        found.append(leaders)
        parts = [session.mask[rows]] if session else []
        if question.periods:
            parts.append(days_from(question.periods, view, rows) < 7)
        if _by_agent(view, leaders).any():
            parts.append(~_by_agent(view, rows))
        found += [rows[part][best(scores[part], count // 2)] for part in parts]
    leading = np.concatenate([rows[: len(rows) // 3 + 1] for rows in found])
    after = view.beside(leading, "after")
    rows = np.unique(np.concatenate([*found, view.beside(leading, "before"), after, view.beside(after, "after")]))
    return _best_passages(question, view, rows[(rows != NONE) & (rows <= question.retrieval.rows[-1])])


def _leaders(view: View, rows: Rows, scores: Scores, count: int) -> Rows:
    """The best rows, and as many more as it takes for that many different texts: a prompt may be repeated for ever."""
    leaders = more = rows[best(scores, count)]
    while True:
        passages = view.column("wording", more) + (more - view.column("first", more))
        firsts = np.sort(np.unique(passages, return_index=True)[1])[:count]
        if len(firsts) == count or len(more) == len(rows):
            return np.concatenate([leaders, more[firsts[firsts >= count]]])
        more = rows[best(scores, 4 * len(more))]


def _best_passages(question: ParsedQuery, view: View, rows: Rows) -> Rows:
    """One row for each memory."""
    memories = view.column("first", rows)
    if np.array_equal(memories, rows):
        return rows
    order = np.argsort(-(question.retrieval.cosines_of(rows) + question.bm25.scores[rows] / 2), kind="stable")
    return rows[order[np.unique(memories[order], return_index=True)[1]]]


def days_from(periods: list[Period], view: View, rows: Rows) -> Scores:
    """How far the nearer of a row's two times, of the event and of the telling, is from any of the periods."""
    seconds = np.full(len(rows), np.inf)
    for times in (view.column("valid_from", rows), view.column("said_at", rows)) if periods else ():
        for period in periods:
            outside = np.maximum(period.start.timestamp() - times, times - period.end.timestamp() + 1)
            seconds = np.minimum(seconds, outside)
    return np.asarray(seconds.clip(0) / DAY)


def _by_agent(view: View, rows: Rows) -> Mask:
    return np.asarray(view.column("flags", rows) & PassageFlag.MACHINE.value > 0)


class Candidates:
    def __init__(self, question: ParsedQuery, view: View, rows: Rows) -> None:
        self.question, self.view, self.rows = question, view, rows
        before, after = view.beside(rows, "before"), view.beside(rows, "after")
        around = np.stack([view.beside(before, "before"), before, rows, after, view.beside(after, "after")], axis=1)
        self.present: Mask = around != NONE
        # A passage stands in for the neighbours that it lacks, so that a lone fact competes fairly with a turn.
        self.around: Rows = np.where(self.present, around, rows[:, None])

    @cached_property
    def vectors(self) -> Scores:
        return self.view.vectors(self.rows)

    @cached_property
    def cosines(self) -> Scores:
        return self.question.retrieval.cosines_of(self.around)

    @cached_property
    def counts(self) -> Scores:
        """By candidate, neighbour and term."""
        return self.question.bm25.counts(self.around)

    @cached_property
    def lengths(self) -> Scores:
        return self.view.column("length", self.around)

    @cached_property
    def keyword_scores(self) -> Scores:
        return self.question.bm25.score(self.counts, self.lengths)

    @cached_property
    def coverage(self) -> Scores:
        """The share of the whole query that each holds, counting the terms that the view has never seen."""
        bm25 = self.question.bm25
        return bm25.coverage(self.counts[:, OWN]) * bm25.known_share

    @cached_property
    def _flags(self) -> Rows:
        return self.view.column("flags", self.around)

    def has(self, flag: PassageFlag, where: int = OWN) -> Mask:
        return np.asarray((self._flags[:, where] & flag.value > 0) & self.present[:, where])

    def column(self, name: str) -> Rows:
        return self.view.column(name, self.rows)

    @cached_property
    def spoken(self) -> Mask:
        return self.has(PassageFlag.SPOKEN)

    def in_voice(self, voices: list[int]) -> Mask:
        return np.asarray((self.column("voice")[:, None] == voices).any(axis=1))

    @cached_property
    def threads(self) -> Rows:
        """Numbered from 0, with a number of its own for each passage that is in no thread."""
        threads = self.column("thread")
        return np.unique(np.where(threads == NONE, -2 - self.rows, threads), return_inverse=True)[1]

    @cached_property
    def days_from_period(self) -> Scores:
        return days_from(self.question.periods, self.view, self.rows)


Feature = Callable[[Candidates], NDArray[Any]]


def _best_of_thread(c: Candidates) -> Scores:
    highest = np.full(len(c.rows), -1, np.float32)
    np.maximum.at(highest, c.threads, c.cosines[:, OWN])
    return highest.take(c.threads)


def _distinctive_meaning(c: Candidates) -> Scores:
    """The cosine after taking away half of what the candidates have in common, or less if they are few."""
    return centred_cosines(c.vectors, c.question.vector, c.vectors.sum(axis=0) / (2 * len(c.rows) + 20))


def centred_cosines(vectors: Scores, query: Scores, centre: Scores) -> Scores:
    """Between unit vectors and a query, as seen from the centre."""
    query = query - centre
    lengths = np.sqrt((1 - 2 * (vectors @ centre) + centre @ centre) * (query @ query))
    return np.asarray((vectors @ query - centre @ query) / lengths)


def _share_of_thread(c: Candidates) -> Scores:
    """How much of a first guess at the answer falls in the candidate's thread."""
    odds = np.exp(8 * c.cosines[:, OWN] + 4 * c.keyword_scores[:, OWN] - 2 * c.has(PassageFlag.MACHINE))
    return np.asarray(np.log(0.01 + np.bincount(c.threads, odds) / odds.sum())[c.threads])


def _place(scores: Scores) -> Scores:
    """Falls quickly over the first few places, and slowly after."""
    ahead = len(scores) - np.sort(scores).searchsorted(scores, "left")
    return np.asarray(-np.log(1.0 + ahead))


def _not_by(c: Candidates, speakers: list[int]) -> NDArray[Any]:
    return np.asarray(c.spoken & ~c.in_voice(speakers) & bool(speakers))


def _fact_omits_name(c: Candidates) -> Scores:
    """The named one's own "I" is as good as their name, and any other fact of theirs half as good."""
    theirs = c.in_voice(c.question.speakers) * np.where(c.has(PassageFlag.SAYS_I), 1, 0.5)
    return np.asarray((1 - np.maximum(c.question.bm25.names(c.rows), theirs)) * ~c.spoken * bool(c.question.speakers))


# How well the text matches. Each is standardised within the query, and its weight cannot be negative.
GRADED: dict[str, Feature] = {
    "meaning": _distinctive_meaning,
    "meaning_after": lambda c: c.cosines[:, AFTER],
    "meaning_two_before": lambda c: c.cosines[:, TWO_BEFORE],
    "meaning_of_its_question": lambda c: (
        (c.cosines[:, BEFORE] - c.cosines[:, OWN]).clip(0) * c.has(PassageFlag.ASKS, BEFORE)
    ),
    "meaning_of_session": _best_of_thread,
    "keywords": lambda c: c.keyword_scores[:, OWN],
    "keywords_with_before": lambda c: c.question.bm25.coverage(c.counts[:, : OWN + 1].sum(axis=1)),
    "keywords_around": lambda c: saturated((c.counts * c.present[..., None]).sum(axis=1), 1) @ c.question.bm25.weights,
    "keywords_of_its_question": lambda c: c.keyword_scores[:, BEFORE] * c.has(PassageFlag.ASKS, BEFORE),
}

# Who said it, when and how. Style tells a telling turn from small talk, but says nothing of a fact, which someone
# chose to store.
PLAIN: dict[str, Feature] = {
    "place_by_meaning": lambda c: _place(c.cosines[:, OWN]),
    "place_by_keywords": lambda c: _place(c.keyword_scores[:, OWN]),
    "share_of_session": _share_of_thread,
    "other_speaker": lambda c: _not_by(c, c.question.speakers),
    "not_first_named": lambda c: _not_by(c, c.question.first_speakers),
    "fact_omits_name": _fact_omits_name,
    "agent_said": lambda c: c.has(PassageFlag.MACHINE) & c.question.asks,
    "agent_said_but_asker_meant": lambda c: c.has(PassageFlag.MACHINE) & c.question.about_asker,
    "agent_said_and_meant": lambda c: c.has(PassageFlag.MACHINE) & c.question.about_agent,
    "date_within": lambda c: c.days_from_period == 0,
    "date_near": lambda c: np.exp(-c.days_from_period / 7),
    "tells_when": lambda c: c.has(PassageFlag.TIMED) & c.question.asks_when,
    "tells_quantity": lambda c: c.has(PassageFlag.NUMBER) & c.question.asks_quantity,
    "turn": lambda c: c.spoken,
    "turn_length": lambda c: c.spoken * np.log1p(c.lengths[:, OWN].clip(max=25)),
    "turn_answers": lambda c: c.has(PassageFlag.ASKS, BEFORE),
    "turn_in_first_person": lambda c: c.spoken & c.has(PassageFlag.FIRST_PERSON),
    "turn_in_past": lambda c: c.spoken & c.has(PassageFlag.PAST),
    "turn_has_names": lambda c: c.spoken & c.has(PassageFlag.NAMES),
    "turn_has_time": lambda c: c.spoken & c.has(PassageFlag.TIMED),
    "turn_opens_session": lambda c: c.spoken & ~c.present[:, TWO_BEFORE],
}
FEATURES = GRADED | PLAIN


def measure(candidates: Candidates) -> Scores:
    """By signal and candidate, each as its distance from the candidates' mean."""
    values = np.array([signal(candidates) for signal in FEATURES.values()], np.float32)
    values -= values.mean(axis=1, keepdims=True)
    values[: len(GRADED)] = standardised(values[: len(GRADED)], LEAST_SPREAD)
    return values


def standardised(signals: Scores, least_spread: float) -> Scores:
    """Each row as z-scores."""
    centred = signals - signals.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.vecdot(centred, centred) / signals.shape[1])
    return np.asarray(centred / (spreads[:, None] + least_spread))
