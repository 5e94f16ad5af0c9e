import shlex
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.clients.console.steps import press, show


def test_verify_gives_a_command_that_holds(page, served):
    show(page, "audit")
    press(page, "Verify the trail")
    _, *arguments = shlex.split(page.locator("dialog code").inner_text())
    assert "entries hold" in served.command(*arguments).stdout
    expect(page.locator(".toast")).to_have_count(0)


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])  # one of them is never on UTC's day
def test_filters_are_chosen_by_their_words_and_days_are_those_of_the_rows(visit, served, zone):
    name = zone.partition("/")[2].lower()
    served.principal(name).call("add_memory", message="The bell rings at six.")
    page = visit(served.admin, timezone_id=zone)
    show(page, "audit")
    page.locator("[name=owner]").select_option(label=name)
    page.locator("[name=operation]").select_option(label="Added a memory")
    for end in ("time_from", "time_to"):
        page.locator(f"[name={end}]").fill(datetime.now(ZoneInfo(zone)).date().isoformat())
    press(page, "Filter")
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.locator("tbody tr")).to_contain_text("saved 1 memory")


def test_looking_at_a_list_is_one_entry(page, served):
    served.principal("watched").call("add_memory", message="The gong sounds at seven.")
    show(page, "memory?user_id=watched")
    show(page, "audit?space=private:watched&outcome=read")
    expect(page.locator("tbody tr")).to_contain_text(["Browsed memories"])
    expect(page.locator("tbody tr")).to_have_count(1)
