"""A driver for an imaginary shuffler that talks in lines of text.

The host sends `HELLO`, `DEAL shuffle size...` and `UNLOAD shuffle`. The shuffler answers `HELLO`
with `I_AM name` and all that it has said of its latest deck.
"""

from pydantic import Field

from upcard_drivers import readings as r
from upcard_drivers.device import Abilities, Driver
from upcard_drivers.links import Link, LinkDriver, Ports, SerialSettings
from upcard_drivers.text_lines import LineSplitter


class ExampleSettings(SerialSettings):
    """An imaginary shuffler, to show how a plug-in is written."""

    lists_top_first: bool = Field(True, description="The shuffler names a packet's top card first.")

    def abilities(self) -> Abilities:
        return Abilities(deals="packets")

    def build(self, ports: Ports) -> Driver:
        return ExampleDriver(self, ports)


class ExampleDriver(LinkDriver):
    def __init__(self, settings: ExampleSettings, ports: Ports) -> None:
        super().__init__(settings, ports)
        self._step = -1 if settings.lists_top_first else 1
        self._unsent: list[str] = []

    def order(self, order: r.Order) -> None:
        match order:
            case r.Release(shuffle, sizes):
                self._unsent.append(f"DEAL {shuffle} {' '.join(map(str, sizes))}")
            case r.Unload(shuffle):
                self._unsent.append(f"UNLOAD {shuffle}")
        self.wake()

    async def converse(self, link: Link) -> None:
        link.write(b"HELLO\n")
        splitter = LineSplitter()
        while True:
            while self._unsent:
                link.write(self._unsent.pop(0).encode() + b"\n")
            for line in splitter.feed(await link.read()):
                await self._heard(line.text.decode(errors="replace").split(), link.heard_ms)

    async def _heard(self, words: list[str], at_ms: int) -> None:
        match words:
            case ["I_AM", name]:
                await self.online(name)
            case ["READY", shuffle, count] if (shuffle + count).isdecimal():
                await self.report(r.ShuffleFinished(int(shuffle), "deck", int(count)))
            case ["PACKET", shuffle, index, *cards] if (shuffle + index).isdecimal():
                packet = tuple(cards[:: self._step])
                await self.report(r.PacketTaken(int(shuffle), int(index), packet, at_ms))
            case ["STUB", shuffle, *cards] if shuffle.isdecimal():
                await self.report(r.StubUnloaded(int(shuffle), tuple(cards)))
