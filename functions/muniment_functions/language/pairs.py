"""A classifier of sentence pairs: does the new one replace the old, dispute it, stand beside it, or repeat it?

It is kernel ridge regression with a cubic kernel, on sparse features from the two parses and dense ones from the NLI
model. Linear ridge regression on the sparse features screens for it. `python -m bench.fit_pairs` writes `pairs.npz`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from muniment_core.models import PairReading
from muniment_core.text.analysis import terms
from muniment_functions.language import lexicon
from muniment_functions.language.lexicon import grouped, listed
from muniment_functions.language.parsing import Clause, Words, read_clauses
from muniment_functions.language.sentences import sentences
from muniment_functions.language.tokens import Word, form, stems, unmatched

# A longer text is a document, which no single fact repeats or replaces.
LONGEST_STATEMENT = 1200
_GLUE = lexicon.ARTICLES | lexicon.AUXILIARIES | lexicon.PREPOSITIONS | lexicon.FILLERS
_GLUE |= {"'s", "and", "that", "not", "never", "no"}
_MARK_WORDS = frozenset(lexicon.MARKS)
_ENGLISH = listed("the is are were has have my our we i you it of to with for and not never always")

# "<subject> <verb> <preposition> <value>" gives the subject's attribute that value.
_ATTRIBUTES = grouped("""
    home: live_in live_at live_on settle_in base_in move_to relocate_to; name: be_named rename_to; car: drive;
    employer: work_at work_for employ_by join hire_at; title: work_as promote_to; manager: report_to manage_by;
    spouse: marry_to marry; school: study_at enrol_at enrol_in; bank: bank_with bank_at; weight: weigh; salary: earn;
    language: write_in rewrite_in; owner: own_by belong_to
