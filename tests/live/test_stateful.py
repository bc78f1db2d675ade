"""Any sequence of edits, publishes, retirements, roll-backs, undos and restarts, held to a model of the rules."""

import json
from copy import deepcopy
from functools import partial
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from skillpick.live import edits
from skillpick.live.definitions import definition
from skillpick.live.files import Files
from skillpick.live.opening import open_to_publish, open_to_serve
from skillpick.live.undo import roll_back, undo
from skillpick.settings import Settings
from skillpick.store.database import Store
from skillpick.store.errors import Conflict

FIELDS = ("description", "day", "size")
NAMES, FIELD, TEXT = st.sampled_from("ab"), st.sampled_from(FIELDS), st.sampled_from(["Plays.", "Books.", "Sends."])
FIRST = dict.fromkeys(FIELDS, "Plays.")


def skill(name, fields):
    properties = {argument: {"description": fields[argument]} for argument in FIELDS[1:]}
    return {"name": name, "description": fields["description"], "input_schema": {"properties": properties}}


class Catalogue(RuleBasedStateMachine):
    """The model holds each skill's fields, with a status of "live", "retired" or "out"."""

    def __init__(self, folder, address):
        super().__init__()
        self.file, self.settings = folder / "skills.json", Settings.load(sources=folder / "skills.json", store=address)
        self.files = {name: dict(FIRST) for name in "abz"}
        self.seen = deepcopy(self.files)
        self.model = {name: FIRST | {"status": "live"} for name in self.files}
        self.last_seen, self.past, self.live = deepcopy(self.files), {}, None
        self.save()
        self.restart()

    def teardown(self):
        self.live.store.close()

    def save(self):
        self.file.write_text(json.dumps([skill(*each) for each in self.files.items()]))

    def change(self, plan):
        return self.live.change(plan, "a test", "").change

    def see_files(self):
        """Only what changed in the files is applied, and a retirement outlasts everything."""
        for name, model in self.model.items():
            if name in self.files:
                model |= {key: text for key, text in self.files[name].items() if text != self.last_seen[name][key]}
                self.last_seen[name] = dict(self.files[name])
            if (name in self.files) != (name in self.seen) and model["status"] != "retired":
                model["status"] = "live" if name in self.files else "out"
        self.seen = deepcopy(self.files)

    @rule(name=NAMES, field=st.none() | FIELD, text=TEXT, stopped=st.booleans())
    def edit_or_delete_in_the_file(self, name, field, text, stopped):
        if field:
            self.files[name] = self.files.get(name, FIRST) | {field: text}
        else:
            self.files.pop(name, None)
        self.save()
        self.restart() if stopped else self.change(lambda _: [])

    @rule()
    def restart(self):
        if self.live:
            self.teardown()
        self.live = open_to_serve(self.settings, Store(self.settings.store))

    @precondition(lambda self: self.live.store.shared)
    @rule()
    def publish_the_files(self):
        live, plan = open_to_publish(self.settings, self.live.store, Files.read(self.settings), overwrite=False)
        live.change(plan, "a test", "")
        self.live.refresh()
        self.see_files()

    @rule(name=NAMES, field=FIELD, text=TEXT)
    def publish(self, name, field, text):
        if self.model[name]["status"] == "live":
            self.model[name][field] = text
            self.change(partial(edits.publish, name=name, fields=skill(name, self.model[name])))

    @rule(name=NAMES)
    def retire(self, name):
        if self.model[name]["status"] == "live":
            self.model[name]["status"] = "retired"
            self.change(partial(edits.retire, name=name))

    @rule(data=st.data(), only=st.none() | NAMES)
    def roll_back(self, data, only):
        to = data.draw(st.sampled_from(list(self.past)))
        self.change(partial(roll_back, history=self.live.history, to=to, skill=only))
        for name, then in self.past[to].items():
            if only in (None, name) and shown(then) != shown(self.model[name]):
                self.model[name] = dict(then)

    @precondition(lambda self: len(self.past) > 1)
    @rule(data=st.data())
    def undo(self, data):
        number = data.draw(st.sampled_from(list(self.past)[1:]))
        plan, undone, in_the_way = (
            partial(undo, history=self.live.history, number=number),
            deepcopy(self.model),
            False,
        )
        for name, now in self.model.items():
            before, after = self.past[number - 1][name], self.past[number][name]
            if shown(before) == shown(after) or shown(now) == shown(before):
                continue
            if "out" in (before["status"], after["status"], now["status"]):
                in_the_way |= shown(now) != shown(after)
                undone[name] = now | {"status": "out"} if before["status"] == "out" else dict(before)
            else:
                touched = {key: value for key, value in before.items() if value != after[key]}
                in_the_way |= any(now[key] not in (before[key], after[key]) for key in touched)
                undone[name] |= touched
        if in_the_way:
            with pytest.raises(Conflict) as refusal:
                self.change(plan)
            assert number < int(str(refusal.value).split("change ")[2].split()[0]) <= max(self.past)
        else:
            self.change(plan)
            self.model = undone

    @invariant()
    def it_serves_the_model_under_a_number(self):
        if not self.live.store.shared:
            self.see_files()
        release = self.live.release
        expected = {name: skill(name, each) for name, each in self.model.items() if each["status"] == "live"}
        assert {each.name: definition(each) for each in release.catalogue} == expected
        assert self.past.setdefault(release.state.number, deepcopy(self.model)) == self.model and not self.live.problems


def shown(model):
    return None if model["status"] == "out" else model


@pytest.mark.parametrize("shared", [False, True], ids=["sqlite", "postgresql"])
def test_what_is_served_follows_the_rules(shared, tmp_path, request):
    numbers = count()

    def machine():
        (folder := tmp_path / str(next(numbers))).mkdir()
        return Catalogue(folder, request.getfixturevalue("postgres").new_database() if shared else f"{folder}/store.db")

    options = {"derandomize": True, "deadline": None, "suppress_health_check": list(HealthCheck)}
    quick = settings(max_examples=12, stateful_step_count=30, phases=[Phase.generate], **options)
    run_state_machine_as_test(machine, settings=quick)
