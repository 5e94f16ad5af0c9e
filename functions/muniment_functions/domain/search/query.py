"""What a query asks for, read against the caller's view."""

import re
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from muniment_core.index import View
from muniment_core.index.index import Scores
from muniment_core.text.analysis import MACHINE_SPEAKERS, USER_SPEAKERS, terms
from muniment_core.text.date_phrases import find_periods
from muniment_core.text.dates import Period, asks_when, with_months
from muniment_functions.domain.search.bm25 import Bm25
from muniment_functions.domain.search.retrieval import QueryText, Retrieval

MOST_SPEAKERS, MOST_PERIODS = 4, 8
_WORD = re.compile(r"([^\W\d_]{2,})(['’]s)?")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_ROLES = {*MACHINE_SPEAKERS, *USER_SPEAKERS, "admin"}
_ABOUT_ASKER = re.compile(r"\b(?:I|[Mm]y)\b")
_ABOUT_AGENT = re.compile(r"\byour?\b", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:my|our|we|(?:did|have|am|was) (?:i|you))\b|(?<!how )\bdo i\b", re.IGNORECASE)
_QUANTITY = re.compile(r"\bhow (?:many|much|long|old|often)\b|\b(?:when|date|time|number|cost|percent)", re.IGNORECASE)


@dataclass(frozen=True)
class ParsedQuery:
    retrieval: Retrieval
    speakers: list[int]  # the codes of the voices that it names
    first_speakers: list[int]  # of those that its first name may mean
    knows_name: bool  # the view mentions something that it names
    periods: list[Period]
    asks_when: bool
    asks_quantity: bool
    about_asker: bool  # "what did I..."
    about_agent: bool  # "what did you..."
    personal: bool  # it speaks of I, we or you, so it is no question of general knowledge
    asks: bool  # a question, not keywords or an order

    @property
    def text(self) -> str:
        return self.retrieval.query.text

    @property
    def vector(self) -> Scores:
        return self.retrieval.vector

    @property
    def bm25(self) -> Bm25:
        return self.retrieval.bm25


def parse_query(query: QueryText, view: View, now: datetime) -> ParsedQuery:
    text = query.text
    named = _named_speakers(text, view)
    # A speaker's own turns do not hold their name, but their listener's do. So match the turns by "I", and the name
    # by who spoke.
    spoken = _as_spoken(text, next(iter(named))) if named else text
    about_agent = bool(_ABOUT_AGENT.search(text))
    periods = find_periods(text, now)[:MOST_PERIODS]
    names = {term for name in named for term in terms(name)}
    return ParsedQuery(
        retrieval=Retrieval(query, view, rewritten=spoken, keywords=with_months(query.terms, periods), names=names),
        speakers=[code for codes in named.values() for code in codes],
        first_speakers=next(iter(named.values()), []),
        knows_name=any(len(view.entity_rows(name)) for name in set(_NAME.findall(text))),
        periods=periods,
        asks_when=asks_when(text),
        asks_quantity=bool(_QUANTITY.search(text)),
        about_asker=not about_agent and bool(_ABOUT_ASKER.search(text)),
        about_agent=about_agent,
        personal=bool(_PERSONAL.search(text)),
        asks=text.rstrip().endswith(("?", "？")),
    )


def _named_speakers(text: str, view: View) -> dict[str, list[int]]:
    named: dict[str, list[int]] = {}
    for word, possessive in dict.fromkeys(_WORD.findall(text)):
        if word.lower() in _ROLES or len(named) == MOST_SPEAKERS:
            continue
        spoken, told = view.spoken_by(word), view.told_by(word)
        as_a_name = possessive or (word[0].isupper() and not text.startswith(word))
        if len(told) and not as_a_name and _is_common_word(word.lower(), view):
            told = told[:0]
        if len(spoken) or len(told):
            rows = np.concatenate([spoken[-64:], told[-64:]])
            named[word] = np.unique(view.column("voice", rows)).tolist()
    return named


def _is_common_word(word: str, view: View) -> bool:
    """A query's "grant access" does not speak of the user `grant`, if the memories have that word in lower case too."""
    return any(word in view.passage(row) for term in terms(word) for row in view.occurrences(term)[-8:])


def _as_spoken(text: str, name: str) -> str:
    return _WORD.sub(lambda word: word[0] if word[1] != name else "my" if word[2] else "I", text)
