import asyncio
import subprocess
import sys
import threading
from dataclasses import make_dataclass
from datetime import date

import pytest
from pydantic import BaseModel

from skillpick import SkillpickError, SkillRegistry
from skillpick.runtime.result import NeedUserInput


class Guest(BaseModel):
    name: str


def answering(value, **fields):
    registry = SkillRegistry(run={"timeout": 0.2})
    registry.register({"name": "it"} | fields, value if callable(value) else lambda _: value)
    return registry


def test_register_get_search_and_run():
    registry = SkillRegistry()
    assert (registry.search("anything"), registry.get("weather")) == ([], None)
    registry.register({"name": "weather", "description": "Gives the forecast for a city."}, lambda got: got["city"])
    assert [skill.name for skill in registry.search("will it rain?")] == ["weather"]
    registry.register({"name": "email", "description": "Sends an email."}, print)
    assert registry.search("mail this to Ann", top_k=1) == [registry.get("email")]
    assert registry.run("weather", {"city": "Oslo"}).to_dict() == {
        "status": "success",
        "data": "Oslo",
        "message": "Done.",
    }
    assert registry.run("wether").suggestion == 'Did you mean "weather"?'


def test_bad_registrations_change_nothing():
    registry = answering(1)
    with pytest.raises(SkillpickError, match="defined twice"):
        registry.register({"name": "it"}, lambda _: 2)
    with pytest.raises(SkillpickError, match="one dict"):
        registry.register({"name": "other"}, lambda a, b: 2)
    assert (registry.run("it").data, registry.get("other")) == (1, None)


def test_a_definition_runs_once_it_has_a_handler():
    registry = SkillRegistry({"name": "it", "description": "From a tool list."})
    assert registry.run("it").code == "NOT_RUNNABLE"
    registry.register("it", lambda _: 1)
    assert registry.run("it").data == 1


def test_functions_get_the_types_that_they_ask_for():
    async def book(day: date, guests: list[Guest], floor: int = 2):
        return {"day": day.replace(day=9), "first": guests[0], "floor": floor}

    registry = SkillRegistry(book)
    result = registry.run("book", {"day": "5 March 2027", "guests": '[{"name": "Ann"}]'})
    assert result.data == {"day": "2027-03-09", "first": {"name": "Ann"}, "floor": 2}
    assert 'write "floor" in its place' in registry.run("book", {"day": "today", "guests": [], "flor": 1}).suggestion


@pytest.mark.parametrize(
    ("returned", "status", "message"),
    [
        ({"error": "NO_ROOM", "message": "It is full."}, "error", "It is full."),
        ({"error": None, "status": "success"}, "success", "Done."),
        ({"status": "success", "data": 1, "message": "Say it briefly."}, "success", "Say it briefly."),
        ({"status": "need_user_input", "message": "Which?"}, "need_user_input", "Which?"),
        ({"status": "error", "message": "Declined."}, "error", "Declined."),
        ({"status": "ERROR", "code": 402, "error": "It was declined.", "id": 7}, "error", "It was declined."),
        ({"status": "error", "why": "late"}, "error", 'The skill answered {"status": "error", "why": "late"}'),
        ({"error": {"code": 402, "message": "Declined."}}, "error", "Declined."),
        ({"error": True, "message": "Declined."}, "error", "Declined."),
        (make_dataclass("Charge", ["status", "message"])("error", "Declined."), "error", "Declined."),
        ({"error": 0.03, "status": "fitted"}, "success", "Done."),
        ({"status": "success", "data": {"status": "error"}}, "success", "Done."),
        ({"status": "need_user_input", "message": "Which?", "options": [1, 2]}, "need_user_input", "Which?"),
        (NeedUserInput(message="Which?"), "need_user_input", "Which?"),
    ],
)
def test_what_a_skill_can_answer(returned, status, message):
    result = answering(returned).run("it")
    assert (result.status, result.message) == (status, message)


def test_output_is_validated():
    schema = {"properties": {"total": {"type": "number"}}}
    result = answering({"total": "3"}, output_schema=schema).run("it")
    assert (result.code, '"total" must be a number' in result.message) == ("INVALID_OUTPUT", True)
    assert answering(float("nan")).run("it").code == "INVALID_OUTPUT"


