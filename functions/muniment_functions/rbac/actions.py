"""What a caller can do to some memories, by the checks that the operations themselves make."""

from collections.abc import Callable
from typing import Annotated, Any

from msgspec import Meta

from muniment_core.errors import MunimentError
from muniment_core.identity import group_of
from muniment_core.pacing import paced
from muniment_core.records import Memory
from muniment_core.vocabulary import Label
from muniment_functions.domain.history import may_alter, may_withdraw, require_replaceable, require_unpinned
from muniment_functions.domain.scope import PRIVATE
from muniment_functions.rbac.moving import movable
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission


class Targets(Request, frozen=True):
    memory_ids: Annotated[tuple[Label, ...], Meta(max_length=200)]


class Possible(Reply):
    owner: str
    kept_in: str  # a group, or `private`
    change: bool
    correct: bool
    archive: bool
    restore: bool
    withdraw: bool  # forget takes it out of the group, and its owner keeps it
    move_to: list[str]


class Actions(Reply):
    actions: dict[str, Possible]


@operation(needs=Permission.READ, effect="reads")
async def list_actions(context: Context, request: Targets) -> Actions:
    """Say for each memory whether you may `change` it at all, and can now correct, archive, restore or move it.

    Ids that you cannot read are left out.
    """
    memories = context.view.each(request.memory_ids)
    context.view.opened.clear()  # no text is shown, so this is no read of a private space
    return Actions({memory.id: _possible(context, memory) async for memory in paced(memories)})


def _possible(context: Context, memory: Memory) -> Possible:
    caller = context.caller
    change = may_alter(caller, memory)
    groups = sorted(context.directory.groups if caller.is_admin else caller.groups)
    kept_in = group_of(memory.home) or PRIVATE
    elsewhere = [group for group in (*groups, PRIVATE) if group != kept_in]
    restorable = bool(memory.archived_at or (memory.superseded_by and memory.tier == "semantic"))
    return Possible(
        owner=memory.owner,
        kept_in=kept_in,
        change=change,
        correct=change and _passes(require_replaceable, memory),
        archive=change and not restorable and _passes(require_unpinned, memory),
        restore=change and restorable,
        withdraw=may_withdraw(caller, memory),
        move_to=[group for group in elsewhere if _passes(movable, context, memory, group)],
    )


def _passes(check: Callable[..., object], *arguments: Any) -> bool:
    try:
        check(*arguments)
    except MunimentError:
        return False
    return True
