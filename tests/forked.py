"""Runs the command in a fork of a process that has imported it, since imports are most of a short command's time.

The fork has its own folder, environment, streams and exit status, and enters by the program's own function.
"""

import atexit
import multiprocessing
import os
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

IS_POSSIBLE = sys.platform == "linux" and not os.environ.get("NAVCHECK_TEST_NO_FORK")
ENTRY_POINTS = {"navcheck": "navcheck.cli:main", "pytest": "pytest:main"}


def _command(program, arguments, folder, environment, streams):
    # The fork server hides a failure to import this, and every command would only be slower.
    import_module("tests.preloaded")
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in enumerate(("out", "err"), 1):
        os.dup2(os.open(Path(streams, name), os.O_WRONLY | os.O_APPEND), number)
    sys.argv, sys.path[0] = [program, *arguments], str(folder)
    try:
        sys.exit(resolve_name(ENTRY_POINTS[program])())
    finally:
        atexit._run_exitfuncs()


def run(arguments, folder, environment, timeout, program="navcheck"):
    """The command's exit status, stdout and stderr."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.preloaded"])
    with tempfile.TemporaryDirectory() as streams:
        out, err = Path(streams, "out"), Path(streams, "err")
        out.touch()
        err.touch()
        process = context.Process(target=_command, args=(program, arguments, folder, environment, streams))
        # A child would otherwise run the parent's main module, which is pytest, once more.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            process.start()
        finally:
            sys.modules["__main__"] = main
        try:
            process.join(timeout)
            assert process.exitcode is not None, f"still running after {timeout} s"
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        return process.exitcode, out.read_text("utf-8"), err.read_text("utf-8")
