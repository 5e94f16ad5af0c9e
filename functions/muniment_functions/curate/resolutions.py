"""Closing a dispute, and opening it again."""

import asyncio
from contextlib import suppress
from itertools import product
from typing import Literal

from msgspec.structs import replace

from muniment_core.changes import Batch
from muniment_core.errors import Conflict, Invalid, Unavailable
from muniment_core.records import Edge, Memory
from muniment_core.records.writes import BOTH_HOLD, Settlement
from muniment_core.text.secrets import mask
from muniment_functions.curate.edits import successor_of
from muniment_functions.curate.links import Ends
from muniment_functions.domain import charter
from muniment_functions.domain.disputes import contradictions
from muniment_functions.domain.grounding import MERGE, follows, grounded
from muniment_functions.domain.history import (
    alterable_copies,
    audiences,
    copies,
    is_current,
    may_alter,
    order,
    require_replaceable,
    require_right,
    supersede,
)
from muniment_functions.domain.write.embedding import embed
from muniment_functions.domain.write.recheck import dispute_contradictions
from muniment_functions.runtime.arguments import Query
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, operation
from muniment_functions.runtime.permissions import Permission

Resolution = Literal["retract", "confirm", "preference", "newer-wins", "higher-importance", "merge", "manual", "reopen"]


class Ruled(Ends, frozen=True):
    resolution: Resolution
    merged_content: Query | None = None


class RuleProposal(Reply):
    shape: str
    precedents: int
    proposal: str
    how_to_adopt: str = "If the user agrees, store the proposal with add_memory. In a group that needs moderator."


class Resolved(Reply, omit_defaults=True):
    resolved: bool
    from_id: str
    to_id: str
    strategy: Resolution
    note: str
    current: tuple[str, ...] = ()
    superseded: tuple[str, ...] = ()
    rule_proposal: RuleProposal | None = None


@operation(needs=Permission.WRITE, effect="changes", core=True)
async def resolve_contradiction(context: Context, request: Ruled) -> Resolved:
    """Settle a dispute. retract: from_id replaces to_id. confirm or preference: both hold. reopen undoes any answer.

    Name the two in either order, so retract can go either way. newer-wins goes by event time, higher-importance
    falls back on it in a tie, merge replaces both with `merged_content` (by default the LLM's wording, or the two
    joined), and manual leaves the dispute open. You must be allowed to change each memory that is replaced, or,
    to keep both, the one that was challenged. The answer holds for colleagues' copies of either side too, where you
    may change them. If a side has been corrected since, reopen opens the dispute with its latest version.
    """
    one, other = context.memory(request.from_id), context.memory(request.to_id)
    if request.merged_content and request.resolution != "merge":
        raise Invalid("merged_content goes with the resolution merge. Leave it out, or merge.")
    reply = Resolved(False, one.id, other.id, request.resolution, "There is no open dispute between these two.")
    if request.resolution == "reopen":
        return await _reopen(context, one, other, reply)
    if not _open(context, request):
        return reply
    if request.resolution == "manual":
        reply.note = "The dispute stays open."
        return reply
    merged = [await _merged(context, request, one, other)] if request.resolution == "merge" else []
    embeddings = await embed(context, merged)

    async def write(batch: Batch) -> tuple[Settlement, Memory] | None:
        reply.current = reply.superseded = ()
        if not (disputes := _open(context, request)):
            return None
        new, old = context.view.each([disputes[0].source, disputes[0].target])
        current, ended = (merged, [old, new]) if merged else _winners_and_losers(request, new, old)
        for loser in ended:
            require_right(context.caller, loser)
            require_replaceable(loser)
        ended += [copy for loser in ended for copy in alterable_copies(context, loser) if copy not in (old, new)]
        for loser in ended:
            supersede(batch, loser, current[0])
        if not ended:
            require_right(context.caller, old)
            _close_the_same(context, batch, request, new, old)
        batch.put(*merged, *embeddings, *(replace(link, resolution=request.resolution) for link in disputes))
        reply.current, reply.superseded = tuple(m.id for m in current), tuple(m.id for m in ended)
        settlement = Settlement(
            id=disputes[0].id,
            ended=reply.superseded,
            merged=merged[0].id if merged else None,
            shape=_shape(context, new, old, ended),
            at=context.now,
        )
        batch.put(settlement)
        await dispute_contradictions(context, batch)
        return settlement, old

    if not (settled := await context.transact(write, *audiences(context, one, other))):
        return reply
    settlement, old = settled
    reply.resolved, reply.note = True, "Settled. The resolution reopen undoes this."
    reply.rule_proposal = await _proposal(context, settlement, old)
    return reply


def _open(context: Context, request: Ends) -> list[Edge]:
    if not all(is_current(context.memory(end)) for end in (request.from_id, request.to_id)):
        return []
    return [link for link in contradictions(context.view, request.from_id, request.to_id) if not link.resolution]


