"""Erasure: what is named is hidden at once, with tombstones in its place. The purge then removes its bytes."""

from collections.abc import Callable, Collection
from heapq import nsmallest
from typing import Literal

import msgspec
from msgspec.structs import replace

from muniment_core.backup.redaction import Holder, Redactor, holders_of
from muniment_core.changes import Batch
from muniment_core.errors import Conflict
from muniment_core.identity import group_of, group_space, private_space
from muniment_core.index import Filter, Index
from muniment_core.pacing import paced
from muniment_core.records import Edge, Embedding, Memory, Record, new_id
from muniment_core.records.erasures import Erasure, Mark, Tombstone, UnfinishedErasure, mark
from muniment_core.schema import TABLES
from muniment_core.store.tables import Row
from muniment_core.vocabulary import Kind, Label
from muniment_functions.domain.history import is_current
from muniment_functions.domain.maintenance.lineage import doomed_with, with_copies
from muniment_functions.domain.scope import PRIVATE
from muniment_functions.runtime.arguments import Identifier
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request

Purge = Literal["pending", "done", "left_to_server"]
PURGES: dict[str, Purge] = {"store": "pending", "backups": "pending", "server": "left_to_server", "nowhere": "done"}
OWNERS_NAMED = 10
MOST_LISTED, EXCERPT_CHARACTERS = 1000, 200
PER_COMMIT = 1000  # a transaction is held in memory whole, and holds up the store meanwhile


class EraseOrder(Request, frozen=True):
    memory_id: Label | None = None
    user_id: Label | None = None
    owner: Identifier | None = None
    group_id: Identifier | None = None
    dry_run: bool = False


class ErasedMemory(Reply, omit_defaults=True):
    memory_id: str
    kind: Kind
    owner: str
    group_id: str
    current: bool
    excerpt: str | None = None


class Erased(Reply, omit_defaults=True):
    erased: int
    purge: Purge
    notes: int = 0
    erasure_id: str | None = None
    left_with: tuple[str, ...] = ()
    memories: tuple[ErasedMemory, ...] = ()


async def carry_out(context: Context, request: EraseOrder) -> Erased:
    async with context.writing_alone() as batches:
        if request.memory_id:
            named, holders, left = _memory_named(context, request.memory_id), set[Holder](), set[str]()
            asked_for = {request.memory_id}
        else:
            named, holders, left = await _user_named(context, request)
            asked_for = {memory.id for memory in named}
        doomed, carriers = await doomed_with(context.view, named, _kept_elsewhere(holders if request.group_id else ()))
        listed = nsmallest(MOST_LISTED, doomed.values(), lambda each: (not is_current(each), each.id in asked_for))
        # Records that are derived from a space name their user but no owner.
        chosen = holders | {("", user_id, space) for _, user_id, space in holders}
        planned = await _other_changes(context, doomed, chosen)
        notes = sum("user_id" in kind.__struct_fields__ for kind, _ in planned.deleted)
        reply = Erased(len(doomed), await _purge_so_far(context), notes, left_with=tuple(sorted(left)))
        reply.memories = tuple(_shown(memory, excerpt=request.dry_run) for memory in listed)
        if (doomed or planned or await _unmarked(context, holders)) and not request.dry_run:
            order = UnfinishedErasure(
                id=new_id(),
                at=context.now,
                memories=(*doomed,),
                carriers=(*carriers,),
                holders=(*chosen,),
                desks=(*{_draft_holder(memory) for memory in doomed.values()},),
            )
            batches += await _batches_for(context, order, doomed, planned)
            if len(batches) > 1:
                batches[0].put(order)
            reply.purge, reply.erasure_id = "pending", order.id
    context.view.opened.clear()  # only an excerpt is a read of a private space
    if request.dry_run:
        context.view.opened.update({memory.id: memory.space for memory in listed})
    return reply


def _shown(memory: Memory, *, excerpt: bool) -> ErasedMemory:
    text = memory.content[:EXCERPT_CHARACTERS] if excerpt else None
    return ErasedMemory(
        memory.id, memory.kind, memory.owner, group_of(memory.home) or PRIVATE, is_current(memory), text
    )


