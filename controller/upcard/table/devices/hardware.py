"""Between the drivers and the core: readings become inputs, and the state becomes orders."""

from collections.abc import Callable, Coroutine, Mapping
from functools import partial
from typing import Any, Literal, assert_never

from upcard.round import inputs
from upcard.round.state import Device, Packet, Shuffle, State
from upcard.table.inbox import Inbox
from upcard_drivers import readings
from upcard_drivers.device import Abilities, DeviceSettings
from upcard_drivers.links import Ports


class Hardware:
    def __init__(
        self,
        devices: Mapping[str, DeviceSettings],
        ports: Ports,
        inbox: Inbox,
        on_key: Callable[[str], None],
        on_code: Callable[[str], None],
    ) -> None:
        self._inbox, self._on_key, self._on_code = inbox, on_key, on_code
        self._drivers = {name: device.build(ports) for name, device in devices.items()}
        self._abilities = able = {name: device.abilities() for name, device in devices.items()}
        self._presence = frozenset[str]().union(*(each.spots for each in able.values()))
        self._sensors = {
            name
            for name, each in able.items()
            if each.spots or each.chip_antennas or each.card_antennas
        }
        self._given: list[readings.Order] = []
        self._lit: frozenset[str] | None = None
        self._is_closed: Callable[[str], bool] = lambda spot: False
        self._muted: dict[str, inputs.Change] = {}
        self._survey = 0
        self._surveying: set[str] = set()

    def devices(self) -> dict[str, Device]:
        return {name: Device(_role(able)) for name, able in self._abilities.items()}

    def jobs(self) -> list[Coroutine[Any, Any, None]]:
        return [driver.run(partial(self._report, name)) for name, driver in self._drivers.items()]

    def obey(self, state: State, lit: frozenset[str]) -> None:
        """Called only with committed state. Gives each order once, when it becomes due."""
        self._is_closed = state.is_closed
        reopened = tuple(each for spot, each in self._muted.items() if not state.is_closed(spot))
        if reopened and self._inbox.offer(inputs.Spots(reopened)):
            self._muted = {spot: each for spot, each in self._muted.items() if each not in reopened}
        orders = _card_orders(state)
        for order in orders:
            if order not in self._given:
                self._give(order)
        self._given = orders
        if state.press and state.press.token != self._survey:
            self._survey, self._surveying = state.press.token, set(self._sensors)
            self._give(readings.Survey(self._survey))
        if lit != self._lit:
            self._lit = lit
            self._give(readings.Lamps(lit))

    def _give(self, order: readings.Order) -> None:
        for driver in self._drivers.values():
            driver.order(order)

    async def _report(self, name: str, reading: readings.Reading) -> None:
        for happening in self._translate(name, reading):
            await self._inbox.put(happening)

    def _translate(self, name: str, reading: readings.Reading) -> list[inputs.Happening]:
        offset_ms = self._inbox.offset_ms
        match reading:
            case readings.SpotsChanged(changes):
                return self._spots([self._change(each, each.covered) for each in changes])
            case readings.PacketTaken(shuffle, index, cards, at_ms):
                return [inputs.PacketOut(shuffle, index, Packet(cards, at_ms + offset_ms))]
            case readings.CardDrawn(card, at_ms):
                return [inputs.CardOut(card, at_ms + offset_ms)]
            case readings.ChipsRead(spot, cents, _, at_ms):
                value = inputs.ChipValue(spot, cents, at_ms + offset_ms)
                return [value, *self._as_presence(reading, None if cents is None else cents > 0)]
            case readings.CardsRead(spot, found, _, at_ms):
                seen = None if found is None else tuple(sorted(found))
                tags = inputs.CardTags(spot, seen, at_ms + offset_ms)
                return [tags, *self._as_presence(reading, None if seen is None else bool(seen))]
            case readings.KeyPressed(key):
                self._on_key(key)
            case readings.CodeScanned(code):
                self._on_code(code)
            case readings.Surveyed(token):
                if token == self._survey and name in self._surveying:
                    self._surveying.remove(name)
                    return [] if self._surveying else [inputs.SurveyDone(token)]
            case readings.CardScanned(card):
                return [inputs.Scan(card)]
            case readings.StubUnloaded(shuffle, cards):
                return [inputs.StubOut(shuffle, cards)]
            case readings.DeckLoaded(deck):
                return [inputs.DeckIn(deck)]
            case readings.ShuffleFinished(shuffle, deck, count, missing, doubled, sort_mode):
                return [inputs.Shuffled(Shuffle(shuffle, deck, count, missing, doubled, sort_mode))]
            case readings.Alarm(kind, text, affected):
                return [inputs.DeviceAlarm(name, kind, text, affected)]
            case readings.Online(identity):
                return [inputs.DeviceHealth(name, True, identity=identity)]
            case readings.Offline(why):
                return [inputs.DeviceHealth(name, False, why)]
            case _:
                assert_never(reading)
        return []

    def _as_presence(
        self, reading: readings.ChipsRead | readings.CardsRead, covered: bool | None
    ) -> list[inputs.Happening]:
        """An antenna stands in for the presence sensor of a spot that has none."""
        if reading.spot in self._presence:
            return []
        return self._spots([self._change(reading, covered)])

    def _spots(self, changes: list[inputs.Change]) -> list[inputs.Happening]:
        """A closed spot may chatter, so only its last change is kept, for its reopening."""
        for change in changes:
            if self._is_closed(change.spot):
                self._muted[change.spot] = change
            else:
                self._muted.pop(change.spot, None)
        heard = tuple(change for change in changes if change.spot not in self._muted)
        return [inputs.Spots(heard)] if heard else []

    def _change(
        self,
        seen: readings.SpotChange | readings.ChipsRead | readings.CardsRead,
        covered: bool | None,
    ) -> inputs.Change:
        offset_ms = self._inbox.offset_ms
        # Zero is a spot's first sighting, which could have been so for any length of time.
        since_ms = seen.since_ms and seen.since_ms + offset_ms
        return inputs.Change(seen.spot, covered, since_ms, seen.at_ms + offset_ms)


def _role(able: Abilities) -> Literal["deals", "scans", "other"]:
    if able.deals:
        return "deals"
    return "scans" if able.scans_cards else "other"


def _card_orders(state: State) -> list[readings.Order]:
    """No card is asked for during a hold, so the table never deals again by itself."""
    orders: list[readings.Order] = [readings.Unload(shuffle) for shuffle in state.discards]
    live = state.round
    if live and live.shuffle and live.stub is None and not state.holds:
        if live.all_taken:
            orders.append(readings.Unload(live.shuffle.id))
        else:
            orders.append(readings.Release(live.shuffle.id, tuple(size for _, size in live.plan)))
    return orders
