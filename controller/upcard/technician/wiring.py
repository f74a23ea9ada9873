"""Where the settings say that each spot is wired, and drivers that report by wire instead."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from upcard.game.bets import Bet
from upcard.game.rules import MAX_SEATS
from upcard.round.places import Area, Place, Spot, spot_of
from upcard_drivers.device import DeviceSettings, Driver
from upcard_drivers.links import Ports
from upcard_drivers.modbus.settings import ModbusSettings
from upcard_drivers.modbus.terminals import KEYS, ScrewTerminal
from upcard_drivers.rfid.feig.settings import FeigSettings

WireKind = Literal["input", "antenna"]


@dataclass(frozen=True, slots=True, order=True)
class Wire:
    """`address` is "unit:channel", an antenna's number, or whatever a driver calls the sensor."""

    device: str
    kind: WireKind
    address: str

    def __str__(self) -> str:
        return f"{self.device} {self.kind} {self.address}"

    @property
    def section(self) -> str:
        return f"[devices.{self.device}.{self.kind}s]"

    def setting(self, spot: str) -> str:
        value = self.address if self.address.isdecimal() else f'"{self.address}"'
        return f'"{spot}" = {value}'


@dataclass(slots=True)
class Plan:
    wires: defaultdict[str, list[Wire]] = field(default_factory=lambda: defaultdict(list))
    inverted: set[Wire] = field(default_factory=set)
    lamps: set[str] = field(default_factory=set)
    drivers: dict[str, Driver] = field(default_factory=dict)
    # The devices that answer a survey.
    polled: set[str] = field(default_factory=set)


def plan_walk(devices: Mapping[str, DeviceSettings], ports: Ports, channels: int = 0) -> Plan:
    """Unused inputs are watched too, so that a spot on the wrong terminal is found."""
    plan = Plan()
    for name, settings in devices.items():
        able = settings.abilities()
        wires = list(wires_of(name, settings))
        if not wires and not able.lamps:
            continue
        for spot, wire in wires:
            plan.wires[spot].append(wire)
            if isinstance(settings, ModbusSettings) and spot in settings.inverted:
                plan.inverted.add(wire)
        plan.lamps |= able.lamps
        plan.drivers[name] = _by_wire(settings, ports, channels)
        if able.spots or able.chip_antennas or able.card_antennas:
            plan.polled.add(name)
    return plan


def walking_order(wired: set[str], bets: tuple[Bet, ...]) -> list[Spot]:
    """Seat by seat, then the dealer's place and keys."""
    seats = [spot_of(seat, use) for seat in range(1, MAX_SEATS + 1) for use in (*bets, *Area)]
    dealer = [Place.DEALER.card_spot, *map(Spot.named, KEYS)]
    return [spot for spot in seats + dealer if spot in wired]


def wires_of(device: str, settings: DeviceSettings) -> Iterator[tuple[str, Wire]]:
    able = settings.abilities()
    inputs = {spot: spot for spot in (*able.spots, *(KEYS if able.has_keys else ()))}
    antennas = {spot: spot for spot in able.chip_antennas | able.card_antennas}
    if isinstance(settings, ModbusSettings):
        inputs = settings.inputs
    elif isinstance(settings, FeigSettings):
        antennas = {spot: str(number) for spot, number in settings.antennas.items()}
    yield from ((spot, Wire(device, "input", address)) for spot, address in inputs.items())
    yield from ((spot, Wire(device, "antenna", address)) for spot, address in antennas.items())


def _by_wire(settings: DeviceSettings, ports: Ports, channels: int) -> Driver:
    if isinstance(settings, FeigSettings):
        return settings.build_unmapped(ports, {str(n): n for n in settings.antennas.values()})
    if isinstance(settings, ModbusSettings):
        terminals = [
            str(ScrewTerminal(unit, channel))
            for unit, used in map(ScrewTerminal.parse, settings.inputs.values())
            for channel in range(1, max(used, channels) + 1)
        ]
        bare = {"inputs": {terminal: terminal for terminal in terminals}, "inverted": ()}
        return settings.model_copy(update=bare).build(ports)
    return settings.build(ports)
