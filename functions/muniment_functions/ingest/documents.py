"""Documents, stored section by section and kept in step with their file."""

import asyncio
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta

from muniment_core.changes import Batch
from muniment_core.errors import Invalid, TooLarge
from muniment_core.index import Filter
from muniment_core.pacing import offloaded, paced
from muniment_core.records import Memory, derived_id
from muniment_core.text.secrets import mask
from muniment_core.vocabulary import Label, Tags
from muniment_functions.domain.history import is_current, supersede
from muniment_functions.domain.scope import PRIVATE, Place, place_for
from muniment_functions.domain.write.drafts import draft, masked, said_at
from muniment_functions.domain.write.embedding import embed
from muniment_functions.language import describe
from muniment_functions.language.documents import statements_under
from muniment_functions.runtime.arguments import MAX_TEXT, Identifier, Text, Time
from muniment_functions.runtime.context import Context
from muniment_functions.runtime.operations import Reply, Request, operation
from muniment_functions.runtime.permissions import Permission

LONGEST_INSTRUCTIONS = 200_000
FRONT_MATTER = "Front matter"
_DATING = ("said_at", "valid_from", "precision")
Heading = Annotated[str, Meta(max_length=1000)]


class DocumentSection(Request, frozen=True):
    text: Annotated[str, Meta(max_length=MAX_TEXT)]
    heading: Heading | None = None


class Document(Request, frozen=True):
    document_id: Annotated[str, Meta(min_length=1, max_length=1000)]
    sections: Annotated[list[DocumentSection], Meta(max_length=10_000)]
    title: Heading = ""
    user_id: Label | None = None
    group_id: Identifier | None = None
    project: Label | None = None
    time: Time | None = None
    tags: Tags = ()
    instructions: bool = False
    globs: Annotated[Tags, Meta(description="the files that its instructions apply to")] = ()
    front_matter: Annotated[Text, Meta(description="what it says about itself")] | None = None
    superseded: Annotated[bool, Meta(description="its front matter says that it no longer holds")] = False


class DocumentStored(Reply):
    memory_ids: list[str]
    added: int
    unchanged: int
    removed: int


@operation(needs=Permission.WRITE, effect="changes")
async def ingest_document(context: Context, request: Document) -> DocumentStored:
    """Store a document's sections verbatim. Sending it again brings the memory into step with it.

    An edited section supersedes the one with its heading, and a missing one is archived, so no sections at all
    withdraw the document. Pinned sections stay. Documents are private unless `group_id` says otherwise.

    With `instructions` it is a file such as AGENTS.md. Each list item or paragraph is then stored under its heading, as
    a rule or a fact. With `globs` they are all rules, which build_context gives only for a matching file.

    `front_matter` is a section of its own. With `superseded` it replaces all the others, which stay as its history.
    """
    if request.superseded and (request.instructions or not request.front_matter):
        raise Invalid("A superseded document needs `front_matter` that says so, and holds no `instructions`.")
    place = place_for(context, request.group_id or PRIVATE, request.user_id, request.project)
    session_id = f"document:{mask(request.document_id)}"
    sections = [section for section in request.sections if section.text.strip()]
    if request.instructions:
        drafts = await _statements(context, place, request, session_id, sections)
    else:
        drafts = [await _drafted(context, place, request, session_id, section) async for section in paced(sections)]
    if request.front_matter:
        about = DocumentSection(request.front_matter, FRONT_MATTER)
        drafts.append(await _drafted(context, place, request, session_id, about))
    ending = drafts[-1] if request.superseded and not context.was_erased(drafts[-1].id) else None
    wanted = {section.id: section for section in drafts if not context.was_erased(section.id)}
    unknown = [section for section in wanted.values() if not context.view.get(section.id)]
    embeddings = {embedding.id: embedding for embedding in await embed(context, unknown)}
    document = Filter(
        spaces=[place.space],
        sessions=[(context.caller.owner, session_id)],
        user_ids=[place.user_id],
        projects=[place.project],
        kinds=["section", "fact", "rule"],
    )

    async def write(batch: Batch) -> DocumentStored:
        held = paced(context.view.where(document).newest_first())
        gone = [old async for old in held if old.id not in wanted and old.space == place.space and not old.pinned]
        added: dict[str, Memory] = {}
        async for section in paced(wanted.values()):
            stored = context.view.get(section.id)
            if stored and request.time and section.kind == "section" and stored.said_at != section.said_at:
                batch.amend(stored, **{name: getattr(section, name) for name in _DATING})
            if not stored:
                batch.put(section, *filter(None, [embeddings.get(section.id)]))
            elif ending and section is not ending:
                continue
            elif request.instructions and not is_current(stored) and not _was_withdrawn(stored):
                continue  # someone has forgotten or changed it since, and the file is merely behind
            elif not is_current(stored) or stored.tags != section.tags:
                batch.amend(stored, archived_at=None, superseded_by=None, valid_to=None, tags=masked(request.tags))
            if not stored or not is_current(stored):
                added[section.id] = section
        async for section in paced(wanted.values() if ending else ()):
            old = context.view.get(section.id) or section
            if ending and section is not ending and not old.pinned and old.superseded_by != ending.id:
                supersede(batch, old, ending)
        by_heading = {section.turn_id: section for section in added.values() if section.kind == "section"}
        async for old in paced(gone):
            if successor := by_heading.get(old.turn_id):
                supersede(batch, old, successor)
            else:
                batch.amend(old, archived_at=context.now, valid_to=context.now if old.kind != "section" else None)
        return DocumentStored(list(wanted), len(added), len(wanted) - len(added), len(gone))

    return await context.transact(write, *place.audience)


