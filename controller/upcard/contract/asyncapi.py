"""The contract as an AsyncAPI 3.0 document, generated from the message models.

`python -m upcard.contract.asyncapi > docs/asyncapi.json` brings the published copy up to date.
"""

import json
import re
from typing import Any, NamedTuple

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema

from upcard.contract import topics
from upcard.contract.base import Message, Snapshot, Status
from upcard.contract.commands import Command, Reply
from upcard.contract.pool import Answer, Meter, PoolStatus, Sent
from upcard.contract.presence import Presence
from upcard.contract.ratings import Rating, Receipt
from upcard.contract.views import DealerState, PitState, PublicState, Recall, TableInfo

_TABLE, _POOL = "{table}", "{pool}"
_SCHEMA = "#/components/schemas/{model}"


class Channel(NamedTuple):
    address: str
    model: type[Message]
    summary: str
    # Upcard sends on every channel but these: a request, which another answers, and a receipt.
    answered_on: str | None = None
    received: bool = False


CHANNELS = {
    "tableStatus": Channel(topics.table_status(_TABLE), Status, "A table's heartbeat."),
    "tableInfo": Channel(topics.table_info(_TABLE), TableInfo, "The game, limits and paytables."),
    "publicState": Channel(topics.public_state(_TABLE), PublicState, "What players may see."),
    "dealerState": Channel(topics.dealer_state(_TABLE), DealerState, "The dealer's terminal."),
    "recall": Channel(topics.recall(_TABLE), Recall, "The last closed rounds."),
    "command": Channel(topics.command(_TABLE), Command, "What staff ask of a table.", "reply"),
    "reply": Channel(topics.reply(_TABLE), Reply, "A table's answer to a command."),
    "pitState": Channel(topics.pit_state(_TABLE), PitState, "What a supervisor watches."),
    "rating": Channel(topics.rating(_TABLE), Rating, "A session that has ended."),
    "receipt": Channel(topics.receipt(_TABLE), Receipt, "That a rating is stored.", received=True),
    "poolStatus": Channel(topics.pool_status(_POOL), PoolStatus, "A pool's heartbeat."),
    "meter": Channel(topics.meter(_POOL), Meter, "A pool's meter and recent hits."),
    "poolRequest": Channel(
        topics.pool_request(_POOL, _TABLE), Sent, "What a table asks of its pool.", "poolAnswer"
    ),
    "poolAnswer": Channel(topics.pool_answer(_POOL, _TABLE), Answer, "The pool's answer."),
    "tablePresence": Channel(topics.table_presence(_TABLE), Presence, "Finds a table's twin."),
    "poolPresence": Channel(topics.pool_presence(_POOL), Presence, "Finds a pool's twin."),
}


class _Draft7(GenerateJsonSchema):
    """AsyncAPI's schemas extend JSON Schema draft 7, in which a discriminator is only a name."""

    def tagged_union_schema(self, schema: Any) -> JsonSchemaValue:
        union = super().tagged_union_schema(schema)
        return {"oneOf": union["oneOf"]}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        """The tag has a default in Python, but no message can be read without it."""
        described = super().model_schema(schema)
        if "do" in described["properties"]:
            described["required"] = ["do", *described.get("required", ())]
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def document() -> dict[str, Any]:
    models = list(dict.fromkeys(channel.model for channel in CHANNELS.values()))
    _, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template=_SCHEMA, schema_generator=_Draft7
    )
    return {
        "asyncapi": "3.0.0",
        "info": {
            "title": "Upcard",
            "version": topics.ROOT.rpartition("/v")[2],
            "description": (
                "What tables and progressive pools send and receive. Amounts are whole cents, and "
                "times are Unix milliseconds. Ignore keys that you do not know."
            ),
        },
        "defaultContentType": "application/json",
        "servers": {"table": {"host": "127.0.0.1:1883", "protocol": "mqtt"}},
        "channels": {name: _channel(channel) for name, channel in CHANNELS.items()},
        "operations": {name: _operation(name, channel) for name, channel in CHANNELS.items()},
        "components": {
            "messages": {
                model.__name__: {"payload": {"$ref": _SCHEMA.format(model=model.__name__)}}
                for model in models
            },
            "schemas": schemas["$defs"],
        },
    }


def _channel(channel: Channel) -> dict[str, Any]:
    message = channel.model.__name__
    return {
        "address": channel.address,
        "summary": channel.summary,
        "parameters": {
            name: {"description": f"The {name}'s id, which matches {topics.ID_PATTERN}"}
            for name in re.findall(r"{(\w+)}", channel.address)
        },
        "messages": {message: {"$ref": f"#/components/messages/{message}"}},
    }


def _operation(name: str, channel: Channel) -> dict[str, Any]:
    retained = issubclass(channel.model, Snapshot | Status | Presence)
    operation: dict[str, Any] = {
        "action": "receive" if channel.answered_on or channel.received else "send",
        "channel": {"$ref": f"#/channels/{name}"},
        "bindings": {"mqtt": {"qos": 1, "retain": retained}},
    }
    if channel.answered_on:
        operation["reply"] = {"channel": {"$ref": f"#/channels/{channel.answered_on}"}}
    return operation


if __name__ == "__main__":
    print(json.dumps(document(), indent=2))
