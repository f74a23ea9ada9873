"""Commands that arrive over MQTT. Nothing in one is trusted, and none can stop the controller."""

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Callable
from functools import partial

from pydantic import ValidationError

from upcard.contract import topics
from upcard.contract.base import MAX_COMMAND_BYTES, Person, Refused
from upcard.contract.commands import Command, Credential, Reply, id_in
from upcard.table.commands.desk import BUSY, Desk
from upcard.table.commands.throttle import Throttle
from upcard.table.inbox import Sender
from upcard.table.surroundings import Surroundings
from upcard_drivers.mqtt.bus import Bus, Delivery

MAX_AGE_MS = 30_000
# More than the throttles let through in twice that age, so no id is forgotten while it is fresh.
_IDS_KEPT = 4096


class Remote:
    def __init__(
        self, table: str, bus: Bus, desk: Desk, around: Surroundings, now_ms: Callable[[], int]
    ) -> None:
        self._reply_topic = topics.reply(table)
        self._bus, self._desk, self._around, self._now_ms = bus, desk, around, now_ms
        self._seen: OrderedDict[str, tuple[Command, Reply | None]] = OrderedDict()
        self._signed: asyncio.Queue[tuple[Command, Credential]] = asyncio.Queue(8)
        # One for each action, so that a flood of one cannot keep another out.
        self._throttles: defaultdict[str, Throttle] = defaultdict(lambda: Throttle(60, 500))
        self._refusing = Throttle(60, 100)

    def receive(self, delivery: Delivery) -> None:
        command = None
        try:
            command = _parse(delivery)
            self._admit(command, delivery)
        except Refused as refused:
            self._desk.refuse("mqtt", refused, command.action.do if command else "")
            if self._refusing.allows(self._now_ms()):
                head = delivery.payload[:MAX_COMMAND_BYTES]
                self._send(_reply(command.id if command else id_in(head), refused))

    async def run(self) -> None:
        """Checking a PIN is slow on purpose, so it happens here and not on the round's path."""
        while True:
            command, credential = await self._signed.get()
            try:
                _refuse_a_badge_as_text(command, credential)
                self._submit(command, await self._desk.identify(credential, "mqtt"))
            except Refused as refused:
                self._desk.refuse("mqtt", refused, command.action.do)
                self._answer(command, refused)

    def _admit(self, command: Command, delivery: Delivery) -> None:
        if delivery.retained:
            raise Refused("retained", "A retained command is never obeyed.")
        if command.boot != self._around.boot:
            raise Refused("stale", "That was sent before the controller restarted.")
        if abs(command.sent_ms - self._around.wall_ms()) > MAX_AGE_MS:
            raise Refused("stale", "That command is too old, or its sender's clock is wrong.")
        if command.id in self._seen:
            self._repeat(command)
            return
        throttle = self._throttles[command.action.do]
        if (command.credential and self._signed.full()) or not throttle.allows(self._now_ms()):
            raise Refused(BUSY.code, BUSY.message)
        self._seen[command.id] = _without_secret(command), None
        if len(self._seen) > _IDS_KEPT:
            self._seen.popitem(last=False)
        if command.credential:
            self._signed.put_nowait((command, command.credential))
        else:
            self._submit(command, None)

    def _repeat(self, command: Command) -> None:
        """The broker may deliver a command twice. It is obeyed once, and answered alike."""
        first, reply = self._seen[command.id]
        replayed = Refused("replayed", "That command's id has been used.")
        if first != _without_secret(command):
            raise replayed
        self._desk.refuse("mqtt", replayed, command.action.do)
        if reply and self._refusing.allows(self._now_ms()):
            self._send(reply)

    def _submit(self, command: Command, by: Person | None) -> None:
        sender = Sender("mqtt", command.round, partial(self._answer, command))
        self._desk.submit(command.action, by, sender)

    def _answer(self, command: Command, refused: Refused | None) -> None:
        reply = _reply(command.id, refused)
        if command.id in self._seen:
            self._seen[command.id] = self._seen[command.id][0], reply
        self._send(reply)

    def _send(self, reply: Reply) -> None:
        self._bus.send(self._reply_topic, reply.model_dump_json().encode())


def _parse(delivery: Delivery) -> Command:
    if len(delivery.payload) > MAX_COMMAND_BYTES:
        raise Refused("oversized", f"A command may be at most {MAX_COMMAND_BYTES} bytes.")
    try:
        return Command.model_validate_json(delivery.payload)
    except ValidationError as error:
        # Only names from the contract are echoed: the sender's own text may be a card or a PIN.
        first = error.errors()[0]
        path = first["loc"][:-1] if first["type"] == "extra_forbidden" else first["loc"]
        place = ".".join(map(str, path)) or "the message"
        raise Refused("malformed", f"That is not a command: {place}: {first['type']}.") from None


def _without_secret(command: Command) -> Command:
    return command.model_copy(update={"credential": None})


def _reply(command_id: str, refused: Refused | None) -> Reply:
    if refused is None:
        return Reply(id=command_id, ok=True)
    return Reply(id=command_id, ok=False, code=refused.code, message=refused.message)


def _refuse_a_badge_as_text(command: Command, credential: Credential) -> None:
    """A reader types wherever the cursor is, and what is typed goes into the journal."""
    typed = command.action.model_dump(
        include={"reason", "slip", "card"}, exclude_none=True
    ).values()
    if credential.badge and credential.badge.strip() in map(str.strip, typed):
        raise Refused("badge-as-text", "Your badge was scanned into the form. Go back.")
