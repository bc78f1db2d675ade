"""Revisions and cached fits rest on METHOD_VERSION, so code that changes a route must raise it.

To record the routes again, run this file: python tests/router/test_recorded_routes.py
"""

import json
import sys
from pathlib import Path

import pytest

from skillpick import Router
from skillpick.router import parameters
from skillpick.router.learn.data import TrainingData
from skillpick.settings import Settings
from skillpick.skills.case import read_cases
from skillpick.skills.sources import load_catalogue

RECORDING = Path(__file__).with_name("recorded_routes.json")
WORKPLACE = Path(__file__).parents[2] / "examples" / "workplace"
RECORD_AGAIN = "python tests/router/test_recorded_routes.py"
RAISE = f"Routes changed. If you meant that, raise METHOD_VERSION in router/parameters.py, then run: {RECORD_AGAIN}"
# Of a confidence. Processors round differently: AVX2 against AVX-512 with VNNI gives 0.008 and 0.0005.
LARGEST_CHANGE, MEAN_CHANGE = 0.06, 0.005

HOTEL = [{"role": "user", "content": "I need to cancel my hotel booking"}, {"role": "assistant", "content": "Shall I?"}]
PASTED = "".join(f"On day {day} the supplier sent a revised quote, and finance wants it checked. " for day in range(15))
SPECIAL = [
    ("yes, go ahead", HOTEL),
    ("and the flight too", HOTEL),
    ("how many holidays do I have left?", HOTEL),
    ("book a room for Friday and reset my password", []),
    ("use `send_email` for the minutes", []),
    (f"Translate this into French.\n{PASTED[:700]}", []),
    (f"{PASTED}\nForward this to legal.", []),
]


def routes():
    """For each kind of router, each request's best matches with their confidences."""
    catalogue = load_catalogue([WORKPLACE / "skills"])
    cases, examples, more = (
        [case for case in read_cases(WORKPLACE / f"{name}.jsonl") if case.request.isascii()]
        for name in ("cases", "examples", "more_examples")
    )
    asked = [(case.request, case.history) for case in cases[::16]] + SPECIAL
    found = {}
    for name, data, requests in [
        ("descriptions", {}, asked),
        ("examples", {"examples": examples[: len(examples) // 2]}, asked),
        ("calibrated", {"examples": examples, "calibration": cases[1::4]}, asked),
        ("traffic", {"traffic": [case.request for case in examples + more]}, asked),
        ("multilingual", {}, [("明天下午三点有空的会议室吗？", []), ("olvidé mi contraseña y no puedo entrar", [])]),
    ]:
        # A transient router never takes its fit from the cache, where it would hide a change.
        router = Router(catalogue, Settings(), TrainingData.of(catalogue, **data), transient=True)
        for number, (request, history) in enumerate(requests):
            matches = router.route(request, 3, history).matches
            found[f"{name} {number}: {request[:40]}"] = {match.name: round(match.confidence, 3) for match in matches}
    return found


def changes(before, after):
    """For each route in both, the largest change in a confidence. Near ties may swap places without counting."""

    def confidence(matches, name):
        return matches.get(name, min(matches.values()))

    return {
        key: max(abs(confidence(before[key], name) - confidence(after[key], name)) for name in before[key] | after[key])
        for key in before.keys() & after.keys()
    }


def are_alike(moved):
    return max(moved.values()) <= LARGEST_CHANGE and sum(moved.values()) / len(moved) <= MEAN_CHANGE


def test_routes_are_those_recorded_for_this_version_of_the_method():
    recorded, now = json.loads(RECORDING.read_bytes()), routes()
    assert recorded["method"] == parameters.method(), f"The version or a parameter changed. Run: {RECORD_AGAIN}"
    assert recorded["routes"].keys() == now.keys(), f"The requests changed. Run: {RECORD_AGAIN}"
    moved = changes(recorded["routes"], now)
    assert are_alike(moved), f"{RAISE}\nMoved most: {sorted(moved, key=moved.get)[-3:]}"


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.setattr(parameters, "METHOD_VERSION", 0),
        lambda patch: patch.setattr(parameters.Hybrid, "bm25_weight", 0.3),
        lambda patch: patch.setitem(parameters.COEFFICIENTS["continues"], "intercept", 0),
    ],
)
def test_the_version_and_the_numbers_decide_the_revision_and_the_cached_fit(tools, monkeypatch, empty_cache, change):
    before = Router.load(tools).revision
    change(monkeypatch)
    assert Router.load(tools).revision != before
    assert len(list(empty_cache.glob("fit/*"))) == 2


if __name__ == "__main__":
    recorded, now = json.loads(RECORDING.read_bytes()), routes()
    if recorded["method"] == parameters.method() and not are_alike(changes(recorded["routes"], now)):
        sys.exit(RAISE)
    lines = ",\n".join(f"  {json.dumps(key, ensure_ascii=False)}: {json.dumps(each)}" for key, each in now.items())
    RECORDING.write_text(f'{{"method": "{parameters.method()}", "routes": {{\n{lines}\n}}}}\n', "utf-8")
