"""Recognises each file, and sends what it holds."""

import codecs
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import groupby, islice
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from zstandard import ZstdError

from muniment_client import Connection, Refused
from muniment_client.histories.folders import folder_of, is_memory
from muniment_client.histories.sending import batches, send_turns
from muniment_client.histories.turns import Record, Session, Skip, iso_time, label, turns_in
from muniment_client.importing.checkpoints import Checkpoints
from muniment_client.importing.containers import Records, tables_of
from muniment_client.importing.documents import TEXT_SUFFIXES, document_of
from muniment_client.importing.formats import DATABASES, FORMATS, MARKDOWN_CHATS, Database, Format, MarkdownChat
from muniment_client.importing.markdown import with_plain_spaces
from muniment_client.importing.pipelining import Pipeline, Reply
from muniment_client.importing.report import Report
from muniment_client.importing.sources import Source, Unreadable, sources
from muniment_client.importing.workspace import workspace_files
from muniment_client.project import NO_CAPTURE, Project, identify, opts_out, plain_folder

SAMPLE = 200  # how many records may come before one that tells the format
OPENING_BYTES = 1024
OPTED_OUT = f"its project has a {NO_CAPTURE} file"

Stream = Callable[[Records], Generator[Record, None, None]]


@dataclass
class _Progress:
    """Of one file."""

    source: Source
    stamp: str
    sent: int  # how many of its items are stored, with all before them
    in_flight: int = 0  # requests
    is_read: bool = False
    is_refused: bool = False


@dataclass
class Importer:
    connection: Connection
    pipeline: Pipeline
    checkpoints: Checkpoints
    group_id: str = "private"
    user_id: str | None = None
    project: str | None = None
    again: bool = False
    report: Report = field(default_factory=Report)

    def run(self, paths: Iterable[Path]) -> None:
        for source in sources(paths, self.report.skip):
            with self._alone(source.path):
                self._import(source)
        self.pipeline.finish()

    def mirror(self, folder: Path) -> None:
        """Bring a workspace's documents and symbols into step with its files. Those of a deleted file are archived."""
        files = {
            file: self._place(_documents_project(file)) for file in workspace_files(folder.resolve(), self.report.skip)
        }
        known = self.checkpoints.mirrored(folder.resolve())
        for file, project in known.items():
            if file not in files or files[file]["project"] != project:
                place = self._place(None) | {"project": project}
                reply = self.connection.call("ingest_document", document_id=label(file), sections=[], **place)
                self.report.counts["removed"] += reply["removed"]
                self.checkpoints.drop_mirrored(file)
        for file, place in files.items():
            if (file, place["project"]) not in known.items():
                self.checkpoints.add_mirrored(file, place["project"])
            with self._alone(file):
                self._import(Source.of(file), mirrored=True)

    @contextmanager
    def _alone(self, path: Path) -> Iterator[None]:
        """A fault in one file does not stop the others."""
        try:
            yield
        except (Unreadable, OSError, EOFError, zipfile.BadZipFile, zlib.error, ZstdError) as error:
            self.report.skip(path, str(error))
        except Refused as error:
            if not error.blames_the_request:
                raise
            self.report.skip(path, f"the appliance refused it: {str(error).rstrip('.')}")

    def _import(self, source: Source, *, mirrored: bool = False) -> None:
        stamp = source.stamp
        sent, done = (0, False) if self.again else self.checkpoints.of(source, stamp)
        if done:
            self.report.counts["unchanged_files"] += 1
            return
        progress = _Progress(source, stamp, sent)
        if mirrored or (source.path.suffix.lower() in (*TEXT_SUFFIXES, ".pdf") and not _markdown_chat(source)):
            self._send_document(source, mirrored)
        else:
            self._send_records(progress)
        progress.is_read = True
        self._advance(progress, 0)

    def _advance(self, progress: _Progress, count: int) -> None:
        faults = self.report.skipped.get(progress.source.path, {})
        if not progress.is_refused and OPTED_OUT not in faults:  # those may be wanted later
            progress.sent += count
        # A file with faults stays open, so that every run reports them.
        done = progress.is_read and not progress.in_flight and not faults
        self.checkpoints.save(progress.source, progress.stamp, progress.sent, done=done)

    def _send_document(self, source: Source, mirrored: bool) -> None:
        document = document_of(source, partial(self.report.skip, source.path))
        if not (document["sections"] or document.get("front_matter") or mirrored):
            raise Unreadable("it holds no text")
        self._ingest(source, {"document_id": label(source.path), **document}, _documents_project(source.path))
        self.report.formats["document"] += 1

    def _ingest(self, source: Source, document: Record, project: Project | None) -> None:
        reply = self._in(project, self.connection).call("ingest_document", **document, **self._place(project))
        self.report.counts["removed"] += reply["removed"]
        self._count({"added": reply["added"], "duplicates": reply["unchanged"]}, source, 1)

    def _send_records(self, progress: _Progress) -> None:
        source = progress.source
        format, stream = _recognised(source)
        self.report.formats[format.name] += 1
        records = Records(source, lambda reason: self.report.skip(source.path, reason, records.where))
        session = Session(source.session, iso_time(source.modified), records.skip, folder_of(source.path))
        read = turns_in(stream(records), format.read, session)
        items = (item for item in islice(read, progress.sent, None) if _may_keep(session.folder, records.skip))
        holds = format.holds if isinstance(format, Format) else "turns"
        if holds == "documents":
            for document in items:
                self._ingest(source, document, None)
                self._advance(progress, 1)
            return
        holds_turns = holds == "turns"
        for (session_id, project), run in groupby(items, lambda _: (session.id, _about(session.folder).project)):
            for batch in batches(run, lambda item: len(item["text" if holds_turns else "content"])):
                keys = source.path, session_id  # each keeps its order
                self.pipeline.make_room(*keys)
                if progress.is_refused:
                    return
                if holds_turns:
                    request = partial(self._send_turns, project, session_id, batch)
                else:
                    request = partial(self._send_memories, batch)
                settle = partial(self._settle, progress, len(batch), records.position / source.size)
                progress.in_flight += 1
                self.pipeline.send(request, settle, *keys)
        if holds_turns and not (session.count or session.delegated):
            records.skip("no turn was found in the whole file")  # how a new version of a format would show

    def _settle(self, progress: _Progress, count: int, fraction: float, reply: Reply) -> None:
        progress.in_flight -= 1
        progress.is_refused |= reply.exception() is not None
        with self._alone(progress.source.path):
            self._count(reply.result(), progress.source, fraction)
            self._advance(progress, count)

    def _send_turns(
        self, project: Project | None, session_id: str, turns: list[Record], connection: Connection
    ) -> dict[str, Any]:
        return send_turns(self._in(project, connection), session_id, turns, **self._place(project))

    def _send_memories(self, memories: list[Record], connection: Connection) -> dict[str, Any]:
        memories = [{**memory, "user_id": self.user_id or memory["user_id"]} for memory in memories]
        return connection.call("import_memories", memories=memories, group_id=self.group_id, project=self.project)

    def _place(self, project: Project | None) -> dict[str, Any]:
        name = self.project or (project and project.name)
        return {"group_id": self.group_id, "user_id": self.user_id, "project": name}

    def _in(self, project: Project | None, connection: Connection) -> Connection:
        return connection.in_project(*project) if project and not self.project else connection

    def _count(self, reply: dict[str, Any], source: Source, fraction: float) -> None:
        self.report.counts.update(added=reply["added"], duplicates=reply["duplicates"])
        self.report.show_progress(source.path, fraction)


