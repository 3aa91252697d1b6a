"""A small MCP server whose tool misbehaves on request. Speaks stdio, or HTTP on the socket whose descriptor is given.

It appends its process id to ./starts, and does not begin to serve while ./hold exists.
"""

import asyncio
import os
import socket
import sys
import time
from pathlib import Path

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult
from starlette.responses import Response

server = MCPServer("mock")


@server.tool()
async def act(do: str, value: dict | None = None) -> CallToolResult:
    if do == "die":
        os._exit(1)
    if do == "hang":
        await asyncio.Event().wait()
    if do == "raise":
        raise RuntimeError("the index is gone")
    if do == "whoami":
        return CallToolResult(content=[], structured_content={"pid": os.getpid(), "colour": os.getenv("COLOUR")})
    return CallToolResult.model_validate(value)


@server.tool()
def slugs() -> list[str]:
    return ["a", "b"]


def guarded(app):
    """Wants a token, and answers with the status in ./status while that file exists."""

    async def guard(scope, receive, send):
        handler = app
        if scope["type"] == "http" and (b"authorization", b"Bearer right") not in scope["headers"]:
            handler = Response(status_code=401)
        elif {(b"x-era", b"sessions"), (b"mcp-method", b"server/discover")} <= set(scope.get("headers", ())):
            handler = Response(status_code=400)  # as a 1.x server does; the client then opens a session
        elif scope["type"] == "http" and (status := forced_status()):
            handler = Response(status_code=status)
        await handler(scope, receive, send)

    return guard


def forced_status():
    return Path("status").exists() and int(Path("status").read_text())


if __name__ == "__main__":
    with Path("starts").open("a") as starts:
        print(os.getpid(), file=starts)
    while Path("hold").exists():
        time.sleep(0.02)
    print("mock noise on stderr", file=sys.stderr, flush=True)
    print("mock noise on stdout", flush=True)
    if len(sys.argv) == 1:
        server.run()
    else:
        config = uvicorn.Config(guarded(server.streamable_http_app()), log_level="critical")
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