""")

SPEAKER = frozenset({"i", "we"})
SHORT = 5  # terms

Floats = NDArray[np.float32]
_END_OF_TEXT = 2

FITTED = files(__package__) / "pairs.npz"


@dataclass(frozen=True)
class ParsedText:
    """A text, parsed once for all the comparisons that it takes part in."""

    text: str
    clauses: tuple[Clause, ...]
    sentences: tuple[str, ...]

    @cached_property
    def words(self) -> Words:
        return tuple(word for clause in self.clauses for word in clause.words if word.kind != "stop")

    @cached_property
    def content(self) -> frozenset[str]:
        """The stems that carry meaning, as "on" does at the end of a sentence."""
        telling = (word.stem for word in self.words if word.kind != "word" or word.text not in _GLUE)
        return frozenset(telling) | {word.stem for word in self.words[-1:] if word.text in ("on", "up")}

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(word.text for word in self.words)

    @cached_property
    def is_english(self) -> bool:
        """As far as one word can show it. A note such as "timeout = 30" counts too."""
        known = self.texts & _ENGLISH or any(map(form, self.words))
        return bool(known) or (0 < len(self.words) <= 4 and any(clause.verb == "be" for clause in self.clauses))

    @cached_property
    def marks(self) -> frozenset[str]:
        return frozenset[str]().union(*(clause.marks for clause in self.clauses))


@lru_cache(maxsize=1024)
def read_statement(text: str) -> ParsedText:
    parts = tuple(part for line in text.splitlines() for part in sentences(line)) or (text,)
    return ParsedText(text, tuple(clause for part in parts for clause in read_clauses(part)), parts)


def is_change(clause: Clause) -> bool:
    """Whether the verb itself reports a finished change, as in "we moved the standup to 10"."""
    targets = [slot.words[0] for slot in clause.slots if slot.preposition in ("to", "into", "until")]
    reached = any(word.kind in ("number", "clock") for word in targets) or (
        bool(targets) and clause.verb in lexicon.CHANGING
    )
    return clause.tense == "past" and not clause.negated and reached


def is_announced(clause: Clause) -> bool:
    return is_change(clause) or "change" in clause.marks


def keys(text: str) -> tuple[str, ...]:
    """Query expansion. Words to find the facts that a text may replace: "I moved to Lisbon" gives "live" and "home"."""
    clauses = read_statement(text).clauses if len(text) <= LONGEST_STATEMENT else ()
    stated = set(map(_attribute, clauses)) - {""}
    wordings = {wording.split()[0] for wording, attribute in _ATTRIBUTES.items() if attribute in stated}
    return tuple(sorted((stated | wordings) - {"be"}))


def attributes(statement: ParsedText) -> set[str]:
    """Those that it gives a value or names: both "I report to Bo" and "Bo is my manager" have `manager`."""
    return {*map(_attribute, statement.clauses), *statement.content}.intersection(_ATTRIBUTES.values())


def _attribute(clause: Clause) -> str:
    return _ATTRIBUTES.get(f"{clause.verb} {clause.slots[0].preposition}".strip(), "") if clause.slots else ""


@dataclass(frozen=True)
class Difference:
    """Two statements side by side: which words went, and which came."""

    old: ParsedText
    new: ParsedText

    @cached_property
    def gone(self) -> frozenset[str]:
        return unmatched(self.old.content, self.new.content) - _MARK_WORDS

    @cached_property
    def come(self) -> frozenset[str]:
        return unmatched(self.new.content, self.old.content) - _MARK_WORDS

    @property
    def clauses(self) -> tuple[Clause, Clause]:
        return self.old.clauses[0], self.new.clauses[0]

    @property
    def is_english(self) -> bool:
        return self.old.is_english and self.new.is_english

    @property
    def is_new_figure(self) -> bool:
        """Whether all that differs is the figure that something is: "the limit is 5" and "the limit is 8"."""
        old, new = self.clauses
        if any(side.verb != "be" or side.tense != "present" or side.negated or not side.slots for side in (old, new)):
            return False
        before, after = old.slots[0].words[0], new.slots[0].words[0]
        is_figure = before.kind == after.kind and before.kind in ("number", "clock")
        return is_figure and self.gone == {before.stem} and self.come == {after.stem}

    @property
    def is_new_place(self) -> bool:
        """Whether all that differs is a well-known place, and a word such as "now" says that it changed."""
        return self.news == "word" and len(self.gone) == len(self.come) == 1 and self.gone | self.come <= lexicon.PLACES

    @property
    def is_new_schedule(self) -> bool:
        """Whether all that differs is the weekday on which a team or a thing does something every week.

        A person's habit is left out, since "I swim on Mondays" says nothing of the other days.
        """
        old, new = self.clauses
        is_personal = old.head in ("i", "he", "she") or any(word.kind == "name" for word in old.subject[-1:])
        if not old.subject or is_personal or old.negated or new.negated or "addition" in self.new.marks:
            return False
        before, after = _weekly_days(self.old), _weekly_days(self.new)
        return bool(before and after) and self.gone == before and self.come == after

    @cached_property
    def news(self) -> str:
        """How the new sentence tells of a change: by its verb, by a word such as "now", or only by its tense."""
        if any(map(is_change, self.new.clauses)):
            return "verb"
        return "word" if "change" in self.new.marks else self.new.clauses[0].tense

    @cached_property
    def subject(self) -> str:
        """How much of the old subject the new sentence has."""
        before, after = (stems(clause.subject) for clause in self.clauses)
        missing = before & self.gone
        return "same" if before == after else "all" if not missing else "part" if missing < before else "none"


def _weekly_days(statement: ParsedText) -> set[str]:
    """As in "on Mondays" and "every Monday"."""
    days = (word for word in statement.words if word.kind == "weekday")
    return {day.stem for day in days if day.text.endswith("days") or statement.texts & {"every", "each"}}


def is_remote(old: str, new: str) -> bool:
    """Whether two texts differ in too many terms to be worth parsing. A short fact can end in wholly other words."""
    before, after = set(terms(old)), set(terms(new))
    gone, come, shared = len(before - after), len(after - before), len(before & after)
    allowance = 10 if len(before) <= SHORT else 5
    return gone > 1 and (gone > shared + 4 or gone + come > 2 * shared + allowance)


def dense_features(reading: PairReading) -> Floats:
    """The logits, mean pooling of the tokens that went, came and stayed, and max and min pooling of the new ones."""
    tokens = reading.tokens
    old = np.arange(len(tokens)) <= np.argmax(tokens == _END_OF_TEXT)
    shared = np.isin(tokens, np.intersect1d(tokens[old], tokens[~old]))
    groups = np.array([old & ~shared, ~old & ~shared, ~old & shared], np.float32)
    means = groups @ reading.states / (groups.sum(axis=1, keepdims=True) + 0.5)
    new = reading.states[~old]
    return np.concatenate([reading.logits, *means, new.max(axis=0), new.min(axis=0)])


def sparse_features(pair: Difference) -> set[str]:
    """The names of the binary features that hold. They need no model."""
    return {*_overlap(pair), *_grammar(pair), *_words(pair)}


def _overlap(pair: Difference) -> Iterator[str]:
    gone, come = len(pair.gone), len(pair.come)
    yield f"gone {min(gone, 5)}"
    yield f"come {min(come, 6)}"
    yield f"gone {min(gone, 3)} come {min(come, 3)}"
    yield f"shared {min(len(pair.old.content - pair.gone - SPEAKER), 4)}"
    yield f"quarters gone {round(4 * gone / max(1, len(pair.old.content)))}"
    old, new = ([word.stem for word in side.words] for side in (pair.old, pair.new))
    edits = SequenceMatcher(None, old, new).get_opcodes()
    yield "edits " + " ".join([edit for edit, *_ in edits if edit != "equal"][:3])


def _grammar(pair: Difference) -> Iterator[str]:
    old, new = pair.clauses
    verb = "same verb" if old.verb == new.verb else "other verb"
    subject = f"subject {pair.subject}, {'another' if stems(new.subject) & pair.come - SPEAKER else 'no other'}"
    news = f"news {pair.news}"
    yield from (verb, subject, news, f"{subject}, {news}", f"{subject}, {verb}, {news}")
    yield f"tenses {old.tense} {new.tense}"
    yield f"negated {old.negated} {new.negated}"
    yield f"negated {old.negated} {new.negated}, {verb}, gone {min(len(pair.gone), 2)} come {min(len(pair.come), 2)}"
    yield f"modals {old.modal} {new.modal}"
    for attribute in attributes(pair.old) & attributes(pair.new):
        yield from ("same attribute", f"same attribute, {subject}", f"same attribute, {news}", f"both on {attribute}")
    yield f"speaker {old.head in SPEAKER} {new.head in SPEAKER}, {news}"
    yield f"clauses {min(len(pair.old.clauses), 2)} {min(len(pair.new.clauses), 2)}"
    yield from (f"old mark {mark}" for mark in pair.old.marks)
    yield from (f"new mark {mark}" for mark in pair.new.marks)
    yield from (f"old verb {old.verb}", f"old verb {old.verb}, {verb}", f"new verb {new.verb}", f"head {old.head}")


def _words(pair: Difference) -> Iterator[str]:
    before, after = stems(pair.old.words), stems(pair.new.words)
    yield from (f"-{_word_class(word)}" for word in pair.old.words if word.stem not in after)
    yield from (f"{'=' if word.stem in before else '+'}{_word_class(word)}" for word in pair.new.words)


def _word_class(word: Word) -> str:
    return word.stem if word.kind == "word" else word.kind.upper()


class Scores(NamedTuple):
    """Each is near 1 for the right outcome and near 0 for the others."""

    replace: float
    ask: float
    both: float
    same: float


@dataclass(frozen=True)
class PairClassifier:
    model: NDArray[np.str_]  # the NLI model's repository, revision and layer
    fingerprint: NDArray[np.str_]  # of the features and the kernel
    names: NDArray[np.str_]  # of the sparse features
    shown: NDArray[np.uint8]  # which labelled pairs show each sparse feature, eight to a byte
    centre: Floats  # the mean of the dense features
    axes: Floats  # their principal components
    points: NDArray[np.int8]  # each labelled pair on those axes
    linear_weights: Floats  # by sparse feature
    weights: Floats  # by labelled pair and outcome

    def screen(self, features: set[str]) -> float:
        """The `both` score by ridge regression on the sparse features alone."""
        return float(self.linear_weights[self._known(features)].sum())

    def scores(self, features: set[str], reading: PairReading) -> Scores:
        products = np.einsum("ij,j", self.points, (dense_features(reading) - self.centre) @ self.axes)
        shown = np.unpackbits(self.shown[self._known(features)], axis=1, count=len(self.points))
        return Scores(*(kernel(shown.sum(axis=0, dtype=np.float32), products) @ self.weights).tolist())

    def _known(self, features: set[str]) -> list[int]:
        return sorted(self._columns[name] for name in features if name in self._columns)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names.tolist())}


@cache
def classifier() -> PairClassifier:
    with FITTED.open("rb") as file:
        arrays = dict(np.load(file))
    return PairClassifier(**arrays | {"axes": arrays["axes"].astype(np.float32)})


def kernel(sparse_products: Floats, dense_products: Floats) -> Floats:
    """Polynomial, so that features can count for more together than apart."""
    linear = (sparse_products / 45 + dense_products / 14_000 + 0.5).astype(np.float32)
    return linear * linear * linear
