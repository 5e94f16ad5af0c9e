"""The queue of long messages. The text is stored and findable at once, and its facts are drawn afterwards."""

import asyncio
import logging
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from msgspec.structs import replace

from muniment_core.changes import Batch
from muniment_core.errors import Forbidden, MunimentError
from muniment_core.index import Aliases
from muniment_core.ledger import Stale
from muniment_core.pacing import paced
from muniment_core.records import Embedding, Memory, derived_id
from muniment_core.records.writes import Notice, PendingWrite, Status
from muniment_core.store import Store
from muniment_core.text.dates import Period
from muniment_functions.domain.notices import notice_for
from muniment_functions.domain.scope import place_beside
from muniment_functions.domain.write.apply import FACTS_PER_BATCH, Added, FactWriter, Outcome, shown
from muniment_functions.domain.write.drafts import draft_fact
from muniment_functions.domain.write.embedding import embed
from muniment_functions.language import Atom, extract
from muniment_functions.runtime.context import Context, as_author
from muniment_functions.runtime.dispatch import retried

MOST_FACTS = 20 * FACTS_PER_BATCH
ATTEMPTS = 3
BATCHES_AT_ONCE = 2  # so one owner, who has one at a time, never holds up the next
LOOK_AGAIN_SECONDS = 0.5
OVERDUE, REPORTED_FOR = timedelta(minutes=30), timedelta(hours=1)
log = logging.getLogger("muniment")


async def enqueue(context: Context, batch: Batch, source: Memory, **how: Any) -> Added:
    """Sending the same text again adds nothing, but takes up its work if that failed or was cut short.

    `how` holds fields of the `PendingWrite`.
    """
    earlier = await context.get(PendingWrite, source.id)
    stored = context.view.get(source.id)
    if stored:
        batch.amend(stored, archived_at=None, tags=tuple(dict.fromkeys((*stored.tags, *source.tags))))
        batch.delete(Notice, notice_for(stored, context.now).id)
    else:
        batch.put(source)
    if not (stored and earlier) or earlier.status == "failed" or (stored.archived_at and earlier.omitted):
        read = earlier.read if stored and earlier else 0
        if source.project == context.project:
            how["aliases"] = context.view.aliases.names
        batch.put(PendingWrite(id=source.id, status="pending", changed_at=context.now, read=read, **how))
    return Added([Outcome(source.id, shown(source), "noop" if stored else "add")], [source.id], [], source.id)


async def queue_fault(store: Store, now: datetime) -> str | None:
    """For the health check: whether a write has lately failed, or the queue has stopped moving."""
    if failed := sum(now - work.changed_at < REPORTED_FOR for work in await store.find(PendingWrite, status="failed")):
        return f"{failed} queued write(s) failed in the last hour. Their text is kept. See the log."
    waiting = await store.find(PendingWrite, status="pending")
    if waiting and now - max(work.changed_at for work in waiting) > OVERDUE:
        return f"{len(waiting)} queued write(s) have stopped moving. See the log, or call process_queue."
    return None


