"""Text analysis for the index: stemmed terms for BM25, a normal form for exact duplicates, passages, and who speaks.

A long text is chunked into passages, each short enough for the embedder to read whole.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from py_rust_stemmers import SnowballStemmer

from muniment_core.pacing import LONG_TEXT

# Terms

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren't as at be because been before being both but by can can't
    could couldn't did didn't do does doesn't doing don't during each for from had hadn't has hasn't have haven't
    having he her here hers herself him himself his how i if in into is isn't it its itself just me might more most my
    myself of on or other our ours ourselves own shall she should shouldn't so some such than that the their theirs
    them themselves then there these they this those through to too until us very was wasn't we were weren't what when
    where which while who whom whose why will with won't would wouldn't you your yours yourself
    """.split()  # noqa: SIM905
)

# Irregular forms, which a stemmer cannot bring to their base. Forms that are also common nouns are left out.
_IRREGULAR = """
    become became; begin began begun; break broke broken; bring brought; build built; buy bought; catch caught;
    choose chose chosen; come came; deal dealt; draw drew drawn; drink drank drunk; drive drove driven; eat ate eaten;
    fall fell fallen; feed fed; feel felt; fight fought; find found; fly flew flown; forget forgot forgotten;
    freeze froze frozen; get got gotten; give gave given; go went gone goes; grow grew grown; hang hung; hear heard;
    hide hid hidden; hold held; keep kept; know knew known; lead led; learn learnt; lend lent; lose lost; make made;
    mean meant; meet met; pay paid; ride rode ridden; ring rang; run ran; say said; see saw seen; seek sought;
    sell sold; send sent; shake shook; show shown; sing sang sung; sit sat; sleep slept; speak spoke spoken;
    spend spent; stand stood; steal stole stolen; swim swam; take took taken; teach taught; tell told; think thought;
    throw threw thrown; understand understood; wake woke; wear wore worn; win won; write wrote written;
    child children; foot feet; man men; mouse mice; person people; tooth teeth; wife wives; woman women
"""
BASE_FORMS = {form: base for base, *forms in map(str.split, _IRREGULAR.split(";")) for form in forms}


_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])"  # Indic vowel signs are letters here, though not to `re`
_LETTERS = rf"(?:[a-zA-Z0-9]++|(?![\0-\x7f]){_LETTER})++"  # ASCII goes first, as its test is the quickest
_TOKEN = re.compile(rf"{_LETTERS}(?:(?:[-./\\@#']|_+|::?){_LETTERS})*|[{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN = {"’": "'", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "æ": "ae", "œ": "oe", "ı": "i"}
_HAS_A_PLAIN_FORM = re.compile(f"[{''.join(_PLAIN)}]")  # `str.translate` would look up every character
_CLITIC = re.compile(r"(?i)(?:n't|'(?:s|m|d|re|ve|ll))$")
_SEGMENT = re.compile(r"[/\\]")
_JOINT = re.compile(r"[-./\\@#'_:]+")
_HUMP = re.compile(
    r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z]{2})(?=[0-9])|(?<=[0-9])(?=[a-z]{2})"
)
QUOTED = r"""`[^`\n]+`|"[^"\n]+"|“[^“”\n]+”|(?<!\w)'[^'\s]+'(?!\w)"""
# The group is a plain word that may open with a capital. What is quoted, and a unit's symbol, are passed over.
_CAPITALISED = re.compile(
    rf"{QUOTED}|(?<=\d )\w\w?\b|(?<!\S)(?![a-z])([AI]|[^\W\d_]{{2,}}(?:-[^\W\d_]+)*)(?=[,;:.!?)]*(?!\S))"
)
_LONGEST_TOKEN = 200
_stem = SnowballStemmer("english").stem_word


def fold(text: str) -> str:
    """Without accents and width variants. Case stays, as it shows where the parts of a camelCase name begin."""
    if text.isascii():
        return text
    unaccented = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return _HAS_A_PLAIN_FORM.sub(lambda found: _PLAIN[found[0]], unaccented)


def terms(text: str) -> list[str]:
    """Stems, without stop words. Codes, paths and compound names count both whole and by part."""
    found: list[str] = []
    for token in _TOKEN.findall(fold(text)):
        found += _characters_and_pairs(token) if _IS_UNSPACED(token) else _token_terms(token[:_LONGEST_TOKEN])
    return found


def wording(text: str) -> str:
    """What two texts share when they differ only in spacing, a closing full stop, or a plain word's capital.

    The capital stays in a quotation, a path, a name from code, and a unit's symbol such as "Mb".
    """
    if len(text) <= PASSAGE_CHARACTERS:
        return _short_wording(text)
    return _long_wording(text) if len(text) > LONG_TEXT else _wording(text)


@lru_cache(maxsize=1024)
def _short_wording(text: str) -> str:
    """An import asks for each statement's five times."""
    return _wording(text)


@lru_cache(maxsize=4)
def _long_wording(text: str) -> str:
    """A write asks for it several times, so it can first do so on a thread."""
    return _wording(text)


def _wording(text: str) -> str:
    spaced = " ".join(unicodedata.normalize("NFC", text).strip().removesuffix(".").split())
    return _CAPITALISED.sub(lambda word: word[0].lower() if word[1] and word[1].istitle() else word[0], spaced)


def _characters_and_pairs(run: str) -> list[str]:
    return [*run, *(run[start : start + 2] for start in range(len(run) - 1))]


@lru_cache(maxsize=1 << 16)
def _token_terms(token: str) -> tuple[str, ...]:
    if token.casefold() in STOP_WORDS:
        return ()
    token = _CLITIC.sub("", token)
    return tuple(dict.fromkeys(_forms(token)))


def _forms(token: str) -> Iterator[str]:
    words = [word for word in _JOINT.split(token) if word]
    if len(words) > 1:
        yield token.casefold()
        yield from (segment.casefold() for segment in _SEGMENT.split(token) if _JOINT.search(segment))
    for word in words:
        for part in (word, *_HUMP.split(word)):
            if (plain := part.casefold()) not in STOP_WORDS:
                yield _stem(BASE_FORMS.get(plain, plain))


# Passages

PASSAGE_CHARACTERS = 800
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"[.!?]\s|[。！？]|\n", r"\s", r"[,;:/，、]")]


def passage_starts(text: str) -> tuple[int, ...]:
    """Where the second and later passages start: at a paragraph if possible, else a sentence, else a word."""
    found, start = [], 0
    while (left := len(text) - start) > PASSAGE_CHARACTERS:
        # The last two passages share what is left, so that the text does not end in a scrap.
        longest = min(PASSAGE_CHARACTERS, left * 2 // 3)
        start = _last_break(text, start + longest // 2, start + longest)
        found.append(start)
    return tuple(found)


def _last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest


# Speakers

MACHINE_SPEAKERS = frozenset({"assistant", "ai", "agent", "model", "bot", "system", "tool"})
USER_SPEAKERS = frozenset({"user", "human", "me"})
_FIRST_PERSON = re.compile(r"\b(?:I(?![/.]\w)|i(?=['’]| [a-z])|[Mm]y|[Mm]e|mine|myself)\b|我(?!们)")


def is_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text))
