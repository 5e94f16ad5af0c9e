"""Paginates a tool's reply that is longer than harnesses accept. The caller asks for each page with `part`."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable, Iterator
from itertools import islice
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from muniment.web.coercion import coerced
from muniment_core.errors import Invalid
from muniment_functions.runtime.arguments import parse
from muniment_functions.runtime.operations import Operation

MAX_CHARACTERS = 40_000
PAGE_CHARACTERS = MAX_CHARACTERS - 2000  # the rest is for the note, and for the fields that a part leaves empty
Fields = dict[str, Any]

_DEEPEST_ROOM = 2000  # with less than this left, a nested value goes on as JSON text


class _PartArgument(msgspec.Struct):
    part: Annotated[int, Meta(ge=1, le=100_000)] | None = None


def is_paginated(operation: Operation) -> bool:
    """Each part is a call of its own, so calling again must change nothing."""
    return operation.effect == "reads" or operation.name == "session_keys"


async def paginated(operation: Operation, arguments: Fields, call: Callable[[Fields], Awaitable[object]]) -> Fields:
    """The reply to the arguments, or the part of it that they ask for."""
    number = 1
    if is_paginated(operation) and "part" in arguments:
        arguments = dict(arguments)
        number = parse(_PartArgument, coerced(_PartArgument, {"part": arguments.pop("part")})).part or 1
    reply = _as_json(await call(arguments))
    size = json_size(reply)
    if size > PAGE_CHARACTERS and {"cursor", "limit"} <= {*operation.request.__struct_fields__}:
        # A shorter page has a cursor that skips nothing.
        first = await asyncio.to_thread(_part, operation, reply, 1)
        rows = max((len(value) for value in first.values() if isinstance(value, list)), default=0)
        reply = _as_json(await call(arguments | {"limit": max(rows - 1, 1)}))
        size = json_size(reply)
    if number == 1 and size <= PAGE_CHARACTERS:
        return reply
    return await asyncio.to_thread(_part, operation, reply, number)


def truncated_error(body: Fields) -> Fields:
    """An error may quote every value that was wrong."""
    first: Fields = next(chunks(body, PAGE_CHARACTERS))
    return first


def _as_json(reply: object) -> Fields:
    return msgspec.json.decode(msgspec.json.encode(reply), type=Fields)


def _part(operation: Operation, reply: Fields, number: int) -> Fields:
    found = list(islice(chunks(reply, PAGE_CHARACTERS), number - 1, number + 1))
    if not found:
        raise Invalid(f"The reply has no part {number}. The last part is the one without `truncated`.")
    part = {name: found[0][name] if name in found[0] else type(value)() for name, value in reply.items()}
    if isinstance(reply.get("omitted"), int):
        for name, rows in reply.items():
            if _are_rows(rows):
                part["omitted"] += max(len(rows) - len(part[name]), 0)
    if len(found) > 1:
        part["truncated"] = _note(operation, number)
    return part


def _are_rows(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _note(operation: Operation, number: int) -> str:
    if is_paginated(operation):
        return f"There is more. Repeat this call with `part: {number + 1}`."
    return (
        "The call succeeded, so do not repeat it. Its reply is cut short. "
        "Read the rest with list_memories, list_conflicts or think_status."
    )


def json_size(value: Any) -> int:
    """At its longest: with spaces and with escapes for all but ASCII. Other scripts cost more tokens too."""
    return len(json.dumps(value))


def chunks(value: Any, room: int) -> Iterator[Any]:
    """Splits a JSON value into chunks of its shape. Texts and lists run on, a list cut between items if it can be."""
    if json_size(value) <= room:
        yield value
    elif isinstance(value, str):
        yield from _text_chunks(value, room)
    elif room < _DEEPEST_ROOM or (isinstance(value, dict) and max(map(json_size, value)) > room // 4):
        yield from _text_chunks(json.dumps(value, ensure_ascii=False), room)
    elif isinstance(value, list):
        yield from _pack((chunk for item in value for chunk in chunks(item, room - 2)), room)
    else:
        yield from _object_chunks(value, room)


def _text_chunks(text: str, room: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        chunk = text[start : start + room]
        while json_size(chunk) > room:
            chunk = chunk[: len(chunk) * room // json_size(chunk)]
        yield chunk
        start += len(chunk)


def _object_chunks(fields: dict[str, Any], room: int) -> Iterator[dict[str, Any]]:
    """Its smallest fields, such as its id, are in every chunk. The others follow each other."""
    sizes = {name: json_size({name: value}) for name, value in fields.items()}
    repeated, left = {}, room
    for name in sorted(sizes, key=sizes.__getitem__):
        if left - sizes[name] < room * 3 // 4:
            break
        repeated[name] = fields[name]
        left -= sizes[name]
    members = (
        {name: chunk}
        for name, value in fields.items()
        if name not in repeated
        for chunk in chunks(value, left - json_size({name: ""}) - 2)
    )
    chunk, used = dict(repeated), 0
    for member in members:
        length = json_size(member)
        if used and (used + length > left or member.keys() <= chunk.keys()):
            yield chunk
            chunk, used = dict(repeated), 0
        chunk |= member
        used += length
    yield chunk


def _pack(items: Iterable[Any], room: int) -> Iterator[list[Any]]:
    packed: list[Any] = []
    used = 0
    for item in items:
        length = json_size(item) + 2
        if packed and used + length > room:
            yield packed
            packed, used = [], 0
        packed.append(item)
        used += length
    yield packed
