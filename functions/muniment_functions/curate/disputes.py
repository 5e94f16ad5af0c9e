"""Open disputes: listing them, and finding those that arrived without a decision, as imports do."""

from datetime import UTC, datetime
from itertools import islice
from typing import Annotated

import numpy as np
from msgspec import Meta

from muniment_core.changes import Batch
from muniment_core.errors import Invalid
from muniment_core.identity import group_of
from muniment_core.index import Filter, View
from muniment_core.pacing import paced
from muniment_core.records import Edge, Memory
from muniment_core.records.writes import Settlement
from muniment_core.vocabulary import Label
from muniment_functions.domain.disputes import contradictions, open_disputes
from muniment_functions.domain.history import copies, fact_id, holding, is_current
from muniment_functions.domain.notices import open_dispute
from muniment_functions.domain.paging import BAD_CURSOR, paginate
from muniment_functions.domain.rows import rivals
from muniment_functions.domain.scope import UserScope, project_named, scoped, space_named
from muniment_functions.domain.write.apply import question, shown
from muniment_functions.domain.write.candidates import candidates, is_comparable_fact, rivals_of
from muniment_functions.domain.write.decide import compare_each
from muniment_functions.language import Relation
from muniment_functions.runtime.arguments import Identifier
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

READ_AT_ONCE = 1000


class Dispute(Reply, omit_defaults=True):
    new_memory_id: str
    new_content: str
    new_author: str
    existing_memory_id: str
    existing_content: str
    existing_author: str
    suggested_question: str
    group_id: str | None = None
    project: str | None = None


class DisputePage(UserScope, frozen=True, kw_only=True):
    group_id: Identifier | None = None
    limit: Annotated[int, Meta(ge=1, le=1000)] = 20
    cursor: Label | None = None


class DisputeListing(DisputePage, frozen=True, kw_only=True):
    owner: Identifier | None = None
    project_only: bool = False


class Disputes(Reply, omit_defaults=True):
    conflicts: list[Dispute]
    total: int
    next_cursor: str | None = None


@operation(needs=Permission.READ, effect="reads", tool=True)
async def list_conflicts(context: Context, request: DisputeListing) -> Disputes:
    """List open disputes, newest first.

    Both sides are current. A dispute with a fact that several owners hold is listed once. With `owner`, only those in
    which that owner has a side. `project_only` leaves out those in which neither side has a project. Pass `next_cursor`
    as `cursor` for the next page.
    """
    view = _narrowed(context, request, "lesson")
    found = open_disputes(view, request.owner or context.caller.owner, only_theirs=bool(request.owner))[::-1]
    found = _belonging(context, request, found)
    rest = await _from_cursor(context, found, request.cursor) if request.cursor else found
    links, following = paginate(rest, request.limit)
    page = [_dispute(*view.each([link.source, link.target])) for link in links]
    return Disputes(page, len(found), following.id if following else None)


def _belonging(context: Context, request: DisputeListing, links: list[Edge]) -> list[Edge]:
    """A view also holds what has no project, and what a group's federation shares with it."""
    if request.group_id:
        space = space_named(context, request.group_id)
        links = [link for link in links if link.space == space or context.memory(link.target).space == space]
    if request.project_only and (project := project_named(context, request.project)):
        filed = context.view.where(Filter(projects=[project], superseded=True, archived=True))
        links = [link for link in links if _has_side(filed, link)]
    return links


def _has_side(view: View, link: Edge) -> bool:
    return any(view.row_of(end) is not None for end in (link.source, link.target))


async def _from_cursor(context: Context, found: list[Edge], cursor: str) -> list[Edge]:
    """The dispute that it names may have been settled since."""
    link = await context.get(Edge, cursor)
    if not link or None in map(context.view.row_of, (link.source, link.target)):
        raise Invalid(BAD_CURSOR)
    return found[found.index(link) :] if link in found else [e for e in found if e.recorded_at <= link.recorded_at]


def _narrowed(context: Context, request: DisputePage, *other_kinds: str, **wider: bool) -> View:
    spaces = [space_named(context, request.group_id)] if request.group_id else None
    return scoped(context, request, spaces=spaces, kinds=["fact", "rule", *other_kinds], **wider)


def _dispute(new: Memory, old: Memory) -> Dispute:
    where = group_of(old.home), old.project
    return Dispute(new.id, shown(new), new.author, old.id, shown(old), old.author, question(old, new), *where)


class SettledDispute(Reply):
    new_memory_id: str
    existing_memory_id: str
    resolution: str
    superseded: list[str]
    settled_at: datetime


class SettledDisputes(Reply):
    conflicts: list[SettledDispute]
    next_cursor: str | None


