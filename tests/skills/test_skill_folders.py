import pytest

from skillpick.skills.sources import load_catalogue


def test_front_matter_as_it_is_really_written(reported):
    catalogue = load_catalogue([reported / "skill-front-matter"])
    assert {skill.name: (skill.description, skill.body) for skill in catalogue} == {
        "count-stock": ("Count stock on a shelf.", "Count from left to right."),
        "label-boxes": ("Print box labels. Covers: sizes, barcodes", "Ask for the box size first."),
    }
    no_header, template = catalogue.problems
    assert "no-header/SKILL.md:1: no front matter" in no_header
    assert 'template-left/SKILL.md:1: "name"' in template


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Fixes issue #12, if it's C#", "Fixes issue #12, if it's C#"),
        ("Use when:\n  one: thing\n  or two", "Use when: one: thing or two"),
        ('"Deck" means slides', '"Deck" means slides'),
        ("[beta] Draws `charts`", "[beta] Draws `charts`"),
        ("`git` helper", "`git` helper"),
        ('"Quoted: #1" # a comment', "Quoted: #1"),
        (">-\n  Folded: #1\n  --- text", "Folded: #1 --- text"),
    ],
)
def test_descriptions_that_are_only_nearly_yaml(write, written, meant):
    text = f"---\nname: unlike-its-folder # why not\ndescription: {written}\ntags: [a]\n---\nOne\n---\nTwo\n"
    (skill,) = load_catalogue([write("folder/SKILL.md", text)])
    assert (skill.name, skill.description, skill.tags, skill.body) == (
        "unlike-its-folder",
        meant,
        ("a",),
        "One\n---\nTwo",
    )


def test_dependencies_in_front_matter_are_software(write):
    (skill,) = load_catalogue([write("a/SKILL.md", "---\ndescription: A.\ndependencies: pandas>=2\n---")])
    assert (skill.dependencies, skill.model_extra) == ((), {"packages": "pandas>=2"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("---\nname: a\n---", 'needs a "description:"'),
        ("---\nname: a\ndescription: A.", "no front matter"),
        ("---\nname: a\ndescription: [cut off\n---", "in what starts on line 3"),
    ],
)
def test_bad_front_matter(write, refusal, text, message):
    assert message in refusal(write("a/SKILL.md", text))


def test_skill_yaml_is_read_without_running_its_code(write):
    write("count_words/core.py", "raise SystemExit")
    text = """
    description: Count words.
    inputs:
      - {name: path, type: string, required: yes, description: The file.}
      - {name: skip, type: list, items: string, default: []}
      - {name: unit, type: string, enum: [word, line]}
    outputs: {type: object}
    """
    write("count_words/skill.yaml", text)
    skill = load_catalogue(["count_words"])["count_words"]
    assert skill.output_schema == {"type": "object"}
    assert skill.input_schema == {
        "type": "object",
        "properties": {
            "path": {"type": "string", "description": "The file."},
            "skip": {"type": "array", "items": {"type": "string"}, "default": []},
            "unit": {"type": "string", "enum": ["word", "line"]},
        },
        "required": ["path"],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("inputs: [{type: string}]", '"inputs.0.name": Field required'),
        ("inputs: [{name: a, type: strng}]", "not 'strng'"),
        ("inputs: [{name: a}, {name: a}]", "the same name"),
        ("inputs: []\ninput_schema: {}", "not both"),
    ],
)
def test_bad_inputs(write, refusal, text, message):
    assert message in refusal(write("a/skill.yaml", text))


def test_prose_may_start_on_the_next_line_and_hold_a_hash(write):
    header = "description:\n  Use when: a box is full\n  or torn\nwhen_to_use: issue #12 comes up\n"
    (skill,) = load_catalogue([write("pack/SKILL.md", f"---\n{header}---\n")])
    assert (skill.description, skill.scenarios) == ("Use when: a box is full or torn", ("issue #12 comes up",))
