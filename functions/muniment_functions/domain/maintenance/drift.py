"""Whether the index holds what the store does."""

import random
from collections.abc import Sequence

from msgspec.structs import replace

from muniment_core.index.packing import unpack
from muniment_core.ledger import Ledger
from muniment_core.records import Memory

SAMPLE, LAST_CHANGES = 50, 10


async def drifted_in_sample(ledger: Ledger) -> int:
    """Among the memories that were written last, and some others by chance."""
    changes = await ledger.store.changes(after=max(ledger.position - LAST_CHANGES, 0), limit=LAST_CHANGES)
    latest = [key for change in changes for key in change.written.get(Memory.table, ())][::-1][:SAMPLE]
    rows = ledger.index.packed
    drawn = [unpack(packed).id for packed in random.sample(rows, min(SAMPLE, len(rows))) if packed]
    return await _drifted(ledger, list({*latest, *drawn}))


async def drifted_in_all(ledger: Ledger) -> int:
    unseen, count = set(ledger.index.first_rows), 0
    async for page in ledger.store.scan(Memory):
        unseen.difference_update(memory.id for memory in page)
        count += await _drifted(ledger, [memory.id for memory in page if _differs(ledger, memory.id, memory)])
    return count + await _drifted(ledger, list(unseen))


async def _drifted(ledger: Ledger, ids: Sequence[str]) -> int:
    """A write may land between reading the store and the index, so only a difference that is seen twice counts."""
    for _ in range(2):
        if not ids:
            break
        async with ledger.held():
            stored = {memory.id: memory for memory in await ledger.store.fetch(Memory, ids)}
            ids = [key for key in ids if _differs(ledger, key, stored.get(key))]
    return len(ids)


def _differs(ledger: Ledger, memory_id: str, stored: Memory | None) -> bool:
    # Metadata is left out, as a tuple in it comes back from the store as a list.
    indexed = ledger.index.get(memory_id)
    return (stored and replace(stored, metadata=None)) != (indexed and replace(indexed, metadata=None))
