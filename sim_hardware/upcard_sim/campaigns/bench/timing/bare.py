"""The floor: the least that any controller on these libraries must do, with no game in it.

A line on a serial port becomes a pydantic model, is committed to SQLite off the loop, and is then
published. It shares no code with the product.
"""

import asyncio
import os
import socket
import sqlite3
import sys
import time

import aiomqtt
from pydantic import BaseModel

TOPIC = "bare/state"
PAYLOAD_BYTES = 300


class Sample(BaseModel):
    number: int


async def serve(port: str, database: str, mqtt_port: int, commit_delay_s: float) -> None:
    journal = sqlite3.connect(database, check_same_thread=False)
    journal.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE records (body TEXT)"
    )

    def commit(body: str) -> None:
        with journal:
            journal.execute("INSERT INTO records VALUES (?)", (body,))
        if commit_delay_s:
            time.sleep(commit_delay_s)

    loop, lines = asyncio.get_running_loop(), asyncio.StreamReader()
    device = os.open(port, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    loop.add_reader(device, lambda: lines.feed_data(os.read(device, 4096)))
    no_delay = (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    async with aiomqtt.Client("127.0.0.1", mqtt_port, socket_options=[no_delay]) as broker:
        await broker.publish(TOPIC, b"ready", qos=1, retain=True)
        async for line in lines:
            body = Sample.model_validate_json(line).model_dump_json()
            await loop.run_in_executor(None, commit, body)
            await broker.publish(TOPIC, body.ljust(PAYLOAD_BYTES), qos=1)


if __name__ == "__main__":
    asyncio.run(serve(sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4])))
