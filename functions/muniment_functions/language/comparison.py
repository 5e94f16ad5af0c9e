"""What a new statement does to an old one.

A cascade: the wording, then the classifier of pairs, then guards that can veto its "same" or "replace".
"""

import re
from typing import Literal, NamedTuple

from muniment_core.models import Nli
from muniment_core.text.analysis import QUOTED, terms
from muniment_functions.language import lexicon
from muniment_functions.language.atoms import describe, is_protected
from muniment_functions.language.lexicon import listed
from muniment_functions.language.pairs import (
    LONGEST_STATEMENT,
    SPEAKER,
    Difference,
    ParsedText,
    Scores,
    attributes,
    classifier,
    is_announced,
    is_remote,
    read_statement,
    sparse_features,
)
from muniment_functions.language.parsing import Clause, Slot
from muniment_functions.language.rules import rule_in
from muniment_functions.language.tokens import Word, form, read_words, stems

Relation = Literal["same", "fuller", "changed", "conflicting", "compatible"]

# Chosen from the table that `bench.fit_pairs` prints.
PLAINLY_COMPATIBLE = 0.85
CHANGED = 0.72
LIKELY_CHANGED = 0.5
SAME = 0.7
IN_DOUBT = 0.4

_UNTELLING = lexicon.ARTICLES | lexicon.FILLERS - {"up", "back"} | {"now"}
_SPELLING = re.compile(rf"(?P<quoted>{QUOTED})|\d ?(?P<unit>[^\W\d_]{{1,5}})\b|[^\W\d]\w*")
# For emphasis, or as they open a sentence.
_IDLY_CAPITALISED = lexicon.ARTICLES | lexicon.AUXILIARIES | listed("i all always and any every never no not only or")
_CAMEL_CASE = re.compile(r"[a-z]{2,}[A-Z][a-z]")

UNVOUCHED = frozenset({"doubt", "unreal", "reported", "question", "former", "condition"})
_STANCES = UNVOUCHED | {"addition"}
_FIGURES = ("number", "clock", "month", "weekday", "frequency", "code")

_LISTING = frozenset({"and", "or", "which", "who", "because", "where", "but", "plus"})
_DISTANT = re.compile(r"\b(?:(?:in|last) (?:year|(?:19|20)\d\d)|years? ago)\b", re.IGNORECASE)
_SEQUEL = re.compile(r"\b(?:but|then)\b")
_FOR_A_PURPOSE = re.compile(
    r"(?:(?:from now on|going forward|please|always|we),? )*use \S+(?: \S+)? (?:for|to) ([^,;]+)", re.IGNORECASE
)
_PLAIN_ORDER = frozenset(terms("always never use prefer instead rather please now going forward"))


class Comparison(NamedTuple):
    relation: Relation
    reason: str


COMPATIBLE = Comparison("compatible", "both can hold")
SEEM_TO_DISAGREE = Comparison("conflicting", "they speak of one thing and seem to disagree")
IN_ANOTHER_CASE = Comparison("conflicting", "they differ in a capital that changes the meaning")


def compare(old: str, new: str, nli: Nli, *, years_apart: bool = False, of_a_rule: bool = False) -> Comparison:
    """In doubt the answer is `conflicting` or `compatible`, which both keep the old statement.

    Between statements that are `years_apart` a change is likelier, so it takes less to show one. The change
    `of_a_rule` is often told in wholly other words, which then raise a question and end nothing.
    """
    if old.split() == new.split():
        return Comparison("same", "the same words")
    if max(len(old), len(new)) > LONGEST_STATEMENT or ((remote := is_remote(old, new)) and not of_a_rule):
        return COMPATIBLE
    pair = Difference(read_statement(old), read_statement(new))
    if plain := by_wording(pair):
        return plain
    if len(pair.old.sentences) > 1:
        return _with_a_part(pair, nli)
    if not pair.is_english or classifier().screen(features := sparse_features(pair)) >= PLAINLY_COMPATIBLE:
        return COMPATIBLE
    scores = classifier().scores(features, nli.read(old, new))
    return from_afar(scores) if remote else by_scores(pair, scores, years_apart=years_apart)


def from_afar(scores: Scores) -> Comparison:
    return SEEM_TO_DISAGREE if scores.replace + scores.ask >= LIKELY_CHANGED else COMPATIBLE


