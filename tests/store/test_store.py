import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from skillpick import SkillpickError
from skillpick.live.catalogue import LiveCatalogue
from skillpick.settings import Settings
from skillpick.store import evaluations, feedback, requests
from skillpick.store.changes import Change, History, Version
from skillpick.store.database import Store
from skillpick.store.migrations import VERSION_TABLE
from skillpick.store.tables import metadata, now
from tests.dumps import restore
from tests.programs import free_port


def test_the_migrations_make_the_tables_as_declared(address):
    with closing(Store(address)) as store, store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def test_several_processes_can_make_a_store_at_once(address):
    code = "import sys; from skillpick.store.database import Store; print(flush=True); input(); Store(sys.argv[1])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([sys.executable, "-c", code, address], bufsize=0, **pipes) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 3


def test_a_change_comes_back_as_written_and_its_number_is_given_once(address):
    change = Change(1, now(), "Zoë", "为什么", "added x", "r")
    version = Version("skill", "a/x", "publish", {"z": "\0 \ud83d 😀", "a": [1.5, None]})
    with closing(Store(address)) as store:
        history = History(store)
        assert history.commit(change, [version])
        assert not history.commit(change, [version._replace(name="a/y")])
        assert (history.latest(), History(store, 2).latest()) == (change, None)
        assert repr(list(history.state_at(1).versions.values())) == repr([version])


def test_a_store_from_a_later_release_is_refused(address):
    with closing(Store(address)) as store, store.writing() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(SkillpickError, match="later release"):
        Store(address)


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/db",
        "postgres://me@127.0.0.1:{port}/db?password=hunter2",
        "postgresql://me:a@hunter2@127.0.0.1:{port}/db",
        "postgresql://me:hunter2/db",
        "mysql://me:hunter2@127.0.0.1:{port}/db",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_no_error_shows_the_password(address):
    with pytest.raises(SkillpickError, match="store") as raised:
        Store(address.format(port=free_port()))
    assert "hunter2" not in str(raised.value)


def test_a_file_that_is_no_store_is_left_alone(write):
    file = write("notes.txt", "my notes, which are not a database at all")
    with pytest.raises(SkillpickError, match=r"notes\.txt.*not a database"):
        Store(file)
    assert file.read_text().startswith("my notes")


@pytest.mark.parametrize(("before", "after"), [(None, 0o600), (0o644, 0o600), (0o660, 0o660)])
def test_a_store_and_its_log_are_kept_from_other_users(tmp_path, before, after):
    file = tmp_path / "store.db"
    if before:
        Store(file).close()
        file.chmod(before)
    with closing(Store(file)):
        modes = [stat.S_IMODE(Path(f"{file}{suffix}").stat().st_mode) for suffix in ("", "-wal", "-shm")]
    assert modes == [after] * 3


def test_the_first_format_still_opens(address):
    """format-1.sql was dumped from a real store, and is never made again."""
    restore(Path(__file__).with_name("format-1.sql"), address)
    with closing(Store(address)) as store:
        release = LiveCatalogue(Settings(), history := History(store)).release
        assert [skill.name for skill in release.catalogue] == ["get_weather", "send_email", "book_room", "order_lunch"]
        assert release.catalogue["book_room"].description == "Reserves a meeting room or a desk."
        assert [skill.name for skill in release.retired] == ["convert_currency"]
        training = release.router.training
        assert [example.request for example in training.examples] == ["I am hungry", "write to Zoë"]
        assert (training.traffic, release.catalogue.hidden > {"play_music"}) == (("is it cold outside",), True)
        assert [change.reason for change in history.listed(skill="skills/book_room", limit=9)] == [
            "Back to change 2",
            "A mistake",
            "Desks too",
            "First",
        ]
        assert [each.case.request for each in feedback.listed(history, "pending")] == ["明天天气怎么样"]
        assert list(requests.newest_first(store)) == [{"request": "will it rain"}]
        assert evaluations.latest(history)["cases"] == 1
        assert (history.latest().broken, history.effect_of(history.latest())) == (None, None)
