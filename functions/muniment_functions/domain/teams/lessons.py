"""Shares a member's lessons with a group, by adding the group to their audience. The turns behind them stay private.

A lesson is shared only if it is in the agent's words, repeats none of the prompts, and says nothing of the person.
"""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from muniment_core.identity import Principal
from muniment_core.index import Filter, View
from muniment_core.index.index import PassageFlag, best
from muniment_core.models import Nli
from muniment_core.pacing import paced
from muniment_core.records import Memory, derived_id
from muniment_functions.domain.teams.personal import addressing_terms, tells_of_the_user, the_user
from muniment_functions.domain.work.lessons import form_of, is_typed
from muniment_functions.language.excerpts import sentences_of
from muniment_functions.language.prompts import specific_terms
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.permissions import Permission

SHINGLE, SHORTEST_PROMPT = 7, 4  # a run of this many words is a quotation, and so is the whole of a short prompt
PROMPTS_RETOLD, SESSIONS_OF_A_TERM, USES_READ = 200, 2, 40
PERSONAL_SHARE = 0.6  # of a personal fact's terms
_RETELLING = re.compile(r"""\b(?:user|messages?|request|asked)|^\W*\d*\W*["“]""", re.IGNORECASE | re.MULTILINE)
_WORD = re.compile(r"[^\W_]+(?:[./_'’-][^\W_]+)*")


def sharing_id(owner: str, project: str | None) -> str:
    return derived_id("sharing", owner, project)


def sharing_group(context: Context, project: str | None) -> str | None:
    """The group that gets the caller's lessons from a project: while they consent, and may write there."""
    sharing = context.directory.sharings.get(sharing_id(context.caller.owner, project))
    if sharing and context.caller.owner in sharers(context, project, sharing.group_id):
        return sharing.group_id
    return None


def sharers(context: Context, project: str | None, group_id: str) -> set[str]:
    directory = context.directory
    if not any((each.project, each.group_id) == (project, group_id) for each in directory.bindings.values()):
        return set()

    def writes_there(principal: Principal) -> bool:
        return Permission.WRITE.held_by(principal.roles.get(group_id))

    members = {principal.owner for principal in directory.active() if writes_there(principal)}
    consents = (each for each in directory.sharings.values() if (each.project, each.group_id) == (project, group_id))
    return members & {each.owner for each in consents}


def own_in(context: Context, project: str | None, kinds: Sequence[str], *, history: bool = False) -> View:
    caller = context.caller
    private = Filter(spaces=[caller.private_space], user_ids=[caller.owner], superseded=history, archived=history)
    return context.view.where(replace(private, projects=[project], kinds=kinds))


async def shareable(context: Context, lessons: Sequence[Memory], new_turns: Sequence[Memory] = ()) -> list[Memory]:
    """Those of the caller's lessons that others may read. `new_turns` are not stored yet."""
    caller, by_session = context.caller, dict[str, list[Memory]]()
    is_within_vocabulary = _vocabulary_test(context)
    async for lesson in paced(lessons):
        is_own = (lesson.space, lesson.user_id) == (caller.private_space, caller.owner)
        if is_own and not is_typed(lesson) and not _retells_a_prompt(lesson) and is_within_vocabulary(lesson):
            by_session.setdefault(lesson.session_id or "", []).append(lesson)
    if not by_session:
        return []
    facts = own_in(context, None, ["fact", "rule"], history=True)
    personal = [set(specific_terms(fact.content)) async for fact in paced(facts.newest_first())]
    found: list[Memory] = []
    for session, theirs in by_session.items():
        said = context.view.where(Filter(sessions=[(caller.owner, session)], kinds=["turn"], archived=True))
        turns = [*new_turns, *[turn async for turn in paced(said.newest_first())]]
        if summaries := [lesson for lesson in theirs if form_of(lesson) == "summary"]:
            turns += _prompts_before(context, min(summaries, key=lambda lesson: lesson.said_at))
        prompts = [turn.content for turn in turns if is_typed(turn)]
        found += await asyncio.to_thread(_discreet, theirs, prompts, personal, context.models.nli)
    return found


def _vocabulary_test(context: Context) -> Callable[[Memory], bool]:
    """An agent's "you" is mostly about the work, and then it keeps to words that the team's agents use without one."""
    owner, spaces = context.caller.owner, context.caller.reach.spaces

    @cache
    def lessons_in(project: str | None) -> View:
        return context.view.where(Filter(spaces=spaces, projects=[project], kinds=["lesson"]))

    @cache
    def is_of_the_work(term: str, project: str | None) -> bool:
        known = lessons_in(project)
        rows = known.occurrences(term)
        sessions = set()
        for other in map(known.memory, rows[:: len(rows) // USES_READ + 1]):
            if not the_user(owner).search(other.content):
                sessions.add(other.session_id)
                if len(sessions) == SESSIONS_OF_A_TERM:
                    return True
        return False

    return lambda lesson: all(is_of_the_work(term, lesson.project) for term in addressing_terms(lesson.content, owner))


def _prompts_before(context: Context, summary: Memory) -> list[Memory]:
    """A compaction summary retells prompts, often those of an earlier session."""
    turns = own_in(context, summary.project, ["turn"], history=True).where(
        Filter(time_to=summary.said_at, superseded=True, archived=True)
    )
    rows = turns.first_rows()
    rows = rows[turns.column("flags", rows) & PassageFlag.MACHINE.value == 0]
    return [turns.memory(row) for row in rows[best(turns.column("said_at", rows), PROMPTS_RETOLD)]]


def _discreet(lessons: list[Memory], prompts: list[str], personal: list[set[str]], nli: Nli) -> list[Memory]:
    quotations: set[tuple[str, ...]] = set()
    for prompt in prompts:
        words = _words(prompt)
        quotations.update(_shingles(words, max(min(len(words), SHINGLE), SHORTEST_PROMPT)))
    sizes = set(map(len, quotations))

    def quotes(text: str) -> bool:
        words = _words(text)
        return any(shingle in quotations for size in sizes for shingle in _shingles(words, size))

    return [lesson for lesson in lessons if not quotes(lesson.content) and not _is_personal(lesson, personal, nli)]


def _retells_a_prompt(lesson: Memory) -> bool:
    return form_of(lesson) == "summary" and bool(_RETELLING.search(lesson.content))


def _is_personal(lesson: Memory, personal: list[set[str]], nli: Nli) -> bool:
    sentences = sentences_of(lesson.content)
    for sentence in sentences if personal else ():
        own = set(specific_terms(sentence))
        if any(len(own & fact) >= max(PERSONAL_SHARE * len(fact), 2) for fact in personal):
            return True
    return any(tells_of_the_user(sentence, lesson.owner, nli) for sentence in sentences)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _shingles(words: list[str], size: int) -> Iterator[tuple[str, ...]]:
    return (tuple(words[start : start + size]) for start in range(len(words) - size + 1))
