"""The least of MQTT 3.1.1 that a benchmark needs: connect, subscribe and publish, at QoS 0 or 1.

A thousand full clients in one process would measure that process, and not the pool.
"""

import asyncio
import socket
from collections.abc import Callable, Sequence
from typing import Literal, Self

_CONNECT, _PUBLISH, _PUBACK, _SUBSCRIBE, _SUBACK = 0x10, 0x30, 0x40, 0x82, 0x90
_QOS_1 = 0x02
# Protocol level 4, a clean session, and no keep-alive.
_HELLO = b"\x00\x04MQTT\x04\x02\x00\x00"
# Shared, since each read is copied out at once. asyncio's own would be allocated for every read.
_BUFFER = memoryview(bytearray(2**16))

OnMessage = Callable[[str, bytes], None]


class LightClient(asyncio.BufferedProtocol):
    def __init__(self, on_message: OnMessage, qos: Literal[0, 1]) -> None:
        self._on_message, self._qos = on_message, qos
        self._subscribed = asyncio.Event()
        self._unread = bytearray()
        self._packet_id = 0
        self._transport: asyncio.Transport

    @classmethod
    async def connect(
        cls,
        port: int,
        name: str,
        subscriptions: Sequence[str],
        on_message: OnMessage,
        qos: Literal[0, 1] = 1,
    ) -> Self:
        client, loop = cls(on_message, qos), asyncio.get_running_loop()
        client._transport, _ = await loop.create_connection(
            lambda: client, "127.0.0.1", port, family=socket.AF_INET
        )
        client._write(_CONNECT, _HELLO + _text(name))
        wanted = b"".join(_text(topic) + bytes([qos]) for topic in subscriptions)
        client._write(_SUBSCRIBE, client._next_id() + wanted)
        await client._subscribed.wait()
        return client

    def publish(self, topic: str, payload: bytes) -> None:
        flags, packet_id = (_QOS_1, self._next_id()) if self._qos else (0, b"")
        self._write(_PUBLISH | flags, _text(topic) + packet_id + payload)

    def close(self) -> None:
        self._transport.abort()

    def get_buffer(self, sizehint: int) -> memoryview:
        return _BUFFER

    def buffer_updated(self, nbytes: int) -> None:
        self.feed(_BUFFER[:nbytes])

    def leave_reading(self) -> int:
        """To the caller, who is given the descriptor, and must `feed` in what it reads."""
        self._transport.pause_reading()
        return int(self._transport.get_extra_info("socket").fileno())

    def feed(self, data: bytes | memoryview) -> None:
        self._unread += data
        while self._unread and (packet := _take_packet(self._unread)):
            kind, body = packet
            if kind == _SUBACK:
                self._subscribed.set()
            elif kind & 0xF0 == _PUBLISH:
                self._receive(kind, body)

    def _receive(self, kind: int, body: bytes) -> None:
        end = 2 + int.from_bytes(body[:2])
        topic = body[2:end].decode()
        if kind & _QOS_1:
            self._write(_PUBACK, body[end : end + 2])
            end += 2
        self._on_message(topic, body[end:])

    def _next_id(self) -> bytes:
        self._packet_id = self._packet_id % 0xFFFF + 1
        return self._packet_id.to_bytes(2)

    def _write(self, kind: int, body: bytes) -> None:
        header, length = bytearray([kind]), len(body)
        while length > 0x7F:
            header.append(length & 0x7F | 0x80)
            length >>= 7
        self._transport.write(header + bytes([length]) + body)


def _text(words: str) -> bytes:
    return len(raw := words.encode()).to_bytes(2) + raw


def _take_packet(unread: bytearray) -> tuple[int, bytes] | None:
    length = 0
    for place, byte in enumerate(unread[1:5]):
        length |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            start, end = place + 2, place + 2 + length
            if len(unread) < end:
                break
            packet = unread[0], bytes(unread[start:end])
            del unread[:end]
            return packet
    return None
