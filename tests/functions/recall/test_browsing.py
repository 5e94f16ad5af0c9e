import pytest

from muniment_core.errors import Invalid
from muniment_functions.recall import browsing
from tests.functions.domain.work.sessions import FIX, THEME, work
from tests.hosts import Agent


def contents(who, **arguments):
    return [row["content"] for row in who.call("browse_memories", **arguments)["memories"]]


@pytest.mark.parametrize("query", [None, "ferry"])
def test_every_filter_is_strict_with_and_without_a_query(ann, query):
    old, filed, gone = "The ferry was painted red.", "The ferry has a bar.", "The ferry carries bicycles."
    ann.add(old, event_time="2001-01-01")
    ann.add(filed, project="port", tags=["food"])
    ann.call("forget", memory_id=ann.add(gone))
    for chosen, expected in [
        ({}, {old, filed}),
        ({"project": "port"}, {filed}),
        ({"tags": ["food"]}, {filed}),
        ({"time_to": "2001-01-01"}, {old}),
        ({"as_of": "2002"}, {old}),
        ({"about": "bar"}, {filed}),
        ({"archived": "only"}, {gone}),
        ({"archived": "with"}, {old, filed, gone}),
        ({"kinds": ["rule"]}, set()),
    ]:
        assert set(contents(ann, query=query, **chosen)) == expected, chosen


@pytest.mark.parametrize("query", [None, "berth"])
def test_pages_join_up(ann, query):
    texts = [f"Berth {number} is closed." for number in range(30)]
    ann.import_texts(*texts)
    first, last = (ann.call("browse_memories", query=query, offset=offset) for offset in (0, 25))
    assert (first["more"], last["more"]) == (True, False)
    assert sorted(row["content"] for page in (first, last) for row in page["memories"]) == sorted(texts)


def test_pages_go_by_event_time_and_then_by_storage_order(ann):
    years = [2003, 2001, 2002, 2002, 2002, 2004, 2001]
    ann.call("import_memories", memories=[{"content": f"Note {n}", "event_time": str(y)} for n, y in enumerate(years)])
    paged = [text for offset in range(0, 8, 2) for text in contents(ann, limit=2, offset=offset)]
    assert paged == [f"Note {number}" for number in (5, 0, 4, 3, 2, 6, 1)]


def test_an_offset_beyond_any_store_is_refused(ann):
    with pytest.raises(Invalid, match="offset"):
        contents(ann, query="ferry", offset=2**63 - 1)


def test_a_name_is_not_confused_with_its_anagram(ann):
    ann.import_texts("The bats are back.", "The tabs are wide.")
    assert [contents(ann, about=name) for name in ("bats", "tabs")] == [["The bats are back."], ["The tabs are wide."]]


def test_work_is_found_by_branch_file_and_person(host, ann, bob):
    work(Agent(host, ann.token, "shop"), "one", *FIX)
    work(Agent(host, ann.token, "shop", "dark"), "two", *THEME)
    bob.add("Ingrid owns the ledger.", project="books")
    facets = ann.call("list_facets", kinds=["episode"])
    assert facets == {"projects": {"shop": 2}, "branches": {"dark": 1}, "users": {"ann": 2}}
    for chosen in ({"branch": "dark"}, {"file": "web/theme.ts"}, {"about": "theme.ts"}, {"about": "web"}):
        (episode,) = contents(ann, kinds=["episode"], **chosen)
        assert "dark theme" in episode
    assert contents(host.admin, about="Bob") == contents(host.admin, about="ingrid") == ["Ingrid owns the ledger."]
    found = ann.call("list_entities", kinds=["episode"])
    names = [each["name"] for each in found["entities"]]
    assert {"app/retry.py", "ann"} in [{names[link["a"]], names[link["b"]]} for link in found["links"]]
    assert not {"bob", "Ingrid"} & {*names}


def test_facets_are_the_commonest_values(ann, monkeypatch):
    monkeypatch.setattr(browsing, "FACET_VALUES", 2)
    for user, count in {"cy": 1, "di": 2, "ed": 3}.items():
        ann.converse(user, *(f"user: Crate {number} is full." for number in range(count)), user_id=user)
    assert ann.call("list_facets")["users"] == {"di": 2, "ed": 3}


def test_a_name_leads_to_memories_that_are_older_than_those_studied(ann, monkeypatch):
    monkeypatch.setattr(browsing, "STUDIED", 1)
    old = "The checkout service talks to Stripe."
    ann.add(old, event_time="2001-01-01")
    ann.add("Lunch is at noon.")
    whole, about = ann.call("list_entities"), ann.call("list_entities", about="Stripe")
    assert (whole["studied"], whole["total"]) == (1, 2)
    assert ["Stripe" in str(each["entities"]) for each in (whole, about)] == [False, True]
    assert contents(ann, about="Stripe") == [old]