def _may_keep(folder: str | None, skip: Skip) -> bool:
    if opted_out := _about(folder).opted_out:
        skip(OPTED_OUT)
    return not opted_out


def _documents_project(path: Path) -> Project | None:
    """A document outside any repository is recalled everywhere. An agent's notes belong to the folder they are on."""
    if is_memory(path):
        return _about(folder_of(path)).project
    project = _about(str(path.parent)).project
    return None if project and project.is_plain_folder else project


class _Folder(NamedTuple):
    project: Project | None = None
    opted_out: bool = False


@lru_cache(1024)
def _about(folder: str | None) -> _Folder:
    with suppress(OSError, ValueError):  # it may be a folder of the machine where the history was written
        if folder and (path := Path(folder)).is_absolute():
            return _Folder(identify(path), opts_out(path))
    if folder and (foreign := PureWindowsPath(folder.encode(errors="replace").decode())).root:
        return _Folder(plain_folder(foreign))
    return _Folder()


def _markdown_chat(source: Source) -> MarkdownChat | None:
    with source.open() as file:
        start = with_plain_spaces(file.read(OPENING_BYTES).decode("utf-8-sig", "replace"))
    return next((chat for chat in MARKDOWN_CHATS if chat.opening.match(start)), None)


def _recognised(source: Source) -> tuple[Format | Database | MarkdownChat, Stream]:
    if chat := _markdown_chat(source):
        return chat, partial(Records.of_markdown, records=chat.records)
    with source.open() as file:
        start = file.read(16)
    if start == b"SQLite format 3\0":
        tables = tables_of(source)
        if database := next((database for database in DATABASES if database.tables <= tables), None):
            return database, partial(Records.of_query, query=database.query)
        raise Unreadable("it is a database of no known harness")
    suffixes = {suffix.lower() for suffix in source.path.suffixes}
    if ".zip" in suffixes:
        raise Unreadable("it is an archive inside an archive; unpack the outer one first")
    if not suffixes & {".json", ".jsonl", ".ndjson"}:
        raise Unreadable("it is not JSON, JSON Lines, SQLite, zip, Markdown, text or PDF")
    is_array = start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")
    stream = Records.of_json if is_array or source.path.suffix.lower() == ".json" else Records.of_lines
    faults: list[str] = []
    with closing(stream(Records(source, lambda reason: None if faults else faults.append(reason)))) as records:
        for record in islice(records, SAMPLE):
            if format := next((format for format in FORMATS if format.fits(record)), None):
                return format, stream
    raise Unreadable(faults[0] if faults else "it holds no conversation or memories in a known format")
