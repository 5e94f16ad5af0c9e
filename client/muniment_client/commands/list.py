"""List what was learned lately in this project: rules, facts and lessons, newest first."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from muniment_client.terminal import LEARNED, Row, connection_in, days_ago, json_option, positive, row_lines, show

_PAGE = 200


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--kind", action="append", choices=[*LEARNED, "episode"], help="may be repeated; by default all but episodes")
    add("--days", type=positive, help="only from the last so many days")
    add("--limit", type=positive, default=20, help="default: 20")
    add("--mine", action="store_true", help="leave out what teammates learned")
    add("--everywhere", action="store_true", help="in all projects")
    json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    with connection_in(Path.cwd()) as connection:
        wanted = {
            "kinds": list(dict.fromkeys(arguments.kind or LEARNED)),
            "project": "*" if arguments.everywhere else None,
            "include_projectless": True,
            "time_from": arguments.days and days_ago(arguments.days),
            "user_id": connection.call("whoami")["owner"] if arguments.mine else None,
        }
        rows: list[Row] = []
        page: dict[str, Any] = {"more": True}
        while page["more"] and (missing := arguments.limit - len(rows)):
            page = connection.call("browse_memories", limit=min(missing, _PAGE), offset=len(rows), **wanted)
            rows += page["memories"]
    show({"memories": rows, "total": page["total"]}, arguments.json, _in_words)
    return 0


def _in_words(reply: dict[str, Any]) -> Iterator[str]:
    yield from row_lines(reply["memories"])
    if not reply["total"]:
        yield "Nothing was found."
    elif reply["total"] > len(reply["memories"]):
        yield f"{len(reply['memories']):,} of {reply['total']:,}. For more, give --limit."
