import pytest

from muniment_core.errors import Forbidden, Invalid
from muniment_functions.curate import disputes

OLD, NEW = "I like tea.", "I do not like tea."


def current(agent):
    return {row["content"] for row in agent.call("list_memories")["memories"]}


def test_every_resolution_has_its_effect_and_can_be_reversed(ann):
    ends = {"to_id": ann.add(OLD, importance=0.9), "from_id": ann.add(NEW)}
    swapped = {"from_id": ends["to_id"], "to_id": ends["from_id"]}
    cases = [
        (ends, {"resolution": "retract"}, {NEW}),
        (swapped, {"resolution": "retract"}, {OLD}),
        (ends, {"resolution": "confirm"}, {OLD, NEW}),
        (ends, {"resolution": "preference"}, {OLD, NEW}),
        (swapped, {"resolution": "newer-wins"}, {NEW}),
        (ends, {"resolution": "higher-importance"}, {OLD}),
        (ends, {"resolution": "merge", "merged_content": "I like only green tea."}, {"I like only green tea."}),
        (ends, {"resolution": "merge"}, {f"{NEW} (Said earlier, on 2026-07-01: {OLD})"}),
    ]
    for pair, answer, left in cases:
        assert ann.call("resolve_contradiction", **pair, **answer)["resolved"]
        assert (current(ann), ann.call("list_conflicts")["total"]) == (left, 0)
        ann.call("resolve_contradiction", **pair, resolution="reopen")
        assert (current(ann), ann.call("list_conflicts")["total"]) == ({OLD, NEW}, 1)
    assert not ann.call("resolve_contradiction", **ends, resolution="manual")["resolved"]


def test_without_a_dispute_nothing_is_retracted(ann):
    ends = {"to_id": ann.add(OLD), "from_id": ann.add("Lunch is at noon.")}
    assert not ann.call("resolve_contradiction", **ends, resolution="retract")["resolved"]
    assert len(current(ann)) == 2


def test_a_challenger_may_only_withdraw(host):
    ann, bob = host.team("ops", ann="worker", bob="worker")
    old, new = ann.add("The limit is 100 a minute."), bob.add("The limit is 500 a minute.")
    consensus = ann.call("get_consensus", memory_id=old)
    assert [[each["owner"] for each in side] for side in consensus.values()] == [["ann"], ["bob"]]
    assert host.principal("eve").call("list_conflicts")["total"] == 0
    for resolution in ("retract", "confirm", "newer-wins", "merge"):
        with pytest.raises(Forbidden):
            bob.call("resolve_contradiction", from_id=new, to_id=old, resolution=resolution)
    assert bob.call("resolve_contradiction", from_id=old, to_id=new, resolution="retract")["superseded"] == [new]


def test_a_scan_finds_what_an_import_let_in_once(ann):
    ann.import_texts("The limit is 100 a minute.", "Lunch is at noon.", "The limit is 500 a minute.")
    assert len(ann.call("scan_conflicts", dry_run=True)["conflicts"]) == 1
    assert ann.call("list_conflicts")["total"] == 0
    assert [len(ann.call("scan_conflicts")["conflicts"]) for _ in range(2)] == [1, 0]
    assert ann.call("list_conflicts")["conflicts"][0]["new_content"] == "The limit is 500 a minute."


def test_a_precedent_does_not_stay_behind_in_a_group_that_its_memories_have_left(host):
    (ann,) = host.team("ops", ann="moderator")

    def settle(food):
        old, new = ann.add(f"Sam is allergic to {food}."), ann.add(f"Sam is not allergic to {food}.")
        return new, ann.call("resolve_contradiction", from_id=new, to_id=old, resolution="retract")

    ann.call("move_memory", memory_id=settle("peanuts")[0], group_id="private")
    replies = [settle(food)[1] for food in ("shellfish", "penicillin", "latex")]
    assert [reply.get("rule_proposal", {}).get("precedents") for reply in replies] == [None, None, 3]


def settled(agent, **arguments):
    """The pages of the list, each as its challengers' ids."""
    reply = agent.call("list_settled_conflicts", **arguments)
    page = [each["new_memory_id"] for each in reply["conflicts"]]
    return [page, *settled(agent, **arguments | {"cursor": reply["next_cursor"]})] if reply["next_cursor"] else [page]


def test_settled_disputes_are_paged_by_time_and_hidden_ones_leave_no_trace(host, ann, bob, monkeypatch):
    def settle(agent, thing):
        old, new = agent.add(f"I like {thing}."), agent.add(f"I do not like {thing}.")
        agent.call("resolve_contradiction", from_id=new, to_id=old, resolution="confirm")
        return new

    tea, jazz = settle(ann, "tea"), settle(ann, "jazz")
    rain, _ = settle(bob, "rain"), settle(bob, "golf")
    figs = settle(ann, "figs")
    assert settled(ann, limit=2) == [[figs, jazz], [tea]]
    assert settled(host.admin, owner="bob", limit=1)[1] == [rain]
    monkeypatch.setattr(disputes, "READ_AT_ONCE", 2)
    assert settled(ann) == [[figs, jazz, tea]]
    with pytest.raises(Invalid, match="cursor"):
        settled(ann, cursor="soon")


def test_no_settlement_is_lost_between_two_reads_that_part_an_instant(host, ann, bob, monkeypatch):
    def dispute(agent, thing):
        return {"to_id": agent.add(f"I like {thing}."), "from_id": agent.add(f"I do not like {thing}.")}

    tea, rain, figs = dispute(ann, "tea"), dispute(bob, "rain"), dispute(ann, "figs")
    with monkeypatch.context() as frozen:
        frozen.setattr(host.clock, "advance", lambda **_: None)
        ann.call("resolve_contradiction", **tea, resolution="confirm")
        bob.call("resolve_contradiction", **rain, resolution="confirm")
    ann.call("resolve_contradiction", **figs, resolution="confirm")
    monkeypatch.setattr(disputes, "READ_AT_ONCE", 2)
    assert (settled(ann), settled(bob)) == ([[figs["from_id"], tea["from_id"]]], [[rain["from_id"]]])
