"""What a target does to itself costs its own case, and never ends or holds up navcheck."""

import asyncio
import signal
import socket
import subprocess
import sys
import threading

import pytest

import navcheck as library
from tests.support import Finished, answer, case

SEARCH = f"""
import asyncio, atexit, concurrent.futures, pathlib, signal, sys, threading, time

POOL = concurrent.futures.ThreadPoolExecutor()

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
        case "pool": await asyncio.wrap_future(POOL.submit(threading.Event().wait))
        case "leaves":
            atexit.register(pathlib.Path("flushed").touch)
            threading.Thread(target=threading.Event().wait, daemon=False).start()
        case "sleeps":
            await asyncio.sleep(0.01)
            time.sleep(2.5)
        case "sleeps-first": time.sleep(1.5)
        case "sleeps-in-task": await asyncio.create_task(resolve({{"query": "sleeps-first"}}))
        case "freezes":
            await asyncio.sleep(0.01)
            threading.Event().wait()
        case "awaits" | "awaits-too": await asyncio.sleep(0.1)
        case "slow": await asyncio.sleep(1.5)
        case "waits":
            print("asked", file=sys.stderr, flush=True)
            await asyncio.to_thread(threading.Event().wait)
        case "blocks":
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            threading.Event().wait()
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
            assert asyncio.get_running_loop() is loop and "call_soon" not in vars(loop)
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
def test_a_stuck_thread_or_executor_does_not_hold_up_the_exit(navcheck, function):
    project(navcheck, ["stuck", "pool", "right"], function)
    run = navcheck.json("fast", "--timeout", 1, expect=1, timeout=60)
    assert error_types(run) == {"stuck": "timeout", "pool": "timeout"}
    script = f"import navcheck, search; print(navcheck.run(None, search.{function}, timeout=0.5).passed)"
    assert python(navcheck, "-c", script).stdout == "False\n"


def test_a_thread_that_never_ends_leaves_the_status_output_and_exit_handlers_intact(navcheck):
    project(navcheck, ["leaves"])
    assert navcheck.json("fast", expect=0, timeout=60, fresh=True).verdicts == {"leaves": "pass"}
    assert (navcheck.folder / "flushed").exists()


def test_an_async_target_that_blocks_times_out_and_its_neighbours_do_not(navcheck):
    guilty = ["sleeps", "sleeps-in-task", "slow"]
    project(navcheck, ["awaits", *guilty, "awaits-too", "right"])
    assert error_types(navcheck.json("fast", "--timeout", 1, expect=1)) == dict.fromkeys(guilty, "timeout")
    project(navcheck, ["awaits", "sleeps-first"])
    navcheck("fast", expect=0)


def test_blocking_the_callers_loop_is_a_timeout_too(navcheck):
    project(navcheck, ["awaits", "sleeps-first", "right"])
    script = "import asyncio, navcheck, search; run = asyncio.run(navcheck.run_async(None, search.resolve, timeout=1))"
    script += "; print([one.error and one.error.type for one in run.results.values()])"
    assert python(navcheck, "-c", script).stdout.strip() == str([None, "timeout", None])


def test_a_loop_that_is_blocked_for_good_is_replaced(navcheck):
    project(navcheck, ["awaits", "freezes", "right"])
    script = "import navcheck.cli, navcheck.targets.python as it; it._PATIENCE_SECONDS = 0; navcheck.cli.main()"
    done = python(navcheck, "-c", script, "fast", "--timeout", "1", "--output", "json")
    assert error_types(Finished(done.returncode, done.stdout, done.stderr)) == {"freezes": "timeout"}


@pytest.mark.parametrize(
    ("opening", "use"),
    [
        (
            "LOOP, DB = asyncio.get_event_loop(), sqlite3.connect('')",
            "DB.execute('select 1'); await LOOP.run_in_executor(None, int)",
        ),
        ("signal.signal(signal.SIGUSR1, print)", "pass"),
    ],
)
def test_what_a_module_sets_up_at_import_works_in_its_calls(navcheck, opening, use):
    project(navcheck, ["a", "b"])
    source = f"import asyncio, signal, sqlite3\n{opening}\nasync def resolve(_):\n  {use}\n  return {answer()}"
    navcheck.write("search.py", source)
    navcheck("fast", expect=0)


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


def test_ctrl_c_is_heard_while_a_target_blocks_and_is_not_its_error(navcheck):
    project(navcheck, ["blocks"])
    assert python(navcheck, "-m", "navcheck", "fast").returncode == 130
    assert (navcheck.runs[0] / "answers.jsonl").read_text() == ""


SERVER = f"""
import asyncio, os, pathlib, sys, uvicorn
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

if sys.argv[1:]:
    uvicorn.run(server.streamable_http_app(), port=int(sys.argv[1]), log_level="critical")
else:
    server.run()
"""


@pytest.mark.parametrize("retries", [0, 1])
def test_only_the_case_that_kills_an_mcp_server_is_an_error(navcheck, retries):
    navcheck.write("server.py", SERVER)
    navcheck.write("cases/a.jsonl", [case(name) for name in ("a", "b", "killer", *"cdefghijkl")])
    navcheck.write("navcheck.toml", f"[targets.t]\nmcp = ['{sys.executable}', 'server.py']\ntool = 'search'")
    run = navcheck.json("fast", "--retries", retries, "--timeout", 300, expect=1)
    assert error_types(run) == {"killer": "connection"}


def test_only_the_case_that_kills_an_http_mcp_server_is_an_error_if_it_comes_back(navcheck):
    navcheck.write("server.py", SERVER)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    servers, finished = [], threading.Event()

    def supervise():
        while not finished.is_set():
            if not servers or servers[-1].poll() is not None:
                servers.append(subprocess.Popen([sys.executable, "server.py", str(port)], cwd=navcheck.folder))
            finished.wait(0.05)
        servers[-1].kill()
        servers[-1].wait()

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        assert any(is_up() or finished.wait(0.1) for _ in range(600))
        auth = "auth.command = ['echo', 'Zq8xTt47']"
        navcheck.write("navcheck.toml", f"[targets.t]\nmcp = 'http://127.0.0.1:{port}/mcp'\ntool = 'search'\n{auth}")
        navcheck.write("cases/a.jsonl", [case(name) for name in ("a", "b", "killer", *"cdefghijkl")])
        assert error_types(navcheck.json("fast", "--retries", 0, expect=1)) == {"killer": "connection"}
        navcheck.write("cases/a.jsonl", [case("a")])
        navcheck("fast", expect=0)
    finally:
        finished.set()
        supervisor.join()
