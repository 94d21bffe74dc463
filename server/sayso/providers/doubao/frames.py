"""The binary frame that Doubao's recogniser and voice share. No I/O."""

import io
import json
import struct
import zlib
from dataclasses import dataclass
from enum import IntEnum

from sayso.ports import Json

MAX_PAYLOAD_BYTES = 4 << 20

_VERSION_AND_LENGTH = 0x11
_HAS_SEQUENCE, _IS_LAST, _HAS_EVENT = 1, 2, 4
_AS_JSON, _GZIPPED = 0x10, 0x01


class Kind(IntEnum):
    CLIENT_JSON = 0x1
    CLIENT_AUDIO = 0x2
    SERVER_JSON = 0x9
    SERVER_AUDIO = 0xB
    ERROR = 0xF


class Event(IntEnum):
    START_CONNECTION = 1
    FINISH_CONNECTION = 2
    CONNECTION_STARTED = 50
    CONNECTION_FAILED = 51
    START_SESSION = 100
    CANCEL_SESSION = 101
    FINISH_SESSION = 102
    SESSION_STARTED = 150
    SESSION_CANCELED = 151
    SESSION_FINISHED = 152
    SESSION_FAILED = 153
    TASK_REQUEST = 200


_EVENTS_WITHOUT_ID = (None, Event.START_CONNECTION, Event.FINISH_CONNECTION)


@dataclass(frozen=True)
class Frame:
    kind: int
    payload: bytes
    event: int | None = None
    id: str = ""  # of the session or the connection
    is_last: bool = False
    error_code: int = 0

    def fields(self) -> Json:
        """The payload as an object. Plain text, which an error may be, becomes its message."""
        try:
            fields = json.loads(self.payload or b"{}")
        except ValueError, RecursionError:
            fields = None
        return (
            fields
            if isinstance(fields, dict)
            else {"message": self.payload.decode("utf-8", "replace")}
        )


def request(fields: Json, event: Event | None = None, session: str = "") -> Frame:
    return Frame(Kind.CLIENT_JSON, json.dumps(fields).encode(), event, session)


def encode(frame: Frame) -> bytes:
    """A client's frame, with no compression and no sequence number: both are optional."""
    flags = _IS_LAST * frame.is_last | _HAS_EVENT * (frame.event is not None)
    form = _AS_JSON if frame.kind == Kind.CLIENT_JSON else 0
    data = bytes([_VERSION_AND_LENGTH, frame.kind << 4 | flags, form, 0])
    if frame.event is not None:
        data += struct.pack(">i", frame.event)
    if frame.event not in _EVENTS_WITHOUT_ID:
        data += _with_length(frame.id.encode())
    return data + _with_length(frame.payload)


def decode(data: bytes) -> Frame:
    """Raises ValueError."""
    stream = io.BytesIO(data)
    first, second, form, _ = _read(stream, 4)
    kind, flags, header_words = second >> 4, second & 15, first & 15
    if first >> 4 != 1 or not header_words:
        raise ValueError("not a frame of version 1")
    _read(stream, 4 * (header_words - 1))
    error_code, event, identity = 0, None, b""
    if kind == Kind.ERROR:
        error_code = _number(stream)
    else:
        _read(stream, 4 if flags & _HAS_SEQUENCE else 0)
        event = _number(stream) if flags & _HAS_EVENT else None
    if event not in _EVENTS_WITHOUT_ID:
        identity = _read(stream, _number(stream))
    payload = _read(stream, _number(stream))
    if form & 15 == _GZIPPED and payload:
        payload = _gunzip(payload)
    return Frame(kind, payload, event, identity.decode(), bool(flags & _IS_LAST), error_code)


def _with_length(data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + data


def _read(stream: io.BytesIO, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise ValueError("the frame is cut short")
    return data


def _number(stream: io.BytesIO) -> int:
    return int.from_bytes(_read(stream, 4), "big")


def _gunzip(payload: bytes) -> bytes:
    inflater = zlib.decompressobj(wbits=31)
    try:
        plain = inflater.decompress(payload, MAX_PAYLOAD_BYTES)
    except zlib.error as error:
        raise ValueError("the payload is not gzip") from error
    if not inflater.eof:
        raise ValueError("the payload is cut short or too large")
    return plain
