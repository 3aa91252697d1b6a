import json
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

from tests.support import ROOT


def test_the_wheel_alone_runs_the_demo(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    code = (
        "import sys; sys.path.insert(0, 'site'); import navcheck.cli as cli; assert 'site' in cli.__file__; cli.main()"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, "fast", "--demo", "--output", "json"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0, run.stderr
    assert len(json.loads(run.stdout)["cases"]) >= 60


def test_every_package_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = {re.split(r"[<>=]", line)[0] for line in (*project["dependencies"], *extras["mcp"], *extras["langfuse"])}
    source = "\n".join(file.read_text("utf-8") for file in (ROOT / "navcheck").rglob("*.py"))
    statements = re.findall(r"(?m)^ *(?:import (\w+)[\w.]*(?: +#.*| as \w+)?$|from (\w+)[\w.]* import )", source)
    outside = {name for pair in statements for name in pair} - {*sys.stdlib_module_names, "navcheck", ""}
    owners = packages_distributions()
    for name in outside:
        assert declared.intersection(one.lower().replace("_", "-") for one in owners[name]), name
