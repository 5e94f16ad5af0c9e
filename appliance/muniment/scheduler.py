"""Background work on APScheduler: the jobs, which only the elected leader runs, and each worker's own upkeep."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from muniment.appliance import Appliance
from muniment_core.changes import Batch
from muniment_core.errors import Conflict, Unavailable
from muniment_core.pacing import release_memory
from muniment_core.records import new_id
from muniment_core.records.maintenance import JobRun, SchedulerLease
from muniment_core.store import WriteConflict
from muniment_functions.domain.maintenance.jobs import attempt, jobs, note
from muniment_functions.runtime.context import Services
from muniment_functions.runtime.operations import table
from muniment_functions.runtime.permissions import SYSTEM

TERM, RENEW_EVERY = timedelta(seconds=60), timedelta(seconds=10)
MARGIN = timedelta(seconds=15)  # the holder stops this early, as the hosts' clocks may differ
KEY = "scheduler"

SOON, MINUTE, HOUR, DAY = timedelta(seconds=1), timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
RETRY_AFTER, NOTE_EVERY, IDLE_AFTER = timedelta(minutes=10), timedelta(minutes=10), timedelta(minutes=5)
LONG_REPLAY = 20_000  # records, which a start takes a few seconds to read and index
PATIENCE = 0.25  # the part of its interval for which a job waits for quiet
Work = Callable[[], Awaitable[None]]
log = logging.getLogger("muniment")


class Leadership:
    """Leader election by a lease in the store, among the workers that share it."""

    def __init__(self, services: Services) -> None:
        self._services, self._me = services, new_id()
        self._until: datetime | None = None

    @property
    def held(self) -> bool:
        """An embedded store has no other worker."""
        return not self._services.settings.store or self._lasts(self._until)

    async def renew(self) -> None:
        """Extend the lease, or take it if it has run out."""
        if not self._services.settings.store:
            return
        ledger, now = self._services.ledger, self._services.clock()
        mine = SchedulerLease(KEY, self._me, now + TERM)

        async def take(logged: Batch) -> bool:
            lease = await ledger.store.get(SchedulerLease, KEY)
            if lease and lease.holder == self._me and self._lasts(lease.until):
                # Nobody else can take it yet, so this needs no place in the log, which it would soon fill.
                unlogged = Batch()
                unlogged.put(mine)
                await ledger.store.commit(unlogged)
            elif not lease or lease.holder == self._me or lease.until <= now:
                logged.put(mine)
            else:
                return False
            return True

        with suppress(Conflict, WriteConflict, Unavailable):
            is_mine = await ledger.transact(take, [KEY], SYSTEM, "take_scheduler_lease", now)
            self._until = mine.until if is_mine else None

    async def release(self) -> None:
        if self._lasts(self._until):
            self._until = None
            await note(self._services.ledger.store, SchedulerLease(KEY, self._me, self._services.clock()))

    def _lasts(self, until: datetime | None) -> bool:
        return until is not None and self._services.clock() < until - MARGIN


class Schedule:
    """APScheduler keeps the timers. Runs are recorded in the store, as workers cannot share APScheduler's own."""

    def __init__(self, appliance: Appliance) -> None:
        self.leadership = Leadership(appliance.services)
        self.timers = AsyncIOScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        self._appliance, self._services = appliance, appliance.services
        self._started_at = self._services.clock()
        self._noted: dict[str, JobRun] = {}
        self._one_at_a_time = asyncio.Lock()
        for name, every in jobs().items():
            # A timer fires at least this often. That retries a failure, and notices a run that was made elsewhere.
            self._add_timer(partial(self.tick, name), min(every, RETRY_AFTER), SOON, name)
        self._add_timer(self.leadership.renew, RENEW_EVERY, RENEW_EVERY)
        self._add_timer(appliance.charter_file.sync, RENEW_EVERY, RENEW_EVERY)
        self._add_timer(self._check_health, MINUTE, 10 * SOON)
        self._add_timer(release_memory, MINUTE / 6, SOON)
        self._add_timer(self._save_index, MINUTE / 6, MINUTE)
        self._add_timer(appliance.health.verify_index, DAY, HOUR / 2)

    async def tick(self, name: str) -> None:
        """Run the job if it is due, or set its timer for when it is."""
        if jobs()[name] <= MINUTE:
            if self.leadership.held:
                await self._run_frequent(name)
            return
        async with self._one_at_a_time:
            now = self._services.clock()
            due = await self._due_at(name, now) if self.leadership.held else now + MINUTE
            if due <= now:
                self._noted[name] = run = await attempt(self._services, name)
                await note(self._services.ledger.store, run)
                log.info("The job %s ran.", name, extra={"job": name, "outcome": "failed" if run.failure else "ok"})
            elif due < now + RETRY_AFTER:
                self.timers.modify_job(name, next_run_time=max(due, now + SOON))

    async def _due_at(self, name: str, now: datetime) -> datetime:
        every = jobs()[name]
        stored = await self._services.ledger.store.get(JobRun, name)
        # A full disk can keep a run out of the store, and the job must not then run at every tick.
        last = max(filter(None, (stored, self._noted.get(name))), key=lambda run: run.at, default=None)
        due = min(self._started_at, now)
        if last:
            wait = min(every, RETRY_AFTER) if last.failure else every
            if last.at > now + wait:
                return now  # the clock was wrong when it last ran
            due = last.at + wait
        if table()[name].when_idle:
            idle_at = self._appliance.called_at + IDLE_AFTER
            return min(max(due, idle_at), due + PATIENCE * every)
        return due

    async def _run_frequent(self, name: str) -> None:
        """The store reclaims nothing, so of these runs only a change of outcome, and one now and then, is noted."""
        last = self._noted.get(name)
        run = await attempt(self._services, name, known_failure=last.failure if last else None)
        if not last or last.failure != run.failure or run.at - last.at >= NOTE_EVERY:
            self._noted[name] = run
            await note(self._services.ledger.store, run)

    async def _check_health(self) -> None:
        await self._appliance.health.watch(shared=self.leadership.held)

    async def _save_index(self) -> None:
        """Hourly, or as often as each minute while a crash would mean a long replay."""
        every = MINUTE if self._services.ledger.unsaved >= LONG_REPLAY else HOUR
        if abs(self._services.clock() - self._appliance.saved_at) >= every:
            await self._appliance.save_index()

    def _add_timer(self, work: Work, every: timedelta, first_after: timedelta, name: str | None = None) -> None:
        first = datetime.now(UTC) + first_after
        self.timers.add_job(_run, "interval", (work,), id=name, seconds=every.total_seconds(), next_run_time=first)


@asynccontextmanager
async def scheduled(appliance: Appliance) -> AsyncIterator[None]:
    schedule = Schedule(appliance)
    await schedule.leadership.renew()
    # It warns whenever a job outlasts its interval, as a long re-embedding is meant to.
    logging.getLogger("apscheduler.scheduler").setLevel(logging.ERROR)
    schedule.timers.start()
    try:
        yield
    finally:
        schedule.timers.shutdown(wait=False)
        await asyncio.sleep(0)  # the scheduler stops, and cancels its jobs, on the loop's next turn
        await schedule.leadership.release()


async def _run(work: Work) -> None:
    """A failing store is the health checks' to report, and a job that is stopped runs again after the next start."""
    with suppress(Unavailable, asyncio.CancelledError):
        await work()
