import re

from playwright.sync_api import expect

from tests.clients.console.steps import answer, button, buttons, control, is_told, press, show, stored, team


def test_search_by_keyboard_then_correct_archive_and_erase(page, served):
    agent = served.principal("searcher")
    agent.call("add_memory", message="The lighthouse keeper is called Odile.")
    show(page, "memory")
    page.get_by_role("searchbox").press_sequentially("Who keeps the lighthouse?\n")
    expect(page.get_by_role("heading", name="Results")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.get_by_role("link", name="called Odile").press("Enter")
    press(page, "Correct")
    answer(page, "Correct", new_content="The lighthouse keeper is called Odette.")
    expect(page.locator(".statement")).to_contain_text("Odette")
    assert "Odette" in agent.call("search_memory", query="lighthouse keeper")["results"][0]["content"]
    press(page, "Archive")
    expect(button(page, "Restore")).to_be_visible()
    page.keyboard.press("Control+z")
    expect(button(page, "Archive")).to_be_visible()
    press(page, "Erase")
    page.get_by_label("To confirm").press_sequentially("ERASE\n")
    is_told(page, "Erased")
    assert "Odette" not in str(agent.call("list_memories", include_archived=True))


def test_a_member_adds_a_fact_and_a_rule(visit, served):
    (lead,) = team(served, "adders", adder="moderator")
    page = visit(lead)
    show(page, "memory")
    press(page, "Add a fact")
    answer(page, "Add", message="The crane lifts forty tonnes.", project="port")
    press(page, "Add a rule")
    answer(page, "Add", avoid="lifting in a gale", group_id=["private"])
    expect(page.locator(".entry")).to_have_count(2)
    rule, fact = (each["metadata"] for each in lead.call("list_memories")["memories"])
    assert (fact["group_id"], fact["project"], rule["kind"], rule.get("group_id")) == ("adders", "port", "rule", None)


def test_many_rows_are_paged_archived_found_restored_and_moved_with_undo(visit, served):
    (owner,) = team(served, "berths", berther="worker")
    stored(owner, *(f"Berth {number} is closed." for number in range(30)), group_id="private")
    page = visit(owner)

    def select_all(name, count):
        show(page, name)
        expect(page.locator(".entry")).to_have_count(count)
        page.get_by_label("Select all").press("Space")

    show(page, "memory?query=berth")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("heading", name="Results 26 to 30")).to_be_visible()
    select_all("memory?query=berth&offset=25", 5)
    press(page, "Archive")
    is_told(page, "Archived 5 memories")
    select_all("memory?query=berth&archived=only", 5)
    press(page, "Restore")
    is_told(page, "Restored 5")
    assert owner.call("list_memories")["total"] == 30
    select_all("memory?offset=25", 5)
    press(page, "Move")
    answer(page, "Move")
    assert owner.call("list_memories", group_id="berths")["total"] == 5
    press(page, "Undo")
    is_told(page, "Undone")
    assert owner.call("list_memories", group_id="private")["total"] == 30


def test_an_action_keeps_the_scroll_and_the_focus_at_a_phones_width(visit, served):
    owner = served.principal("scroller")
    stored(owner, *(f"Buoy {number} is green." for number in range(25)))
    page = visit(owner, viewport={"width": 390, "height": 700})
    show(page, "memory")
    page.get_by_label("Select: Buoy 9 ").press("Space")
    before = page.evaluate("scrollY")
    expect(page.get_by_text("Enter goes to the buttons")).to_be_visible()
    page.keyboard.press("Enter")
    expect(button(page, "Archive")).to_be_focused()
    page.keyboard.press("Enter")
    is_told(page, "Archived 1")
    assert before > 500 and abs(page.evaluate("scrollY") - before) < 100
    assert page.evaluate("Boolean(document.activeElement.closest('.selection'))")


