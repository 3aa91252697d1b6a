"""A search that answers the benchmark's prompts rightly, after a delay in seconds. It prints its URL."""

import asyncio
import socket
import sys

from aiohttp import web

DELAY = float(sys.argv[1])


async def search(request: web.Request) -> web.Response:
    _, slug, _, _, number, *_ = (await request.json())["query"].split()
    if DELAY:
        await asyncio.sleep(DELAY)
    scope, query = (
        {"customer": f"Customer {number}", "quarter": "2025-Q4"},
        f"customer=Customer+{number}&quarter=2025-Q4",
    )
    results = [{"dashboard": name, "bindings": scope, "open_url": f"/d/{name}?{query}"} for name in (slug, "b", "c")]
    return web.json_response({"results": results})


app = web.Application()
app.router.add_post("/", search)
listener = socket.create_server(("127.0.0.1", 0), backlog=256)
print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
web.run_app(app, sock=listener, print=None, access_log=None)
