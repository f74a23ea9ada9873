"""The private parts of aiomqtt that the connection leans on. An override of a name that has gone
would simply never be called."""

import asyncio
import inspect

import aiomqtt
import pytest
from paho.mqtt.client import Client as Paho


@pytest.mark.parametrize(
    ("method", "first_arguments"),
    [
        ("_client_connect", []),
        ("_on_message", ["client", "userdata", "message"]),
        ("_on_publish", ["client", "userdata", "mid"]),
        ("_on_socket_register_write", ["client", "userdata", "sock"]),
    ],
)
def test_aiomqtt_still_has_each_method_that_is_extended(method, first_arguments):
    arguments = list(inspect.signature(getattr(aiomqtt.Client, method)).parameters)

    assert arguments[1:4] == first_arguments


async def test_aiomqtt_still_calls_them_and_keeps_what_is_read():
    client = aiomqtt.Client("127.0.0.1")

    assert isinstance(client._client, Paho)
    assert client._client.on_message == client._on_message
    assert client._client.on_publish == client._on_publish
    assert client._client.on_socket_register_write == client._on_socket_register_write
    assert "self._client_connect" in inspect.getsource(aiomqtt.Client.__aenter__)
    assert isinstance(client._connected, asyncio.Future)
    assert isinstance(client._disconnected, asyncio.Future)
