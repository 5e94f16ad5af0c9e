"""First-stage retrieval: how well each row of a view matches a query, by keyword and by meaning.

The embedder and the scan of the vectors let go of the GIL, so they run on another core while the loop scores keywords
or serves someone else.
"""

import asyncio
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import groupby

from muniment_core.index import View
from muniment_core.index.index import Rows, Scores
from muniment_core.models import Embedder, query_threads
from muniment_core.text.analysis import terms
from muniment_functions.domain.search.bm25 import Bm25
from muniment_functions.language.foreign import is_foreign
from muniment_functions.language.prompts import specific_among, subject_among

# The embedder's time grows with the text, and a long prompt's request stands before what was pasted, or after it.
FIRST_PIECES, LAST_PIECES = 88, 40
_PIECE = re.compile(r"[^\W_]{1,8}|\S")  # about one token


class QueryText:
    """What several rankings need of one query, each worked out once."""

    def __init__(self, text: str, embedder: Embedder) -> None:
        self.text, self.embedder, self.terms = text, embedder, terms(text)
        self._vectors: dict[str, Scores] = {}

    @cached_property
    def subject(self) -> list[str]:
        return subject_among(self.terms)

    @cached_property
    def specific(self) -> list[str]:
        return specific_among(self.subject)

    @cached_property
    def is_foreign(self) -> bool:
        return is_foreign(self.text, self.embedder)

    def vector(self, rewritten: str | None = None) -> Scores:
        text = rewritten or self.text
        if text not in self._vectors:
            self._vectors[text] = self.embedder.embed_query(_ends(text))
        return self._vectors[text]


class Retrieval:
    """A query against one view. What `retrieve` has not prepared is worked out on first use."""

    def __init__(
        self,
        query: QueryText,
        view: View,
        *,
        rewritten: str | None = None,
        keywords: Sequence[str] | None = None,
        names: Collection[str] = (),
    ) -> None:
        """`rewritten` is embedded in place of the query, `keywords` replace its terms, and `names` are as in `Bm25`."""
        self.query, self.view, self.text = query, view, rewritten or query.text
        self._keywords, self._names = query.terms if keywords is None else keywords, names
        self.reset()

    def reset(self) -> None:
        self.rows = self.view.rows()
        self._bm25: Bm25 | None = None
        self._cosines: Scores | None = None

    def score_keywords(self) -> object:
        """All that needs no vector."""
        return self.bm25.scores

    @property
    def vector(self) -> Scores:
        return self.query.vector(self.text)

    @property
    def bm25(self) -> Bm25:
        self._bm25 = self._bm25 or Bm25(self._keywords, self.view, self._names)
        return self._bm25

    @property
    def cosines(self) -> Scores:
        """Of each of `rows`."""
        if self._cosines is None:
            (self._cosines,) = self.view.scan(self.vector, self.rows)
        return self._cosines

    def cosines_of(self, rows: Rows) -> Scores:
        """A row that was stored since the scan counts as the last before it."""
        return self.cosines.take(self.rows.searchsorted(rows), mode="clip")


async def retrieve(*retrievals: Retrieval) -> None:
    """Rank straight afterwards, with no `await` between. Rows that are stored meanwhile take no part."""
    wanted = [each for each in retrievals if len(each.rows)]
    if not wanted:
        return
    scanning = asyncio.get_running_loop().run_in_executor(query_threads, _scan, wanted)
    for each in wanted:
        each.score_keywords()
    await scanning
    for each in wanted:
        if each.view.rows() is not each.rows and not each.view.mask[each.rows].all():
            each.reset()  # a row has left the view, and must take no part


def _ends(text: str) -> str:
    starts = [piece.start() for piece in _PIECE.finditer(text)]
    if len(starts) <= FIRST_PIECES + LAST_PIECES:
        return text
    return f"{text[: starts[FIRST_PIECES]]}\n{text[starts[-LAST_PIECES] :]}"


def _scan(retrievals: list[Retrieval]) -> None:
    for _, group in groupby(retrievals, lambda each: each.text):
        alike = list(group)
        found = alike[0].view.scan(alike[0].vector, *(each.rows for each in alike))
        for each, cosines in zip(alike, found, strict=True):
            each._cosines = cosines
