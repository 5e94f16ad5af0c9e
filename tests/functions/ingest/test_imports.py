import pytest

from muniment_core.errors import Invalid, TooLarge
from muniment_functions.ingest import imports


def test_statements_are_stored_as_given_and_found(ann):
    assert ann.import_texts("The cache lives in Redis. It is flushed nightly.", "Lunch is at noon.")["added"] == 2
    assert ann.finds("where is the cache")[0] == "The cache lives in Redis. It is flushed nightly."


def test_exact_duplicates_are_dropped_within_and_across_requests(ann):
    assert ann.import_texts("Builds use Bazel.", "builds  use bazel") == {"added": 1, "duplicates": 1}
    assert ann.import_texts("Builds use Bazel.") == {"added": 0, "duplicates": 1}


@pytest.mark.parametrize(
    "difference", [{"user_id": "kim"}, {"event_time": "2020-01-01"}, {"tags": ["ops"]}, {"content": "The flag is ON."}]
)
def test_what_differs_in_more_than_spelling_is_kept(ann, difference):
    given = {"content": "The flag is on.", "event_time": "2021-05-05"}
    assert ann.call("import_memories", memories=[given, given | difference])["added"] == 2


def test_another_owners_text_is_no_duplicate(ann, bob):
    ann.import_texts("I like tea.")
    assert bob.import_texts("I like tea.")["added"] == 1


def test_one_bad_item_stores_nothing(ann):
    with pytest.raises(Invalid, match="last spring"):
        ann.call("import_memories", memories=[{"content": "Fine."}, {"content": "Bad.", "event_time": "last spring"}])
    assert ann.call("list_memories")["total"] == 0


def test_the_batch_limit_is_named(ann):
    with pytest.raises(TooLarge, match="1000"):
        ann.import_texts(*map(str, range(1001)))


def test_secrets_are_masked(ann):
    ann.import_texts("Deploy with " + "ghp_" + "a1B2" * 9)
    assert ann.finds("deploy") == ["Deploy with [masked]"]


def test_a_working_note_that_will_expire_does_not_stand_for_an_imported_fact(ann):
    ann.add("The pager is with Kim.", tier="short_term")
    assert ann.import_texts("The pager is with Kim.") == {"added": 1, "duplicates": 0}


def test_a_request_of_several_parts_is_still_one(ann, monkeypatch):
    monkeypatch.setattr(imports, "STATEMENTS_PER_PART", 2)
    texts = ["Builds use Bazel.", "Lunch is at noon.", "builds use bazel", "The pager is with Kim.", "I like tea."]
    with pytest.raises(Invalid, match="last spring"):
        ann.call(
            "import_memories",
            memories=[*({"content": text} for text in texts), {"content": "Bad.", "event_time": "last spring"}],
        )
    assert ann.import_texts(*texts) == {"added": 4, "duplicates": 1}
    assert ann.finds("favourite hot drink")[0] == "I like tea."
