"""Changing one memory. Its history is kept, and each change can be undone."""

from typing import Any

from msgspec.structs import replace

from muniment_core.changes import Batch
from muniment_core.pacing import offloaded
from muniment_core.records import Memory
from muniment_core.text.dates import Period, parse_period
from muniment_core.text.secrets import mask
from muniment_core.vocabulary import Label, Tags
from muniment_functions.curate.feedback import rated
from muniment_functions.domain.history import (
    alterable_copies,
    audiences,
    carry_links,
    ended_with,
    is_current,
    may_withdraw,
    require_replaceable,
    require_right,
    require_unpinned,
    show_to,
    still_held_by,
    supersede,
)
from muniment_functions.domain.lifecycle import UNRATED
from muniment_functions.domain.rows import rivals
from muniment_functions.domain.scope import branch_in, place_beside, reaches
from muniment_functions.domain.teams.personal import holds_something_personal
from muniment_functions.domain.write.apply import shown
from muniment_functions.domain.write.drafts import draft, masked
from muniment_functions.domain.write.embedding import embed
from muniment_functions.domain.write.pipeline import LONGEST_INLINE
from muniment_functions.domain.write.recheck import dispute_contradictions
from muniment_functions.language import describe
from muniment_functions.runtime.arguments import Share, Text, Time
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Target, operation
from muniment_functions.runtime.permissions import Permission

_INHERITED = (
    "owner",
    "kind",
    "tier",
    "tags",
    "metadata",
    "importance",
    "utility",
    "agent_id",
    "files",
    "work",
    "globs",
)
_NO_LONGER_SHARED = "The lesson is no longer shared: its new words may be personal, or you may not write in its group."


class Revision(Target, frozen=True):
    new_content: Text | None = None
    tags: Tags | None = None
    importance: Share | None = None
    properties: dict[str, Any] | None = None
    event_time: Time | None = None
    user_id: Label | None = None  # gives no access: the memory keeps its own


class Revised(Reply, omit_defaults=True):
    memory_id: str
    updated: bool
    new_content: str
    replaces: str | None = None
    still_held_by: tuple[str, ...] = ()
    disputed_by: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def successor_of(context: Context, old: Memory, text: str, when: Period | None = None, **changes: Any) -> Memory:
    """A new version with a masked text. It stays its owner's, whoever writes it."""
    fields = {name: getattr(old, name) for name in _INHERITED} | changes
    return draft(context, place_beside(context, old), describe(text), context.now, when, **fields)


@operation(needs=Permission.WRITE, effect="changes", tool=True)
async def update_memory(context: Context, request: Revision) -> Revised:
    """Correct a memory. New content gets a new id, and the old stays in its history.

    The new version keeps the old one's links. `tags`, `importance` and `properties` replace the old values, and
    without new content they are changed in place. `event_time` dates the new content.

    It also replaces colleagues' copies of the fact, where you may change them. The owners of the rest are in
    `still_held_by`. A dispute is opened with whatever the new content disagrees with: see `disputed_by`.
    On a branch, the correction of a fact from outside it holds only there, until the branch is merged.
    """
    old = _editable(context, request.memory_id)
    given = {"tags": request.tags, "importance": request.importance, "metadata": request.properties}
    changes = {name: masked(value) for name, value in given.items() if value is not None}
    text = await offloaded(len(request.new_content), mask, request.new_content) if request.new_content else old.content

    async def relabel(batch: Batch) -> None:
        batch.amend(_editable(context, old.id), **changes)

    if text == old.content:
        if changes:
            await context.transact(relabel, *old.audience)
        return Revised(old.id, bool(changes), shown(old))
    when = parse_period(request.event_time) if request.event_time else None
    new = await offloaded(len(text), lambda: successor_of(context, old, text, when, **changes))
    if old.tier == "semantic" and (branch := branch_in(context, old.project)) not in (None, old.unmerged_branch):
        new = replace(new, branch=branch, overrides=(old.id,))
    elif old.unmerged_branch:
        new = replace(new, overrides=old.overrides)
    if new.is_shared_lesson and await holds_something_personal(text, old.owner, context.models):
        new = replace(new, shared_with=())
    embeddings = await embed(context, [new])

    async def write(batch: Batch) -> None:
        batch.put(new, *embeddings)
        for copy in (_editable(context, old.id), *alterable_copies(context, old)):
            if reaches(new, copy):
                supersede(batch, copy, new)
        carry_links(context.view, batch, old, new)
        await dispute_contradictions(context, batch)

    await context.transact(write, *audiences(context, old))
    reply = Revised(new.id, True, shown(new), old.id, still_held_by(context, old), _disputed_by(context, new))
    if old.is_shared_lesson and not new.is_shared_lesson:
        reply.warnings = (_NO_LONGER_SHARED,)
    return reply


def _disputed_by(context: Context, memory: Memory) -> tuple[str, ...]:
    return tuple(rival.id for rival in rivals(context.view, memory))