def _was_withdrawn(statement: Memory) -> bool:
    """By its file, which ends its validity too. `forget` does not."""
    return bool(statement.archived_at and statement.valid_to and not statement.superseded_by)


async def _statements(
    context: Context, place: Place, request: Document, session_id: str, sections: list[DocumentSection]
) -> list[Memory]:
    if sum(len(section.text) for section in sections) > LONGEST_INSTRUCTIONS:
        raise TooLarge(f"A file of instructions may have {LONGEST_INSTRUCTIONS:,} characters. Split it.")
    may_bind, said = context.caller.may_in(place.space, Permission.MODERATE), said_at(context, request.time)
    place, drafts = replace(place, branch=None), []
    origin = (context.caller.owner, place.space, place.user_id, place.project, session_id, request.globs)
    for section in sections:
        heading = mask(section.heading or "").rpartition(" > ")[2]
        heading = "" if heading == request.title else heading
        body = await offloaded(len(section.text), mask, section.text)
        found = await asyncio.to_thread(statements_under, heading, body, context.models.nli)
        async for text, instructs in paced(found):
            fields: dict[str, Any] = {"id": derived_id("statement", *origin, text), "session_id": session_id}
            if may_bind and (instructs or request.globs):
                fields |= {"kind": "rule", "globs": request.globs, "importance": 0.75}
            drafts.append(draft(context, place, describe(text), said, tags=request.tags, **fields))
    return drafts


async def _drafted(
    context: Context, place: Place, request: Document, session_id: str, section: DocumentSection
) -> Memory:
    heading = mask(section.heading or "")
    path = " > ".join(dict.fromkeys(filter(None, (mask(request.title), heading))))
    text = f"{path}\n\n{await offloaded(len(section.text), mask, section.text)}".strip()
    key = _section_id(context, place, session_id, text)
    fields = {"kind": "section", "tier": "episodic", "session_id": session_id, "turn_id": heading or None}
    atom = await offloaded(len(text), describe, text)
    return draft(context, place, atom, said_at(context, request.time), None, id=key, tags=request.tags, **fields)


def _section_id(context: Context, place: Place, session_id: str, text: str) -> str:
    """A section that stands, or was erased, under another name of the project keeps its id."""
    aliases = context.view.aliases
    names = [place.project, *(aliases.names if place.project == aliases.project else ())]
    keys = [
        derived_id("section", context.caller.owner, place.space, place.user_id, name, session_id, text)
        for name in names
    ]
    known = (key for key in keys if context.was_erased(key) or any(map(is_current, context.view.each([key]))))
    return next(known, keys[0])
