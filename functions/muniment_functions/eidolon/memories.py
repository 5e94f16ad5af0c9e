"""An application's memories, one at a time: how they are stored, shown, changed and deleted."""

from datetime import datetime
from functools import partial
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from muniment_core.changes import Batch
from muniment_core.errors import Invalid
from muniment_core.index import View
from muniment_core.index.index import Scores
from muniment_core.records import Edge, Memory, new_id
from muniment_core.records.eidolon import APP_STATE, AppState, stable_id, state_of, with_state
from muniment_core.vocabulary import Label, Tags, Tier
from muniment_functions.curate.edits import forget
from muniment_functions.domain.history import (
    carry_links,
    edits_of,
    is_current,
    require_replaceable,
    require_unpinned,
    supersede,
)
from muniment_functions.domain.lifecycle import archive
from muniment_functions.domain.write.drafts import described, draft, masked
from muniment_functions.domain.write.embedding import embed
from muniment_functions.domain.write.recheck import carry_disputes
from muniment_functions.eidolon.access import AgentRequest, app_memory, place_of_agent, tenant_context
from muniment_functions.runtime.arguments import Share, Text
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.dispatch import retried
from muniment_functions.runtime.operations import Reply, Request, Target, operation
from muniment_functions.runtime.permissions import Permission

ARTIFACT_TAG = "muniment:artifact:"
SESSION = "app-session:"

RECENCY_SECONDS = 7 * 86_400
ConflictStatus = Literal["none", "flagged", "resolved"]


def own_metadata(memory: Memory) -> dict[str, Any]:
    return {name: value for name, value in (memory.metadata or {}).items() if name != APP_STATE}


def artifact_tags(memory: Memory) -> tuple[str, ...]:
    """A memory's artifact is a tag, so that a filter can select by it."""
    return tuple(tag for tag in memory.tags if tag.startswith(ARTIFACT_TAG))


def session_number(metadata: dict[str, Any] | None) -> int | None:
    return _whole_number(str((metadata or {}).get("sessionNumber")))


def number_of_session(session_id: str | None) -> int:
    """0 for a session that no application numbered."""
    before, _, digits = (session_id or "").partition(SESSION)
    return 0 if before else _whole_number(digits) or 0


def session_of(metadata: dict[str, Any] | None) -> str | None:
    number = session_number(metadata)
    return None if number is None else f"{SESSION}{number}"


def _whole_number(digits: str) -> int | None:
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


class AppMemory(Reply):
    id: str
    tenant_id: str
    owner_entity_id: str | None
    tier: Tier
    content: str
    source_artifact_id: str | None
    source_event_id: str | None
    embedding_id: str
    importance_score: float
    recency_score: float
    access_count: int
    last_accessed_at: datetime | None
    metadata: dict[str, Any]
    tags: list[str]
    conflict_status: ConflictStatus
    conflict_group_id: str | None
    created_at: datetime
    updated_at: datetime


def memory_reply(context: Context, memory: Memory) -> AppMemory:
    state, artifacts = state_of(memory), artifact_tags(memory)
    status, dispute = conflict_of(context.view, memory)
    return AppMemory(
        id=state.id or memory.id,
        tenant_id=context.caller.owner,
        owner_entity_id=None if memory.user_id == context.caller.owner else memory.user_id,
        tier=memory.tier,
        content=memory.content,
        source_artifact_id=artifacts[0].removeprefix(ARTIFACT_TAG) if artifacts else None,
        source_event_id=state.event,
        embedding_id=memory.id,
        importance_score=memory.importance,
        recency_score=float(recency((context.now - memory.said_at).total_seconds())),
        access_count=state.accesses,
        last_accessed_at=state.accessed_at,
        metadata=own_metadata(memory),
        tags=[tag for tag in memory.tags if tag not in artifacts],
        conflict_status=status,
        conflict_group_id=dispute.id if dispute else None,
        created_at=memory.said_at,
        updated_at=state.updated_at or memory.recorded_at,
    )


def recency(age_seconds: float | Scores) -> Scores:
    """Exponential decay."""
    return np.asarray(np.exp(-np.maximum(age_seconds, 0) / RECENCY_SECONDS))


def conflict_of(view: View, memory: Memory) -> tuple[ConflictStatus, Edge | None]:
    """The loser of a conflict is `resolved`, and its winner is in none."""
    disputes = [link for link in view.edges(memory.id) if link.type == "CONTRADICTS"]
    if memory.superseded_by:
        return "resolved", next((link for link in reversed(disputes) if link.resolution), None)
    for link in disputes:
        if not link.resolution and all(map(is_current, view.each([link.source, link.target]))):
            return "flagged", link
    return "none", None


