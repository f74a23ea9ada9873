"""The dealer's keys, on any USB keypad or keyboard."""

from string import digits
from typing import Literal

from pydantic import Field, field_validator

from upcard_drivers.boot_keyboard import KEY_NAMES, BootKeyboard
from upcard_drivers.device import Abilities, Driver
from upcard_drivers.links import Link, LinkDriver, Ports, UsbSettings
from upcard_drivers.readings import KeyPressed

KeyRole = Literal["lock", "reveal", "void", "enter", "clear"]

DEFAULT_KEYS: dict[KeyRole, str] = {
    "lock": "+",
    "reveal": "-",
    "void": "*",
    "enter": "enter",
    "clear": "backspace",
}


class HidKeypadSettings(UsbSettings):
    """A USB keypad, for the dealer's keys, PINs and keyed cards."""

    keys: dict[KeyRole, str] = Field(
        DEFAULT_KEYS, description="The key for lock, reveal, void, enter or clear."
    )

    @field_validator("keys")
    @classmethod
    def _one_key_each(cls, chosen: dict[KeyRole, str]) -> dict[KeyRole, str]:
        keys = DEFAULT_KEYS | {action: key.strip().lower() for action, key in chosen.items()}
        uses = {digit: f"the digit {digit}" for digit in digits}
        for action, key in keys.items():
            if key not in KEY_NAMES:
                raise ValueError(
                    f"{action} is on {key!r}, which is not a key. Use a letter, a sign such as "
                    "+ - * / or ., f1 to f12, enter, escape, backspace, delete, tab or space."
                )
            if key in uses:
                raise ValueError(
                    f"{uses[key]} and {action} are both on {key!r}. Give each its own key."
                )
            uses[key] = action
        return keys

    def abilities(self) -> Abilities:
        return Abilities(has_keys=True, simulated=self.simulated)

    def build(self, ports: Ports) -> Driver:
        return HidKeypad(self, ports)


class HidKeypad(LinkDriver):
    def __init__(self, settings: HidKeypadSettings, ports: Ports) -> None:
        super().__init__(settings, ports)
        self._meanings = {digit: digit for digit in digits}
        self._meanings.update((key, action) for action, key in settings.keys.items())

    async def converse(self, link: Link) -> None:
        await self.online(link.identity)
        keyboard = BootKeyboard()
        while True:
            for stroke in keyboard.feed(await link.read()):
                if stroke.name in self._meanings:
                    await self.report(KeyPressed(self._meanings[stroke.name]))
