"""What `connect` saved: where the appliance is, and the tokens that open it."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from muniment_client import ClientError, Connection
from muniment_client.files import in_home, remove, write_text, write_whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    class Profile(TypedDict):
        url: str
        token: str
        invitation: str  # a digest of the one that was redeemed, which lets the same command be repeated
        harnesses: dict[str, str]  # each connected harness, and the token that it uses
        projects: dict[str, str]  # folders whose project is named by hand rather than by their repository
        capture: bool
        rule_checks: bool
        prompt_recall: str  # on, low or off
        mirrors: list[str]
        core_tools: bool | None  # None leaves it to each harness
        certificates: str | None  # SSL_CERT_FILE as `connect` had it
        program: str  # the `muniment-client` that the harnesses run
        start: list[str]  # the command that starts the appliance, when that is on this machine


def state_path(*names: str) -> str:
    """Found from HOME alone, as some harnesses give their servers and hooks no other variable."""
    return in_home(".muniment-client", *names)


def state_dir(*names: str) -> str:
    """That folder or one inside it, made on first use, for its owner only."""
    folder = state_path(*names)
    if not os.path.isdir(folder):
        os.makedirs(state_path(), mode=0o700, exist_ok=True)
        write_text(state_path(".gitignore"), "*\n")  # a home is often a repository of dotfiles
        os.makedirs(folder, exist_ok=True)
    return folder


def saved() -> Profile | None:
    path = state_path("profile.json")
    try:
        with open(path, "rb") as file:
            profile: Profile = json.loads(file.read())
    except FileNotFoundError:
        return None
    except ValueError:
        raise ClientError(f"{path} is damaged. Delete it and run `muniment-client connect` again.") from None
    profile.setdefault("prompt_recall", "on")
    if profile["certificates"]:  # a harness may not pass the variable on, and `ssl` looks for it there
        os.environ.setdefault("SSL_CERT_FILE", profile["certificates"])
    return profile


def required() -> Profile:
    if (profile := saved()) is None:
        raise ClientError(
            "Not connected. Run `muniment-client connect`, or `muniment onboard` on the appliance's host."
        )
    return profile


def save(profile: Profile) -> None:
    write_whole(os.path.join(state_dir(), "profile.json"), json.dumps(profile, indent=2).encode())


def discard() -> None:
    remove(state_path("profile.json"))


def note_failure(source: str, cause: str) -> None:
    """For `status` to show, as nobody reads what a hook or a relay prints."""
    with suppress(OSError):
        write_text(state_path("last-failure"), f"{time.strftime('%F %T')} {source}: {cause}")


def credentials(harness: str | None = None) -> tuple[str, str]:
    """The address and the token. A saved token goes only to the address that it was saved with."""
    url, token = os.environ.get("MUNIMENT_URL"), os.environ.get("MUNIMENT_TOKEN")
    if url and token:
        return url, token
    profile = saved()
    if profile is None:
        raise ClientError("Not connected. Run `muniment-client connect`, or set MUNIMENT_URL and MUNIMENT_TOKEN.")
    if url and url.rstrip("/") != profile["url"]:
        raise ClientError(f"MUNIMENT_URL is not the saved address, {profile['url']}. Set MUNIMENT_TOKEN too.")
    return profile["url"], profile["harnesses"].get(harness or "") or token or profile["token"]


def connection(project: str | None = None) -> Connection:
    return Connection(*credentials(), project=project)
