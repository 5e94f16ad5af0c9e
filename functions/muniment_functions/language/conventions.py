"""Two rules that each give a literal value, such as "Prefix branches with `fix/`".

They read so much alike that the fitted comparison takes any two for rivals. Only what they apply to tells them apart.
"""

import re
from typing import NamedTuple

from muniment_core.text.analysis import terms
from muniment_functions.language.comparison import COMPATIBLE, Comparison

_VALUE = re.compile(
    r"""`[^`]+` | "[^"]+" | “[^”]+” | (?<!\w)['‘][^'’]+['’](?!\w)
    | (?i:\b(?:(?:snake|camel|pascal|kebab|upper|lower|title|sentence)[-_\ ]?)+case\b)
    | (?<!\S)(?:[\w-]+[_/]|[_.@][\w-]+)(?=[,.]?(?:\s|$))""",
    re.VERBOSE,
)
_DISPLACED = re.compile(r",? \(?(?:instead of|rather than|not)(?: \w+){0,2} \0\)?")
_CLAUSE_BREAK = re.compile(r"[,:;] | (?:that|because|so|since|to (?:keep|make|help|ensure|maintain|improve)) ")
_DESCRIBES_THE_VALUE = re.compile(r" with (?:an?|the) (?:(?!with )\w+ )*$")  # "with a leading `v_`"
_BEGINS_TO = re.compile(r"\b(?:start|begin) (?=[a-z]+ing\b)", re.IGNORECASE)
_PROHIBITS = re.compile(r"\b(?:never|not|avoid|stop|no|dont)\b|n['’]t\b", re.IGNORECASE)
_TAKES_BACK = re.compile(
    r"(?i)\b(?:instead|rather than|no longer|any ?more|switch\w*|replac\w+|scrap|scratch|(?<!t )forget|changed)\b"
)
_ADDITION = re.compile(r"(?i)\b(?:add|includ|import|incorporat)(?:e|ing)? (?:an? |the )?(\S+)")
_LIMITS = re.compile(r"(?i)\b(?:only|without|optional|skip|drop|omit|leave out|remove|refrain|unless)\b")
# How a rule is put, and not what it is about.
_MANNER = frozenset(
    terms(
        "always every each all any please want need like prefer ask expect make sure ensure remember forget should "
        "must now going moving forward future onward henceforth use write written follow convention rule standard "
        "name naming format style letter string character word thing new also id well consistently instead go"
    )
)
_PLACES = dict.fromkeys(terms("start begin prefix"), "start") | dict.fromkeys(terms("end finish suffix"), "end")
_ADDS = frozenset(terms("add include import contain run apply decorate annotate tag"))


class _Convention(NamedTuple):
    values: frozenset[str]
    displaced: frozenset[str]  # "instead of X"
    place: frozenset[str]  # where in a name the value goes
    target: tuple[str, ...]  # the terms of what the value is for
    rest: frozenset[str]  # the sentence's other terms, which may hold a condition
    is_one_of_many: bool  # it adds or forbids something, which leaves room for another value


def compare_conventions(old: str, new: str) -> Comparison | None:
    """None unless both are of this form, and their wording settles it."""
    first, second = _read(old), _read(new)
    if not (first and second):
        return COMPATIBLE if _only_add(old, new) else None
    alike = (first.place, set(first.target)) == (second.place, set(second.target))
    if first.values <= second.displaced and alike and first.rest <= second.rest:
        return Comparison("changed", "the new rule names the value that it replaces")
    if not alike and (plain := _by_target(first, second)) and not first.values & second.displaced:
        return plain
    if not alike and takes_back(new):
        return None
    if first.is_one_of_many or second.is_one_of_many:
        opposed = bool(_PROHIBITS.search(old)) != bool(_PROHIBITS.search(new))
        same = first.values <= second.values | second.displaced and (opposed or first.target[-1] in second.target)
        return None if same or takes_back(new) else COMPATIBLE
    # A name has one start, one end and one case. Whether two tools exclude each other, the wording does not say.
    if not (alike and (first.place or _is_a_case(first))) or first.values == second.values:
        return None
    if len(first.values) == 1 and first.rest == second.rest:
        return Comparison("changed", "the same rule with another value")
    return Comparison("conflicting", "they give one thing two values")


def _only_add(old: str, new: str) -> bool:
    """Whether one asks for something more, as "Include a docstring" does, beside another addition or a value."""
    if takes_back(new) or any(_PROHIBITS.search(rule) or _LIMITS.search(rule) for rule in (old, new)):
        return False
    added = [found[1].lower() for rule in (old, new) if (found := _ADDITION.search(rule))]
    if len(added) == 2:
        return added[0] != added[1]
    return bool(added) and bool(_VALUE.search(old) or _VALUE.search(new))


def takes_back(rule: str) -> bool:
    """Its words say that it is a change."""
    return bool(_TAKES_BACK.search(rule))


def _by_target(first: _Convention, second: _Convention) -> Comparison | None:
    """The last noun of a phrase says what it is: a test file is a file, and not a test."""
    if not all(each.place or _is_a_case(each) for each in (first, second)):
        return None
    if first.place != second.place:
        return COMPATIBLE if first.target[-1] == second.target[-1] or (first.place and second.place) else None
    shorter, longer = sorted((first.target, second.target), key=len)
    if len(longer) > 3:  # too freely worded to find the noun
        return None
    if longer[:-1] == shorter or {*shorter, *first.rest, *second.rest}.isdisjoint(longer):
        return COMPATIBLE
    return None


def _is_a_case(convention: _Convention) -> bool:
    return all(value.endswith("case") for value in convention.values)


def _read(rule: str) -> _Convention | None:
    values = [_plain(value) for value in _VALUE.findall(rule)]
    frame = _BEGINS_TO.sub("", _VALUE.sub("\0", rule.replace("\0", "")))
    displaced = {values[frame.count("\0", 0, found.end()) - 1] for found in _DISPLACED.finditer(frame)}
    frame = _DISPLACED.sub("", frame)
    clauses = _CLAUSE_BREAK.split(frame)
    own, rest = (_terms(" ".join(each for each in clauses if ("\0" in each) == has)) for has in (True, False))
    opening = next((each for each in clauses if "\0" in each), "").partition("\0")[0]
    before = _terms(_DESCRIBES_THE_VALUE.sub("", opening))
    # "Prefix branches with X", or else "Use X for branches", or else "For branches, use X".
    before, whole, rest = ([t for t in part if t not in _PLACES and t not in _ADDS] for part in (before, own, rest))
    if not (target := before or whole or rest) or "\0" not in frame:
        return None
    others = frozenset({*whole, *rest}.difference(target))
    place = frozenset(_PLACES[term] for term in own if term in _PLACES)
    many = (not place and not _ADDS.isdisjoint(own)) or bool(_PROHIBITS.search(frame))
    return _Convention(frozenset(values) - displaced, frozenset(displaced), place, tuple(target), others, many)


def _plain(value: str) -> str:
    value = value.strip("`\"'“”‘’")
    return re.sub(r"[-_ ]", "", value.lower()) if value.lower().endswith("case") else value


def _terms(text: str) -> list[str]:
    found = terms(re.sub(r"(?i)\b(?:param(?:eter)?|arg)s?\b", "argument", text.replace("\0", " ")))
    return [term for term in found if term not in _MANNER]
