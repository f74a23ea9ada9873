"""The pure core on a hand-turned clock, fed the inputs that a rig's drivers would give it."""

import random
from itertools import accumulate

import pytest

from upcard.contract import commands as do
from upcard.contract.base import Person, Refused
from upcard.contract.pool import Answer
from upcard.game.cards import DECK, parse_cards
from upcard.game.library import load_game
from upcard.round import inputs
from upcard.round.decide import decide
from upcard.round.evolve import evolve
from upcard.round.rules import Limit, Rig, Rules
from upcard.round.state import State
from upcard.round.steps.rulings import permitted
from upcard.round.stored import load_event
from upcard.round.values import Device, Packet, Shuffle
from upcard.table.views.account import Accounts
from upcard.table.views.moves import moves_now
from upcard.table.views.recall import recalled
from upcard.table.views.rounds import current_round
from upcard.table.views.staff import staff_fields
from upcard.table.views.steps import next_step

DEALER = Person(id="1", name="Dealer 1", role="dealer")
SUPERVISOR = Person(id="2", name="Supervisor 1", role="supervisor")
MANAGER = Person(id="3", name="Manager 1", role="manager")
POLL_MS = 20


def rules_for(game="four-card-poker", rig="standard", deal=None, **sections):
    """After "retrofit" may come "+scanner", "+antennas", or "+spots" for progressive only."""
    game = load_game(game)
    if deal:
        game = game.model_copy(update={"deal": game.deal.model_copy(update=deal)})
    seats = [f"seat{seat}" for seat in range(1, 8)]
    bets = tuple(f"{seat}.{bet}" for seat in seats for bet in game.bets)
    cards = tuple(f"{place}.cards" for place in (*seats, "dealer"))
    devices = Rig(
        deals="cards" if rig == "shoe" else "packets",
        scanner=rig in ("standard", "rfid"),
        spots=bets if rig == "basic" else bets + cards,
        chip_antennas=(*bets, *(f"{seat}.payout" for seat in seats)) if rig == "rfid" else (),
        card_antennas=cards if rig == "rfid" else (),
    )
    if rig.startswith("retrofit"):
        sensed = [spot for spot in bets if spot.endswith("progressive") or "spots" not in rig]
        antennas = cards if "antennas" in rig else ()
        devices = Rig(scanner="scanner" in rig, spots=sensed, card_antennas=antennas)
    # Low enough that a royal flush is asked for no stake.
    limits = {bet: Limit(minimum=100, maximum=10_000) for bet in game.bets if bet.has_limits}
    return Rules(game=game, rig=devices, **{"limits": limits, **sections})


