"""Reading and writing files by name, as a hook has no time to import `pathlib`."""

import os
import zlib
from contextlib import suppress

StrPath = str | os.PathLike[str]


def in_home(*names: str) -> str:
    return os.path.join(os.path.expanduser("~"), *names)


def checksum(path: StrPath) -> str:
    """Of the name, not the content."""
    return f"{zlib.crc32(os.fsencode(path)):08x}"


def text_of(path: StrPath) -> str:
    """Empty if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def remove(path: StrPath) -> None:
    """If it is there."""
    with suppress(FileNotFoundError):
        os.unlink(path)


def write_text(path: StrPath, text: str, mode: str = "w") -> None:
    """For notes that may be lost in a crash."""
    with open(path, mode, encoding="utf-8") as file:
        file.write(text)


def write_whole(path: StrPath, content: bytes, mode: int = 0o600) -> None:
    """Or not at all."""
    folder, name = os.path.split(path)
    partial = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.partial")
    try:
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        remove(partial)
