import pytest

from skillpick.settings import Source
from skillpick.skills.sources import load_catalogue


@pytest.fixture
def sources(write):
    wiki = [{"name": "search", "description": "Old.", "owner": "docs"}, {"name": "edit", "dependencies": "login"}]
    return [write("wiki.json", [*wiki, {"name": "login"}]), write("stock.json", [{"name": "search"}])]


def test_an_overlay_rewords_pins_and_hides(write, sources):
    overlay = "wiki/search: {description: New., owner: null, core: yes, examples: find it, aliases: [look]}\n"
    catalogue = load_catalogue(sources, overlay=write("overlay.yaml", overlay + "stock/search: {hidden: true}"))
    assert catalogue["look"].model_dump(exclude_defaults=True) == {
        "name": "search",
        "description": "New.",
        "core": True,
        "examples": ("find it",),
        "aliases": ("look",),
        "owner": "docs",
    }
    assert catalogue["look"].place == "wiki.json:2"
    assert (catalogue.core, catalogue.hidden, catalogue.stale_overlay) == ((0,), {"stock/search"}, ())


def test_an_entry_for_no_skill_is_reported_unless_the_skill_was_excluded(write, sources, caplog):
    overlay = write("overlay.yaml", "edit: {core: true}\nlog_in: {core: true}")
    catalogue = load_catalogue([Source(path=sources[0], exclude="edit")], overlay=overlay)
    assert catalogue.stale_overlay == ("log_in",)
    assert caplog.messages == ['overlay.yaml:2: the overlay entry "log_in" matches no skill. Did you mean "login"?']


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("search: {core: true}", '"stock/search" or "wiki/search"'),
        ("edit: {hiden: true}", 'overlay.yaml:1: there is no field "hiden". Did you mean "hidden"?'),
        ("edit: {hidden: perhaps}", 'overlay.yaml:1: "hidden"'),
        ("edit: {name: change}", "cannot rename"),
        ("edit: {dependencies: [nothing]}", 'overlay.yaml:1: skill "edit" depends on "nothing"'),
        ("login: {hidden: true}", 'depends on "login", which is hidden or excluded.'),
        ("edit: Change a page.", "fields to replace"),
        ("- edit", "not an overlay"),
    ],
)
def test_bad_overlays(write, refusal, sources, overlay, message):
    assert message in refusal(*sources, overlay=write("overlay.yaml", overlay))


def test_another_word_for_hidden_is_not_kept_as_a_field(write, refusal):
    assert 'Did you mean "hidden"' in refusal({"name": "a"}, overlay=write("overlay.yaml", "a: {hide: true}"))
