"""add_memory, and its two relatives for programs: storing a text as it is, and a dry run."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

from msgspec import Meta

from muniment_core.errors import Invalid
from muniment_core.identity import group_of
from muniment_core.pacing import offloaded
from muniment_core.records import Memory
from muniment_core.text.dates import Period, parse_period
from muniment_core.text.secrets import mask
from muniment_core.vocabulary import EdgeType, Label, MemoryType, Tags, Tier
from muniment_functions.domain.leases import touch
from muniment_functions.domain.notices import deliver
from muniment_functions.domain.scope import PRIVATE, Place, branch_in, place_for, team_place
from muniment_functions.domain.teams.facts import propose_stated, remember_for_team
from muniment_functions.domain.write.apply import Added, Outcome, shown
from muniment_functions.domain.write.drafts import described, draft, said_at
from muniment_functions.domain.write.embedding import embed
from muniment_functions.domain.write.pipeline import LONGEST_INLINE, atoms_of, remember, without_supplied
from muniment_functions.runtime.arguments import Identifier, Ids, Share, Text, Time
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission, authorize


class WriteOptions(Request, frozen=True, kw_only=True):
    user_id: Label | None = None
    group_id: Identifier | None = None
    project: Label | None = None
    time: Annotated[Time, Meta(description="when it was said")] | None = None
    event_time: Time | None = None
    tags: Tags = ()
    tier: Tier = "semantic"
    agent_id: Label | None = None
    importance: Share | None = None
    properties: dict[str, Any] | None = None

    def place(self, context: Context) -> Place:
        group_id = self.group_id or (None if self.tier == "semantic" else PRIVATE)
        return place_for(context, group_id, self.user_id, self.project)

    def when(self) -> Period | None:
        return parse_period(self.event_time) if self.event_time else None

    def fields(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in ("tags", "tier", "agent_id", "importance")}
        return named | {"metadata": self.properties}


class Message(WriteOptions, frozen=True, kw_only=True):
    message: Text
    replaces: Annotated[Label, Meta(description="id that this corrects")] | None = None
    because: Annotated[Ids, Meta(description="ids of its reasons")] = ()


@operation(needs=Permission.WRITE, effect="adds", core=True)
async def add_memory(context: Context, request: Message) -> Added:
    """Remember a decision, preference, rule or fact that will matter later. Put any `needs_clarification` to the user.

    The message is split into facts. Each is added, recognised, or replaces what it makes untrue; in doubt both are
    kept, and resolve_contradiction takes the answer. With `replaces` the message stays whole, and goes where the
    memory that it replaces is. Past 4,000 characters the text is stored at once, and its facts follow: see
    get_add_status. `notices` tells, once, of a long message that failed and of colleagues' disputes with your facts.
    In a project that is bound to your group it goes there, except what is personal. A worker's rule is proposed.
    """
    fields = request.fields()
    if request.replaces:
        place = _beside(context, request, context.memory(request.replaces))
        fields["project"] = place.project
    else:
        place = request.place(context)
    said, when = said_at(context, request.time), request.when()
    if request.agent_id:
        await touch(context, request.agent_id)
    fields |= {"because": request.because, "replaces": request.replaces, "said": said, "when": when}
    if team := _team_for(context, request, place):
        reply = await remember_for_team(context, team, request.message, **fields)
    else:
        reply = await remember(context, place, request.message, **fields)
        if group_of(place.space) and not context.caller.may_in(place.space, Permission.MODERATE):
            await propose_stated(context, place, reply)
    reply.notices = await deliver(context, place.user_id)
    return reply


def _team_for(context: Context, request: Message, place: Place) -> Place | None:
    """Where it goes if a binding decides that. A correction goes there only if what it replaces is there."""
    if request.group_id or request.tier != "semantic":
        return None
    if not request.replaces:
        return team_place(context, place)
    team = team_place(context, replace(place, user_id=request.user_id or context.caller.owner))
    return place if team and team.space == place.space else None


def _beside(context: Context, request: Message, old: Memory) -> Place:
    spaces = (old.home, *old.audience)
    home = next((space for space in spaces if context.caller.may_in(space, Permission.WRITE)), old.space)
    may_speak_for = context.caller.may_in(home, Permission.MODERATE) and not old.is_shared_lesson
    user_id = request.user_id or (old.user_id if may_speak_for else None)
    place = place_for(context, request.group_id or group_of(home) or PRIVATE, user_id, request.project)
    project = context.view.aliases.canonical(old.project)
    return place if request.project else replace(place, project=project, branch=branch_in(context, project))


class Verbatim(WriteOptions, frozen=True, kw_only=True):
    content: Text
    kind: Literal["fact", "rule"] = "fact"
    session_id: Label | None = None
    memory_type: MemoryType | None = None


@operation(needs=Permission.WRITE, effect="adds")
async def store_memory(context: Context, request: Verbatim) -> Outcome:
    """Store a text as one new memory, with its secrets masked. It is not split, and is compared with nothing.

    An episodic or short-term one ages as the charter says, unless its `properties` hold `muniment:kept`.
    """
    place, atom = request.place(context), await described(request.content)
    if request.kind == "rule":
        authorize(context.caller, Permission.MODERATE, "adopt a rule", place.space)
    fields = request.fields() | {name: getattr(request, name) for name in ("kind", "session_id", "memory_type")}
    drafting = partial(draft, context, place, atom, said_at(context, request.time), request.when(), **fields)
    memory = await offloaded(len(atom.content), drafting)
    embeddings = await embed(context, [memory])
    await context.put(place.audience, memory, *embeddings)
    return Outcome(memory.id, shown(memory), "add")


class Sample(Request, frozen=True):
    message: Text
    time: Time | None = None


class Extracted(Reply):
    content: str
    memory_type: MemoryType
    importance: float
    certainty: float
    entities: tuple[str, ...]
    event_time: datetime
    is_rule: bool
    links: tuple[tuple[EdgeType, int], ...]  # each to the fact at that place in the list


class Extraction(Reply):
    facts: list[Extracted]
    warnings: tuple[str, ...]


@operation(needs=Permission.WRITE, effect="reads")
async def preview_extraction(context: Context, request: Sample) -> Extraction:
    """Show the facts that add_memory would draw from a message of up to 4,000 characters. Nothing is stored."""
    if len(request.message) > LONGEST_INLINE:
        raise Invalid(f"A preview takes up to {LONGEST_INLINE:,} characters. Send the message in parts.")
    said, text = said_at(context, request.time), without_supplied(mask(request.message))
    atoms, warnings = await atoms_of(context, text) if text else ([], ())
    place = place_for(context, PRIVATE, None, None)
    facts = [
        Extracted(a.content, a.memory_type, a.importance, a.certainty, a.entities, start, a.is_rule, a.links)
        for a in atoms
        for start in [draft(context, place, a, said).valid_from]
    ]
    return Extraction(facts, warnings)
