"""A card-reading shoe in its Manual Burn Cards mode, at 9600 8N1."""

from upcard_sim.devices.base import Device


class Shoe(Device):
    def draw(self, card: str, *, read: bool = True) -> None:
        """The dealer draws this card. A bent or dirty one is not `read`."""
        if read:
            self._say(f"[Manual Burn Cards]<Card:{card.upper()}>")
        else:
            self._say("[Manual Burn Cards]<Game>")
            self._say("[Manual Burn Cards]<Alarm:E3 Card Not Read>")

    def _say(self, line: str) -> None:
        self.send(f" {line} \r\n".encode())
