"""A rule-based temporal tagger: it finds the dates that a text mentions, and resolves them against when it was said.

Each form of phrase is a regular expression with a function that turns a match into a period. Where a phrase leaves the
year or the week open, the tense of its clause decides. `find_periods` and `event_period` are the way in.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property

import re2
from dateutil.relativedelta import relativedelta

from muniment_core.text.dates import (
    CJK_STEPS,
    CJK_WORD,
    COUNT,
    MEASURE,
    MONTH,
    MONTHS,
    NEAR_DAY,
    NEAR_DAYS,
    ORDINAL,
    ORDINALS,
    PARTS,
    SEASON,
    SEASONS,
    STEPS,
    UNIT,
    WEEKDAY,
    WEEKDAYS,
    Period,
    around,
    days,
    length,
    months,
    parse_count,
    pattern,
    spanning,
    third,
    year,
)

# The sentence around a phrase: which way its date lies, and whether something happened then

_SENTENCE_REACH = 160
_SENTENCE_END = pattern(r"[.!?]\s|[\n。！？]")
_CLAUSE_END = pattern(r";|\b(?:and|but|so|because|while|although)\b")
_PAST = pattern(
    r"\b(?:(?<!\bis )(?<!\bare )(?<!\bbe )[a-z]{2,20}(?<!e)ed(?<!hundred)|agreed|(?:was|were|had|did)(?:n['’]t)?|been"
    r"|went|gone|got|came|saw|seen|met|took|taken|made|gave|left|began|begun|became|bought|sold|ran|won|lost|found"
    r"|broke|built|wrote|sent|spent|told|said|flew|drove|ate|fell|felt|held|paid|quit|spoke|chose|brought|caught"
    r"|taught|threw|grew|rose|swam|sang|slept|heard|rode|drew|froze|woke|kept|led|born|done|hit|shut|cut|put|set up)\b"
)
_FUTURE = pattern(
    r"\b(?:(?-i:will)|will (?:i|we|you|he|she|they|it|the)|won['’]t|shall|gonna|due(?! to)|upcoming|(?:re)?scheduled"
    r"|(?<!was )(?<!were )going to|(?:planned|slated|set) for|looking forward|can['’]t wait|let['’]s)\b|['’]ll\b"
)
# These look ahead only where no verb is in the past: "we met the deadline in March".
_MAYBE_FUTURE = pattern(
    r"\b(?:next(?! to)|deadline|until|till|planning|plans? for|remind|must|should"
    r"|(?:plan|hope|want|need|intend|aim)s? to"
    r"|(?:expire|start|begin|end|open|close|launche|renew|arrive|leave|ship)s|(?:i|we|they) (?:start|leave|fly|move))\b"
    r"|(?:\b(?:am|is|are)|['’](?:m|re)) [a-z]{2,20}ing\b"
)
_MOVED = pattern(
    r"\b(?:moved|pushed|postponed|delayed|extended|shifted|slipped|changed|rescheduled)\b"
    r".*\b(?:from|to|until) (?:the )?$"
)
_SINCE = pattern(r"\b(?:since|as of|back in) (?:the )?$")
_VALUE = pattern(
    r"(?:\b(?:is|are|be|falls|remains)(?: now| still| also)?(?: on| in)?|['’]s (?:on|in)"
    r"|\b(?:for|to|until|till|through|by|before|than)|=) (?:the )?$"
    r"|\b(?:deadline|birthday|anniversary|date|expiry|cutoff|eta)(?::| was(?: on| in)?| of) (?:the )?$"
)
_SUBJECT = pattern(r" (?:is|are) (?:my|our|his|her|their|the)\b")


@dataclass
class Sentence:
    """The sentence around the phrase at `text[start:end]`, read no further than a fixed distance."""

    text: str
    start: int
    end: int

    @cached_property
    def before(self) -> str:
        return _SENTENCE_END.split(self.text[max(0, self.start - _SENTENCE_REACH) : self.start])[-1]

    @cached_property
    def after(self) -> str:
        return _SENTENCE_END.split(self.text[self.end : self.end + _SENTENCE_REACH], maxsplit=1)[0]

    @cached_property
    def tense(self) -> int:
        """1 if the phrase's clause looks ahead, -1 if back, else 0. A clause with no sign takes an earlier one's."""
        if _SINCE.search(self.before[-16:]):
            return -1
        if self.is_moved:
            return 1
        *earlier, own = _CLAUSE_END.split(self.before)
        for clause in (f"{own} {_CLAUSE_END.split(self.after, maxsplit=1)[0]}", *reversed(earlier)):
            if _FUTURE.search(clause):
                return 1
            if _PAST.search(clause):
                return -1
            if _MAYBE_FUTURE.search(clause):
                return 1
        return 0

    @property
    def is_moved(self) -> bool:
        """Whether this is the old or the new date of something that was put off."""
        return bool(_MOVED.search(self.before[-60:]))

    @property
    def is_value(self) -> bool:
        """Whether the date is what the sentence states ("the deadline is ..."), not when its news happened."""
        return bool(_VALUE.search(self.before[-40:]) or _SUBJECT.match(self.after))


# The forms of phrase


@dataclass
class Phrase:
    match: re.Match[str]
    sentence: Sentence
    now: datetime

    def __getitem__(self, group: str) -> str:
        return (self.match[group] or "").lower() if group in self.match.re.groupindex else ""

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def step(self) -> int | None:
        return STEPS.get(self["step"].rpartition(" ")[2])

    def preceded(self, cue: re.Pattern[str]) -> bool:
        start = self.match.start()
        return bool(cue.search(self.match.string, max(0, start - 24), start))

    def followed(self, cue: re.Pattern[str]) -> bool:
        return bool(cue.match(self.match.string, self.match.end()))


# A reader returns None for words that are no date, and raises ValueError or OverflowError for an impossible one.
Reader = Callable[[Phrase], Period | None]
FORMS: list[tuple[re.Pattern[str], Reader]] = []

# A phrase that touches one of these is part of a path, an identifier, a version or an amount.
_OPEN = r"(?<![\w/\\#$€£@=.-])"
_CLOSE = r"(?![\w/\\(=%@]|[,:-]\d|(?-i:\.[a-z\d_])|-[a-z])"
_PART = r"(?:(?P<part>early|mid|late|(?:beginning|start|middle|end)(?= of))(?: of| in)?(?: the)?[- ])?"
_STEP = r"(?P<step>(?:this )?(?:past|coming)|last|this|next|previous)"
_YEAR = rf"(?:(?:, ?| of | )(?P<year>(?:1[5-9]|2[01])\d\d(?! {MEASURE})|(?<!, )(?:last|this|next) year))"
_NTH = "(?:st|nd|rd|th)"
_DAYS = rf"(?P<day>\d\d?){_NTH}?(?:(?: ?[-–] ?| to | and | through )(?P<last>\d\d?){_NTH}?)?"
_ON = rf"(?:(?:{_STEP} )?{WEEKDAY},? (?:the )?)?"

_WITHIN = pattern(r"\b(?:in|since|during|until|till|throughout|as of) $")
_NEAR = pattern(r"\b(?:on|in|since|until|till|by|from|to|for|before|after|between|and|due|is|was|of) $")
_SPAN = pattern(r"\b(?:between|from) (?:the )?$")
_BOUND = pattern(r"\b(?:before|after|by|from|around|circa|year|class of) $")
_SEASONAL = pattern(r"\b(?:in|during|over|since|until|for) (?:the )?$")
_THE = pattern(r"\b(?:the|my|our|his|her|their|your|its|a|every|each) $")
_CODE = pattern(r"(?:\b(?:version|release|build|ticket|id|v):? |[=:(,\[] ?[\"'])$")
_NAME = re.compile(r" (?!I\b)[A-Z]|['’]s\b")
_AMOUNT = pattern(rf" {MEASURE}")
_OF = pattern(r" of\b")
_HABIT = pattern(r" (?:morning|afternoon|evening|night)s\b")
_PAUSE = pattern(r"[.,;:!?)\n]|$| (?:i|we|and|but|when|with|at|for|after)\b")
_ALSO_WORDS = {"march", "april", "may", "june", "august"}


def _form(source: str, *, spaced: bool = True) -> Callable[[Reader], Reader]:
    def register(read: Reader) -> Reader:
        FORMS.append((pattern(f"{_OPEN}(?:{source}){_CLOSE}" if spaced else source), read))
        return read

    return register


def _nearest(phrase: Phrase, candidates: list[Period]) -> Period:
    """Choose among the recurrences of a month, a season or a day, which come in order."""
    today = days(phrase.today).start
    if phrase.step == -1:
        return [period for period in candidates if period.end <= today][-1]
    if phrase.step == 1:
        return next(period for period in candidates if period.start > today)
    if phrase.sentence.tense == 1:
        return next(period for period in candidates if period.end > today)
    if phrase.step == 0 and phrase.sentence.tense == 0:
        return min(candidates, key=lambda period: max(period.start - today, today - period.end))
    return [period for period in candidates if period.start <= today][-1]


def _yearly(phrase: Phrase, in_year: Callable[[int], Period]) -> Period:
    if given := phrase["year"]:
        return in_year(int(given) if given.isdigit() else phrase.today.year + STEPS[given.split()[0]])
    if not 10 < phrase.today.year < 9990:
        raise OverflowError("too near the end of the calendar")
    for reach in (2, 8):  # February 29 can be eight years off
        candidates = []
        for number in range(phrase.today.year - reach, phrase.today.year + reach + 1):
            with suppress(ValueError):
                candidates.append(in_year(number))
        if len(candidates) > 2:
            return _nearest(phrase, candidates)
    raise ValueError("no year has this date")


def _part(phrase: Phrase, whole: Period) -> Period:
    return third(whole, PARTS[phrase["part"]]) if phrase["part"] else whole


@_form(r"(?P<year>(?:1[5-9]|2[01])\d\d)([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)(?:T[\d:.]{2,18}(?:Z|[+-][\d:]{2,5})?)?")
def _year_first(phrase: Phrase) -> Period | None:
    return None if phrase.preceded(_CODE) else days(date(int(phrase["year"]), int(phrase["month"]), int(phrase["day"])))


@_form(r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<two>\d\d?)(?P=mark)(?P<year>(?:19|20)\d\d)")
def _year_last(phrase: Phrase) -> Period | None:
    month, day = sorted((int(phrase["one"]), int(phrase["two"])))
    version = phrase["mark"] == "." and (int(phrase["one"]) != day or len(phrase["two"]) == 1)
    ambiguous = month != day and day <= 12
    if ambiguous or version or phrase.preceded(_CODE):
        return None
    return days(date(int(phrase["year"]), month, day))


@_form(rf"{_ON}(?P<month>{MONTH})\.? (?:the )?{_DAYS}(?! {MEASURE}){_YEAR}?")
@_form(rf"{_ON}{_DAYS}(?: of)? (?P<month>{MONTH}){_YEAR}?")
def _day_of_month(phrase: Phrase) -> Period | None:
    verb = phrase.match["month"] in ("may", "march", "mar", "dec")
    leads = phrase.match.start("month") < phrase.match.start("day")
    if verb and not (phrase["year"] or ((leads or phrase.followed(_PAUSE)) and phrase.preceded(_NEAR))):
        return None
    month, first = MONTHS[phrase["month"]], int(phrase["day"])
    last = max(first, int(phrase["last"] or 0))
    return _yearly(phrase, lambda number: spanning(days(date(number, month, first)), days(date(number, month, last))))


@_form(rf"{_PART}(?:{_STEP} )?(?P<month>{MONTH}){_YEAR}?")
def _month(phrase: Phrase) -> Period | None:
    name = phrase["month"]
    if not phrase["year"]:
        cued = phrase["part"] or (phrase["step"] and not phrase.preceded(_THE)) or phrase.preceded(_WITHIN)
        doubtful = name in _ALSO_WORDS or len(name) == 3
        if phrase.followed(_NAME) and (doubtful or not cued):
            return None
        if doubtful and not (cued or (name == "march" and phrase.preceded(_NEAR) and phrase.match[0].istitle())):
            return None
        if phrase.match["month"] in ("may", "march", "mar") and not (phrase.followed(_PAUSE) and phrase.step != 0):
            return None
    return _yearly(phrase, lambda number: _part(phrase, months(date(number, MONTHS[name], 1))))


@_form(rf"(?P<month>{MONTH})(?: and | to | through | until |[-–])(?P<last>{MONTH})(?! \d\d?(?!\d)){_YEAR}?")
def _months(phrase: Phrase) -> Period | None:
    if not phrase.preceded(_SPAN) or (phrase.sentence.is_moved and " and " not in phrase.match[0]):
        return None
    last = MONTHS[phrase["last"]]
    back = (last - MONTHS[phrase["month"]]) % 12
    return _yearly(phrase, lambda number: months(date(number, last, 1) - relativedelta(months=back), back + 1))


@_form(rf"(?P<nth>{ORDINAL}|last|final) (?P<unit>weekend|week|half) (?:of|in) (?P<month>{MONTH}){_YEAR}?")
def _week_of_month(phrase: Phrase) -> Period:
    index = ORDINALS.get(phrase["nth"])

    def in_year(number: int) -> Period:
        first = date(number, MONTHS[phrase["month"]], 1)
        total = (months(first).end.date() - first).days
        if phrase["unit"] == "half":
            return days(first, 15, "week") if index == 0 else days(first.replace(day=16), total - 15, "week")
        start = first + timedelta(days=total - 7 if index is None else 7 * index)
        return days(start + relativedelta(weekday=5), 2) if phrase["unit"] == "weekend" else days(start, 7, "week")

    return _yearly(phrase, in_year)


@_form(rf"{_PART}(?:{_STEP} )?(?P<season>{SEASON}){_YEAR}?")
def _season(phrase: Phrase) -> Period | None:
    if not phrase["year"]:
        named = phrase.match["season"].istitle() and (phrase.followed(_NAME) or phrase.match[0] == "Spring")
        if named or phrase.followed(_OF) or not (phrase["step"] or phrase["part"] or phrase.preceded(_SEASONAL)):
            return None
    offset = relativedelta(months=SEASONS[phrase["season"]])
    return _yearly(phrase, lambda number: _part(phrase, months(date(number, 1, 1) + offset, 3, "season")))


@_form(rf"{_PART}(?:Q(?P<number>[1-4])|(?P<nth>{ORDINAL}) (?P<unit>quarter|half)){_YEAR}?")
@_form(r"(?P<year>20\d\d)[- ]?Q(?P<number>[1-4])")
def _quarter(phrase: Phrase) -> Period | None:
    if not (phrase["year"] or (phrase["number"] and (phrase["part"] or phrase.preceded(_WITHIN)))):
        return None
    index = ORDINALS[phrase["nth"]] if phrase["nth"] else int(phrase["number"]) - 1
    size = 6 if phrase["unit"] == "half" else 3
    return _yearly(phrase, lambda number: _part(phrase, months(date(number, 1 + size * index, 1), size, "season")))


@_form(rf"{_PART}(?P<year>(?:19|20)\d\d)(?:(?: and | to | until |[-–])(?P<last>\d{{3,9}}))?")
def _year(phrase: Phrase) -> Period | None:
    first = int(phrase["year"])
    last = int(phrase["last"] or first)
    if phrase.followed(_AMOUNT) or not first <= last < 2100:
        return None
    # A round number or a power of two is more often an amount, unless "in" or "since" comes first.
    likely = last % 100 and last != 2048 and (phrase.preceded(_SPAN) if phrase["last"] else phrase.preceded(_BOUND))
    if phrase["part"] or phrase.preceded(_WITHIN) or (likely and (phrase["last"] or phrase.followed(_PAUSE))):
        return spanning(_part(phrase, year(first)), year(last)) if phrase["last"] else _part(phrase, year(first))
    return None


@_form(rf"(?:{_STEP} )?(?P<weekday>{WEEKDAY})(?: (?:of )?(?P<week>last|this|next) week)?")
@_form(rf"(?P<week>last|this|next) week,? on (?P<weekday>{WEEKDAY})")
def _weekday(phrase: Phrase) -> Period | None:
    name = phrase["weekday"]
    if name in ("sat", "sun", "wed", "mon") and not (phrase["step"] and phrase.match["weekday"].istitle()):
        return None
    day = phrase.today + timedelta(days=WEEKDAYS[name] - phrase.today.weekday())
    if phrase["week"]:
        return days(day + timedelta(weeks=STEPS[phrase["week"]]))
    if phrase.followed(_OF) or phrase.followed(_HABIT) or not (phrase["step"] or phrase.preceded(_NEAR)):
        return None
    return _nearest(phrase, [days(day + timedelta(weeks=step)) for step in (-1, 0, 1)])


@_form(rf"{_PART}{_STEP} (?:(?P<count>{COUNT}) )?(?P<unit>{UNIT})s?")
def _stepped(phrase: Phrase) -> Period | None:
    unit, step = phrase["unit"], phrase.step or 0
    if phrase.followed(_OF) or (unit in ("day", "night", "decade") and not phrase["count"]):
        return None
    if unit == "weekend" and not phrase["count"]:
        return _nearest(phrase, [around(phrase.today + timedelta(weeks=shift), unit) for shift in (-1, 0, 1)])
    if phrase["count"] or phrase["step"].endswith("past") or (phrase["step"] == "last" and phrase.preceded(_THE)):
        other = phrase.today + length(unit, step * parse_count(phrase["count"] or "a"))
        return days(min(other, phrase.today), abs((other - phrase.today).days) + 1, around(other, unit).precision)
    if step == 1 and phrase.preceded(_THE) and phrase.sentence.tense == -1:  # "the next week" of a story
        return None
    return _part(phrase, around(phrase.today + length(unit, step), unit))


@_form(r"(?:over|during|at|on) the weekend(?! of)")
def _weekend(phrase: Phrase) -> Period | None:
    if not phrase.sentence.tense:  # a habit
        return None
    return _nearest(phrase, [around(phrase.today + timedelta(weeks=shift), "weekend") for shift in (-1, 0)])


@_form(rf"(?P<count>{COUNT}) (?P<unit>{UNIT}|hour|minute)s? (?P<way>ago|back(?! to)|from (?:now|today))")
@_form(rf"in (?:about )?(?P<count>{COUNT}) (?P<unit>{UNIT})s?(?! of| from)")
def _counted(phrase: Phrase) -> Period | None:
    # "Built it in two weeks" is how long it took, and "twice in a month" is how often.
    if not phrase["way"] and phrase.sentence.tense < (1 if phrase["count"] == "a" else 0):
        return None
    unit, count = phrase["unit"], parse_count(phrase["count"])
    if phrase["way"] in ("ago", "back"):
        count = -count
    if unit in ("hour", "minute"):
        return days((phrase.now + timedelta(**{f"{unit}s": count})).date())
    return around(phrase.today + length(unit, count), "day" if phrase["way"] == "from today" else unit)


@_form(rf"(?P<word>{NEAR_DAY})")
@_form(rf"(?P<word>{CJK_WORD})", spaced=False)
def _named(phrase: Phrase) -> Period | None:
    word = phrase["word"]
    if word.startswith(("last", "night")) and phrase.followed(_OF):
        return None
    unit, step = CJK_STEPS.get(word) or ("day", NEAR_DAYS[word])
    return around(phrase.today + length(unit, step), unit)


@_form(r"(?<!\d)(?:(?P<year>(?:19|20)\d\d)年)?(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号號])?", spaced=False)
@_form(r"(?<!\d)(?P<year>(?:19|20)\d\d)年", spaced=False)
def _cjk_date(phrase: Phrase) -> Period:
    unit = "day" if phrase["day"] else "month" if phrase["month"] else "year"
    return _yearly(
        phrase, lambda number: around(date(number, int(phrase["month"] or 1), int(phrase["day"] or 1)), unit)
    )


# Finding the phrases in a text

# Every phrase holds one of these, so the forms are tried only near them.
_HINT = pattern(
    rf"\b(?:(?:{MONTH}|{WEEKDAY}|{SEASON}|{UNIT}s?|ago|from now|yesterday|to(?:day|night|morrow)|morning|afternoon"
    rf"|evening|q[1-4]|(?:hour|minute)s?(?= back| from))\b|(?:1[5-9]|2[01])\d\d(?!\d))|{CJK_WORD}|\d月"
)
# RE2 tells in a tenth of the time that a text has none. It knows no lookahead, so it is given the pattern without.
_POSSIBLE_HINT = re2.compile(re.sub(r"\(\?[=!][^)]*\)", "", _HINT.pattern).encode())
_HINT_REACH = 64
_CODE_SPAN = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_RANGE = pattern(r"\bbetween (?:the )?\| and (?:the )?$|\bfrom (?:the )?\| (?:to|until|till|through|[-–]) (?:the )?$")
_LOOSE_TIME = re2.compile(
    rf"\b(?:(?:{COUNT}|many|some|for|every|each)[- ](?:{UNIT}|hour|minute)s?|ago|recently|lately|the other day"
    r"|a while back|\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|noon|midnight"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)\b".encode()
)


@dataclass
class _Mention:
    phrase: Phrase
    read: Reader
    period: Period


def find_periods(text: str, now: datetime) -> list[Period]:
    """The dates in a text, in order. `now` is when it was said, in the speaker's zone."""
    return [mention.period for mention in _mentions(text, now)]


