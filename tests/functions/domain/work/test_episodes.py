import numpy as np
import pytest

from muniment_core.index import Reach, View
from muniment_functions.domain.work import episodes
from muniment_functions.ingest import transcripts
from tests.functions.domain.work.sessions import CAUSE, FIX, THEME, agent, at, listed, told, user, work
from tests.remains import holding


def test_an_episode_is_a_request_and_what_came_of_it(dev):
    commit = agent("Release the pool's lock before sleeping", "commit", commits=["1a2b3c4"])
    work(dev, "s", *FIX, user("commit this"), commit, agent("Done."))
    (episode,) = listed(dev, "episode")
    assert episode["content"].splitlines() == [
        "Request: Uploads time out under load, fix it",
        f"Outcome: {CAUSE} It now releases the lock first. Still to do: a test for the jitter.",
        "Open: Still to do: a test for the jitter.",
        "Files: app/retry.py",
        "Commit: 1a2b3c4 Release the pool's lock before sleeping",
        "Tests: passed",
    ]


def test_an_episode_is_found_by_meaning_and_nothing_is_embedded_twice(dev, models, monkeypatch):
    embed, read = models.embedder.embed, []
    monkeypatch.setattr(models.embedder, "embed", lambda texts: read.extend(texts) or embed(texts))
    work(dev, "s", *FIX, *THEME)
    assert len(read) == len(set(read)) and sum(map(len, read)) <= sum(len(turn["text"]) for turn in (*FIX, *THEME))
    view = View(dev.host.appliance.services.ledger.index, Reach(everything=True))
    rows = np.array([view.row_of(episode["id"]) for episode in listed(dev, "episode")])
    cosines = view.vectors(rows) @ embed(["file transfers stall on a mutex", "night mode switch for the website"]).T
    assert cosines.argmax(axis=0).tolist() == [0, 1] and cosines.diagonal().min() > 0.3


def test_lessons_are_excerpts_that_carry_their_episodes_files(dev):
    work(dev, "s", *FIX)
    (lesson,) = listed(dev, "lesson")
    assert lesson["content"].startswith(CAUSE) and lesson["content"] in FIX[2]["text"]
    assert (lesson["metadata"]["files"], lesson["metadata"]["turn_id"]) == (["app/retry.py"], "s:2")


def test_turn_by_turn_gives_what_all_at_once_gives(dev, bob):
    turns = (*FIX, user("yes"), agent("I am adding it.", "remark", files=["tests/test_retry.py"]), *THEME)
    work(dev, "s", *turns)
    for number, turn in enumerate(turns):
        work(at(bob), "s", turn, first=number)
    for kind in ("episode", "lesson"):
        whole, stepwise = ([(r["content"], r["metadata"]["files"]) for r in listed(w, kind)] for w in (dev, at(bob)))
        assert whole == stepwise and len(whole) == 2
    again = work(dev, "s", *turns)
    assert (again["added"], again["lessons"], len(listed(dev, "episode", include_superseded=True))) == (0, 0, 2)


@pytest.mark.embedded
def test_stored_turns_gain_episodes_and_a_second_import_adds_the_rest(host, dev, monkeypatch):
    with monkeypatch.context() as before:  # as the first release stored them
        before.setattr("muniment_functions.ingest.transcripts.is_with_an_agent", lambda _: False)
        work(dev, "s", *FIX)
    assert listed(dev, "episode") == []
    assert host.admin.call("draw_episodes") == {"sessions": 1, "lessons": 1}
    assert host.admin.call("draw_episodes") == {"sessions": 0, "lessons": 0}
    assert "jitter" in told(dev) and "retry.py" not in told(dev)
    assert work(dev, "s", *FIX)["added"] == 0
    assert "Files: app/retry.py" in told(dev)
    assert [len(listed(dev, kind)) for kind in ("turn", "episode", "lesson")] == [3, 1, 1]


def test_a_turn_that_was_masked_otherwise_is_not_doubled(dev):
    work(dev, "s", user("The build runs in [masked] on the runner."))
    assert work(dev, "s", user("The build runs in /app on the runner."))["added"] == 0
    assert work(dev, "s", user("The build runs in /app on my laptop."))["added"] == 1


def test_a_chat_gives_no_episodes(ann):
    ann.converse("s", "user: Which knife should I buy for bread?", f"assistant: {CAUSE}")
    assert listed(ann, "episode") == listed(ann, "lesson") == []


def test_open_todos_outlast_the_request_that_made_them(dev):
    planning = agent("I have split the migration.", "remark", open=["Backfill the orders table"])
    work(dev, "s", user("migrate orders to the new schema"), planning, *THEME)
    assert "Open: Backfill the orders table" in listed(dev, "episode")[-1]["content"]
    assert "stopped before the agent's report" in listed(dev, "episode")[0]["content"]


