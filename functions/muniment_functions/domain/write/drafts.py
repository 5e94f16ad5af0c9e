"""A text becomes a memory record."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from muniment_core.identity import group_of
from muniment_core.pacing import offloaded
from muniment_core.records import Memory, new_id
from muniment_core.text.analysis import passage_starts
from muniment_core.text.date_phrases import event_period
from muniment_core.text.dates import Period, parse_time
from muniment_core.text.secrets import mask
from muniment_functions.domain.charter import is_charter_rule
from muniment_functions.domain.scope import Place
from muniment_functions.domain.subjects import is_about_the_person, may_be_personal, speaker_mark
from muniment_functions.language import Atom, describe
from muniment_functions.language.lasting import Statement, classify
from muniment_functions.language.rules import gives_an_order, rule_in
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.permissions import Permission

_FREE_TEXT = ("tags", "metadata")


def said_at(context: Context, time: str | None) -> datetime:
    """Never later than now, as a local time without its zone can be: it would outrank every correction until then."""
    said = parse_time(time) if time else context.now
    return min(said, context.now.astimezone(said.tzinfo))


async def described(text: str) -> Atom:
    """A caller's text of any length as one atom, masked."""
    return await offloaded(len(text), lambda: describe(mask(text)))


def draft(
    context: Context, place: Place, atom: Atom, said: datetime, when: Period | None = None, **fields: Any
) -> Memory:
    """A fact, unless `fields` say otherwise. The atom's text must have been masked.

    Its event time is `when`, or else a date in the text, or else when it was said. One date in a long text does not
    date the whole of it.
    """
    passage_cuts = passage_starts(atom.content)
    when = when or (None if passage_cuts else event_period(atom.content, said))
    defaults: dict[str, Any] = {
        "id": new_id(),
        "kind": "fact",
        "tier": "semantic",
        "owner": context.caller.owner,
        "project": place.project,
        "branch": place.branch if fields.get("project", place.project) and fields.get("kind") != "section" else None,
        "user_id": place.user_id,
        "memory_type": atom.memory_type,
        "importance": atom.importance,
        "certainty": atom.certainty,
    }
    if fields.get("kind") == "rule" and not fields.get("speaker"):
        defaults |= {"rule": rule_in(atom.content), "importance": max(atom.importance, 0.8)}
    given = {name: masked(value) if name in _FREE_TEXT else value for name, value in fields.items()}
    return Memory(
        space=place.space,
        shared_with=place.shared_with,
        author=context.caller.principal,
        content=atom.content,
        cuts=passage_cuts,
        entities=atom.entities,
        said_at=said,
        valid_from=when.start if when else said,
        precision=when.precision if when else "instant",
        recorded_at=context.now,
        **defaults | {name: value for name, value in given.items() if value is not None or name == "project"},
    )


def draft_fact(
    context: Context, place: Place, atom: Atom, said: datetime, when: Period | None = None, **fields: Any
) -> Memory:
    """A draft that is a rule if it reads as one and its writer may adopt one, and in no project if it is personal."""
    derived: dict[str, Any] = {}
    if fields.get("tier", "semantic") == "semantic" and not passage_starts(atom.content):
        text = atom.content
        if reads_as_rule(atom) and context.caller.may_in(place.space, Permission.MODERATE):
            derived["kind"] = "rule"
        elif group_of(place.space) and context.view.aliases.is_plain_folder(place.project):
            derived["project"] = None  # no teammate has this folder
        elif place.project and place.project == context.project and may_be_personal(text):
            statement = classify(text, context.models.nli)
            if is_about_the_person(statement) and statement.probability > 0.5:
                derived["project"] = None
    return draft(context, place, atom, said, when, **derived | fields)


def reads_as_rule(atom: Atom) -> bool:
    text, rule = atom.content, rule_in(atom.content)
    return atom.is_rule or is_charter_rule(text) or bool(rule.forbids and rule.remedy and gives_an_order(text))


def masked(value: Any, name: str = "") -> Any:
    """Nested values without their secrets. A field's name can be all that marks its value as one."""
    if isinstance(value, dict):
        return {mask(key): masked(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(masked(item, name) for item in value)
    if not isinstance(value, str):
        return value
    label = f"{mask(name[-64:])}: " if name else ""
    return mask(label + mask(value)).removeprefix(label)


def inferred(context: Context, place: Place, turn: Memory, statement: Statement) -> Memory:
    """An instruction is a rule only for the user who gave it: someone else's, or one in a group's space, is a fact."""
    atom, place = describe(statement.text), replace(place, branch=turn.branch)
    fields: dict[str, Any] = {name: getattr(turn, name) for name in ("session_id", "turn_id", "speaker", "tags")}
    if mark := speaker_mark(turn.speaker, place.user_id):
        atom = replace(atom, content=mark + atom.content, entities=(turn.speaker or "", *atom.entities))
    elif is_about_the_person(statement):
        fields["project"] = None
    elif statement.label == "instruction" and not group_of(place.space):
        fields |= {"kind": "rule", "importance": round(0.7 + 0.1 * statement.probability**8, 2)}
    return draft(context, place, atom, turn.said_at, sources=(turn.id,), **fields)
