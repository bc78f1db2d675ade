import csv
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import sync_playwright

from tests.eval.test_runs import CITIES, run
from tests.eval.test_triggers import LOAF, TEA, should
from tests.programs import program

HOSTILE = [
    "<script>alert(1)</script> <img src=x onerror=alert(1)> & </table></svg>",
    "a | b \\| c `` ` ![x](http://example.test/x.png) **bold** @everyone",
    "line\n\n# heading \x1b[2J \x00 \x0b ]]> \uffff 中文",
    '=HYPERLINK("x");=1+1',
    " \t@SUM(A1)",
]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def read(file):
    """The words of a report, without its styles."""
    return " ".join(Page(file.read_text("utf-8").partition("</head>")[2]).text.split())


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)


@pytest.fixture
def hostile(write):
    """Cases that are all wrong, in a catalogue with a hostile name."""
    name = "<img src=x>|[a](b)"
    skills = write("skills.json", [{"name": name, "description": "Bake bread."}, {"name": "other_one"}])
    cases = [{"request": f"{text}. Can you run other_one?", "expected": name, "tags": [text]} for text in HOSTILE]
    cases += [{"request": f"other_one {number}", "expected": name} for number in range(5)]
    return "-c", skills, write("cases.jsonl", cases), "--model", "sentence-transformers/all-MiniLM-L6-v2"


def test_the_page_is_whole_and_requests_stay_text(cli, hostile, tmp_path):
    done = cli("eval", *hostile, "--html", tmp_path / "new" / "report.html")
    assert done.code == 0 and "\x1b" not in done.out
    page = Page((tmp_path / "new" / "report.html").read_text("utf-8"))
    assert not page.tags & {"script", "img", "link", "a"}
    assert not page.attributes & {"src", "href", "onerror"}
    assert HOSTILE[0] in page.text and "中文" in page.text and "svg" in page.tags
    for title in (
        "Reliability",
        "Precision against coverage",
        "Recall by k",
        "Confusions",
        "By mode",
        "no case covers",
    ):
        assert title in page.text


@pytest.mark.parametrize("expected", ["book_room", []])
def test_a_single_case_makes_a_page(cli, four_skills, naming, write, tmp_path, expected):
    cases = write("cases.jsonl", naming("book_room", expected=expected))
    assert cli("eval", "-c", four_skills, cases, "--html", tmp_path / "report.html", "--mode", "full").code == 0


def test_a_spreadsheet_finds_no_formula(cli, hostile, tmp_path):
    cli("eval", *hostile, "--csv", tmp_path / "results.csv")
    with (tmp_path / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["right"] for row in rows] == ["False"] * 10
    assert [row["request"] for row in rows[3:5]] == [
        '\'=HYPERLINK("x");=1+1. Can you run other_one?',
        "'@SUM(A1). Can you run other_one?",
    ]


