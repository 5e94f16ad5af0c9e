"""Prometheus metrics. A call only adds to two numbers, and everything else is read when it is asked for."""

import os
from collections.abc import Iterator, Mapping
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from muniment.health import Health
from muniment_core.errors import Unavailable
from muniment_functions.domain.maintenance.jobs import JobState, job_states
from muniment_functions.runtime.context import Services

BUCKETS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self, services: Services, health: Health) -> None:
        self._services, self._health = services, health
        self._calls = Counter("muniment_calls", "Calls, by outcome.", ["operation", "outcome"], registry=None)
        self._seconds = Histogram(
            "muniment_call_seconds", "How long calls take.", ["operation"], buckets=BUCKETS, registry=None
        )
        self._series = cache(lambda name, outcome: (self._calls.labels(name, outcome), self._seconds.labels(name)))

    def count(self, operation: str, outcome: str, seconds: float) -> None:
        calls, durations = self._series(operation, outcome)
        calls.inc()
        durations.observe(seconds)

    async def exposition(self) -> bytes:
        registry = CollectorRegistry()
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        else:
            registry.register(self._calls)
            registry.register(self._seconds)
        ProcessCollector(registry=registry)
        registry.register(_State(self._services, self._health, await self._jobs()))
        return generate_latest(registry)

    async def _jobs(self) -> list[JobState]:
        """Metrics matter most when the store has failed, so they do without it."""
        try:
            return await job_states(self._services.ledger.store)
        except Unavailable:
            return []


class _State(Collector):
    def __init__(self, services: Services, health: Health, jobs: list[JobState]) -> None:
        self._ledger, self._health, self._jobs = services.ledger, health, jobs

    def collect(self) -> Iterator[Metric]:
        ledger, health = self._ledger, self._health
        yield GaugeMetricFamily("muniment_memories", "Memories, history included.", len(ledger.index.first_rows))
        yield GaugeMetricFamily("muniment_passages", "Rows of the index.", ledger.index.columns.size)
        yield GaugeMetricFamily("muniment_log_position", "The last change that is applied.", ledger.position)
        yield GaugeMetricFamily("muniment_alerts", "Open alerts.", len(health.alerts.open))
        checks = {name: result.ok for name, result in health.results.items()}
        yield _gauges("muniment_check_ok", "Whether a health check last passed.", "check", checks)
        yield _gauges("muniment_job_ok", "Whether a job last succeeded.", "name", {j.name: j.ok for j in self._jobs})
        runs = {job.name: job.last_run.timestamp() for job in self._jobs if job.last_run}
        yield _gauges("muniment_job_last_run_timestamp_seconds", "When a job last started.", "name", runs)


def _gauges(name: str, about: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(name, about, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
