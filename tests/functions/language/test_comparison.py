from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.fit_pairs import MODEL, fingerprint, training_pairs
from bench.pairs import outcomes, rates, read_pairs
from muniment_functions.language import compare, keys, stance
from muniment_functions.language.comparison import by_scores
from muniment_functions.language.pairs import Difference, Scores, classifier, read_statement

DATA = Path(__file__).parents[3] / "bench/data"
PAIRS = read_pairs(DATA / "update_pairs_dev.jsonl")


def given_scores(old, new, **sure):
    scores = Scores(0, 0, 0, 0)._replace(**sure)
    return by_scores(Difference(read_statement(old), read_statement(new)), scores).relation


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("I prefer tabs.", "i prefer tabs", "same"),
        ("I'm left-handed.", "I am left handed", "same"),
        ("I have a dog named Rex.", "I have a dog.", "same"),
        ("The port is 80. We use Go.", "We use Go.", "same"),
        ("I work at Globex.", "I work at Globex as a data engineer.", "fuller"),
        ("我住在北京。", "我在上海工作。", "compatible"),
        ("Ich mag Tee.", "Ich mag Kaffee.", "compatible"),
        (", :", "I speak French.", "compatible"),
        ("Ana painted a sunrise by the lake last year.", "The gateway retries failed uploads twice.", "compatible"),
    ],
)
def test_repeats_and_strangers_need_no_model(old, new, relation):
    assert compare(old, new, None).relation == relation


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("Ana reports to Bo.", "Bo is Ana's manager.", "same"),
        ("I live in Berlin.", "I moved to Lisbon.", "changed"),
        ("I moved to Lisbon.", "I moved back to Berlin.", "changed"),
        ("The limit is 100 a minute.", "The limit is 500 a minute.", "changed"),
        ("Caching is on.", "Caching is off.", "changed"),
        ("The paper is under review.", "The paper has been accepted.", "changed"),
        ("I live in Berlin and work at Globex.", "I moved to Lisbon.", "conflicting"),
        ("I was born in Cork.", "I was born in Galway.", "conflicting"),
        ("Mum must not take ibuprofen.", "It's safe for Mum to take ibuprofen.", "conflicting"),
        ("We use Go. The limit is 100.", "The limit is 500.", "conflicting"),
        ("Releases are cut on Tuesdays.", "Releases are cut on Fridays.", "conflicting"),
        ("We cut releases every Tuesday.", "We cut releases every Friday.", "conflicting"),
        ("We deploy on Tuesdays.", "We also deploy on Fridays.", "compatible"),
        ("We deployed on Tuesday.", "We deployed on Friday.", "compatible"),
        ("I play tennis on Tuesdays.", "I play tennis on Fridays.", "compatible"),
        ("I live in Berlin.", "My sister lives in Oslo.", "compatible"),
        ("Mira is learning Greek.", "Mira is teaching Greek.", "compatible"),
        ("Lee likes tea.", "Lee does not mind tea.", "compatible"),
        ("Sam has a contract.", "Sam is a contractor.", "compatible"),
        ("I like tea.", "I like hiking.", "compatible"),
        ("The limit is 10.", "The limit is 20 for guests.", "compatible"),
        ("Staging: The limit is 10.", "Production: The limit is 20.", "compatible"),
        ("The SDK supports Go.", "The SDK now supports Ruby.", "compatible"),
        ("The east cluster is down.", "The west cluster is up again.", "compatible"),
        ("Alerts go to #ops.", "Billing alerts now go to #finance.", "compatible"),
        ("I visited Rome.", "I visited Oslo.", "compatible"),
    ],
)
def test_the_fitted_model_tells_the_rest_apart(models, old, new, relation):
    assert compare(old, new, models.nli).relation == relation


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The upload failed.", "The download failed."),
        ("The job runs every 5 minutes.", "The job runs for 300 seconds."),
        ("Admins are users.", "Users are admins."),
        ("The app trusts the proxy.", "The app is trusted by the proxy."),
        ("I am allergic to milk.", "I am intolerant to milk."),
        ("Ana paid Bo.", "Bo paid Ana."),
        ("Ana is Bo's manager.", "Bo is Ana's manager."),
        ("The timeout is 5 seconds.", "The read timeout is 5 seconds."),
        ("We have 3 nodes with 5 disks.", "We have 5 nodes with 3 disks."),
        ("I live in Rome.", "I lived in Rome."),
        ("The job runs at 02:00.", "The job should run at 02:00."),
        ("Jan lives in Ghent.", "Jane lives in Ghent."),
        ("I went to the gym.", "I went to the gym again."),
        ("The check is x != 5.", "The check is x = 5."),
    ],
)
def test_no_score_merges_what_differs_in_a_particular(old, new):
    assert given_scores(old, new, same=1) != "same"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I have a Golf and a Vespa.", "I sold the Golf."),
        ("The worker runs on 4 machines in Graz with 16 GB each.", "The worker now runs on 8 machines."),
        ("The limit is 10.", "Bo says the limit is 20."),
        ("The limit is 10.", "Suppose the limit is 20."),
        ("The limit is 10.", "The limit will be 20."),
        ("The limit is 10.", "The limit is 20. Just kidding."),
        ("The limit is 10.", "We raised the limit to 20 but had to undo it."),
        ("The limit is 10.", "We raised the limit to 20, then rolled it back."),
        ("OPS-221 is assigned to Lars.", "Lars handed OPS-230 over to Mina."),
        ("Standup is at 9:30.", "Standup was cancelled today."),
        ("I live in Berlin.", "I moved to Lisbon in 2010."),
        ("I live in Berlin.", "I moved to Neovim."),
        ("She lives in Rome.", "She lives in Oslo."),
    ],
)
def test_no_score_ends_what_may_still_hold(old, new):
    assert given_scores(old, new, replace=1) == "conflicting"


