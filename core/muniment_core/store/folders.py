"""A fresh store is built beside the old one and takes its place by two renames.

Whenever a crash comes, one of the two is whole and holds every acknowledged write.
"""

import shutil
from pathlib import Path

from muniment_core.files import sync_folder
from muniment_core.store.merging import held


def fresh_beside(store: Path) -> Path:
    return _beside(store, "next")


def damaged_beside(store: Path) -> Path:
    """Where a restore leaves a store that it could not read."""
    return _beside(store, "damaged")


def switch(store: Path) -> None:
    rename(store, _beside(store, "old"))
    rename(fresh_beside(store), store)


def switch_and_keep(store: Path) -> None:
    """Switch, and keep what was there, if anything, as the damaged store."""
    store.mkdir(exist_ok=True)
    switch(store)
    if any(_beside(store, "old").iterdir()):
        remove(damaged_beside(store))
        rename(_beside(store, "old"), damaged_beside(store))
    settle(store)


def switch_back(store: Path) -> None:
    """Undo as much of a switch as was done."""
    if _beside(store, "old").exists():
        if store.exists():
            rename(store, fresh_beside(store))
        rename(_beside(store, "old"), store)


def settle(store: Path) -> None:
    """Finish a switch that made both its renames, undo any other, and remove what is left over."""
    if not store.exists():
        switch_back(store)
    remove(_beside(store, "old"))
    remove(fresh_beside(store))


def remove(folder: Path) -> None:
    if folder.exists():
        with held(folder):
            shutil.rmtree(folder)
        sync_folder(folder.parent)


def rename(source: Path, target: Path) -> None:
    with held(source):
        source.rename(target)
    sync_folder(target.parent)


def _beside(store: Path, suffix: str) -> Path:
    return store.with_name(f"{store.name}.{suffix}")
