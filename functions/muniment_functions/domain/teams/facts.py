"""A message in a bound project goes to the group, less what is personal. A worker's rules become proposals."""

import asyncio
import re
from typing import Any, NamedTuple

from msgspec.structs import replace

from muniment_core.changes import Batch
from muniment_core.identity import group_of
from muniment_core.models import Models
from muniment_core.pacing import offloaded
from muniment_core.records import new_id
from muniment_core.text.analysis import terms
from muniment_core.text.secrets import mask
from muniment_functions.domain.history import is_current
from muniment_functions.domain.scope import PRIVATE, Place, place_for
from muniment_functions.domain.teams.personal import LONGEST_JUDGED, is_personal, units_of
from muniment_functions.domain.teams.proposals import propose
from muniment_functions.domain.write.apply import Added, Clarification, FactWriter
from muniment_functions.domain.write.candidates import rivals_of
from muniment_functions.domain.write.drafts import reads_as_rule
from muniment_functions.domain.write.embedding import embed
from muniment_functions.domain.write.pipeline import remember, without_supplied
from muniment_functions.language import describe
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.permissions import Permission

_GOES_ON = re.compile(r"(?:it|its|they|their|that|this|because|otherwise|unless|except|but|so)\b", re.IGNORECASE)
_NEXT_HEADING = re.compile(r"^#{1,2} ", re.MULTILINE)
_END_OF_LIST = re.compile(r"\n\s*\n(?![\s*+-]|\d+[.)] )")


class _Parts(NamedTuple):
    shared: str
    personal: str
    rules: str


async def remember_for_team(context: Context, team: Place, message: str, **how: Any) -> Added:
    """`how` is for `remember`. A worker's rule stays their own meanwhile, so that it holds for them at once."""
    text = without_supplied(await offloaded(len(message), mask, message))
    may_adopt = context.caller.may_in(team.space, Permission.MODERATE)
    rules_apart = not (may_adopt or how["replaces"])
    parts = await asyncio.to_thread(_parted, text, context.caller.owner, context.models, rules_apart=rules_apart)
    if not (parts.personal or parts.rules):
        parts = parts._replace(shared=message)
    own, reply = place_for(context, PRIVATE, None, team.project), Added([], [], [])
    # Nothing tells which of the sentences the labels describe.
    for_others = how | {"tags": (), "metadata": None} if parts.personal else how
    if parts.shared:
        reply = await remember(context, team, parts.shared, **for_others)
        reply.needs_clarification += await _correct_private_facts(context, reply)
        if not may_adopt:
            await propose_stated(context, team, reply)
    elif how["replaces"]:
        reply.warnings += (f"`{how['replaces']}` has not been replaced.",)
    if parts.personal:
        alone: dict[str, Any] = how | {"replaces": None}
        _extend(reply, kept_private(team, await remember(context, own, parts.personal, **alone)))
    if parts.rules:
        _extend(reply, await propose_stated(context, team, await remember(context, own, parts.rules, **how)))
    return reply


def kept_private(team: Place, added: Added) -> Added:
    added.warnings += (
        f"What may be personal, or could not be judged, was kept private. To share it, give group_id `{_group(team)}`.",
    )
    return added


async def _correct_private_facts(context: Context, shared: Added) -> list[Clarification]:
    """A history stays in one space, so a private fact that a shared one changes is replaced by a private copy."""
    space = context.caller.private_space
    copies = [
        replace(fact, id=new_id(), space=space, shared_with=(), sources=(), same_as=None, overrides=())
        for fact in context.view.each(shared.memory_ids)
        if fact.tier == "semantic" and is_current(fact)
    ]
    copies = [copy for copy in copies if rivals_of(context.view, copy).size()]
    embeddings = await embed(context, copies)

    async def write(batch: Batch) -> list[Clarification]:
        writer = FactWriter(context, batch, one_message=True)
        for copy, embedding in zip(copies, embeddings, strict=True):
            await writer.add(copy, embedding, only_as_a_change=True)
        return writer.reply.needs_clarification

    return await context.transact(write, space) if copies else []


async def propose_stated(context: Context, team: Place, added: Added) -> Added:
    """Propose the rules among what a worker has just stored, and say so in their reply."""
    stored = context.view.each(added.memory_ids)
    rules = [each for each in stored if each.kind == "rule" or (each.kind == "fact" and _is_rule(each.content))]
    statuses = await propose(context, _group(team), [[rule] for rule in rules])
    if "open" in statuses:
        added.warnings += (f"The rule is proposed to the moderators of `{_group(team)}`. It binds no one else yet.",)
    if "declined" in statuses:
        added.warnings += (f"The moderators of `{_group(team)}` have declined this rule, so it binds no one else.",)
    return added


def _parted(text: str, owner: str, models: Models, *, rules_apart: bool) -> _Parts:
    """The shared part keeps the text's layout. A sentence that leans on the one before goes where that does.

    So does all that a personal line introduces: up to the next heading, or for a colon, to the end of the list.
    """
    if len(text) > LONGEST_JUDGED:
        return _Parts("", text, "")
    shared: list[str] = []
    personal: list[str] = []
    rules: list[str] = []
    last, position, introduced_until = shared, 0, 0
    for unit in units_of(text):
        start = text.index(unit, position)
        shared.append(text[position:start])
        position = start + len(unit)
        if start < introduced_until or is_personal(unit, owner, models):
            last = personal
            introduced_until = max(introduced_until, _end_of_what_follows(unit, text, position))
        elif last is shared or not _GOES_ON.match(unit):
            last = rules if rules_apart and _is_rule(unit) else shared
        last.append(unit)
    rest = "".join([*shared, text[position:]]).strip()
    return _Parts(rest if terms(rest) else "", "\n".join(personal), "\n".join(rules))


def _end_of_what_follows(unit: str, text: str, position: int) -> int:
    if unit.startswith("#"):
        end = _NEXT_HEADING.search(text, position)
    elif unit.rstrip("*").endswith(":"):
        end = _END_OF_LIST.search(text, len(text) - len(text[position:].lstrip()))
    else:
        return position
    return end.start() if end else len(text)


def _is_rule(sentence: str) -> bool:
    return reads_as_rule(describe(sentence))


def _group(team: Place) -> str:
    return group_of(team.space) or PRIVATE


def _extend(reply: Added, more: Added) -> None:
    reply.memories += more.memories
    reply.memory_ids += more.memory_ids
    reply.needs_clarification += more.needs_clarification
    reply.warnings += more.warnings
    reply.pending_id = reply.pending_id or more.pending_id
