import pytest
from playwright.sync_api import expect

from tests.clients.console.steps import answer, buttons, control, is_told, press, row, show, team
from tests.functions.domain.work.sessions import FIX, THEME


@pytest.fixture(scope="module")
def developer(served):
    developer = served.principal("developer")
    for session, turns, more in (
        ("one", FIX, {"time": "2026-06-29"}),
        ("two", THEME, {"time": "2026-06-30", "branch": "dark"}),
    ):
        developer.call("ingest_transcript", session_id=session, project="shop", turns=[turn | more for turn in turns])
    return developer


def test_episodes_go_by_day_and_branch_and_lead_to_a_files_lessons(visit, developer):
    page = visit(developer)
    show(page, "work")
    expect(page.locator(".timeline h3")).to_have_text(["Jun 30, 2026", "Jun 29, 2026"])
    page.locator("[name=branch]").select_option("dark")
    press(page, "Show")
    expect(page.locator(".episode > a")).to_have_text(["add a dark theme toggle to the settings page"])
    page.get_by_role("link", name="web/theme.ts").click()
    expect(page.locator(".entry").filter(has_text="cookie")).to_be_visible()
    expect(page.locator(".briefing")).to_contain_text("cookie")
    show(page, "work?view=Lessons&query=Why did uploads time out?")
    expect(page.locator(".entry").first).to_contain_text("lock")


def test_an_episode_names_its_branch_after_that_is_merged(visit, served):
    merger = served.principal("merger")
    turns = [turn | {"branch": "dark"} for turn in THEME]
    merger.call("ingest_transcript", session_id="one", project="site", turns=turns)
    merger.call("merge_branch", project="site", branch="dark")
    page = visit(merger)
    show(page, "work")
    expect(page.locator(".episode .badge")).to_have_text(["merged from dark"])


def test_a_rule_is_added_and_shows_in_what_an_agent_is_told(visit, developer):
    page = visit(developer)
    show(page, "work?view=Rules")
    press(page, "Add a rule")
    answer(page, "Add", avoid="editing generated files")
    expect(page.locator(".entry")).to_contain_text("shop")
    page.get_by_role("link", name="What an agent is told").click()
    expect(page.locator(".briefing")).to_contain_text("editing generated files")
    page.get_by_label("A prompt").fill("Why is the theme kept in a cookie?")
    press(page, "Show")
    expect(page.get_by_text("With this prompt")).to_be_visible()
    expect(page.locator(".briefing")).to_contain_text("branch dark")
    page.locator("[name=branch]").select_option("dark")
    press(page, "Show")
    expect(page.locator(".briefing")).not_to_contain_text("branch dark")
    page.locator(".briefing a").last.click()
    expect(page.locator(".statement")).to_be_visible()


def test_the_graph_leads_from_a_name_a_file_or_a_person_to_everything_about_it(visit, developer):
    developer.call("add_memory", message="The checkout service talks to Stripe.")
    page = visit(developer)
    show(page, "graph")
    expect(page.get_by_label("Legend")).to_contain_text("A file")
    page.wait_for_selector(".canvas canvas")
    find = "document.querySelector('.canvas')._cyreg.cy.$('[label=\"Stripe\"]').renderedPosition()"
    page.locator(".canvas").click(position=page.evaluate(find))
    expect(page.locator(".entry")).to_contain_text(["talks to Stripe"])
    for name, known in (("retry.py", "Uploads time out"), ("developer", "dark theme")):
        page.locator("[name=about]").fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name=f"Everything about {name}")).to_be_visible()
        expect(page.locator(".entry").filter(has_text=known).first).to_be_visible()


def test_a_lead_binds_a_project_decides_on_proposals_and_withdraws_a_shared_lesson(visit, served):
    lead, hand = team(served, "shopfloor", shoplead="groupadmin", shophand="worker")
    leads, hands = visit(lead), visit(hand)
    show(leads, "access?view=Groups")
    press(leads, "Bind a project")
    answer(leads, "Bind", project="till")
    expect(row(leads, "shopfloor")).to_contain_text("till")
    show(hands, "work?view=Rules")
    for action in ("deploying on Fridays", "editing the lock file by hand"):
        press(hands, "Add a rule")
        answer(hands, "Add", avoid=action)
        is_told(hands, "proposed to the moderators")
    assert buttons(hands.locator("main")) == ["Add a rule"]
    show(leads, "overview")
    leads.get_by_role("link", name="Review").click()
    for verdict in ("Adopt", "Decline"):
        press(leads, verdict)
        answer(leads, verdict)
        leads.keyboard.press("Control+z")
        is_told(leads, "Undone")
        assert (len(lead.call("list_proposals")["proposals"]), lead.call("get_charter")["rules"]) == (2, [])
    for verdict in ("Adopt", "Decline"):
        press(leads, verdict)
        answer(leads, verdict)
    expect(leads.locator(".entry")).to_contain_text(["deploying on Fridays"])
    assert lead.call("list_proposals")["proposals"] == []
    hand.call("share_lessons", project="till")
    hand.call("ingest_transcript", session_id="one", project="till", turns=FIX)
    show(leads, "work?view=Lessons")
    leads.get_by_label("Select all").press("Space")
    press(leads, "Withdraw")
    answer(leads, "Withdraw")
    expect(leads.get_by_text("Nothing found")).to_be_visible()
    assert hand.call("list_memories", kind="lesson")["total"]
    show(leads, "access?view=Groups")
    press(leads, "Release")
    answer(leads, "Release")
    assert lead.call("list_groups")["groups"][0]["projects"] == []


def test_a_shared_lesson_moves_out_of_its_group_and_a_move_says_what_it_takes_along(visit, served):
    lead, owner = team(served, "kiosk", kiosklead="groupadmin", kioskhand="worker")
    lead.call("bind_project", project="kiosk", group_id="kiosk")
    owner.call("share_lessons", project="kiosk")
    for session, turns in (("one", FIX), ("two", THEME)):
        owner.call("ingest_transcript", session_id=session, project="kiosk", turns=turns)
    shared = lead.call("list_memories", kind="lesson")["memories"]
    page = visit(owner)
    show(page, f"record?id={shared[0]['id']}")
    press(page, "Move")
    expect(control(page, "group_id").locator("option")).to_have_text(["Its owner's private space"])
    answer(page, "Move")
    assert lead.call("list_memories", kind="lesson")["total"] == len(shared) - 1
    press(page, "Undo")
    is_told(page, "Undone")
    assert lead.call("list_memories", kind="lesson")["total"] == len(shared)
    show(page, "memory?kind=turn")
    page.get_by_label("Select all").press("Space")
    press(page, "Move")
    answer(page, "Move")
    press(page, "Undo")
    is_told(page, f"The group also lost {len(shared)} memories")