def event_period(text: str, said: datetime) -> Period | None:
    """When what a text reports happened or became true, or None if that is simply when it was said."""
    for mention in _mentions(text, said):
        phrase, sentence = mention.phrase, mention.phrase.sentence
        if mention.period.start.date() > said.date() or sentence.tense == 1 or sentence.is_value:
            continue
        # "The shop shuts in June" does not say which June; "outage on 2024-03-01" and "yesterday" need no verb.
        if sentence.tense == -1 or phrase["year"] or phrase["word"] or phrase["way"] or phrase.step == -1:
            return mention.period
    return None


def mentions_loose_time(text: str) -> bool:
    """Whether a text speaks of time in a way that gives no period: a time of day, a duration, "recently"."""
    return bool(_LOOSE_TIME.search(_for_re2(text)))


def _for_re2(text: str) -> bytes:
    """In lower case, which for bytes is that of ASCII alone."""
    return text.encode(errors="replace").lower()


def _mentions(text: str, now: datetime) -> Iterator[_Mention]:
    held = None
    for mention in _single_dates(text, now):
        if held and (both := _range(held, mention)):
            held.period = both
            continue
        if held:
            yield held
        held = mention
    if held:
        yield held


def _range(first: _Mention, last: _Mention) -> Period | None:
    """The period from one mention to the next, if the words join them. A missing year is the other's."""
    sentence, gap_end = first.phrase.sentence, last.phrase.match.start()
    if gap_end - sentence.end > 16 or sentence.is_moved:
        return None
    if not _RANGE.search(f"{sentence.before[-16:]}|{sentence.text[sentence.end : gap_end]}"):
        return None
    try:
        if _lacks_year(last) and not _lacks_year(first):
            return spanning(first.period, _seen_from(last, first.period.start, tense=1))
        if _lacks_year(first) or first.phrase["weekday"]:
            return spanning(_seen_from(first, last.period.start, tense=-1), last.period)
        return spanning(first.period, last.period)
    except (ValueError, OverflowError):
        return None


