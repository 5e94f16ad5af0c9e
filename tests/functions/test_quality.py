"""A floor on the quality of each fitted model, on model-written data that it was not fitted on.

Each floor is a little below what is measured. That of the classifier of pairs is in `language/test_comparison.py`.
"""

import asyncio
from collections import defaultdict
from statistics import mean

import pytest

from bench import datasets
from bench.fit_lessons import store_of
from bench.indexing import Indexer
from bench.sessions import plain
from muniment_functions.domain.search.query import parse_query
from muniment_functions.domain.search.rank import RankOptions, rank
from muniment_functions.domain.search.retrieval import QueryText
from muniment_functions.domain.work.ranking import LessonRetrieval, rank_lessons
from muniment_functions.language.lasting import classify, is_unsure, may_state, statements
from tests.functions.domain.work.sessions import agent, at, listed, user, work

WORKPLACE = datasets.workplace()[0]
SEARCH_FLOORS = {  # of the mean reciprocal rank, by kind of question
    "fact": 0.775,
    "session": 0.635,
    "who": 0.61,
    "facts": 0.26,
    "answers": 0.9,
    "dates": 0.78,
    "when": 0.58,
    "quantities": 0.78,
    "asker": 0.85,
    "agent": 0.5,
}
WORTH_KEEPING = [
    "The export hung because the cursor stayed open while the upload retried, so it now closes the cursor first.",
    "We dropped the websocket approach: the corporate proxy cuts idle connections, and polling is simpler.",
    "The scheduler must start after the migrations, since it reads the `jobs` table as it is imported.",
    "Thumbnails are made in the worker instead of the request, because libvips blocks the event loop.",
    "The vendor's sandbox ignores idempotency keys, so duplicate charges can only be reproduced against the mock.",
    "Safari never fires the resize event inside the iframe. The fix is to observe the container element.",
]
ROUTINE = [
    "| Suite | Passed | Failed |\n|---|---|---|\n| checkout | 212 | 0 |\n| ledger | 98 | 0 |\n| search | 41 | 0 |",
    "One option might be to cache the avatars in Redis, or perhaps we could consider a CDN for the gallery.",
    "Coverage went from 81.2 to 81.9 percent over 14 files, with 320 lines added and 45 deleted in 3 commits.",
    "Is the invoice layout on the preview page what the finance department had in mind for the quarterly report?",
    "The invoice template, the footer partial and the currency helper are affected in the following places:",
    "Renamed `InvoiceRow`, `TaxCell`, `FooterNote`, `PdfHeader`.",
]


def reciprocal_rank(is_right):
    return next((1 / place for place, right in enumerate(is_right, 1) if right), 0)


def search_quality(models, corpus, indexed, mode="contextual"):
    ranks = defaultdict(list)
    for asked in corpus.questions:
        question = parse_query(QueryText(asked.text, models.embedder), indexed.view, indexed.now)
        hits = asyncio.run(rank(question, models, indexed.now, RankOptions(mode, narrowed=True)))
        found = (indexed.evidence.get(hit.row, set()) & asked.evidence for hit in hits)
        ranks[asked.kind].append(reciprocal_rank(found))
    return {kind: mean(values) for kind, values in ranks.items()}


@pytest.mark.parametrize("corpus", [WORKPLACE, *datasets.chats()], ids=["workplace", "chats"])
def test_search_ranks_the_evidence_high(models, corpus):
    quality = search_quality(models, corpus, Indexer(models.embedder).index(corpus))
    assert {kind: value for kind, value in quality.items() if value < SEARCH_FLOORS[kind]} == {}


def test_reranking_finds_more(models):
    corpus = datasets.Corpus(WORKPLACE.sessions, WORKPLACE.questions[-20:])
    indexed = Indexer(models.embedder).index(corpus)
    shallow, deep = (search_quality(models, corpus, indexed, mode)["session"] for mode in ("contextual", "deep"))
    assert deep > shallow + 0.02


def test_a_prompt_gets_its_lesson_and_a_stranger_gets_nothing(models):
    sessions = {turns[0]["id"]: [turn | {"activity": {}} for turn in turns] for turns in WORKPLACE.sessions}
    said = {turn["id"]: plain(turn["text"]) for turns in WORKPLACE.sessions for turn in turns}
    store = store_of(sessions, Indexer(models.embedder))
    questions = [asked for asked in WORKPLACE.questions if asked.kind == "session"]

    def place(asked):
        rows = rank_lessons(LessonRetrieval(QueryText(asked.text, models.embedder), store.view), narrowed=True).rows
        return reciprocal_rank(any(store.texts[row] in said[key] for key in asked.evidence) for row in rows)

    def is_answered(prompt):
        return rank_lessons(LessonRetrieval(QueryText(prompt, models.embedder), store.view)) is not None

    assert mean(map(place, questions)) >= 0.625
    assert mean(is_answered(asked.text) for asked in questions) >= 0.58
    assert mean(map(is_answered, datasets.off_topic())) <= 0.02


def test_a_cause_or_a_decision_matters_more_than_a_routine_report(ann):
    for number, text in enumerate([*WORTH_KEEPING, *ROUTINE]):
        work(at(ann), str(number), user("go on"), agent(text))
    importance = {
        row["content"]: ann.call("get_memory", memory_id=row["id"])["importance"] for row in listed(at(ann), "lesson")
    }
    assert min(importance[text] for text in WORTH_KEEPING) > max(importance.get(text, 0) for text in ROUTINE)


def test_what_lasts_is_learned_and_little_else(models):
    def labelled(path):
        return [line.split("\t") for line in path.read_text("utf-8").splitlines()]

    unfitted = labelled(datasets.OWN_DATA / "lasting_unfitted.tsv")
    fitted = {text for path in (datasets.OWN_DATA / "lasting").iterdir() for _, text in labelled(path)}
    assert fitted.isdisjoint(text for _, text in unfitted)
    lasting = {text: label for label, text in unfitted if label != "no"}
    passing = [text for label, text in unfitted if label == "no"]
    learned = {text for _, text in unfitted if any(each.is_sure for each in statements(text, models.nli))}
    assert mean(text in learned for text in lasting) >= 0.8
    assert mean(text in learned for text in passing) <= 0.03
    assert mean(text in learned or is_unsure(text, models.nli) for text in lasting) >= 0.95
    assert mean(is_unsure(text, models.nli) for text in passing) <= 0.15
    assert mean(classify(text, models.nli).label == label for text, label in lasting.items()) >= 0.9
    assert mean(map(may_state, passing)) <= 0.55
