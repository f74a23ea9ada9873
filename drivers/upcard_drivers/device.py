"""The one interface that every driver, shipped or plugged in, presents to the table."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field

from upcard_drivers.ports.link import Ports
from upcard_drivers.readings import Order, Reading

# Waits while the table's inbox is full, because an observation may never be dropped.
Report = Callable[[Reading], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Abilities:
    """What a device, as configured, can sense and show. Spot and lamp names are the table's."""

    deals: Literal["packets", "cards"] | None = None
    scans_cards: bool = False
    has_keys: bool = False
    spots: frozenset[str] = frozenset()
    chip_antennas: frozenset[str] = frozenset()
    card_antennas: frozenset[str] = frozenset()
    lamps: frozenset[str] = frozenset()
    simulated: bool = False


class Driver(Protocol):
    async def run(self, report: Report) -> None:
        """Serve the device until cancelled, reopening its link whenever that fails."""

    def order(self, order: Order) -> None:
        """Never blocks. Ignores what the device cannot do; keeps the rest until it can be sent."""


class DeviceSettings(BaseModel):
    """One `[devices.NAME]` section. Each driver has a subclass."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    driver: str = Field(description="A name that `upcard drivers` lists.")

    @abstractmethod
    def abilities(self) -> Abilities: ...

    @abstractmethod
    def build(self, ports: Ports) -> Driver: ...
