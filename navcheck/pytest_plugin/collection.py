"""Adds the tests in `checks` to a session, once for each case."""

from collections.abc import Generator, Sequence
from pathlib import Path

import pytest

from navcheck.model.errors import NavcheckError
from navcheck.pytest_plugin import checks
from navcheck.pytest_plugin.engine import Engine, as_lines

_FIXTURES = ("browser_type_launch_args", "browser_context_args", "base_url")
_TESTS = {"fast": "test_answer", "smoke": "test_page"}


class Cases(pytest.Module):
    tests: Sequence[str] = ()

    def _getobj(self) -> object:
        return checks

    def istestfunction(self, obj: object, name: str) -> bool:
        return name in self.tests


class Collection:
    def __init__(self, config: pytest.Config, stages: Sequence[str]) -> None:
        if not config.pluginmanager.hasplugin("playwright"):
            raise pytest.UsageError("navcheck's tests need the pytest-playwright plugin, which is switched off.")
        try:
            self._engine = config.stash[checks.ENGINE] = Engine(config, smoke="smoke" in stages)
        except NavcheckError as error:
            raise pytest.UsageError(as_lines(error)) from None
        self._tests = [_TESTS[stage] for stage in stages]
        self._home: pytest.Directory | None = None
        self._closing_lines: set[str] = set()

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        """A conftest's fixtures reach only the tests below it, so the cases go below one that sets up the browser."""
        if isinstance(collector, pytest.Directory) and (not self._home or self._home in collector.listchain()):
            conftest = collector.config.pluginmanager.get_plugin(str(collector.path / "conftest.py"))
            if any(hasattr(conftest, name) for name in _FIXTURES):
                self._home = collector

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> Generator[None]:
        """Before -k, -m and other plugins choose among the items."""
        cases = Cases.from_parent(self._home or session, path=Path(checks.__file__), name="navcheck", nodeid="navcheck")
        cases.tests = self._tests
        items.extend(session.genitems(cases))
        return (yield)

    @pytest.hookimpl(trylast=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if metafunc.module is checks:
            ids = [entry.case.id for entry in self._engine.entries]
            if metafunc.function is checks.test_page:
                ids = [case_id for case_id in ids if case_id in self._engine.subset]
            metafunc.parametrize("case_id", ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for name, value in report.user_properties:
            if name == checks.EVIDENCE:
                self._closing_lines.add(f"navcheck stored {value}")

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for line in sorted(self._closing_lines):
            terminalreporter.write_line(line)
