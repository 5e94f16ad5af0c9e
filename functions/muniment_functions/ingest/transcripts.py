"""Conversations, stored turn by turn."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from muniment_core.changes import Batch
from muniment_core.errors import Invalid, TooLarge
from muniment_core.index import Filter, View
from muniment_core.index.index import best
from muniment_core.ledger import Stale
from muniment_core.models import across_cores
from muniment_core.pacing import offloaded, paced
from muniment_core.records import Memory, Work, derived_id
from muniment_core.text.analysis import MACHINE_SPEAKERS
from muniment_core.text.secrets import MASK, mask, without_private
from muniment_core.vocabulary import Form, Label, Tags, TestResult
from muniment_functions.domain.history import show_to
from muniment_functions.domain.scope import PRIVATE, Place, place_for
from muniment_functions.domain.teams.lessons import shareable, sharing_group
from muniment_functions.domain.teams.proposals import propose_agreed
from muniment_functions.domain.work.derivation import Derivation, as_work, is_with_an_agent
from muniment_functions.domain.work.lessons import LONGEST_LEAD_IN, is_typed, is_users, passage_cuts
from muniment_functions.domain.write.apply import FACTS_PER_BATCH, Added, Clarification, FactWriter
from muniment_functions.domain.write.drafts import draft, inferred, masked, said_at
from muniment_functions.domain.write.embedding import embed
from muniment_functions.language import describe
from muniment_functions.language.lasting import Statement, may_state, statements
from muniment_functions.runtime.arguments import MAX_TEXT, Identifier, Text, Time
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.dispatch import retried
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

# One transaction holds up every other writer, so a long transcript is stored in parts of about this size.
TURNS_PER_PART, CHARACTERS_PER_PART = 500, 500_000
TURNS_READ_AT_ONCE, PROMPT_TURNS = 64, 2  # reading more than a prompt or two yields to searches
TURNS_READ_AGAIN, LEAST_COSINE = 3, 0.5  # for each fact that arrives after turns which were said later
_NO_PERSON = MACHINE_SPEAKERS | {"function", "developer"}
_MACHINERY = ("system", "developer", "tool", "function")
_TEXT_PARTS = ("text", "input_text", "output_text")
_NotStored = Annotated[Any, Meta(description="not stored")]


class _Drawn(NamedTuple):
    memory: Memory
    is_sure: bool  # if not, it is kept only where it changes something that is stored


class TurnActivity(Request, frozen=True):
    """What the agent did after a turn, and before the next."""

    files: Annotated[Tags, Meta(description="those edited, relative to the repository")] = ()
    commits: Tags = ()
    tests: TestResult | None = None
    open: Annotated[Tags, Meta(description="the open to-dos, if they changed")] | None = None


class Turn(Request, frozen=True):
    """A `speaker` with their `text`, or a chat API's message: a `role` with its `content`."""

    speaker: Label = ""
    text: Text = ""
    id: Label | None = None
    time: Time | None = None
    branch: Annotated[Label, Meta(description="unless it is the default branch")] | None = None
    form: Annotated[Form, Meta(description="unless it is a plain prompt or report")] | None = None
    activity: TurnActivity | None = None
    role: Label | None = None
    content: Annotated[str, Meta(max_length=MAX_TEXT)] | list[dict[str, Any]] | None = None
    name: Annotated[Label, Meta(description="of the person in the role `user`")] | None = None
    # What else OpenAI's packages put in a message. They are named, so that a misspelt field is still refused.
    tool_calls: _NotStored = None
    tool_call_id: _NotStored = None
    function_call: _NotStored = None
    refusal: _NotStored = None
    annotations: _NotStored = None
    audio: _NotStored = None
    type: _NotStored = None
    status: _NotStored = None
    phase: _NotStored = None