def _between_copies(context: Context, one: Memory, other: Memory) -> list[Edge]:
    pairs = product(copies(context.view, one), copies(context.view, other))
    return [link for first, second in pairs for link in contradictions(context.view, first.id, second.id)]


def _close_the_same(context: Context, batch: Batch, request: Ruled, new: Memory, old: Memory) -> None:
    for link in _between_copies(context, new, old):
        others = {link.source, link.target} != {new.id, old.id}
        if others and not link.resolution and may_alter(context.caller, context.memory(link.target)):
            batch.put(replace(link, resolution=request.resolution), Settlement(id=link.id, at=context.now))


def _winners_and_losers(request: Ruled, new: Memory, old: Memory) -> tuple[list[Memory], list[Memory]]:
    if request.resolution in BOTH_HOLD:
        return [old, new], []
    if request.resolution == "retract":
        new_wins = request.from_id == new.id
    elif request.resolution == "higher-importance" and new.importance != old.importance:
        new_wins = new.importance > old.importance
    else:
        new_wins = order(old, new) != "earlier"
    return ([new], [old]) if new_wins else ([old], [new])


async def _merged(context: Context, request: Ruled, *both: Memory) -> Memory:
    first, last = sorted(both, key=lambda memory: (memory.valid_from, memory.serial))
    for memory in both:
        require_right(context.caller, memory)
    if first.audience != last.audience:
        raise Conflict("The two are not shown to the same groups, so one text would widen or narrow that. Use retract.")
    return successor_of(
        context,
        last,
        mask(request.merged_content) if request.merged_content else await _one_wording(context, first, last),
        tags=tuple(dict.fromkeys(first.tags + last.tags)),
        importance=max(first.importance, last.importance),
        sources=(first.id, last.id),
    )


async def _one_wording(context: Context, first: Memory, last: Memory) -> str:
    texts, nli = [first.content, last.content], context.models.nli
    with suppress(Unavailable):
        wording = [" ".join(await grounded(context, MERGE, texts))]
        if await asyncio.to_thread(lambda: bool(wording[0]) and all(follows(text, wording, nli) for text in texts)):
            return wording[0]
    return f"{last.content} (Said earlier, on {first.said_at.date()}: {first.content})"


def _shape(context: Context, new: Memory, old: Memory, ended: list[Memory]) -> str | None:
    """What a rule could have settled by itself."""
    topic = charter.guarded_topic(charter.charter_in_force(context)[0], old, new)
    return f"{topic}-{'replace' if ended else 'coexist'}" if topic and new not in ended else None


async def _proposal(context: Context, settlement: Settlement, old: Memory) -> RuleProposal | None:
    if not settlement.shape or not context.caller.may_in(old.space, Permission.WRITE):
        return None
    topic, _, ruling = settlement.shape.partition("-")
    if charter.rulings(context.view, old).get(topic) == ruling:
        return None
    alike = await context.find(Settlement, shape=settlement.shape)
    disputes = await context.fetch(Edge, [each.id for each in alike])
    precedents = sum(memory.space == old.space for memory in context.view.each(link.target for link in disputes))
    if precedents < charter.charter_in_force(context)[0].precedents:
        return None
    return RuleProposal(settlement.shape, precedents, charter.proposal(topic, ruling))


async def _reopen(context: Context, one: Memory, other: Memory, reply: Resolved) -> Resolved:
    async def write(batch: Batch) -> list[Settlement]:
        closed = {link.id: link for link in _between_copies(context, one, other) if link.resolution}
        named = {link.id for link in contradictions(context.view, one.id, other.id)}
        found = await context.fetch(Settlement, [*closed])
        times = {settlement.at for settlement in found if settlement.id in named}
        settlements = [settlement for settlement in found if settlement.at in times]  # those of the same answer
        for settlement in settlements:
            for memory in context.view.each(settlement.ended or [closed[settlement.id].target]):
                require_right(context.caller, memory)
            _undo(context, batch, settlement)
        reopened = {*(named & closed.keys() if settlements else ()), *(settlement.id for settlement in settlements)}
        batch.put(*(replace(closed[key], resolution=None) for key in sorted(reopened)))
        await dispute_contradictions(context, batch)
        return settlements

    settlements = await context.transact(write, *audiences(context, one, other))
    reply.note = "The dispute is open again." if settlements else "There is no settled dispute between these two."
    return reply


def _undo(context: Context, batch: Batch, settlement: Settlement) -> None:
    for merged in context.view.each(filter(None, [settlement.merged])):
        if merged.superseded_by or merged.pinned:
            raise Conflict(f"The merged memory `{merged.id}` has since been replaced or pinned. Use restore_memory.")
        batch.amend(merged, archived_at=context.now)
    for loser in context.view.each(settlement.ended):
        batch.amend(loser, superseded_by=None, valid_to=None)
    batch.delete(Settlement, settlement.id)
