"""What a new statement does to the stored ones: how it compares with each, and the plan that follows. No I/O."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from muniment_core.models import Nli
from muniment_core.records import Memory
from muniment_core.text.analysis import wording
from muniment_core.vocabulary import Decision
from muniment_functions.domain.charter import Charter, guarded_topic, is_charter_rule
from muniment_functions.domain.history import STILL_NEWS, Order, order
from muniment_functions.domain.subjects import is_retraction, statement
from muniment_functions.language import Comparison, Relation, compare
from muniment_functions.language.conventions import compare_conventions, takes_back

_UNRELATED = Comparison("compatible", "both can hold")


async def compare_each(
    olds: Sequence[Memory], new: Memory, nli: Nli, *, until_repeated: bool = False
) -> list[tuple[Comparison, Order]]:
    """It runs on a thread, except when all are exact repeats, which need no model.

    With `until_repeated` it ends at the writer's own memory of the same fact, after which `decide` heeds no other.
    """

    def in_turn() -> list[tuple[Comparison, Order]]:
        compared = []
        for old in olds:
            comparison, when = compare_memories(old, new, nli)
            compared.append((comparison, when))
            if until_repeated and comparison.relation == "same" and old.owner == new.owner:
                break
        return compared

    return in_turn() if all(old.content == new.content for old in olds) else await asyncio.to_thread(in_turn)


def compare_memories(old: Memory, new: Memory, nli: Nli) -> tuple[Comparison, Order]:
    """Blocks, as it may ask the model."""
    if not old.kind == new.kind == "rule":
        return _compare_statements(old, new, nli)
    when = order(old, new)
    first, last = map(statement, (new, old) if when == "earlier" else (old, new))
    if plain := compare_conventions(first, last):
        return plain, when
    comparison, when = _compare_statements(old, new, nli)
    if comparison.relation == "changed" and old.is_inferred and new.is_inferred and not takes_back(last):
        return Comparison("conflicting", "the later instruction may change the earlier"), when
    return comparison, when


def _compare_statements(old: Memory, new: Memory, nli: Nli) -> tuple[Comparison, Order]:
    if wording(old.content) == wording(new.content):
        return _unless_it_recurred(Comparison("same", "the same words"), old, new), "later"
    if is_charter_rule(old.content) or is_charter_rule(new.content):
        return _UNRELATED, "later"
    before, after = statement(old), statement(new)
    if is_retraction(old) or is_retraction(new):
        return _with_a_retraction(old, new, nli), "later" if new.said_at >= old.said_at else "earlier"
    when, of_a_rule = order(old, new), "rule" in (old.kind, new.kind)
    forward = compare(before, after, nli, of_a_rule=of_a_rule)
    if forward.relation in ("same", "fuller"):
        return _unless_it_recurred(forward, old, new), when
    if when == "earlier":
        years_apart = old.valid_from - new.valid_from > STILL_NEWS
        backward = compare(after, before, nli, years_apart=years_apart, of_a_rule=of_a_rule)
        if backward.relation == "changed" or (of_a_rule and backward.relation == "conflicting"):
            return backward, when
    return forward, when


def _unless_it_recurred(alike: Comparison, old: Memory, new: Memory) -> Comparison:
    """The words "I ran a marathon yesterday" report another event each day that they are said."""
    both_dated = all(memory.valid_from != memory.said_at for memory in (old, new))
    apart = old.precision == new.precision and old.valid_from != new.valid_from
    return _UNRELATED if both_dated and apart else alike


def _with_a_retraction(old: Memory, new: Memory, nli: Nli) -> Comparison:
    if is_retraction(old) and is_retraction(new):
        return _UNRELATED
    fact, withdrawn = map(statement, (new, old) if is_retraction(old) else (old, new))
    if compare(fact, withdrawn, nli).relation != "same":
        return _UNRELATED
    if is_retraction(old) or compare(withdrawn, fact, nli).relation == "same":
        return Comparison("changed", "one withdraws the other")
    return Comparison("conflicting", "the request withdraws only a part of the existing memory")


@dataclass(frozen=True)
class Known:
    """A current memory, and how the new statement stands to it."""

    memory: Memory
    relation: Relation
    reason: str
    order: Order = "later"
    may_change: bool = True
    named: bool = False  # the writer said that the new statement replaces it


@dataclass
class Plan:
    repeats: Memory | None = None  # the writer's own memory of this fact
    agrees_with: Memory | None = None  # another owner's
    extends: list[Memory] = field(default_factory=list)
    replaces: list[Memory] = field(default_factory=list)
    successor: Memory | None = None  # a later fact, in whose history the new one belongs
    disputes: list[tuple[Memory, str]] = field(default_factory=list)

    def decision(self, owner: str) -> Decision:
        if self.replaces:
            return "supersede"
        if self.disputes:
            return "contradict" if any(old.owner == owner for old, _ in self.disputes) else "cross_contradict"
        if self.repeats:
            return "noop"
        return "update" if self.extends else "link_existing" if self.agrees_with else "add"


def decide(new: Memory, known: Sequence[Known], charter: Charter, rulings: Mapping[str, str]) -> Plan:
    """`known` comes closest first, and `rulings` holds the rules that the space has adopted, by topic."""
    same = [each.memory for each in known if each.relation == "same"]
    plan = Plan(
        repeats=next((old for old in same if old.owner == new.owner), None),
        agrees_with=next((old for old in same if old.owner != new.owner), None),
    )
    for each in known:
        if plan.repeats and not each.named:
            continue  # whatever it disagrees with was settled or asked about when it was first said
        if each.relation == "fuller" and _may_extend(new, each):
            plan.extends.append(each.memory)
        elif each.relation in ("changed", "conflicting"):
            _settle(plan, new, each, charter, rulings)
    if plan.successor and not any(each.named for each in known):
        return Plan(successor=plan.successor)  # what no longer holds overturns nothing
    plan.successor = None
    return plan


def _may_extend(new: Memory, known: Known) -> bool:
    old = known.memory
    gains_authority = new.is_inferred and not old.is_inferred and "rule" in (old.kind, new.kind)
    is_own = old.owner == new.owner and known.may_change and not gains_authority
    return is_own and not old.pinned and new.certainty >= min(old.certainty, 0.5)


def _outranks(old: Memory, new: Memory) -> bool:
    return old.kind == "rule" and not old.is_inferred and new.is_inferred


def _settle(plan: Plan, new: Memory, known: Known, charter: Charter, rulings: Mapping[str, str]) -> None:
    old = known.memory
    topic = None if known.named else guarded_topic(charter, old, new)
    if topic == "rule" and old.is_inferred and new.kind == "rule" and old.owner == new.owner:
        topic = None  # it binds nobody, so there is nothing to guard
    ruling = rulings.get(topic or "")
    if known.relation == "changed" and known.order == "earlier" and not _needs_a_warning(topic, old, new):
        plan.successor = plan.successor or old
    elif ruling == "coexist" and old.owner == new.owner:
        return
    elif doubt := _reason_to_ask(new, known, charter, None if ruling == "replace" else topic):
        plan.disputes.append((old, doubt))
    else:
        plan.replaces.append(old)


def _needs_a_warning(topic: str | None, old: Memory, new: Memory) -> bool:
    """An old allergy, or a colleague's differing account, must not slip into the history unseen."""
    return topic == "safety" or (old.owner != new.owner and new.said_at >= old.said_at)


def _reason_to_ask(new: Memory, known: Known, charter: Charter, topic: str | None) -> str | None:
    """Why the old memory may not be replaced without asking."""
    if not known.may_change:
        return "only its owner or a moderator may replace the existing memory"
    if known.memory.pinned:
        return "the existing memory is pinned"
    if known.named:
        return None
    if _outranks(known.memory, new):
        return "a conversation does not replace a stated rule"
    if known.relation == "conflicting":
        return known.reason
    if topic:
        return f"the charter asks before a {topic} statement is reversed"
    if new.valid_from - max(new.said_at, new.recorded_at) > timedelta(days=1):
        return "the new statement does not hold yet"
    if known.order != "later":
        return "it is not clear which holds now"
    return "the new statement is uncertain" if new.certainty < charter.least_certainty else None
