"""The base of everything that crosses between actors, and its MessagePack form."""

from functools import cache
from typing import Any, TypeVar, overload

import msgspec

T = TypeVar("T")


class Message(msgspec.Struct, frozen=True, tag=True, tag_field="type"):
    """Frozen, and tagged with its class name. Stored data holds the tags, so never rename one."""


_encoder = msgspec.msgpack.Encoder()


@cache
def _decoder(expected: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(expected)


def pack(message: Message) -> bytes:
    return _encoder.encode(message)


@overload
def unpack(data: bytes, expected: type[T]) -> T: ...
@overload
def unpack(data: bytes, expected: Any) -> Any: ...
def unpack(data: bytes, expected: Any) -> Any:
    """Decode and validate against a message type, or a union of them."""
    return _decoder(expected).decode(data)