@operation(needs=Permission.READ, effect="reads")
async def list_settled_conflicts(context: Context, request: DisputeListing) -> SettledDisputes:
    """List the disputes that have been settled, the latest first. resolve_contradiction can reopen them."""
    view = _narrowed(context, request, "lesson", superseded=True, archived=True)
    theirs = view.where(Filter(owners=[request.owner], superseded=True, archived=True)) if request.owner else view
    # One answer settles the disputes between all copies of two facts at the same instant, and is listed once.
    answers: dict[datetime, SettledDispute] = {}
    before = _time_in(request.cursor) if request.cursor else None
    while len(answers) <= request.limit and (read := await context.latest(Settlement, before, READ_AT_ONCE)):
        read = [each for each in read if each.at > read[-1].at] or read  # the last instant may have been cut short
        closed = [link for link in view.edges_by_id(each.id for each in read) if link.resolution]
        links = {link.id: link for link in _belonging(context, request, closed) if _has_side(theirs, link)}
        answers |= {each.at: _settled(each, links[each.id]) for each in read if each.id in links}
        before = read[-1].at
    page, following = paginate(answers.values(), request.limit)
    return SettledDisputes(page, page[-1].settled_at.isoformat() if following else None)


def _time_in(cursor: str) -> datetime:
    try:
        return datetime.fromisoformat(cursor).astimezone(UTC)
    except (ValueError, OverflowError):
        raise Invalid(BAD_CURSOR) from None


def _settled(settlement: Settlement, link: Edge) -> SettledDispute:
    superseded = [end for end in (link.source, link.target) if end in settlement.ended]
    return SettledDispute(link.source, link.target, link.resolution or "", superseded, settlement.at)


class Scan(DisputePage, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=1000)] = 200
    dry_run: bool = False


class Scanned(Reply):
    scanned: int
    conflicts: list[Dispute]
    next_cursor: str | None
    agreeing: int


@operation(needs=Permission.WRITE, effect="adds")
async def scan_conflicts(context: Context, request: Scan) -> Scanned:
    """Look for disagreements among stored facts, newest first, and open a dispute for each. Nothing is superseded.

    It examines `limit` of the facts that you may change. Pass `next_cursor` as `cursor` to go on. A pair that has
    been disputed before is left alone. `agreeing` counts the facts that another owner turns out to hold in other
    words, which from now on share one row of a search.
    """
    stored = _narrowed(context, request).newest_first(request.cursor and context.memory(request.cursor).id)
    page, following = paginate(filter(context.caller.may_change, filter(is_comparable_fact, stored)), request.limit)
    pairs, alike = [], []
    async for new in paced(page):
        compared = await _compared(context, new)
        pairs += [(new, old) for old, relation in compared if relation in ("changed", "conflicting")]
        agreed = (old for old, relation in compared if relation == "same" and old.owner != new.owner)
        alike += [(new, old) for old in islice(agreed, 1) if not new.same_as and fact_id(old) != new.id]

    async def write(batch: Batch) -> list[tuple[Memory, Memory]]:
        _join(context.view, batch, alike[::-1])
        undisputed = [pair for pair in pairs if _undisputed(context.view, *pair)]
        for new, old in undisputed:
            open_dispute(context, batch, new, old)
        return undisputed

    if (pairs or alike) and not request.dry_run:
        pairs = await context.transact(write, *(new.space for new, _ in (*pairs, *alike)))
    return Scanned(len(page), [_dispute(*pair) for pair in pairs], page[-1].id if following else None, len(alike))


def _join(view: View, batch: Batch, alike: list[tuple[Memory, Memory]]) -> None:
    """Oldest first, so that every copy of a fact points straight to the first."""
    joined: dict[str, str] = {}
    for pair in alike:
        if _undisputed(view, *pair):
            new, old = view.each(memory.id for memory in pair)
            joined[new.id] = joined.get(fact_id(old), fact_id(old))
            for copy in copies(view, new):
                batch.amend(copy, same_as=joined[new.id])


async def _compared(context: Context, new: Memory) -> list[tuple[Memory, Relation]]:
    view, nli = context.view, context.models.nli
    if (row := view.row_of(new.id)) is None:
        return []
    near = candidates(rivals_of(view, new), new, view.vectors(np.array([row]))[0])
    older = [old for old in near if old.serial < new.serial and _undisputed(view, new, old)]
    relations = [comparison.relation for comparison, _ in await compare_each(older, new, nli)]
    return list(zip(older, relations, strict=True))


def _undisputed(view: View, new: Memory, old: Memory) -> bool:
    both = view.each([new.id, old.id])
    return sum(map(is_current, both)) == 2 and not contradictions(view, new.id, old.id)


class AboutMemory(Request, frozen=True):
    memory_id: Label


class Position(Reply):
    owner: str
    memory_id: str
    content: str


class Consensus(Reply):
    holders: list[Position]
    disputers: list[Position]


@operation(needs=Permission.READ, effect="reads")
async def get_consensus(context: Context, request: AboutMemory) -> Consensus:
    """Show which owners hold a fact now, and who disputes it. An owner's agents count as one."""
    held = holding(context.view, context.memory(request.memory_id))
    against = [rival for copy in held for rival in rivals(context.view, copy) if rival not in held]
    return Consensus(_positions(held), _positions(against))


def _positions(memories: list[Memory]) -> list[Position]:
    return list({memory.owner: Position(memory.owner, memory.id, shown(memory)) for memory in memories}.values())
