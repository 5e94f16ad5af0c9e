"""An application's text is split into statements for the write pipeline, whose decisions are told in its words."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from muniment_core.changes import Batch
from muniment_core.models import Nli
from muniment_core.pacing import offloaded, paced
from muniment_core.records import Memory
from muniment_core.records.eidolon import AppState, IngestTrace, stable_id, with_state
from muniment_core.text.analysis import wording
from muniment_core.text.secrets import mask
from muniment_core.vocabulary import Label, Tier
from muniment_functions.domain.scope import Place
from muniment_functions.domain.write.apply import FACTS_PER_BATCH, Outcome
from muniment_functions.domain.write.drafts import draft
from muniment_functions.domain.write.embedding import embed
from muniment_functions.domain.write.pipeline import LONGEST_INLINE, atoms_of, store_facts, without_supplied
from muniment_functions.domain.write.queue import enqueue
from muniment_functions.eidolon.access import later_transaction, place_of_agent
from muniment_functions.eidolon.memories import NewAppMemory, draft_memory, session_number, session_of
from muniment_functions.eidolon.storage import new_item
from muniment_functions.language import Atom, describe, extract
from muniment_functions.language.excerpts import sentences_of
from muniment_functions.language.lasting import statements
from muniment_functions.language.lexicon import OPENERS
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.dispatch import retried
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

MOST_INLINE = 2 * FACTS_PER_BATCH  # each may take several judgements, and the SDKs wait for 30 seconds
SUMMARY_FACTS, SUMMARY_IMPORTANCE = 3, 0.7
_SPEAKER = re.compile(r"^(user|human|assistant|ai|system|tool): *", re.IGNORECASE | re.MULTILINE)
_VERDICTS = {
    "add": ("new", "Nothing like it was known."),
    "noop": ("duplicate", "It is already known."),
    "update": ("near_duplicate", "It replaces a shorter wording."),
    "supersede": ("conflict", "It replaces a memory that no longer holds."),
    "contradict": ("conflict", "It disagrees with a memory. Both are kept and flagged."),
}

LEAST_CERTAINTY = 0.3
REPEATED = "The text has just said this."
_PLEASANTRIES = {*OPENERS, "you"}


class AppText(Request, frozen=True):
    content: Annotated[str, Meta(min_length=10, max_length=50_000)]
    source: Literal["chat", "note", "event", "document", "system"]
    auto_store: bool = True
    debug: bool = False
    owner_entity_id: Label | None = None
    session_id: Label | None = None
    metadata: dict[str, Any] | None = None


class AppCandidate(Reply, omit_defaults=True):
    content: str
    memory_type: Tier
    importance: float
    confidence: float
    tags: tuple[str, ...]
    source_span: str
    rationale: str
    dedup_status: str
    memory_id: str | None = None
    reason: str | None = None


class AppSessionSummary(Reply):
    memory_id: str
    content: str
    session_number: int


class AppIngested(Reply, omit_defaults=True):
    trace_id: str
    accepted_memories: list[AppCandidate]
    rejected_memories: list[AppCandidate]
    warnings: list[str]
    pending_id: str | None = None
    session_summary: AppSessionSummary | None = None
    normalized_input: str | None = None


@operation(needs=Permission.WRITE, effect="adds")
async def ingest_app_text(context: Context, request: AppText) -> AppIngested:
    """Draw facts from an application's text. Known ones are rejected, and a clear change replaces what it makes untrue.

    In a chat, lines may open with `User:` or `Assistant:`, and of the assistant's words only decisions are kept. With
    `metadata.sessionNumber`, an episodic summary quotes the weightiest facts. Past about 100 statements, the rest is
    stored as one text and its facts follow: see get_add_status. A trace keeps the counts and the ids, and no text.
    """
    text = without_supplied(await offloaded(len(request.content), mask, request.content))
    place = place_of_agent(context, request.owner_entity_id)
    found, warnings = await _atoms(context, text, request.source == "chat")
    atoms, dropped = await asyncio.to_thread(filter_atoms, found)
    # The queue draws no fact from a text that is just one.
    inline = MOST_INLINE if len(atoms) > MOST_INLINE + 1 else len(atoms)
    atoms, rest = atoms[:inline], atoms[inline:]
    labels = {"metadata": with_state(request.metadata, AppState()), "session_id": session_of(request.metadata)}
    facts = [draft(context, place, atom, context.now, None, **labels) async for atom in paced(atoms)]
    filed: list[Outcome] = []
    for first in range(0, len(facts), FACTS_PER_BATCH):
        part = slice(first, first + FACTS_PER_BATCH)
        store = partial(store_facts, atoms=atoms[part], facts=facts[part], first=first, dry_run=not request.auto_store)
        filed += (await retried(context, store)).memories
    view = context.renewed().view  # an erasure may have rebuilt the index meanwhile
    stable_ids = {memory.id: stable_id(memory) for memory in view.each(outcome.id for outcome in filed)}
    trace = new_item(context, IngestTrace, type=request.source, user_id=place.user_id)
    reply = AppIngested(trace.id, [], [], list(warnings), normalized_input=text if request.debug else None)
    for atom, outcome in zip(atoms, filed, strict=True):
        status, why = _VERDICTS.get(outcome.decision, _VERDICTS["add"])
        key = stable_ids.get(outcome.id, outcome.id)
        if status == "duplicate":
            reply.rejected_memories.append(_candidate(atom, status, why, reason=f"It repeats `{key}`."))
        else:
            reply.accepted_memories.append(_candidate(atom, status, why, memory_id=key if request.auto_store else None))
        if status not in ("new", "duplicate"):
            reply.warnings.append(f"“{atom.content}” {why}")
    for atom, why in dropped:
        reply.rejected_memories.append(_candidate(atom, "duplicate" if why == REPEATED else "new", why, reason=why))
    if not request.auto_store:
        if rest:
            reply.warnings.append(f"The last {len(rest):,} statements were not previewed. Send them apart.")
        return reply
    if filed and (number := session_number(request.metadata)):
        reply.session_summary = await retried(context, partial(_summarise, request, number, list(stable_ids)))
    tail = [_as_one_text(context, place, rest, labels)] if rest else []
    embeddings = await embed(context, tail)
    if tail:
        reply.warnings.append(f"The last {len(rest):,} statements are stored as one memory until they are filed.")

    async def conclude(context: Context, batch: Batch) -> None:
        if tail:
            reply.pending_id = (await enqueue(context, batch, tail[0], transient=True)).pending_id
        batch.put(msgspec.structs.replace(trace, properties=_traced(request, reply)), *embeddings)

    await later_transaction(context, conclude)
    return reply


def _as_one_text(context: Context, place: Place, atoms: list[Atom], labels: dict[str, Any]) -> Memory:
    whole = replace(describe(atoms[0].content), content="\n\n".join(atom.content for atom in atoms))
    return draft(context, place, whole, context.now, None, kind="turn", tier="episodic", **labels)


def _traced(request: AppText, reply: AppIngested) -> dict[str, Any]:
    return {
        "owner_entity_id": request.owner_entity_id,
        "session_id": request.session_id and mask(request.session_id),
        "memory_ids": [each.memory_id for each in reply.accepted_memories],
        "rejected": len(reply.rejected_memories),
        "pending_id": reply.pending_id,
    }


def _candidate(atom: Atom, status: str, why: str, **outcome: str | None) -> AppCandidate:
    text = atom.content
    return AppCandidate(text, "semantic", atom.importance, atom.certainty, (), text, why, status, **outcome)


async def _atoms(context: Context, text: str, chat: bool) -> tuple[list[Atom], tuple[str, ...]]:
    opening, *turns = _SPEAKER.split(text) if chat else [text]
    if not turns and text and len(text) <= LONGEST_INLINE:
        return await atoms_of(context, text)
    spoken = [("user", opening), *zip(turns[::2], turns[1::2], strict=True)]
    return await asyncio.to_thread(_chat_atoms, context.models.nli, spoken), ()


def _chat_atoms(nli: Nli, turns: list[tuple[str, str]]) -> list[Atom]:
    atoms: list[Atom] = []
    for speaker, words in turns:
        role = {"human": "user", "ai": "assistant"}.get(speaker.lower(), speaker.lower())
        first = len(atoms)
        for atom in extract(words) if role == "user" else _decisions(words, nli) if role == "assistant" else ():
            atoms.append(replace(atom, links=tuple((kind, first + number) for kind, number in atom.links)))
    return atoms


def _decisions(words: str, nli: Nli) -> list[Atom]:
    return [describe(each.text) for each in statements(words, nli) if each.is_sure and each.label == "project"]


async def _summarise(request: AppText, number: int, fact_ids: list[str], context: Context) -> AppSessionSummary | None:
    """It is a record of what was said, and a source of the facts that it quotes, so it is deleted with any of them."""
    facts = context.renewed().view.each(fact_ids)
    if not facts:  # erased meanwhile
        return None
    quoted = sorted(facts, key=lambda fact: -fact.importance)[:SUMMARY_FACTS]
    text = f"Session {number}: {'; '.join(fact.content.rstrip('.')[:1000] for fact in quoted)}."
    new = NewAppMemory(
        "episodic",
        text,
        request.owner_entity_id,
        importance_score=SUMMARY_IMPORTANCE,
        metadata=request.metadata,
        tags=("session-summary",),
    )
    summary = msgspec.structs.replace(await draft_memory(context, new), kind="turn")
    embeddings = await embed(context, [summary])

    async def write(batch: Batch) -> None:
        batch.put(summary, *embeddings)
        for fact in context.view.each(fact.id for fact in quoted):
            batch.amend(fact, sources=(*fact.sources, summary.id))

    await context.transact(write, summary.space)
    return AppSessionSummary(summary.id, summary.content, number)


def filter_atoms(atoms: Sequence[Atom]) -> tuple[list[Atom], list[tuple[Atom, str]]]:
    """Those to file, with their links renumbered, and the others, each with the reason."""
    places: dict[int, int] = {}
    dropped = []
    for number, atom in enumerate(atoms):
        # Only a repeat in a row: after something else was said, the same words can be a change back.
        repeated = number and wording(atom.content) == wording(atoms[number - 1].content)
        if reason := REPEATED if repeated else _rejection(atom):
            dropped.append((atom, reason))
        else:
            places[number] = len(places)
    kept = (atoms[number] for number in places)
    return [replace(a, links=tuple((kind, places[to]) for kind, to in a.links if to in places)) for a in kept], dropped


def _rejection(atom: Atom) -> str | None:
    if _PLEASANTRIES.issuperset(re.findall(r"\w+", atom.content.lower())):
        return "It states nothing."
    if all(sentence.endswith(("?", "？")) for sentence in sentences_of(atom.content)):
        return "It is a question."
    return "It is too uncertain." if atom.certainty < LEAST_CERTAINTY else None
