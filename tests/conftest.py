import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Navcheck, Server

# Seeded and untimed, so that a property test gives the same result on every machine.
settings.register_profile("navcheck", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("navcheck")


@pytest.fixture
def navcheck(tmp_path):
    """Runs the real command in an empty folder."""
    return Navcheck(tmp_path)


@pytest.fixture
def serve():
    """A function that serves a handler on loopback until the test ends. See `Server`."""
    servers = []

    def start(handler):
        servers.append(Server(handler))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture(scope="session")
def outside_data():
    folder = os.environ.get("NAVCHECK_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("NAVCHECK_TEST_DATA does not name the folder of public test data")
    return Path(folder).absolute()
