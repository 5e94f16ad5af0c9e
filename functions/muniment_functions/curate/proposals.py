"""The rules that members have proposed, and a moderator's verdict on them."""

import dataclasses
from datetime import datetime
from typing import Any, Literal

from msgspec.structs import replace

from muniment_core.errors import NotFound
from muniment_core.identity import group_space
from muniment_core.records.writes import Proposal
from muniment_core.vocabulary import Label
from muniment_functions.domain.scope import EVERY_PROJECT, place_for
from muniment_functions.domain.teams.proposals import offers
from muniment_functions.domain.write.apply import Added
from muniment_functions.domain.write.pipeline import remember
from muniment_functions.runtime.arguments import Identifier
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission


class ProposalFilter(Request, frozen=True):
    group_id: Identifier | None = None


class ProposalRow(Reply):
    proposal_id: str
    content: str
    group_id: str
    project: str | None
    proposed_by: list[str]
    at: datetime


class Proposals(Reply):
    proposals: list[ProposalRow]


@operation(needs=Permission.READ, effect="reads")
async def list_proposals(context: Context, request: ProposalFilter) -> Proposals:
    """List the rules that wait for your verdict in the groups that you moderate, oldest first."""
    rows = []
    for offer in await offers(context, request.group_id):
        first, rule = offer.first, offer.memories[0]
        owners = sorted({memory.owner for memory in offer.memories})
        rows.append(ProposalRow(first.topic, rule.content, first.group_id, rule.project, owners, first.at))
    return Proposals(rows)


class ProposalVerdict(Request, frozen=True):
    proposal_id: Label
    verdict: Literal["adopt", "decline", "reopen"]


@operation(needs=Permission.MODERATE, effect="changes")
async def review_proposal(context: Context, request: ProposalVerdict) -> Added:
    """Adopt a proposed rule for its group, or decline it. Those who proposed it keep their own either way.

    The reply is that of add_rule, and empty for a declined one. The same words are not proposed again after that.
    `reopen` puts it up for review again. A rule that was adopted stays until you forget it.
    """
    if request.verdict == "reopen":
        return await _reopen(context, request.proposal_id)
    offer = next((each for each in await offers(context) if each.first.topic == request.proposal_id), None)
    if not offer:
        raise NotFound(f"No proposal `{request.proposal_id}` waits for you. See list_proposals.")
    group_id, proposed, added = offer.first.group_id, offer.memories[0], Added([], [], [])
    if request.verdict == "adopt":
        place = dataclasses.replace(place_for(context, group_id, None, proposed.project or EVERY_PROJECT), branch=None)
        fields: dict[str, Any] = {
            "kind": "rule",
            "rule": proposed.rule,
            "globs": proposed.globs,
            "project": place.project,
        }
        added = await remember(context, place, proposed.content, whole=True, **fields)
    status = "adopted" if request.verdict == "adopt" else "declined"
    await context.put([group_space(group_id)], *(replace(proposal, status=status) for proposal in offer.proposals))
    return added


async def _reopen(context: Context, topic: str) -> Added:
    found = await context.find(Proposal, topic=topic)
    if not (found and context.caller.may_in(group_space(found[0].group_id), Permission.MODERATE)):
        raise NotFound(f"There is no proposal `{topic}` in a group that you moderate.")
    await context.put([group_space(found[0].group_id)], *(replace(proposal, status="open") for proposal in found))
    return Added([], [], [])
