import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from muniment import scheduler
from muniment.scheduler import Schedule
from muniment_core.errors import NotFound
from muniment_functions.runtime.operations import Reply, Request, table


@pytest.fixture
def declare(monkeypatch):
    """Add a daily job called `chore`, and give the list of its runs."""

    def declare(fails=False, **fields):
        runs = []

        async def handler(context, request):
            runs.append(context.now)
            if fails:
                raise ValueError("Gate code 7731")
            return Reply()

        fields = {"name": "chore", "handler": handler, "request": Request, "every": timedelta(days=1)} | fields
        monkeypatch.setitem(table(), "chore", replace(table()["expire_notes"], **fields))
        return runs

    return declare


def tick(host, schedule=None, **later):
    host.clock.advance(**later)
    schedule = schedule or Schedule(host.appliance)
    host.run(schedule.leadership.renew)
    host.run(schedule.tick, "chore")


def test_restarts_neither_repeat_a_daily_job_nor_put_it_off(host, declare):
    runs, counts = declare(), []
    for _ in range(5):
        tick(host, hours=7)
        counts.append(len(runs))
        host.restart()
    assert counts == [1, 1, 1, 1, 2]


def test_the_index_is_saved_hourly_and_soon_after_a_large_import(host, ann, monkeypatch):
    monkeypatch.setattr(scheduler, "LONG_REPLAY", 100)

    def is_saved(**later):
        host.clock.advance(**later)
        host.run(Schedule(host.appliance)._save_index)
        return not host.appliance.services.ledger.unsaved

    ann.add("Lunch is at noon.")
    assert not is_saved(minutes=2) and is_saved(hours=1)
    ann.import_texts(*(f"Note {number}." for number in range(50)))
    assert not is_saved(seconds=10) and is_saved(minutes=1)


def test_a_failing_job_is_tried_again_soon_and_reported_without_its_words(host, declare):
    runs = declare(fails=True)
    for minutes in (0, 5, 6):
        tick(host, minutes=minutes)
    health = host.admin.call("get_health")
    assert len(runs) == 2
    assert [check["name"] for check in health["checks"] if not check["ok"]] == ["jobs"]
    assert [job["name"] for job in health["jobs"] if not job["ok"]] == ["chore"]
    assert "7731" not in str(health["checks"] + [job["detail"] for job in health["jobs"]])


def test_a_job_waits_for_quiet_but_not_for_ever(host, ann, declare):
    runs, schedule = declare(when_idle=True), Schedule(host.appliance)
    tick(host, schedule, minutes=1)
    assert not runs
    tick(host, schedule, minutes=5)
    assert len(runs) == 1
    for hours, expected in ((25, 1), (4, 1), (2, 2)):
        host.clock.advance(hours=hours)
        ann.call("whoami")
        tick(host, schedule)
        assert len(runs) == expected


def test_a_run_on_request_counts_as_the_days(host, declare):
    runs = declare()
    assert host.admin.call("run_job", name="chore")["ok"]
    tick(host, hours=1)
    assert len(runs) == 1
    with pytest.raises(NotFound, match="process_queue"):
        host.admin.call("run_job", name="whoami")


def test_one_appliance_holds_the_lease_until_it_stops_renewing_or_lets_go(pair, declare):
    runs, both = declare(every=timedelta(seconds=3)), [Schedule(pair.appliance), Schedule(pair.other)]

    def holders():
        return [schedule.leadership.held for schedule in both]

    async def race():
        await asyncio.gather(*(schedule.leadership.renew() for schedule in both))

    pair.run(race)
    assert sorted(holders()) == [False, True]
    both.sort(key=lambda schedule: not schedule.leadership.held)
    logged = pair.run(pair.appliance.services.ledger.store.last_change)
    for schedule in 4 * both:
        tick(pair, schedule, seconds=10)
    assert (len(runs), holders()) == (4, [True, False])
    assert pair.run(pair.appliance.services.ledger.store.last_change) == logged
    tick(pair, both[1], seconds=61)
    tick(pair, both[0])
    assert holders() == [False, True]
    pair.run(both[1].leadership.release)
    tick(pair, both[0])
    assert holders() == [True, False]


def test_a_frequent_job_that_keeps_failing_is_logged_once(host, declare, caplog):
    runs, schedule = declare(fails=True, every=timedelta(seconds=2)), Schedule(host.appliance)
    for _ in range(3):
        tick(host, schedule, seconds=2)
    assert (len(runs), caplog.text.count("The job chore failed")) == (3, 1)


def test_the_timer_is_set_for_when_the_job_is_due(host, declare):
    declare()
    schedule, started = Schedule(host.appliance), host.clock.now
    tick(host, schedule)
    tick(host, schedule, hours=23, minutes=55)
    assert abs(schedule.timers.get_job("chore").next_run_time - started - timedelta(days=1)) < timedelta(seconds=1)


def test_the_running_scheduler_retries_a_failure(host, declare, monkeypatch):
    monkeypatch.setattr(scheduler, "SOON", timedelta(milliseconds=10))
    monkeypatch.setattr(scheduler, "RETRY_AFTER", timedelta(milliseconds=200))
    runs = declare(fails=True)

    async def until_retried():
        host.clock.now = datetime.now(UTC)
        async with scheduler.scheduled(host.appliance), asyncio.timeout(20):
            while len(runs) < 2:
                await asyncio.sleep(0.02)
                host.clock.now = datetime.now(UTC)

    host.run(until_retried)
    assert runs[1] - runs[0] > timedelta(milliseconds=100)