def test_a_mistyped_filter_leaves_its_form_on_every_page(page):
    dates = "time_from=2020-02-02&time_to=2020-01-01"
    for name, complaint in {
        f"memory?{dates}": "From is after To",
        f"memory?query=tide&{dates}": "From is after To",
        f"audit?{dates}": "From is after To",
        "audit?owner=nobody": "nobody",
        "conflicts?owner=Not+Valid": "lower-case",
        "timeline?as_of=soon": "not a valid time",
        "access?view=Check&action=read&memory_id=none": "does not exist",
    }.items():
        show(page, name)
        problem = page.locator("main > .problem")
        expect(problem).to_contain_text(complaint)
        assert page.locator("form.filters").is_visible() and not re.search(r"[`$]|\w_\w", problem.inner_text()), name


def test_filters_hold_with_and_without_a_query_and_weak_results_look_it(visit, served):
    owner = served.principal("filterer")
    stored(owner, "The tug is moored at the east pier.", project="port")
    stored(owner, "The tug's crew had soup on Monday.", "Paint for the pier arrives in May.")
    page = visit(owner)
    for query in ("", "&query=tug"):
        show(page, f"memory?project=port{query}")
        expect(page.locator(".entry")).to_have_count(1)
        for narrower in ("kind=rule", "time_to=2001-01-01"):
            show(page, f"memory?{narrower}{query}")
            expect(page.get_by_text("Nothing found")).to_be_visible()
    show(page, "memory?query=Where is the tug moored?")
    expect(page.locator(".entry:not(.weak)")).to_contain_text("east pier")
    expect(page.locator(".weak").first).to_contain_text("Weak match")


def test_only_what_can_succeed_is_offered_and_a_turn_has_its_neighbours(page, served):
    (owner,) = team(served, "talkers", talker="worker")
    turns = [{"speaker": "Kim", "text": f"Line number {number}."} for number in range(9)]
    owner.call("ingest_transcript", session_id="talk", turns=turns)
    turn = owner.call("list_memories", kind="turn")["memories"][4]["id"]
    show(page, f"record?id={turn}")
    assert buttons(page.locator("main")) == ["Pin", "Archive", "Erase"]
    expect(page.locator(".list:has(.here) > li")).to_have_count(7)
    page.get_by_role("link", name="Show more").click()
    expect(page.locator(".list:has(.here) > li")).to_have_count(9)
    (fact,) = stored(owner, "The dock gate is blue.", group_id="talkers")
    show(page, f"record?id={fact}")
    press(page, "Pin")
    expect(button(page, "Unpin")).to_be_visible()
    assert buttons(page.locator("main")) == ["Unpin", "Move", "Erase"]
    press(page, "Move")
    control(page, "group_id").select_option("private")
    expect(page.get_by_role("dialog")).to_contain_text("You cannot undo this")
    answer(page, "Move")
    assert buttons(page.locator("main")) == ["Unpin", "Erase"] and not button(page, "Undo").count()


def test_the_timeline_goes_back_to_a_day(visit, served):
    owner = served.principal("historian")
    owner.call("add_memory", message="The quay is wooden.", event_time="2001-01-01")
    owner.call("add_memory", message="The harbour has a new crane.")
    page = visit(owner, timezone_id="America/Los_Angeles")
    show(page, "timeline")
    page.get_by_role("slider").press("Home")
    expect(page.get_by_role("heading", name="1 memory held on Jan 1, 2001")).to_be_visible()
    expect(page.locator(".byline")).to_contain_text("Jan 1, 2001")


def test_markdown_is_shown_without_its_marks_and_other_stars_stay(visit, served):
    owner = served.principal("marker")
    stars = "f(**a, **b) reads src/**/*.py and docs/**/x, so 2 ** 3 ** 4 [is](http://x) <b>big</b>"
    text = f"## Cause\n**The `lock`** was held.\n```go\nmu.Lock() // `x`\n```\n{stars}"
    owner.call("ingest_transcript", session_id="marked", turns=[{"speaker": "Kim", "text": text}])
    page = visit(owner)
    show(page, "memory?kind=turn")
    row = page.locator(".entry a.content")
    expect(row).to_have_text(f"Kim: Cause The lock was held. mu.Lock() // `x` {stars}")
    expect(row.locator("code")).to_have_text(["lock", "mu.Lock() // `x`"])
    expect(row.locator("b")).to_have_text(["Kim:", "Cause", "The lock"])
    row.press("Enter")
    page.get_by_text("as it is stored").press("Enter")
    assert page.locator(".briefing").inner_text() == text
