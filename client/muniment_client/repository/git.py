"""Asks git, for a limited time. It only reads, and takes no lock."""

import os
import time

from muniment_client.files import StrPath

_PROGRAM = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")


class OutOfTime(Exception):
    def __init__(self, printed: bytes | None = None) -> None:
        self.printed = os.fsdecode(printed or b"")


class Git:
    def __init__(self, root: StrPath, seconds: float) -> None:
        self.root, self._deadline = root, time.monotonic() + seconds

    def __call__(self, *arguments: str, given: str = "") -> str:
        """What it printed, which is nothing if it failed or is not installed."""
        import subprocess  # most hooks never get here

        if (left := self._deadline - time.monotonic()) <= 0:
            raise OutOfTime
        command = [*_PROGRAM, *arguments]
        try:
            done = subprocess.run(command, cwd=self.root, input=os.fsencode(given), capture_output=True, timeout=left)
        except subprocess.TimeoutExpired as expired:
            raise OutOfTime(expired.stdout) from None
        except OSError:
            return ""
        return "" if done.returncode else os.fsdecode(done.stdout).strip()
