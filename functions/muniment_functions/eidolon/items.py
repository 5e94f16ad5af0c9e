"""Adding, reading, changing and deleting an application's entities, artifacts, relations, events and grants."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import asdict, replace

from muniment_core.changes import Batch
from muniment_core.errors import Conflict, Forbidden, Invalid, NotFound
from muniment_core.pacing import offloaded, paced
from muniment_core.records.eidolon import (
    ITEM_TYPES,
    AppGrant,
    Artifact,
    Entity,
    Event,
    Item,
    ItemKind,
    NodeType,
    Relation,
    stable_id,
)
from muniment_core.text.dates import parse_time
from muniment_core.vocabulary import Label, Tags, Tier
from muniment_functions.domain.history import require_unpinned
from muniment_functions.domain.write.drafts import masked
from muniment_functions.domain.write.embedding import embed
from muniment_functions.eidolon.access import AgentRequest, tenant_view
from muniment_functions.eidolon.memories import ARTIFACT_TAG, AppDeleted, NewAppMemory, draft_memory
from muniment_functions.eidolon.storage import AnyItem, count_event, find_item, index_key, items_of, new_item
from muniment_functions.runtime.arguments import MAX_TEXT, Text, Time
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

Name = Annotated[str, Meta(max_length=1000, pattern=r"\S")]

MOST_CHUNKS, MOST_CHUNKED = 5000, 2 * MAX_TEXT


class NewAppItem(AgentRequest, frozen=True):
    kind: Literal["entity", "artifact", "relation", "event", "grant"]
    type: Label | None = None
    name: Name | None = None
    content: Text | None = None
    from_type: NodeType | None = None
    from_id: Label | None = None
    to_type: NodeType | None = None
    to_id: Label | None = None
    weight: float | None = None
    scope_tier: Tier | None = None
    scope_tag: Label | None = None
    properties: dict[str, Any] | None = None
    tags: Tags = ()
    time: Time | None = None


class AppItem(Reply):
    id: str
    tenant_id: str
    kind: ItemKind
    type: str
    name: str | None
    content: str | None
    from_type: NodeType | None
    from_id: str | None
    to_type: NodeType | None
    to_id: str | None
    weight: float | None
    scope_tier: Tier | None
    scope_tag: str | None
    properties: dict[str, Any]
    tags: tuple[str, ...]
    created_at: datetime
    updated_at: datetime


def item_reply(item: Item) -> AppItem:
    fields = {name: getattr(item, name) for name in AppItem.__struct_fields__ if name != "tenant_id"}
    return AppItem(tenant_id=item.owner, **fields)


def checked_item(context: Context, request: NewAppItem) -> Item:
    kind = ITEM_TYPES[request.kind]
    if missing := [name for name in kind.required if getattr(request, name) is None]:
        raise Invalid(f"The {request.kind} lacks `{'`, `'.join(missing)}`. Add what is missing.")
    if kind is Event and (request.from_type or request.to_type or request.to_id):
        raise Invalid("An event has only an actor, in `from_id`. Leave out `from_type`, `to_type` and `to_id`.")
    fields = {name: value for name, value in asdict(request).items() if name in Item.__struct_fields__}
    del fields["kind"]
    return new_item(context, kind, **fields, created_at=parse_time(request.time) if request.time else None)


@operation(needs=Permission.WRITE, effect="adds")
async def add_app_item(context: Context, request: NewAppItem) -> AppItem:
    """Store an application's entity, artifact, relation, event or grant. Each has a `type`, and may have `properties`.

    An entity has a `name`, and its primary artifact in `to_id`. An artifact has `content`, and its media type in
    `name`. A relation has both ends and a `weight`. An event has its actor in `from_id`, and a `time`. A grant, of the
    type `read` or `read-write`, opens the memories of the agent `from_id` to the agent `to_id` or else to all, within
    `scope_tier` and `scope_tag`.
    """
    item = await offloaded(len(request.content or ""), checked_item, context, request)

    async def write(batch: Batch) -> None:
        if isinstance(item, AppGrant):
            await _check_grant(context, item, request.requesting_entity_id)
        if isinstance(item, Event):
            await count_event(context, batch, item, 1)
        batch.put(item)

    await context.transact(write, item.space)
    return item_reply(item)


async def _check_grant(context: Context, grant: AppGrant, agent: str | None) -> None:
    if grant.type not in ("read", "read-write"):
        raise Invalid("The `type` of a grant is read or read-write.")
    if {grant.from_type, grant.to_type} - {None, "entity"}:
        raise Invalid("A grant is from one agent to another. Leave out `from_type` and `to_type`.")
    _require_grantor(grant, agent)
    for other in await items_of(context, AppGrant, from_id=grant.from_id):
        if (other.to_id, other.scope_tier, other.scope_tag) == (grant.to_id, grant.scope_tier, grant.scope_tag):
            raise Conflict(f"The grant `{other.id}` has the same owner, grantee and scope. Delete it first.")


def _require_grantor(grant: AppGrant, agent: str | None) -> None:
    if agent not in (None, grant.from_id):
        raise Forbidden(f"`{agent}` can give and revoke only grants of its own memories.")


class AppItemNamed(AgentRequest, frozen=True):
    kind: ItemKind
    item_id: Label


async def _require_item(context: Context, kind: type[AnyItem], item_id: str) -> AnyItem:
    if not (item := await find_item(context, kind, item_id)):
        raise NotFound(f"There is no {kind.kind_name} `{item_id}` in this application. Check the id.")
    return item


@operation(needs=Permission.READ, effect="reads")
async def get_app_item(context: Context, request: AppItemNamed) -> AppItem:
    """Read one of an application's entities, artifacts, relations, events, grants, lifecycle runs or ingest traces."""
    return item_reply(await _require_item(context, ITEM_TYPES[request.kind], request.item_id))


