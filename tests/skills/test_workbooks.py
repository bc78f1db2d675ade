from datetime import date

import pytest
from openpyxl import Workbook

from skillpick.errors import SkillpickError
from skillpick.skills.case import read_cases, read_traffic
from skillpick.skills.files import workbook
from skillpick.skills.skill import Skill
from skillpick.skills.sources import load_catalogue

SKILLS = [["Name", "Description"], ["book", "Book a room."]]
CASES = [["Request", "Expected"], ["get me a room", "book"]]


@pytest.fixture
def save(write):
    def save(name, change=None, **sheets):
        book = Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if change:
            change(book)
        book.save(write(name, ""))
        return name

    return save


def test_cells_read_as_they_do_in_csv(save):
    header = [None, "Name", "Description", "Core", "Version", "Examples", "Since"]
    row = [None, 404, ' 天气, "now" ', True, "1.2", "one; two\nthree", date(2024, 1, 2)]
    (skill,) = load_catalogue([save("a.xlsx", Skills=[["Our skills"], [], header, [], row])])
    assert skill == Skill(
        name="404",
        description='天气, "now"',
        core=True,
        version="1.2",
        examples=("one; two", "three"),
        Since="2024-01-02",
    )
    assert skill.place == "a.xlsx:5"


def test_every_sheet_gives_what_it_holds(save, caplog):
    more = [["description", "name"], ["Cancel a room.", "cancel"]]
    file = save("all/a.xlsx", Rooms=SKILLS, Cases=CASES, More=more)
    for source in (file, "all"):
        assert [skill.place for skill in load_catalogue([source])] == [f"{file}[Rooms]:2", f"{file}[More]:2"]
    assert [case.request for case in read_cases(file)] == read_traffic(file) == ["get me a room"]
    assert not caplog.messages


def test_a_sheet_that_is_not_read_is_named(save, refusal, caplog):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    file = save("a.xlsx", hide, Rooms=SKILLS, Old=SKILLS, People=[["Name", "Phone"], ["Ada", 1]])
    assert len(load_catalogue([file])) == 1
    assert caplog.messages == ["a.xlsx[Old]: this sheet is not read, because it is hidden."]
    assert refusal(save("a.xlsx", Rooms=SKILLS, More=[["Tool", "Description"]])).startswith("a.xlsx[More]:1: expected")
    with pytest.raises(SkillpickError, match=r"^a\.xlsx\[More\]:1: expected a header"):
        read_cases(save("a.xlsx", Cases=CASES, More=[["Query", "Expected"], ["hi", "book"]]))


def test_other_workbooks_leave_a_folder_complete(save):
    save("all/a.xlsx", Skills=SKILLS)
    save("all/b.xlsx", Cases=CASES, Sales=[["Region", "Total"], ["EU", 3]])
    assert load_catalogue(["all"]).complete


def test_a_merged_label_belongs_to_all_its_rows(save):
    rows = [*CASES, ["I need space"], ["tell me a joke"]]
    file = save("a.xlsx", lambda book: book["Cases"].merge_cells("B2:B3"), Cases=rows)
    assert [case.expected for case in read_cases(file)] == [("book",), ("book",), ()]


def test_a_failed_formula_is_not_an_empty_label(save, caplog):
    read_cases(save("a.xlsx", Cases=[*CASES, ["I need space", "=B2"]]))
    assert "the formula in B3 has no saved value" in caplog.text
    with pytest.raises(SkillpickError, match=r'^a\.xlsx:3: "expected" holds #N/A'):
        read_cases(save("a.xlsx", Cases=[*CASES, ["I need space", "#N/A"]]))


def test_a_version_that_excel_keeps_as_a_fraction_is_refused(save, refusal):
    assert "Format the column as text" in refusal(save("a.xlsx", Skills=[["Name", "Version"], ["book", 1.10]]))
    (skill,) = load_catalogue([save("a.xlsx", Skills=[["Name", "Version", "Cost"], ["book", 2, 1.5]])])
    assert (skill.version, skill.model_extra) == ("2", {"Cost": "1.5"})


def test_a_sheet_of_notes_does_not_cost_the_skills(save):
    notes = [["Column", "Description"], ["core", "Whether it is always offered"]]
    assert len(load_catalogue([save("a.xlsx", Skills=SKILLS, Notes=notes)])) == 1


def test_limits(save, refusal, monkeypatch):
    stray = save("a.xlsx", lambda book: book["Skills"].cell(1_000_000, 16_000, "x"), Skills=SKILLS)
    assert "1,000,000 rows and 16,000 columns, over the limit" in refusal(stray)
    monkeypatch.setattr(workbook, "MAX_BYTES", 1000)
    assert "once unpacked" in refusal(save("a.xlsx", Skills=SKILLS))
