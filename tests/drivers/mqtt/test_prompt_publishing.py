import socket

import pytest

from tests.support.brokers import connected, running_mosquitto, until


@pytest.mark.real_time
async def test_a_message_is_written_before_its_sender_yields(tmp_path, logs, monkeypatch):
    written, send = [], socket.socket.send

    def noted(link, data):
        written.append(bytes(data))
        return send(link, data)

    with running_mosquitto(tmp_path) as broker:
        async with connected(broker.port, "table") as table:
            monkeypatch.setattr(socket.socket, "send", noted)
            table.bus.retain("state", b"the reveal")

            assert any(data.endswith(b"the reveal") for data in written)
            await until(lambda: table.bus.waiting == 0)


@pytest.mark.real_time
async def test_messages_that_overfill_the_socket_all_arrive_in_order(tmp_path, logs):
    payloads = [bytes([number]) * 250_000 for number in range(60)]
    with running_mosquitto(tmp_path) as broker:
        async with (
            connected(broker.port, "pit", "big") as pit,
            connected(broker.port, "t") as table,
        ):
            broker.freeze()
            for payload in payloads:
                table.bus.send("big", payload)
            broker.thaw()
            await until(lambda: len(pit.heard) >= len(payloads) and not table.bus.waiting)

            assert (pit.payloads("big") == payloads, table.links) == (True, [True])
