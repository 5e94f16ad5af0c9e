"""Conflicts and insights."""

from playwright.sync_api import expect

from tests.clients.console.steps import (
    answer,
    button,
    buttons,
    dispute,
    double_click,
    is_told,
    press,
    show,
    stored,
    team,
)
from tests.functions.domain.work.sessions import FIX

LESSONS = ("Never run migrations without a backup.", "Always sign release tags with the team key.")


def test_a_double_click_settles_one_conflict_which_is_listed_and_reopened(visit, served):
    owner = served.principal("disputer")
    dispute(owner, "The ferry leaves at nine.", "The ferry leaves at ten.")
    dispute(owner, "The gate is blue.", "The gate is red.")
    page = visit(owner)
    show(page, "conflicts")
    double_click(page, button(page, "Both are true"))
    expect(page.get_by_role("heading", name="1 open conflict")).to_be_visible()
    assert owner.call("list_conflicts")["total"] == 1
    page.get_by_role("link", name="Settled").click()
    expect(page.locator(".dispute")).to_contain_text("The gate is red.")
    press(page, "Reopen")
    expect(page.get_by_text("No settled conflicts")).to_be_visible()
    assert owner.call("list_conflicts")["total"] == 2


def test_the_project_filter_lists_only_conflicts_with_a_side_in_the_project(visit, served):
    owner = served.principal("filer")
    dispute(owner, "The door is open.", "The door is shut.")
    (general,) = stored(owner, "The lamp is on.")
    (filed,) = stored(owner, "The lamp is off.", project="hall")
    owner.call("link_memories", from_id=filed, to_id=general, type="CONTRADICTS")
    page = visit(owner)
    show(page, "conflicts?project=hall")
    expect(page.locator(".dispute")).to_have_count(1)
    expect(page.locator(".dispute")).to_contain_text("The lamp is off.")
    for each in owner.call("list_conflicts", project="hall")["conflicts"]:
        ends = {"from_id": each["new_memory_id"], "to_id": each["existing_memory_id"]}
        owner.call("resolve_contradiction", resolution="confirm", **ends)
    assert len(owner.call("list_settled_conflicts", project="hall")["conflicts"]) == 2
    show(page, "conflicts?view=Settled&project=hall")
    expect(page.locator(".dispute")).to_have_count(1)
    expect(page.locator(".dispute")).to_contain_text("The lamp is off.")


def test_enter_twice_decides_once_and_a_stale_card_goes(visit, served):
    owner = served.principal("decider")
    first, second = dispute(owner, "The tide turns at noon.", "The tide turns at one.")
    kept, ended = dispute(owner, "The flag is up.", "The flag is down.")
    page = visit(owner)
    show(page, "conflicts")
    press(page, "Keep this one")
    is_told(page, "Settled")
    page.keyboard.press("Enter")
    expect(page.locator(".dispute")).to_be_focused()
    assert owner.call("get_memory", memory_id=ended)["metadata"]["superseded_by"] == kept
    press(page, "Undo")
    expect(page.locator(".dispute")).to_have_count(2)
    owner.call("resolve_contradiction", from_id=first, to_id=second, resolution="confirm")
    press(page.locator(".dispute", has_text="tide"), "Keep this one")
    is_told(page, "settled meanwhile")
    expect(page.locator(".dispute")).to_have_count(1)


def test_a_worker_is_offered_only_the_answers_that_they_may_give(visit, served):
    one, other = team(served, "quarrel", senior="worker", junior="worker")
    (first,), (second,) = (
        stored(one, "Lunch is at noon.", group_id="quarrel"),
        stored(other, "Lunch is at two.", group_id="quarrel"),
    )
    other.call("link_memories", from_id=second, to_id=first, type="CONTRADICTS")
    page = visit(other)
    show(page, "conflicts")
    assert buttons(page.locator(".dispute")) == buttons(page.locator(".side-of").first) == ["Keep this one"]


def test_a_proposal_is_decided_once_with_undo_and_only_by_its_owner(visit, served):
    owner = served.principal("learner")
    for project in ("api", "web"):
        for lesson in LESSONS:
            owner.call("add_memory", message=lesson, project=project)
    served.admin.call("find_insights")

    def statuses():
        return sorted(each["status"] for each in owner.call("list_insights")["insights"])

    def everywhere():
        return [rule for rule in owner.call("get_charter")["rules"] if "project" not in rule["metadata"]]

    admins = visit(served.admin)
    show(admins, "insights")
    assert buttons(admins.locator(".card", has_text=LESSONS[0])) == ["Retire"]
    page = visit(owner)
    show(page, "insights?status=proposed")
    double_click(page, button(page, "Retire"))
    assert statuses() == ["proposed", "retired"]
    press(page, "Undo")
    is_told(page, "Undone")
    show(page, "work?view=Rules&project=api")
    double_click(page, button(page, "Adopt"))
    assert statuses() == ["proposed", "proposed"]
    answer(page, "Adopt")
    assert statuses() == ["promoted", "proposed"]
    press(page, "Undo")
    is_told(page, "Undone")
    assert (statuses(), everywhere()) == (["proposed", "proposed"], [])
    press(page, "Adopt")
    answer(page, "Adopt")
    assert len(everywhere()) == 1


def test_a_conflict_with_a_lesson_is_listed_once_it_is_settled(visit, served):
    owner = served.principal("doubter")
    owner.call("ingest_transcript", session_id="one", project="shop", turns=FIX)
    lesson = owner.call("list_memories", kind="lesson")["memories"][0]["id"]
    (fact,) = stored(owner, "The backoff never held a lock.")
    owner.call("link_memories", from_id=fact, to_id=lesson, type="CONTRADICTS")
    page = visit(owner)
    show(page, "conflicts")
    press(page, "Both are true")
    is_told(page, "Settled")
    show(page, "conflicts?view=Settled")
    expect(page.locator(".dispute")).to_contain_text("never held a lock")
