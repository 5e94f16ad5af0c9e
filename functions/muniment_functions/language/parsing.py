"""A rule-based shallow parser: each clause as a subject, a verb with its tense and voice, and the phrases after it."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from muniment_functions.language import lexicon
from muniment_functions.language.tokens import Word, form, read_words

Tense = Literal["past", "present", "future"]
ADVERBS = lexicon.FILLERS - {"up", "back"} | set(lexicon.MARKS) - {"another", "extra", "additional", "if", "unless"}
ADVERBS |= {"not", "never", "always", "usually", "often", "rarely", "only", "mostly", "normally", "all", "strongly"}
_NEVER_BEFORE_A_VERB = lexicon.DETERMINERS - {"this", "all"} | lexicon.PREPOSITIONS | {"and", "new"}
_RELAYING = lexicon.REPORTING | lexicon.BELIEVING

Words = tuple[Word, ...]

_UNSAID = lexicon.ARTICLES | lexicon.FILLERS | {"'s", "not", "never", "no", "always", "that", "its"}
_UNSAID |= {word for word, mark in lexicon.MARKS.items() if mark not in ("doubt", "condition")} - {"ago", "yesterday"}
_PLAIN_PREPOSITIONS = lexicon.PREPOSITIONS - lexicon.OPPOSED_PREPOSITIONS - {"from"}

_CORRECTION = re.compile(
    r"(?:(?:quick |small |sorry, |oops, )?(?:correction|update|edit|scratch that|change of plans?|my mistake|i misspoke"
    r"|i was wrong|i got that wrong|i(?:'ve| have)? changed my mind|on second thoughts?|sorry|oops|no)\s?[:,;.!—–-]+"
    r"|actually,?|(?:it )?turns out(?: that|,)?)\s+",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(?:(?:note|fyi|btw|by the way|heads[ -]up|reminder|for the record|ok|okay|well|so|yes|good news)\s?[:,—–-]+"
    r"|(?:just so you know|as i said|like i said|as you know|as a reminder|to be clear),"
    r"|(?:please )?(?:remember|note|keep in mind|do not forget|don't forget)(?: that|:))\s+",
    re.IGNORECASE,
)
_TIME_OPENERS = ("last", "this", "next", "yesterday", "today", "tomorrow", "starting", "effective", "every")
_JOINTS = ("and", "but", "so", ";", ",", "—", "–", "-")


class _Predicate(NamedTuple):
    verb: str
    end: int
    tense: Tense
    passive: bool
    ongoing: bool
    modal: str


def find_verb(words: Words) -> int | None:
    """Where the main verb, or the first of its auxiliaries, stands."""
    plain = [(index, word) for index, word in enumerate(words) if word.text not in ADVERBS]
    row = tuple(word for _, word in plain)
    found = _find_in_plain(row, commanded=bool(words) and words[0].text in ("always", "never", "please"))
    return None if found is None else plain[found][0]


def _find_in_plain(words: Words, *, commanded: bool) -> int | None:
    if not words:
        return None
    if commanded or words[0].text in lexicon.AUXILIARIES:
        return 0
    if words[0].text in lexicon.PRONOUNS and len(words) > 1 and words[1].text != "and":
        return 1
    end = next((index for index, word in enumerate(words) if index and word.text in lexicon.SUBORDINATORS), len(words))
    candidates = [index for index in range(1, end) if _agrees(words[index - 1], words[index])]
    auxiliary = next((index for index in range(1, end) if _is_auxiliary(words[index])), None)
    if auxiliary is not None:
        reporting = (index for index in candidates if words[index].stem in _RELAYING | lexicon.INTENDING)
        return next((index for index in reporting if index < auxiliary - 1), auxiliary)
    # In "the test runs take an hour", the first of two neighbours is a noun.
    if candidates:
        first = candidates[0]
        return first + 1 if first + 1 in candidates and _is_rather_a_noun(words, first) else first
    if form(words[0]) in ("base", "past", "s") and not (len(words) > 1 and words[1].kind == "stop"):
        return 0
    return next((index for index in range(1, end - 1) if _looks_like_verb(words, index)), None)


def _is_auxiliary(word: Word) -> bool:
    return word.kind == "word" and word.text in lexicon.AUXILIARIES and word.text not in ("be", "been", "being")


def _is_rather_a_noun(words: Words, index: int) -> bool:
    return words[index].stem in lexicon.NOUNS_TOO and words[index + 1].stem not in lexicon.NOUNS_TOO - {"run", "cost"}


def _agrees(before: Word, word: Word) -> bool:
    if before.text in _NEVER_BEFORE_A_VERB:
        return False
    plural = before.text.endswith("s") or before.text in ("people", "children", "staff", "i", "we", "they", "you")
    return form(word) in ("s", "past") or (form(word) == "base" and plural)


def _looks_like_verb(words: Words, index: int) -> bool:
    before, word, after = words[index - 1 : index + 2]
    opens_phrase = (
        after.kind != "word"
        or after.text in lexicon.DETERMINERS
        or after.text in lexicon.PREPOSITIONS
        or after.text in lexicon.PERSONS
    )
    inflected = word.text.endswith(("s", "ed")) or before.text.endswith("s")
    _content = word.kind == "word" and word.text not in _NEVER_BEFORE_A_VERB
    return _content and inflected and opens_phrase and before.text not in _NEVER_BEFORE_A_VERB


def _read_predicate(words: Words, start: int) -> _Predicate:
    """Follow a chain such as "has not been moved" to its last verb."""
    chain = [start]
    for index in range(start + 1, len(words)):
        if words[index].text in ADVERBS:
            continue
        if not _continues(words[chain[-1]], words[index]):
            break
        chain.append(index)
    first, last = words[start], words[chain[-1]]
    after_be = len(chain) > 1 and (words[chain[-2]].text in lexicon.BE or words[chain[-2]].stem == "get")
    ongoing = after_be and last.text.endswith("ing")
    modal = lexicon.MODALS.get(first.text, "")
    finished = first.text in lexicon.HAVE and len(chain) > 1 and not ongoing
    past = (
        first.text in ("was", "were", "did")
        or _is_past(first)
        or finished
        or (first.text in ("set", "reset", "put") and start > 0)
    )
    tense: Tense = "future" if modal == "will" and not _is_now(words) else "past" if past else "present"
    verb = "be" if last.text in lexicon.BE else last.stem
    return _Predicate(verb, chain[-1] + 1, tense, after_be and not ongoing, ongoing, "" if modal == "will" else modal)


def _is_now(words: Words) -> bool:
    return any(word.text in ("now", "henceforth", "nolonger", "instead") for word in words)


def _is_past(word: Word) -> bool:
    return form(word) in ("past", "participle") or (not form(word) and word.text.endswith("ed"))


def _continues(last: Word, word: Word) -> bool:
    if word.kind != "word" or word.text in lexicon.DETERMINERS or word.text == "named":
        return False
    participle = _is_past(word) or word.text in ("been", "set", "run", "put", "read", "become", "come", "reset")
    if last.text in lexicon.BE:
        return participle or form(word) == "ing" or word.text == "being"
    if last.text in lexicon.HAVE or last.stem == "get":
        return participle
    return last.text in lexicon.DO or last.text in lexicon.MODALS


class Slot(NamedTuple):
    """A phrase after the verb. The object has no preposition."""

    preposition: str
    words: Words


@dataclass(frozen=True)
class Clause:
    words: Words
    subject: Words = ()
    head: str = ""
    verb: str = ""
    slots: tuple[Slot, ...] = ()
    tense: Tense = "present"
    passive: bool = False
    ongoing: bool = False
    modal: str = ""
    negated: bool = False
    marks: frozenset[str] = frozenset()


def _content(words: Words) -> Words:
    kept = (word for word in words if word.kind != "stop" and (word.kind != "word" or word.text not in _UNSAID))
    return tuple(word for word in kept if word.text not in _PLAIN_PREPOSITIONS)


def _read_slots(words: Words) -> tuple[Slot, ...]:
    phrases: list[tuple[str, list[Word]]] = [("", [])]
    for index, word in enumerate(words):
        preposition = _preposition(words, index)
        if preposition and index + 1 < len(words):
            phrases.append((preposition, [word] if preposition in ("time", "every") else []))
        elif word.text in ("a", "an") and phrases[-1][0] in ("after", "within", "for") and _is_duration(words[index:]):
            phrases[-1][1].append(Word("one", "1", "number"))
        else:
            phrases[-1][1].append(word)
    slots = (Slot(preposition, _phrase(tuple(phrase))) for preposition, phrase in phrases)
    return tuple(slot for slot in slots if slot.words)


def _is_duration(words: Words) -> bool:
    return len(words) > 1 and lexicon.UNITS.get(words[1].stem) == "duration"


def _phrase(words: Words) -> Words:
    """Alone, "up" is a state rather than a part of the verb."""
    return _content(words) or tuple(word for word in words if word.text in ("on", "up") and word.kind == "word")


def _preposition(words: Words, index: int) -> str:
    word, after = words[index], words[index + 1 : index + 2]
    timely = _is_duration(words[index:]) or (bool(after) and after[0].kind in ("weekday", "month"))
    timely = timely or (bool(after) and after[0].stem in lexicon.PERIODS)
    if word.text in lexicon.PREPOSITIONS and word.kind == "word":
        return "" if word.text == "of" and index else word.text
    if word.text in ("every", "each") and after and after[0].kind == "weekday":
        return "on"
    if word.text == "every" and (timely or (after and after[0].kind == "number")):
        return "every"
    if word.kind == "frequency" and (not after or after[0].text in lexicon.PREPOSITIONS | ADVERBS):
        return "" if index and words[index - 1].text in ("to", "from") else "every"
    if word.text == "using" and index:
        return "with"
    if word.text == "not" and index and words[index - 1].text in (",", "and", "but"):
        return "insteadof"
    if word.text in ("a", "an", "each") and timely and any(earlier.kind == "number" for earlier in words[:index]):
        return "per"
    if word.text in ("yesterday", "today", "tomorrow", "tonight", "starting", "effective"):
        return "time"
    if word.text in ("last", "this", "next") and timely:
        return "time"
    return "time" if any(later.text == "ago" for later in words[index + 2 : index + 3]) else ""


@lru_cache(maxsize=1024)  # a text of several sentences is compared whole, and then by each
def read_clauses(sentence: str) -> tuple[Clause, ...]:
    marks = {"question"} if sentence.endswith(("?", "？")) else set()
    if aside := _ASIDE.match(sentence):
        sentence = sentence[aside.end() :]
    if correction := _CORRECTION.match(sentence):
        sentence = sentence[correction.end() :]
        marks |= {"change", "correction"}
    clauses: list[Clause] = []
    for part in _parts(read_words(sentence)):
        clause = _read_clause(part)
        if clauses and (not clause.subject or clause.subject[0].text in ("it", "he", "she", "they")):
            clause = _with_subject_of(clauses[-1], clause)
        clauses.append(clause)
    marks |= {mark for clause in clauses for mark in clause.marks & {"doubt", "reported"}}
    if len(clauses) > 1 and any("condition" in clause.marks for clause in clauses):
        marks.add("doubt")
    return tuple(replace(clause, marks=clause.marks | marks) if marks else clause for clause in clauses)


def is_aside(sentence: str) -> bool:
    """Whether it opens with words such as "Note:" or "Correction:", which set no scope."""
    return bool(_ASIDE.match(sentence) or _CORRECTION.match(sentence))


def _with_subject_of(previous: Clause, clause: Clause) -> Clause:
    if clause.subject and previous.head in ("i", "we"):
        return clause
    # In "I want to move and work at Fiat" the second verb is as unreal as the first.
    unreal = previous.modal or previous.negated or previous.tense == "future" or previous.marks & {"former", "unreal"}
    wished = previous.verb in lexicon.INTENDING or any(
        slot.preposition == "to" and form(slot.words[0]) == "base" for slot in previous.slots
    )
    opening = "" if clause.subject else form(clause.words[0])
    governed = opening == "ing" or (opening == "base" and (unreal or wished or previous.ongoing))
    marks = clause.marks | {"unreal"} if governed else clause.marks
    return replace(clause, subject=previous.subject, head=previous.head, marks=marks)


def _parts(words: Words) -> list[Words]:
    """Cut at a joint that has a verb on each side."""
    joints = [index for index, word in enumerate(words) if word.text in _JOINTS]
    parts, start = [], 0
    for joint, end in pairwise([*joints, len(words)]):
        left, right = words[start:joint], words[joint + 1 : end]
        if _starts_clause(right) and find_verb(left) is not None and not _is_opening_phrase(left):
            parts.append(left)
            start = joint + 1
    return [*parts, words[start:]]


def _is_opening_phrase(words: Words) -> bool:
    return words[0].text in lexicon.PREPOSITIONS or (words[0].text == "last" and len(words) == 2)


def _starts_clause(words: Words) -> bool:
    plain = tuple(word for word in words if word.text not in ADVERBS)
    if len(plain) < 2 or plain[0].text in lexicon.PREPOSITIONS or plain[0].text in lexicon.SUBORDINATORS:
        return False
    return find_verb(plain) is not None or form(plain[0]) == "s"


def _read_clause(words: Words) -> Clause:
    # "Too" adds something only at the end: "too high" does not.
    marked = (word for word in words if word.kind == "word" and (word.text != "too" or word is words[-1]))
    marks = {lexicon.MARKS[word.text] for word in marked if word.text in lexicon.MARKS}
    fronted, main = _without_fronted(words)
    start = _verb_position(main)
    if start is None:
        return Clause(words, marks=frozenset(marks))
    predicate = _read_predicate(main, start)
    if main[start].kind == "stop":
        predicate = _Predicate("be", start + 1, "present", passive=False, ongoing=False, modal="")
    subject, rest = main[:start], main[predicate.end :]
    own = [word.stem for word in _content(subject)] in (["i"], ["we"])
    if predicate.verb in lexicon.BELIEVING and find_verb(rest) and own:
        inner = _read_clause(rest[1:] if rest[0].text == "that" else rest)
        negated = inner.negated != _is_negated(main[: predicate.end])
        return replace(inner, words=words, negated=negated, marks=inner.marks | marks | {"belief"})
    opening = next((index for index, word in enumerate(rest) if word.text not in ADVERBS), 0)
    return Clause(
        words,
        _content(subject),
        _head(subject),
        predicate.verb,
        _read_slots(rest) + _read_slots(fronted),
        "past" if "former" in marks else predicate.tense,
        predicate.passive,
        predicate.ongoing,
        predicate.modal,
        _is_negated(main[: predicate.end + opening + 1]),
        frozenset(marks | _attitudes(predicate, subject, words)),
    )


def _head(subject: Words) -> str:
    """The noun that a subject is about: "limit" in "the upload limit for guests"."""
    end = next(
        (index for index, word in enumerate(subject) if index and word.text in lexicon.PREPOSITIONS), len(subject)
    )
    return next((word.stem for word in reversed(_content(subject[:end]))), "")


def _verb_position(words: Words) -> int | None:
    """A note such as "Gate code: 7731" has a colon for its verb."""
    colon = next((index for index, word in enumerate(words) if word.text in (":", "=")), None)
    if colon and find_verb(words[colon + 1 :]) is None and not find_verb(words[:colon]):
        return colon
    first = next((index for index, word in enumerate(words) if word.text not in ADVERBS), 0)
    return first if first and form(words[first]) == "s" and words[0].text != "all" else find_verb(words)


def _without_fronted(words: Words) -> tuple[Words, Words]:
    """Part "For caching we use Redis" into its opening phrase and the rest."""
    if not words or (words[0].text not in lexicon.PREPOSITIONS and words[0].text not in _TIME_OPENERS):
        return (), words
    comma = next((index for index, word in enumerate(words) if word.text == ","), None)
    if comma is not None:
        return words[:comma], words[comma + 1 :]
    for index in range(1, len(words)):
        opens = words[index].text in ("the", "my", "our") and words[index - 1].text not in lexicon.PREPOSITIONS
        if opens or words[index].text in ("i", "we"):
            return words[:index], words[index:]
    return (), words


def _is_negated(words: Words) -> bool:
    return sum(word.text in lexicon.NEGATIONS for word in words) % 2 == 1


def _attitudes(predicate: _Predicate, subject: Words, words: Words) -> set[str]:
    marks = set()
    commanded = not _content(subject) or predicate.modal in ("must", "should")
    reports = predicate.verb in _RELAYING and not commanded
    if reports or any(word.text == "according" for word in words):
        marks.add("reported")
    if predicate.verb == "find" and predicate.tense == "present":
        marks.add("belief")
    if predicate.modal == "may":
        marks.add("doubt")
    return marks
