"""The table of health checks. Each says what it found, or raises `Fault` with the cause and what to do."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import psutil
from cryptography import x509

from muniment_core.backup.local import damaged_lately, own
from muniment_core.changes import Batch
from muniment_core.errors import Unavailable
from muniment_core.files import bytes_in
from muniment_core.index import View
from muniment_core.models import load_models
from muniment_core.records.maintenance import Loss, Probe
from muniment_core.settings import SERVED_CERTIFICATE
from muniment_core.store import WriteConflict
from muniment_core.store.connection import MEGABYTE, RESERVE_BYTES
from muniment_functions.domain.maintenance.drift import drifted_in_sample
from muniment_functions.domain.maintenance.jobs import job_states
from muniment_functions.domain.maintenance.settings import settings_fault
from muniment_functions.domain.write.queue import queue_fault
from muniment_functions.runtime.context import Services
from muniment_functions.runtime.dispatch import as_system
from muniment_functions.runtime.permissions import Caller

LOW_DISK_BYTES = 4 * RESERVE_BYTES
# Generous figures for what live data takes, so that a store which has just been compacted is far below them.
BYTES_PER_PASSAGE, BYTES_PER_CHANGE, SLACK_BYTES = 12_000, 3_000, 512 * MEGABYTE
MAKE_ROOM = "Free some space, or move the backups to another disk and set backup_folder."
MEMORY_SHARE = 0.8
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
BACKUP_GRACE, RENEW_WITHIN = timedelta(hours=2), timedelta(days=14)


class Fault(Unavailable):
    """What a check found wrong."""


@dataclass(frozen=True)
class Check:
    look: Callable[[Services], Awaitable[str]]
    shared: bool = False  # every worker would find the same, so only the one that runs the jobs looks
    remedy: Callable[[Services], Awaitable[object]] | None = None
    remedy_every: timedelta = timedelta(minutes=10)  # at most


async def _store(services: Services) -> str:
    batch = Batch()
    batch.put(Probe("health", services.clock()))
    with suppress(WriteConflict):  # by another worker's probe
        await services.ledger.store.commit(batch)
    return f"the {'server' if services.settings.store else 'embedded store'} took a write"


async def _losses(services: Services) -> str:
    if losses := await services.ledger.store.find(Loss):
        raise Fault(f"{' '.join(map(str, losses))} Check the disk, send them again, and call acknowledge_loss.")
    return "no acknowledged write is known to be lost"


async def _embedder(services: Services) -> str:
    embedder = services.models.embedder
    if not np.isfinite(await asyncio.to_thread(embedder.embed, ["health"])).all():
        raise Fault(f"{embedder.record.name} gives vectors that are not numbers. Delete it from the model cache.")
    return f"{embedder.record.name} embedded a text"


async def _classifiers(services: Services) -> str:
    await asyncio.to_thread(services.models.warm)
    return "the reranker and the NLI model each read a pair"


async def _reload_models(services: Services) -> None:
    services.models = await asyncio.to_thread(load_models, services.settings.models, services.settings.embedder)


async def _index(services: Services) -> str:
    ledger = services.ledger
    await ledger.catch_up()
    # With an embedded store the purge sees to this, but a purge on a server reaches only the worker that runs it.
    if services.settings.store and ledger.holds_erased:
        raise Fault("The index still holds words of erased memories. It is rebuilt within ten minutes.")
    if drifted := await drifted_in_sample(ledger):
        raise Fault(f"{drifted} sampled memories differ from the store. Delete index.snapshot and restart.")
    view = View(ledger.index, Caller.system().reach)
    waiting = np.count_nonzero(~view.column("embedded", view.first_rows()))
    progress = f", {waiting:,} of them found only by keyword until they are embedded" if waiting else ""
    return f"{view.count():,} memories{progress}"


async def _queue(services: Services) -> str:
    if fault := await queue_fault(services.ledger.store, services.clock()):
        raise Fault(fault)
    return "no write is stuck or has lately failed"


async def _disk(services: Services) -> str:
    free = shutil.disk_usage(services.settings.home).free
    if free < LOW_DISK_BYTES:
        raise Fault(f"{_size(free)} is free, and writes are refused below {_size(RESERVE_BYTES)}. {MAKE_ROOM}")
    return f"{_size(free)} free"


async def _store_size(services: Services) -> str:
    ledger = services.ledger
    if not (folder := ledger.store.connection.directory):
        return "the server reclaims its own space"
    size = await asyncio.to_thread(bytes_in, folder)
    if size > SLACK_BYTES + BYTES_PER_PASSAGE * ledger.index.columns.size + BYTES_PER_CHANGE * ledger.position:
        raise Fault(f"The store takes {_size(size)}, far more than its memories need. Call compact_store.")
    return _size(size)


async def _memory(services: Services) -> str:
    settings, resident = services.settings, psutil.Process().memory_info().rss
    limit = settings.memory_alert_mb * MEGABYTE or int(MEMORY_SHARE * _host_memory() / settings.workers)
    if resident > limit:
        raise Fault(f"A worker holds {_size(resident)}, over {_size(limit)}. Add memory, or raise memory_alert_mb.")
    return f"{_size(resident)} resident, of {_size(limit)}"


async def _backups(services: Services) -> str:
    manager, origin, now = services.backups, await services.ledger.store.origin(), services.clock()
    await manager.repository.verify_changed(origin, now)
    backups = own(manager.local.all(), origin, now)
    if damaged := damaged_lately(backups):
        names = ", ".join(backup.id for backup in damaged)
        raise Fault(f"Cut short or altered: {names}. Check the disk, and run `muniment backup create`.")
    if not (hours := services.settings.backup_every_hours):
        return "scheduled backups are off"
    index = services.ledger.index
    if not (oldest := index.get(next(iter(index.first_rows), ""))):
        return "there is nothing to back up yet"
    whole = [backup for backup in backups if not backup.damaged_at]
    newest = whole[-1].created_at if whole else None
    found = f"the newest backup is from {newest:%Y-%m-%d %H:%M} UTC" if newest else "there is no backup yet"
    if len(whole) < len(backups):
        found += f" ({len(backups) - len(whole)} damaged: see `muniment backup list`)"
    if now - (newest or oldest.recorded_at) > timedelta(hours=hours) + BACKUP_GRACE:
        raise Fault(f"One is due every {hours} hours, but {found}. Run `muniment backup create` to see why.")
    return found


async def _settings_file(services: Services) -> str:
    if fault := settings_fault(services.settings.home):
        raise Fault(fault)
    return "valid"


async def _certificate(services: Services) -> str:
    if not services.settings.tls_certificate:
        return "none is served"
    served = x509.load_pem_x509_certificate((services.settings.home / SERVED_CERTIFICATE).read_bytes())
    start, end = served.not_valid_before_utc, served.not_valid_after_utc
    if end - services.clock() < min(RENEW_WITHIN, (end - start) / 5):
        raise Fault(f"The one being served ends on {end:%Y-%m-%d}. Renew it, then run `muniment config apply`.")
    return f"valid until {end:%Y-%m-%d}"


async def _erasures(services: Services) -> str:
    if failure := services.backups.purge_failure:
        raise Fault(failure[1])
    return "no purge is held up"


async def _jobs(services: Services) -> str:
    states = await job_states(services.ledger.store)
    if failed := [f"{state.name}: {state.detail}" for state in states if not state.ok]:
        raise Fault(f"{' '.join(failed)} Try it again with run_job.")
    return f"none of the {len(states)} is failing"


def _host_memory() -> int:
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else ""
    return int(limit) if limit.isdigit() else psutil.virtual_memory().total


def _size(size: int) -> str:
    return f"{size // MEGABYTE:,} MB"


CHECKS = {
    "store": Check(_store),
    "losses": Check(_losses, shared=True),
    "embedder": Check(_embedder, remedy=_reload_models),
    "classifiers": Check(_classifiers, remedy=_reload_models),
    "index": Check(_index, remedy=lambda services: services.ledger.reindex()),
    "queue": Check(_queue, shared=True),
    "disk": Check(_disk),
    "store_size": Check(
        _store_size, remedy=lambda services: as_system(services, "compact_store"), remedy_every=timedelta(days=1)
    ),
    "memory": Check(_memory),
    "backups": Check(_backups, shared=True, remedy=lambda services: as_system(services, "keep_backups")),
    "settings_file": Check(_settings_file),
    "certificate": Check(_certificate),
    "erasures": Check(_erasures, shared=True),
    "jobs": Check(_jobs, shared=True),
}