def _with_a_part(pair: Difference, nli: Nli) -> Comparison:
    """A text of several sentences is never replaced unasked, but a close rival of one of them is pointed out."""
    parts = (Difference(read_statement(sentence), pair.new) for sentence in pair.old.sentences)
    closest = min(parts, key=lambda part: len(part.gone) + len(part.come))
    close = len(closest.gone) + len(closest.come) <= 4 and len(closest.old.sentences) == 1
    if close and compare(closest.old.text, pair.new.text, nli).relation in ("changed", "conflicting"):
        return Comparison("conflicting", "they seem to disagree, but the old statement says more")
    return COMPATIBLE


def by_wording(pair: Difference) -> Comparison | None:
    if not (pair.gone or pair.come) and differ_in_case(pair.old.text, pair.new.text):
        return IN_ANOTHER_CASE
    if says_all(pair.old, pair.new):
        return Comparison("same", "the old statement says all of it")
    # A further clause is a fact of its own, which must be able to change without the old one.
    if says_all(pair.new, pair.old) and len(pair.new.clauses) <= len(pair.old.clauses):
        return Comparison("fuller", "the new statement says all of the old, and more")
    return None


def by_scores(pair: Difference, scores: Scores, changed: float = CHANGED, *, years_apart: bool = False) -> Comparison:
    if scores.same >= SAME and may_be_one_fact(pair):
        return Comparison("same", "the same fact in other words")
    if scores.replace + scores.ask < IN_DOUBT or _choices_agree(pair):
        return SEEM_TO_DISAGREE if pair.is_new_schedule else COMPATIBLE
    # A liking or a rule that is reversed was labelled `ask`. Whether to ask is for the charter to say.
    protected = is_protected(pair.old.text) or is_protected(pair.new.text)
    if scores.replace + protected * scores.ask < _threshold(pair, changed, years_apart=years_apart):
        return SEEM_TO_DISAGREE
    if obstacle := against_replacing(pair):
        return Comparison("conflicting", f"they seem to disagree, but {obstacle}")
    if not years_apart and is_move_to_unknown_name(pair):
        return Comparison("conflicting", "they seem to disagree, but the move may not be to a new home")
    return Comparison("changed", "the new statement ends the old one")


def _choices_agree(pair: Difference) -> bool:
    """The classifier takes any two choices of a tool for rivals."""
    return _for_two_purposes(pair) or _is_followed(pair.old, pair.new) or _is_followed(pair.new, pair.old)


def _for_two_purposes(pair: Difference) -> bool:
    """As "Use ruff for linting" and "Use mypy for types"."""
    old, new = _FOR_A_PURPOSE.fullmatch(pair.old.text), _FOR_A_PURPOSE.fullmatch(pair.new.text)
    if not (old and new) or pair.new.texts & {"instead", "now"}:
        return False
    before, after = stems(read_words(old[1])) & pair.old.content, stems(read_words(new[1])) & pair.new.content
    return bool(before and after) and before <= pair.gone and after <= pair.come


def _is_followed(rule: ParsedText, other: ParsedText) -> bool:
    """As "Use pnpm, never npm" is by "We use pnpm": it names what the rule asks for, and nothing forbidden."""
    clause, *more = other.clauses
    if more or clause.verb not in ("use", "be", "prefer") or clause.negated or clause.tense != "present":
        return False
    forbidden = set(terms(" ".join(rule_in(rule.text).forbids))) - _PLAIN_ORDER
    wanted = set(terms(rule.text)) - forbidden - _PLAIN_ORDER
    chosen = terms(" ".join(word.text for slot in clause.slots[:1] for word in slot.words))
    return bool(forbidden and wanted) and wanted == set(chosen) and forbidden.isdisjoint(terms(other.text))


def _threshold(pair: Difference, changed: float, *, years_apart: bool) -> float:
    """The score that ends a statement is lower where a change is likely to begin with."""
    if years_apart and attributes(pair.old) & attributes(pair.new):
        return IN_DOUBT
    return LIKELY_CHANGED if years_apart or pair.is_new_figure or pair.is_new_place else changed


def says_all(whole: ParsedText, part: ParsedText) -> bool:
    """Whether `whole` has every clause of `part`, at most with a detail added that narrows nothing."""
    covered = all(any(_covers(big, small) for big in whole.clauses) for small in part.clauses)
    return covered and not differ_in_case(whole.text, part.text)


def differ_in_case(one: str, other: str) -> bool:
    """Whether the two spell something in cases that mean different things, as "100 MB" and "100 Mb" do."""
    these, those = _spellings(one), _spellings(other)
    careful = not any(text.islower() or text.isupper() for text in (one, other))
    return any(
        _means_another(first, second, careful=careful)
        for key in these.keys() & those.keys()
        for first, second in zip(these[key], those[key], strict=False)
    )