class NewAppMemory(Request, frozen=True):
    tier: Tier
    content: Text
    owner_entity_id: Label | None = None
    source_artifact_id: Label | None = None
    source_event_id: Label | None = None
    importance_score: Share = 0.5
    metadata: dict[str, Any] | None = None
    tags: Tags = ()


async def draft_memory(context: Context, new: NewAppMemory) -> Memory:
    key, artifact = new_id(), [ARTIFACT_TAG + new.source_artifact_id] if new.source_artifact_id else []
    return draft(
        context,
        place_of_agent(context, new.owner_entity_id),
        await described(new.content),
        context.now,
        id=key,
        tier=new.tier,
        importance=new.importance_score,
        tags=(*new.tags, *artifact),
        metadata=with_state(new.metadata, AppState(id=key, event=new.source_event_id)),
        session_id=session_of(new.metadata),
    )


@operation(needs=Permission.WRITE, effect="adds")
async def add_app_memory(context: Context, request: NewAppMemory) -> AppMemory:
    """Store a text verbatim, with its secrets masked, for an application or one of its agents."""
    memory = await draft_memory(context, request)
    await context.put([memory.space], memory, *await embed(context, [memory]))
    return memory_reply(context, memory)


class AppMemoryNamed(AgentRequest, frozen=True):
    memory_id: Label


@operation(needs=Permission.READ, effect="reads")
async def get_app_memory(context: Context, request: AppMemoryNamed) -> AppMemory:
    """Read the latest version of an application's memory."""
    return memory_reply(context, await app_memory(context, request.memory_id, request.requesting_entity_id))


class AppMemoryChange(AppMemoryNamed, frozen=True):
    content: Text | None = None
    tier: Tier | None = None
    importance_score: Share | None = None
    tags: Tags | None = None
    metadata: dict[str, Any] | None = None


@operation(needs=Permission.WRITE, effect="changes")
async def change_app_memory(context: Context, request: AppMemoryChange) -> AppMemory:
    """Replace fields of an application's memory. New content is a new version under the same id."""
    given = (request.content, request.tier, request.importance_score, request.tags, request.metadata)
    if all(value is None for value in given):
        raise Invalid("Nothing to change. Give `content`, `tier`, `importance_score`, `tags` or `metadata`.")
    old = await app_memory(context, request.memory_id, request.requesting_entity_id, change=True)
    worded = []
    if request.content:
        worded.append(await draft_memory(context, NewAppMemory(old.tier, request.content, old.user_id)))
    embeddings = await embed(context, worded)

    async def write(batch: Batch) -> None:
        old = await app_memory(context, request.memory_id, request.requesting_entity_id, change=True)
        changes = _changes(context, old, request)
        if worded and worded[0].content != old.content:
            kept = {name: getattr(old, name) for name in ("said_at", "kind", "project", "utility")}
            require_replaceable(old)
            batch.put(new := replace(worded[0], **kept | changes), *embeddings)
            supersede(batch, old, new)
            carry_links(context.view, batch, old, new)
            await carry_disputes(context, batch, new)
        else:
            batch.amend(old, **changes)

    await context.transact(write, old.space)
    return memory_reply(context, await app_memory(context, request.memory_id))


def _changes(context: Context, old: Memory, request: AppMemoryChange) -> dict[str, Any]:
    metadata = own_metadata(old) if request.metadata is None else masked(request.metadata)
    renumbered = session_of(metadata) != session_of(old.metadata)
    return {
        "tier": request.tier or old.tier,
        "importance": old.importance if request.importance_score is None else request.importance_score,
        "tags": old.tags if request.tags is None else (*masked(request.tags), *artifact_tags(old)),
        "metadata": with_state(metadata, replace(state_of(old), id=stable_id(old), updated_at=context.now)),
        "session_id": session_of(metadata) if renumbered else old.session_id,
    }


class AppDeleted(Reply, omit_defaults=True):
    deleted: bool
    memories_deleted: int | None = None


@operation(needs=Permission.WRITE, effect="changes")
async def delete_app_memory(context: Context, request: AppMemoryNamed) -> AppDeleted:
    """Archive an application's memory with all its versions. restore_memory undoes this."""

    async def write(batch: Batch) -> Memory:
        memory = await app_memory(context, request.memory_id, request.requesting_entity_id, change=True)
        require_unpinned(memory)
        archive(context, batch, memory)
        return memory

    memory = await context.transact(write, context.caller.private_space)
    for version in (*edits_of(tenant_context(context).view, stable_id(memory))[:-1], memory):
        if version.sources:  # a message or a session's summary holds its words too
            await retried(context, partial(forget, request=Target(version.id)))
    return AppDeleted(True)