class Transcript(Request, frozen=True):
    session_id: Label
    turns: Annotated[list[Turn], Meta(max_length=10_000)]
    user_id: Label | None = None
    group_id: Identifier | None = None
    project: Label | None = None
    tags: Tags = ()


class Ingested(Reply):
    added: int
    duplicates: int
    facts: int
    needs_clarification: list[Clarification]
    lessons: int = 0


@operation(needs=Permission.WRITE, effect="adds")
async def ingest_transcript(context: Context, request: Transcript) -> Ingested:
    """Store a conversation's turns verbatim, in order, and draw the facts that last. Sending a turn again adds nothing.

    Transcripts are private unless `group_id` says otherwise. A turn is known by its session, speaker, text and `id`.
    Without an `id` its `time` counts instead, and so does how often the same turn has come earlier in the request.

    A conversation between `user` and `assistant` that has a project, or any `activity`, is a coding session: it also
    gives episodes and lessons. A stored turn that is sent again takes the `branch`, `form` and `activity` given.

    Of messages with a `role`, only the text is kept, and nothing of the roles `system`, `developer` and `tool`.
    """
    spoken = [each async for number, turn in paced(enumerate(request.turns)) if (each := _spoken(number, turn))]
    request = msgspec.structs.replace(request, turns=spoken)
    place = place_for(context, request.group_id or PRIVATE, request.user_id, request.project)
    reply = Ingested(0, 0, 0, [])
    part: list[tuple[Memory, list[_Drawn]]] = []
    waiting = size = 0
    turns = await _changed_turns(context, place, request)
    async for turn, drawn in _with_statements(context, place, turns, only_new=True):
        fullness = max(len(part) / TURNS_PER_PART, size / CHARACTERS_PER_PART)
        # Before a prompt if possible, as an episode that is cut in two is summarised twice.
        if waiting >= FACTS_PER_BATCH or fullness >= (1 if not turn.work or is_typed(turn) else 2):
            await retried(context, partial(_store, place, part, reply))
            part, waiting, size = [], 0, 0
        part.append((turn, drawn))
        waiting, size = waiting + len(drawn), size + len(turn.content)
    await retried(context, partial(_store, place, part, reply))
    reply.duplicates = len(request.turns) - reply.added
    return reply


def _spoken(number: int, turn: Turn) -> Turn | None:
    """With a `speaker` and a `text`. None for a message in which nobody speaks."""
    if turn.speaker and turn.text and not turn.role and turn.content is None:
        return turn
    if not turn.role or turn.speaker or turn.text:
        raise Invalid(f"`turns[{number}]` needs either `speaker` and `text`, or `role` and `content`.")
    text = turn.content or ""
    if isinstance(text, list):
        text = "\n\n".join(str(part.get("text") or "") for part in text if part.get("type", "text") in _TEXT_PARTS)
    if len(text) > MAX_TEXT:
        raise TooLarge(f"`turns[{number}]` has over {MAX_TEXT:,} characters. Send it in parts.")
    if turn.role.lower() in _MACHINERY or not text.strip():
        return None
    return msgspec.structs.replace(
        turn, speaker=turn.name if turn.name and turn.role == "user" else turn.role, text=text
    )


async def _with_statements(
    context: Context, place: Place, turns: Sequence[Memory], *, only_new: bool = False
) -> AsyncIterator[tuple[Memory, list[_Drawn]]]:
    """Each turn, with what is drawn from it. The cores share the reading, which takes most of a chat's time."""

    def read(texts: Sequence[str]) -> list[list[Statement]]:
        return [statements(text, context.models.nli) for text in texts]

    for start in range(0, len(turns), TURNS_READ_AT_ONCE):
        some = turns[start : start + TURNS_READ_AT_ONCE]
        unread = (turn for turn in some if not (only_new and context.view.get(turn.id)))
        texts = {turn.id: turn.content async for turn in paced(unread) if _may_state(turn)}
        is_long = len(texts) > PROMPT_TURNS or len(turns) > TURNS_READ_AT_ONCE
        found = await across_cores(read, [*texts.values()], background=is_long)
        stated = dict(zip(texts, found, strict=True))
        async for turn in paced(some):
            yield turn, [_Drawn(inferred(context, place, turn, each), each.is_sure) for each in stated.get(turn.id, ())]


