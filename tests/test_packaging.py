import json
import subprocess
import sys
import zipfile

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