def test_a_session_starts_where_its_branch_was_left(dev, bob):
    work(at(dev, "uploads"), "a", *FIX, time="2026-06-20T10:00:00Z")
    work(dev, "b", *THEME)
    work(at(dev, project="other"), "c", user("rename the invoice exporter"), time="2026-07-01T10:00:00Z")
    dev.add("Never push directly to main.")
    on_branch = told(at(dev, "uploads"))
    assert on_branch.index("Never push") < on_branch.index("jitter") < on_branch.index("cookie")
    for elsewhere in (told(dev), told(at(dev, "new"))):
        assert "web/theme.ts" in elsewhere and "jitter" not in elsewhere and "invoice" not in elsewhere
    assert told(at(bob)) == "" and "cookie" not in told(dev, session_id="b")
    assert "Never push" in told(dev, rules_only=True) and "cookie" not in told(dev, rules_only=True)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Where did we leave off?", "cookie"),
        ("remind me where we got to", "cookie"),
        ("what did I do yesterday?", "cookie"),
        ("what was i working on last friday", "jitter"),
        ("where did we leave off with the uploads?", "jitter"),
        ("wo waren wir stehengeblieben?", "cookie"),
    ],
)
def test_a_question_about_recent_work_gets_episodes(dev, question, words):
    work(dev, "a", *FIX, time="2026-06-26T10:00:00Z")
    work(dev, "b", *THEME)
    first = dev.search(question)[0]
    assert first["metadata"]["kind"] == "episode" and words in first["content"]
    assert words in told(dev, question, exclude=[first["id"]])


def test_private_text_is_never_stored(host, dev):
    work(dev, "s", user("bill the client <private>Zanzibar Holdings</private> monthly"), agent("<PRIVATE>Zanzibar"))
    dev.add("The vendor is <private>Zanzibar</private>, and `<private>` is the tag.")
    assert host.admin.search("Zanzibar") == [] and "is the tag" in " ".join(dev.finds("the vendor tag"))
    assert all("Zanzibar" not in row["content"] for row in listed(dev, None))


def test_forgetting_a_turn_takes_its_lessons_and_episode_until_it_is_restored(dev):
    work(dev, "s", *FIX)
    report = listed(dev, "turn")[-1]["id"]
    dev.call("forget", memory_id=report)
    assert listed(dev, "lesson") == listed(dev, "episode") == []
    dev.call("restore_memory", memory_id=report)
    assert len(listed(dev, "lesson")) == len(listed(dev, "episode")) == 1


@pytest.mark.embedded
@pytest.mark.parametrize("kind", ["turn", "lesson", "episode"])
def test_erased_words_stay_in_no_lesson_or_episode(host, dev, kind):
    work(dev, "s", *FIX, *THEME)
    host.admin.call("erase", memory_id=next(row["id"] for row in listed(dev, kind) if "slept" in row["content"]))
    host.admin.call("purge_erased")
    work(dev, "s", *FIX, *THEME)
    assert holding(host, "slept") == [] and "cookie" in told(dev)


@pytest.mark.parametrize("idle", ["hi", "thanks", "Where did we leave off?"])
def test_a_session_with_no_work_does_not_hide_where_it_was_left(dev, idle):
    work(dev, "a", *FIX, time="2026-06-29T10:00:00Z")
    work(dev, "b", user(idle), agent("Hello! How can I help with the shop today?"))
    assert "a test for the jitter" in told(dev)


@pytest.mark.embedded
def test_a_turn_stored_with_its_private_part_is_not_doubled_or_quoted(dev, monkeypatch):
    turns = (user("Uploads time out under load, fix it <private>Zanzibar</private>"), *FIX[1:])
    with monkeypatch.context() as before:  # as the first release stored them
        before.setattr("muniment_functions.ingest.transcripts.is_with_an_agent", lambda _: False)
        before.setattr("muniment_functions.ingest.transcripts.mask", str)
        work(dev, "s", *turns)
    assert work(dev, "s", *turns)["added"] == 0
    assert "jitter" in told(dev) and "Zanzibar" not in told(dev)


def test_a_transcript_stored_in_parts_gives_what_one_part_gives(dev, bob, monkeypatch):
    turns = (*FIX[:2], agent(FIX[2]["text"], open=["Tune the jitter"]), *THEME, *FIX, *THEME)
    whole = work(dev, "s", *turns)
    monkeypatch.setattr(transcripts, "TURNS_PER_PART", 2)
    assert work(at(bob), "s", *turns) == whole
    for kind in ("episode", "lesson"):
        one, several = ([r["content"] for r in listed(w, kind, include_superseded=True)] for w in (dev, at(bob)))
        assert one == several and len(one) == 4
    assert "Tune the jitter" in listed(at(bob), "episode")[-1]["content"]


def test_new_turns_do_not_make_it_read_the_earlier_episodes_again(dev, monkeypatch):
    work(dev, "s", *FIX * 10)
    read, request_terms = [], episodes.request_terms
    monkeypatch.setattr(episodes, "request_terms", lambda text: read.append(text) or request_terms(text))
    work(dev, "s", *THEME, first=30)
    assert set(read) == {THEME[0]["text"]}