class AppEntityChange(Request, frozen=True):
    item_id: Label
    type: Label | None = None
    name: Name | None = None
    to_id: Annotated[str, Meta(max_length=256, description="the primary artifact, or empty for none")] | None = None
    properties: dict[str, Any] | None = None
    tags: Tags | None = None


@operation(needs=Permission.WRITE, effect="changes")
async def change_app_entity(context: Context, request: AppEntityChange) -> AppItem:
    """Replace fields of an application's entity."""
    changes = {
        name: masked(value) for name, value in asdict(request).items() if name != "item_id" and value is not None
    }
    if "to_id" in changes:
        artifact = changes["to_id"] or None
        changes |= {"to_id": artifact, "to_key": artifact and index_key(context, Entity, artifact)}

    async def write(batch: Batch) -> AppItem:
        entity = replace(await _require_item(context, Entity, request.item_id), **changes, updated_at=context.now)
        batch.put(entity)
        return item_reply(entity)

    return await context.transact(write, context.caller.private_space)


@operation(needs=Permission.WRITE, effect="changes")
async def delete_app_item(context: Context, request: AppItemNamed) -> AppDeleted:
    """Archive an application's item with its relations, or revoke a grant.

    An artifact takes the memories drawn from it along. An entity's grants end, and its memories stay.
    """

    async def write(batch: Batch) -> AppDeleted:
        item = await _require_item(context, ITEM_TYPES[request.kind], request.item_id)
        if isinstance(item, AppGrant):
            _require_grantor(item, request.requesting_entity_id)
        if isinstance(item, Event):
            await count_event(context, batch, item, -1)
        for gone in (item, *await _attached(context, Relation, item.id), *await _attached(context, AppGrant, item.id)):
            if isinstance(gone, AppGrant):
                batch.delete(AppGrant, gone.id)
            else:
                batch.put(replace(gone, archived_at=context.now))
        drawn = await _archive_chunks(context, batch, item) if isinstance(item, Artifact) else None
        return AppDeleted(True, drawn)

    return await context.transact(write, context.caller.private_space)


async def _attached(context: Context, kind: type[Item], end: str) -> list[Item]:
    return [*await items_of(context, kind, from_id=end), *await items_of(context, kind, to_id=end)]


async def _archive_chunks(context: Context, batch: Batch, artifact: Artifact) -> int:
    for entity in await items_of(context, Entity, to_id=artifact.id):
        batch.put(replace(entity, to_id=None, to_key=None, updated_at=context.now))
    versions = list(tenant_view(context, tags=[ARTIFACT_TAG + artifact.id], superseded=True).newest_first())
    for version in versions:
        require_unpinned(version)
        batch.amend(version, archived_at=context.now)
    return len(set(map(stable_id, versions)))


class AppChunking(Request, frozen=True):
    chunk_size: Annotated[int, Meta(ge=1)] = 1000
    chunk_overlap: Annotated[int, Meta(ge=0)] | None = None
    owner_entity_id: Label | None = None
    memory_tier: Tier = "semantic"


class NewAppArtifact(Request, frozen=True):
    kind: Label
    mime_type: Label
    content: Text
    metadata: dict[str, Any] | None = None
    tags: Tags = ()
    auto_process: AppChunking | None = None


class AppChunk(Reply):
    id: str
    content: str
    embedding_id: str


class AppArtifactAdded(Reply, omit_defaults=True):
    artifact: AppItem
    memories: list[AppChunk] | None = None


@operation(needs=Permission.WRITE, effect="adds")
async def add_app_artifact(context: Context, request: NewAppArtifact) -> AppArtifactAdded:
    """Store an application's document and, with `auto_process`, a memory for each chunk of it.

    Chunks overlap by 200 characters unless told otherwise, or by a fifth if they are shorter than 1,000.
    """
    described = {"properties": request.metadata, "tags": request.tags}
    item = replace(NewAppItem("artifact", request.kind, request.mime_type, request.content), **described)
    artifact = await offloaded(len(request.content), checked_item, context, item)
    memories = []
    if chunking := request.auto_process:
        artifact = replace(artifact, user_id=chunking.owner_entity_id or artifact.user_id)
        each = NewAppMemory(chunking.memory_tier, "", artifact.user_id, artifact.id, tags=request.tags)
        async for number, chunk in paced(enumerate(_chunks(artifact.content or "", chunking))):
            memories.append(await draft_memory(context, replace(each, content=chunk, metadata={"chunkIndex": number})))
    artifact = replace(artifact, chunks=tuple(memory.id for memory in memories))
    await context.put([artifact.space], artifact, *memories, *await embed(context, memories))
    chunks = [AppChunk(memory.id, memory.content, memory.id) for memory in memories]
    return AppArtifactAdded(item_reply(artifact), chunks if chunking else None)


def _chunks(text: str, chunking: AppChunking) -> list[str]:
    size = chunking.chunk_size
    overlap = min(200, size // 5) if chunking.chunk_overlap is None else chunking.chunk_overlap
    if overlap >= size:
        raise Invalid("`chunk_overlap` must be less than `chunk_size`.")
    starts = range(0, max(len(text) - overlap, 1), size - overlap)
    if len(starts) > MOST_CHUNKS or len(text) + (len(starts) - 1) * overlap > MOST_CHUNKED:
        raise Invalid(
            f"That makes more than {MOST_CHUNKS:,} chunks or {MOST_CHUNKED:,} characters. "
            "Raise `chunk_size`, or lower `chunk_overlap`."
        )
    return [chunk for start in starts if (chunk := text[start : start + size]).strip()]
