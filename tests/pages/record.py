"""Opens the whole zoo in a browser, and stores what its pages showed. Run: python -m tests.pages.record"""

import tarfile
import tempfile
from pathlib import Path

from tests.pages.lying import LYING
from tests.pages.panels import PANELS
from tests.pages.right import RIGHT
from tests.pages.zoo import Zoo
from tests.support import Navcheck

PAGES = RIGHT + LYING + PANELS
RECORDING = Path(__file__).with_name("recorded.tar.xz")


def open_pages(navcheck, pages):
    zoo = Zoo(pages)
    try:
        zoo.write_project(navcheck)
        return navcheck.json("smoke", "--all", "--timeout", 12, expect=1, timeout=1800)
    finally:
        zoo.close()


def _without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def record():
    with tempfile.TemporaryDirectory() as folder:
        open_pages(Navcheck(Path(folder)), PAGES)
        (run,) = Path(folder, "artifacts", "runs").iterdir()
        with tarfile.open(RECORDING, "w:xz") as archive:
            for file in sorted(run.rglob("*.json*")):
                archive.add(file, file.relative_to(run).as_posix(), filter=_without_owner)


if __name__ == "__main__":
    record()
