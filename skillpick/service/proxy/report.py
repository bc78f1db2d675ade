"""What the proxy has done since it started: metrics, log lines, recorded requests, and the verdict of --shadow."""

import logging
from collections import Counter as Tally
from collections.abc import Sequence

from fastapi import Request
from prometheus_client import Counter
from pydantic import Field

from skillpick.service.api.common import Answer
from skillpick.service.proxy.offer import Offer, Search
from skillpick.service.state import Service, release_of
from skillpick.skills.messages import as_typed

log = logging.getLogger("skillpick")

_MOST_MISSED = 1000
_LONGEST_NAME = 200


class Summary(Answer):
    shadow: bool = Field(description="If true, nothing was trimmed, and the figures say what would have been.")
    requests: dict[str, int] = Field(description="By outcome.")
    tokens_saved: float | None = Field(description="The share of definition tokens, in the requests that were trimmed.")
    calls: int = Field(description="The tool calls that were seen: all in shadow mode, else those of trimmed requests.")
    recall: float | None = Field(description="The share of them whose tool was offered before any search.")
    missed: dict[str, int] = Field(description="The others, by tool.")
    searches: dict[str, int] = Field(
        description='By whether the model then called a tool that it found: "used" or "unused".'
    )


class Report:
    def __init__(self, service: Service) -> None:
        self._recorder, self._shadow = service.recorder, service.settings.proxy.shadow
        self._records = service.settings.recording.enabled

        def counter(name: str, about: str, label: str) -> Counter:
            return Counter(f"skillpick_proxy_{name}", about, [label], registry=service.metrics.registry)

        self._requests = counter("requests", "Requests, by what became of their tools.", "outcome")
        self._tokens = counter("tool_tokens", "Tokens of the definitions in trimmed requests.", "tools")
        self._calls = counter(
            "shadow_calls" if self._shadow else "calls", "Tool calls, by whether the tool was offered.", "offered"
        )
        self._searches = counter("searches", "Searches, by whether a tool that they found was called.", "result")
        self._missed = Tally[str]()

    def offered(self, offer: Offer) -> None:
        self._requests.labels(offer.outcome).inc()
        if offer.is_routed:
            self._tokens.labels("sent").inc(offer.tokens_sent)
            self._tokens.labels("offered").inc(offer.tokens_offered)

    def answered(self, offer: Offer, called: Sequence[str], searches: Sequence[Search]) -> None:
        for query, found in searches:
            used = [name for name in found if name in called]
            self._searches.labels("used" if used else "unused").inc()
            if query:
                self._recorder.add(query, used or None)
        if not offer.turns:
            return
        for name in called:
            self._calls.labels("false" if name in offer.left_out else "true").inc()
        for name in (name[:_LONGEST_NAME] for name in called if name in offer.left_out):
            was = "would have been" if self._shadow else "was"
            log.info("The model called a tool that %s left out.", was, extra={"fields": {"tool": name}})
            if name in self._missed or len(self._missed) < _MOST_MISSED:
                self._missed[name] += 1
        if self._records:
            self._record(offer, called)

    def _record(self, offer: Offer, called: Sequence[str]) -> None:
        # A client's notes hold files and tools' results.
        turns = [turn._replace(text=as_typed(turn.text)) if turn.role == "user" else turn for turn in offer.turns]
        if self._shadow and not offer.is_partial:
            self._recorder.add_turn(turns, called)
        elif (last := turns[-1]).role == "user" and last.text:
            # A request is recorded without its history, and the call after a "yes please" is no label for those words.
            opening = not offer.is_partial and not any(turn.role == "user" and turn.text for turn in turns[:-1])
            # A call of a tool that was offered only repeats the router's own choice.
            teaches = called and opening and not offer.left_out.isdisjoint(called)
            self._recorder.add(last.text, list(dict.fromkeys(called)) if teaches else None)

    def summary(self, request: Request) -> Summary:
        tokens, calls = _totals(self._tokens), _totals(self._calls)
        return Summary(
            revision=release_of(request).revision,
            shadow=self._shadow,
            requests=_totals(self._requests),
            tokens_saved=1 - tokens["offered"] / tokens["sent"] if tokens["sent"] else None,
            calls=calls.total(),
            recall=calls["true"] / calls.total() if calls else None,
            missed=dict(self._missed.most_common()),
            searches=_totals(self._searches),
        )


def _totals(counter: Counter) -> Tally[str]:
    samples = (sample for metric in counter.collect() for sample in metric.samples if sample.name.endswith("_total"))
    return Tally({label: int(sample.value) for sample in samples for label in sample.labels.values()})
