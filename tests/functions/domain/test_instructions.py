"""Stated and inferred rules, and what a later session is told of them."""

import pytest

from tests.functions.curate.test_rules import broken
from tests.functions.domain.work.sessions import at, listed, told, user, work

NO_STASH = "Never run git stash in this repo."
MAY, JUNE = "2026-05-01T10:00:00Z", "2026-06-01T10:00:00Z"


@pytest.fixture
def dev(ann):
    return at(ann)


def test_an_inferred_instruction_is_shown_in_its_project_and_holds_nothing(dev):
    work(dev, "s", user(f"fix the rebase. {NO_STASH}"), time=MAY)
    assert f'The user has said:\n- "{NO_STASH}" (2026-05-01' in told(dev, rules_only=True)
    assert listed(dev, "rule")[0]["metadata"]["inferred"] and broken(dev, "git stash") == []
    assert told(at(dev, project="other")) == ""


def test_stating_it_makes_it_a_rule(dev):
    work(dev, "s", user(NO_STASH))
    rule = dev.add(NO_STASH)
    assert broken(dev, "git stash") == [rule] and f'Rules:\n- "{NO_STASH}"' in told(dev)
    assert len(listed(dev, "rule")) == 1


def test_what_is_plainly_about_the_person_follows_them(dev):
    work(dev, "s", user("I am colour blind."), user("We use Postgres 16 in production."))
    elsewhere = told(at(dev, project="other"))
    assert "colour blind" in elsewhere and "Postgres" not in elsewhere


def test_a_conversation_makes_no_rule_for_a_group_even_a_moderators(host):
    ann, mo = host.team("ops", ann="worker", mo="moderator")
    mo.converse("s", f"user: {NO_STASH}", group_id="ops")
    assert [row["content"] for row in listed(mo, "fact")] == [NO_STASH]
    assert mo.call("get_charter")["rules"] == [] and told(ann, rules_only=True) == ""


@pytest.mark.parametrize("arriving", ["in order", "late"])
@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Always prefix branch names with feat/.", "From now on prefix branch names with wip/."),
        ("Always indent with tabs.", "scratch the tabs thing, from now on indent with two spaces"),
        ("We use Jest for the unit tests.", "jest was too slow so we moved the unit tests to vitest"),
    ],
)
def test_an_earlier_statement_is_never_given_alone(dev, earlier, later, arriving):
    said = [("a", earlier, MAY), ("b", later, JUNE)]
    for session, text, time in said if arriving == "in order" else said[::-1]:
        work(dev, session, user(text), time=time)
    work(dev, "c", user("rename the invoice exporter"))
    for text in (told(dev), told(dev, earlier + " Is that so?", max_tokens=90)):
        assert all(line.index(earlier) < line.index(later) for line in text.splitlines() if earlier in line)
    assert later in told(dev)


def test_a_plain_change_of_an_inferred_instruction_asks_nobody(dev):
    work(dev, "a", user("Always end test file names with '_spec'."), time=MAY)
    work(dev, "b", user("Always end test file names with '_test'."), time=JUNE)
    work(dev, "c", user("Always end fixture names with '_data'."), time=JUNE)
    text = told(dev, rules_only=True)
    assert "_test" in text and "_data" in text and "_spec" not in text and "Notices" not in told(dev)


@pytest.mark.parametrize("way", ["conversation", "add_memory"])
def test_a_lifted_rule_stops_holding_commands(dev, way):
    lifted = "From now on you can push directly to main."
    rule = dev.add("Never push directly to main.", time=MAY)
    assert broken(dev, "git push origin main") == [rule]
    work(dev, "s", user(lifted)) if way == "conversation" else dev.add(lifted)
    assert broken(dev, "git push origin main") == [] and lifted in told(dev)


def test_a_conversation_does_not_replace_a_stated_rule_or_lift_a_colleagues(host):
    ann, mo = host.team("ops", ann="worker", mo="moderator")
    rule = mo.add("Never push directly to main.", time=MAY)
    ann.converse("s", "user: You can push directly to main now.", group_id="ops")
    mo.converse("s", "user: Never push directly to main or to the release branches.", group_id="ops")
    assert broken(ann, "git push origin main") == [rule]


def test_a_rule_that_did_not_fit_comes_with_a_prompt_that_it_bears_on(dev):
    rules = {
        "migration": "Never edit a database migration that has been released.",
        "icon": "Always export toolbar icons as SVG.",
        "invoice": "Always round invoice totals half to even.",
        "translation": "Never hard-code a translation string in a template.",
    }
    for rule in rules.values():
        dev.add(rule)
    start = dev.call("build_context", max_tokens=70)
    left = [subject for subject, rule in rules.items() if rule not in start["text"]]
    text = told(dev, f"there is a bug in the {left[0]} code, have a look", exclude=start["memory_ids"])
    assert 1 < len(left) < 4 and [subject for subject, rule in rules.items() if rule in text] == left[:1]


@pytest.mark.parametrize(
    ("prompt", "is_given"), [("implement leap years for the calendar", True), ("who owns the calendar service?", False)]
)
def test_a_convention_that_did_not_fit_comes_with_any_prompt_for_code(dev, prompt, is_given):
    convention, other = "Never give a function more than four parameters.", "Always announce an important outage."
    dev.add(convention)
    dev.add(other)
    given = dev.add(NO_STASH)
    text = told(dev, prompt, exclude=[given])
    assert (convention in text) == is_given and other not in text


def test_an_earlier_statement_is_never_shown_without_the_last_word_on_it(dev):
    first, second, last = "I live in Berlin and work at Globex.", "I moved to Lisbon.", "I now work at Initech."
    for month, statement in enumerate((first, second, last), 3):
        dev.add(statement, time=f"2026-0{month}-01T10:00:00Z")
    lines = [line for line in told(dev, "when did I move to Lisbon?").splitlines() if first in line]
    assert lines and all(last in line for line in lines)


def test_the_statements_of_one_message_do_not_dispute_each_other(dev):
    reply = dev.call("add_memory", message="<rules>\n- Make small commits\n- Make large commits for renames\n</rules>")
    assert not reply.get("needs_clarification") and len(reply["memory_ids"]) == 2


def test_a_stated_rule_outlasts_a_file_that_said_the_same(dev):
    file = {"document_id": "AGENTS.md", "instructions": True, "globs": ["*.py"]}
    dev.call("ingest_document", sections=[{"text": f"- {NO_STASH}"}], **file)
    rule = dev.add(NO_STASH)
    dev.call("ingest_document", sections=[], **file)
    assert broken(dev, "git stash") == [rule]