class Core:
    def __init__(self, rules=None, *, opened=True, **how):
        self.rules = rules or rules_for(**how)
        self.state, self.events, self.accounts = State(), [], Accounts()
        self.now_ms, self.wake_ms = 1_000_000, None
        self.boots = self.shuffles = 0
        self.felt = dict.fromkeys(self.rules.rig.spots, False)
        self.random = random.Random(1)
        self.start()
        if opened:
            self.command(do.OpenTable(), SUPERVISOR)
            self.command(do.SignIn(), DEALER)
            self.shuffle()
            self.wait(3000)

    def give(self, what):
        made = decide(self.rules, self.state, inputs.Input(self.now_ms, what))
        _, *states = accumulate(made.events, evolve, initial=self.state)
        for event, state in zip(made.events, states, strict=True):
            self.accounts.note(event, state, self.now_ms)
        self.state, self.wake_ms = made.state, made.wake_ms
        self.events += made.events

    def wait(self, ms):
        until_ms = self.now_ms + ms
        while self.wake_ms is not None and self.wake_ms <= until_ms:
            self.now_ms = self.wake_ms
            self.give(inputs.Tick())
        self.now_ms = until_ms

    def start(self, blind_ms=0):
        self.boots += 1
        self.now_ms += blind_ms
        devices = {"source": Device("deals")} if self.rules.rig.deals else {}
        devices["spots"] = Device("other")
        if self.rules.rig.scanner:
            devices["scanner"] = Device("scans")
        self.give(inputs.Start(f"boot{self.boots}", "0", {}, True, devices, blind_ms))
        for name in devices:
            self.give(inputs.DeviceHealth(name, True))
        self.sense(self.felt)
        for spot in self.rules.rig.chip_antennas:
            self.give(inputs.ChipValue(spot, 0, self.now_ms))
        if self.rules.pool:
            self.give(inputs.PoolHealth(None))

    def replayed(self):
        state = State()
        for event in self.events:
            state = evolve(state, load_event(event.kind, event.dump()))
        return state

    def command(self, action, by=None):
        self.give(inputs.Commanded(action, by))

    def refusal(self, action, by=None):
        with pytest.raises(Refused) as refused:
            self.command(action, by)
        return refused.value

    def sense(self, spots, window_ms=POLL_MS):
        self.felt.update(spots)
        since_ms = self.now_ms - window_ms
        changes = (inputs.Change(spot, on, since_ms, self.now_ms) for spot, on in spots.items())
        self.give(inputs.Spots(tuple(changes)))

    def cover(self, *spots, cents=None):
        self._move(spots, True, cents)

    def clear(self, *spots):
        self._move(spots, False, 0)

    def _move(self, spots, covered, cents):
        self.sense({spot: covered for spot in spots if spot in self.felt})
        for spot in spots:
            if cents is not None and spot in self.rules.rig.chip_antennas:
                self.give(inputs.ChipValue(spot, cents, self.now_ms))

    def shuffle(self, deck="red", **report):
        self.shuffles += 1
        if self.rules.rig.deals == "packets":
            self.give(inputs.Shuffled(Shuffle(self.shuffles, deck, **{"count": 52, **report})))

    def begin_press(self, action):
        self.command(action)
        self.wait(POLL_MS)
        self._survey()

    def finish_press(self):
        while self.state.press:
            self._survey()
            self.wait(100 if self.state.press else 0)

    def _survey(self):
        if self.state.press and not self.state.press.surveyed:
            self.give(inputs.SurveyDone(self.state.press.token))

    def press(self, action):
        self.begin_press(action)
        self.finish_press()

    def lock(self, *seats, also=(), stacked="", order=None):
        """Antes on these seats. `stacked` are the first cards out, bottom of each packet first."""
        for seat in seats:
            names = ("ante", *self.rules.game.equal_to_ante)
            self.cover(*(f"seat{seat}.{bet}" for bet in names), cents=1000)
        for spot in also:
            self.cover(spot, cents=100)
        first = parse_cards(stacked) if stacked else ()
        rest = self.random.sample([card for card in DECK if card not in first], 52 - len(first))
        self.order = list(order or (*first, *rest))
        self.left, self.packets = list(self.order), []
        self.press(do.Lock())

    def take(self, size=None, after_ms=300):
        live = self.state.round
        size = size or live.deal.plan[len(self.packets)].size
        cards, self.left = tuple(self.left[:size]), self.left[size:]
        self.wait(after_ms)
        if live.deal.shuffle:
            packet = Packet(cards, self.now_ms)
            self.give(inputs.PacketOut(live.deal.shuffle.id, len(self.packets), packet))
        else:
            for card in cards:
                self.give(inputs.CardOut(card, self.now_ms))
        self.packets.append(cards)

    def land(self, place):
        self.wait(400)
        self.cover(f"{place}.cards")

    def serve(self, *places):
        """Each packet to these places, or to the planned ones. Then the stub."""
        plan = [due.place for due in self.state.round.deal.plan]
        for place in (*places, *plan[len(places) :]):
            self.take()
            self.land(place)
        self.unload()

    def unload(self, then_ms=1000):
        if self.state.round.deal.shuffle:
            self.give(inputs.StubOut(self.state.round.deal.shuffle.id, tuple(self.left)))
        else:
            self.wait(400)  # With no stub to end the deal, a whole carry must pass.
        self.wait(then_ms)

    def deal(self):
        if self.state.unrecorded:
            return
        self.serve()
        if self.step.code == "scan-cards":
            self.give(inputs.Scan(self.state.round.deal.hands["dealer"][-1]))

    def play(self, *seats, cents=1000):
        self.cover(*(f"seat{seat}.play" for seat in seats), cents=cents)

    def fold(self, seat):
        self.clear(*(spot for spot in self.felt if spot.startswith(f"seat{seat}.")))

    def reveal(self):
        self.press(do.Reveal())

    def play_to_results(self, *seats, **how):
        self.lock(*seats, **how)
        self.deal()
        self.play(*seats)
        self.reveal()

    def handle(self, *moves):
        """Timed from now: (ms, "take"), (ms, "stub"), (ms, "+seat1") to cover, and "-" to clear."""
        began_ms = self.now_ms
        for at_ms, move in sorted(moves, key=lambda each: each[0]):
            self.wait(began_ms + at_ms - self.now_ms)
            if move == "take":
                self.take(after_ms=0)
            elif move == "stub":
                self.unload(then_ms=0)
            else:
                self.sense({f"{move[1:]}.cards": move[0] == "+"})

    def collect(self, *seats):
        for place in (*(f"seat{seat}" for seat in seats), "dealer"):
            self.wait(1000)
            self.clear(f"{place}.cards")
        self.clear(*(spot for spot, covered in self.felt.items() if covered))
        self.wait(2500)

    def rule(self, ruling, by=SUPERVISOR):
        self.command(do.Rule(hold=self.state.holds[0].id, ruling=ruling, reason="Seen."), by)

    def answer_pool(self, *amounts):
        """Answers all that is owed, and gives it back."""
        bodies = []
        while self.state.requests:
            request = self.state.requests[0]
            bodies.append(request.body)
            given = amounts if request.body.do == "claim" else ()
            self.give(inputs.PoolAnswer(Answer(id=request.id, ok=True, amounts=given)))
        return bodies

    def recorded(self, kind):
        return [event for event in self.events if event.kind == kind]

    @property
    def holds(self):
        return [hold.code for hold in self.state.holds]

    @property
    def warnings(self):
        shown = staff_fields("t", self.state.rules, self.state, None)["warnings"]
        return [warning.code for warning in shown]

    @property
    def raised(self):
        return [event.deviation.code for event in self.recorded("deviated")]

    @property
    def offered(self):
        return permitted(self.state, self.state.holds[0])

    @property
    def grades(self):
        return (self.state.round or self.state.previous.round).grades

    @property
    def doubted(self):
        return self.state.round.deal.doubted

    @property
    def step(self):
        return next_step(self.state.rules, self.state, None, self.moves)

    @property
    def moves(self):
        return moves_now(self.accounts, self.state)

    @property
    def recall(self):
        return [recalled(account) for account in self.accounts.recent]

    @property
    def view(self):
        return current_round(self.state.rules, self.state, self.accounts.of(self.state.number))

    def seat(self, number):
        return next(seat for seat in self.view.seats if seat.seat == number)
