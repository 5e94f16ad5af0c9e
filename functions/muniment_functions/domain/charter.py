"""The charter: what may be overturned without asking. People edit its file, and each space adopts rules of its own."""

import re
import tomllib
from functools import lru_cache
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta

from muniment_core.errors import Invalid
from muniment_core.identity import group_of
from muniment_core.index import Filter, View
from muniment_core.locations import CHARTER_FILE
from muniment_core.records import Memory
from muniment_core.records.maintenance import StoredCharter
from muniment_core.vocabulary import MemoryType
from muniment_functions.domain.subjects import statement
from muniment_functions.language import describe
from muniment_functions.runtime.context import Context

Topic = Literal["safety", "rule", MemoryType]
TOPICS: tuple[Topic, ...] = get_args(Topic)
_ADOPTED = re.compile(rf"Charter rule \[({'|'.join(TOPICS)})-(replace|coexist)\]:")
_Days = Annotated[float, Meta(ge=0, le=100_000)]

DEFAULT_TEXT = """\
# The charter. An edit binds from the next write on.
# Whatever it says, pinned memories and raw sources never change, and only an admin erases.

# A reversal of one of these keeps both statements and asks which holds.
# Choose from: safety, rule, fact, preference, skill, goal, opinion, experience, achievement, action.
ask_about = ["safety", "rule", "preference", "goal", "opinion"]

# A statement that is less certain than this (0 to 1) replaces nothing without asking.
least_certainty = 0.5

# Once this many conflicts in a space have been settled the same way, a rule is proposed that would settle the next.
precedents = 3

# In days. 0 turns a step off.
note_days = 4     # a working note is kept if it was used, and is archived if not
distil_days = 7   # a kept note that was used is distilled into facts
decay_days = 0    # a kept note that was never used is archived
turn_days = 0     # a turn of a conversation that was never used or cited is archived
"""


class Charter(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    ask_about: tuple[Topic, ...]
    least_certainty: Annotated[float, Meta(ge=0, le=1)]
    precedents: Annotated[int, Meta(ge=1)]
    note_days: _Days
    distil_days: _Days
    decay_days: _Days
    turn_days: _Days


@lru_cache(maxsize=4)
def parse_charter(text: str) -> Charter:
    """What the text leaves out keeps its default."""
    try:
        return msgspec.convert(tomllib.loads(DEFAULT_TEXT) | tomllib.loads(text), Charter)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise Invalid(f"The charter is not valid: {error}. Correct {CHARTER_FILE}, or call set_charter.") from None


def text_of(stored: StoredCharter | None) -> str:
    return stored.text if stored else DEFAULT_TEXT


def charter_in_force(context: Context) -> tuple[Charter, str | None]:
    """The charter, and what is wrong with it or its file. While it is not valid, every reversal is asked about."""
    stored, fault = context.charter
    try:
        return parse_charter(text_of(stored)), fault
    except Invalid as error:
        cautious = msgspec.structs.replace(parse_charter(""), ask_about=TOPICS)
        return cautious, f"{error} Until then every reversal is asked about."


def guarded_topic(charter: Charter, *memories: Memory) -> Topic | None:
    """The weightiest topic that the memories touch and the charter asks about."""
    touched: set[str] = set()
    for memory in memories:
        atom = describe(statement(memory))
        marks = {memory.memory_type: True, "safety": atom.is_safety, "rule": atom.is_rule or memory.kind == "rule"}
        touched.update(name for name, holds in marks.items() if holds)
    return next((topic for topic in TOPICS if topic in touched and topic in charter.ask_about), None)


def proposal(topic: str, ruling: str) -> str:
    effect = "replaces the old one" if ruling == "replace" else "is kept beside the old one"
    return f"Charter rule [{topic}-{ruling}]: a {topic} statement that reverses another {effect}, without asking."


def is_charter_rule(text: str) -> bool:
    return bool(_ADOPTED.match(text))


def rulings(view: View, memory: Memory) -> dict[str, str]:
    """What the rules adopted where a memory lives say about each topic. The newest rule wins."""
    user_ids = None if group_of(memory.space) else [memory.user_id, memory.owner]
    adopted = Filter(spaces=[memory.space], projects=[memory.project, None], user_ids=user_ids, kinds=["rule"])
    found: dict[str, str] = {}
    for rule in view.where(adopted).newest_first():
        if rule.space == memory.space and (shape := _ADOPTED.match(rule.content)):
            found.setdefault(shape[1], shape[2])
    return found
