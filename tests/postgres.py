"""A real PostgreSQL. In a conftest.py: `from tests.postgres import postgres, postgres_url`."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.programs import free_port, program

PASSWORD = "never-in-a-log"


class Postgres:
    def __init__(self, folder):
        self._programs = Path(program("pg_ctl", *sorted(Path("/usr/lib/postgresql").glob("*/bin")))).resolve().parent
        self._folder, self._port, self._numbers = folder, free_port(), count()
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        (folder / "password").write_text(PASSWORD)
        self._run("initdb", "-U", "tester", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-sync")

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k '' -c fsync=off -c timezone=Asia/Shanghai"
        self._run("pg_ctl", "start", "--log=log", "-o", options)

    def stop(self):
        """As in a crash."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self):
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{self._port}/{database}"

    def _run(self, name, *arguments):
        command = [self._programs / name, *arguments, "--pgdata=data"]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="session")
def postgres():
    # Not under pytest's own folder, which another user cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(Path(folder))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def postgres_url(postgres):
    """Of an empty database."""
    return postgres.new_database()
