"""What a prompt is about: a subject of its own, a chore, recent work, or nothing.

The words that name no subject are those of the model-written prompts in `examples/`.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np

from muniment_core.index.index import Mask, Scores
from muniment_core.models import Embedder
from muniment_core.text.analysis import terms
from muniment_core.text.dates import MONTH, WEEKDAY, pattern

LIKE_A_RECAP, WITH_A_SUBJECT = 0.62, 0.72  # the least cosine to an example
LONGEST_RECAP, MOST_TERMS_OF_A_RECAP = 300, 12
LEAST_OVERLAP = 0.45  # which spares most prompts a second run of the embedder
_DAY = pattern(rf"\b(?:{MONTH}|{WEEKDAY}|(?:this|last) (?:month|morning|afternoon|evening|night)|\d{{4}}-\d\d-\d\d)\b")
_LABEL = re.compile(r"[a-z]?\d{1,2}|[a-z]")  # of an option or a finding: "2", "b", "p1"
# Words and not terms, since "important" has the stem of "import".
_PART_OF_CODE = re.compile(
    r"""\b(?:function|method|class|interface|struct|enum|variable|constant|attribute|argument|parameter|module|import
    |comment|docstring|annotation|decorator|exception|assert(?:ion)?)(?:e?s)?\b""",
    re.IGNORECASE | re.VERBOSE,
)
_WRITING = re.compile(r"\b(?:(?:re)?write|implement|refactor|add|create)\b", re.IGNORECASE)


def examples(name: str) -> list[str]:
    return files(__package__).joinpath("examples", name).read_text("utf-8").splitlines()


def subject_terms(text: str) -> list[str]:
    return subject_among(terms(text))


def specific_terms(text: str) -> list[str]:
    return specific_among(subject_terms(text))


def subject_among(own: Iterable[str]) -> list[str]:
    """A text's terms, less those of a prompt such as "yes, try the second one"."""
    common = _vocabulary("no_subject.txt")
    return [term for term in dict.fromkeys(own) if term not in common and not _LABEL.fullmatch(term)]


def specific_among(subject: Iterable[str]) -> list[str]:
    """Its subject, less the words of chores that every project has, such as "commit and push"."""
    chores = _vocabulary("chores.txt")
    return [term for term in subject if term not in chores]


def request_terms(text: str) -> list[str]:
    """What it asks to have done. A question about recent work asks for nothing."""
    return [term for term in specific_terms(text) if term not in recap_terms()]


def names_a_part_of_code(text: str) -> bool:
    return bool(_PART_OF_CODE.search(text))


def may_need_code(prompt: str) -> bool:
    return names_a_part_of_code(prompt) or bool(_WRITING.search(prompt))


def recap_terms() -> frozenset[str]:
    return _vocabulary("recaps.tsv")


def recap_subject(text: str, embedder: Embedder) -> list[str] | None:
    """None unless it asks about recent work, by its nearest example. Otherwise the terms that say which work."""
    if len(text) > LONGEST_RECAP:
        return None
    text = _DAY.sub("yesterday", text)
    own, common = terms(text), recap_terms()
    if len(own) > MOST_TERMS_OF_A_RECAP or (own and common.isdisjoint(own)):
        return None
    subject = [term for term in subject_among(own) if term not in common]
    # The subject would draw it away from every example, so it is compared without.
    frame = " ".join(word for word in text.split() if not set(terms(word)).intersection(subject))
    if subject and (len(frame.split()) < 4 or _overlap(frame) < LEAST_OVERLAP):
        return None
    vectors, is_recap = _recaps(embedder)
    cosines = vectors @ embedder.embed_query(frame if subject else text)
    least = WITH_A_SUBJECT if subject else LIKE_A_RECAP
    return subject if is_recap[cosines.argmax()] and cosines.max() >= least else None


def _overlap(text: str) -> float:
    """The Dice coefficient of its words and those of the nearest question about recent work."""
    words = _words(text)
    return max(2 * len(words & example) / (len(words) + len(example)) for example in _recap_words())


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


@cache
def _recap_words() -> list[set[str]]:
    return [_words(line.removeprefix("recap")) for line in examples("recaps.tsv") if line.startswith("recap")]


@cache
def _vocabulary(name: str) -> frozenset[str]:
    return frozenset(term for line in examples(name) for term in terms(line.rpartition("\t")[2]))


@cache
def _recaps(embedder: Embedder) -> tuple[Scores, Mask]:
    labels, texts = zip(*(line.split("\t") for line in examples("recaps.tsv")), strict=True)
    return embedder.embed(texts), np.array(labels) == "recap"
