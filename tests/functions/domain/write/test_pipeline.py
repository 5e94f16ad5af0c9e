import asyncio
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muniment_core.errors import Conflict, Invalid, NotFound
from muniment_functions.domain.write import decide
from tests.hosts import Agent

BERLIN, LISBON = "I live in Berlin.", "I moved to Lisbon."
_users = count()


def say(agent, message, **arguments):
    return agent.call("add_memory", message=message, **arguments)


def decisions(agent, message, **arguments):
    return [memory["decision"] for memory in say(agent, message, **arguments)["memories"]]


def facts(agent, **arguments):
    return [row["content"] for row in agent.call("list_memories", tier="semantic", **arguments)["memories"]]


def history(agent, memory_id):
    return [version["content"] for version in agent.call("get_memory", memory_id=memory_id)["history"]]


def test_a_repeated_or_recalled_fact_is_one_memory(ann):
    assert len({ann.add("I prefer tabs") for _ in range(3)}) == 1
    ann.add(ann.finds("tabs")[0])
    assert say(ann, "<muniment-memory>\n- Lunch is at noon.\n</muniment-memory>")["memory_ids"] == []
    assert ann.call("list_memories")["total"] == 1


def test_a_move_replaces_the_home_and_spares_the_sisters(ann):
    berlin = ann.add(BERLIN)
    assert say(ann, LISBON)["memories"][0]["replaces"] == berlin
    ann.add("My sister lives in Oslo.")
    assert ann.finds("Where do I live?")[0] == LISBON
    assert history(ann, berlin) == [BERLIN, LISBON]
    assert len(facts(ann)) == 2


def test_a_changed_number_or_negation_is_no_duplicate(ann):
    ann.add("The limit is 100 a minute.")
    assert decisions(ann, "The limit is 500 a minute.") == ["supersede"]
    ann.add("Sam is allergic to peanuts.")
    assert decisions(ann, "Sam is not allergic to peanuts.") == ["contradict"]
    assert ann.finds("What is the limit?")[0] == "The limit is 500 a minute."


def test_the_later_side_of_a_dispute_leads(ann):
    ann.add("Sam is allergic to peanuts.")
    ann.add("Sam is not allergic to peanuts.")
    assert ann.finds("Is Sam allergic to peanuts?")[0] == "Sam is not allergic to peanuts."


def test_a_date_in_the_words_is_read_from_when_they_were_said(ann):
    billing = ann.add("Yesterday we shipped billing.", time="2026-07-01")
    assert ann.call("get_memory", memory_id=billing)["metadata"]["event_date"] == "2026-06-30"


def test_a_month_in_the_question_outranks_a_name_like_it(ann):
    ann.add("Yesterday we shipped billing.", time="2026-07-01")
    ann.add("June Park joined in February.")
    assert ann.finds("What happened in June 2026?")[0] == "Yesterday we shipped billing."


def test_dated_facts_follow_their_dates_and_within_a_day_what_was_said_last(ann):
    ann.add(LISBON, event_time="2024")
    ann.add("I live in Rome.", event_time="2019")
    assert facts(ann) == [LISBON]
    ann.add(BERLIN)
    ann.add("I moved to Oslo.", event_time="2026-07-01")
    assert facts(ann) == ["I moved to Oslo."]


def test_moving_back_ends_in_berlin(ann):
    ids = [ann.add(text) for text in (BERLIN, LISBON, BERLIN)]
    assert facts(ann) == [BERLIN]
    assert history(ann, ids[0]) == [BERLIN, LISBON, BERLIN]


def test_older_news_takes_its_place_in_the_history_once(ann):
    last = ann.add(LISBON, time="2025-01-01")
    for text, year in [(BERLIN, "2020"), ("I live in Oslo.", "2022"), ("I live in Rome.", "2018"), (BERLIN, "2020")]:
        ann.add(text, time=year)
    assert history(ann, last) == ["I live in Rome.", BERLIN, "I live in Oslo.", LISBON]
    assert ann.finds("Where do I live?", as_of="2021-01-01") == [BERLIN]


def test_a_fact_said_again_outlasts_news_from_before_that(ann):
    for text, year in [(BERLIN, "2020"), (BERLIN, "2024"), (LISBON, "2022")]:
        ann.add(text, time=year)
    assert facts(ann) == [BERLIN]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (BERLIN, "Yesterday I moved to Lisbon."),
        (BERLIN, "I moved to Lisbon last month."),
        ("I was born in 1990.", "Actually, I was born in 1989."),
    ],
)
def test_a_date_in_the_past_does_not_make_a_correction_lose(ann, first, second):
    ann.add(first)
    ann.add(second)
    assert facts(ann) == [second]


@pytest.mark.parametrize(
    "later", [{"message": "I moved to Lisbon in 2015."}, {"message": LISBON, "event_time": "2030"}]
)
def test_when_the_order_is_in_doubt_both_stay(ann, later):
    ann.add(BERLIN)
    assert ann.call("add_memory", **later)["needs_clarification"]
    assert len(facts(ann)) == 2


def test_the_same_words_about_another_day_are_another_event(ann):
    ann.add("Yesterday the build failed.", time="2026-03-02")
    assert decisions(ann, "Yesterday the build failed.", time="2026-05-09") == ["add"]


def test_a_split_message_is_kept_as_the_source_of_its_facts(ann):
    message = f"{BERLIN} The cache is Redis. {LISBON}"
    reply = say(ann, message)
    assert [memory["decision"] for memory in reply["memories"]] == ["add", "add", "supersede"]
    assert ann.call("get_memory", memory_id=reply["memory_ids"][1])["sources"][0]["content"] == message


