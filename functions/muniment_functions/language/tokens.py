"""Tokenisation and lemmatisation: a sentence as words, each with its stem and the kind of value that it is."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from muniment_functions.language import lexicon

WordKind = Literal["word", "name", "code", "number", "clock", "month", "weekday", "frequency", "stop"]


class Word(NamedTuple):
    text: str
    stem: str
    kind: WordKind


_CONTRACTIONS = lexicon.IRREGULAR_CONTRACTIONS | lexicon.CONTRACTIONS
_CONTRACTION = re.compile(
    rf"(?:\b(?:{'|'.join(sorted(lexicon.IRREGULAR_CONTRACTIONS))})|\B{'|'.join(lexicon.CONTRACTIONS)})\b", re.IGNORECASE
)
_TOKEN = re.compile(
    r"""`[^`]+` | \d\d?(?:[:.]\d\d)?\ ?[ap]\.?m\b | (?<=\w)'s\b | \d{1,3}(?:,\d{3})+(?:\.\d+)?
    | (?:(?<!\w)[-+~./#@]{1,2})?\w+(?:[-./:@+?&]{1,3}\w+)*[+#]{0,2} | [!<>=]=
    | (?<!\*)\*(?!\*) | [^\w\s"'“”()\[\]*.!。！]""",
    re.VERBOSE | re.IGNORECASE,
)
_CLOCK = re.compile(r"(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m|(\d\d?):(\d\d)")
_AMOUNT = re.compile(r"v?([-+]?\d[\d,]*(?:[-./]\d+)*)-?([a-z]*)")
_PLAIN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|'s")
_SUFFIX = re.compile(r"(?<=[a-z]{4})(?:ation|ence|ance|ment|ion|age|ing|ed|er|or|ly|al|e|y)?s?$")
_SINGULAR_VERBS = ("is", "was", "has", "does", "'s")
_BEFORE_A_VERB = {*lexicon.FILLERS, *lexicon.MARKS, "never", "always"}
_SHORT_UNITS = {"s": "seconds", "d": "days"}
_NOUN_ENDINGS = ("tion", "sion", "ing", "ment", "ity", "ness", "ance", "ence", "ups", "ts", "ys")
_PHRASE_STARTS = {phrase.split()[0] for phrase in lexicon.RESPELLINGS}


def read_words(sentence: str) -> tuple[Word, ...]:
    spelled = _CONTRACTION.sub(lambda found: _CONTRACTIONS.get(found[0].lower(), found[0]), sentence.replace("’", "'"))
    tokens = _respelled(_TOKEN.findall(spelled))
    words: list[Word] = []
    for index, token in enumerate(tokens):
        for word in _read(token, named=index > 0 or _opens_with_name(tokens)):
            _append(words, word)
    return tuple(words)


def form(word: Word) -> str:
    return lexicon.verb_form(word.text) if word.kind == "word" else ""


def unmatched(these: frozenset[str], those: frozenset[str]) -> frozenset[str]:
    """The stems that have no relative among the others, as "storage" has in "store"."""
    roots = set(map(_root, those))
    return frozenset(stem for stem in these - those if _root(stem) not in roots)


@lru_cache(maxsize=1 << 13)
def _root(stem: str) -> str:
    return _SUFFIX.sub("", stem)


def stems(words: tuple[Word, ...]) -> frozenset[str]:
    return frozenset(word.stem for word in words)


def _opens_with_name(tokens: list[str]) -> bool:
    """Every sentence starts with a capital, so a name there shows only by what follows it."""
    following = next((token for token in tokens[1:4] if token not in _BEFORE_A_VERB), "")
    verb = lexicon.verb_form(following)
    first = tokens[0].lower()
    common = first in lexicon.DETERMINERS | lexicon.PRONOUNS or first in lexicon.FORMS or first.endswith(_NOUN_ENDINGS)
    return not common and (following in _SINGULAR_VERBS or verb in ("s", "past"))


def _respelled(tokens: list[str]) -> list[str]:
    lower = [token.lower() for token in tokens]
    result: list[str] = []
    start = 0
    while start < len(tokens):
        replacement, size = [tokens[start]], 1
        # "Is used to sign" is about a purpose, not about the past.
        if lower[start] in _PHRASE_STARTS and not (lower[start] == "used" and lower[start - 1] in lexicon.BE):
            for length in range(min(5, len(tokens) - start), 0, -1):
                if respelling := lexicon.RESPELLINGS.get(" ".join(lower[start : start + length])):
                    replacement, size = respelling.split(), length
                    break
        result += replacement
        start += size
    return result


@lru_cache(maxsize=1 << 13)
def _read(token: str, *, named: bool) -> Sequence[Word]:
    text = token.lower()
    if _PLAIN.fullmatch(text) or text in lexicon.MONTHS:
        return [_plain_word(text, capital=token != text and named)]
    if clock := _CLOCK.fullmatch(text):
        hour = int(clock[4]) if clock[4] else int(clock[1]) % 12 + 12 * (clock[3] == "p")
        return [Word(text, f"{hour}:{clock[2] or clock[5] or '00'}", "clock")]
    if amount := _AMOUNT.fullmatch(text):
        number = Word(text, amount[1].replace(",", ""), "number")
        return (
            [number]
            if amount[2] in ("", "st", "nd", "rd", "th")
            else [number, _plain_word(_SHORT_UNITS.get(amount[2], amount[2]), capital=False)]
        )
    if text in (",", ";", ":", "=", "—", "–", "-"):
        return [Word(text, text, "stop")]
    if text in lexicon.UNIT_SPELLINGS:
        return [_plain_word(text, capital=False)]
    return [Word(text, lexicon.SYNONYMS.get(text, token.strip("`")), "code")]


