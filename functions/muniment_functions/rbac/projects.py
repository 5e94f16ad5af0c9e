"""Binding a project to a group, and a member's consent to share their lessons from it."""

import asyncio
from functools import partial

from muniment_core.changes import Batch
from muniment_core.errors import Conflict, Invalid
from muniment_core.identity import ACCESS, INSIGHTS, ONBOARDING, Binding, Sharing, group_space
from muniment_core.pacing import paced
from muniment_core.records import Memory, Placement, derived_id
from muniment_core.vocabulary import Label, Role
from muniment_functions.domain.history import show_to
from muniment_functions.domain.rows import Row, row_for
from muniment_functions.domain.scope import bound_group, group_named, project_named
from muniment_functions.domain.teams.lessons import own_in, shareable, sharing_group, sharing_id
from muniment_functions.domain.teams.personal import is_personal
from muniment_functions.domain.teams.proposals import offers, propose_agreed
from muniment_functions.rbac.groups import bound_projects
from muniment_functions.runtime.arguments import Identifier
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission, authorize

PER_COMMIT = 500
MOST_FACTS = 200


class OneProject(Request, frozen=True, kw_only=True):
    project: Label | None = None


class ProjectBinding(OneProject, frozen=True, kw_only=True):
    group_id: Identifier
    bound: bool = True


class BoundProjects(Reply):
    group_id: str
    projects: list[str]


@operation(needs=Permission.MANAGE, effect="changes")
async def bind_project(context: Context, request: ProjectBinding) -> BoundProjects:
    """Bind a project to a group that you manage, or with `bound: false` release it. Gives the group's projects.

    What members then state in the project with add_memory, add_rule or think_commit goes to the group, unless it is
    personal or names another `group_id`. Lessons go only with each member's consent: see share_lessons. For someone
    in several groups that bind one project, the first to bind it counts.
    """
    project, group_id = _project(context, request), request.group_id
    authorize(context.caller, Permission.MANAGE, "bind a project", group_space(group_id))
    if group_named(context, group_id).id in (ONBOARDING, INSIGHTS):
        raise Invalid(f"`{group_id}` has no members who share memories. Give another group_id.")
    key = derived_id("binding", project, group_id)

    async def write(batch: Batch) -> None:
        if request.bound == (key in context.directory.bindings):
            return
        if request.bound:
            batch.put(Binding(id=key, project=project, group_id=group_id, created_at=context.now))
        else:  # binding it again must not bring old consents back to life
            consents = context.directory.sharings.values()
            batch.delete(Sharing, *(s.id for s in consents if (s.project, s.group_id) == (project, group_id)))
            batch.delete(Binding, key)
        batch.notes.append(f"{project!a} is {'bound' if request.bound else 'no longer bound'} to {group_id}")

    await context.transact(write, ACCESS)
    return BoundProjects(group_id, bound_projects(context, group_id))


class ProjectShown(Reply):
    project: str
    group_id: str | None
    role: Role | None
    sharing: bool
    shared_lessons: int
    proposals: int


@operation(needs=Permission.READ, effect="reads")
async def get_project(context: Context, request: OneProject) -> ProjectShown:
    """Show which of your groups a project is bound to, what you share from it, and how many proposals wait for you."""
    project = _project(context, request)
    group = bound_group(context, project)
    audiences = own_in(context, project, ["lesson"]).counts("audience")
    shared = sum(count for audience, count in audiences.items() if len(audience) > 1)
    role = context.caller.role_in(group_space(group)) if group else None
    waiting = await offers(context, group) if group else []
    return ProjectShown(project, group, role, bool(sharing_group(context, project)), shared, len(waiting))


class SharingChange(OneProject, frozen=True, kw_only=True):
    sharing: bool = True
    earlier: bool = False
    dry_run: bool = False


class SharingChanged(Reply):
    project: str
    group_id: str | None
    sharing: bool
    lessons: int
    kept_private: int
    rows: list[Row]
    facts: list[Row]


