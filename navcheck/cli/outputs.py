"""The files that a command is asked to write: none may be one that it reads, and none may outlive its run as if new."""

import os
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from pathlib import Path

from navcheck.cli.options import Output
from navcheck.model.errors import NavcheckError
from navcheck.project.files.text import display_name
from navcheck.project.files.writing import is_ordinary_file, writing
from navcheck.project.reading import read_project
from navcheck.runs.outcome import Outcome
from navcheck.runs.store.saved import save

Paths = Iterable[str | Path | None]


def _is_within(file: Path, place: Path) -> bool:
    """Whether `file` is `place`, or is in that folder, under any name."""
    with suppress(OSError, ValueError):
        if file.resolve() == place.resolve() or (place.is_dir() and file.resolve().is_relative_to(place.resolve())):
            return True
        return file.is_file() and any(one.exists() and file.samefile(one) for one in (place, *place.rglob("*")))
    return False


def files_of_project(config: Path | None = None) -> list[Path]:
    """The files of the project here, for a command that works without one, and so with a broken one too."""
    try:
        return read_project(config=config).own_files()
    except NavcheckError:
        return [config or Path("navcheck.toml")]


def refuse_to_clobber(outputs: Mapping[str, Path | None], inputs: Paths) -> None:
    """Raise NavcheckError if an output, given by its flag, is an input or another output."""
    files = {flag: path for flag, path in outputs.items() if path and (is_ordinary_file(path) or not path.exists())}
    for place in map(Path, filter(None, inputs)):
        for flag, path in files.items():
            if _is_within(path, place):
                clash = "would be among the files of" if place.is_dir() else "would overwrite"
                name, read = display_name(path), display_name(place)
                raise NavcheckError(f"{flag} {name} {clash} {read}, which navcheck reads. Name another file.")
    for one, other in combinations(files, 2):
        if _is_within(files[one], files[other]):
            raise NavcheckError(f"{one} and {other} both name {display_name(files[one])}. Give each its own file.")


def _previous(saved: Path) -> Path:
    return saved.with_name(f"{saved.name}.previous")


def remove_old(path: Path | None) -> None:
    if path and is_ordinary_file(path):
        with writing(path):
            path.resolve().unlink()


@dataclass(frozen=True)
class Claimed(Output):
    """A command's outputs, once their old files are out of the way."""

    # The mode that each of those had, which the new file gets too.
    modes: Mapping[Path, int] = field(default_factory=dict)

    def write(self, path: Path, write: Callable[[Path], object]) -> None:
        write(path)
        if path in self.modes:
            with writing(path):
                path.chmod(self.modes[path])

    def save_run(self, outcome: Outcome, path: Path) -> None:
        """Write `--save`. The file that `claim` set aside is deleted only if this run judged something."""
        self.write(path, partial(save, outcome.run))
        if not outcome.why_nothing_was_judged:
            remove_old(_previous(path.resolve()))


def claim(output: Output, inputs: Paths, runs: Paths = ()) -> Claimed:
    """Check a command's outputs, and clear away those of its last run, so that a run which stops leaves none green.

    `runs` are the runs that the command adds to or derives from. `--save` may replace one of those.
    """
    run_files = [Path(run) for run in runs if run and os.path.isfile(run)]  # noqa: PTH113 (any text may name a run)
    refuse_to_clobber({"--save": output.save, "--junit": output.junit, "--markdown": output.markdown}, inputs)
    refuse_to_clobber({"--junit": output.junit, "--markdown": output.markdown}, run_files)
    old = [path for path in (output.save, output.junit, output.markdown) if path and is_ordinary_file(path)]
    models = {path: path for path in old}
    if output.save and (previous := _previous(output.save.resolve())).is_file():
        models.setdefault(output.save, previous)
    claimed = Claimed(**vars(output), modes={path: stat.S_IMODE(one.stat().st_mode) for path, one in models.items()})
    for path in old:
        if path != output.save:
            remove_old(path)
        elif not any(_is_within(path, run) for run in run_files):
            with writing(path):
                path.resolve().replace(_previous(path.resolve()))
    return claimed