def test_a_known_fact_cites_the_message_that_repeats_it(ann):
    berlin = ann.add(BERLIN)
    ann.add(f"{BERLIN} The cache is Redis.")
    ann.call("forget", memory_id=berlin)
    assert not any("Berlin" in text for text in ann.finds(BERLIN))


def test_a_noop_keeps_new_tags_and_properties(ann):
    known = ann.add("The cache is Redis.", tags=["a"])
    assert decisions(ann, "The cache is Redis.", tags=["b"], properties={"ticket": 7}) == ["noop"]
    detail = ann.call("get_memory", memory_id=known)
    assert (detail["metadata"]["tags"], detail["properties"]) == (["a", "b"], {"ticket": 7})


def test_secrets_are_masked_in_properties(ann):
    known = ann.add("The cache is Redis.", properties={"db": {"password": "hunter2-Xq91z"}})
    assert ann.call("get_memory", memory_id=known)["properties"] == {"db": {"password": "[masked]"}}


def test_each_persons_i_is_their_own_and_shared_facts_are_linked(host):
    ann, bob, mo = host.team("ops", ann="worker", bob="worker", mo="moderator")
    for text in ("I like tea.", BERLIN, "The API listens on port 8080."):
        ann.add(text)
    assert decisions(bob, "I like tea.") == decisions(bob, LISBON) == ["add"]
    assert decisions(bob, "The API listens on port 8080.") == ["link_existing"]
    ann.add("The limit is 100 a minute.")
    assert decisions(bob, "The limit is 500 a minute.") == ["cross_contradict"]
    assert decisions(mo, "The limit is 900 a minute.") == ["supersede"]


def test_users_projects_and_notes_are_kept_apart(ann):
    ann.add("The limit is 100 a minute.")
    for apart in ({"user_id": "kim"}, {"project": "web"}, {"tier": "short_term"}):
        assert decisions(ann, "The limit is 500 a minute.", **apart) == ["add"]
    ann.add("The cache is Redis.", tier="short_term")
    assert decisions(ann, "The cache is Redis.") == ["add"]


def test_facts_about_a_person_follow_them_out_of_the_project(host, ann):
    at_work = Agent(host, ann.token, project="web")
    at_work.add(BERLIN)
    at_work.add("The cache is Redis.")
    assert facts(ann, project="api") == [BERLIN]


def test_replaces_overrides_the_charter_but_not_a_pin_or_a_hidden_id(ann, bob):
    old = ann.add("I prefer tabs.")
    for argument in ({"replaces": old}, {"because": [old]}):
        with pytest.raises(NotFound):
            say(bob, "I prefer spaces.", **argument)
    with pytest.raises(Invalid, match="lasting"):
        say(ann, "I prefer spaces.", replaces=old, tier="short_term")
    new = ann.add("I prefer spaces.", replaces=old)
    assert facts(ann) == ["I prefer spaces."]
    ann.call("pin_memory", memory_id=new)
    with pytest.raises(Conflict, match="pinned"):
        say(ann, "I prefer tabs.", replaces=new)


def test_a_pinned_fact_is_disputed_not_replaced(ann):
    ann.call("pin_memory", memory_id=ann.add(BERLIN))
    assert "pinned" in say(ann, LISBON)["needs_clarification"][0]["reason"]


def test_reasons_become_edges(host, ann):
    reason = ann.add("The old broker dropped messages.")
    decision = ann.add("Billing publishes to Kafka.", because=[reason])
    assert [(e.source, e.type, e.target) for e in host.appliance.services.ledger.index.edges.values()] == [
        (decision, "BECAUSE", reason)
    ]


def test_a_request_to_forget_supersedes_and_can_be_taken_back(ann):
    ann.add(BERLIN)
    assert decisions(ann, "Forget that I live in Berlin.") == ["supersede"]
    assert facts(ann) == ["No longer holds: I live in Berlin"]
    ann.add(BERLIN)
    assert facts(ann) == [BERLIN]


def test_a_preview_stores_nothing_and_a_verbatim_text_is_not_weighed(ann):
    assert len(ann.call("preview_extraction", message=f"{BERLIN} The cache is Redis.")["facts"]) == 2
    for _ in range(2):
        ann.call("store_memory", content=f"{BERLIN} {LISBON}")
    assert facts(ann) == [f"{BERLIN} {LISBON}"] * 2


def test_concurrent_writers_of_one_fact_make_one_row(host, ann):
    async def together():
        await asyncio.gather(*(ann.acall("add_memory", message=f"{BERLIN} The cache is Redis.") for _ in range(8)))

    host.run(together)
    assert ann.call("list_memories")["total"] == 3


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from(["Berlin", "Lisbon", "Oslo"]), st.integers(2015, 2020)), min_size=1, max_size=7)
)
def test_any_order_of_moves_leaves_one_history_that_ends_in_the_latest(ann, moves):
    user = f"user-{next(_users)}"
    ids = {ann.add(f"I live in {city}.", time=str(year), user_id=user) for city, year in moves}
    latest = max(reversed(moves), key=lambda move: move[1])[0]
    assert facts(ann, user_id=user) == [f"I live in {latest}."]
    assert {version["id"] for version in ann.call("get_memory", memory_id=min(ids))["history"]} == ids


def test_a_repeat_in_other_words_is_compared_with_nothing_further(ann, monkeypatch):
    ann.import_texts("The staging database runs in Dublin.", "The staging database is backed up nightly.")
    compare, olds = decide.compare, []
    monkeypatch.setattr(decide, "compare", lambda old, *rest, **how: olds.append(old) or compare(old, *rest, **how))
    (outcome,) = ann.call("add_memory", message="FYI: staging database runs in Dublin!")["memories"]
    assert (outcome["decision"], olds) == ("noop", ["The staging database runs in Dublin."])
