import pytest

from muniment_functions.language.conventions import compare_conventions

VIEWS = "Start view names with 'v_'."


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        (VIEWS, "From now on I'd like you to prefix all your views with `w_`", "changed"),
        (VIEWS, "Start view names with 'w_' instead of 'v_'.", "changed"),
        ("Use snake_case for column names.", "column names should be camelCase", "changed"),
        (VIEWS, "In the warehouse, start view names with 'w_'.", "conflicting"),
        ("Start view names with a short 'v_'.", "Start view names with the prefix 'w_'.", "conflicting"),
        (VIEWS, "Start table names with 't_'.", "compatible"),
        (VIEWS, "End view names with '_v'.", "compatible"),
        (VIEWS, "Start view column names with 'c_'.", "compatible"),
        ("Never run `git stash`.", "Never run `git clean`.", "compatible"),
        ("Add `@timed` to every task.", "Add `@retry` to every task.", "compatible"),
        ("Add `@timed` to every task.", "Stop adding `@timed` to tasks.", None),
        ("Always pass `--locked` to cargo.", "Always pass `--release` to cargo.", None),
        (VIEWS, "Include a short comment in every view.", "compatible"),
        ("Include a timeout in every task.", "Add `@retry` to every task.", "compatible"),
        ("Include a timeout in every task.", "Never add timeouts to tasks.", None),
        ("Add `@timed` to every task.", "Leave out the timing on tasks.", None),
        (VIEWS, "Views get plain names now.", None),
    ],
)
def test_what_a_value_is_for_decides(old, new, relation):
    found = compare_conventions(old, new)
    assert (found and found.relation) == relation