def _kept_elsewhere(holders: Collection[Holder]) -> Callable[[Memory], bool]:
    """Whether a memory is one that the same users keep in another space. An insight is the appliance's doing."""
    users = {(owner, user_id) for owner, user_id, _ in holders}
    return lambda memory: (
        (memory.owner, memory.user_id) in users and _holder(memory) not in holders and memory.kind != "insight"
    )


async def finish_erasure(context: Context, erasure_id: str) -> None:
    """Take what an erasure that was cut short has left, and what has been derived from that since."""
    async with context.writing_alone() as batches:
        if order := await context.get(UnfinishedErasure, erasure_id):
            carriers, left = set(order.carriers), context.view.each(order.memories)
            named = [memory for memory in left if memory.id not in carriers]
            doomed, more = await doomed_with(context.view, named, _kept_elsewhere(set(order.holders)))
            doomed |= {memory.id: memory for memory in context.view.each(carriers)}
            planned = await _other_changes(context, doomed, set(order.holders))
            batches += await _batches_for(context, replace(order, carriers=(*carriers | more,)), doomed, planned)


async def _batches_for(
    context: Context, order: UnfinishedErasure, doomed: dict[str, Memory], planned: Batch
) -> list[Batch]:
    tombstones = await _tombstones(context, order, doomed)
    batches = await _in_batches(planned, doomed, tombstones)
    batches[-1].put(Erasure(id=order.id, at=order.at, memories=len(order.memories), left_in="store"))
    batches[-1].delete(UnfinishedErasure, order.id)
    return batches


def _memory_named(context: Context, memory_id: str) -> list[Memory]:
    return [] if context.was_erased(memory_id) else with_copies(context.view, context.memory(memory_id))


async def _user_named(context: Context, request: EraseOrder) -> tuple[list[Memory], set[Holder], set[str]]:
    """Their memories, the places where they have anything, and the other owners who use the same label."""
    wanted = Filter(
        user_ids=[request.user_id] if request.user_id else None,
        owners=[request.owner] if request.owner else None,
        superseded=True,
        archived=True,
    )
    memories = [memory async for memory in paced(context.view.where(wanted).newest_first())]
    found = {holder for memory in memories for holder in _holders(memory)}
    for kind in _other_kinds():
        if "owner" in kind.__struct_fields__:
            async for rows in context.services.ledger.store.pages(kind.table):
                found.update(*map(holders_of, rows))
    owners = {principal.owner for principal in context.directory.principals.values()}
    found |= {(owner, owner, private_space(owner)) for owner in owners}
    found = {
        (o, user_id, s) for o, user_id, s in found if request.user_id in (None, user_id) and request.owner in (None, o)
    }
    found = set(filter(_within(request.group_id), found))
    meant = _meant(request, found, is_owner=request.user_id in owners)
    # Their notes may be gone from the store and yet be in a backup.
    private = {(owner, user_id, private_space(owner)) for owner, user_id, _ in meant if not request.group_id}
    private = _meant(request, private, is_owner=request.user_id in owners)
    named = [memory for memory in memories if not meant.isdisjoint(_holders(memory))]
    return named, meant | private, {owner for owner, _, _ in found - meant}


def _meant(request: EraseOrder, found: set[Holder], *, is_owner: bool) -> set[Holder]:
    if request.owner:
        return found
    if is_owner:  # in a group their name means them, whoever wrote; in another's private space it may be anyone
        return {(owner, user_id, space) for owner, user_id, space in found if owner == user_id or group_of(space)}
    users = sorted({owner for owner, _, _ in found})
    if len(users) > 1:
        raise Conflict(
            f"{len(users)} owners use the label `{request.user_id}`, perhaps for different people, so nothing was "
            f"erased. Say whose with `owner`: {', '.join(users[:OWNERS_NAMED])}."
        )
    return found


def _within(group_id: str | None) -> Callable[[Holder], bool]:
    if group_id == PRIVATE:
        return lambda holder: not group_of(holder[2])
    return lambda holder: not group_id or holder[2] == group_space(group_id)


