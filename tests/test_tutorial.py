"""Follows docs/tutorial.md in an empty folder, with navcheck installed from a wheel.

A block after "Save this as `FILE`:" is written to that file. In a `console` block, each `$` line is run, and must print
the lines below it. The `sh` blocks download things, so `installed` stands in for them.
"""

import os
import re
import shlex
import site
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support import ROOT

BLOCK = re.compile(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)


@pytest.fixture
def installed(tmp_path):
    """The variables of a shell in a new environment, which has navcheck's wheel and borrows this one's dependencies."""
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    home = tmp_path / "venv"
    venv.create(home, symlinks=os.name != "nt")
    scripts, packages = (Path(sysconfig.get_path(name, "venv", {"base": home})) for name in ("scripts", "purelib"))
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "GITHUB_STEP_SUMMARY")}
    env["PATH"] = f"{scripts}{os.pathsep}{env['PATH']}"

    install = [sys.executable, "-m", "pip", "--python", home, "install", "--no-deps", "--no-index", wheel]
    subprocess.run(install, check=True, capture_output=True, env=env)
    # Python does not read the .pth files of a folder that is added this way, so the editable checkout stays out.
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()), "utf-8")

    where = [scripts / "python", "-c", "import navcheck; print(navcheck.__file__)"]
    assert Path(subprocess.check_output(where, cwd=tmp_path, env=env, text=True).strip()).is_relative_to(home)
    assert (scripts / "navcheck").exists()
    return env


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def run_step(step: str, folder: Path, env: dict[str, str]) -> None:
    command, *shown = step.splitlines()
    words = shlex.split(command, comments=True)
    run = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    told = f"$ {command}\n{run.stdout}{run.stderr}"
    assert run.returncode == (1 if command.endswith("# exits 1") else 0), told
    for line in shown:
        assert " ".join(line.split()) in " ".join(run.stdout.split()), told


@pytest.mark.browser
def test_the_tutorial_runs_from_an_installed_wheel(installed, tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    page = (ROOT / "docs/tutorial.md").read_text("utf-8").replace("8000", str(free_port()))
    ran = set()
    for file, language, text in BLOCK.findall(page):
        if file:
            (folder / file).write_text(text, "utf-8")
        elif language == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                run_step(step, folder, installed)
                ran.add(step.split()[1])
        else:
            assert language == "sh" and "install" in text, f"This block is neither saved nor run:\n{text}"

    assert ran >= {"init", "fast", "compare", "smoke", "accept", "score", "report"}
    assert (folder / "artifacts/junit.xml").exists() and (folder / "artifacts/comment.md").exists()
