"""Puts new memories into one batch: finds their candidates, asks for the decision, carries it out and reports it."""

from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from muniment_core.changes import Batch
from muniment_core.index.index import Scores
from muniment_core.pacing import paced
from muniment_core.records import Embedding, Memory
from muniment_core.records.writes import Restatement
from muniment_core.text.analysis import wording
from muniment_core.vocabulary import Decision
from muniment_functions.domain.charter import charter_in_force, rulings
from muniment_functions.domain.history import (
    alterable_copies,
    edge,
    fact_id,
    holding,
    is_current,
    may_alter,
    order,
    supersede,
)
from muniment_functions.domain.notices import open_dispute
from muniment_functions.domain.scope import reaches
from muniment_functions.domain.subjects import comparable, is_raw
from muniment_functions.domain.write.candidates import (
    FAINTEST_COSINE,
    NEAREST,
    candidates,
    first_vector,
    is_comparable_fact,
    rivals_of,
)
from muniment_functions.domain.write.decide import Known, Plan, compare_each, decide
from muniment_functions.domain.write.recheck import carry_disputes
from muniment_functions.language import Atom
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply

SHOWN_CHARACTERS = 1200

FACTS_PER_BATCH = 48


class Outcome(Reply, omit_defaults=True):
    id: str
    content: str
    decision: Decision
    replaces: str | None = None
    superseded_by: str | None = None  # a later fact was already known, so this one went into its history


class Clarification(Reply):
    new_memory_id: str
    existing_memory_id: str
    existing_content: str
    suggested_question: str
    reason: str


class Added(Reply, omit_defaults=True):
    memories: list[Outcome]
    memory_ids: list[str]
    needs_clarification: list[Clarification]
    pending_id: str | None = None  # facts are still being drawn: see get_add_status
    warnings: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()  # about earlier writes


def shown(memory: Memory) -> str:
    text = memory.content
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[: SHOWN_CHARACTERS - 1]}…"


def question(old: Memory, new: Memory) -> str:
    return f"Which holds now: “{shown(old)}” or “{shown(new)}”, or both?"


