"""Preset settings for a target that has a `protocol` or is a `page`."""

from typing import Any

from navcheck.project.config.schema import TargetConfig

# A streamed reply is a list of chunks, and a plain one is read as a list of one.
_FIRST_CHOICES = "to_array(@)[].choices[] | [?!index || index == `0`]"
_PROTOCOLS: dict[str, dict[str, Any]] = {
    "openai-chat": {
        "request": {"messages": "{messages}"},
        "text": f"{_FIRST_CHOICES} | [].[delta.content, delta.refusal, message.content, message.refusal][]",
        "complete": f"{_FIRST_CHOICES} | [].finish_reason | [-1] == 'stop'",
        "usage": "to_array(@)[].usage | [-1].{input_tokens: prompt_tokens, output_tokens: completion_tokens}",
    }
}
# `browser.assistant` takes the prompt, and writes what the page answered as Markdown.
_PAGE: dict[str, Any] = {"request": {"prompt": "{prompt}"}, "text": "@"}


def with_protocol(target: TargetConfig) -> TargetConfig:
    """Fill in the settings of the target's protocol. Its own settings win, and `request` is merged key by key."""
    preset = _PAGE if target.page else _PROTOCOLS.get(target.protocol or "")
    if preset is None:
        return target
    settings = {name: getattr(target, name) or value for name, value in preset.items()}
    request = preset["request"] | (target.request or {})
    if target.protocol == "openai-chat" and request.get("stream"):
        # A stream tells its usage only when asked to.
        request = {"stream_options": {"include_usage": True}} | request
    return target.model_copy(update=settings | {"request": request})
