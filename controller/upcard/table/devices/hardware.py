"""The table's drivers, and the orders that its state comes to."""

from collections.abc import Callable, Coroutine, Mapping
from functools import partial
from typing import Any, Literal

from upcard.round.state import State
from upcard.round.steps.trial import following
from upcard.round.values import Device
from upcard.table.devices.contained import Contained
from upcard.table.devices.senses import OnCode, Senses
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
        on_code: OnCode,
    ) -> None:
        self._drivers = {
            name: Contained(name, device, ports, self._standing) for name, device in devices.items()
        }
        self._abilities = {name: device.abilities() for name, device in devices.items()}
        self._senses = Senses(self._abilities, inbox, on_key, on_code)
        self._given: list[readings.Order] = []
        self._survey: readings.Survey | None = None
        self._lit: frozenset[str] | None = None

    def devices(self) -> dict[str, Device]:
        return {name: Device(_role(able)) for name, able in self._abilities.items()}

    def jobs(self) -> list[Coroutine[Any, Any, None]]:
        report = self._senses.report
        drivers = [driver.run(partial(report, name)) for name, driver in self._drivers.items()]
        return [*drivers, self._senses.hear_recovered()]

    def obey(self, state: State, lit: frozenset[str]) -> None:
        """Called only with committed state. Gives each order once, when it becomes due."""
        self._senses.follow(state)
        orders = _card_orders(state)
        for order in orders:
            if order not in self._given:
                self._give(order)
        self._given = orders
        self._survey = readings.Survey(state.press.token) if state.press else None
        if self._survey and self._senses.begin_survey(self._survey.token):
            self._give(self._survey)
        if lit != self._lit:
            self._lit = lit
            self._give(readings.Lamps(lit))

    def _standing(self) -> list[readings.Order]:
        lamps = None if self._lit is None else readings.Lamps(self._lit)
        return [order for order in (*self._given, self._survey, lamps) if order]

    def _give(self, order: readings.Order) -> None:
        for driver in self._drivers.values():
            driver.order(order)


def _role(able: Abilities) -> Literal["deals", "scans", "other"]:
    if able.deals:
        return "deals"
    return "scans" if able.scans_cards else "other"


def _card_orders(state: State) -> list[readings.Order]:
    """No card is asked for during a hold, so the table never deals again by itself."""
    orders: list[readings.Order] = [readings.Unload(shuffle) for shuffle in state.discards]
    if following.deals_freely(state.rules):
        if shuffle := following.released(state):
            release = readings.Release(shuffle.id, following.PACKETS)
            unload = following.stub_is_wanted(state)
            orders.append(readings.Unload(shuffle.id) if unload else release)
        return orders
    deal = state.round and state.round.deal
    if deal and deal.shuffle and deal.stub is None and not state.holds:
        if deal.all_taken:
            orders.append(readings.Unload(deal.shuffle.id))
        else:
            orders.append(readings.Release(deal.shuffle.id, tuple(size for _, size in deal.plan)))
    return orders
