"""Episodes: a session's turns, grouped by the request that led to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from muniment_core.records import Memory, Work
from muniment_core.vocabulary import TestResult
from muniment_functions.domain.work.lessons import form_of, is_users
from muniment_functions.language.excerpts import ending, flattened, opening, spans
from muniment_functions.language.prompts import recap_terms, request_terms, specific_terms, subject_terms
from muniment_functions.language.reports import is_filler, open_items

MOST_FILES, LEAST_TERMS = 64, 3
# In characters. Together they stay within one row of a search.
REQUEST, OUTCOME, SEQUEL, OPEN, FILES, COMMITS = 200, 380, 100, 260, 170, 80
_READ = 6000  # of each end of a report


@dataclass
class Episode:
    """A request, with the prompts such as "yes" and "commit this" that only carry it on."""

    turns: list[Memory]
    todos: tuple[str, ...] = ()  # those that were open at its end

    @property
    def id(self) -> str:
        return self.turns[0].id

    @cached_property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(file for turn in self.turns for file in turn.files))[:MOST_FILES]

    @cached_property
    def work(self) -> Work:
        done = [turn.work for turn in self.turns if turn.work]
        commits = tuple(dict.fromkeys(commit for work in done for commit in work.commits))
        tests: TestResult | None = next((work.tests for work in reversed(done) if work.tests), None)
        return Work(episode=self.id, commits=commits, tests=tests, open=tuple(self._open()) or None)

    @property
    def quoted(self) -> list[Memory]:
        """The turns whose words are in its summary."""
        turns = (self.turns[0], *self._outcome, *self._reports[-1:], *self._commits[-1:])
        return list({turn.id: turn for turn in turns}.values())

    def summary(self) -> str | None:
        """None if nothing was asked and nothing was done."""
        request, work = self.turns[0], self.work
        is_chore = bool(set(subject_terms(request.content[:_READ])) - recap_terms()) and _led_to_something(self.turns)
        if not (self.files or work.commits or is_chore or _is_a_request(self.turns)):
            return None
        outcome = [opening(_told(turn), size) for turn, size in zip(self._outcome, (OUTCOME, SEQUEL), strict=False)]
        if outcome and not work.open:  # what is left may be said in any words, but it is said last
            outcome.insert(1, ending(_told(self._outcome[0]).removeprefix(outcome[0].rstrip("…")), OPEN))
        subject = opening(self._commits[-1].content.partition("\n")[0], COMMITS) if self._commits else ""
        parts = {
            "Request": opening(request.content, REQUEST) if _is_prompt(request) else "",
            "Outcome": " … ".join(filter(None, outcome)),
            "Open": _listed([opening(item, OPEN // 2) for item in work.open or ()], "; ", OPEN),
            "Files": _listed(self.files, ", ", FILES),
            "Commit": " ".join([*work.commits[-1:], subject]).strip(),
            "Tests": work.tests,
        }
        return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)

    @cached_property
    def _reports(self) -> list[Memory]:
        return [turn for turn in self.turns if not is_users(turn) and form_of(turn) in (None, "plan")]

    @cached_property
    def _commits(self) -> list[Memory]:
        return [turn for turn in self.turns if form_of(turn) == "commit"]

    @cached_property
    def _outcome(self) -> list[Memory]:
        """The report on the last edits, and the last report if that is another. Without any, the last finding."""
        told = [turn for turn in self._reports if len(subject_terms(_told(turn))) >= LEAST_TERMS]
        if not told:
            remarks = (turn for turn in reversed(self.turns) if form_of(turn) == "remark")
            return next(([turn] for turn in remarks if len(specific_terms(_told(turn))) > 5), [])
        main = next((turn for turn in told if turn.id in self._after_the_edits), told[-1])
        return [main] if main is told[-1] else [main, told[-1]]

    @cached_property
    def _after_the_edits(self) -> set[str]:
        """The last turn stands for the edits that a later capture found before it."""
        last_edit = max((place for place, turn in enumerate(self.turns[:-1]) if turn.files), default=-1)
        return {turn.id for turn in self.turns[last_edit + 1 :]}

    def _open(self) -> list[str]:
        items, last = list(self.todos), self.turns[-1]
        for report in {turn.id: turn for turn in (*self._outcome[:1], *self._reports[-1:])}.values():
            # A question is open only while nothing has followed it, and an item until more is edited.
            said = open_items(report.content[-_READ:]) if report.id in self._after_the_edits else []
            items += [item for item in said if report is last or "?" not in item]
        if form_of(last) == "remark" or (is_users(last) and self.files and not self._reports):
            items.append("The session stopped before the agent's report.")
        return list(dict.fromkeys(items))


def episodes_of(turns: Sequence[Memory], first: int = 0) -> list[Episode]:
    """`turns` are a session's, in the order said. The episodes that end before the place `first` are left out."""
    starts = [place for place, turn in enumerate(turns) if not place or _is_prompt(turn)]
    exchanges = list(pairwise([*starts, len(turns)]))
    earlier = ((start, end) for start, end in reversed(exchanges) if start <= first)
    opening_place = next((start for start, end in earlier if _is_a_request(turns[start:end])), 0)
    lists = (turn.work.open for turn in reversed(turns[:opening_place]) if turn.work)
    todos = next((each for each in lists if each is not None), ())
    episodes: list[Episode] = []
    for start, end in exchanges[starts.index(opening_place) :] if turns else ():
        if not episodes or _is_a_request(turns[start:end]):
            episodes.append(Episode([], episodes[-1].todos if episodes else todos))
        for turn in turns[start:end]:
            episodes[-1].turns.append(turn)
            if turn.work and turn.work.open is not None:
                episodes[-1].todos = turn.work.open
    return episodes


def _is_prompt(turn: Memory) -> bool:
    return is_users(turn) and form_of(turn) in (None, "plan")


def _is_a_request(turns: Sequence[Memory]) -> bool:
    """The prompt names its subject. One of very few words must also have led to something."""
    named = len(request_terms(turns[0].content[:_READ])) if _is_prompt(turns[0]) else 0
    return named >= LEAST_TERMS or (named > 0 and _led_to_something(turns))


def _led_to_something(turns: Sequence[Memory]) -> bool:
    said = (turn.content[:_READ] for turn in turns[1:] if form_of(turn) is None)
    return any(turn.files for turn in turns) or any(len(specific_terms(text)) > LEAST_TERMS for text in said)


def _told(report: Memory) -> str:
    text = report.content
    text = text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}"
    return " ".join(flattened(text[span.start : span.end]) for span in spans(text, is_filler) if span.is_prose)


def _listed(items: Sequence[str], separator: str, characters: int) -> str:
    """At least one, and a count of those that do not fit."""
    count = max((n for n in range(1, len(items) + 1) if len(separator.join(items[:n])) <= characters), default=1)
    return separator.join(items[:count]) + (f" and {len(items) - count} more" if len(items) > count else "")
