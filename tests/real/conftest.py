"""Tests here run real dashboard products, each from the environment that scripts/product-env makes."""

import os
from pathlib import Path

import pytest

from tests.real.superset_server import running_superset

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def product_example():
    """A function from a product's name to the folder of its example, set up and ready to run.

    Where it is not set up the test skips, or fails if NAVCHECK_REQUIRE_PRODUCTS (comma-separated) names the product.
    """

    def find(name):
        folder = EXAMPLES / name
        assert folder.is_dir(), f"there is no examples/{name}"
        if not (folder / ".venv" / "installed").exists():
            required = [word.strip() for word in os.environ.get("NAVCHECK_REQUIRE_PRODUCTS", "").split(",")]
            stop = pytest.fail if name in required else pytest.skip
            stop(f"{name} is not set up. Run: scripts/product-env {name}")
        return folder

    return find


@pytest.fixture(scope="session")
def superset(product_example, tmp_path_factory):
    with running_superset(product_example("superset"), tmp_path_factory.mktemp("superset-server")) as server:
        yield server
