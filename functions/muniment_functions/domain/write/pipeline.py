"""A text becomes memories: it is masked, split into facts, embedded and applied to the store."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import Any

import msgspec

from muniment_core.changes import Batch
from muniment_core.errors import Invalid, Unavailable
from muniment_core.pacing import offloaded, paced
from muniment_core.records import Memory, derived_id
from muniment_core.text.analysis import passage_starts, wording
from muniment_core.text.dates import Period
from muniment_core.text.secrets import mask
from muniment_core.vocabulary import Tier
from muniment_functions.domain.charter import is_charter_rule
from muniment_functions.domain.grounding import EXTRACT, follows, grounded
from muniment_functions.domain.history import edge, require_replaceable
from muniment_functions.domain.scope import Place
from muniment_functions.domain.subjects import RETRACTED, is_retraction
from muniment_functions.domain.write.apply import Added, FactWriter
from muniment_functions.domain.write.drafts import draft, draft_fact, masked
from muniment_functions.domain.write.embedding import embed
from muniment_functions.domain.write.queue import enqueue
from muniment_functions.language import Atom, describe, extract, retraction
from muniment_functions.language.extraction import is_a_document
from muniment_functions.runtime.context import Context

_SUPPLIED = re.compile(r"<muniment-memory\b.*?(?:(</muniment-memory>)|\Z)", re.DOTALL)

LONGEST_INLINE = 4000
_ONLY_SUPPLIED = "Nothing was stored: the message holds only memories that the appliance supplied."


def without_supplied(text: str) -> str:
    """Without the blocks that the appliance itself put into a prompt. A mere mention of the tag stays."""
    return _SUPPLIED.sub(lambda block: "\n" if block[1] else block[0], text).strip()


async def atoms_of(context: Context, text: str) -> tuple[list[Atom], tuple[str, ...]]:
    """The atoms of a short, masked text, and a warning if the language model failed."""
    if is_charter_rule(text):
        return [describe(text)], ()
    if "\n" not in text and (withdrawn := retraction(text)):
        return [describe(RETRACTED + withdrawn)], ()
    local = await asyncio.to_thread(extract, text) or [describe(text)]
    passages = [text[start:end] for start, end in pairwise((0, *passage_starts(text), len(text)))]
    try:
        facts = await grounded(context, EXTRACT, passages)
    except Unavailable as error:
        return local, (f"{error} The message was read by local rules.",)
    if not facts:
        return local, ()
    nli = context.models.nli
    missed = await asyncio.to_thread(lambda: [atom for atom in local if not follows(atom.content, facts, nli)])
    # The model's wording has no links, so where local rules found some, theirs stands.
    if len(missed) == len(local) or any(atom.links for atom in local):
        return local, ()
    return sorted([*map(describe, facts), *missed], key=lambda atom: _position(atom, local)), ()


def _position(atom: Atom, local: list[Atom]) -> int:
    """Which part of the message an atom is closest to. Order matters, as a later fact replaces an earlier one."""
    words = set(atom.content.split())
    return max(range(len(local)), key=lambda number: len(words.intersection(local[number].content.split())))


async def remember(
    context: Context,
    place: Place,
    text: str,
    *,
    tier: Tier = "semantic",
    tags: Sequence[str] = (),
    because: Sequence[str] = (),
    sources: Sequence[str] = (),
    replaces: str | None = None,
    said: datetime | None = None,
    when: Period | None = None,
    whole: bool = False,
    **fields: Any,
) -> Added:
    """Mask the text, split it into facts, and compare each with what is known. Call it outside a transaction.

    `whole` keeps the text in one memory, as do `replaces` and the other tiers. `fields` are set on each memory.
    """
    said, message = said or context.now, await offloaded(len(text), mask, text)
    if not (text := without_supplied(message)):
        return Added([], [], [], warnings=(_ONLY_SUPPLIED,))
    reasons = [context.memory(memory_id).id for memory_id in because]
    fields |= {"tags": tuple(tags), "sources": tuple(context.memory(memory_id).id for memory_id in sources)}
    whole = whole or tier != "semantic" or replaces is not None
    if not whole and len(text) > LONGEST_INLINE:
        return await _queued(context, _source(context, place, text, said, when, fields), reasons, when, fields)

    atoms, warnings = ([await offloaded(len(text), describe, text)], ()) if whole else await atoms_of(context, text)
    metadata, shared = masked(fields.get("metadata")), fields | {"metadata": None}  # masked once, for all the facts
    facts = [
        msgspec.structs.replace(draft_fact(context, place, atom, said, when, tier=tier, **shared), metadata=metadata)
        async for atom in paced(atoms)
    ]
    said_as = await offloaded(len(text), wording, text)
    reworded = len(facts) > 1 or (wording(facts[0].content) != said_as and not is_retraction(facts[0]))
    cited = any(source.content == message for source in context.view.each(sources))
    raw = [_source(context, place, text, said, when, fields)] if reworded and not cited else []
    in_order = not is_a_document(text)
    added = await store_facts(context, atoms, facts, raw, reasons, replaces, one_message=True, in_order=in_order)
    added.warnings += warnings
    return added


async def store_facts(
    context: Context,
    atoms: Sequence[Atom],
    facts: Sequence[Memory],
    raw: Sequence[Memory] = (),
    reasons: Sequence[str] = (),
    replaces: str | None = None,
    first: int = 0,
    dry_run: bool = False,
    **how: bool,
) -> Added:
    """Embed the atoms' facts, and store them in one transaction. They start at number `first` of their message.

    `raw` holds that message, if it is to be kept as their source. `how` is for the `FactWriter`.
    """
    embeddings = await embed(context, facts)
    raw_embeddings = asyncio.create_task(embed(context, raw))  # on another core, while the facts are compared

    async def write(batch: Batch) -> Added:
        writer = FactWriter(context, batch, **how)
        kept = await writer.add_linked(atoms, facts, embeddings, first, _replaced(context, facts[0], replaces))
        for memory in kept:
            batch.put(*(edge(memory, "BECAUSE", reason, context.now) for reason in reasons if reason != memory.id))
        if raw and {memory.id for memory in kept} & {fact.id for fact in facts}:
            if not context.view.get(raw[0].id):
                batch.put(raw[0], *await raw_embeddings)
            writer.cite(raw[0].id)
        return writer.reply

    writing = write(Batch()) if dry_run else context.transact(write, *facts[0].audience)
    try:
        return await writing
    finally:
        raw_embeddings.cancel()  # facts that were all known need no source


def _source(
    context: Context, place: Place, text: str, said: datetime, when: Period | None, fields: dict[str, Any]
) -> Memory:
    """The message as it was sent. A long one is known by its text, so that sending it twice queues it once."""
    moment = said if len(text) <= LONGEST_INLINE or said != context.now else None
    key = derived_id("message", context.caller.owner, place.space, place.user_id, place.project, text, moment)
    while (moved := context.view.get(key)) and moved.space != place.space:
        key = derived_id("message", key)
    raw = fields | {"id": key, "kind": "turn", "tier": "episodic"}
    return draft(context, place, replace(describe(text[:LONGEST_INLINE]), content=text), said, when, **raw)


async def _queued(
    context: Context, source: Memory, reasons: list[str], when: Period | None, fields: dict[str, Any]
) -> Added:
    async def write(batch: Batch) -> Added:
        reply = await enqueue(context, batch, source, dated=when is not None, importance=fields.get("importance"))
        batch.put(*(edge(source, "BECAUSE", reason, context.now) for reason in reasons if reason != source.id))
        return reply

    return await context.transact(write, *source.audience)


def _replaced(context: Context, new: Memory, memory_id: str | None) -> Memory | None:
    if memory_id is None:
        return None
    old = context.memory(memory_id)
    require_replaceable(old)
    if new.space not in old.audience:
        raise Invalid(f"`{old.id}` lives in another space. Leave group_id out, or name the group that it is in.")
    if old.tier == "semantic" and new.tier != "semantic":
        raise Invalid(f"A {new.tier} note cannot replace the lasting fact `{old.id}`. Leave tier out.")
    return old