async def drain(context: Context) -> list[bool]:
    """Process the queue round-robin by owner until it is empty. Returns whether each message succeeded."""
    outcomes: list[bool] = []
    slots = asyncio.Semaphore(BATCHES_AT_ONCE)
    running: dict[str | None, asyncio.Task[None]] = {}  # by owner
    taken: set[str] = set()
    try:
        while True:
            for owner, waiting in (await _waiting_by_owner(context, taken)).items():
                if owner not in running:
                    running[owner] = asyncio.create_task(_process_each(context, waiting, slots, outcomes))
                    taken.update(work.id for work in waiting)
            if not running:
                return outcomes
            await asyncio.wait(running.values(), timeout=LOOK_AGAIN_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            for owner in [owner for owner, task in running.items() if task.done()]:
                running.pop(owner).result()
    finally:
        for task in running.values():
            task.cancel()
        await asyncio.gather(*running.values(), return_exceptions=True)


async def _process_each(
    context: Context, waiting: list[PendingWrite], slots: asyncio.Semaphore, outcomes: list[bool]
) -> None:
    for work in waiting:
        current = context.acting_as(context.caller)  # for its clock: a call lasts as long as messages keep coming
        outcomes.append(await retried(current, partial(_attempt, work.id, slots)))


async def _waiting_by_owner(context: Context, taken: set[str]) -> dict[str | None, list[PendingWrite]]:
    """Oldest first. A text that has been erased has no owner."""
    pending = await context.find(PendingWrite, status="pending")
    view = context.acting_as(context.caller).view  # a purge may have replaced the index since the call began
    waiting: dict[str | None, list[PendingWrite]] = {}
    for work in sorted((work for work in pending if work.id not in taken), key=lambda work: work.changed_at):
        source = view.get(work.id)
        waiting.setdefault(source.owner if source else None, []).append(work)
    return waiting


async def _attempt(work_id: str, slots: asyncio.Semaphore, context: Context) -> bool:
    """False if it failed. It goes on from the last batch that was stored."""
    work = await context.get(PendingWrite, work_id)
    if not work or work.status != "pending":
        return True
    try:
        await _process(context, work, slots)
    except Stale:
        raise
    except Exception as error:
        await _record_failure(context, work, error)
        return False
    return True


async def _process(context: Context, work: PendingWrite, slots: asyncio.Semaphore) -> None:
    if not (source := context.view.get(work.id)):

        async def drop(batch: Batch) -> None:
            batch.delete(PendingWrite, work.id)

        await context.transact(drop)
        return
    if not (author := as_author(context, source)):
        raise Forbidden("Its writer may no longer write there.")
    author.view = author.view.with_aliases(Aliases(source.project, work.aliases))
    embeddings = [] if work.read else await embed(context, [source])
    async with slots:
        extracted = await asyncio.to_thread(extract, source.content)
    atoms = [atom for atom in extracted if atom.content != source.content]
    total = min(len(atoms), MOST_FACTS)

    async def write(first: int, facts: list[Memory], vectors: list[Embedding], batch: Batch) -> bool:
        """Whether to go on."""
        stored, latest = context.view.get(source.id), await context.get(PendingWrite, work.id)
        if not stored or not latest or (latest.status, latest.read) != ("pending", first):
            return False  # erased meanwhile, or taken by another appliance
        if stored.audience != source.audience:
            raise Stale  # it has moved, and its facts belong beside it
        if stored.archived_at:
            batch.put(replace(latest, status="done", omitted=len(atoms) - first))
            return False
        writer, read = FactWriter(author, batch, one_message=True, in_order=False), first + len(facts)
        await writer.add_linked(atoms[first:read], facts, vectors, first)
        status: Status = "done" if read >= total else "pending"
        batch.put(replace(latest, status=status, read=read, omitted=len(atoms) - total, changed_at=context.now))
        if work.transient and 0 < read == len(atoms):
            batch.amend(stored, archived_at=context.now)
        if not first:
            batch.put(*embeddings)
        return True

    for first in range(work.read, max(total, work.read + 1), FACTS_PER_BATCH):
        numbers = range(first, min(first + FACTS_PER_BATCH, total))
        facts = [_drawn(author, source, work, number, atoms[number]) async for number in paced(numbers)]
        vectors = await embed(context, facts)
        async with slots:
            if not await author.transact(partial(write, first, facts, vectors), *source.audience):
                return


def _drawn(author: Context, source: Memory, work: PendingWrite, number: int, atom: Atom) -> Memory:
    fields: dict[str, Any] = {name: getattr(source, name) for name in ("agent_id", "session_id")}
    fields |= {"id": derived_id("fact", source.id, number), "tags": source.tags, "importance": work.importance}
    when = Period(source.valid_from, source.valid_from, source.precision) if work.dated else None
    fact = draft_fact(author, place_beside(author, source), atom, source.said_at, when, sources=(source.id,), **fields)
    return replace(fact, metadata=source.metadata)  # which is masked already


async def _record_failure(context: Context, work: PendingWrite, error: Exception) -> None:
    # Another exception's message may quote the text.
    cause = str(error) if isinstance(error, MunimentError) else f"The appliance failed ({type(error).__name__})."
    log.error("The queued write %s failed: %s", work.id, cause)
    source = context.view.get(work.id)

    async def write(batch: Batch) -> None:
        latest = await context.get(PendingWrite, work.id) or work
        attempts = latest.attempts + 1
        status: Status = "failed" if attempts >= ATTEMPTS else "pending"
        batch.put(replace(latest, status=status, attempts=attempts, error=cause, changed_at=context.now))
        if status == "failed" and (stored := context.view.get(work.id)):
            batch.put(notice_for(stored, context.now))

    await context.transact(write, *source.audience if source else ())
