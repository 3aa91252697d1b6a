import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.numbers import shop

PASSWORD = "sw0rd#fish-77"


@contextmanager
def running_postgres():
    programs = next(iter(sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))), None) or shutil.which("initdb")
    if programs is None:
        is_required = "postgresql" in os.environ.get("NAVCHECK_REQUIRE_PRODUCTS", "")
        (pytest.fail if is_required else pytest.skip)("PostgreSQL is not installed")
    # The server refuses to run as root.
    user = {"user": "postgres"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder, socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        listener.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, "postgres")

        def run(name, *arguments):
            subprocess.run(
                [Path(programs).with_name(name), "-D", "data", *arguments],
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
                **user,
            )

        run(
            "initdb",
            "--username=shop",
            "--pwfile=password",
            "--auth=password",
            "--no-sync",
            "--encoding=UTF8",
            "--no-locale",
        )
        run(
            "pg_ctl",
            "start",
            "--wait",
            "-l",
            "log",
            "-o",
            f"-h 127.0.0.1 -p {port} -k {folder} -F -c timezone=Asia/Tokyo",
        )
        try:
            yield f"postgresql+psycopg://shop:{PASSWORD.replace('#', '%23')}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="session")
def sqlite(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('sqlite') / 'shop.db'}"
    shop.load(url)
    return url


@pytest.fixture(scope="session")
def duckdb(tmp_path_factory):
    url = f"duckdb:///{tmp_path_factory.mktemp('duckdb') / 'shop.duckdb'}"
    shop.load(url)
    return url


@pytest.fixture(scope="session")
def postgresql():
    with running_postgres() as url:
        shop.load(url)
        yield url


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def database(request):
    """The URL of a database that holds the shop's orders."""
    return request.getfixturevalue(request.param)