def _editable(context: Context, memory_id: str) -> Memory:
    memory = context.memory(memory_id)
    require_right(context.caller, memory)
    require_replaceable(memory)
    return memory


class Standing(Reply, omit_defaults=True):
    memory_id: str
    archived: bool
    pinned: bool
    still_held_by: tuple[str, ...] = ()
    disputed_by: tuple[str, ...] = ()


@operation(needs=Permission.WRITE, effect="changes", tool=True)
async def forget(context: Context, request: Target) -> Standing:
    """Stop a memory from being recalled. restore_memory undoes this.

    The message that it was split from is archived with it. That message's other facts stay. A conversation's turn
    stays, but search no longer gives these words from it. A turn's lessons and episode are archived with the turn.
    Colleagues' copies of the fact are archived too, where you may change them: the owners of the rest are in
    `still_held_by`. A moderator who forgets a member's shared lesson takes it out of the group, and its owner keeps it.
    """
    named = context.memory(request.memory_id)
    if may_withdraw(context.caller, named):

        async def withdraw(batch: Batch) -> None:
            show_to(batch, [context.memory(named.id)], None, held_back=True)

        await context.transact(withdraw, *named.audience)
        return Standing(named.id, archived=True, pinned=False, still_held_by=(named.owner,))

    async def write(batch: Batch) -> Memory:
        memory = context.memory(request.memory_id)
        require_right(context.caller, memory)
        require_unpinned(memory)
        facts = [memory, *(alterable_copies(context, memory) if is_current(memory) else ())]
        for each in (
            *facts,
            *_excerpts_of(context, memory),
            *(message for fact in facts for message in _messages_of(context, fact)),
        ):
            if not each.archived_at:
                batch.amend(each, archived_at=context.now)
        return memory

    memory = await context.transact(write, *audiences(context, context.memory(request.memory_id)))
    return _standing(context, memory)


@operation(needs=Permission.WRITE, effect="changes", tool=True)
async def restore_memory(context: Context, request: Target) -> Standing:
    """Bring back a memory that was archived, or wrongly superseded.

    What replaced it stays, and the two are in dispute unless they agree: see `disputed_by`.
    """

    async def write(batch: Batch) -> Memory:
        memory = context.memory(request.memory_id)
        require_right(context.caller, memory)
        for copy in (memory, *ended_with(context, memory)):
            if copy.archived_at:
                _unarchive(context, batch, copy)
            elif copy.superseded_by:
                batch.amend(copy, superseded_by=None, valid_to=None)
        await dispute_contradictions(context, batch)
        return memory

    memory = await context.transact(write, *audiences(context, context.memory(request.memory_id)))
    return _standing(context, memory)


def _unarchive(context: Context, batch: Batch, memory: Memory) -> None:
    batch.amend(memory, archived_at=None)
    for excerpt in _excerpts_of(context, memory):
        if excerpt.archived_at == memory.archived_at:
            batch.amend(excerpt, archived_at=None)
    if memory.tier != "semantic":  # asking for it is a use, or the next pass over the tiers would archive it again
        batch.amend(memory, tier="episodic", utility=rated(max(memory.utility, UNRATED), useful=True))
    for message in _messages_of(context, memory):
        if not any(fact.archived_at for fact in context.view.referring_to(message.id) if fact.id != memory.id):
            batch.amend(message, archived_at=None)


def _excerpts_of(context: Context, turn: Memory) -> list[Memory]:
    drawn = context.view.referring_to(turn.id) if turn.kind == "turn" else ()
    return [
        each for each in drawn if each.kind in ("lesson", "episode") and each.space == turn.space and not each.pinned
    ]


def _messages_of(context: Context, fact: Memory) -> list[Memory]:
    """The short messages that hold a fact's words. A transcript's turns and a long text hold much else."""
    return [
        source
        for source in context.view.each(fact.sources)
        if (source.kind, source.speaker, source.space, source.owner) == ("turn", None, fact.space, fact.owner)
        and not source.pinned
        and len(source.content) <= LONGEST_INLINE
    ]


class Pinning(Target, frozen=True):
    pinned: bool = True


@operation(needs=Permission.WRITE, effect="changes", tool=True)
async def pin_memory(context: Context, request: Pinning) -> Standing:
    """Pin a memory, so that nothing replaces or archives it, or release it."""

    async def write(batch: Batch) -> Memory:
        memory = context.memory(request.memory_id)
        require_right(context.caller, memory)
        if memory.pinned != request.pinned:
            batch.amend(memory, pinned=request.pinned)
        return memory

    memory = await context.transact(write, *context.memory(request.memory_id).audience)
    return _standing(context, memory)


def _standing(context: Context, memory: Memory) -> Standing:
    memory = context.memory(memory.id)
    held = still_held_by(context, memory) if memory.archived_at else ()
    return Standing(memory.id, memory.archived_at is not None, memory.pinned, held, _disputed_by(context, memory))