def _lacks_year(mention: _Mention) -> bool:
    return bool(mention.phrase["month"]) and not mention.phrase["year"]


def _seen_from(mention: _Mention, moment: datetime, tense: int) -> Period:
    sentence = replace(mention.phrase.sentence)
    sentence.tense = tense
    return mention.read(Phrase(mention.phrase.match, sentence, moment)) or mention.period


def _single_dates(text: str, now: datetime) -> Iterator[_Mention]:
    """Where phrases overlap, the one that starts first wins, and then the longest."""
    code: list[int] | None = None
    taken = 0
    for start, end in _stretches(text):
        if code is None:
            code = [edge for match in _CODE_SPAN.finditer(text) for edge in match.span()]
        found = [(match, read) for form, read in FORMS for match in form.finditer(text, start, end)]
        for match, read in sorted(found, key=lambda pair: (pair[0].start(), -pair[0].end())):
            if match.start() < taken or bisect_right(code, match.start()) % 2:
                continue
            phrase = Phrase(match, Sentence(text, *match.span()), now)
            try:
                period = read(phrase)
            except (ValueError, OverflowError):
                taken = match.end()  # "February 30" is not a mention of February either
                continue
            if period:
                taken = match.end()
                yield _Mention(phrase, read, period)


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    if not _POSSIBLE_HINT.search(_for_re2(text)):
        return
    start = end = 0
    for hint in _HINT.finditer(text):
        if hint.start() - _HINT_REACH > end:
            if end:
                yield start, end
            start = hint.start() - _HINT_REACH
        end = hint.end() + _HINT_REACH
    if end:
        yield start, end
