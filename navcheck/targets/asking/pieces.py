"""Hides a secret that a reply holds in pieces: over a stream's events, over several fields, or cut off at its end."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from navcheck.project.config.lookups import folded
from navcheck.project.config.secrets import PART_STAND_IN, SHORTEST_PART, Secrets, Span, replaced

# Fields that repeat the text token by token, with the model's other guesses, or as numbers.
_TOKEN_DETAIL = re.compile(r"logprob|bytes$|token_?ids$", re.IGNORECASE)
_QUOTED_TOKEN_DETAIL = re.compile(r"""(?:logprobs\w*|bytes|token_?ids)\\*["']: *[\[{]""", re.IGNORECASE)
# Fields that tell apart the texts which a stream interleaves, such as the choices of `n = 2`.
_TAG = re.compile(r"(?:index|id|type|event|channel|role|name)$", re.IGNORECASE)
_QUOTE_OR_LINE = re.compile(r"""(\\*["']|\r?\n|data: ?|…|(?<=: ))""")
# A shorter secret, or one of single characters that lie further apart, turns up among innocent pieces by chance.
_SHORTEST_SCATTERED = 8
_EVENTS_BETWEEN_CHARACTERS = 6
# A whole answer may well end as some secret starts, so more of the secret has to be there.
_SHORTEST_PART_OF_WHOLE_STREAM = 8
_TAKEN = "\0"


@dataclass(slots=True, eq=False)
class _Piece:
    """One string of a reply."""

    # What is still to be searched. Each character that a span covers is blanked, so that offsets hold.
    text: str
    event: int = 0
    path: str = ""
    tags: tuple[Any, ...] = ()
    spans: list[Span] = field(default_factory=list)

    def take(self, start: int, end: int, stand_in: str) -> None:
        self.spans.append(Span(start, end, stand_in))
        self.text = self.text[:start] + _TAKEN * (end - start) + self.text[end:]


class _Link(NamedTuple):
    """A stretch of one piece, and the stretches of earlier pieces that it continues."""

    piece: _Piece
    start: int
    end: int
    before: "_Link | None" = None

    def take(self, stand_in: str) -> None:
        link = self
        while link.before:
            link.piece.take(link.start, link.end, "")
            link = link.before
        link.piece.take(link.start, link.end, stand_in)


def without_pieces(reply: Any, secrets: Secrets, *, is_whole: bool) -> Any:
    """Hide the secrets in a reply, whole or in pieces. If it has none, the same object is returned.

    The stand-in goes where the secret began, and its other pieces are emptied, so the reply keeps its shape.
    """
    is_stream = isinstance(reply, list)
    shortest_cut = SHORTEST_PART if not is_whole else _SHORTEST_PART_OF_WHOLE_STREAM if is_stream else None
    if not _mark(_pieces_of(reply), secrets, shortest_cut) and secrets.hide_in(reply) is reply:
        return reply
    reply = _without_token_details(reply)
    pieces = _pieces_of(reply)
    _mark(pieces, secrets, shortest_cut)
    return secrets.hide_in(_rewritten(reply, iter(pieces)))


def without_quoted_pieces(message: str, secrets: Secrets) -> str:
    """Hide the secrets in a message that may quote some events of a stream, and so only some pieces of a secret."""
    if not secrets:
        return message
    if detail := _QUOTED_TOKEN_DETAIL.search(message):
        message = message[: detail.end()] + "…"
    whole = secrets.spans(message)
    parts, done = [], 0
    for span in [*whole, Span(len(message), len(message), "")]:
        parts += [(text, True) for text in _QUOTE_OR_LINE.split(message[done : span.start]) if text]
        parts.append((span.stand_in, False))
        done = span.end
    pieces = [_Piece(text if is_open else _TAKEN) for text, is_open in parts]
    _mark_scattered(pieces, secrets, SHORTEST_PART)
    for piece in pieces:
        for span in secrets.parts_at_edges(piece.text):
            piece.take(*span)
    return "".join(replaced(text, sorted(piece.spans)) for (text, _), piece in zip(parts, pieces, strict=True))


def _pieces_of(reply: Any) -> list[_Piece]:
    """Every string in the reply, in order. A list of bytes counts as the string that it spells."""
    pieces: list[_Piece] = []

    def visit(data: Any, event: int, path: str, tags: tuple[Any, ...]) -> None:
        if isinstance(data, str):
            pieces.append(_Piece(data, event, path, tags))
        elif isinstance(data, dict):
            own = tuple([value for key, value in data.items() if _is_tag(key) and isinstance(value, (str, int))])
            for key, value in data.items():
                visit(value, event, f"{path}.{key}", tags + own)
        elif isinstance(data, list) and path.endswith("bytes") and _is_numbers(data):
            pieces.append(_Piece(bytes(number % 256 for number in data).decode(errors="replace"), event, path, tags))
        elif isinstance(data, list):
            for item in data:
                visit(item, event, path, tags)

    for number, event in enumerate(reply if isinstance(reply, list) else [reply]):
        visit(event, number, "", ())
    return pieces


