"""Opens and closes everything that a running appliance consists of."""

import asyncio
import logging
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import datetime
from typing import Any

from filelock import FileLock, Timeout

from muniment.charter_file import CharterFile
from muniment.first_start import make_first_principals
from muniment.health import Health
from muniment.home import Home
from muniment.metrics import Metrics
from muniment_core.backup.recovery import recover
from muniment_core.backup.stopped import upgrade
from muniment_core.errors import MunimentError, Unavailable
from muniment_core.index import Index
from muniment_core.ledger import Ledger, Stale
from muniment_core.models import Models
from muniment_core.settings import Settings
from muniment_core.store import Connection, Store, WriteConflict
from muniment_core.store.connection import RESERVE_BYTES
from muniment_functions.domain.access.oidc import Issuer
from muniment_functions.domain.maintenance.purge import finish_erasures
from muniment_functions.runtime.context import Checkout, Services, system_clock
from muniment_functions.runtime.dispatch import Dispatcher
from muniment_functions.runtime.operations import Reply, table
from muniment_functions.runtime.permissions import SYSTEM, Caller

_SHOW_THE_CHARTER = ("get_charter", "preview_charter")
log = logging.getLogger("muniment")


class Appliance:
    def __init__(self, services: Services) -> None:
        self.services, self.home = services, Home(services.settings.home)
        self.dispatcher = Dispatcher(services, Issuer(services).authenticate)
        self.health, self.charter_file = Health(services), CharterFile(services)
        self.metrics = Metrics(services, self.health)
        self.called_at = self.saved_at = services.clock()
        self._saving = asyncio.Lock()

    async def call(self, caller: Caller, name: str, arguments: Any, checkout: Checkout | None = None) -> Reply:
        """Run an operation. Whatever goes wrong comes out as a `MunimentError`."""
        started, outcome = time.perf_counter(), "cancelled"
        try:
            reply = await self._dispatch(caller, name, arguments, checkout)
            outcome = "ok"
        except MunimentError as error:
            outcome = error.code
            if isinstance(error, Unavailable):
                self.health.expire_probe()
            raise
        finally:
            self._count(caller, name if name in table() else "unknown", outcome, time.perf_counter() - started)
        if self.health.alerts.open and caller.is_admin and caller.principal != SYSTEM:
            return self.health.alerts.added_to(reply, caller.principal)
        return reply

    async def save_index(self) -> None:
        """Snapshot the index, unless nothing has changed, another worker is at it, or the store may need the room."""
        ledger = self.services.ledger
        async with self._saving:
            if not ledger.unsaved or shutil.disk_usage(self.home.path).free < 2 * RESERVE_BYTES:
                return
            try:
                with suppress(Timeout), FileLock(self.home.path / "snapshot.lock", blocking=False):
                    await ledger.save(self.home.snapshot)
            except Stale:
                return
            except OSError as error:
                log.warning("The index was not saved, so the next start will be slower: %s", error)
            self.saved_at = self.services.clock()

    async def _dispatch(self, caller: Caller, name: str, arguments: Any, checkout: Checkout | None) -> Reply:
        try:
            if name in _SHOW_THE_CHARTER or (name in table() and table()[name].effect != "reads"):
                await self.charter_file.sync()
            reply = await self.dispatcher.call(caller, name, arguments, checkout)
            if name == "set_charter":
                await self.charter_file.sync()
        except MunimentError:
            raise
        except Exception as error:
            log.exception("%s failed.", name, extra={"operation": name})
            raise Unavailable(
                f"{name} failed inside the appliance ({type(error).__name__}). See its log, or run `muniment doctor`."
            ) from error
        return reply

    def _count(self, caller: Caller, name: str, outcome: str, seconds: float) -> None:
        self.metrics.count(name, outcome, seconds)
        if name != "get_health":  # a monitor's polling must not keep the appliance from seeming idle
            self.called_at = self.services.clock()
        if log.isEnabledFor(logging.DEBUG):
            fields = {"operation": name, "principal": caller.principal, "outcome": outcome}
            log.debug("A call ended.", extra=fields | {"milliseconds": round(1000 * seconds, 1)})


@asynccontextmanager
async def opened(
    settings: Settings, models: Models, clock: Callable[[], datetime] = system_clock
) -> AsyncIterator[Appliance]:
    home, record = Home(settings.home), models.embedder.record
    async with AsyncExitStack() as closing:
        connection = Connection.to(settings)
        closing.push_async_callback(connection.close)
        table()  # declares the record types too
        await _prepare(connection, settings, clock())
        ledger = Ledger(Store(connection), Index(record.name, record.dimensions))
        await ledger.load(home.snapshot)
        appliance = Appliance(Services(settings, ledger, models, clock))
        del models  # or reloading them would leave these in memory
        await recover(appliance.services.backups, clock())
        await make_first_principals(appliance.services, home)
        await appliance.charter_file.sync()
        with suppress(Unavailable, Stale):  # the job purge_erased tries again, and reports a failure
            await finish_erasures(appliance.services)
        closing.push_async_callback(appliance.save_index)
        closing.push_async_callback(appliance.dispatcher.settle)
        yield appliance


async def _prepare(connection: Connection, settings: Settings, now: datetime) -> None:
    """Appliances that start together define the same tables, and whichever loses a race finds the work done."""
    while True:
        with suppress(WriteConflict):
            return await upgrade(connection, settings, now)
