"""Run benchmarks and print their tables. DATA holds `work/`, `locomo10.json`, `beam/` and any `longmemeval*.json`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from bench.cores import cores
from bench.hooks import hooks
from bench.million import million
from bench.peers import peers
from bench.quality import quality
from bench.speed import sharing, speed
from bench.stalls import stalls
from bench.sweep import sweep
from bench.teammate import teammate
from bench.work import work

PARTS: dict[str, Callable[[Path], Iterator[dict[str, Any]]]] = {
    part.__name__: part
    for part in (work, teammate, hooks, cores, quality, peers, speed, sharing, stalls, million, sweep)
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, parts: tuple[str, ...]) -> None:
    for name in parts or PARTS:
        print(f"\n## {name}\n")
        for number, row in enumerate(PARTS[name](data)):
            if not number:
                print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
            print(f"| {' | '.join(map(str, row.values()))} |", flush=True)


main()
