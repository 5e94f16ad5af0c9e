"""Memories as the rows of a reply, within a number of tokens."""

from collections.abc import Sequence
from itertools import accumulate

import msgspec

from muniment_core.identity import group_of
from muniment_core.index import View
from muniment_core.records import Memory
from muniment_core.vocabulary import Kind, MemoryType, Tier
from muniment_functions.domain.history import holding, is_current
from muniment_functions.runtime.operations import Reply

ROW_CHARACTERS, ROW_FILES = 1200, 3

CHARACTERS_PER_TOKEN = 4
SHORTEST_EXCERPT = 60


class Metadata(msgspec.Struct, omit_defaults=True, kw_only=True):
    """What is empty is left out."""

    user_id: str
    author: str
    memory_type: MemoryType
    tier: Tier
    event_date: str
    kind: Kind | None = None  # only where the tier does not tell it: not for a fact or a turn
    group_id: str | None = None
    project: str | None = None
    branch: str | None = None  # until that is merged
    merged_branch: str | None = None  # and after that, where browse_memories lists it
    files: tuple[str, ...] = ()  # the first few that its episode edited
    tags: tuple[str, ...] = ()
    session_id: str | None = None
    turn_id: str | None = None
    speaker: str | None = None
    inferred: bool = False  # drawn from a conversation, and not stated on purpose
    excerpt: bool = False
    pinned: bool = False
    archived: bool = False
    superseded_by: str | None = None
    disputed_by: tuple[str, ...] = ()
    holders: tuple[str, ...] = ()
    origin: str | None = None
    edge: str | None = None
    parent: str | None = None
    flashback: bool = False
    signals: dict[str, float] | None = None


class Row(msgspec.Struct, omit_defaults=True, kw_only=True):
    id: str
    content: str
    score: float | None = None
    metadata: Metadata


def row_for(view: View, memory: Memory, passage: str | None = None, score: float | None = None) -> Row:
    """`view` is the caller's whole view."""
    outdated = outdated_fact(view, memory)
    metadata = Metadata(
        user_id=memory.user_id,
        author=memory.author,
        memory_type=memory.memory_type,
        tier=memory.tier,
        event_date=memory.valid_from.date().isoformat(),
        kind=None if memory.kind in ("fact", "turn") else memory.kind,
        group_id=group_of(memory.home),
        project=memory.project,
        branch=memory.unmerged_branch,
        files=memory.files[:ROW_FILES],
        tags=memory.tags,
        session_id=memory.session_id,
        turn_id=memory.turn_id,
        speaker=memory.speaker,
        inferred=memory.is_inferred,
        excerpt=len(memory.content) > ROW_CHARACTERS,
        pinned=memory.pinned,
        archived=memory.archived_at is not None,
        superseded_by=memory.superseded_by or (outdated.superseded_by if outdated else None),
        disputed_by=tuple(rival.id for rival in rivals(view, memory)),
        holders=_holders(view, memory),
    )
    return Row(id=memory.id, content=excerpt(memory, passage), score=score, metadata=metadata)


def excerpt(memory: Memory, passage: str | None = None) -> str:
    """A long text is shown by the passage that matched, or else by its first."""
    return (passage or memory.passage(0)).strip() if len(memory.content) > ROW_CHARACTERS else memory.content


def outdated_fact(view: View, source: Memory) -> Memory | None:
    """A fact that was drawn from this turn, this raw message or these words of a lesson, and has been superseded."""
    if source.tier != "episodic":
        return None
    is_excerpt = source.kind in ("lesson", "episode")
    for key in source.sources if is_excerpt else [source.id]:
        for fact in view.ended_referrers(key):
            is_drawn = key in fact.sources and fact.kind != "episode" and fact.id != source.id
            if is_drawn and fact.superseded_by and (not is_excerpt or fact.content in source.content):
                return fact
    return None


def rivals(view: View, memory: Memory) -> list[Memory]:
    """The other sides of its open disputes."""
    open_ones = [edge for edge in view.edges(memory.id) if edge.type == "CONTRADICTS" and not edge.resolution]
    others = view.each(edge.target if edge.source == memory.id else edge.source for edge in open_ones)
    return [other for other in others if is_current(other) and is_current(memory)]


def _holders(view: View, memory: Memory) -> tuple[str, ...]:
    """The owners who know this fact, when there are several."""
    owners = {copy.owner for copy in holding(view, memory)} if memory.kind != "turn" else ()
    return tuple(sorted(owners)) if len(owners) > 1 else ()


class Results(Reply):
    results: list[Row]
    omitted: int = 0


def within_budget(rows: Sequence[Row], max_tokens: int | None) -> Results:
    """As many of the leading rows as keep the whole reply, as JSON, within the budget."""
    if max_tokens is None:
        return Results(list(rows))
    room = max_tokens * CHARACTERS_PER_TOKEN - json_size(Results([], len(rows)))
    kept = sum(total <= room for total in accumulate(json_size(row) + 2 for row in rows))
    shown = list(rows[:kept]) or _shortened(rows[:1], room)
    return Results(shown, len(rows) - len(shown))


def json_size(value: object) -> int:
    """With a space after each comma and colon, as a client may show it."""
    return len(msgspec.json.format(msgspec.json.encode(value), indent=0).decode())


def _shortened(rows: Sequence[Row], room: int) -> list[Row]:
    """The start of the best row is of more use than no row."""
    for row in rows:
        row.metadata.excerpt = True
        row.content = row.content[: max(len(row.content) - (json_size(row) - room), 0)]
    return [row for row in rows if len(row.content) >= SHORTEST_EXCERPT]
