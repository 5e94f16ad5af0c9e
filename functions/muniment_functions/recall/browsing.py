"""Memories as a person looks through them: every filter is strict, and holds with or without a query."""

from collections import Counter
from itertools import combinations, islice
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from muniment_core.index import Filter, View
from muniment_core.index.index import Rows
from muniment_core.pacing import paced
from muniment_core.records import Memory
from muniment_core.text.dates import parse_time
from muniment_core.vocabulary import Kind, Label
from muniment_functions.domain.rows import Row, row_for
from muniment_functions.domain.scope import Scope, period, project_named, scoped
from muniment_functions.domain.search.merged import search
from muniment_functions.domain.search.rank import ModeName, RankOptions
from muniment_functions.domain.search.results import distinct_rows
from muniment_functions.recall.search import SEARCHED
from muniment_functions.runtime.arguments import Query, Time
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, operation
from muniment_functions.runtime.permissions import Permission

RANKED = 100  # the same for every page, or the pages would not join up
STUDIED, LINKS_EACH = 2000, 2
FACET_VALUES = 200
EntityType = Literal["name", "file", "person"]


class Selection(Scope, frozen=True, kw_only=True):
    kinds: Annotated[tuple[Kind, ...], Meta(max_length=8)] = ()
    branch: Label | None = None
    file: Label | None = None
    about: Annotated[Label, Meta(description="a name, a file or a person")] | None = None
    time_from: Time | None = None
    time_to: Time | None = None
    as_of: Time | None = None
    archived: Literal["without", "with", "only"] = "without"
    include_projectless: bool = False


def _selected(context: Context, request: Selection, **changes: Any) -> View:
    project = project_named(context, request.project)
    start, end = period(request.time_from, request.time_to)
    projects = [project, None] if request.include_projectless else [project]
    wanted = {
        "projects": projects if project else None,
        "kinds": request.kinds or SEARCHED,
        "branches": [request.branch] if request.branch else None,
        "files": [request.file] if request.file else None,
        "about": request.about,
        "time_from": start,
        "time_to": end,
        "as_of": parse_time(request.as_of, end=True) if request.as_of else None,
        "archived": request.archived == "with",
        "only_archived": request.archived == "only",
    }
    return scoped(context, request, **wanted | changes)


class Browsing(Selection, frozen=True, kw_only=True):
    query: Query | None = None
    mode: ModeName = "contextual"
    limit: Annotated[int, Meta(ge=1, le=200)] = 25
    offset: Annotated[int, Meta(ge=0, le=10**9)] = 0


class Browsed(Reply):
    memories: list[Row]
    more: bool
    total: int | None  # only without a query


@operation(needs=Permission.READ, effect="reads")
async def browse_memories(context: Context, request: Browsing) -> Browsed:
    """Page through memories: the best for a query, with their signals, or without one the latest by event time.

    Unlike search_memory it can reach what is archived, and `project` leaves out what has no project, unless you set
    `include_projectless`.
    """
    view, end = _selected(context, request), request.offset + request.limit
    if not request.query:
        page = [_row(context, view.memory(row)) for row in _latest(view, end)[request.offset :]]
        return Browsed(page, view.count() > end, view.count())
    # Lessons have a ranking of their own, and an episode only repeats its turns.
    kinds = set(request.kinds or ("fact", "turn", "section", "rule")) - {"lesson"}
    pool = _selected(context, request, kinds=kinds, superseded=True)
    options = RankOptions(request.mode, RANKED, explain=True, asker=request.user_id or context.caller.owner)
    hits = await search(context, request, request.query, pool, view, options)
    rows = list(islice(distinct_rows(context.view, view, hits), end + 1))
    return Browsed(rows[request.offset : end], len(rows) > end, None)


def _row(context: Context, memory: Memory) -> Row:
    row = row_for(context.view, memory)
    row.metadata.merged_branch = memory.branch if memory.merged else None
    return row


def _latest(view: View, count: int) -> Rows:
    """By event time, and then by storage order. A partial sort, as a whole one would hold up other requests."""
    rows = view.first_rows()
    times = view.column("valid_from", rows)
    if count < len(rows):
        is_late = times >= np.partition(times, -count)[-count]
        rows, times = rows[is_late], times[is_late]
    return rows[np.argsort(times, kind="stable")[::-1][:count]]


class Facets(Reply):
    projects: dict[str, int]
    branches: dict[str, int]
    users: dict[str, int]


@operation(needs=Permission.READ, effect="reads")
async def list_facets(context: Context, request: Selection) -> Facets:
    """Count the chosen memories of each project, unmerged branch and user: the 200 of each that have most."""
    view = _selected(context, request)
    return Facets(_commonest(view, "project"), _commonest(view, "branch"), _commonest(view, "user_id"))


def _commonest(view: View, column: str) -> dict[str, int]:
    return dict(sorted(Counter(view.counts(column)).most_common(FACET_VALUES)))


class EntitiesWanted(Selection, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=200, description="of each type")] = 20


class Entity(Reply):
    name: str
    type: EntityType
    memories: int


class CoMention(Reply):
    a: int  # places in `entities`
    b: int
    memories: int


class Entities(Reply):
    entities: list[Entity]
    links: list[CoMention]
    studied: int
    total: int


@operation(needs=Permission.READ, effect="reads")
async def list_entities(context: Context, request: EntitiesWanted) -> Entities:
    """List the names, files and people that the chosen memories are most often about, and which come up together.

    It studies the latest 2,000 of those memories. `links` holds each entity's two strongest, by Jaccard index.
    """
    view = _selected(context, request)
    memories = [view.memory(row) for row in _latest(view, STUDIED)]
    people = set(context.view.where(Filter()).counts("user_id"))
    mentions = [_mentions(memory, people) async for memory in paced(memories)]
    counts = Counter(mention for each in mentions for mention in each).most_common()
    leaders = (
        islice((each for each in counts if each[0][0] == kind), request.limit) for kind in ("name", "file", "person")
    )
    chosen = dict(each for alike in leaders for each in alike)
    places = {mention: place for place, mention in enumerate(chosen)}
    pairs: Counter[tuple[int, int]] = Counter()
    async for each in paced(mentions):
        pairs.update(combinations(sorted(places[mention] for mention in each if mention in places), 2))
    return Entities(
        [Entity(name, kind, count) for (kind, name), count in chosen.items()],
        _strongest(pairs, [*chosen.values()]),
        len(memories),
        view.count(),
    )


def _strongest(pairs: Counter[tuple[int, int]], sizes: list[int]) -> list[CoMention]:
    """By plain counts, every link would lead to whoever wrote the most."""

    def jaccard(pair: tuple[int, int]) -> float:
        return pairs[pair] / (sizes[pair[0]] + sizes[pair[1]] - pairs[pair])

    links, met = [], Counter[int]()
    for pair in sorted(pairs, key=jaccard, reverse=True):
        if min(met[end] for end in pair) < LINKS_EACH:
            links.append(CoMention(*pair, pairs[pair]))
            met.update(pair)
    return links


def _mentions(memory: Memory, people: set[str]) -> list[tuple[EntityType, str]]:
    found: list[tuple[EntityType, str]] = [("person", memory.user_id)]
    found += [("file", file) for file in memory.files]
    for name in memory.entities:
        if name.casefold() in people:
            found.append(("person", name.casefold()))
        elif not any(f"/{file}".endswith(f"/{name}") for file in memory.files):
            found.append(("name", name))
    return list(dict.fromkeys(found))