class FactWriter:
    """Use it inside a transaction. The view does not show the batch yet, so this keeps track of both."""

    def __init__(self, context: Context, batch: Batch, *, one_message: bool = False, in_order: bool = True) -> None:
        """The statements of one message never dispute each other. One replaces another only if they are `in_order`."""
        self._context, self._batch, self._one_message, self._in_order = context, batch, one_message, in_order
        self._charter, fault = charter_in_force(context)
        self._fresh: list[tuple[Memory, Scores]] = []
        self._added: list[Memory] = []
        self.reply = Added([], [], [], warnings=(fault,) if fault else ())

    async def add(
        self, new: Memory, embedding: Embedding, replaces: Memory | None = None, *, only_as_a_change: bool = False
    ) -> Memory:
        """Returns the memory that holds the statement, which is a stored one if it was known."""
        unit = first_vector(embedding, self._context.models.embedder.record.dimensions)
        known = self._named(new, replaces) if replaces else []
        known += await self._compared(new, _unknown(self._rivals(new, unit), known))
        known += await self._compared(new, _unknown(self._other_copies(new, known), known))
        plan = decide(new, known, self._charter, self._rulings(new, known))
        plan.disputes = [(old, reason) for old, reason in plan.disputes if not self._is_sibling(old, new)]
        if only_as_a_change and not (plan.replaces or plan.disputes):
            return new
        if new.unmerged_branch:
            new = _kept_to_its_branch(new, plan)
        if plan.successor:
            plan.successor, plan.repeats = self._place_in_history(new, plan.successor)
        if plan.repeats:
            kept = await self._restate(plan.repeats, new)
        else:
            kept = self._store(new, embedding, plan)
            self._fresh.append((kept, unit))
        self._carry_out(plan, kept)
        if (plan.replaces or plan.extends) and not plan.repeats:
            await carry_disputes(self._context, self._batch, kept)
        return kept

    async def add_linked(
        self,
        atoms: Sequence[Atom],
        facts: Sequence[Memory],
        embeddings: Sequence[Embedding],
        first: int,
        replaces: Memory | None = None,
    ) -> list[Memory]:
        """Add the atoms' facts, and the links among them. They start at number `first` of their message."""
        each = paced(zip(facts, embeddings, strict=True))
        kept = [await self.add(fact, embedding, replaces) async for fact, embedding in each]
        for atom, memory in zip(atoms, kept, strict=True):
            for kind, number in atom.links:
                place = number - first
                if 0 <= place < len(atoms) and kept[place].id != memory.id:
                    self._batch.put(edge(memory, kind, kept[place].id, self._context.now))
        return kept

    def cite(self, source_id: str) -> None:
        """Name a source on all that was added, the known facts too: it holds their words, and goes stale with them."""
        for memory in self._added:
            self._absorb(memory, replace(memory, sources=(source_id,)))

    def _absorb(self, kept: Memory, other: Memory) -> None:
        if _joined(kept, other) != kept:
            self._batch.amend(kept)  # brings in the sources that the caller cannot see
            self._batch.put(_joined(self._as_amended(kept), other))

    def _named(self, new: Memory, replaces: Memory) -> list[Known]:
        others = alterable_copies(self._context, replaces) if replaces.content != new.content else []
        return [
            Known(
                old,
                "same" if old.content == new.content else "changed",
                "named",
                may_change=may_alter(self._context.caller, old),
                named=True,
            )
            for old in (replaces, *others)
        ]

    def _other_copies(self, new: Memory, known: list[Known]) -> list[Memory]:
        """A fact that the new one goes against can have more holders than there are candidates."""
        rivals = rivals_of(self._context.view, new)
        opposed = (each.memory for each in known if each.relation in ("changed", "conflicting"))
        found = {copy.id: self._as_amended(copy) for old in opposed for copy in holding(rivals, old)}
        return [copy for copy in found.values() if is_current(copy)]

    def _rivals(self, new: Memory, unit: Scores) -> list[Memory]:
        stored = candidates(rivals_of(self._context.view, new), new, unit)
        canonical = self._context.view.aliases.canonical
        fresh = [
            (float(vector @ unit), old)
            for old, vector in self._fresh
            if canonical(old.project) == canonical(new.project) and comparable(old, new) and is_comparable_fact(old)
        ]
        fresh = sorted(fresh, key=lambda pair: -pair[0])[:NEAREST]
        found = [*stored, *(old for cosine, old in fresh if cosine >= FAINTEST_COSINE)]
        if not self._in_order:
            found = [old for old in found if not self._is_sibling(old, new) or old.content == new.content]
        if not new.is_inferred:  # what is stated must outlast a file that says the same
            found = [old for old in found if not _is_a_files_copy(old, new)]
        return [memory for memory in map(self._as_amended, found) if is_current(memory)]

    def _is_sibling(self, old: Memory, new: Memory) -> bool:
        """Drawn from the same turn or message: in this batch, or in an earlier one of a long text."""
        if new.sources and (old.said_at, old.sources[:1]) == (new.said_at, new.sources[:1]):
            return True
        return self._one_message and any(old.id == each.id for each, _ in self._fresh)

    async def _compared(self, new: Memory, rivals: list[Memory]) -> list[Known]:
        nli, caller = self._context.models.nli, self._context.caller
        compared = await compare_each(rivals, new, nli, until_repeated=True)
        known = []
        for old, (comparison, when) in zip(rivals, compared, strict=False):
            if comparison.relation == "changed" and old.said_at <= new.said_at < await self._last_said(old):
                when = "earlier"
            known.append(Known(old, comparison.relation, comparison.reason, when, may_alter(caller, old)))
        return known

    def _rulings(self, new: Memory, known: list[Known]) -> dict[str, str]:
        if not any(each.relation in ("changed", "conflicting") for each in known):
            return {}
        return rulings(self._context.view, new)

    def _place_in_history(self, new: Memory, successor: Memory) -> tuple[Memory, Memory | None]:
        """The version that followed the new statement, and the statement itself if the history already has it."""
        while True:
            before = self._predecessors(successor)
            own = (old for old in before if old.owner == new.owner and old.valid_from == new.valid_from)
            if repeated := next((old for old in own if wording(old.content) == wording(new.content)), None):
                return successor, repeated
            if not (later := [old for old in before if order(old, new) == "earlier"]):
                return successor, None
            successor = later[-1]

    def _predecessors(self, memory: Memory) -> list[Memory]:
        written = (record for record in self._batch.written.values() if isinstance(record, Memory))
        near = {old.id: old for old in (*self._context.view.referring_to(memory.id), *written)}
        return [old for old in near.values() if old.superseded_by == memory.id]

    def _store(self, new: Memory, embedding: Embedding, plan: Plan) -> Memory:
        if agreed := plan.agrees_with:
            new = replace(new, same_as=agreed.same_as or agreed.id)
        for old in plan.extends:
            new = replace(_joined(new, old), utility=old.utility)
        self._batch.put(new, embedding)
        if plan.successor:
            for old in self._predecessors(plan.successor):
                if may_alter(self._context.caller, old) and not old.pinned:
                    supersede(self._batch, old, new)
            supersede(self._batch, new, plan.successor)
        return self._as_amended(new)

    async def _restate(self, old: Memory, new: Memory) -> Memory:
        self._absorb(old, new)
        if not is_raw(old) and new.valid_from == new.said_at > await self._last_said(old):
            self._batch.put(Restatement(id=old.id, at=new.said_at))
        return old

    def _carry_out(self, plan: Plan, kept: Memory) -> None:
        ended = [*plan.replaces, *plan.extends]
        for old in ended:
            supersede(self._batch, old, kept)
        for old, _ in plan.disputes:
            open_dispute(self._context, self._batch, kept, old)
        questions: dict[str, tuple[Memory, str]] = {}  # one for each fact: about the writer's own copy, if there is one
        for old, reason in sorted(plan.disputes, key=lambda each: each[0].owner != kept.owner):
            questions.setdefault(fact_id(old), (old, reason))
        for old, reason in questions.values():
            asked = Clarification(kept.id, old.id, shown(old), question(old, kept), reason)
            self.reply.needs_clarification.append(asked)
        replaced = ended[0].id if ended else None
        self.reply.memories.append(
            Outcome(kept.id, shown(kept), plan.decision(kept.owner), replaced, kept.superseded_by)
        )
        if kept.id not in self.reply.memory_ids:
            self.reply.memory_ids.append(kept.id)
        self._added.append(kept)

    async def _last_said(self, memory: Memory) -> datetime:
        found = self._batch.written.get((Restatement, memory.id))
        found = found or await self._context.get(Restatement, memory.id)
        return found.at if isinstance(found, Restatement) else memory.said_at

    def _as_amended(self, memory: Memory) -> Memory:
        amended = self._batch.written.get((Memory, memory.id))
        return amended if isinstance(amended, Memory) else memory


