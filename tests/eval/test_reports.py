import csv
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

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


@pytest.fixture
def hostile(write):
    """Cases that are all wrong, in a catalogue with a hostile name."""
    name = "<img src=x>|[a](b)"
    skills = write("skills.json", [{"name": name, "description": "Bake bread."}, {"name": "other_one"}])
    cases = [{"request": f"{text} other_one", "expected": name, "tags": [text]} for text in HOSTILE]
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
    assert [row["request"] for row in rows[3:5]] == ['\'=HYPERLINK("x");=1+1 other_one', "'@SUM(A1) other_one"]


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
    traffic = write("traffic.jsonl", [{"request": f"{HOSTILE[2]} other_one"}])
    verdict = cli("gate", *hostile, "--traffic", traffic, "--junit", tmp_path / "gate.xml", "--json").json
    (suite,) = ElementTree.parse(tmp_path / "gate.xml").getroot()
    assert [test.get("name") for test in suite.iter("testcase")] == [check["name"] for check in verdict["checks"]]
    assert [failure.get("message") for failure in suite.iter("failure")] == verdict["reasons"]
    assert int(suite.get("failures")) == len(verdict["reasons"]) > 0
    assert "]]> 中文" in suite.find("system-out").text


def test_a_report_that_cannot_be_written_is_bad_input(cli, hostile, tmp_path):
    done = cli("eval", *hostile, "--html", tmp_path)
    assert done.code == 2 and "cannot be written" in done.err
