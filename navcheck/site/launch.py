"""Starting a site, waiting for it, and always stopping it."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import httpx

from navcheck.model.errors import NavcheckError
from navcheck.project.config.schema import SiteConfig

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 10
_LOG_BYTES = 65_536
_LOG_LINES = 30


async def _answers(client: httpx.AsyncClient, url: str) -> bool:
    try:
        async with client.stream("GET", url) as response:
            return response.status_code not in (502, 503, 504)
    except httpx.HTTPError:
        return False


def _log_tail(log: IO[bytes]) -> str:
    start = log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
    # Only whole lines, so that no secret is cut beyond recognition.
    lines = log.read().decode(errors="replace").splitlines()[bool(start) :][-_LOG_LINES:]
    return "Its log ends with:\n" + "\n".join(f"  {line}" for line in lines) if lines else "It wrote no log."


def _stop(process: subprocess.Popen[bytes]) -> None:
    """The whole process group: a server is often a wrapper's child."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    try:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_GRACE_SECONDS)
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _start(site: SiteConfig, folder: Path, log: IO[bytes]) -> subprocess.Popen[bytes]:
    command = list(site.start or ())
    streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": subprocess.STDOUT}
    try:
        return subprocess.Popen(command, cwd=folder, env=os.environ | site.env, start_new_session=True, **streams)  # type: ignore[call-overload, no-any-return]
    except OSError as error:
        raise NavcheckError(f"[site] start: cannot run {command[0]}: {error.strerror}.") from None


@asynccontextmanager
async def started(site: SiteConfig, folder: Path, health_path: str) -> AsyncIterator[None]:
    if not site.base_url:
        raise NavcheckError('[site] "start" needs "base_url", to know when the site is up.')
    url = site.base_url.rstrip("/") + health_path
    # The site is on this machine, so no proxy applies; and nothing is sent that a certificate would protect.
    async with httpx.AsyncClient(trust_env=False, verify=False, timeout=5) as client:
        if await _answers(client, url):
            raise NavcheckError(
                f'Something already answers at {site.base_url}. Stop it, or remove [site] "start" to check it instead.'
            )
        with TemporaryFile() as log:
            process = _start(site, folder, log)
            try:
                deadline = time.monotonic() + site.start_timeout
                while not await _answers(client, url):
                    if (status := process.poll()) is not None:
                        raise NavcheckError(f"[site] start: the site exited with status {status}. {_log_tail(log)}")
                    if time.monotonic() > deadline:
                        raise NavcheckError(
                            f"[site] start: no answer at {url} within {site.start_timeout:g} s. {_log_tail(log)}"
                        )
                    await asyncio.sleep(_POLL_SECONDS)
                yield
            finally:
                _stop(process)
