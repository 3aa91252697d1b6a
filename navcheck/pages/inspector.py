"""Opens a visit's pages, has them judged, and keeps the evidence."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from navcheck.browser.session import Session
from navcheck.config.secrets import Secrets
from navcheck.model.finding import Finding, finding, heaviest
from navcheck.model.json_data import digest, encode
from navcheck.model.observation import Observation
from navcheck.model.run import Failure
from navcheck.model.smoke import SmokeResult, VariableCheck
from navcheck.model.text import shorten
from navcheck.model.validation import adapter
from navcheck.model.values import canonical
from navcheck.pages.applied import Experiment
from navcheck.pages.judge import arrival_fault, check_pins, check_queried, check_shown
from navcheck.pages.plan import Visit
from navcheck.pages.rechecking import Load
from navcheck.products.sitemap import SiteMap
from navcheck.store.disk import write_file

_SHARED_PAGES = 200
_LINES_OF_EVIDENCE = 20
# What a page or a target may have put its own text in.
_FOREIGN = {"message", "expected", "actual", "url", "final_url", "bindings", "shown", "change", "contrast", "remark"}
_FOREIGN |= {"unchanged", "console_errors", "failed_requests"}


class Inspector:
    def __init__(
        self, session: Session, site: SiteMap, folder: Path, secrets: Secrets, *, contrast: bool, trace: bool
    ) -> None:
        """Evidence goes in `folder`, which is two levels below a run's."""
        self._session, self._site, self._folder, self._secrets = session, site, folder, secrets
        self._contrast, self._trace = contrast, trace
        self._shared: dict[object, asyncio.Task[tuple[Observation, bytes | None]]] = {}

    async def inspect(self, visit: Visit) -> SmokeResult:
        result = SmokeResult(
            id=visit.id,
            prompt=visit.prompt,
            known_bug=visit.known_bug,
            verdict="pass",
            dashboard=visit.dashboard,
            url=visit.link.url,
            bindings={name: value for name, value in visit.scope.items() if value is not None},
        )
        trace = self._file(visit, "trace.zip") if self._trace else None
        variables = list(visit.variables.values())
        page, picture = await self._session.look(visit.link.url, variables, outlined=list(visit.scope), trace=trace)
        result.final_url, result.screenshot = page.final_url, self._store(visit, "png", picture)
        if fault := arrival_fault(page, visit.dashboard, self._site):
            result.findings = (fault,)
        else:
            result.checks, result.findings = await self._examine(visit, page)
        result.verdict = heaviest(fault.weight for fault in result.findings)
        if result.verdict == "error":
            cause = next(fault for fault in result.findings if fault.weight == "error")
            result.error = Failure(cause.code, cause.message)
        if result.verdict != "pass":
            await self._add_evidence(result, visit, page, trace)
        elif trace:
            trace.unlink(missing_ok=True)
        return self._without_secrets(result)

    async def _examine(self, visit: Visit, page: Observation) -> tuple[tuple[VariableCheck, ...], tuple[Finding, ...]]:
        variables, checks, faults = visit.variables, {}, [*visit.findings]
        # Rows for another value differ from every contrast too, which would read as applied.
        unqueried = set()
        for name, value in visit.scope.items():
            if name in variables:
                checks[name], fault = check_shown(page, variables[name], value)
                faults += [fault] if fault else []
                if queried := self._site.product.page.queried:
                    asked = queried(page.requests, variables[name], visit.context)
                    if fault := check_queried(asked, variables[name], value):
                        faults.append(fault)
                        unqueried.add(name)
        faults += check_pins(page, visit.pins)

        open_page = partial(self._open, visit)
        experiments = [
            Experiment(visit, self._site, open_page, page, variables[name])
            for name, check in checks.items()
            if self._contrast and check.shown_right and name not in unqueried and self._should_change_data(visit, name)
        ]
        if experiments:
            await asyncio.gather(*(experiment.open_the_first_contrasts() for experiment in experiments))
            second = await open_page(page.url, "fresh")
            if fault := arrival_fault(second, visit.dashboard, self._site):
                return tuple(checks.values()), (*faults, finding(fault.code, f"on a second load, {fault.message}"))
            for check, fault in await asyncio.gather(
                *(one.run(second, checks[one.variable.name]) for one in experiments)
            ):
                checks[check.variable] = check
                faults += [fault] if fault else []
        return tuple(checks.values()), tuple(faults)

    def _should_change_data(self, visit: Visit, name: str) -> bool:
        variable = visit.variables[name]
        is_nothing = canonical(visit.scope[name], variable.kind) is None and variable.default_value is None
        return not is_nothing and name not in visit.pins.no_effect_ok

    async def _open(self, visit: Visit, url: str, load: Load) -> Observation:
        variables = list(visit.variables.values())
        if load == "fresh":
            return (await self._session.look(url, variables))[0]
        key = (url, load, visit.dashboard, *((variable.name, variable.kind) for variable in variables))
        if key not in self._shared:
            done = [old for old, task in self._shared.items() if task.done()]
            for old in done[: max(0, len(self._shared) - _SHARED_PAGES)]:
                del self._shared[old]
            self._shared[key] = asyncio.create_task(self._session.look(url, variables, wordless=load == "wordless"))
        return (await self._shared[key])[0]

    async def _add_evidence(self, result: SmokeResult, visit: Visit, page: Observation, trace: Path | None) -> None:
        result.console_errors = self._excerpt(page.console_errors)
        result.failed_requests = self._excerpt(page.failed_requests)
        result.trace = (
            self._name(trace) if trace and trace.name in {path.name for path in self._folder.iterdir()} else None
        )
        doubted = sorted(
            (check for check in result.checks if check.contrasts), key=lambda check: check.applied == "yes"
        )
        if doubted:
            # The most telling is a page with another value and the same data.
            note = max(doubted[0].contrasts, key=lambda one: (one.differs is False, "=" in one.change))
            variables = list(visit.variables.values())
            _, picture = await self._session.look(note.url, variables, outlined=[doubted[0].variable])
            result.contrast, result.contrast_screenshot = note.change, self._store(visit, "contrast.png", picture)

    def _excerpt(self, lines: Sequence[str]) -> tuple[str, ...]:
        return tuple(shorten(self._secrets.hide(line), 500) for line in list(dict.fromkeys(lines))[:_LINES_OF_EVIDENCE])

    def _file(self, visit: Visit, ending: str) -> Path:
        """An id is the user's text, and may hold anything."""
        return (
            self._folder
            / f"{re.sub(r'[^A-Za-z0-9_-]+', '-', visit.id)[:60].strip('-')}-{digest(visit.id)[:8]}.{ending}"
        )

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder.parent.parent).as_posix()

    def _store(self, visit: Visit, ending: str, picture: bytes | None) -> str | None:
        if picture is None:
            return None
        write_file(path := self._file(visit, ending), [picture])
        return self._name(path)

    def _without_secrets(self, result: SmokeResult) -> SmokeResult:
        if not self._secrets:
            return result

        def hide(data: object) -> object:
            if isinstance(data, dict):
                return {
                    key: self._secrets.hide_in(item) if key in _FOREIGN else hide(item) for key, item in data.items()
                }
            return list(map(hide, data)) if isinstance(data, list) else data

        return adapter(SmokeResult).validate_json(encode(hide(adapter(SmokeResult).dump_python(result, mode="json"))))
