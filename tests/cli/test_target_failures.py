"""What a target does to itself costs its own case, and never ends or holds up navcheck."""

import asyncio
import signal
import subprocess
import sys

import pytest

import navcheck as library
from tests.support import answer, case

SEARCH = f"""
import asyncio, signal, sys, threading

class Abort(BaseException): pass

async def leave(): sys.exit()
async def throw(error): raise error

async def resolve(request):
    match request["query"]:
        case "exit": sys.exit()
        case "interrupt": raise KeyboardInterrupt
        case "abort": raise Abort
        case "cancelled": raise asyncio.CancelledError
        case "generator": raise GeneratorExit
        case "task": await asyncio.create_task(leave())
        case "gather": await asyncio.gather(leave(), throw(KeyboardInterrupt))
        case "thread": await asyncio.to_thread(sys.exit)
        case "group":
            async with asyncio.TaskGroup() as group:
                group.create_task(leave())
        case "unawaited":
            asyncio.create_task(leave())
            await asyncio.Event().wait()
        case "callback":
            asyncio.get_running_loop().call_later(0, sys.exit)
            await asyncio.Event().wait()
        case "stuck": await asyncio.to_thread(threading.Event().wait)
        case "waits":
            print("asked", file=sys.stderr, flush=True)
            await asyncio.to_thread(threading.Event().wait)
        case "blocks":
            signal.raise_signal(signal.SIGINT)
            signal.raise_signal(signal.SIGINT)
    return {answer()}

def resolve_sync(request):
    return asyncio.run(resolve(request))
"""
ENDINGS = ["exit", "interrupt", "abort", "cancelled", "generator", "task", "gather", "thread", "group"]
ENDINGS += ["unawaited", "callback"]


def project(navcheck, prompts, function="resolve"):
    navcheck.write("search.py", SEARCH)
    navcheck.write("cases/a.jsonl", [case(prompt) for prompt in prompts])
    navcheck.write("navcheck.toml", f'[targets.t]\npython = "search:{function}"\nretries = 0')


def python(navcheck, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=navcheck.folder, capture_output=True, text=True, timeout=120)


def error_types(run):
    return {name: result["error"]["type"] for name, result in run.cases.items() if result["verdict"] != "pass"}


# The first five need no event loop.
@pytest.mark.parametrize(("function", "endings"), [("resolve", ENDINGS), ("resolve_sync", ENDINGS[:5])])
def test_any_way_out_of_a_python_target_is_its_cases_error(navcheck, function, endings):
    project(navcheck, ["first", *endings, "last"], function)
    assert error_types(navcheck.json("fast", expect=1)) == dict.fromkeys(endings, "exception")


def test_the_library_and_the_plugin_outlive_a_target_that_exits(navcheck):
    project(navcheck, ["first", *ENDINGS])
    script = (
        "import navcheck, search; print([one.verdict for one in navcheck.run(None, search.resolve).results.values()])"
    )
    assert python(navcheck, "-c", script).stdout.strip() == str(["pass"] + ["error"] * len(ENDINGS))
    assert f"{len(ENDINGS)} failed, 1 passed" in python(navcheck, "-m", "pytest", "--navcheck", "-q").stdout


def test_a_target_shares_the_callers_loop_whose_own_exit_still_works(tmp_path):
    verdicts = []

    async def application():
        loop = asyncio.get_running_loop()

        async def resolve(request):
            reply = loop.create_future()
            loop.call_soon(reply.set_result, answer())
            return await reply

        run = await library.run_async([library.Case(**case("a"))], resolve, artifacts=tmp_path)
        verdicts.append(run.results["a"].verdict)
        loop.call_soon(sys.exit, 7)
        await asyncio.sleep(0)

    with pytest.raises(SystemExit, match="7"):
        asyncio.run(application())
    assert verdicts == ["pass"]


@pytest.mark.parametrize("error", ["SystemExit", "KeyboardInterrupt", "BaseException"])
def test_a_way_out_at_import_is_a_message(navcheck, error):
    project(navcheck, ["a"])
    navcheck.write("search.py", f"raise {error}")
    assert f"Cannot import the target search:resolve: {error}" in navcheck("fast", expect=2).err


@pytest.mark.parametrize("function", ["resolve", "resolve_sync"])
def test_a_stuck_thread_does_not_hold_up_the_exit(navcheck, function):
    project(navcheck, ["stuck"], function)
    assert "timeout" in python(navcheck, "-m", "navcheck", "fast", "--timeout", "0.5", "--output", "json").stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_real_signal_still_stops_the_run(navcheck, number):
    project(navcheck, ["waits"])
    with navcheck.start("fast") as process:
        try:
            assert process.stderr.readline() == "asked\n"
            process.send_signal(number)
            process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
    assert (navcheck.runs[0] / "answers.jsonl").read_text() == ""


def test_a_second_ctrl_c_in_a_blocking_target_is_not_its_error(navcheck):
    project(navcheck, ["blocks"])
    assert python(navcheck, "-m", "navcheck", "fast").returncode == 130
    assert (navcheck.runs[0] / "answers.jsonl").read_text() == ""


SERVER = f"""
import asyncio, os, pathlib
from mcp.server.mcpserver import MCPServer

server, died = MCPServer("mock"), pathlib.Path("died")

@server.tool()
async def search(query: str, limit: int) -> dict:
    if query == "killer":
        died.touch()
        os._exit(1)
    if not died.exists():
        await asyncio.Event().wait()
    return {answer()}

server.run()
"""


@pytest.mark.parametrize("retries", [0, 1])
def test_only_the_case_that_kills_an_mcp_server_is_an_error(navcheck, retries):
    navcheck.write("server.py", SERVER)
    navcheck.write("cases/a.jsonl", [case(name) for name in ("a", "b", "killer", *"cdefghijkl")])
    navcheck.write("navcheck.toml", f"[targets.t]\nmcp = ['{sys.executable}', 'server.py']\ntool = 'search'")
    run = navcheck.json("fast", "--retries", retries, "--timeout", 300, expect=1)
    assert error_types(run) == {"killer": "connection"}
