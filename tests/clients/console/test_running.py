"""Overview, Settings, Backups and Health, on an appliance that these tests change, break and stop."""

import pytest
from playwright.sync_api import expect

from tests.clients.console.steps import answer, button, buttons, control, is_told, press, row, show
from tests.hosts import Served


@pytest.fixture(scope="module")
def served(models, tmp_path_factory):
    issuer = {"MUNIMENT_OIDC_ISSUER": "http://127.0.0.1:9", "MUNIMENT_OIDC_AUDIENCE": "api"}  # it is never asked
    with Served(tmp_path_factory.mktemp("console") / "home", MUNIMENT_LOG_LEVEL="info", **issuer) as served:
        yield served


def edit(page, text):
    page.locator("textarea").fill(text)
    press(page, "Review changes")


def test_the_first_steps_stay_until_an_agent_is_heard_from(page, served):
    served.admin.call("add_memory", message="The orchard has a wall.")
    show(page, "overview")
    expect(page.get_by_text("Connect the first agent")).to_be_visible()
    served.principal("first").call("add_memory", message="The orchard has a gate.")
    show(page, "overview")
    expect(page.get_by_text("Connect the first agent")).to_have_count(0)


def test_a_single_sign_on_subject_is_moved_and_cleared(page, served):
    def subjects():
        return [each.get("oidc_subject") for each in served.admin.call("list_principals", owner="sso")["principals"]]

    for name in ("sso-1", "sso-2"):
        served.token(name, owner="sso")
    served.admin.call("update_principal", principal_id="sso-1", oidc_subject="abc")
    show(page, "access?view=Principals&find=sso-2")
    press(page, "Edit")
    answer(page, "Save", oidc_subject="abc")
    assert subjects() == [None, "abc"]
    press(page, "Edit")
    expect(control(page, "oidc_subject")).to_have_value("abc")
    answer(page, "Save", oidc_subject="")
    assert subjects() == [None, None]


def test_settings_are_applied_after_their_diff_and_emptied_to_the_defaults(page, served):
    show(page, "settings")
    edit(page, 'backups_kept = 3\nlog_level = "error"\n')
    expect(page.get_by_role("dialog")).to_contain_text("log_level will not change while MUNIMENT_LOG_LEVEL is set")
    assert not served.admin.call("get_settings")["text"]
    answer(page, "Apply")
    expect(row(page, "backups_kept").locator("[data-label=Value]")).to_have_text("3")
    edit(page, "")
    answer(page, "Apply")
    expect(row(page, "backups_kept").locator("[data-label=Value]")).to_have_text("7")


def test_change_puts_a_settings_line_in_the_box_once_with_its_value_selected(page):
    show(page, "settings")
    for value in ("5", "6"):
        press(row(page, "backups_kept"), "Change")
        page.keyboard.type(value)
        expect(page.locator("textarea")).to_have_value(f"backups_kept = {value}\n")
    assert buttons(row(page, "home")) == []


def test_a_draft_outlasts_the_tab_and_does_not_overwrite_anothers_edit_unseen(page, served):
    show(page, "settings?view=Charter")
    edit(page, "least_certainty = 5")
    expect(page.locator("form .problem")).to_contain_text("least_certainty must be a number of at most 1")
    page.locator("textarea").fill("precedents = 4")
    show(page, "settings")
    show(page, "settings?view=Charter")
    served.admin.call("set_charter", text="precedents = 9")
    press(page, "Review changes")
    expect(page.locator(".briefing")).to_have_text("precedents = 9")
    press(page, "I have seen it: go on with my draft")
    press(page, "Review changes")
    expect(page.locator(".diff")).to_contain_text("-precedents = 9")
    answer(page, "Apply")
    assert served.admin.call("get_charter")["text"] == "precedents = 4"


def test_a_broken_file_fails_its_check_first_and_is_mended(page, served):
    (served.home / "settings.toml").write_text("backups_kept = = 3")
    show(page, "health")
    expect(page.locator(".card").first.locator(".failing")).to_contain_text("Settings file")
    assert "`" not in page.locator("main").inner_text()
    show(page, "settings")
    press(page, "Review changes")
    answer(page, "Apply")
    assert not served.admin.call("get_settings")["problem"]


def test_a_restore_says_what_goes_back_and_cannot_be_closed_meanwhile(page, served):
    show(page, "backups")
    press(page, "Back up now")
    is_told(page, "made")
    served.admin.call("add_memory", message="The vineyard has forty rows.")
    press(page.get_by_role("row").filter(has_text="By hand"), "Restore")
    dialog, held = page.get_by_role("dialog"), []
    expect(dialog).to_contain_text("the charter")
    expect(button(dialog, "Restore")).to_be_disabled()
    page.route("**/restore_backup", lambda route: held.append(route))
    page.get_by_label("To confirm").fill(dialog.locator("code").inner_text())
    press(dialog, "Restore")
    expect(button(dialog, "Cancel")).to_be_disabled()
    for _ in range(3):
        page.keyboard.press("Escape")
    expect(dialog).to_contain_text("Under way")
    held[0].continue_()
    is_told(page, "Restored")
    assert "vineyard" not in str(served.admin.call("list_memories"))


def test_a_backup_that_fails_verification_shows_it_and_retention_is_announced(page, served):
    name = served.admin.call("create_backup")["backup_id"]
    show(page, "backups")
    press(row(page, name), "Verify")
    is_told(page, "sound")
    (file,) = (served.home / "backups").glob(f"{name}.jsonl*")
    file.write_bytes(file.read_bytes()[:-40])
    press(row(page, name), "Verify")
    expect(row(page, name)).to_contain_text("damaged")
    assert buttons(row(page, name)) == ["Verify"]
    for _ in range(7):
        served.admin.call("create_backup")
    show(page, "backups")
    press(page, "Back up now")
    expect(page.get_by_role("dialog")).to_contain_text("the oldest of those will be deleted")


def test_an_outage_is_said_plainly_and_the_pages_come_back_by_themselves(page, visit, served):
    watcher = visit()
    watcher.clock.install()
    watcher.goto(served.url + served.admin.call("create_console_link")["path"])
    watcher.get_by_role("link", name="Health").first.click()
    expect(watcher.get_by_text("checks passing")).to_be_visible()
    served.bind = served.url.removeprefix("http://")
    served.stop()
    page.get_by_role("link", name="Graph").click()
    watcher.clock.fast_forward(11_000)
    for each in (page, watcher):
        expect(each.get_by_role("alert")).to_contain_text("does not answer")
    served.__enter__()
    expect(page.locator(".canvas canvas").first).to_be_visible()
    expect(watcher.get_by_text("checks passing")).to_be_visible()
    expect(page.locator(".outage")).to_be_hidden()
