"""Lessons: the excerpts of a turn that stand alone, each with how likely it is to matter later."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from muniment_core.records import Memory
from muniment_core.text.analysis import USER_SPEAKERS, passage_starts
from muniment_core.vocabulary import Form
from muniment_functions.domain.work.weights import log_odds
from muniment_functions.language.excerpts import LONGEST, Span, opening, spans
from muniment_functions.language.prompts import specific_terms
from muniment_functions.language.reports import CONSTRAINT, REASON, is_filler, only_requests

LONGEST_LEAD_IN = 120  # a remark before a tool call that is no longer than this gives no lesson, in any language
LEAST_TERMS = 3
LONGEST_READ = 40_000  # what follows in a turn is a paste
_FORMS = ("remark", "plan", "commit", "summary", "subagent", "answer")
_CUES = {
    "reason": REASON,
    "constraint": CONSTRAINT,
    "remedy": re.compile(r"(?i)\b(?:fix|solution|now |needs? to|requires?)"),
    "reversal": re.compile(r"(?i)\b(?:revert|remov|drop|abandon|replac|switch|simplif|instead|rather than)"),
    "proposal": re.compile(r"(?i)\b(?:option|could|might|maybe|perhaps|suggest|consider|propos)"),
    "intention": re.compile(r"(?i)\b(?:let me|let's|i'll|i need to)\b"),
    "code": re.compile(r"`[^`\n]+`"),
    "figures": re.compile(r"\d+"),
}
_PLAIN_WORD = re.compile(r"(?<!\S)[a-z]+(?=[ ,.])")


class Excerpt(NamedTuple):
    text: str
    features: dict[str, float]

    @property
    def importance(self) -> float:
        return round(1 / (1 + math.exp(-log_odds("importance", self.features))), 4)


def form_of(turn: Memory) -> Form | None:
    return turn.work.form if turn.work else None


def is_users(turn: Memory) -> bool:
    return (turn.speaker or "").lower() in USER_SPEAKERS


def is_typed(turn: Memory) -> bool:
    """A plan that the user has approved comes back in their role, but the agent wrote it."""
    return is_users(turn) and form_of(turn) not in ("plan", "subagent")


def passage_cuts(turn: Memory) -> tuple[int, ...]:
    """Cut at its lessons, so that the turn and they share their vectors."""
    starts = [0, *(span.start for span in _spans(turn)[1:])]
    ends = [*starts[1:], len(turn.content)]
    inner = (
        start + cut for start, end in zip(starts, ends, strict=True) for cut in passage_starts(turn.content[start:end])
    )
    return tuple(sorted({*starts[1:], *inner}))


def excerpts(turn: Memory, before: Memory | None) -> Iterator[Excerpt]:
    """An answer makes sense only with the agent's question, so it is given after that."""
    asked = before.content if before and (form_of(before), form_of(turn)) == ("question", "answer") else ""
    prose = [turn.content[span.start : span.end].strip() for span in _spans(turn) if span.is_prose]
    for place, text in enumerate(prose):
        if asked and not place:
            text = f"Asked: {opening(asked, LONGEST // 2)}\nAnswer: {text}"
        elif is_typed(turn) and only_requests(text):
            continue
        if (count := len(specific_terms(text))) >= LEAST_TERMS:
            yield Excerpt(text, _features(text, turn, place) | {"terms": math.log(count / 20)})


def _spans(turn: Memory) -> list[Span]:
    form = form_of(turn)
    if form == "question" or (form == "remark" and len(turn.content) <= LONGEST_LEAD_IN):
        return []
    found = spans(turn.content[:LONGEST_READ], None if is_typed(turn) else is_filler)
    return [*found, Span(LONGEST_READ, len(turn.content), False)] if len(turn.content) > LONGEST_READ else list(found)


def _features(text: str, turn: Memory, place: int) -> dict[str, float]:
    form, typed, turn_length = form_of(turn), is_typed(turn), math.log(len(turn.content) / 1000)
    features = {name: math.log1p(len(cue.findall(text))) for name, cue in _CUES.items()}
    features |= {name: form == name for name in _FORMS}
    return features | {
        "prompt": typed,
        "prompt_length": typed * turn_length,  # a long one is a paste
        "remark_length": (form == "remark") * turn_length,
        "length": math.log(len(text) / 300),
        "opens_turn": place == 0,
        "place": math.log1p(place),
        "edits_follow": bool(turn.files),
        "plain_words": len(_PLAIN_WORD.findall(text)) / len(text.split()),
        "table": text.count("|") > 3,
        "question": "?" in text,
        "dangles": text.rstrip("* ").endswith(":"),
    }
