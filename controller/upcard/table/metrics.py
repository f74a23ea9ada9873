"""Prometheus metrics. They are read from health and timings alone, never from a round's cards."""

from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, start_http_server

from upcard.round.state import State
from upcard_config.errors import UserError

_SECONDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0)


class Metrics:
    def __init__(self) -> None:
        self._registry = into = CollectorRegistry()

        def histogram(name: str, text: str) -> Histogram:
            return Histogram(f"upcard_{name}_seconds", text, buckets=_SECONDS, registry=into)

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(f"upcard_{name}", text, labels, registry=into)

        self._latency = histogram("latency", "From an input's arrival until it has been acted on.")
        self._commit = histogram("commit", "One durable commit to the journal.")
        self._failures = Counter("upcard_commit_failures", "Commits that failed.", registry=into)
        self._device = gauge("device_up", "Whether a device answers.", "device")
        self._holds = gauge("holds", "Holds that await a ruling.")
        self._round = gauge("round", "The number of the round being played, or the next.")
        self._outbox = gauge("outbox_messages", "MQTT messages that await the broker.")
        self._requests = gauge("pool_requests", "Requests that await the pool's answer.")
        self._pool = gauge("pool_up", "Whether the progressive can take bets.")

    @contextmanager
    def serve(self, port: int) -> Iterator[None]:
        try:
            server, _ = start_http_server(port, "127.0.0.1", self._registry)
        except OSError as error:
            raise UserError(
                f"table.metrics_port: cannot listen on port {port}: {error.strerror}. Use another."
            ) from None
        try:
            yield
        finally:
            server.shutdown()
            server.server_close()

    def acted(self, latency_ms: int, commit_ms: int) -> None:
        self._latency.observe(latency_ms / 1000)
        self._commit.observe(commit_ms / 1000)

    def commit_failed(self) -> None:
        self._failures.inc()

    def observe(self, state: State, outbox: int) -> None:
        for name, device in state.devices.items():
            self._device.labels(name).set(device.online)
        self._holds.set(len(state.holds))
        self._round.set(state.number)
        self._outbox.set(outbox)
        self._requests.set(len(state.requests))
        self._pool.set(state.pool_trouble is None)
