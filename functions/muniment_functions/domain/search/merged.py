"""One ranking of everything: recent episodes, then lessons and other memories, merged by score."""

import heapq
from collections.abc import Iterator
from itertools import chain

import numpy as np

from muniment_core.index import Filter, View
from muniment_functions.domain.scope import UserScope, own_episodes
from muniment_functions.domain.search.query import parse_query
from muniment_functions.domain.search.rank import HALVING, Hit, RankOptions, rank
from muniment_functions.domain.search.retrieval import QueryText, retrieve
from muniment_functions.domain.work.ranking import LessonRetrieval, rank_lessons
from muniment_functions.domain.work.recent import recap
from muniment_functions.language.tracebacks import condensed
from muniment_functions.runtime.context import Context


async def search(
    context: Context, scope: UserScope, text: str, pool: View, wanted: View, options: RankOptions
) -> Iterator[Hit]:
    """`pool` is what is ranked beside the lessons of `wanted`. Episodes lead if the query asks about recent work."""
    query = QueryText(condensed(text), context.models.embedder)
    question = parse_query(query, pool, context.now)
    of_lessons = LessonRetrieval(query, wanted.where(Filter(kinds=["lesson"], archived=True)))
    await retrieve(question.retrieval, of_lessons)
    lessons = rank_lessons(of_lessons, narrowed=options.narrowed)
    hits = await rank(question, context.models, context.now, options)
    if lessons and len(lessons.rows):
        scores = lessons.closeness * np.exp2((lessons.odds - lessons.odds[0]) / HALVING)
        kept = wanted.mask[lessons.rows]  # a row can leave the view while the cross-encoder runs
        best = map(Hit, lessons.rows[kept].tolist(), scores[kept].tolist())
        hits = heapq.merge(best, hits, key=lambda hit: -hit.score)
    recent = recap(query.text, own_episodes(context, scope, wanted), context.branch, query.embedder, context.now)
    return chain((Hit(row, 1.0) for row in recent or ()), hits)