def _may_state(turn: Memory) -> bool:
    """Only a person does, in their own voice. An agent's words give lessons instead."""
    is_person = (turn.speaker or "").lower() not in _NO_PERSON and (is_typed(turn) or not is_users(turn))
    return is_person and may_state(turn.content)


async def _store(place: Place, part: list[tuple[Memory, list[_Drawn]]], reply: Ingested, context: Context) -> None:
    """A turn commits together with all that is drawn from it, so a turn that is sent again is not read for facts."""
    if not part:
        return
    derivation = Derivation.beside(part[0][0], context.view, context.now, context.was_erased)
    await derivation.derive([turn for turn, _ in part if turn.work])
    drafts = [
        memory
        for turn, facts in part
        if not context.view.get(turn.id)
        for memory in (turn, *(fact.memory for fact in facts))
    ]
    embeddings = {embedding.id: embedding for embedding in await embed(context, [*drafts, *derivation.added])}

    lessons = [memory for memory in derivation.added if memory.kind == "lesson"]
    for_team = (
        await shareable(context, lessons, [turn for turn, _ in part]) if sharing_group(context, place.project) else []
    )

    async def write(batch: Batch) -> tuple[int, Added]:
        writer, added = FactWriter(context, batch), 0
        async for turn, facts in paced(part):
            if stored := context.view.get(turn.id):
                batch.amend(stored, **{name: getattr(turn, name) for name in ("work", "files", "branch")})
                continue
            batch.put(turn, embeddings[turn.id])
            added += 1
            for fact, is_sure in facts:
                await writer.add(fact, embeddings[fact.id], only_as_a_change=not is_sure)
        await derivation.apply(batch, embeddings)
        show_to(batch, for_team, sharing_group(context, place.project))
        return added, writer.reply

    added, drawn = await context.transact(write, *place.audience)
    reply.added += added
    new_facts = [outcome.id for outcome in drawn.memories if outcome.decision != "noop"]
    reply.facts += len(new_facts)
    reply.lessons += len(lessons)
    reply.needs_clarification += drawn.needs_clarification
    with suppress(Stale):  # the part is stored, and must not be counted twice
        await _heed_later_turns(context, place, context.view.each(new_facts))
        await propose_agreed(context, place.project, context.view.each(drawn.memory_ids))


async def _heed_later_turns(context: Context, place: Place, facts: list[Memory]) -> None:
    """Sessions arrive in any order, and an unsure change of mind was dropped if it came before what it changes."""
    turns = {turn.id: turn for fact in facts for turn in _later_turns_near(context.view, place, fact)}
    dropped = []
    async for turn, drawn in _with_statements(context, place, sorted(turns.values(), key=lambda turn: turn.said_at)):
        kept = {memory.content for memory in context.view.referring_to(turn.id) if memory.kind in ("fact", "rule")}
        dropped += [fact for fact, is_sure in drawn if not is_sure and fact.content not in kept]
    if not dropped:
        return
    embeddings = await embed(context, dropped)

    async def write(batch: Batch) -> None:
        writer = FactWriter(context, batch)
        for fact, embedding in zip(dropped, embeddings, strict=True):
            await writer.add(fact, embedding, only_as_a_change=True)

    await context.transact(write, *place.audience)


