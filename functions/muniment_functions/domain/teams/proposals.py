"""Rules that members offer to a group: those that a worker states, and instructions on which two members agree.

A proposal points to its member's own memory, so it ends when they forget, change or erase that.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from muniment_core.changes import Batch
from muniment_core.identity import group_space, private_space
from muniment_core.index import Filter, View
from muniment_core.models import Nli
from muniment_core.records import Memory, derived_id
from muniment_core.records.writes import Proposal
from muniment_core.text.analysis import wording
from muniment_functions.domain.history import is_current
from muniment_functions.domain.teams.lessons import sharers, sharing_group
from muniment_functions.language import stance
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.permissions import Caller, Permission

LEAST_COSINE, NEAREST = 0.6, 3


@dataclass(frozen=True)
class Offer:
    """The open proposals of one topic, oldest first, and their memories."""

    proposals: list[Proposal]
    memories: list[Memory]

    @property
    def first(self) -> Proposal:
        return self.proposals[0]


async def propose(context: Context, group_id: str, topics: Sequence[Sequence[Memory]]) -> set[str]:
    """Each topic is some memories that say the same. Returns the statuses that they then have."""
    space = group_space(group_id)

    async def write(batch: Batch) -> set[str]:
        known, statuses = await context.find(Proposal, group_id=group_id), set[str]()
        topic_of = {proposal.memory_id: proposal.topic for proposal in known}
        declined = {proposal.topic for proposal in known if proposal.status == "declined"}
        for memories in topics:
            first = memories[0]
            adopted = context.view.where(Filter(spaces=[space], projects=[first.project, None], kinds=["rule"]))
            if adopted.worded_like([memory.content for memory in memories]):
                continue
            topics_so_far = (topic_of[memory.id] for memory in memories if memory.id in topic_of)
            topic = next(topics_so_far, derived_id("topic", group_id, first.project, wording(first.content)))
            for memory in memories:
                proposal = Proposal(
                    id=derived_id("proposal", group_id, memory.id),
                    group_id=group_id,
                    topic=topic,
                    memory_id=memory.id,
                    memory_space=memory.space,
                    status="declined" if topic in declined else "open",
                    at=context.now,
                )
                statuses.add(proposal.status)
                if memory.id not in topic_of or not memory.speaker:  # only stating it again reopens one
                    batch.put(proposal)
        return statuses

    return await context.transact(write, space) if topics else set()


async def propose_agreed(context: Context, project: str | None, memories: Sequence[Memory]) -> None:
    """Propose those of the caller's instructions that another member, who also shares, has given too."""
    group = sharing_group(context, project)
    own = [memory for memory in memories if _was_overheard(memory) and memory.project]
    if not (group and own):
        return
    others = sharers(context, project, group) - {context.caller.owner}
    wanted = Filter(spaces=[*map(private_space, others)], projects=[project], kinds=["rule"])
    theirs, topics = _whole_view(context).where(wanted), []
    for rule in own if theirs.size() else ():
        vector = context.view.vectors(np.array([context.view.row_of(rule.id)]))[0]
        rows = theirs.nearest(vector, NEAREST)
        near = list(filter(_was_overheard, map(theirs.memory, rows[theirs.vectors(rows) @ vector >= LEAST_COSINE])))
        if agreeing := await asyncio.to_thread(_agreeing, rule, near, context.models.nli):
            topics.append([*agreeing, rule])
    await propose(context, group, topics)


async def offers(context: Context, group_id: str | None = None) -> list[Offer]:
    """What waits for the caller, in the groups that they moderate. Oldest first."""
    caller, found = context.caller, []
    for group in sorted(context.directory.groups) if caller.is_admin else caller.groups:
        if group_id in (None, group) and caller.may_in(group_space(group), Permission.MODERATE):
            found += _open_offers(context, await context.watched(Proposal, group_id=group))
    return sorted(found, key=lambda offer: offer.first.at)


def _open_offers(context: Context, proposals: list[Proposal]) -> list[Offer]:
    view, by_topic = _whole_view(context), dict[str, Offer]()
    sharers_of = cache(partial(sharers, context))
    waiting = (proposal for proposal in proposals if proposal.status == "open")
    for proposal in sorted(waiting, key=lambda each: (each.at, each.id)):
        memory = view.get(proposal.memory_id)
        if not memory or not is_current(memory) or memory.space != proposal.memory_space:
            continue
        if memory.is_inferred and memory.owner not in sharers_of(memory.project, proposal.group_id):
            continue
        offer = by_topic.setdefault(proposal.topic, Offer([], []))
        offer.proposals.append(proposal)
        offer.memories.append(memory)
    return [offer for offer in by_topic.values() if _is_stated_or_agreed(offer.memories)]


def _is_stated_or_agreed(memories: list[Memory]) -> bool:
    return len({memory.owner for memory in memories}) > 1 or not all(memory.is_inferred for memory in memories)


def _was_overheard(memory: Memory) -> bool:
    """An instruction from a conversation. A rule that someone stated in private on purpose is never proposed."""
    return memory.kind == "rule" and memory.is_inferred and memory.user_id == memory.owner


def _agreeing(rule: Memory, others: list[Memory], nli: Nli) -> list[Memory]:
    def follows(evidence: Memory, claim: Memory) -> bool:
        return stance(evidence.content, claim.content, nli.judge) == "supports"

    return [other for other in others if follows(rule, other) or follows(other, rule)]


def _whole_view(context: Context) -> View:
    return context.acting_as(Caller.system()).view
