"""What earlier hooks have learnt from git about one checkout. It can always be thrown away."""

from __future__ import annotations

import json
import os

from muniment_client.files import StrPath, checksum, text_of, write_whole
from muniment_client.profile import state_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def noted(root: StrPath, kind: str) -> dict[str, Any]:
    try:
        note: dict[str, Any] = json.loads(text_of(_path(root, kind)))
    except (OSError, ValueError):
        return {}
    return note if note.pop("root", None) == str(root) else {}


def note(root: StrPath, kind: str, **fields: Any) -> None:
    write_whole(_path(root, kind), json.dumps({"root": str(root), **fields}).encode())


def _path(root: StrPath, kind: str) -> str:
    return os.path.join(state_dir("repositories"), f"{checksum(root)}.{kind}")
