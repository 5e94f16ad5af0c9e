import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

from muniment_core.errors import Invalid, Unavailable
from muniment_core.models import Embedder, Reranker, across_cores, fetch_models, inference, load_models
from muniment_core.models.cache import GRAPH, ensure, folder_of
from muniment_core.models.catalogue import MINILM, MULTILINGUAL, NLI, RERANKER, embedder_record
from muniment_core.models.inference import BATCH_TOKENS, batches


@pytest.mark.parametrize("count", [0, 1, 2, 7])
def test_shares_come_back_in_the_order_of_the_inputs(monkeypatch, count):
    monkeypatch.setattr(inference, "CORES", 3)
    assert asyncio.run(across_cores(np.negative, range(count))) == [-number for number in range(count)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a priority for each thread")
def test_only_background_work_runs_at_a_lower_priority():
    def priorities(inputs):
        return np.full(len(inputs), os.nice(0))

    before = os.nice(0)
    assert set(asyncio.run(across_cores(priorities, "ab", background=True))) == {min(before + 10, 19)}
    assert set(asyncio.run(across_cores(priorities, "ab"))) == {before} == {os.nice(0)}


def assert_agrees(embedder, reference):
    assert embedder.record.source.revision == reference["revision"]
    together = embedder.embed(reference["texts"])
    alone = np.array([embedder.embed_query(text) for text in reference["texts"]])
    for vectors in (together, alone):
        assert vectors.dtype == np.float32
        assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
        cosines = np.vecdot(vectors, reference["vectors"])
        assert cosines.min() > 0.965 and cosines.mean() > 0.985


def test_the_default_agrees_with_the_original(models, references):
    assert_agrees(models.embedder, references["embedder"])


def test_the_multilingual_model_agrees_with_the_original(shared_cache, references):
    assert_agrees(load_models(shared_cache, MULTILINGUAL.name).embedder, references["multilingual"])


def test_rows_keep_their_order_across_batches(models, references):
    reference = references["embedder"]
    nearest = (models.embedder.embed(reference["texts"] * 5) @ np.transpose(reference["vectors"])).argmax(axis=1)
    assert nearest.tolist() == list(range(len(reference["texts"]))) * 5


def test_no_texts_give_no_rows(models):
    assert models.embedder.embed([]).shape == (0, 384)


def test_a_text_is_cut_at_256_tokens(models):
    embed = models.embedder.embed_query
    assert np.array_equal(embed("word " * 254 + "zebra " * 200_000), embed("word " * 254))
    assert not np.array_equal(embed("word " * 253 + "zebra"), embed("word " * 254))


def test_characters_are_cut_before_tokenizing(models):
    text = "tea" + " " * 1_000_000 + "zebra"
    assert np.array_equal(models.embedder.embed([text])[0], models.embedder.embed_query("tea"))


def test_the_name_of_a_special_token_is_plain_text(models):
    assert np.array_equal(models.embedder.embed_query("a [SEP] b"), models.embedder.embed_query("a [ sep ] b"))


def test_threads_get_their_own_answers(models):
    texts = [f"note number {number}" for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        vectors = list(pool.map(models.embedder.embed_query, texts))
    assert np.array_equal(vectors, [models.embedder.embed_query(text) for text in texts])


def test_a_record_is_found_by_its_repository():
    assert embedder_record("sentence-transformers/all-minilm-l6-v2") is MINILM


def test_another_fastembed_model_is_fetched_and_run(models, shared_cache, hub, tmp_path):
    record = embedder_record("snowflake/snowflake-arctic-embed-xs")
    folder = folder_of(shared_cache, MINILM.source)
    stand_in = {path.name: path.read_bytes() for path in folder.iterdir()}
    hub.files = stand_in | {"onnx/model.onnx": onnx.load(folder / GRAPH).SerializeToString()}
    ensure(tmp_path, record.source)
    embedder = Embedder(record, folder_of(tmp_path, record.source))
    scores = embedder.embed(["I like tea.", "I live in Lisbon."]) @ embedder.embed_query("I live in Lisbon.")
    assert scores[0] < 0.9 < scores[1] < 1.001
    assert (record.related, record.similar) == (0.25, 0.45)


def test_the_reranker_agrees_with_the_original(models, references):
    reference = references["reranker"]
    assert reference["revision"] == RERANKER.revision
    logits = np.array([models.reranker.score(query, reference["texts"]) for query in reference["queries"]])
    assert logits.dtype == np.float32
    assert logits == pytest.approx(np.array(reference["logits"]), abs=0.4)


def test_nli_agrees_with_the_original(models, references):
    reference = references["nli"]
    assert reference["revision"] == NLI.revision
    errors = np.abs(np.array(models.nli.judge(reference["pairs"])) - reference["probabilities"]).max(axis=1)
    assert errors.max() < 0.2 and np.median(errors) < 0.02


def test_a_judgement_names_its_probabilities(models):
    changed, implied = models.nli.judge([("I live in Berlin.", "I live in Lisbon."), ("I own a dog.", "I have a pet.")])
    assert changed.contradiction > 0.9 and implied.entailment > 0.9
    assert sum(changed) == pytest.approx(1)


def test_nothing_in_gives_nothing_out(models):
    assert models.reranker.score("tea", []).shape == (0,)
    assert models.nli.judge([]) == []


def test_a_huge_text_leaves_room_for_the_other(models):
    huge = "The staging database listens on port 5433. " * 25_000
    assert models.reranker.score("staging database port", [huge]) > models.reranker.score("favourite tea", [huge]) + 5
    assert np.isfinite(models.reranker.score(huge, [huge, "\0", ""])).all()


def test_threads_may_race_to_the_first_use(models, shared_cache):
    reranker = Reranker(folder_of(shared_cache, RERANKER))
    queries = ["tea", "coffee", "Lisbon", "port"]
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(lambda query: reranker.score(query, ["I like tea."]), queries))
    assert np.array_equal(scores, [models.reranker.score(query, ["I like tea."]) for query in queries])


def test_batches_hold_each_row_once_within_the_budget():
    lengths = np.random.default_rng(0).integers(3, 257, 200).tolist()
    groups = list(batches(lengths))
    assert sorted(row for rows in groups for row in rows) == list(range(200))
    assert all(len(rows) * max(lengths[row] for row in rows) <= BATCH_TOKENS for rows in groups)


def test_a_reading_has_the_logits_and_a_vector_for_each_token(models):
    reading = models.nli.read("I own a dog.", "I have a pet.")
    assert reading.logits.argmax() == 1
    assert reading.states.shape == (len(reading.tokens), 768)


START = """
import os, sys, threading
from pathlib import Path

def watch(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), event
    if event == "import" and arguments[0].startswith("onnxruntime"):
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"

sys.addaudithook(watch)
from muniment_core.models import fetch_models, load_models

fetch_models(Path(sys.argv[1]))
assert threading.active_count() == 1
models = load_models(Path(sys.argv[1]))
assert "_session" not in vars(models.nli) | vars(models.reranker)
models.warm()
assert "_session" in vars(models.nli) and "_session" in vars(models.reranker)
assert not {"onnx", "torch"} & set(sys.modules)
print(models.embedder.embed_query("offline").shape)
"""


def test_a_filled_cache_starts_offline_and_quietly(models, shared_cache, closed_hub):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    child = subprocess.run([sys.executable, "-c", START, shared_cache], capture_output=True, text=True, env=environment)
    assert (child.stdout, child.stderr) == ("(384,)\n", "")


def test_an_unreachable_hub_is_one_line(tmp_path, closed_hub, capfd):
    with pytest.raises(Unavailable, match=r"^Cannot fetch .*MiniLM.*refused.*HF_ENDPOINT.*MUNIMENT_MODELS to it\.\Z"):
        fetch_models(tmp_path)
    assert capfd.readouterr() == ("", "")


def test_an_unknown_embedder_is_refused_with_the_choices(tmp_path):
    with pytest.raises(Invalid, match=r"no embedder named 'nonsense'.*all-MiniLM-L6-v2"):
        fetch_models(tmp_path, "nonsense")
