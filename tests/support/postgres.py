"""A real PostgreSQL server on loopback, in a folder that is thrown away."""

import atexit
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import pytest

PASSWORD = "hunter2-for-tests"


class Postgres:
    """`settings` are the server's own. Its writes are flushed to the disk only with `fsync="on"`."""

    def __init__(self, **settings):
        self._settings = {"fsync": "off", "unix_socket_directories": "", "shared_buffers": "32MB"} | settings
        self._schemas = itertools.count()
        # The server refuses to run as root.
        self._as_user = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}

    def __enter__(self):
        self._programs = _programs()
        self._folder = Path(tempfile.mkdtemp(prefix="zadan-postgres-"))
        if self._as_user:
            shutil.chown(self._folder, self._as_user["user"])
        (self._folder / "password").write_text(PASSWORD)
        (self._folder / "password").chmod(0o644)
        options = "-D data -U zadan -E UTF8 --no-locale --no-sync --auth=password --pwfile=password"
        assert self._run("initdb", *options.split()).wait() == 0, self.log
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://zadan:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        self.start()
        return self

    def __exit__(self, *exception):
        self.crash()
        shutil.rmtree(self._folder)

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def start(self):
        import psycopg

        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        self.process = self._run("postgres", "-D", "data", "-h", "127.0.0.1", f"-p{self.port}", *settings)
        deadline = time.monotonic() + 60
        while True:
            try:
                return self.execute("SELECT 1")
            except psycopg.OperationalError:
                assert self.process.poll() is None and time.monotonic() < deadline, self.log
                time.sleep(0.02)

    def crash(self):
        """Stop at once, with no checkpoint, so that the next start must recover from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def execute(self, query, parameters=None, url=None):
        import psycopg

        with psycopg.connect(url or self.url, autocommit=True) as connection:
            cursor = connection.execute(query, parameters)
            return cursor.fetchall() if cursor.description else []

    def new_database(self):
        """Give the address of an empty schema, which is much quicker to make than a database."""
        name = f"test_{next(self._schemas)}"
        self.execute(f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"

    def _run(self, program, *arguments):
        with (self._folder / "log").open("a") as log:
            command = [self._programs / program, *arguments]
            return subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log, **self._as_user)


@cache
def shared_postgres():
    """Give one server for all the tests that leave it running."""
    server = Postgres().__enter__()
    atexit.register(server.__exit__)
    return server


def location_of(kind, file):
    """Give a new database for a fixture whose `params` are `BOTH`. SQLite's is `file`."""
    return shared_postgres().new_database() if kind == "postgresql" else file


BOTH = ("sqlite", "postgresql")


def _programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed")
    return Path(found).resolve().parent
