"""search_memory and search_by_concept."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

from msgspec import Meta

from muniment_core.errors import Invalid
from muniment_core.index import View
from muniment_core.text.dates import parse_time, session_offset
from muniment_core.vocabulary import Label, MemoryType, Tags
from muniment_functions.domain.rows import Results, Row, row_for, within_budget
from muniment_functions.domain.scope import UserScope, Window, bounds, scoped, session_at
from muniment_functions.domain.search.links import all_links
from muniment_functions.domain.search.merged import search
from muniment_functions.domain.search.rank import ModeName, RankOptions
from muniment_functions.domain.search.results import distinct_rows, ranked_rows
from muniment_functions.domain.work.blame import blame
from muniment_functions.runtime.arguments import Query
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import operation
from muniment_functions.runtime.permissions import Permission

FLASHBACKS = 3
SEARCHED = ("fact", "turn", "section", "rule", "lesson", "episode")
Limit = Annotated[int, Meta(ge=1, le=200)]


class Search(Window, frozen=True):
    query: Query
    file: Annotated[Label, Meta(description="only about this path")] | None = None
    commits: Annotated[Tags, Meta(description="file's git log --format='%h %aI %s'")] = ()
    limit: Limit = 10
    offset: Annotated[int, Meta(ge=0, le=800)] = 0
    mode: ModeName = "contextual"
    graph_depth: Annotated[int, Meta(ge=0, le=4)] | None = None
    max_tokens: Annotated[int, Meta(ge=10)] | None = None
    explain: bool = False


@operation(needs=Permission.READ, effect="reads", core=True)
async def search_memory(context: Context, request: Search) -> Results:
    """Find what is known about something, most relevant first. Empty if nothing fits. Times are ISO dates.

    Modes: `recent` favours what was said lately; `deep` and `full` add the cross-encoder and a second hop.
    `time_from` and `time_to` are inclusive and strict, on event time, and up to 3 linked memories from outside them
    follow as flashbacks. `as_of` shows what was valid then. `session_offset` counts back from `session_id`; without
    one, -1 is the newest stored session. `max_tokens` bounds the whole reply, at 4 characters a token,
    and `offset` skips the rows that you already have. A question about recent work, such as "where did we leave
    off?", gets episodes. With `file` and `commits` the rows are what explain_file finds, whatever the query: each
    episode and then its reasons, with the commit as `parent` and how it was matched as `origin`.
    With `properties`, a memory must have each of those values, alone or in a list.
    """
    start, end = bounds(request, context.now)
    when: dict[str, Any] = {"time_from": start, "time_to": end}
    if request.as_of:
        when["as_of"] = parse_time(request.as_of, end=True)
    if request.session_offset is not None:
        when["sessions"] = session_at(context, scoped(context, request), request.session_offset, request.session_id)
    if request.file:
        when["files"] = [request.file]
    pool = scoped(context, request, superseded=True, **when)
    # A superseded fact is ranked either way, so that its successor can come in its place.
    with_history = bool(start or end or request.as_of or request.include_superseded)
    wanted = scoped(context, request, superseded=with_history, kinds=SEARCHED, **when)
    if request.commits:
        rows = await _behind_commits(context, request, scoped(context, request, kinds=None, **when | {"files": None}))
        return within_budget(rows[request.offset : request.offset + request.limit], request.max_tokens)
    narrowed = any(value is not None for name, value in when.items() if name != "as_of") or bool(request.properties)
    session = _session_meant(context, request)
    asker = request.user_id or context.caller.owner
    options = RankOptions(
        request.mode, request.limit, request.graph_depth, request.explain, narrowed, session, asker, context.branch
    )
    hits = await search(context, request, request.query, pool, wanted, options)
    rows = list(islice(distinct_rows(context.view, wanted, hits), request.offset, request.offset + request.limit))
    if start or end:
        anytime = scoped(context, request, **when | {"time_from": None, "time_to": None})
        rows += islice(_flashbacks(context.view, anytime, wanted, list(rows)), FLASHBACKS)
    return within_budget(rows, request.max_tokens)


async def _behind_commits(context: Context, request: Search, view: View) -> list[Row]:
    if not request.file:
        raise Invalid("`commits` goes with `file`. Give the path that they changed.")
    rows = []
    for trace, commit, match in await blame(view, [request.file], request.commits):
        for memory in filter(None, (trace.summary, *trace.reasons([request.file]))):
            row = row_for(context.view, memory)
            row.metadata.origin, row.metadata.parent = match, commit.id if commit else None
            rows.append(row)
    return rows


def _session_meant(context: Context, request: Search) -> tuple[str, str] | None:
    """The session that words such as "last session" point to."""
    if request.session_offset is None and (offset := session_offset(request.query)):
        return next(iter(session_at(context, scoped(context, request), offset, request.session_id)), None)
    return None


def _flashbacks(whole: View, anytime: View, window: View, rows: list[Row]) -> Iterator[Row]:
    """What the results are linked to outside the window: by a stored edge first, then by a shared name."""
    linked = [(row, link) for row in rows for memory in anytime.each([row.id]) for link in all_links(anytime, memory)]
    seen = set()
    for parent, link in sorted(linked, key=lambda pair: pair[1].entity is not None):
        if link.other.id not in seen and window.row_of(link.other.id) is None:
            seen.add(link.other.id)
            row = row_for(whole, link.other, score=round((parent.score or 0) * link.strength / 2, 3))
            row.metadata.flashback = True
            row.metadata.origin, row.metadata.edge, row.metadata.parent = "graph", link.type, parent.id
            yield row


class ConceptSearch(UserScope, frozen=True):
    query: Query
    concept_type: MemoryType | None = None
    tags: Tags | Label = ()
    mode: ModeName = "contextual"
    limit: Limit = 10


@operation(needs=Permission.READ, effect="reads", tool=True)
async def search_by_concept(context: Context, request: ConceptSearch) -> Results:
    """Search among memories of one type, or with any of some tags.

    `tags` is a list, or one string with commas. With a type or tags, the best of them come back however weak the match.
    """
    tags = [tag.strip() for tag in request.tags.split(",")] if isinstance(request.tags, str) else request.tags
    concept: dict[str, Any] = {"memory_types": request.concept_type and [request.concept_type], "tags": tags or None}
    pool = scoped(context, request, superseded=True, **concept)
    options = RankOptions(request.mode, request.limit, narrowed=any(concept.values()), asker=context.caller.owner)
    return Results(await ranked_rows(context, request.query, pool, scoped(context, request, **concept), options))
