"""A search that answers the benchmark's prompts rightly, after a delay in seconds. It prints its URL.

`/` answers in JSON, and `/chat` in Markdown, streamed as OpenAI's chat completions are.
"""

import asyncio
import json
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


async def chat(request: web.Request) -> web.StreamResponse:
    _, slug, _, _, number, *_ = (await request.json())["messages"][-1]["content"].split()
    text = f"Here is [the board](/d/{slug}?customer=Customer+{number}&quarter=2025-Q4) for Customer {number}."
    choices = [{"index": 0, "delta": {"content": text[start : start + 8]}} for start in range(0, len(text), 8)]
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    for choice in (*choices, {"index": 0, "delta": {}, "finish_reason": "stop"}):
        await response.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
    await response.write_eof(b"data: [DONE]\n\n")
    return response


app = web.Application()
app.router.add_post("/chat", chat)
app.router.add_post("/", search)
listener = socket.create_server(("127.0.0.1", 0), backlog=256)
print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
web.run_app(app, sock=listener, print=None, access_log=None)
