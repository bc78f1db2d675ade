import pytest

from skillpick.errors import SkillpickError
from skillpick.skills.case import Case, Message, read_cases, read_traffic

FILES = {
    "cases.jsonl": '{"request": "book it", "expected": ["a", "b"], "needs_all": true, "labelled_by": "person"}\n\n'
    '{"request": "no", "expected": [], "id": 7, "task": "t", "arguments_fit": true}',
    "cases.json": '[{"request": "book it", "expected": ["a", "b"], "needs_all": true, "labelled_by": "person"},\n\n'
    '{"request": "no", "expected": ""}]',
    "cases.yaml": "cases:\n- {request: book it, expected: [a, b], needs_all: yes, labelled_by: person}\n"
    "- request: no\n  expected:",
    "cases.csv": '\ufeffRequest;Expected;Needs all;Labelled by\r\nbook it;"a, b";TRUE;Person\r\nno;;;\r\n;;;\r\n',
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_cases(write, name):
    cases = read_cases(write(name, FILES[name]))
    assert [case.model_dump(exclude_defaults=True) for case in cases] == [
        {"request": "book it", "expected": ("a", "b"), "needs_all": True, "labelled_by": "person"},
        {"request": "no", "expected": ()},
    ]
    assert cases[1].place == f"{name}:3"
    assert read_traffic(name) == ["book it", "no"]


def test_history_is_reduced_to_text():
    parts = [{"type": "text", "text": "Look"}, {"type": "image", "source": {}}, {"type": "text", "text": "here"}]
    history = [{"role": "user", "content": parts}, {"role": "assistant", "content": None, "tool_calls": []}]
    case = Case.model_validate({"request": "and this?", "expected": "a", "history": history})
    assert case.history == (Message(role="user", content="Look\nhere"), Message(role="assistant", content=""))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"request": "a"}', '"expected" is missing'),
        ('{"request": "a", "expect": "b"}', 'Did you mean "expected"?'),
        ('{"request": "a", "expected": "b", "labeled_by": "model"}', 'Did you mean "labelled_by"?'),
        ('{"request": "a", "expected": "b", "labelled_by": "robot"}', "'person' or 'model'"),
        ('{"request": "", "expected": "b"}', "Write what the user said"),
        ('{"request": " ", "expected": "b"}', '"request"'),
        ('{"request": "a", "expected": "b", "history": ["hi"]}', '"history.0"'),
        ('{"request": "a", "expected": ', "not valid JSON"),
        ('"a"', "one JSON object a line"),
    ],
)
def test_a_bad_row_is_named(write, row, message):
    with pytest.raises(SkillpickError, match=r"^cases\.jsonl:2: ") as caught:
        read_cases(write("cases.jsonl", '{"request": "a", "expected": "b"}\n' + row))
    assert message in str(caught.value)


@pytest.mark.parametrize("separator", ",;")
def test_a_table_with_other_titles_is_told_which_it_needs(write, separator):
    with pytest.raises(SkillpickError, match=r'"request" and "expected"\. The first row has "Query", "Tool"\.'):
        read_cases(write("cases.csv", f"Query{separator}Tool\nhi{separator}greet"))


def test_traffic_needs_no_labels(write):
    assert read_traffic(write("log.txt", "\ufeffone, two\r\n\r\n {three} \r\n")) == ["one, two", "{three}"]
    assert read_traffic(write("log.jsonl", '{"request": "a"}\n{"request": "b", "expected": {}}')) == ["a", "b"]
    assert read_traffic(write("log.csv", "request,history\na,{broken")) == ["a"]


def test_an_entry_that_is_no_case_is_named_by_its_number(write):
    with pytest.raises(SkillpickError, match=r"entry 2 should be a case .* not None"):
        read_cases(write("cases.json", [{"request": "hi", "expected": []}, None]))