def _kept_to_its_branch(new: Memory, plan: Plan) -> Memory:
    """Take out of the plan all that would change a memory from outside the branch. Those are overridden instead."""
    ended = [*plan.replaces, *plan.extends]
    overrides = [key for old in ended for key in (old.overrides if reaches(new, old) else [old.id])]
    plan.replaces = [old for old in plan.replaces if reaches(new, old)]
    plan.extends = [old for old in plan.extends if reaches(new, old)]
    plan.disputes = [(old, reason) for old, reason in plan.disputes if reaches(new, old)]
    if plan.successor and not reaches(new, plan.successor):
        plan.successor = None
    if plan.agrees_with and not reaches(new, plan.agrees_with):
        plan.agrees_with = None
    return replace(new, overrides=tuple(dict.fromkeys(overrides)))


def _is_a_files_copy(old: Memory, new: Memory) -> bool:
    return (old.session_id or "").startswith("document:") and wording(old.content) == wording(new.content)


def _unknown(memories: list[Memory], known: list[Known]) -> list[Memory]:
    ids = {each.memory.id for each in known}
    return [memory for memory in memories if memory.id not in ids]


def _joined(kept: Memory, other: Memory) -> Memory:
    """One memory of a fact, with the labels and evidence of another."""
    return replace(
        kept,
        kind="rule" if other.kind == "rule" and (kept.is_inferred or not other.is_inferred) else kept.kind,
        rule=kept.rule or other.rule,
        confirmed=kept.confirmed or (kept.is_inferred and not other.is_inferred),
        tags=tuple(dict.fromkeys((*kept.tags, *other.tags))),
        sources=tuple(source for source in dict.fromkeys((*kept.sources, *other.sources)) if source != kept.id),
        metadata=(other.metadata or {}) | (kept.metadata or {}) or kept.metadata,
        importance=max(kept.importance, other.importance),
    )
