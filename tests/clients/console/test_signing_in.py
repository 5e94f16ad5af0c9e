from playwright.sync_api import expect

from bench.console import READY, pages
from tests.client.desks import Desk
from tests.clients.console.steps import buttons, press, show, stored, team, turn_to


def is_signed_out(page):
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_the_command_signs_in_once_and_leaves_no_secret_in_the_address(visit, served):
    page, link = visit(), served.command("console", "--print").stdout.strip()
    page.goto(link)
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    assert (page.url, page.evaluate("document.cookie")) == (f"{served.url}/console/", "")
    press(page, "Sign out")
    is_signed_out(page)
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")
    assert link.partition("=")[2] not in served.log.read_text()


def test_a_page_from_the_back_forward_cache_shows_nothing_after_signing_out(visit, served):
    owner = served.principal("cached")
    stored(owner, "My locker is number forty.")
    page = visit(owner)
    show(page, "memory")
    page.evaluate("addEventListener('pageshow', () => (window.onReturn = document.body.innerText), true)")
    page.goto(f"{served.url}/health")
    page.goto(f"{served.url}/console/")
    press(page, "Sign out")
    is_signed_out(page)
    page.evaluate("history.go(-2)")
    page.wait_for_timeout(500)  # Playwright is told of no navigation to a cached page
    devtools = page.context.new_cdp_session(page)
    seen = devtools.send(
        "Runtime.evaluate", {"expression": "JSON.stringify([window.onReturn, document.body.innerText])"}
    )
    assert seen["result"]["value"].startswith('["",') and "locker" not in seen["result"]["value"]


def test_signing_out_empties_the_other_tabs(visit, served):
    page = visit(served.principal("tabbed"))
    other = page.context.new_page()
    other.goto(page.url)
    other.wait_for_selector(READY)
    press(page, "Sign out")
    expect(other.get_by_role("heading", name="Sign in")).to_be_visible(timeout=3000)


def test_an_idle_page_is_emptied_when_its_principal_is_revoked(visit, served):
    page = visit()
    page.clock.install()
    page.goto(served.url + served.principal("idler").call("create_console_link")["path"])
    page.wait_for_selector(READY)
    served.admin.call("revoke_principal", principal_id="idler")
    page.clock.fast_forward(11_000)
    is_signed_out(page)


def test_a_demoted_admin_is_signed_out_and_a_token_is_no_link(visit, served):
    token = served.token("deputy", role="admin")
    page = visit(served.connect(token))
    served.admin.call("update_principal", principal_id="deputy", role="worker")
    page.get_by_role("link", name="Audit").click()
    is_signed_out(page)
    page.goto(f"{served.url}/console/#link={token}")
    expect(page.get_by_role("alert")).to_be_visible()


def test_a_member_sees_what_their_token_may_and_is_offered_nothing_else(visit, served, tmp_path):
    (colleague,) = team(served, "pilots", colleague="worker")
    (shared,) = stored(colleague, "The pilots meet at the north quay.", group_id="pilots")
    stored(colleague, "My secret quay is Xanadu.", group_id="private")
    token = served.token("member", group_id="pilots", role="viewer")
    link = Desk(tmp_path).client("console", "--print", MUNIMENT_URL=served.url, MUNIMENT_TOKEN=token).stdout
    page = visit()
    page.goto(link.strip())
    expect(page.get_by_text("Signed in as member")).to_be_visible()
    assert not {"Health", "Backups", "Audit"} & {*page.locator(".menu a").all_inner_texts()}
    seen, offered = "", set()
    for name in pages("quay", [{"id": shared}], []):
        turn_to(page, name)
        if name.startswith(("health", "backups", "audit", "trace")):
            expect(page.get_by_role("alert")).to_contain_text("is for admins")
            assert buttons(page.locator("main")) == []
            continue
        assert not page.locator(".failed").count(), name
        seen += page.locator("main").inner_text()
        offered |= {*buttons(page.locator("main"))}
    assert "north quay" in seen and "Xanadu" not in seen
    assert offered <= {"Search", "Show", "Filter", "Explain", "Copy"}
