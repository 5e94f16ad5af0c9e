import pytest
from hypothesis import given
from hypothesis import strategies as st

from muniment_functions.language.excerpts import LONGEST, as_words, flattened, spans
from muniment_functions.language.reports import is_filler, only_requests, open_items
from muniment_functions.language.tracebacks import condensed

PIECES = [
    "## Fix\n",
    "It broke. ",
    "- an item\n",
    "\n\n",
    "```\n",
    "word " * 30,
    "x" * 500,
    "Let me see:",
    "。",
    "\r\n",
]


def prose(text):
    return [text[span.start : span.end].strip() for span in spans(text, is_filler) if span.is_prose]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_spans_leave_out_only_white_space_and_no_excerpt_is_long(text):
    found = spans(text, is_filler)
    assert "".join("".join(text[span.start : span.end] for span in found).split()) == "".join(text.split())
    assert all(span.end - span.start <= LONGEST for span in found if span.is_prose)


def test_filler_long_code_and_its_label_are_left_out():
    finding = "The cache key ignored the locale, so French users saw English prices."
    code = "```py\n" + "key = (user, locale)\n" * 12 + "```"
    report = f"Perfect! All 41 tests pass.\n\n## Summary\n\n{finding}\n\n**Before:**\n{code}\n\nWant me to commit?"
    assert prose(report) == [finding]


def test_flattening_keeps_code_that_looks_like_markdown():
    assert (
        flattened("## Cause\n**Bold** `src/**/*.py`, f(**kw), 2 ** 8\n---")
        == "Cause: Bold `src/**/*.py`, f(**kw), 2 ** 8"
    )


@pytest.mark.parametrize(
    ("prompt", "is_bare"),
    [
        ("add an orders table to the schema", True),
        ("why does the login page flicker?", True),
        ("the export is slow, fix it", True),
        ("don't mock the database, use the container", False),
        ("can you use pnpm, because npm breaks the lockfile?", False),
        ("staging is behind the office vpn", False),
    ],
)
def test_a_bare_request_is_told_from_one_that_informs(prompt, is_bare):
    assert only_requests(prompt) == is_bare


def test_open_items_are_lists_sentences_and_a_last_question():
    report = "Added it.\n\n## Next steps\n1. Wire the CLI\n2. Docs\n\nThe importer is not yet tested.\nShall I push?"
    assert open_items(report) == ["Wire the CLI", "Docs", "The importer is not yet tested.", "Shall I push?"]


@pytest.mark.parametrize(
    "frames",
    [
        "    at next (/srv/node_modules/express/router.js:1:2)\n    at applyCoupon (/srv/shop/src/cart.ts:9:1)",
        "\tat org.springframework.web.Router.next(Router.java:1)\n\tat com.shop.Cart.applyCoupon(Cart.java:9)",
        "shop.applyCoupon(0x0)\n\t/srv/shop/cart.go:9 +0x1d\nnet/http.router.next()\n\t/go/src/net/s.go:1 +0x2",
        "\tfrom /usr/gems/router/lib/r.rb:1:in `next'\n\tfrom app/cart.rb:9:in `applyCoupon'",
    ],
)
def test_a_traceback_keeps_its_error_and_the_projects_own_frames(frames):
    text = condensed(f"why?\nError: no total\n{frames}")
    assert text.startswith("why?\nError: no total\n") and "applyCoupon" in text and "next" not in text


@pytest.mark.parametrize(
    ("report", "words"),
    [
        ("Added the filter. Next I'll add the negated form.", "negated form"),
        ("Added the filter. I didn't get to the export.", "the export"),
        ("Added the filter.\n\n- [x] parser\n- [ ] exporter", "exporter"),
        ("Added the filter.\n\n**Remaining:**\nthe admin page", "admin page"),
        ("Added the filter. Nothing left to do.", None),
    ],
)
def test_what_is_left_can_be_said_in_many_ways(report, words):
    assert [words in item for item in open_items(report)] == [True] * bool(words)


@pytest.mark.parametrize(
    ("sentence", "is_idle"),
    [
        ("Looking at the ORM schema and the orders table now.", True),
        ("Now let me check the router:", True),
        ("The webhook fires twice on every retry of a payment, let me add a guard.", False),
        ("Caching the token broke the refresh flow.", False),
    ],
)
def test_a_finding_beside_a_lead_in_is_no_filler(sentence, is_idle):
    assert is_filler(sentence) == is_idle


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("## Fix\n- **Cause:** `retryUpload()` in app/http_pool.py", "Fix Cause: retry Upload in app http pool py"),
        ("| HTTPServer | 1a2b3c4d → decade |\n|---|---|", "HTTP Server decade"),
        ("It's C# or C++, v1.2 on 2026-07-01, 12345678 rows?", "It's C# or C++, v1.2 on 2026-07-01, 12345678 rows?"),
        ("**上传**超时了。", "上传 超时了。"),
        ("***", "***"),
    ],
)
def test_the_embedder_reads_the_words_of_markdown_and_code(text, words):
    assert as_words(text) == words
