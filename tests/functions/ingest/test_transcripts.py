import asyncio
import threading

import pytest

from muniment_core.errors import Invalid
from muniment_functions.ingest import transcripts

TALK = ("user: Which queue does billing use?", "assistant: It publishes to RabbitMQ.")


def turns(agent):
    return agent.call("list_memories", kind="turn")["memories"]


def test_turns_keep_their_text_speaker_session_and_time(ann):
    ann.converse("s1", *TALK, time="2024-03-05T10:00:00Z")
    newest = turns(ann)[0]
    assert newest["content"] == "It publishes to RabbitMQ."
    expected = {"session_id": "s1", "turn_id": "s1:1", "speaker": "assistant", "event_date": "2024-03-05"}
    assert newest["metadata"].items() >= expected.items()


def test_sending_a_turn_again_adds_nothing(ann):
    ann.converse("s1", *TALK)
    again = ann.converse("s1", *TALK, "user: Thanks.")
    assert (again["added"], again["duplicates"], len(turns(ann))) == (1, 2, 3)


def test_the_same_request_at_once_stores_each_turn_once(host, ann):
    async def both():
        given = [{"speaker": "user", "text": "Ship it."}]
        return await asyncio.gather(*(ann.acall("ingest_transcript", session_id="s", turns=given) for _ in range(4)))

    assert sum(reply["added"] for reply in host.run(both)) == len(turns(ann)) == 1


def test_a_repeated_line_without_an_id_is_a_turn_of_its_own(ann):
    given = [{"speaker": "user", "text": "yes"}, {"speaker": "assistant", "text": "Sure?"}] * 2
    assert ann.call("ingest_transcript", session_id="s", turns=given)["added"] == 4
    assert ann.call("ingest_transcript", session_id="s", turns=given)["added"] == 0


def test_a_reused_id_with_new_text_is_not_lost(ann):
    ann.converse("s1", "user: First thought.")
    assert ann.converse("s1", "user: Second thought.")["added"] == 1


def test_session_names_belong_to_their_owner(ann, bob):
    ann.converse("s1", *TALK)
    assert bob.converse("s1", *TALK)["added"] == 2


def test_transcripts_are_private_even_with_a_default_group(host):
    ann, bob = host.team("ops", ann="worker", bob="worker")
    ann.converse("s1", *TALK)
    assert turns(bob) == []
    ann.converse("s2", *TALK, group_id="ops")
    assert len(turns(bob)) == 2


def facts(agent):
    return agent.call("list_memories", tier="semantic")["memories"]


def test_only_what_lasts_is_drawn_and_it_carries_its_turn(ann):
    supplied = "user: <muniment-memory>\nI prefer tabs.\n</muniment-memory>"
    ann.converse("s1", "user: I live in Berlin.", *TALK, supplied, "user: I moved to Lisbon.", tags=["chat"])
    (fact,) = facts(ann)
    assert fact["content"] == "I moved to Lisbon."
    assert fact["metadata"].items() >= {"session_id": "s1", "turn_id": "s1:4", "tags": ["chat"]}.items()


def test_a_named_speakers_facts_are_about_that_speaker(ann):
    ann.add("I live in Oslo.")
    ann.converse("s1", "Kim: I live in Berlin.", "Lee: I live in Rome.", "Kim: I moved to Lisbon.")
    expected = {"I live in Oslo.", "Lee: I live in Rome.", "Kim: I moved to Lisbon."}
    assert {fact["content"] for fact in facts(ann)} == expected


def test_turns_that_are_read_together_keep_their_own_facts(ann, monkeypatch):
    monkeypatch.setattr(transcripts, "TURNS_READ_AT_ONCE", 4)
    said = ("Kim: I live in Berlin.", TALK[1], "Lee: I live in Rome.", "Max: I live in Oslo.", "Noa: I live in Lima.")
    ann.converse("s1", *said)
    expected = {text: f"s1:{number}" for number, text in enumerate(said) if text not in TALK}
    assert {fact["content"]: fact["metadata"]["turn_id"] for fact in facts(ann)} == expected


