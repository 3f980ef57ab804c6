"""Replies and reports as JSON, for the links that send them."""

import json

import msgspec


def as_json(content: object) -> bytes:
    """A file's name can hold bytes that are not UTF-8, and each of those is sent as a question mark."""
    try:
        return msgspec.json.encode(content)
    except UnicodeEncodeError:
        return json.dumps(msgspec.to_builtins(content), ensure_ascii=False).encode(errors="replace")