def test_the_fitted_file_is_of_this_model_and_these_features():
    """Run `python -m bench.fit_pairs` when it fails."""
    assert classifier().model.item() == MODEL
    assert classifier().fingerprint.item() == fingerprint(training_pairs())


def test_pairs_that_it_was_not_fitted_on_keep_a_floor_of_quality(models):
    pairs = read_pairs(DATA / "update_pairs_unfitted.jsonl")
    assert {pair.first for pair in pairs}.isdisjoint(pair.first for pair in training_pairs())
    score = rates(outcomes(pairs, models.nli))
    assert score.lost <= 1
    assert score.noticed >= 0.7
    assert score.settled >= 0.3
    assert score.needless <= 0.15


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The kiln is booked.", "glaze supplier went bust, buying from potterycraft now"),
        ("The chart library is in alpha.", "netlify got expensive so we're on cloudflare these days"),
        ("The retry delay is 4 seconds.", "zeromq couldnt cope, we use pulsar now"),
    ],
)
def test_news_of_a_change_ends_no_fact_about_something_else(models, old, new):
    assert compare(old, new, models.nli).relation != "changed"


WORDS = sorted({word for pair in PAIRS for word in pair.second.split()})
GLUE = ["I", "is", "to", "and", "not", "now", "the", "new", "moved", "from", ",", ":", "think", "'s", "every", "have"]
SALAD = st.lists(st.sampled_from(WORDS) | st.sampled_from(GLUE) | st.text(max_size=3), max_size=9).map(" ".join)


@given(shared=SALAD, first=SALAD, second=SALAD)
def test_any_text_can_be_compared(models, shared, first, second):
    old, new = f"{shared} {first}", f"{shared} {second}"
    assert compare(old, old, None).relation == "same"
    assert compare(old, new, models.nli).reason
    assert stance(old, new, models.nli.judge) in ("supports", "contradicts", "neutral")
    assert all(keys(new))


def test_a_move_has_the_keys_of_a_residence():
    assert "live" in keys("I moved to Lisbon.")
    assert keys("I like tea.") == ()


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("We use pnpm.", "From now on always use pnpm, never npm.", True),
        ("The project uses pnpm.", "Never use npm, always use pnpm.", True),
        ("We use uv in this repo.", "Use uv instead of pip.", True),
        ("Use `ruff` for linting", "Use `mypy` for types", True),
        ("Use Redis for queues.", "From now on use Postgres to store sessions.", True),
        ("We use npm.", "From now on always use pnpm, never npm.", False),
        ("We don't use pnpm.", "Always use pnpm, never npm.", False),
        ("We dropped pnpm.", "Always use pnpm, never npm.", False),
        ("We use Node 18.", "Use Node 20, not Deno.", False),
        ("Use `ruff` for linting", "Use `flake8` for linting", False),
    ],
)
def test_no_score_sets_choices_that_agree_against_each_other(one, other, agree):
    relations = {given_scores(one, other, replace=1), given_scores(other, one, replace=1)}
    assert (relations == {"compatible"}) if agree else ("compatible" not in relations)


def test_rules_about_different_tools_do_not_dispute_each_other(models):
    rules = ("Never use pip, use uv.", "Always use uv to run pytest.", "From now on use pnpm instead of npm.")
    assert {compare(old, new, models.nli).relation for old, new in permutations(rules, 2)} == {"compatible"}
