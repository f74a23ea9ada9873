"""No hidden card leaves the controller, in any message or log line.

No result, prize or claim comes before REVEAL. A player's card is asked for only after REVEAL.
"""

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import structlog
from structlog.typing import EventDict

from upcard_drivers.mqtt.bus import Delivery
from upcard_sim.campaigns.soak.checkers.draws import DrawSecrecy
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.people import SoakTable
from upcard_sim.truth import oracle
from upcard_sim.truth.rounds import Round
from upcard_sim.world.felt import DEALER
from upcard_sim.world.procedure import HAND

_CARD = re.compile(r"(?<![\w.])[2-9TJQKA][cdhs]\b|[♣♦♥♠]|(?i:clubs|diamonds|hearts|spades)")
# What is worked out from the cards gives them away too.
_RESULT = re.compile(r'"(?:outcome":"|dealer":\{|prizes":\[\{|do":"claim")')
# Only a sieve, to spare most messages a closer look. With `_CARD`, a soak takes 4% longer.
_WORTH_READING = re.compile(r"[2-9TJQKA][cdhs](?!\w)|lubs|iamonds|earts|pades|[^\0-~]")
_ASKS = re.compile(r'"code":"(?:scan|key)-cards"')


class Secrecy:
    """A card may be named only inside the view of a round, and only once the felt shows it."""

    def __init__(
        self, tables: Mapping[str, SoakTable], draws: DrawSecrecy, notebook: Notebook
    ) -> None:
        self._tables, self._draws, self._notebook = tables, draws, notebook
        self._public: dict[str, dict[int, set[str] | None]] = defaultdict(dict)
        self._inspected: dict[tuple[str, int, bool], dict[str, Any]] = {}
        self._last_result: dict[str, int] = {}

    def closed(self, table: SoakTable, round_: Round, *, as_recorded: bool) -> None:
        """Unless `as_recorded`, the controller was misled about who holds what."""
        public = self._public[table.id]
        number = round_.number or 0
        public[number] = _public_cards(table, round_)
        if (not as_recorded or _shows_a_typo(table, round_)) and table.dealer.revealed == number:
            public[number] = None

    def forget_rounds(self, table: str, first: int) -> None:
        """Their numbers will be used again, for other cards."""
        self._public[table] = {n: cards for n, cards in self._public[table].items() if n < first}
        self._inspected.clear()
        self._last_result.pop(table, None)

    def read(self, delivery: Delivery) -> None:
        if delivery.topic.endswith("/command"):
            return
        text = delivery.payload.decode()
        self._draws.read(delivery.topic, text)
        name = next((level for level in delivery.topic.split("/") if level in self._tables), None)
        if not (_RESULT.search(text) or _WORTH_READING.search(text) or _ASKS.search(text)):
            return
        if name is None:
            self._refuse_cards(delivery.topic, text)
        else:
            message = json.loads(text)
            if isinstance(heard := message.get("heard"), dict) and "request" in heard:
                # The pool repeats it, from a round whose number may be in use again.
                self._refuse_cards(delivery.topic, json.dumps(heard.pop("request")))
            if message.get("prizes"):
                message["prizes"] = [p for p in message["prizes"] if not _is_old_win(p, message)]
            self._inspect(self._tables[name], delivery.topic, message)
            if _ASKS.search(text):
                self._inspect_request(
                    self._tables[name], message["round"]["number"], message["step"]
                )

    @contextlib.contextmanager
    def reading_logs(self) -> Iterator[None]:
        def read_line(_logger: object, _method: str, event: EventDict) -> EventDict:
            self._refuse_cards("the log", repr(event))
            self._draws.read("the log", repr(event))
            raise structlog.DropEvent

        before = structlog.get_config()
        structlog.configure([read_line], wrapper_class=structlog.make_filtering_bound_logger(0))
        try:
            yield
        finally:
            structlog.configure(**before)

    def _inspect(self, table: SoakTable, topic: str, found: Any) -> None:
        if isinstance(found, str):
            self._refuse_cards(topic, found)
        elif isinstance(found, list):
            for each in found:
                self._inspect(table, topic, each)
        elif isinstance(found, dict) and "number" in found and "seats" in found:
            self._inspect_round(table, topic, found)
        elif isinstance(found, dict):
            if found.get("do") == "claim" or "second_person" in found:
                self._require_reveal(table, topic, found["round"])
            self._inspect(table, topic, list(found.values()))

    def _inspect_round(self, table: SoakTable, topic: str, view: dict[str, Any]) -> None:
        number = view["number"]
        # A recall repeats a dozen rounds, and a round is shown many times over.
        # Reading each again would make a soak 6% longer.
        key = table.id, number, number in self._public[table.id]
        if self._inspected.get(key) == view:
            return
        self._inspected[key] = view
        if view.get("dealer") or any(seat.get("outcome") for seat in view["seats"]):
            self._require_reveal(table, topic, number)
            self._last_result[table.id] = max(number, self._last_result.get(table.id, 0))
        live = table.round
        if number in self._public[table.id]:
            public = self._public[table.id][number]
        elif number != live.number:
            public = set()
        elif (live.mistake_made or _shows_a_typo(table, live)) and table.dealer.revealed == number:
            return  # Whether it was misled is known at the close, when the recall shows it again.
        else:
            public = _public_cards(table, live)
        if public is not None and (
            leaked := set(_CARD.findall(json.dumps(view, ensure_ascii=False))) - public
        ):
            what = f"{topic} names {' '.join(sorted(leaked))}, which the felt hides"
            self._notebook.complain("secrecy", f"{table.id}, round {number}", what)

    def _inspect_request(self, table: SoakTable, number: int, step: dict[str, Any]) -> None:
        """A card is entered blind, and a player's is turned up only when the hands are."""
        where = f"{table.id}, round {number}"
        # A retrofit has no record of a hand that it could have shown before asking for it.
        if self._last_result.get(table.id) == number and table.settings.rules.rig.deals:
            self._notebook.complain("secrecy", where, "a card is asked for after a result showed")
        if step["place"] != DEALER and number > (table.dealer.revealed or 0):
            what = "a player's card is asked for before the reveal"
            self._notebook.complain("secrecy", where, what)

    def _require_reveal(self, table: SoakTable, topic: str, number: int) -> None:
        if number > (table.dealer.revealed or 0):
            what = f"{topic} gives a result before the reveal"
            self._notebook.complain("secrecy", f"{table.id}, round {number}", what)

    def _refuse_cards(self, where: str, text: str) -> None:
        if card := _CARD.search(text):
            self._notebook.complain(
                "secrecy", where, f"{card[0]} is named outside any round's view"
            )


def _is_old_win(prize: dict[str, Any], message: dict[str, Any]) -> bool:
    """A win belongs to its chip, and is told once its round is over, revealed or not."""
    round_ = message["round"]
    now = round_["number"] if isinstance(round_, dict) else round_
    return bool(prize.get("by_chip") and prize["round"] < now)


def _shows_a_typo(table: SoakTable, round_: Round) -> bool:
    """A retrofit shows the card that was keyed in, wherever that card really is."""
    return round_.miskeyed and table.settings.rules.rig.deals is None


def _public_cards(table: SoakTable, round_: Round) -> set[str]:
    turned_up = table.settings.rules.game.deal.up_card and round_.sixth
    public = {turned_up} if turned_up else set()
    if table.dealer.revealed == round_.number:
        public.update(round_.hands.get(DEALER, ()))
        for seat in round_.stakes:
            if not round_.folded(seat) or _wins_queens_up(round_, seat):
                public.update(round_.hand(seat))
    return public


def _wins_queens_up(round_: Round, seat: int) -> bool:
    hand = round_.hand(seat)
    staked = "queens_up" in round_.stakes[seat] and len(hand) == HAND
    return staked and oracle.strength(hand) >= (oracle.PAIR, oracle.QUEEN)