@pytest.mark.parametrize(("count", "in_background"), [(1, False), (8, True)])
def test_reading_more_than_a_prompt_leaves_the_threads_of_searches_free(ann, monkeypatch, count, in_background):
    threads, statements = set(), transcripts.statements

    def noting_the_thread(*arguments):
        threads.add(threading.current_thread().name.startswith("background"))
        return statements(*arguments)

    monkeypatch.setattr(transcripts, "statements", noting_the_thread)
    ann.converse("s1", *(f"user: I live in Berlin, in district {number}." for number in range(count)))
    assert threads == {in_background}


def test_a_forgotten_fact_is_not_drawn_again(ann):
    ann.converse("s1", "user: I live in Berlin.")
    ann.call("forget", memory_id=facts(ann)[0]["id"])
    ann.converse("s1", "user: I live in Berlin.")
    assert facts(ann) == []


def test_a_fact_said_again_gains_the_turn_as_evidence(ann):
    for session in ("s1", "s2"):
        ann.converse(session, "user: I live in Berlin.")
    assert len(ann.call("get_memory", memory_id=facts(ann)[0]["id"])["sources"]) == 2


def test_a_chat_apis_messages_are_turns(ann):
    turns = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Is it sunny?"}, {"type": "image_url", "image_url": {}}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "sunny", "tool_call_id": "1"},
        {"role": "assistant", "content": "It is."},
        {"role": "user", "name": "Guest", "content": "Good."},
    ]
    replies = [ann.call("ingest_transcript", session_id="s", turns=turns) for _ in range(2)]
    assert [(reply["added"], reply["duplicates"]) for reply in replies] == [(3, 0), (0, 3)]
    said = [(row["metadata"]["speaker"], row["content"]) for row in ann.call("list_memories", kind="turn")["memories"]]
    assert said[::-1] == [("user", "Is it sunny?"), ("assistant", "It is."), ("Guest", "Good.")]


@pytest.mark.parametrize("turn", [{}, {"speaker": "user"}, {"content": "Hi."}, {"role": "user", "text": "Hi."}])
def test_a_turn_has_one_form_or_the_other(ann, turn):
    with pytest.raises(Invalid, match="either `speaker` and `text`, or `role` and `content`"):
        ann.call("ingest_transcript", session_id="s", turns=[turn])


def test_the_speakers_day_outlasts_a_restart(host, ann):
    turn = {"speaker": "user", "text": "Good morning.", "time": "2026-05-12T07:30:00+09:00"}
    ann.call("ingest_transcript", session_id="s", turns=[turn])
    host.restart(snapshot=False)
    assert ann.call("list_memories")["memories"][0]["metadata"]["event_date"] == "2026-05-12"


RULE, CHANGE = "Never add comments to the code.", "you can add comments to the code now"


def say(agent, day, text):
    agent.converse(f"s{day}", f"user: {text}", time=f"2025-01-0{day}T10:00:00Z", project="shop")


def drawn(agent):
    rows = agent.call("browse_memories", kinds=["fact", "rule"], project="shop")["memories"]
    return {row["content"]: row for row in rows}


@pytest.mark.parametrize("days", [(1, 2), (2, 1)])
def test_an_unsure_change_of_mind_is_heard_whichever_session_comes_first(ann, days):
    for day in days:
        say(ann, day, RULE if day == 1 else CHANGE)
    found = drawn(ann)
    assert found[RULE]["metadata"]["disputed_by"] == [found[CHANGE]["id"]]


def test_a_late_session_brings_back_no_forgotten_change_of_mind(ann):
    say(ann, 2, RULE)
    say(ann, 3, CHANGE)
    for row in drawn(ann).values():
        ann.call("forget", memory_id=row["id"])
    say(ann, 1, "Never add any comments to code.")
    assert list(drawn(ann)) == ["Never add any comments to code."]