async def _other_changes(context: Context, doomed: dict[str, Memory], holders: set[Holder]) -> Batch:
    """What becomes of the records other than the doomed memories."""
    batch, redactor = Batch(), Redactor(set(doomed), holders.__contains__, lambda _: False, context.now)

    def redact(kind: type[Record], row: Row) -> None:
        if not (kept := redactor.redact(kind.table, row)):
            batch.delete(kind, row["id"])
        elif kept != row:
            batch.put(msgspec.convert(kept, kind))

    async for memory_id in paced(doomed):
        for edge in context.view.edges(memory_id):
            redact(Edge, msgspec.to_builtins(edge))
        for other in context.view.referring_to(memory_id):
            if other.id not in doomed:
                redact(Memory, msgspec.to_builtins(other))
    for kind in _other_kinds():
        if holders or kind.cascades_from != ("id",):
            async for rows in context.services.ledger.store.pages(kind.table):
                for row in rows:
                    redact(kind, row)
        else:  # only a record with an erased id can be affected
            for record in await context.fetch(kind, list(redactor.erased)):
                redact(kind, msgspec.to_builtins(record))
    return batch


async def _tombstones(context: Context, order: UnfinishedErasure, doomed: dict[str, Memory]) -> list[Tombstone]:
    origin, carriers = await context.services.ledger.store.origin(), set(order.carriers)
    marked: dict[Mark, tuple[Holder, ...]] = {"user": order.holders, "drafts": order.desks}
    marks = [mark(origin, what, *holder) for what in marked for holder in marked[what]]
    # A restore may have taken these out of the store since the order, and then its safety backup has them.
    only_in_backups = [key for key in order.memories if key not in doomed and not context.was_erased(key)]
    return [
        Tombstone(id=key, at=context.now, carrier=key in carriers)
        for key in (*marks, *only_in_backups, *reversed(doomed))
    ]


async def _in_batches(planned: Batch, doomed: dict[str, Memory], tombstones: list[Tombstone]) -> list[Batch]:
    """Memories go last, so that after a crash they still lead to all that hangs on them."""
    batches = [Batch()]

    def current() -> Batch:
        if len(batches[-1].written) + len(batches[-1].deleted) >= PER_COMMIT:
            batches.append(Batch())
        return batches[-1]

    async for record in paced(planned.written.values()):
        current().put(record)
    # A record that hangs on an edge can only be found while the edge is there.
    async for kind, key in paced(sorted(planned.deleted, key=lambda deleted: deleted[0] is Edge)):
        current().delete(kind, key)
    async for tombstone in paced(tombstones):
        batch = current()
        batch.put(tombstone)
        if tombstone.id in doomed:
            batch.delete(Memory, tombstone.id)
            batch.delete(Embedding, tombstone.id)
    return batches


async def _unmarked(context: Context, holders: set[Holder]) -> bool:
    """A user who has nothing left in the store may still be in a backup."""
    origin = await context.services.ledger.store.origin()
    return not all(context.was_erased(mark(origin, "user", *holder)) for holder in holders)


async def _purge_so_far(context: Context) -> Purge:
    if await context.find(UnfinishedErasure):
        return "pending"
    for place, purge in PURGES.items():
        if purge != "done" and await context.find(Erasure, left_in=place):
            return purge
    return "done"


def _holder(memory: Memory) -> Holder:
    return memory.owner, memory.user_id, memory.space


def _holders(memory: Memory) -> set[Holder]:
    """A shared lesson is both in its owner's space and in the group's."""
    return {_holder(memory), (memory.owner, memory.user_id, memory.home)}


def _draft_holder(memory: Memory) -> Holder:
    """A scratchpad that led to a memory holds its words, and older backups may still have that pad."""
    return memory.owner, memory.user_id, private_space(memory.owner)


def _other_kinds() -> list[type[Record]]:
    return [kind for kind in TABLES.values() if kind not in (*Index.TYPES, Tombstone, UnfinishedErasure)]