def _spellings(text: str) -> dict[str, list[tuple[str | None, str]]]:
    """Each quotation, unit and word with which of these it is, under its lower-case form."""
    found: dict[str, list[tuple[str | None, str]]] = {}
    for match in _SPELLING.finditer(text):
        spelled = match["quoted"][1:-1] if match["quoted"] else match["unit"] or match[0]
        found.setdefault(spelled.lower(), []).append((match.lastgroup, spelled))
    return found


def _means_another(first: tuple[str | None, str], second: tuple[str | None, str], *, careful: bool) -> bool:
    """`careful` says that both texts were typed with capitals and small letters."""
    sorts, spellings = {first[0], second[0]}, {first[1], second[1]}
    if len(spellings) == 1:
        return False
    if "quoted" in sorts:
        return True
    if sorts == {"unit"}:
        return _are_two_units(*sorted(spellings))
    if first[1].lower() in _IDLY_CAPITALISED:
        return False
    # "PATH" is not "path", nor "userId" "userID". The name of a product is typed in many ways.
    return any(_CAMEL_CASE.match(each) or (careful and each.isupper()) for each in spellings)


def _are_two_units(upper: str, lower: str) -> bool:
    """M is mega and m milli, B a byte and b a bit. People also type "16 gb" and "3 ghz", which change nothing."""
    if lower.islower():
        return upper == "M" or (len(upper) == 2 and not upper.isupper()) or upper.endswith("Bps")
    return any(one != other and one.lower() in "bmps" for one, other in zip(upper, lower, strict=False))


def _covers(big: Clause, small: Clause) -> bool:
    long, short = _spelling(big), _spelling(small)
    if not short or long[: len(short)] != short or _stance(big) != _stance(small):
        return False
    added = big.slots[len(small.slots) :]
    return long == short or (
        bool(added) and not big.negated and big.slots[: len(small.slots)] == small.slots and _is_detail(big, added[0])
    )


def _spelling(clause: Clause) -> list[str]:
    """Without case, punctuation and the way a figure is written."""
    words = (word for word in clause.words if word.kind != "stop" and word.text not in _UNTELLING)
    spelled = (word.text.replace("-", " ") if word.kind in ("word", "name") else word.stem for word in words)
    return " ".join(spelled).split()


def _stance(clause: Clause) -> tuple[object, ...]:
    return clause.head, clause.marks - {"change", "correction", "recent"}


def _is_detail(clause: Clause, slot: Slot) -> bool:
    """As in "a dog named Rex" and "works at Globex as a nurse"."""
    biographical = (clause.verb, slot.preposition) in (("live", "with"), ("work", "as"), ("work", "at"))
    return biographical or slot.preposition in ("named", "because", "since")


def may_be_one_fact(pair: Difference) -> bool:
    """Whether they agree in all that a model tends to overlook."""
    old, new = pair.clauses
    names = {word.stem for word in pair.old.words + pair.new.words if word.kind == "name"}
    return (
        len(pair.old.sentences) == len(pair.new.sentences) == 1
        and _particulars(pair.old) == _particulars(pair.new)
        and len(pair.come) <= 3
        and names.isdisjoint(pair.gone | pair.come)
        and (old.tense == new.tense or old.negated or new.negated)
        and (old.modal == new.modal or old.verb != new.verb or not old.subject or not new.subject)
        and not (describe(pair.new.text).is_safety and old.verb == new.verb and pair.gone and pair.come)
        and not _swaps_roles(old, new)
        and not _renames_the_subject(pair)
        and not differ_in_case(pair.old.text, pair.new.text)
    )


def _particulars(statement: ParsedText) -> tuple[object, ...]:
    return (
        [[word.stem for word in statement.words if word.kind == kind] for kind in _FIGURES],
        statement.content & lexicon.UNITS.keys(),
        statement.marks & _STANCES,
        {lexicon.QUANTIFIERS.get(text) for text in statement.texts} - {None},
        statement.texts & lexicon.OPPOSED_PREPOSITIONS - {"over"},
        "again" in statement.texts,
    )