def test_dependencies_are_suggested_and_may_be_registered_later():
    registry = answering({"error": "DEPENDENCY_FAILED", "message": "Not signed in."}, dependencies=["login"])
    assert registry.run("it").code == "NOT_RUNNABLE"
    registry.register({"name": "login"}, print)
    assert registry.run("it").suggestion == 'Call "login" first.'


def test_instructions_are_returned(write):
    file = write("pdf/SKILL.md", "---\ndescription: PDFs.\n---\nUse qpdf.")
    assert SkillRegistry(file).run("pdf").data == {"instructions": "Use qpdf."}


async def exit_later(_):
    sys.exit(3)


async def time_out_inside(_):
    raise TimeoutError


@pytest.mark.parametrize("handler", [lambda _: 1 / 0, sys.exit, exit_later, time_out_inside])
def test_what_a_handler_raises_is_a_result(handler):
    assert answering(handler).run("it").code == "SKILL_FAILED"
    assert asyncio.run(answering(handler).arun("it")).code == "SKILL_FAILED"


def test_a_hung_function_is_left_behind():
    release = threading.Event()
    results = [answering(lambda _: release.wait(), read_only=safe).run("it") for safe in (True, False)]
    release.set()
    assert [(each.code, "safe" in each.suggestion) for each in results] == [("TIMEOUT", True), ("TIMEOUT", False)]


def test_threads_are_used_again_but_never_one_that_hangs():
    release = threading.Event()
    registry = answering(lambda got: release.wait() if got else threading.current_thread().name)
    assert {registry.run("it", {"hang": True}).code for _ in range(2)} == {"TIMEOUT"}
    assert len({registry.run("it").data for _ in range(100)}) < 50
    release.set()


def test_a_name_past_the_limit_is_not_cut_to_another():
    registry = SkillRegistry()
    registry.register({"name": (name := "a" * 300)}, lambda _: 1)
    assert registry.run(name).data == 1
    refused = registry.run(name + "bc")
    assert (refused.code, "limit of 300" in refused.message) == ("UNKNOWN_SKILL", True)


@pytest.mark.parametrize("caller_leaves", [True, False])
def test_an_async_handler_runs_on_the_callers_loop_and_is_cancelled(caller_leaves):
    async def main():
        started, ended, loop = asyncio.Event(), asyncio.Event(), asyncio.get_running_loop()

        async def hang(_):
            assert asyncio.get_running_loop() is loop
            try:
                started.set()
                await asyncio.Event().wait()
            finally:
                ended.set()

        registry = SkillRegistry(run={"timeout": 60 if caller_leaves else 0.5})
        registry.register({"name": "it"}, hang)
        call = asyncio.create_task(registry.arun("it"))
        await started.wait()
        assert call.cancel() if caller_leaves else (await call).code == "TIMEOUT"
        await ended.wait()

    asyncio.run(asyncio.wait_for(main(), 20))


def test_those_who_only_route_do_not_import_the_runtime():
    check = "import sys, skillpick.cli; sys.exit('skillpick.runtime.runner' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize(
    ("answer", "of_a_write", "of_a_read"),
    [
        ({"status": "failed"}, "error", "success"),
        ({"success": False}, "error", "success"),
        ({"ok": False}, "error", "success"),
        ({"isError": True}, "error", "success"),
        ({"error": ["bad"]}, "error", "success"),
        ({"error": {"type": "card_error"}}, "error", "success"),
        ({"error": 404}, "error", "success"),
        ({"error": 404, "message": "Gone."}, "error", "error"),
        ({"ok": False, "error": "no_channel"}, "error", "error"),
        ({"status": "success", "error": {"code": 0, "message": "ok"}}, "success", "success"),
        ({"error": {"code": 0, "message": "ok"}, "data": [1]}, "success", "success"),
        ({"ok": True, "status": "failed"}, "success", "success"),
        ({"success": 0, "skipped": 3, "error": []}, "success", "success"),
    ],
)
def test_a_write_fails_however_it_says_so(runner, answer, of_a_write, of_a_read):
    handlers = dict.fromkeys(["write", "read"], lambda _: answer)
    skills = runner({"name": "write"}, {"name": "read", "read_only": True}, handlers=handlers)
    assert (skills.run("write").status, skills.run("read").status) == (of_a_write, of_a_read)
