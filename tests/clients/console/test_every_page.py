import re

import pytest
from playwright.sync_api import expect

from bench.console import pages
from muniment_functions.runtime import operations
from tests.clients.console.steps import button, dispute, press, show, turn_to
from tests.functions.domain.work import sessions

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script></textarea><i class=planted>'
OVERFLOW = "Math.max(...[...document.querySelectorAll('html, .tabular')].map((e) => e.scrollWidth - e.clientWidth))"
PROSE = "document.querySelector('main').innerText + (document.querySelector('main textarea')?.value ?? '')"
PHONE = {"width": 390, "height": 800}
LABEL_PIXELS = "parseFloat(document.querySelector('.canvas')._cyreg.cy.nodes().renderedStyle('font-size'))"
VIOLATIONS = """axe.run().then(({ violations }) => violations
  .filter((each) => /serious|critical/.test(each.impact)).map((each) => [each.id, each.nodes[0].html]))"""


@pytest.fixture(scope="module")
def names(served):
    agent, text = served.principal("planter"), f"The planted note says {MARKUP} {'w' * 200}"
    agent.call("agent_heartbeat", agent_id="planter", status=MARKUP)
    served.admin.call("create_group", group_id="planted", name=MARKUP)
    served.admin.call("create_backup")
    agent.call("ingest_transcript", session_id=MARKUP, turns=[{"speaker": MARKUP, "text": text}], tags=[MARKUP])
    work = [sessions.user(f"Fix {text}"), sessions.agent(text, files=[MARKUP])]
    agent.call("ingest_transcript", session_id="planted", turns=work, project=MARKUP)
    dispute(agent, f"{text} one", f"{text} two")
    return [*pages(f"planted note {MARKUP}", agent.call("list_memories")["memories"], []), f"work?project={MARKUP}"]


def test_markup_is_text_and_nothing_overflows_or_speaks_the_apis_language(page, names):
    showing = set()
    for name in names:
        turn_to(page, name)
        assert not page.evaluate("window.ran || document.querySelector('.failed, .planted, main img, main script')"), (
            name
        )
        for width in (390, 1024, 1200):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(OVERFLOW) <= 0, (name, width)
        text = page.locator("main").inner_text()
        assert not re.search(r"`|PMI|×|semantic|undefined|\bnull\b|NaN", text), name
        assert not {*re.findall(r"[a-z]+_[a-z_]+", page.evaluate(PROSE))} & {*operations.table()}, name
        if MARKUP in text:
            showing.add(name.partition("?")[0])
    assert showing >= {"overview", "work", "memory", "record", "timeline", "graph", "conflicts", "access", "agents"}


def test_buttons_and_roles_are_explained_without_a_pointer(visit, served, names):
    page = visit(served.admin, viewport=PHONE)
    show(page, "conflicts")
    written = "(button) => getComputedStyle(button, '::after').content"
    assert button(page, "Both are true").evaluate(written) == "none"
    page.get_by_role("switch", name="Explain the buttons").press("Space")
    assert "Keep both, and ask no more." in button(page, "Both are true").evaluate(written)
    turn_to(page, "access?view=People")
    assert "End all of their access." in button(page, "Offboard").evaluate(written)
    page.get_by_text("What each role may do").press("Enter")
    expect(page.get_by_text("settles conflicts and adopts rules")).to_be_visible()
    assert page.evaluate(OVERFLOW) <= 0


def test_the_graph_is_legible_on_a_phone(visit, served, names):
    page = visit(served.admin, viewport=PHONE)
    for name in ("graph", next(each for each in names if each.startswith("graph?memory"))):
        show(page, name)
        page.wait_for_selector(".canvas canvas")
        assert page.evaluate(LABEL_PIXELS) >= 12, name


def test_a_phone_shows_the_whole_menu_the_charts_counts_and_labels_with_whole_words(visit, served):
    owner = served.principal("labeller")
    work = [sessions.user("Fix it"), sessions.agent(sessions.CAUSE, files=["strategy/manual_commit_rewind.go"])]
    owner.call("ingest_transcript", session_id="one", turns=work, project="shop")
    page = visit(owner, viewport=PHONE)
    expect(page.get_by_role("link", name="Settings")).to_be_in_viewport(ratio=1)
    page.get_by_text("The count of each bar").press("Enter")
    expect(page.locator(".numbers [data-label=Memories]")).to_have_text([str(owner.call("browse_memories")["total"])])
    show(page, "graph")
    page.wait_for_selector(".canvas canvas")
    label = page.evaluate("document.querySelector('.canvas')._cyreg.cy.$('[type=\"file\"]').data('label')")
    assert label.splitlines() == ["strategy/", "manual_commit_", "rewind.go"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_axe_finds_nothing_serious(visit, served, names, programs, scheme, width):
    page = visit(served.admin, color_scheme=scheme, viewport={"width": width, "height": 800})
    page.add_init_script(path=programs.parent / "axe-core" / "axe.min.js")
    page.reload()
    for name in names:
        turn_to(page, name)
        assert not page.evaluate(VIOLATIONS), name
    for name, opener in (("memory", "Add a rule"), ("access", "Invite"), ("access?view=People", "Role")):
        show(page, name)
        press(page, opener)
        page.wait_for_selector("dialog")
        assert not page.evaluate(VIOLATIONS), opener
