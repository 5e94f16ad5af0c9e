"""Checks the paths in a block of context against the repository, before the agent sees them."""

import json
import os
import re

from muniment_client.repository.head import relative_to
from muniment_client.repository.moves import GONE, Moves

_WORD = re.compile(r"[\w./@+\[\]-]+")
_MOST_NOTES = 3


def checked(block: str, root: str, seconds: float, characters: int) -> tuple[str, str]:
    """A stale line says what has changed, and goes to the end of its list. Also gives the lines that no longer fit.

    Those are the last sound memories: a stale line is never hidden.
    """
    moves = Moves(root, seconds)
    lines: list[str] = []
    stale: list[str] = []
    for line in block.split("\n"):
        if not line.startswith("- "):
            lines, stale = [*lines, *stale, line], []
        elif notes := _notes(line, moves):
            stale.append(f"{line} [{'; '.join(notes[:_MOST_NOTES])}]")
        else:
            lines.append(line)
    dropped: list[str] = []
    for line in reversed(lines[lines.index("Memories:") :] if "Memories:" in lines else []):
        if len("\n".join(lines)) > characters and line.endswith(")"):
            lines.remove(line)
            dropped.append(line)
    return "\n".join(lines), "\n".join(dropped)


def _notes(line: str, moves: Moves) -> list[str]:
    words = (word.rstrip("./") for word in _WORD.findall(line.rpartition(" (")[0].replace("\\n", " ")))
    paths = [word for word in dict.fromkeys(words) if "/" in word or "." in word or word.endswith("file")]
    notes = []
    for path in paths:
        relative = relative_to(moves.root, os.path.join(moves.root, path))
        if relative and (fate := moves.fate(relative)) is not None and fate not in paths:
            notes.append(f"{path} is gone" if fate == GONE else f"{path} has moved to {_plain(fate)}")
    return notes


def _plain(path: str) -> str:
    return path if _WORD.fullmatch(path) else json.dumps(path).replace("<", "\\u003c")