def test_markdown_renders_requests_and_names_as_text(cli, hostile, tmp_path):
    assert cli("gate", *hostile, "--markdown", tmp_path / "gate.md").code == 1
    rendered = MarkdownIt().enable("table").render((tmp_path / "gate.md").read_text("utf-8"))
    page = Page(rendered)
    assert page.tags == {
        "h2",
        "ul",
        "li",
        "p",
        "code",
        "details",
        "summary",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert "skillpick gate: failed" in page.text and "<img src=x>|[a](b) (0 of 10)" in page.text
    assert HOSTILE[0] in page.text and "**bold** @everyone" in page.text
    assert rendered.count("<td><code>other_one</code></td>") == 10


def test_junit_has_a_test_for_each_check(cli, hostile, write, tmp_path):
    traffic = write("traffic.jsonl", [{"request": f"{HOSTILE[2]}. Can you run other_one?"}])
    verdict = cli("gate", *hostile, "--traffic", traffic, "--junit", tmp_path / "gate.xml", "--json").json
    (suite,) = ElementTree.parse(tmp_path / "gate.xml").getroot()
    assert [test.get("name") for test in suite.iter("testcase")] == [check["name"] for check in verdict["checks"]]
    assert [failure.get("message") for failure in suite.iter("failure")] == verdict["reasons"]
    assert int(suite.get("failures")) == len(verdict["reasons"]) > 0
    assert "]]> 中文" in suite.find("system-out").text


def test_a_report_that_cannot_be_written_is_bad_input(cli, hostile, tmp_path):
    done = cli("eval", *hostile, "--html", tmp_path)
    assert done.code == 2 and "cannot be written" in done.err


@pytest.fixture
def reported(cli, tmp_path, monkeypatch):
    """reported("gate", ...) gives the words of that command's report."""
    monkeypatch.chdir(tmp_path)

    def reported(*arguments, code=0):
        done = cli(*arguments, "--html", "report.html")
        assert done.code == code, done.err
        return read(tmp_path / "report.html")

    return reported


def test_a_report_opens_with_the_gates_verdict_and_then_the_worst_skill(cli, reported, four_skills, naming, write):
    history = [{"role": "user", "content": "an earlier turn"}]
    good = write("good.jsonl", naming("book_room", 20))
    bad = write("bad.jsonl", naming("book_room", 5, expected="send_email", history=history))
    revision = cli("gate", "-c", four_skills, good, "--json").json["revision"]
    assert reported("eval", "-c", four_skills, good).startswith("skillpick eval Meets the floors 100.0%")
    assert reported("gate", "-c", four_skills, good).startswith("skillpick gate Passes the gate 100.0%")
    for command, code in (("eval", 0), ("gate", 1)):
        assert in_order(
            reported(command, "-c", four_skills, good, bad, code=code),
            f"skillpick {command} Fails the gate 80.0%",
            "under the floor of 85%",
            f"Revision {revision} Skills skills.json Cases good.jsonl, bad.jsonl Fix these first",
            "send_email",
            "Loses 5 of 5 cases: 5 to book_room User: an earlier turn",
            "Takes 5 cases: 5 from send_email",
            "All misses (5)",
        )


def test_eval_is_held_to_the_projects_floors_and_baseline(reported, four_skills, naming, write):
    cases = write("cases.jsonl", naming("book_room", 20))
    write("skillpick.toml", 'sources = "skills.json"\ngate.baseline = "gone.json"\ngate.floors.top1 = 0.99')
    assert in_order(reported("eval", "-c", four_skills, cases), "Fails the gate", "floor of 99%", "gone.json")


def test_a_models_labels_do_not_make_a_release_look_passing(reported, four_skills, naming, write):
    cases = write("cases.jsonl", naming("book_room", 20, labelled_by="model"))
    for command, code in (("eval", 0), ("gate", 1)):
        assert in_order(
            reported(command, "-c", four_skills, cases, code=code), "Fails the gate", "--allow-model-labels"
        )


def test_compare_gives_its_verdict_first_in_every_form(cli, reported, four_skills, naming, write, tmp_path):
    cases = write("cases.jsonl", naming("book_room", 12) + naming("tune_in", 8, expected="play_music"))
    good, bad = (write(f"{name}.yaml", {name: {"aliases": ["tune_in"]}}) for name in ("play_music", "send_email"))
    worse = "compare", cases, "-c", four_skills, "--overlay", good, "--against-overlay", bad
    assert cli(*worse).out.startswith("Worse: accuracy went from 100.0% to 60.0%")
    assert in_order(
        reported(*worse, "--markdown", "comment.md"),
        "Worse; fails the gate 100.0% → 60.0%",
        "Overlay before play_music.yaml Overlay after send_email.yaml",
        "Broken (8)",
        "Before: selects play_music",
        "After: selects send_email",
    )
    comment = (tmp_path / "comment.md").read_text("utf-8")
    assert comment.startswith("## ❌ skillpick compare: Worse; fails the gate") and str(tmp_path) not in comment
    better = "compare", cases, "-c", four_skills, "--overlay", bad, "--against-overlay", good
    assert in_order(reported(*better), "Better; meets the floors", "Fixed (8)")
    assert cli(*better, "--markdown", cases).code == 2


def test_a_comment_fits_and_keeps_requests_as_text(cli, four_skills, naming, write, tmp_path):
    names = [f"{'`' * 190}{number}" for number in range(11)]
    sides = [
        write(f"{side}.json", [{"name": side + name, "aliases": [f"job_{at}"]} for at, name in enumerate(names)])
        for side in "ab"
    ]
    texts = [f"{text} {'😀' * 200}" for text in (HOSTILE * 3)[:11]]
    rows = [
        {"request": f"Please run job_{at} now.\n{side}{side} {text}", "expected": side + name}
        for at, (name, text) in enumerate(zip(names, texts, strict=True))
        for side in "ab"
    ]
    file = tmp_path / "comment.md"
    cli("compare", write("cases.jsonl", rows), "-c", sides[0], "--against", sides[1], "--markdown", file)
    assert 50_000 < file.stat().st_size <= 60_000 and re.search(r"Broken \(\d of 11", file.read_text("utf-8"))
    rendered = MarkdownIt().enable("table").render(file.read_text("utf-8"))
    assert not Page(rendered).tags & {"a", "img", "script", "h1"} and HOSTILE[0] in Page(rendered).text
    assert "@everyone" not in re.sub("<code>.*?</code>", "", rendered)
    broken = rendered[: rendered.index("</table>")]
    assert broken.count("<td><code>") == 3 * (broken.count("<tr>") - 1) > 0


def test_reports_of_trigger_tests(reported, write, tmp_path):
    for name, description in {"bake": "Bake a loaf of sourdough bread.", "brew": "Brew a pot of tea."}.items():
        write(f"pack/{name}/SKILL.md", f"---\ndescription: {description}\n---\n")
    write("pack/bake/evals/trigger-eval.json", should(LOAF) + should(TEA, trigger=False))
    assert "Every trigger test passes" in reported("eval", "-c", "pack")
    shutil.copytree("pack", "before")
    write("pack/bake/SKILL.md", "---\ndescription: Make a pot of green tea.\n---\n")
    write("pack/brew/SKILL.md", "---\ndescription: Rescue a flat sourdough loaf.\n---\n")
    write("pack/bake/evals/more-trigger-evals.json", should("use /bake now", trigger=False))
    listed = "Skills that fail their trigger tests", "Loses 1 of 1 case: 1 to brew", "from near misses", LOAF
    assert in_order(reported("gate", "-c", "pack", code=1), *listed, "Should not go to bake")
    assert in_order(reported("compare", "-c", "before", "--against", "pack", "--markdown", "pr.md"), "Broken", LOAF)
    assert in_order((tmp_path / "pr.md").read_text("utf-8"), "❌ skillpick", "Broken", LOAF, listed[0])


def test_reports_of_runs(reported, write, workplace, tmp_path):
    runs = write(
        "runs.jsonl", [run(f"Book me the flight to {city}", "book_flight", "verify_fapiao") for city in CITIES]
    )
    train = write("train.jsonl", [run(f"A seat on a plane, {way}", "book_flight", "verify_fapiao") for way in "NW"])
    given = runs, "-c", workplace / "skills"
    missed = "Calls whose tool was not offered", "verify_fapiao", "call_recall", "run_recall", "tools_offered", "Minsk"
    assert in_order(reported("eval", *given), *missed)
    gated = reported("gate", *given, "--floor", "call_recall=0.9", code=1)
    assert in_order(gated, "Fails the gate 50.0% call_recall, against a floor of 90.0%", *missed)
    compared = reported("compare", *given, "--against-examples", train, "--markdown", "pr.md")
    for text in (compared, (tmp_path / "pr.md").read_text("utf-8")):
        assert in_order(text, "Better", "run_recall went from 0.0% to 100.0%", "Fixed", "Oslo", "tools_offered")


CUT = """() => [...document.querySelectorAll("html, body *:not(svg *)")]
    .filter((it) => it.tagName == "DETAILS" || it.getBoundingClientRect().right > innerWidth
        || (it.tagName != "svg" && getComputedStyle(it).overflow != "visible"))
    .map((it) => it.outerHTML.slice(0, 80))"""


def test_nothing_is_folded_scrolled_or_cut_on_a_phone_or_on_paper(cli, hostile, write, tmp_path):
    rows = [{"request": f"other_one {'x' * 400} {name}", "expected": name} for name in ("other_one", [])]
    long = write("long.jsonl", rows)
    other = write("other.yaml", {"other_one": {"hidden": True}})
    commands = [("eval", "--stress"), ("gate",), ("compare", "--against-overlay", other)]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        for command, *more in commands:
            file = tmp_path / f"{command}.html"
            cli(command, *hostile, long, *more, "--html", file)
            assert not Page(file.read_text("utf-8")).tags & {"script", "img", "link", "a"}
            tab.goto(file.as_uri())
            for media, width in (("screen", 360), ("print", 680)):
                tab.emulate_media(media=media)
                tab.set_viewport_size({"width": width, "height": 800})
                assert tab.evaluate(CUT) == [] and "x" * 400 in tab.inner_text("main")
