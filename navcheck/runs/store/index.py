"""The runs under an artifacts folder, and the ways to name one."""

import os
import re
import shutil
from pathlib import Path

from navcheck.model.errors import NavcheckError
from navcheck.model.text import quote, shorten
from navcheck.project.files.text import display_name
from navcheck.project.files.writing import writing
from navcheck.runs.store.run import StoredRun
from navcheck.runs.store.saved import unpack


class Store:
    def __init__(self, artifacts: Path) -> None:
        self.folder = artifacts / "runs"

    def runs(self) -> list[StoredRun]:
        """All the stored runs, oldest first, including unfinished ones."""
        return [StoredRun(file.parent) for file in sorted(self.folder.glob("*/run.json"))]

    def open(self, reference: str | Path) -> StoredRun:
        """Open a run by its id, a unique prefix of its id, `latest`, its folder, or a saved file."""
        path, name = Path(reference), str(reference)
        if name != "latest" and name and os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a long name)
            if path.is_dir() and not (path / "run.json").is_file():
                raise NavcheckError(f"{name} is not a run's folder: it has no run.json.")
            return StoredRun(path) if path.is_dir() else unpack(path)
        runs = self.runs()
        matching = runs[-1:] if name == "latest" else [run for run in runs if name and run.folder.name.startswith(name)]
        if len(matching) > 1:
            ids = shorten(", ".join(run.folder.name for run in matching))
            raise NavcheckError(f"{quote(name)} fits {len(matching)} runs: {ids}")
        if not matching:
            hint = f"The latest is {runs[-1].folder.name}." if runs else "Make one with navcheck fast."
            raise NavcheckError(f"No run {quote(name)} in {display_name(self.folder)}, and no such file. {hint}")
        return matching[0]

    def open_with_additions(self, reference: str | Path) -> StoredRun:
        """Open a run. For a saved file, prefer its copy in the store, which has any later reviews."""
        run = self.open(reference)
        copies = (one for one in self.runs() if one.folder.name == run.info.run_id)
        return self.open_to_add_to(reference) if run.keep_alive and any(copies) else run

    def open_to_add_to(self, reference: str | Path) -> StoredRun:
        """Open a run for writing. A saved file is never changed, so its run is first copied into the store."""
        run = self.open(reference)
        if run.keep_alive is None:
            return run
        if not re.fullmatch(r"[\w-]+", run.info.run_id):
            raise NavcheckError(f"{reference}: {quote(run.info.run_id)} is not a run id.")
        folder = self.folder / run.info.run_id
        with writing(folder):
            shutil.copytree(run.folder, folder, dirs_exist_ok=True, copy_function=_copy_if_new)
        return StoredRun(folder)


def _copy_if_new(source: str, destination: str) -> None:
    if not Path(destination).exists():
        shutil.copyfile(source, destination)
