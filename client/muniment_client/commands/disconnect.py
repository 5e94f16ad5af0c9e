"""Take back all that `connect` wrote, and forget the tokens. The memories stay in the appliance."""

import argparse
import contextlib
import shutil

from muniment_client import ClientError, profile
from muniment_client.edits import journal
from muniment_client.files import remove
from muniment_client.hooks.spool import Spool


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(arguments: argparse.Namespace) -> int:
    saved = profile.saved()
    for path in journal.undo():
        print(f"  restored {path}" if path.exists() else f"  removed {path}")
    if not saved:
        print("Not connected.")
        return 0
    spool = Spool(saved["url"])
    with contextlib.suppress(ClientError):
        spool.send(30)
    if spool.waiting():
        print(f"Some captured turns were not sent. They wait in {spool.folder} until you connect again or delete them.")
    profile.discard()
    shutil.rmtree(profile.state_path("sessions"), ignore_errors=True)
    remove(profile.state_path("last-failure"))
    print(f"Disconnected from {saved['url']}. Its admin can end the forgotten tokens with revoke_principal.")
    return 0
