"""build_context: one block of text for a prompt."""

import asyncio
from typing import Annotated

from msgspec import Meta

from muniment_core.errors import Invalid
from muniment_core.vocabulary import Label, Tags
from muniment_functions.domain.context.builder import ContextBuilder
from muniment_functions.domain.context.lines import HANDOFFS, KEYS, NOTICES, Line, block, quoted
from muniment_functions.domain.context.packing import packed
from muniment_functions.domain.notices import waiting
from muniment_functions.domain.rows import CHARACTERS_PER_TOKEN
from muniment_functions.domain.scope import UserScope
from muniment_functions.domain.search.retrieval import QueryText
from muniment_functions.domain.teams.proposals import offers
from muniment_functions.domain.thinking.handoffs import open_handoffs
from muniment_functions.domain.thinking.notes import keys_of
from muniment_functions.domain.work.files import lessons_of_file
from muniment_functions.domain.work.ranking import Ranked
from muniment_functions.language.lasting import is_unsure
from muniment_functions.language.tracebacks import condensed
from muniment_functions.runtime.arguments import Ids, Query
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, operation
from muniment_functions.runtime.permissions import Permission


class BriefingRequest(UserScope, frozen=True):
    query: Query | None = None
    files: Annotated[Tags, Meta(description="instead of query: a file's paths, old and new")] = ()
    rules_only: bool = False
    max_tokens: Annotated[int, Meta(ge=20, le=200_000)] = 1000
    limit: Annotated[int, Meta(ge=0, le=200)] = 10
    session_id: Label | None = None
    exclude: Ids = ()
    exclude_tags: Tags = ()


class Briefing(Reply, omit_defaults=True):
    text: str
    memory_ids: list[str]
    omitted: int
    may_last: bool = False


@operation(needs=Permission.READ, effect="reads", core=True)
async def build_context(context: Context, request: BriefingRequest) -> Briefing:
    """Get the rules, open handoffs and most useful memories for a task.

    Without a query the memories are where the work was left, and the most important facts. With `files` there is only
    what applies to that file. `text` is empty when nothing fits. `limit` counts memories.

    `exclude` takes the `memory_ids` of earlier replies: after that, a rule that did not fit comes only with a query
    that it bears on. `exclude_tags` leaves out facts and rules with those tags. `session_id` leaves out what was said
    in that session. With it, `may_last` says that the query may hold a lasting instruction that capture would miss.
    """
    if sum(map(bool, (request.query, request.files, request.rules_only))) > 1:
        raise Invalid("Give only one of query, files and rules_only.")
    builder = ContextBuilder(context, request, request.session_id, request.exclude, request.exclude_tags)
    prompt = condensed(request.query or "")
    may_last = _may_last(context, request)
    lines, ranked = await _found(context, request, builder, prompt)
    lines = [line for line in lines if not builder.known.issuperset(line.ids)]
    others = builder.ranked_lines(ranked, prompt, lines) if ranked else []
    given = packed(lines, others, request.max_tokens * CHARACTERS_PER_TOKEN, request.limit)
    ids = [key for line in given for key in line.ids]
    return Briefing(block(given), ids, len(set(lines) - set(given)), bool(may_last and await may_last))


def _may_last(context: Context, request: BriefingRequest) -> "asyncio.Future[bool] | None":
    """The classifier reads on another core meanwhile."""
    if not (request.session_id and request.query):
        return None
    return asyncio.get_running_loop().run_in_executor(None, is_unsure, request.query, context.models.nli)


async def _found(
    context: Context, request: BriefingRequest, builder: ContextBuilder, prompt: str
) -> tuple[list[Line], Ranked | None]:
    """The lines to give in their order, and the lessons that compete for the rest of the budget."""
    if request.files:
        about = builder.view(kinds=["fact", "rule", "lesson"])
        return builder.rules_for_file(request.files), lessons_of_file(request.files, about, context.now)
    if request.rules_only:
        return builder.standing_rules(), None
    if not prompt:
        lines = [*builder.standing_rules(), *await _waiting(context, request), *builder.opening(request.limit)]
        return lines, builder.for_a_newcomer()
    query, notices = QueryText(prompt, context.models.embedder), await _waiting(context, request)
    recent = builder.recent_work(prompt, request.limit)
    lines, lessons = (recent, None) if recent else await builder.relevant(query, request.limit)
    return [*builder.rules_for_prompt(query), *notices, *lines], lessons


async def _waiting(context: Context, request: BriefingRequest) -> list[Line]:
    notices = await waiting(context, request.user_id)
    lines = [Line(NOTICES, (key,), f"- {quoted(text)}") for key, text in notices.items()]
    proposed = [] if request.query or request.user_id or not context.caller.groups else await offers(context)
    if proposed:
        text = f"- Proposed rules that wait for this user: {len(proposed)}. They can run `muniment-client review`."
        lines.append(Line(NOTICES, (proposed[-1].first.topic,), text))
    for kept in await keys_of(context, request.session_id) if request.session_id and not request.query else ():
        lines.append(Line(KEYS, (kept.id,), f"- {quoted(kept.name)}: {quoted(str(kept.value))}"))
    if request.user_id in (None, context.caller.owner):  # an application's end user has no part in its handoffs
        for handoff in await open_handoffs(context, request.project):
            text = f"- {quoted(handoff.summary)} (from {handoff.author}, {handoff.id})"
            lines.append(Line(HANDOFFS, (handoff.id,), text))
    return lines
