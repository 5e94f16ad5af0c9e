"""Ranked passages become the rows of a reply: one for each thing known, current, and without what was withdrawn."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice

import numpy as np

from muniment_core.index import View
from muniment_core.index.index import NONE
from muniment_core.records import Memory
from muniment_core.text.analysis import terms
from muniment_functions.domain.history import fact_id, latest
from muniment_functions.domain.rows import ROW_CHARACTERS, Row, outdated_fact, rivals, row_for
from muniment_functions.domain.search.query import parse_query
from muniment_functions.domain.search.rank import Hit, ModeName, RankOptions, rank
from muniment_functions.domain.search.retrieval import QueryText, retrieve
from muniment_functions.domain.subjects import speaker_mark, statement
from muniment_functions.language.excerpts import sentences_of
from muniment_functions.language.reports import LONGEST_FILLER, is_filler
from muniment_functions.runtime.context import Context

MOST_WORDS = 16
_QUESTION = re.compile(
    r"(?:wh(?:at|y|ere|en|ich|o|ose)|how|is|are|was|were|do|does|did|can|could|should|would|will|has|have)\b"
    r"(?:[^.!?\n]|\.\w)*\?",
    re.IGNORECASE,
)
_FIGURES = re.compile(r"\d+")

GAP = "[…]"
SAME_WORDS = 0.8


def only_asks(text: str) -> bool:
    return len(text.split(maxsplit=MOST_WORDS)) <= MOST_WORDS and bool(_QUESTION.fullmatch(text.strip()))


def answer_to(view: View, memory: Memory) -> list[Memory]:
    """The next turn, if this one only asks and someone else spoke next."""
    if memory.kind != "turn" or not only_asks(memory.content) or (row := view.row_of(memory.id)) is None:
        return []
    following = [view.memory(after) for after in view.beside(np.array([row]), "after") if after != NONE]
    return [turn for turn in following if turn.speaker != memory.speaker]


def without_withdrawn(text: str, memory: Memory, whole: View, wanted: View) -> str:
    """A row's text, with a gap for each sentence that holds a withdrawn memory's words. Empty if nothing else is left.

    A conversation's turn keeps what has since been corrected, as it is shown after the correction.
    """
    if memory.tier != "episodic":
        return text
    origins = memory.sources if memory.kind in ("lesson", "episode") else [memory.id]
    drawn = (each for key in origins for each in whole.ended_referrers(key) if key in each.sources)
    withdrawn = [
        set(terms(statement(each)))
        for each in drawn
        if each.kind in ("fact", "rule", "lesson")
        and wanted.row_of(each.id) is None
        and each.id != memory.id
        and (each.archived_at or (each.superseded_by and (memory.kind != "turn" or not memory.speaker)))
    ]
    if not withdrawn:
        return text
    for sentence in sentences_of(text):
        own = set(terms(sentence))
        if own and any(
            len(own & words) >= SAME_WORDS * min(len(words), max(len(own), 3)) for words in withdrawn if words
        ):
            text = text.replace(sentence, GAP)
    return text if terms(text) else ""


async def find(context: Context, text: str, view: View, limit: int, mode: ModeName = "contextual") -> list[Row]:
    """The view's best memories for a text, or none if nothing fits."""
    return await ranked_rows(
        context, text, view, view, RankOptions(mode, limit, asker=context.caller.owner, branch=context.branch)
    )


async def ranked_rows(
    context: Context, text: str, pool: View, wanted: View, options: RankOptions, offset: int = 0
) -> list[Row]:
    """`pool` is what is ranked, and `wanted` the part of it that may be shown."""
    question = parse_query(QueryText(text, context.models.embedder), pool, context.now)
    await retrieve(question.retrieval)
    hits = await rank(question, context.models, context.now, options)
    return list(islice(distinct_rows(context.view, wanted, hits), offset, offset + options.limit))


def distinct_rows(whole: View, wanted: View, hits: Iterable[Hit]) -> Iterator[Row]:
    """Authors who agree share a row, and so do a fact and the turn that it was drawn from, and words said again."""
    shown: set[str] = set()
    said: set[tuple[int, str, str]] = set()
    covered: set[str] = set()
    for hit in hits:
        matched = whole.memory(hit.row)
        for memory in _in_its_place(whole, wanted, matched):
            key = fact_id(memory)
            evidence = {source.id for source in whole.each(memory.sources) if _is_shown_whole_as_evidence(source)}
            if memory.kind == "episode":
                evidence = set()
            if key in shown or memory.id in covered or evidence & shown:
                continue
            shown.add(key)
            covered |= evidence
            row = _row(whole, memory, hit, memory.id == matched.id)
            row.content = without_withdrawn(row.content, memory, whole, wanted)
            words = (_gist(whole, memory, row.content), memory.user_id, speaker_mark(memory.speaker, memory.user_id))
            if row.content and (words not in said or memory.kind not in ("turn", "lesson")):
                said.add(words)
                yield row


def _gist(view: View, memory: Memory, text: str) -> int:
    """Reports such as "All 41 tests pass." are the same whatever their figures."""
    is_brief = memory.work and len(text) <= LONGEST_FILLER and _FIGURES.search(text)
    is_routine = is_brief and all(map(is_filler, sentences_of(text)))
    return view.wording_of(memory, _FIGURES.sub("0", text) if is_routine else text)


def _is_shown_whole_as_evidence(source: Memory) -> bool:
    """An excerpt of a long turn need not hold the fact, so there both stay."""
    return source.tier == "episodic" and len(source.content) <= ROW_CHARACTERS


def _in_its_place(whole: View, wanted: View, matched: Memory) -> list[Memory]:
    """What is out of date, a fact or the turn that it was drawn from, is led or replaced by what holds now.

    In an open dispute a pinned side leads, then the latest, and a turn that only asks is followed by its answer.
    """
    outdated = matched if matched.superseded_by else outdated_fact(whole, matched)
    if outdated:
        return wanted.each([latest(whole, outdated).id, matched.id])
    sides = [matched]
    for side in sides:
        sides += [
            rival for rival in rivals(whole, side) if _precedence(rival) > _precedence(side) and rival not in sides
        ]
    return wanted.each(
        memory.id for memory in (*sorted(sides, key=_precedence, reverse=True), *answer_to(whole, matched))
    )


def _precedence(memory: Memory) -> tuple[bool, datetime, int]:
    return memory.pinned, memory.said_at, memory.serial


def _row(whole: View, memory: Memory, hit: Hit, matched: bool) -> Row:
    row = row_for(whole, memory, whole.passage(hit.row) if matched else None, round(hit.score, 3))
    row.metadata.signals = hit.signals
    if hit.step:
        about = row.metadata
        about.origin, about.edge, about.parent = "graph", hit.step.edge, whole.memory(hit.step.source).id
    return row
