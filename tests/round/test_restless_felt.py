"""Whatever the sensors say and whenever keys are pressed, the core answers and the screens draw."""

import random
from contextlib import suppress

import pytest

from tests.support.core import MANAGER, SUPERVISOR, Core
from tests.support.stakes import ROYAL
from upcard.contract import commands as do
from upcard.contract.base import Refused
from upcard.round import inputs

RIGS = ("basic", "standard", "rfid", "retrofit", "retrofit+scanner")
GAMES = ("four-card-poker", "crazy-4-poker")
SEATS = (1, 2, 3)


class RestlessTable(Core):
    """Three seats: the first has an Ante, and each of the others anything or nothing."""

    def __init__(self, seed, **how):
        super().__init__(pool="main", **how)
        self.random = random.Random(seed)
        near = tuple(f"seat{seat}." for seat in SEATS)
        self.spots = [spot for spot in self.felt if spot.startswith((*near, "dealer"))]

    def play_a_round(self):
        rng = self.random
        antes = [seat for seat in SEATS if seat == 1 or rng.random() < 0.5]
        alone = "aces_up" in self.rules.game.bets
        side, seats = ("aces_up", SEATS) if alone else ("queens_up", antes)
        also = [f"seat{seat}.{side}" for seat in seats if self.toss()]
        also += [f"seat{seat}.progressive" for seat in antes if self.toss()]
        self.lock(*antes, also=also, stacked=ROYAL if self.toss() else "")
        if self.toss():
            self.deal()
        for seat in antes:
            self.play(seat) if self.toss() else self.fold(seat)
        self.lawful = dict(self.felt)
        acts = {self.flip: 8, self.arm: 4, self.key: 4, self.ruling: 3, self.tidy: 2}
        acts |= {self.declare: 1, self.sensor_fails: 0.7, self.start: 0.2, self.dispute: 0.2}
        acts |= {self.deal_on: 6, self.prize: 3, self.pool: 1.5, self.stake: 1, self.close: 0.5}
        for act in rng.choices([*acts], [*acts.values()], k=80):
            with suppress(Refused):
                act()
            self.wait(rng.choice((0, 20, 100, 400, 1000, 2100, 6500)))
            if self.toss():
                self._survey()
            assert self.step.text
            assert self.view.number == self.state.number
            assert self.wake_ms is None or self.wake_ms > self.now_ms

    def toss(self):
        return self.random.random() < 0.5

    def flip(self):
        spot = self.random.choice(self.spots)
        if self.felt[spot]:
            self.clear(spot)
        else:
            self.cover(spot, cents=self.random.choice((None, 500, 1000, 4000)))

    def arm(self):
        seat, covered = self.random.choice(SEATS), self.toss()
        self.sense({f"seat{seat}.{bet}": covered for bet in ("ante", "play")})

    def tidy(self):
        self.sense(self.lawful)

    def sensor_fails(self):
        spot = self.random.choice(self.spots)
        if spot in self.rules.rig.chip_antennas and self.toss():
            self.give(inputs.ChipValue(spot, None, self.now_ms))
        else:
            self.sense({spot: None})

    def key(self):
        self.command(do.Reveal() if self.state.phase == "deciding" else do.NextRound())

    def ruling(self):
        if self.state.holds:
            kept = [ruling for ruling in self.offered if ruling != "void"]
            rulings = kept if kept and self.random.random() < 0.9 else self.offered
            self.rule(self.random.choice(rulings), self.random.choice((SUPERVISOR, MANAGER)))

    def declare(self):
        decision = self.random.choice(("play", "fold"))
        self.command(do.Declare(seat=self.random.choice(SEATS), decision=decision))

    def dispute(self):
        self.command(do.CallFloor(about="dispute"))

    def deal_on(self):
        live = self.state.round
        if self.state.phase != "dealing" or self.state.unrecorded:
            return
        if len(self.packets) < len(live.deal.plan):
            place = live.deal.plan[len(self.packets)].place
            self.take()
            self.land(place)
        elif live.deal.stub is None:
            self.unload()
        else:
            self.command(do.KeyCards(cards=self.random.choice(self.packets)[:1]))

    def prize(self):
        for prize in self.state.prizes[:1]:
            steps = {
                do.VerifyPrize(prize=prize.id, cards=prize.cards): SUPERVISOR,
                do.ApprovePrize(prize=prize.id, slip="1"): MANAGER,
                do.RejectPrize(prize=prize.id, reason="Seen."): SUPERVISOR,
            }
            self.command(*self.random.choices([*steps.items()], (3, 3, 1))[0])

    def pool(self):
        self.give(inputs.PoolHealth("Away." if self.toss() else None))
        if self.toss():
            self.answer_pool(1_000_000)

    def stake(self):
        seat, bet = self.random.choice(SEATS), self.random.choice([*self.rules.game.bets])
        cents = self.random.choice((500, 1000, 4000))
        self.command(do.EnterStake(seat=seat, bet=bet, cents=cents), SUPERVISOR)

    def close(self):
        self.command(
            do.SetSpot(spot=self.random.choice(self.spots), closed=self.toss()), SUPERVISOR
        )


def play(seed, rig):
    table = RestlessTable(seed, rig=rig, game=GAMES[seed % 2])
    table.play_a_round()
    assert all(each.round.number == 1 for each in table.recall)
    assert table.replayed() == table.state
    return table


@pytest.mark.parametrize("rig", RIGS)
def test_no_order_of_hands_keys_and_rulings_stops_the_table(rig):
    tables = [play(seed, rig) for seed in range(20)]

    met = {event.kind for table in tables for event in table.events}
    assert met >= {"revealed", "ruled", "hand-killed", "voided"}
