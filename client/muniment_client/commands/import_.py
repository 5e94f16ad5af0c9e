"""Import chat histories, exports, mem0 memories, documents and workspaces.

The format is recognised, nothing is added twice, an interrupted import resumes, and no source is changed.
"""

import argparse
import json
import sys
from contextlib import closing
from pathlib import Path

from muniment_client import ClientError, profile
from muniment_client.importing.checkpoints import Checkpoints
from muniment_client.importing.formats import PLACES, histories_of
from muniment_client.importing.pipelining import Pipeline
from muniment_client.importing.runner import Importer


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a file, a folder or a zip archive")
    parser.add_argument("--harness", action="append", default=[], choices=PLACES, help="all of this harness's history")
    parser.add_argument(
        "--workspace", action="append", default=[], type=Path, metavar="FOLDER", help="mirror its docs and code symbols"
    )
    parser.add_argument("--group", default="private", help="share it with this group (default: private)")
    parser.add_argument("--user", help='who "I" is in it (default: you, or the user that a mem0 memory names)')
    parser.add_argument("--project", help="default: that of each session's or document's repository")
    parser.add_argument("--again", action="store_true", help="send what earlier imports have sent, too")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")


def run(arguments: argparse.Namespace) -> int:
    paths, place = _paths(arguments), (arguments.group, arguments.user, arguments.project)
    url, token = profile.credentials()
    checkpoints = Checkpoints(Path(profile.state_dir(), "imports.sqlite"), (url, place), token)
    with closing(checkpoints), profile.connection() as connection:
        importer = Importer(connection, Pipeline(profile.connection), checkpoints, *place, again=arguments.again)
        report = importer.report
        try:
            importer.run(paths)
            for folder in arguments.workspace:
                importer.mirror(folder)
        except ClientError as error:
            raise ClientError(f"{error} The same command resumes the import.") from error
        finally:
            report.end_progress()
            print(json.dumps(report.as_json()) if arguments.json else report.as_text())
    # A folder or an archive usually holds other files too, but one that was named must have been read.
    named = {path.resolve() for path in arguments.paths}
    refused = any(not entry["first_at"] for path in named for entry in report.skipped.get(path, {}).values())
    return int(refused or not (report.formats or report.counts.total()))


def _paths(arguments: argparse.Namespace) -> list[Path]:
    paths: list[Path] = list(arguments.paths)
    for path in (*paths, *arguments.workspace):
        if not path.exists():
            raise ClientError(f"There is nothing at {path}. Check the path.")
    found = {harness: histories_of(harness) for harness in arguments.harness}
    paths += [path for histories in found.values() for path in histories]
    missing = " or ".join(harness for harness, histories in found.items() if not histories)
    problem = missing and f"No history of {missing} is in its usual place. Give its path instead."
    if not (paths or arguments.workspace):
        raise ClientError(problem or "Name a file or a folder, or give --harness or --workspace.")
    if problem:
        print(problem, file=sys.stderr)
    return paths