@operation(needs=Permission.WRITE, effect="changes")
async def share_lessons(context: Context, request: SharingChange) -> SharingChanged:
    """Let the group that a project is bound to read your lessons from it, or with `sharing: false` stop.

    With `earlier` the lessons so far are shared too, or withdrawn: `lessons` counts them. Prompts and turns are never
    shared, nor is a lesson that quotes a prompt or speaks of you, or that was withdrawn by its id: `kept_private`
    counts those. `dry_run` changes nothing, and gives the `rows` that would go and your private `facts` of the project,
    which move_memory can share.
    While you share, an instruction that you and another member who shares both give is proposed to the moderators.
    """
    project, caller = _project(context, request), context.caller
    group = bound_group(context, project)
    if request.sharing:
        if not group:
            raise Conflict(f"`{project}` is bound to none of your groups. Ask a group's admin to call bind_project.")
        authorize(caller, Permission.WRITE, "share lessons", group_space(group))
    if not request.dry_run:
        await _consent(context, project, group if request.sharing else None)
    going, kept = await _earlier(context, project, group if request.sharing else None) if request.earlier else ([], 0)
    reply = SharingChanged(project, group, bool(sharing_group(context, project)), len(going), kept, [], [])
    if request.dry_run:
        reply.rows = [row_for(context.view, lesson) async for lesson in paced(going)]
        reply.facts = await _private_facts(context, project) if request.sharing else []
        return reply

    async def write(part: list[Memory], batch: Batch) -> None:
        batch.urgent = not request.sharing
        if sharing_group(context, project) == (group if request.sharing else None):
            show_to(batch, context.view.each(lesson.id for lesson in part), group if request.sharing else None)

    for start in range(0, len(going), PER_COMMIT):
        part = going[start : start + PER_COMMIT]
        await context.transact(partial(write, part), caller.private_space, *part[0].shared_with)
    if request.earlier:
        await propose_agreed(context, project, list(own_in(context, project, ["rule"]).newest_first()))
    return reply


def _project(context: Context, request: OneProject) -> str:
    if not (project := project_named(context, request.project)):
        raise Invalid("Give `project`, or call from inside a repository.")
    return project


async def _consent(context: Context, project: str, group: str | None) -> None:
    """It locks the private space too, so that no lesson is on its way to the group once this has returned."""
    owner = context.caller.owner
    key = sharing_id(owner, project)

    async def write(batch: Batch) -> None:
        before = context.directory.sharings.get(key)
        if group == (before.group_id if before else None):
            return
        if group:
            batch.put(Sharing(id=key, owner=owner, project=project, group_id=group))
        else:
            batch.delete(Sharing, key)
        batch.notes.append(f"{owner} shares lessons from {project!a} with {group or 'nobody'}")

    await context.transact(write, ACCESS, context.caller.private_space)


async def _earlier(context: Context, project: str, group: str | None) -> tuple[list[Memory], int]:
    """The lessons to share with the group, or with none to withdraw, and how many cannot be shared."""
    view = own_in(context, project, ["lesson"], history=not group)
    lessons = [lesson async for lesson in paced(view.newest_first())]
    if not group:
        return [lesson for lesson in lessons if lesson.shared_with], 0
    waiting = [
        lesson for lesson in lessons if lesson.project == project and group_space(group) not in lesson.shared_with
    ]
    held_back = {each.id for each in await context.fetch(Placement, [each.id for each in waiting]) if each.held_back}
    going = await shareable(context, [lesson for lesson in waiting if lesson.id not in held_back])
    return going, len(waiting) - len(going)


async def _private_facts(context: Context, project: str) -> list[Row]:
    facts = own_in(context, project, ["fact"]).newest_first()
    stated = [fact async for fact in paced(facts) if fact.tier == "semantic" and not fact.is_inferred][:MOST_FACTS]
    owner, models = context.caller.owner, context.models
    of_the_work = await asyncio.to_thread(
        lambda: [each for each in stated if not is_personal(each.content, owner, models)]
    )
    return [row_for(context.view, fact) for fact in of_the_work]
