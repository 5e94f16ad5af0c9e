import pytest

from muniment_core.errors import NotFound
from tests.functions.domain.work.sessions import told

PUSH = "git push --force"


def waiting(moderator):
    return moderator.call("list_proposals")["proposals"]


def holds(agent):
    return bool(agent.call("check_rules", text=PUSH)["violations"])


@pytest.fixture(params=["add_rule", "add_memory"])
def propose(request):
    arguments = {"avoid": PUSH} if request.param == "add_rule" else {"message": f"Never run {PUSH}."}
    return lambda agent: agent.call(request.param, **arguments)


def test_a_workers_rule_holds_for_them_and_for_the_team_once_it_is_adopted(team, propose):
    assert "proposed" in propose(team.ann)["warnings"][0]
    assert holds(team.ann) and not holds(team.bob) and not waiting(team.bob)
    assert "muniment-client review" in told(team.lead) and not told(team.bob)
    (proposal,) = waiting(team.lead)
    team.lead.call("review_proposal", proposal_id=proposal["proposal_id"], verdict="adopt")
    assert holds(team.bob) and not waiting(team.lead)
    assert told(team.ann).count(PUSH) == 1


def test_a_moderators_rule_needs_no_verdict(team, propose):
    propose(team.lead)
    assert holds(team.bob) and not waiting(team.lead)


def test_two_members_make_one_proposal_and_a_declined_one_stays_declined(team, propose):
    propose(team.ann), propose(team.bob)
    (proposal,) = waiting(team.lead)
    assert proposal["proposed_by"] == ["ann", "bob"]
    team.lead.call("review_proposal", proposal_id=proposal["proposal_id"], verdict="decline")
    assert "declined" in propose(team.ann)["warnings"][0]
    assert holds(team.ann) and not holds(team.vic) and not waiting(team.lead)


def test_only_a_moderator_of_its_group_reopens_a_declined_proposal(host, team):
    (eve,) = host.team("other", eve="moderator")
    team.ann.call("add_rule", avoid=PUSH)
    (proposal,) = waiting(team.lead)
    team.lead.call("review_proposal", proposal_id=proposal["proposal_id"], verdict="decline")
    with pytest.raises(NotFound):
        eve.call("review_proposal", proposal_id=proposal["proposal_id"], verdict="reopen")
    team.lead.call("review_proposal", proposal_id=proposal["proposal_id"], verdict="reopen")
    assert waiting(team.lead) == [proposal]


def test_forgetting_a_rule_withdraws_its_proposal(team, propose):
    team.ann.call("forget", memory_id=propose(team.ann)["memory_ids"][0])
    assert not waiting(team.lead)


def test_only_its_groups_moderators_decide(host, team, propose):
    (eve,) = host.team("other", eve="moderator")
    propose(team.ann)
    with pytest.raises(NotFound):
        eve.call("review_proposal", proposal_id=waiting(team.lead)[0]["proposal_id"], verdict="adopt")


def test_a_rule_that_a_worker_states_in_a_named_group_is_proposed(team):
    team.ann.add(f"Never run {PUSH}.", group_id="shop")
    team.lead.call("review_proposal", proposal_id=waiting(team.lead)[0]["proposal_id"], verdict="adopt")
    assert holds(team.bob)


def say(agent, text):
    agent.converse(text, f"user: {text}")


def test_an_instruction_that_two_sharing_members_give_is_proposed_by_itself(team):
    team.ann.call("share_lessons")
    say(team.ann, "From now on always run the linter before you commit.")
    say(team.ann, "From now on always write commit messages in the imperative.")
    say(team.bob, "always run the linter before committing")
    assert not waiting(team.lead)
    team.bob.call("share_lessons", earlier=True)
    (proposal,) = waiting(team.lead)
    assert "linter" in proposal["content"] and proposal["proposed_by"] == ["ann", "bob"]
    say(team.bob, "From now on never write commit messages in the imperative.")
    assert len(waiting(team.lead)) == 1
    team.bob.call("share_lessons", sharing=False)
    assert not waiting(team.lead)
