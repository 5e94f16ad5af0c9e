"""Makes edits, and remembers them and what each file held before, so that they can be taken back."""

import contextlib
import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

from muniment_client import ClientError
from muniment_client.edits.kinds import KINDS, Edit, Taken
from muniment_client.files import write_whole
from muniment_client.profile import state_dir, state_path

Plan = dict[Path, list[Edit]]


class Entry(TypedDict):
    edits: list[tuple[str, list[Any]]]
    original: str | None  # the backup from before our first edit; None if there was no file
    folders: list[str]  # made for it, deepest first


def outdated(plan: Plan, *, replace: bool = False) -> list[Path]:
    """The files that the plan would change. Raises if one cannot be edited, so that none is touched."""
    return [path for path, edits in plan.items() if _added(path, text := _read(path), edits, replace) != text]


def apply(plan: Plan, *, replace: bool = False) -> list[Path]:
    changed = outdated(plan, replace=replace)
    journal = _load()
    for path, edits in plan.items():
        text = _read(path)  # again, as a harness that is running writes to its own files
        backup = _back_up(path, text) if path.exists() and (path in changed or str(path) not in journal) else None
        missing = [str(folder) for folder in path.parents if not folder.exists()]
        entry = journal.setdefault(str(path), Entry(edits=[], original=backup, folders=missing))
        entry["edits"] = [(type(edit).__name__, list(edit)) for edit in edits]
        _save(journal)
        if path in changed:
            _write(path, _added(path, text, edits, replace))
    return changed


def recorded() -> Plan:
    return {Path(path): [KINDS[kind](*fields) for kind, fields in entry["edits"]] for path, entry in _load().items()}


def undo() -> list[Path]:
    """A file that nobody else has changed gets its old bytes back. Any other loses only our entries."""
    journal = _load()
    restored = {path: _restored(path, edits, _original(journal[str(path)])) for path, edits in recorded().items()}
    for path, text in reversed(restored.items()):
        entry = journal.pop(str(path))
        if text is None:
            path.unlink(missing_ok=True)
        else:
            _write(path, text)
        for folder in entry["folders"]:
            with contextlib.suppress(OSError):  # in use by now
                Path(folder).rmdir()
        if text is None or text == _original(entry):
            shutil.rmtree(_backups(path), ignore_errors=True)
        _save(journal)
    return list(restored)


def _restored(path: Path, edits: list[Edit], original: str | None) -> str | None:
    if not path.exists():
        return None
    text, before = _removed(path, _read(path), edits), original or ""
    untouched = text == _removed(path, _added(path, before, edits, replace=True), edits)
    return original if untouched and _removed(path, before, edits) == before else text or None


def _original(entry: Entry) -> str | None:
    backup = entry["original"]
    return Path(backup).read_bytes().decode() if backup and Path(backup).exists() else None


def _added(path: Path, text: str, edits: list[Edit], replace: bool) -> str:
    with _editing(path):
        for edit in edits:
            text = edit.added(text, replace)
    return text


def _removed(path: Path, text: str, edits: list[Edit]) -> str:
    with _editing(path):
        for edit in edits:
            text = edit.removed(text)
    return text


@contextlib.contextmanager
def _editing(path: Path) -> Iterator[None]:
    try:
        yield
    except Taken as error:
        raise ClientError(f"Cannot edit {path}: {error}. Remove that, or connect with --replace.") from None
    except (ValueError, RecursionError) as error:
        raise ClientError(f"Cannot edit {path}: {error}. Correct the file, then try again.") from None


def _read(path: Path) -> str:
    if path.is_symlink():
        raise ClientError(
            f"Cannot edit {path}: it is a symbolic link. Put a plain file there, "
            "or leave it out by choosing with --harness or --no-agents-md."
        )
    with _editing(path):
        return path.read_bytes().decode() if path.exists() else ""


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    new_mode = 0o644 if path.suffix == ".md" else 0o600  # a harness later keeps its own secrets in its settings
    write_whole(path, text.encode(), path.stat().st_mode & 0o777 if path.exists() else new_mode)


def _backups(path: Path) -> Path:
    return Path(state_path("backups", hashlib.sha256(bytes(path)).hexdigest()[:12]))


def _back_up(path: Path, text: str) -> str:
    state_dir()
    folder = _backups(path)
    folder.mkdir(parents=True, exist_ok=True)
    backup = folder / f"{len(list(folder.iterdir())) + 1}-{path.name}"
    write_whole(backup, text.encode())
    return str(backup)


def _load() -> dict[str, Entry]:
    path = Path(state_path("edits.json"))
    journal: dict[str, Entry] = json.loads(path.read_bytes()) if path.exists() else {}
    return journal


def _save(journal: dict[str, Entry]) -> None:
    if journal:
        write_whole(Path(state_dir(), "edits.json"), json.dumps(journal).encode())
    else:
        Path(state_path("edits.json")).unlink(missing_ok=True)
