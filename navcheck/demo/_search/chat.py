"""The search as a chat, in the form of OpenAI's chat completions."""

import json
import re
from collections.abc import Collection, Iterator
from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from navcheck.demo._catalog import VARIABLES
from navcheck.demo._search.answer import Message, SearchOptions, SearchRequest, search

_PIECE = re.compile(r"(?s).{1,12}")


class _Metadata(BaseModel):
    as_of: date | None = None


class _StreamOptions(BaseModel):
    include_usage: bool = False


class ChatRequest(BaseModel):
    model: str = "demo"
    messages: list[Message] = Field(min_length=1, max_length=200)
    stream: bool | None = False
    stream_options: _StreamOptions | None = None
    metadata: _Metadata | None = None
    options: SearchOptions = SearchOptions()


class Chat:
    """One reply. Beside its prose, it has the search's own answer under the key `answer`."""

    def __init__(self, asked: ChatRequest, base_url: str, faults: Collection[str]) -> None:
        as_of = asked.metadata.as_of if asked.metadata else None
        query, self._asked = asked.messages[-1].content, asked
        request = SearchRequest(query=query, messages=asked.messages, as_of=as_of, options=asked.options, limit=1)
        answer = search(request, faults)
        self._text = _prose(answer, base_url, faults)
        claims = [{key: one[key] for key in ("dashboard", "bindings", "unresolved")} for one in answer["results"]]
        self._answer = {"status": answer["status"], "category": answer["category"], "results": claims}
        # The demo has no model, so a token is a word.
        sent, written = sum(len(one.content.split()) for one in asked.messages), len(self._text.split())
        self._usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}

    def _envelope(self, kind: str, **fields: Any) -> dict[str, Any]:
        return {"id": "chatcmpl-demo", "object": kind, "created": 0, "model": self._asked.model, **fields}

    def completion(self) -> dict[str, Any]:
        choice = {"index": 0, "message": {"role": "assistant", "content": self._text}, "finish_reason": "stop"}
        return self._envelope("chat.completion", choices=[choice], usage=self._usage, answer=self._answer)

    def events(self) -> Iterator[str]:
        def event(choices: list[dict[str, Any]], **more: Any) -> str:
            return f"data: {json.dumps(self._envelope('chat.completion.chunk', choices=choices, **more))}\n\n"

        for delta in ({"role": "assistant"}, *({"content": piece} for piece in _PIECE.findall(self._text))):
            yield event([{"index": 0, "delta": delta, "finish_reason": None}])
        yield event([{"index": 0, "delta": {}, "finish_reason": "stop"}], answer=self._answer)
        if self._asked.stream_options and self._asked.stream_options.include_usage:
            yield event([], usage=self._usage)
        yield "data: [DONE]\n\n"


def _prose(answer: dict[str, Any], base_url: str, faults: Collection[str]) -> str:
    if not answer["results"]:
        return str(answer["message"])
    [result] = answer["results"]
    link = base_url + result["open_url"]
    if "unescaped-markdown-link" in faults:
        link = link.replace("+", " ")
    scope = "; ".join(_in_words(name, value) for name, value in result["bindings"].items())
    paragraphs = [f"Here is [{result['title']}]({link})" + (f", with {scope}." if scope else ".")]
    paragraphs += [f"Not applied: {entry['value']}. {entry['reason']}".strip() for entry in result["unresolved"]]
    return "\n\n".join(paragraphs)


def _in_words(name: str, value: Any) -> str:
    variable = VARIABLES[name]
    items = value if isinstance(value, list) else [value]
    if isinstance(value, bool):
        return f"{variable.label.lower()} {'on' if value else 'off'}"
    texts = [variable.options.get(item, str(item)) for item in items]
    if variable.is_range:
        texts = [
            f"{word} {text}" for word, text, end in zip(("from", "to"), texts, items, strict=True) if end is not None
        ]
    return f"{variable.label.lower()} {(' ' if variable.is_range else ' and ').join(texts)}"