def _swaps_roles(old: Clause, new: Clause) -> bool:
    """As "Ana pays Bo" and "Bo pays Ana", or "to Bo" and "from Bo"."""
    before, after = _roles(old), _roles(new)
    moved = [{before[stem], after[stem]} for stem in before.keys() & after.keys() if before[stem] != after[stem]]
    directions = {"to", "from", "by", "for"} if old.verb == new.verb else {"to", "from"}
    if any(roles <= directions for roles in moved):
        return True
    if old.verb == new.verb and old.passive != new.passive and stems(old.subject) == stems(new.subject):
        return any(slot.preposition == "by" for slot in old.slots + new.slots)
    swapped = (old.verb, old.passive) == (new.verb, new.passive) and any(moved.count(roles) > 1 for roles in moved)
    # "Bo is Ana's manager" can be turned round whole, unlike "admins are users".
    mirrored = any(stems(slot.words) == stems(old.subject) for slot in new.slots) and _is_singular_copula(old)
    return swapped and not mirrored


def _is_singular_copula(clause: Clause) -> bool:
    return clause.verb == "be" and not any(word.text in ("a", "an", "are", "were") for word in clause.words)


def _roles(clause: Clause) -> dict[str, str]:
    roles = {word.stem: slot.preposition for slot in clause.slots for word in slot.words}
    return roles | {word.stem: "subject" for word in clause.subject}


def _renames_the_subject(pair: Difference) -> bool:
    """As "the timeout" and "the read timeout", or "the upload" and "the download"."""
    old, new = pair.clauses
    differing = stems(old.subject + new.subject) & (pair.gone | pair.come) - SPEAKER
    return old.verb == new.verb and bool(differing) and (old.head == new.head or old.slots == new.slots)


def against_replacing(pair: Difference) -> str | None:
    """Why the old statement may still hold, in whole or in part."""
    old = pair.clauses[0]
    reasons = {
        "the old statement says more": _says_more(pair),
        "one of them is not plainly asserted": (pair.old.marks | pair.new.marks) & UNVOUCHED,
        "the new statement may only add to it": "addition" in pair.new.marks,
        "the new statement goes on to qualify itself": len(pair.new.sentences) > 1 or _SEQUEL.search(pair.new.text),
        "the new statement may be about another time": _is_of_another_time(pair),
        "they may be about two different things": _has_another_subject(pair),
        "the old statement is an instruction": old.verb and not old.subject and form(pair.old.words[0]) == "base",
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def is_move_to_unknown_name(pair: Difference) -> bool:
    """One also moves to Linux, and the NLI model knows too few names to tell that from a town."""
    if not all(clause.verb in ("live", "move", "base") or clause.head == "home" for clause in pair.clauses):
        return False
    old, new = pair.clauses
    move = new if new.verb == "move" else old
    names = (slot.words for slot in move.slots if slot.preposition == "to" and slot.words[0].kind == "name")
    return any(lexicon.PLACES.isdisjoint([" ".join(word.stem for word in name), name[-1].stem]) for name in names)


def _says_more(pair: Difference) -> bool:
    """Whether it has a second clause, a list, or several phrases that the new statement leaves out."""
    unsaid = sum(bool(stems(slot.words) & pair.gone) for slot in pair.clauses[0].slots)
    told = sum(bool(stems(slot.words) & pair.come) for clause in pair.new.clauses for slot in clause.slots)
    listing = (pair.old.texts & _LISTING) - pair.new.texts
    return len(pair.old.clauses) > 1 or bool(listing) or unsaid > max(1, told)


def _is_of_another_time(pair: Difference) -> bool:
    """Whether the news may be long over, yet to come, or meant for one day."""
    old, new = pair.clauses
    if (new.tense == "future" and not is_announced(new)) or new.modal not in ("", "can", old.modal):
        return True
    recurs = any(word.kind in ("clock", "weekday", "frequency") for word in pair.old.words)
    once = "tomorrow" in pair.come or (recurs and bool({"today", "tonight", "this"} & pair.come))
    return once or (bool(_DISTANT.search(pair.new.text)) and new.tense == "past" and "correction" not in new.marks)


def _has_another_subject(pair: Difference) -> bool:
    """As "she" and "she", or "PR 88" and "PR 89"."""
    old, new = pair.clauses
    if old.head in lexicon.POINTERS - {"there"} or new.head in ("he", "she", "it"):
        return True
    labels = {_shape(word) for word in old.subject if word.stem in pair.gone and word.kind in ("number", "code")}
    return bool(labels & {_shape(word) for word in pair.new.words if word.stem in pair.come})


def _shape(word: Word) -> str:
    return re.sub(r"\d+", "0", word.text)
