"""A state that is one JSON object, as under [site.links] inside. Each of its parts has a dotted path as its key."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from navcheck.model.text import quote
from navcheck.model.values import Kind, as_text
from navcheck.products.query.grammar import from_json


def read_object(key: str, texts: list[str]) -> dict[str, Any]:
    """The object in a key's texts. ValueError says why the site would not read them."""
    if len(set(texts)) > 1:
        raise ValueError(f"the key {key} is repeated, with different values")
    found = from_json(texts[0]) if any(texts) else {}
    if not isinstance(found, dict):
        raise ValueError(f"{key} holds {quote(found)}, and not a JSON object")
    return found


def leaves(data: Any, keys: Collection[str], path: str = "") -> Iterator[tuple[str, list[str]]]:
    """Each part's path, with its texts as a repeated key would have them. `keys` are the paths that variables have."""
    is_flat_list = isinstance(data, list) and not any(isinstance(item, dict | list) for item in data)
    if not isinstance(data, dict | list) or (is_flat_list and not any(key.startswith(f"{path}.") for key in keys)):
        texts = list(map(as_text, data if isinstance(data, list) else [data]))
        if any(texts) or path in keys:
            yield path, texts or [""]
        return
    for name, part in data.items() if isinstance(data, dict) else enumerate(data):
        yield from leaves(part, keys, f"{path}.{name}" if path else str(name))


def typed(texts: list[str], kind: Kind, *, is_list: bool) -> Any:
    """The JSON value for a key's texts."""

    def one(text: str) -> Any:
        try:
            return json.loads(text) if kind.scalar_type in ("number", "boolean") else text or None
        except ValueError:
            return text or None

    return [one(text) for text in texts] if is_list and any(texts) else one(texts[0])


def put(data: dict[str, Any], path: str, value: Any) -> None:
    """Set the part at a dotted path, making what leads to it. A step that is a number is a place in a list."""
    holder: Any = data
    steps = path.split(".")
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        place: Any = int(step) if isinstance(holder, list) else step
        if isinstance(holder, list):
            holder += [None] * (place + 1 - len(holder))
        old = holder[place] if isinstance(holder, list) else holder.get(place)
        leads_on = isinstance(old, dict) or (isinstance(old, list) and _is_place(following or ""))
        holder[place] = value if following is None else old if leads_on else [] if _is_place(following) else {}
        holder = holder[place]


def _is_place(step: str) -> bool:
    return step.isascii() and step.isdigit() and len(step) < 3


def remove(data: Any, path: str) -> None:
    """Remove the part at a dotted path, whether its steps are nested or are one key with dots in it."""
    step, _, rest = path.partition(".")
    if isinstance(data, dict):
        data.pop(path, None)
        remove(data.get(step), rest)
    elif isinstance(data, list) and _is_place(step) and int(step) < len(data):
        remove(data[int(step)], rest) if rest else data.__setitem__(int(step), None)
