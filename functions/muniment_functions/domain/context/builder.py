"""Finds the lines for each moment at which an agent is given context: the start, a prompt, and a file."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from muniment_core.index import Filter, View
from muniment_core.index.index import best
from muniment_core.records import Memory
from muniment_core.text.analysis import MACHINE_SPEAKERS, is_first_person, terms
from muniment_functions.domain.context import packing
from muniment_functions.domain.context.lines import EPISODES, INSTRUCTIONS, MEMORIES, RULES, Line, Reader, line_for
from muniment_functions.domain.rows import Row, rivals, row_for
from muniment_functions.domain.rules import applies_to, binding_rules
from muniment_functions.domain.scope import UserScope, own_episodes, project_named, scoped
from muniment_functions.domain.search.query import ParsedQuery, parse_query
from muniment_functions.domain.search.rank import Hit, RankOptions, rank
from muniment_functions.domain.search.results import distinct_rows, only_asks
from muniment_functions.domain.search.retrieval import QueryText, retrieve
from muniment_functions.domain.work.ranking import LessonRetrieval, Ranked, most_important, rank_lessons
from muniment_functions.domain.work.recent import left_off, recap
from muniment_functions.language.excerpts import sentences_of
from muniment_functions.language.prompts import may_need_code, names_a_part_of_code, specific_terms, subject_terms
from muniment_functions.language.reports import is_filler
from muniment_functions.runtime.context import Context

# A prompt has no use for the tail of a ranking: a memory must score this share of the best one's.
NEARLY_AS_GOOD = 0.5
BESIDE_LESSONS = 0.3  # the least score of a memory that would take the place of a lesson
SPARE_ROWS = 14  # some of those found are rules, questions or repeats
LESSONS_WEIGHED, LESSONS_FALL_SHORT = 20, 4.0  # the best few, down to this far below the best, in log odds
A_SHARED_TERM = 0.12  # what one is worth, in cosine, in judging whether a rule bears on a prompt
NEWCOMERS_LESSONS = 4  # without a prompt most are beside the point, so a few
MOST_VERSIONS = 3  # of a statement, on one line
ECHO = 0.6  # a lesson with this share of a statement's terms says it again


class ContextBuilder:
    """`known` are the ids of what the agent has been given, and `loaded` the tags of the files that it has read."""

    def __init__(
        self, context: Context, scope: UserScope, session_id: str | None, known: Iterable[str], loaded: Collection[str]
    ) -> None:
        self._context, self._scope, self.known = context, scope, set(known)
        self._own_session = [(context.caller.owner, session_id)] if session_id else []
        self.reader = Reader(scope.user_id or context.caller.owner, context.branch)
        self._loaded = scoped(context, scope, tags=loaded, kinds=["fact", "rule"]) if loaded else None
        self._ever_stated = context.view.where(Filter(kinds=["fact", "rule"], superseded=True, archived=True))

    @cached_property
    def _rules(self) -> list[Memory]:
        """Read when first needed, as one can be erased or withdrawn while a search runs."""
        return binding_rules(self._context, self._scope)

    def view(self, **narrower: Any) -> View:
        return scoped(self._context, self._scope, not_sessions=self._own_session, **narrower)

    def standing_rules(self) -> list[Line]:
        return self._rule_lines(rule for rule in self._rules if not rule.globs)

    def rules_for_file(self, paths: Sequence[str]) -> list[Line]:
        return self._rule_lines(rule for rule in self._rules if applies_to(rule, paths))

    def rules_for_prompt(self, prompt: QueryText) -> list[Line]:
        """The rules not yet given, the most relevant first. After the start, only relevant or newly stated ones."""
        given = [rule.recorded_at for rule in self._rules if rule.id in self.known]
        left = [rule for rule in self._rules if not (rule.globs or rule.id in self.known or self._was_heard(rule))]
        bearing = self._bearing(left, prompt)
        rest = [rule for rule in left if not given or (rule.recorded_at > max(given) and not rule.is_inferred)]
        return self._rule_lines(sorted([*bearing, *rest], key=lambda rule: rule.is_inferred))

    def opening(self, limit: int) -> list[Line]:
        """Where the work was left, and the most important facts."""
        context, scope = self._context, self._scope
        episodes = self.view(kinds=["episode"], projects=[project_named(context, scope.project)])
        recent = left_off(own_episodes(context, scope, episodes), context.branch)
        facts = scoped(context, scope, spaces=context.caller.reach.spaces, kinds=["fact"], tiers=["semantic"])
        facts = facts.where(Filter(branches=[None, context.branch]))
        rows = facts.first_rows()
        worth = facts.column("importance", rows) * facts.column("utility", rows)
        important = rows[best(worth, limit + SPARE_ROWS)].tolist()
        fact_lines = islice(self._lines(MEMORIES, self._rows(facts, important)), limit)
        return [
            *islice(self._lines(EPISODES, self._rows(episodes, recent)), limit),
            *(replace(line, gives_way=True) for line in fact_lines),
        ]

    def for_a_newcomer(self) -> Ranked | None:
        """The team's weightiest lessons, for someone who has done no work in this project yet."""
        context = self._context
        projects = [project_named(context, self._scope.project)]
        if not projects[0] or own_episodes(context, self._scope, self.view(kinds=None, projects=projects)).size():
            return None
        spaces = context.caller.reach.spaces - {context.caller.private_space}
        return most_important(self.view(kinds=["lesson"], projects=projects, spaces=spaces), NEWCOMERS_LESSONS)

    def recent_work(self, prompt: str, limit: int) -> list[Line]:
        """Nothing, unless the prompt asks about it. Then it is given even if the start had it."""
        context = self._context
        episodes = own_episodes(context, self._scope, self.view(kinds=["episode"]))
        recent = (recap(prompt, episodes, context.branch, context.models.embedder, context.now) or [])[:limit]
        self.known -= {episodes.memory(row).id for row in recent}
        return list(self._lines(EPISODES, self._rows(episodes, recent)))

    async def relevant(self, prompt: QueryText, limit: int) -> tuple[list[Line], Ranked | None]:
        """Facts, sections and the turns of chats, and the ranked lessons: all that a coding session gives a prompt."""
        if not prompt.subject:
            return [], None
        question = parse_query(prompt, self.view(work=False, kinds=["fact", "turn", "section"]), self._context.now)
        lessons = LessonRetrieval(prompt, self.view(kinds=["lesson"]))
        await retrieve(question.retrieval, lessons)
        least = BESIDE_LESSONS if len(lessons.rows) else 0
        return await self._stated(question, limit, least), rank_lessons(lessons)

    async def _stated(self, question: ParsedQuery, limit: int, least: float) -> list[Line]:
        context, among = self._context, self.view().size()
        options = RankOptions(limit=limit + SPARE_ROWS, asker=context.caller.owner, branch=context.branch, among=among)
        hits = await rank(question, context.models, context.now, options)
        found = islice(distinct_rows(context.view, question.retrieval.view, hits), options.limit)
        rows = [row for row in found if not _is_idle(row, question.text)]
        good = (row for row in rows if (row.score or 0) >= max(NEARLY_AS_GOOD * (rows[0].score or 0), least))
        return list(islice(self._lines(MEMORIES, good), limit))

    def ranked_lines(self, ranked: Ranked, prompt: str, beside: Sequence[Line]) -> list[packing.Choice]:
        view, wanted, found = self._context.view, self.view(kinds=None), []
        given = self.known.union(*(line.ids for line in beside))
        for row, odds in zip(ranked.rows[:LESSONS_WEIGHED].tolist(), ranked.odds.tolist(), strict=False):
            memory = view.memory(row)
            if odds < ranked.odds[0] - LESSONS_FALL_SHORT or memory.id in given or _is_in(memory.content, prompt):
                continue
            if memory.kind == "lesson" and self._echoes(memory, given):
                continue
            rows = (each for each in self._rows(wanted, [row]) if each.id not in given)
            if lines := list(self._lines(MEMORIES, rows)):
                found.append((lines, odds))
                given = given.union(*(line.ids for line in lines))
        return found

    def _rows(self, wanted: View, rows: Iterable[int]) -> Iterator[Row]:
        return distinct_rows(self._context.view, wanted, (Hit(row, 1) for row in rows))

    def _rule_lines(self, rules: Iterable[Memory]) -> list[Line]:
        rows = (row_for(self._context.view, rule) for rule in rules)
        return sorted(self._lines(None, rows), key=lambda line: line.heading == INSTRUCTIONS)

    def _lines(self, heading: str | None, rows: Iterable[Row]) -> Iterator[Line]:
        """One for each thing said. Without a heading they are rules."""
        view, seen = self._context.view, set[str]()
        speakers: dict[int, set[tuple[str, str | None]]] = {}  # by wording
        for row in rows:
            memory = self._context.memory(row.id)
            speaker = (memory.user_id, memory.speaker)
            said_by = speakers.setdefault(view.wording_of(memory, row.content), set())
            is_repeat = said_by and (speaker in said_by or not is_first_person(row.content))
            if row.id in seen or is_repeat or self._is_loaded(memory):
                continue
            versions = self._versions(memory) if row.metadata.disputed_by else [memory]
            versions = [each for each in versions if each.id not in seen or _said(each) > _said(memory)]
            seen.update(each.id for each in versions)
            said_by.add(speaker)
            shown = [(each, row if each.id == row.id else row_for(view, each)) for each in versions]
            line = line_for(heading or (INSTRUCTIONS if memory.is_inferred else RULES), shown, self.reader)
            if not self.known.issuperset(line.ids):
                yield line

    def _versions(self, memory: Memory) -> list[Memory]:
        """With what the same person said against it, in the order said. So an earlier statement never stands alone."""

        def against(one: Memory) -> list[Memory]:
            found = rivals(self._context.view, one)
            return sorted((each for each in found if (each.owner, each.user_id) == (one.owner, one.user_id)), key=_said)

        versions = [memory]
        while (later := against(versions[-1])[-1:]) and _said(later[0]) > _said(versions[-1]):
            versions += later
        if len(versions) == 1:
            ended_here = [each for each in against(memory) if against(each)[-1].id == memory.id]
            return [*ended_here[1 - MOST_VERSIONS :], memory]
        return [memory, *versions[1:][1 - MOST_VERSIONS :]]

    def _is_loaded(self, memory: Memory) -> bool:
        """The harness has read these words from a file of its own, and nobody has said otherwise since."""
        if not self._loaded or memory.tier != "semantic" or not self._loaded.size():
            return False
        is_there = self._loaded.row_of(memory.id) is not None or bool(self._loaded.worded_like([memory.content]))
        return is_there and not rivals(self._context.view, memory)

    def _was_heard(self, rule: Memory) -> bool:
        return rule.is_inferred and (rule.owner, rule.session_id) in self._own_session

    def _bearing(self, rules: Sequence[Memory], prompt: QueryText) -> list[Memory]:
        """Those on the prompt's topic, the closest first. A coding convention bears on writing code of any topic."""
        if not rules or not prompt.subject:
            return []
        view, words = self._context.view, set(prompt.subject)
        vectors = view.vectors(np.array([view.row_of(rule.id) for rule in rules]))
        shared = np.array([min(len(words.intersection(terms(rule.passage(0)))), 2) for rule in rules])
        scores = vectors @ prompt.vector() + A_SHARED_TERM * shared
        bears = scores >= self._context.models.embedder.record.related
        if may_need_code(prompt.text):
            bears |= np.array([names_a_part_of_code(rule.passage(0)) for rule in rules])
        return [rules[place] for place in np.argsort(-scores, kind="stable") if bears[place]]

    def _echoes(self, lesson: Memory, given: set[str]) -> bool:
        """It repeats a statement of its session that has since been changed, or that the agent has been given."""
        view, stated = self._context.view, self._ever_stated
        rows = stated.first_rows()
        rows = rows[stated.holds("session", (lesson.owner, lesson.session_id or ""), rows)]
        own = set(specific_terms(lesson.content)) if len(rows) else set()
        for statement in map(stated.memory, rows):
            words = set(specific_terms(statement.content))
            is_over = statement.superseded_by or statement.archived_at or rivals(view, statement)
            if is_over:
                needed = len(words) / 2
            elif statement.id in given:
                needed = ECHO * len(own)
            else:
                continue
            if needed and len(own & words) >= needed:
                return True
        return False


def _said(memory: Memory) -> tuple[datetime, int]:
    return memory.said_at, memory.serial


def _is_idle(row: Row, prompt: str) -> bool:
    """A lead-in, an acknowledgement, an earlier question, or this prompt again. An answer is a row of its own."""
    if row.metadata.tier != "episodic" or row.metadata.kind:
        return False
    if row.metadata.speaker in MACHINE_SPEAKERS and all(map(is_filler, sentences_of(row.content))):
        return True
    return only_asks(row.content) or _is_in(row.content, prompt) or not subject_terms(row.content)


def _is_in(text: str, prompt: str) -> bool:
    return text.casefold().strip(".!? ") in prompt.casefold()
