"""Counting requests and rounds for Prometheus, and logging each. Every label has a fixed set of values."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from zadan.values import events
from zadan.values.messages import Usage
from zadan.web.operations.logs import log

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SECONDS = (0.005, 0.02, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        labels = ["method", "route", "status"]
        self.requests = Counter("zadan_requests", "Requests answered.", labels, registry=registry)
        self.rounds = Counter("zadan_rounds", "Rounds in stored rooms.", ["outcome"], registry=registry)
        self.replies = Counter("zadan_replies", "Replies in stored rooms.", ["status"], registry=registry)
        self.tokens = Counter("zadan_tokens", "The tokens of those replies.", ["kind"], registry=registry)
        self.answer_seconds = Histogram(
            "zadan_answer_seconds", "Until an answer begins.", ["route"], buckets=_SECONDS, registry=registry
        )
        self.first_word_seconds = Histogram(
            "zadan_first_word_seconds", "Until a reply's first word.", buckets=_SECONDS, registry=registry
        )
        self.gauges = {
            name: Gauge(f"zadan_{name}", meaning, registry=registry)
            for name, meaning in {
                "open_rooms": "Rooms in memory.",
                "busy_rooms": "Rooms with a round in progress or waiting.",
                "watched_rooms": "Rooms whose events somebody follows here.",
                "peers": "Other servers that this one hears.",
            }.items()
        }

    def text(self, **gauges: int) -> bytes:
        for name, value in gauges.items():
            self.gauges[name].set(value)
        return generate_latest(self._registry)

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        method = method if method in _METHODS else "other"
        self.requests.labels(method, route, status).inc()
        self.answer_seconds.labels(route).observe(seconds)
        log("request", method=method, route=route, status=status, ms=round(seconds * 1000))


class RoundCounter:
    """Listens to the events of one room."""

    def __init__(self, metrics: Metrics, room: int) -> None:
        self._metrics, self._room = metrics, room
        self._started: float | None = None

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.TextDelta() if self._started:
                self._metrics.first_word_seconds.observe(time.monotonic() - self._started)
                self._started = None
            case events.MessageStarted():
                self._started = time.monotonic()
            case events.MessageFinished():
                self._metrics.replies.labels(event.message.status).inc()
            case events.RoundFinished():
                self._count_round(event)

    def _count_round(self, end: events.RoundFinished) -> None:
        outcome = "failed" if end.error else "finished"
        usage = sum((reply.usage for reply in end.replies if reply.usage), Usage())
        tokens = {"input": usage.input, "output": usage.output, "cached": usage.cached}
        self._metrics.rounds.labels(outcome).inc()
        for kind, count in tokens.items():
            self._metrics.tokens.labels(kind).inc(max(count, 0))
        log("round", room=self._room, outcome=outcome, replies=len(end.replies), tokens=tokens)
