"""What /metrics tells Prometheus."""

from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from skillpick.live.catalogue import LiveCatalogue

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60)


class Metrics(Collector):
    """Other parts of the service add theirs to `registry`."""

    def __init__(self, live: LiveCatalogue) -> None:
        self._live = live
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(self)
        # Finding a series by its labels costs more than counting in it.
        self.answers = cache(
            Counter("skillpick_answers", "HTTP answers.", ["path", "status"], registry=registry).labels
        )
        self.routes = cache(Counter("skillpick_routes", "Routed requests.", ["decision"], registry=registry).labels)
        seconds = Histogram(
            "skillpick_answer_seconds", "Time to answer.", ["path"], registry=registry, buckets=_BUCKETS
        )
        self.seconds = cache(seconds.labels)

    def collect(self) -> Iterator[Metric]:
        release, problems = self._live.release, self._live.problems
        yield InfoMetricFamily("skillpick_live", "The revision being served.", {"revision": release.revision or ""})
        yield GaugeMetricFamily(
            "skillpick_change", "The number of the store's change being served.", release.state.number
        )
        yield GaugeMetricFamily("skillpick_skills", "Skills in the catalogue.", len(release.skills))
        yield GaugeMetricFamily("skillpick_problems", "Reasons why what is served is not the latest.", len(problems))
