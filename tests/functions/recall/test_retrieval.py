"""The query is embedded on another thread, so other requests go on meanwhile."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from muniment_core.models import Embedder
from tests.functions.domain.work.sessions import FIX, THEME, at, listed, work

QUERY = "why do uploads time out under load?"


@pytest.fixture
def embedded(monkeypatch):
    """The texts that are embedded as queries."""
    texts, embed = [], Embedder.embed_query
    monkeypatch.setattr(Embedder, "embed_query", lambda self, text: texts.append(text) or embed(self, text))
    return texts


def while_embedding(monkeypatch, read, write):
    started, written, embed = threading.Event(), threading.Event(), Embedder.embed_query

    def held(self, text):
        if text == QUERY:
            started.set()
            assert written.wait(60)
        return embed(self, text)

    monkeypatch.setattr(Embedder, "embed_query", held)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read)
        assert started.wait(60)
        write()
        written.set()
        return str(reading.result())


@pytest.mark.parametrize("operation", ["search_memory", "build_context"])
def test_what_is_forgotten_meanwhile_is_not_given(ann, monkeypatch, operation):
    dev = at(ann)
    work(dev, "a", *FIX)
    ids = [listed(dev, "lesson")[0]["id"], dev.add("Uploads time out under load at the proxy.")]
    assert all(key in str(dev.call(operation, query=QUERY)) for key in ids)
    found = while_embedding(
        monkeypatch,
        lambda: dev.call(operation, query=QUERY),
        lambda: [dev.call("forget", memory_id=key) for key in ids],
    )
    assert not any(key in found for key in ids)


@pytest.mark.parametrize("operation", ["search_memory", "build_context"])
def test_a_session_may_grow_meanwhile(ann, monkeypatch, operation):
    dev, long = at(ann), "The uploads were slow all day. " * 60
    work(dev, "a", *FIX)
    dev.converse("chat", f"Priya: {long}", "Tom: Uploads time out under load.")

    def write():
        work(dev, "a", *THEME, first=len(FIX))
        dev.call("ingest_transcript", session_id="chat", turns=[{"speaker": "Priya", "text": f"Again. {long}"}])

    assert "releases the lock" in while_embedding(monkeypatch, lambda: dev.call(operation, query=QUERY), write)


@pytest.mark.parametrize("operation", ["search_memory", "build_context"])
def test_a_prompt_is_embedded_once(ann, embedded, operation):
    dev, prompt = at(ann), "can you please find why the uploads time out in this branch"
    work(dev, "a", *FIX)
    dev.add("Never push to main.")
    embedded.clear()
    assert "releases the lock" in str(dev.call(operation, query=prompt))
    assert embedded == [prompt]


def test_a_long_prompt_is_embedded_by_its_two_ends(ann, embedded):
    ann.import_texts("Priya looks after the payments team.")
    ann.search(f"Here is the log.\n{'worker 7 is idle. ' * 100}\nWho is in charge of the payment staff?")
    (text,) = embedded
    assert text.startswith("Here is the log.") and text.endswith("payment staff?") and len(text) < 600