@lru_cache(maxsize=1024)
def _is_tag(key: str) -> bool:
    return bool(_TAG.search(key))


def _is_numbers(data: Any) -> bool:
    return isinstance(data, list) and bool(data) and all(type(item) is int for item in data)


def _without_token_details(data: Any) -> Any:
    def is_detail(key: str, value: Any) -> bool:
        # Ollama's `context` is the whole conversation as token ids.
        if key == "context":
            return _is_numbers(value)
        return isinstance(value, dict | list) and bool(_TOKEN_DETAIL.search(key))

    if isinstance(data, dict):
        return {key: None if is_detail(key, value) else _without_token_details(value) for key, value in data.items()}
    return list(map(_without_token_details, data)) if isinstance(data, list) else data


def _rewritten(data: Any, pieces: Iterator[_Piece]) -> Any:
    if isinstance(data, str):
        return replaced(data, sorted(next(pieces).spans))
    if isinstance(data, dict):
        return {key: _rewritten(value, pieces) for key, value in data.items()}
    return [_rewritten(item, pieces) for item in data] if isinstance(data, list) else data


def _mark(pieces: Sequence[_Piece], secrets: Secrets, shortest_cut: int | None) -> bool:
    """Give the pieces their spans, and say whether there are any.

    What a reader would join is searched first, since that finds a secret in any spelling, and exactly where it is.
    """
    pieces = [piece for piece in pieces if piece.text]
    by_tags, by_path = defaultdict(list), defaultdict(list)
    for piece in pieces:
        by_tags[piece.path, piece.tags].append(piece)
        by_path[piece.path].append(piece)
    texts = list(dict.fromkeys(map(tuple, (*by_tags.values(), *by_path.values()))))
    for joined in (*(text for text in texts if len(text) > 1), pieces):
        _mark_joined(joined, secrets.spans("".join(piece.text for piece in joined)))
    is_scattered = _first_scattered(pieces, secrets, shortest_cut) is not None
    if is_scattered:
        _mark_scattered(pieces, secrets, None)
    if shortest_cut:
        for joined in texts:
            _mark_joined(joined, secrets.part_at_end("".join(piece.text for piece in joined), shortest_cut))
        if is_scattered:
            _mark_scattered(pieces, secrets, shortest_cut)
    return any(piece.spans for piece in pieces)


def _mark_joined(pieces: Sequence[_Piece], spans: Iterable[Span]) -> None:
    """Hand spans of the pieces' joined text, which are in order, to the pieces that they cover."""
    places = zip(pieces, accumulate(len(piece.text) for piece in pieces), strict=True)
    piece_end = 0
    for start, end, stand_in in spans:
        while start < end:
            while piece_end <= start:
                piece, piece_end = next(places)
            offset = piece_end - len(piece.text)
            piece.take(start - offset, min(end, piece_end) - offset, stand_in)
            start, stand_in = piece_end, ""


def _mark_scattered(pieces: Sequence[_Piece], secrets: Secrets, shortest_cut: int | None) -> None:
    """Mark each secret that some of the pieces spell when read in order, whatever lies between them.

    With `shortest_cut`, also mark the start of one, of at least that length, that they leave unfinished.
    """
    while found := _first_scattered(pieces, secrets, shortest_cut):
        found[0].take(found[1])


def _first_scattered(pieces: Sequence[_Piece], secrets: Secrets, shortest_cut: int | None) -> tuple[_Link, str] | None:
    spellings = secrets.spellings
    # Each start of a secret that has been spelled so far, by its latest pieces, and those that a character continues.
    begun: dict[str, _Link] = {}
    waiting_for: dict[str, list[str]] = defaultdict(list)
    endings: dict[str, list[str]] = {}
    for piece in pieces:
        text = folded(piece.text)
        if text not in endings:
            endings[text] = spellings.begun_at_end_of(text)
        if not endings[text] and text[:1] not in waiting_for:
            continue
        reached = {start: _Link(piece, len(text) - len(start), len(text)) for start in endings[text]}
        for start in waiting_for.get(text[:1], ()):
            before = begun[start]
            if len(text) == 1 and piece.event - before.piece.event > _EVENTS_BETWEEN_CHARACTERS:
                continue
            whole = spellings.longest_at_start_of(start + text)
            if len(whole) > len(start) and len(whole) >= _SHORTEST_SCATTERED:
                return _Link(piece, 0, len(whole) - len(start), before), secrets.stand_in_for(whole)
            if spellings.goes_on_from(start + text):
                reached.setdefault(start + text, _Link(piece, 0, len(text), before))
        for start in reached:
            for character in () if start in begun else spellings.next_characters(start):
                waiting_for[character].append(start)
        begun |= reached
    cut = [start for start in begun if shortest_cut and secrets.is_telling(start, shortest_cut)]
    return (begun[max(cut, key=len)], PART_STAND_IN) if cut else None
