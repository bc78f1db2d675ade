import pytest

from skillpick import Router
from skillpick.improve.lint import findings

WEATHER = {"name": "get_forecast", "description": "Gives the rain, wind and temperature expected in a city this week."}
SEND = {"name": "send_email", "description": "Sends an email message to a recipient, with a subject and a body."}
COMPOSE = {"name": "send_email_message", "description": "Sends an email message to a recipient, with a subject."}


def found(*skills, ignore=("overlap",)):
    return findings(Router.load([WEATHER, *skills]), ignore)


def named(found):
    return [(finding.rule, *(skill.name for skill in finding.skills)) for finding in found]


@pytest.mark.parametrize(
    ("rule", "fields", "quoted"),
    [
        ("vague-name", {"name": "processData2"}, "Cancels an order"),
        ("vague-name", {"name": "do_stuff"}, "aliases"),
        ("vague-name", {"name": "数据处理工具"}, "aliases"),
        ("thin-description", {"description": ""}, "no description"),
        ("thin-description", {"description": "TODO: write a proper description of this"}, "placeholder"),
        ("thin-description", {"description": "Cancels the given order."}, "adds nothing"),
        ("thin-description", {"description": "A helper tool for various things."}, "adds nothing"),
        ("thin-description", {"description": "用于处理各种数据。"}, "当用户"),
        ("no-when", {"body": "1. Find the order."}, "Use when"),
        ("no-when", {"description": "取消尚未发货的订单，并把货款退回原账户。", "body": "先查订单。"}, "当用户"),
    ],
)
def test_weak_wording_is_found_with_a_fix(rule, fields, quoted):
    skill = {"name": "cancel_order", "description": "Cancels an order that has not shipped, and refunds it."} | fields
    (finding,) = found(skill)
    assert finding.rule == rule
    assert quoted in finding.problem + finding.fix


@pytest.mark.parametrize(
    "skill",
    [
        {"name": "delete_task", "description": "Removes a task from the board for good."},
        {"name": "run", "description": "Starts the nightly build.", "aliases": ["start_build"]},
        {"name": "cancel_order", "description": "Cancel order", "examples": ["I no longer want the lamp"]},
        {"name": "pdf", "description": "Fills in forms. Use when the user has a PDF.", "body": "Open it."},
        {"name": "取消订单", "description": "撤销尚未发货的订单。当用户不想要商品时使用。", "body": "先查订单。"},
    ],
)
def test_sound_skills_are_left_alone(skill):
    assert found(skill) == []


def test_parameters_that_a_model_must_guess():
    properties = {
        "q": {"type": "string"},
        "broken": True,
        "start_date": {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "The first day."},
        "开始时间": {"type": "string", "description": "什么时候开始"},
        "end_date": {"type": "string", "description": "The last day, as YYYY-MM-DD."},
        "due_date": {"type": "string", "format": "date", "description": "When it is due."},
        "order_id": {"type": "string"},
        "size": {"enum": ["small", "large"]},
        "floor": {"type": "integer"},
    }
    description = "Finds hotel rooms that are free.\n\nArgs:\n  floor (int): The lowest floor."
    bare, loose = found({"name": "find_rooms", "description": description, "input_schema": {"properties": properties}})
    assert bare.problem == 'Nothing describes "q", "broken".'
    assert loose.problem == 'A model must guess how to write "start_date", "开始时间".'
    assert '"format": "date" to "start_date"' in loose.fix


def test_many_copies_are_one_finding():
    copies = [SEND | {"name": f"mailer_{letter}"} for letter in "abcdefghijkl"]
    assert named(found(*copies, ignore=())) == [("duplicate", *(copy["name"] for copy in copies))]


def test_an_overlap_is_found_and_its_fix_clears_it():
    assert named(found(SEND, COMPOSE, ignore=())) == [("overlap", "send_email", "send_email_message")]
    assert found(SEND | {"constraints": ["For a draft, use send_email_message."]}, COMPOSE, ignore=()) == []


def test_an_overlap_in_chinese():
    skills = [
        {"name": "查询订单物流", "description": "查询订单的物流状态和快递的配送进度。"},
        {"name": "查询订单快递", "description": "查询订单的快递状态和物流的配送进度情况。"},
        {"name": "预订会议室", "description": "按日期和人数预订一间空闲的会议室。"},
    ]
    assert named(found(*skills, ignore=())) == [("overlap", "查询订单快递", "查询订单物流")]


def test_a_tended_catalogue_gets_few_findings(router):
    assert len(findings(router)) < len(router.catalogue) / 8


def test_the_command_shows_the_worst_and_fails_only_when_strict(cli, write):
    skills = write("skills.jsonl", [{"name": f"{colour}\x1b[2J_lamp"} for colour in "abcdefgh"])
    lint = ("lint", "-c", skills, "--ignore", "overlap")
    shown = cli(*lint)
    assert (shown.code, shown.out.count("Fix:"), "\x1b" in shown.out) == (0, 5, False)
    assert cli(*lint, "--all").out.count("Fix:") == 8
    strict = cli(*lint, "--strict", "--json")
    assert (strict.code, strict.json["findings"][7]["place"]) == (1, f"{skills}:8")
    assert cli(*lint, "--strict", "--ignore", "thin-description").code == 0


def test_an_unknown_rule_is_refused(cli, workplace):
    refused = cli("lint", "-c", workplace / "skills", "--ignore", "overlaps")
    assert (refused.code, "duplicate, overlap" in refused.err) == (2, True)