def _later_turns_near(view: View, place: Place, fact: Memory) -> list[Memory]:
    """The user's own, in other sessions of the project."""
    wanted = Filter(
        spaces=[place.space], owners=[fact.owner], user_ids=[place.user_id], projects=[place.project], kinds=["turn"]
    )
    turns = view.where(replace(wanted, not_sessions=[(fact.owner, fact.session_id or "")]))
    rows = turns.rows()
    rows = rows[(turns.column("said_at", rows) > fact.said_at.timestamp()) & turns.holds("voice", place.user_id, rows)]
    (vector,) = view.vectors(np.array([view.row_of(fact.id)]))
    (cosines,) = turns.scan(vector, rows)
    return [turns.memory(rows[each]) for each in best(cosines, TURNS_READ_AGAIN) if cosines[each] >= LEAST_COSINE]


async def _changed_turns(context: Context, place: Place, request: Transcript) -> list[Memory]:
    """Those that are not stored, and the stored ones of which more is now known."""
    session = Filter(spaces=[place.space], user_ids=[place.user_id], kinds=["turn"], archived=True)
    earlier = context.view.where(session).where(
        Filter(sessions=[(context.caller.owner, request.session_id)], archived=True)
    )
    by_id: dict[object, list[Memory]] = {}
    async for stored in paced(earlier.newest_first()):
        by_id.setdefault((stored.turn_id, stored.speaker), []).append(stored)
    is_work = place.project or any(turn.activity for turn in request.turns)
    seen: Counter[tuple[object, ...]] = Counter()
    turns: dict[str, Memory] = {}
    async for turn, following in paced(zip(request.turns, [*request.turns[1:], None], strict=False)):
        words = (turn.speaker, turn.text, turn.time)
        seen[words] += 1
        text, said = await offloaded(len(turn.text), mask, turn.text), said_at(context, turn.time)
        name = turn.id or (turn.time, seen[words])
        key = derived_id(
            "turn", context.caller.owner, place.space, place.user_id, request.session_id, turn.speaker, text, name
        )
        alike = by_id.get((turn.id, turn.speaker), []) if turn.id else []
        known = context.view.get(key) or next((old for old in alike if _is_masked_form(old.content, turn.text)), None)
        home = known and (known.space, context.view.aliases.canonical(known.project))
        if context.was_erased(key) or (known and home != (place.space, place.project)):
            continue
        fields: dict[str, Any] = {
            "session_id": request.session_id,
            "turn_id": turn.id,
            "speaker": turn.speaker,
            "tags": request.tags,
        }
        fields |= {"id": key, "kind": "turn", "tier": "episodic"}
        memory = known or draft(
            context, replace(place, branch=None), await offloaded(len(text), describe, text), said, **fields
        )
        if is_work and is_with_an_agent(turn.speaker):
            memory = _with_work(memory, turn, following)
            if not known:
                memory = msgspec.structs.replace(memory, cuts=await offloaded(len(text), passage_cuts, memory))
        if memory != known:
            turns[memory.id] = memory
    return list(turns.values())


def _with_work(memory: Memory, turn: Turn, following: Turn | None) -> Memory:
    if turn.branch and memory.project and not memory.branch:
        memory = msgspec.structs.replace(memory, branch=turn.branch)
    if not (turn.activity or turn.form):
        return memory if memory.work else as_work(memory, following.speaker if following else None)
    done = turn.activity or TurnActivity()
    speaks_again = following and following.speaker == turn.speaker == "assistant"
    is_lead_in = speaks_again and len(turn.text) <= LONGEST_LEAD_IN
    work = Work(
        form=turn.form or ("remark" if is_lead_in else None),
        commits=done.commits,
        tests=done.tests,
        open=masked(done.open),
    )
    return msgspec.structs.replace(memory, work=work, files=masked(done.files))


def _is_masked_form(stored: str, text: str) -> bool:
    """What counts as a secret changes between releases, and a turn that was masked otherwise is still the same turn."""
    first, *later = stored.split(MASK)
    if not later or not text.startswith(first):
        return without_private(stored, "").strip() == without_private(text, "").strip()
    position = len(first)
    for piece in later[:-1]:
        if (found := text.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return text[position:].endswith(later[-1])
