import pytest

from muniment_core.errors import Conflict, Forbidden
from tests.functions.curate.insights.talks import find, insights

LESSON = "Never run migrations without a backup."


def rules(agent):
    return [rule for rule in agent.call("get_charter")["rules"] if "project" not in rule["metadata"]]


def test_a_recurring_lesson_waits_for_a_moderator(host):
    ann, bob, mod = host.team("ops", ann="worker", bob="worker", mod="moderator")
    ann.add(LESSON, project="api")
    bob.add("Never run database migrations without a backup.", project="web")
    find(host)
    (proposal,) = insights(ann, type="rule")
    assert [each["metadata"]["project"] for each in proposal["witnesses"]] == ["api", "web"]
    assert (insights(host.principal("eve")), rules(ann), find(host, force=True)["proposed"]) == ([], [], 0)
    with pytest.raises(Forbidden):
        ann.call("review_insight", insight_id=proposal["insight_id"], verdict="promote")
    mod.call("review_insight", insight_id=proposal["insight_id"], verdict="promote")
    assert [rule["content"] for rule in rules(ann)] == [LESSON]
    find(host)
    assert [each["status"] for each in insights(ann)] == ["promoted"]
    with pytest.raises(Conflict):
        mod.call("review_insight", insight_id=proposal["insight_id"], verdict="reopen")
    mod.call("forget", memory_id=insights(mod)[0]["rule_id"])
    assert mod.call("review_insight", insight_id=proposal["insight_id"], verdict="reopen")["status"] == "proposed"


@pytest.mark.parametrize(
    "others", [{"web": "Always run migrations without a backup."}, {"web": LESSON, None: LESSON}, {None: LESSON}]
)
def test_no_rule_is_proposed_from_a_disagreement_or_where_one_stands(host, ann, others):
    for project, lesson in {"api": LESSON, **others}.items():
        ann.add(lesson, project=project)
    assert find(host)["proposed"] == 0


def test_a_proposal_retires_with_its_lesson_and_only_the_owner_adopts_it(host, ann):
    ids = [ann.add(LESSON, project=project) for project in ("api", "web")]
    find(host)
    with pytest.raises(Forbidden):
        host.admin.call("review_insight", insight_id=insights(ann)[0]["insight_id"], verdict="promote")
    ann.call("forget", memory_id=ids[1])
    assert find(host)["retired"] == 1


def test_an_adopted_rule_is_erased_only_with_the_lesson_that_it_quotes(host):
    ann, bob, mod = host.team("ops", ann="worker", bob="worker", mod="moderator")
    quoted = ann.add(LESSON, project="api")
    bob.add("Never run database migrations without a backup.", project="web")
    find(host)
    mod.call("review_insight", insight_id=insights(mod)[0]["insight_id"], verdict="promote")
    assert host.admin.call("erase", user_id="bob")["erased"] == 1
    assert [rule["content"] for rule in rules(ann)] == [LESSON]
    host.admin.call("erase", memory_id=quoted)
    assert rules(ann) == []
