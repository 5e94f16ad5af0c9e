"""Cuts a message into excerpts: runs of whole sentences that follow its Markdown structure."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

LONGEST = 420
SHORTEST = 150  # a shorter one is joined to its neighbour, even past a heading
MOST_SENTENCES = 16
LONGEST_LABEL = 50
LONGEST_CODE = 160  # a longer block of code is no part of any excerpt

CODE_BLOCK = re.compile(r"^[ \t]*```.*?(?:^[ \t]*```[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_LINE = re.compile(r"\S.*(?:(?<=[a-z,])\n[a-z].*)*")  # a line that was wrapped goes on in lower case
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b\d\.)(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)[*\")]{0,2} +|(?<=[。！？])")
_BOLD = re.compile(r"\*\*(?<![\w*/]..)(?<!\w\(..)(?=[^\s/])([^*\n]{1,300})(?<=[^\s(])\*\*(?![\w/])")
_MARKS = re.compile(r"^(?: *#{1,6} |[-=|: ]{3,}$)", re.MULTILINE)
_LANGUAGE = re.compile(r"```[a-z]+$", re.MULTILINE)
_TITLE = re.compile(r"^ *#{1,6} (.*[^\s:?*])(?=\n)", re.MULTILINE)
_HEADING = re.compile(r"#{1,6} |(?:\d+\. )?\*\*[^*\n]{1,90}\*\*:?$|[-=_*]{3,}$")
_UNSPOKEN = re.compile(
    r"""(?![g-z ])(?: [`*|=_/\\()\[\]{}<>"~\u2014\u2190-\u2bff]+ | (?<!\w)\#+ | (?<!\d)-+ | -(?!\d) | [.:](?=[A-Za-z])
    | (?<=[a-z])(?=[A-Z]) | (?<=[A-Z])(?=[A-Z][a-z]{2})  # the humps of a name
    | \b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b )  # a hash""",
    re.VERBOSE,
)


class Span(NamedTuple):
    start: int
    end: int
    is_prose: bool = True  # or else long code, or filler


class _Unit(NamedTuple):
    start: int
    end: int
    gap: float  # how good a place its start is to cut, from 0 to 1
    is_prose: bool = True


@lru_cache(maxsize=512)  # a turn's passages, its lessons and its episode each ask
def spans(text: str, is_filler: Callable[[str], bool] | None) -> tuple[Span, ...]:
    """They leave out nothing but white space. No excerpt holds a sentence that `is_filler`."""
    found: list[Span] = []
    for is_prose, group in groupby(_units(text, is_filler), lambda unit: unit.is_prose):
        run = list(group)
        kept = len(run) if is_prose else 0
        while kept and _introduces(text[run[kept - 1].start : run[kept - 1].end].strip()):
            kept -= 1  # what it introduced is left out
        found += _packed(run[:kept])
        found += [Span(run[kept].start, run[-1].end, is_prose=False)] if run[kept:] else []
    return tuple(found)


def flattened(text: str) -> str:
    """On one line, without the marks of Markdown's headings, emphasis and rules."""
    plain = _TITLE.sub(r"\1:", _BOLD.sub(r"\1", text))
    return " ".join(_LANGUAGE.sub("```", _MARKS.sub("", plain)).split())


def as_words(text: str) -> str:
    """For the embedder, to which each mark of Markdown or of code is a token: nearly a third of a session's."""
    return " ".join(_UNSPOKEN.sub(" ", text).split()) or text


def opening(text: str, characters: int) -> str:
    """The start of a text on one line, up to the end of a sentence if one is near."""
    text = flattened(text[: 4 * characters])
    if len(text) <= characters:
        return text
    ends = [found.end() for found in _SENTENCE_END.finditer(text, characters // 2, characters)]
    return text[: ends[-1]].rstrip() if ends else text[:characters].rsplit(" ", 1)[0] + "…"


def ending(text: str, characters: int) -> str:
    """The last whole sentences of a text on one line, as many as fit."""
    text = text.strip()
    starts = [
        0,
        *(found.end() for found in _SENTENCE_END.finditer(text)),
        *(found.start() for found in re.finditer(" - ", text)),
    ]
    return text[min((start for start in starts if len(text) - start <= characters), default=len(text)) :].strip()


def sentences_of(text: str) -> list[str]:
    return [text[unit.start : unit.end].strip() for unit in _sentences(text, 0, len(text))]


def _introduces(sentence: str) -> bool:
    return len(sentence) <= LONGEST_LABEL and (bool(_HEADING.match(sentence)) or sentence.rstrip("*").endswith(":"))


def _units(text: str, is_filler: Callable[[str], bool] | None) -> Iterator[_Unit]:
    position = 0
    for code in (*CODE_BLOCK.finditer(text), None):
        for unit in _sentences(text, position, code.start() if code else len(text)):
            is_left_out = is_filler and is_filler(text[unit.start : unit.end].strip())
            yield unit._replace(is_prose=False) if is_left_out else unit
        if code:
            yield _Unit(code.start(), code.end(), 0, len(code[0]) <= LONGEST_CODE)
            position = code.end()


def _sentences(text: str, start: int, end: int) -> Iterator[_Unit]:
    """A heading, or a line that ends in a colon, belongs with what follows it."""
    last_end, introduces = start, False
    for line in _LINE.finditer(text, start, end):
        is_heading = bool(_HEADING.match(line[0]))
        gap = 1.0 if is_heading else 0.7 if text.count("\n", last_end, line.start()) > 1 else 0.45
        gap = 0 if introduces else gap
        position = line.start()
        for stop in (*(found.end() for found in _SENTENCE_END.finditer(text, *line.span())), line.end()):
            while position < stop and (stop - position > 3 or stop == line.end()):
                cut = stop if stop - position <= LONGEST else _last_space(text, position)
                yield _Unit(position, cut, gap)
                position, gap = cut, 0.25
        last_end, introduces = line.end(), is_heading or line[0].rstrip("* \r").endswith(":")


def _last_space(text: str, start: int) -> int:
    return text.rfind(" ", start + LONGEST // 2, start + LONGEST) + 1 or start + LONGEST


def _packed(units: list[_Unit]) -> list[Span]:
    """Dynamic programming over the places to cut, as in breaking a paragraph into lines."""
    costs, starts = [0.0], [0]
    for last, unit in enumerate(units):
        choices: list[tuple[float, int]] = []
        for first in range(last, max(last - MOST_SENTENCES, -1), -1):
            size = unit.end - units[first].start
            if size > LONGEST and choices:
                break
            cut = 1.15 - units[first].gap
            choices.append((costs[first] + cut + 2 * max(1 - size / SHORTEST, 0) + (1 - size / LONGEST) ** 2, first))
        cost, first = min(choices)
        costs.append(cost)
        starts.append(first)
    found, end = [], len(units)
    while end:
        found.append(Span(units[starts[end]].start, units[end - 1].end))
        end = starts[end]
    return found[::-1]