def _plain_word(text: str, *, capital: bool) -> Word:
    if text in lexicon.PERSONS and not (capital and text == "us"):
        return Word(text, lexicon.PERSONS[text], "word")
    if text in lexicon.MONTHS and (capital or text not in ("may", "march", "jan")):
        return Word(text, lexicon.MONTHS[text], "month")
    if text.removesuffix("s") in lexicon.WEEKDAYS:
        return Word(text, text.removesuffix("s"), "weekday")
    if text in lexicon.FREQUENCIES:
        return Word(text, text, "frequency")
    if text in lexicon.NUMBERS:
        return Word(text, lexicon.NUMBERS[text], "number")
    if text in lexicon.UNIT_SPELLINGS and not (capital and len(text) < 4 and text in ("min", "ms", "h")):
        return Word(text, lexicon.UNIT_SPELLINGS[text], "word")
    if (
        capital
        and text not in lexicon.UNITS
        and text not in ("the", "this", "it", "there", "he", "she", "not", "never")
    ):
        return Word(text, lexicon.SYNONYMS.get(text, text), "name")
    stem = lexicon.FORMS[text][0] if text in lexicon.FORMS else _singular(text)
    return Word(text, lexicon.SYNONYMS.get(stem, stem), "word")


def _singular(noun: str) -> str:
    if len(noun) < 4 or not noun.endswith("s") or noun.endswith(("ss", "us", "is")):
        return noun
    if noun.endswith("ies") and noun not in ("movies", "cookies", "series", "calories"):
        return noun[:-3] + "y"
    return noun[:-2] if noun.endswith(("sses", "xes", "ches", "shes")) else noun[:-1]


def _append(words: list[Word], word: Word) -> None:
    """Add a word, joining the parts of a number such as "2 million" or "twenty five"."""
    last = words[-1] if words else None
    if last is None or last.kind != "number" or not re.fullmatch(r"\d{1,15}(\.\d{1,9})?", last.stem):
        words.append(word)
    elif word.text in lexicon.SCALES:
        words[-1] = last._replace(stem=f"{(Decimal(last.stem) * lexicon.SCALES[word.text]).normalize():f}")
    elif word.text == "second":
        words.append(Word("second", "second", "word"))
    elif last.text.endswith("ty") and word.text in lexicon.NUMBERS:
        words[-1] = last._replace(stem=str(int(last.stem) + int(word.stem)))
    else:
        words.append(word)
