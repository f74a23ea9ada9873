"""Two rounds that differ only in their hidden cards look the same to everyone until the reveal."""

import asyncio
import random

import pytest
from structlog.testing import capture_logs

from upcard.contract import topics
from upcard.table.views import publisher
from upcard_sim.floor import virtual_floor
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.shipped import FASTEST_PACE
from upcard_sim.virtual_time import run_virtual
from upcard_sim.world.felt import NEW_DECK

UP_CARD = "2h"
# Seat 1 plays and seat 2 folds. A jackpot, the qualifier and a triple Play hang on the difference.
DULL = ("Qd 9c 7h 5s 3d", "Jc 8d 6s 4h 2c", "Tc 8h 6d 4s 3c")
RICH = ("As Ks Qs Js Ts", "9d 9h 9s 9c 2d", "Ad Ah Ac Kd Kh")


def deck_for(hands, game):
    """The hands in dealing order, then the up card, then the rest in an order of their own."""
    top = [*" ".join(hands).split(), *([UP_CARD] if game == "four-card-poker" else [])]
    rest = [card for card in NEW_DECK if card not in top]
    return (*top, *random.Random(hands[0]).sample(rest, len(rest)))


def seen_from_outside(folder, game, rig, hands, mistake=None):
    """Every MQTT message, log line and lamp, each with its time, up to the press of REVEAL."""

    async def play():
        now = asyncio.get_running_loop().time
        async with virtual_floor(folder) as floor:
            floor.broker.watch("#", lambda m: seen.append((now(), m.topic, m.payload)))
            await floor.add_pool(game)
            table = await floor.add_table(game=game, rig=rig, seats=2, pace=FASTEST_PACE[rig])
            table.equipment.on_lamp = lambda *lamp: seen.append((now(), *lamp))
            bets = {"ante": 10, "progressive": 1}
            bets |= {"aces_up": 5} if game == "four-card-poker" else {"super_bonus": 10}
            table.round.plan = RoundPlan(
                {1: seat(play=1, **bets), 2: seat(play=0, **bets)},
                deck=deck_for(hands, game),
                mistake=mistake,
                noise=True,
            )
            await table.players.place_bets()
            await table.dealer.lock()
            await table.dealer.deal()
            if not table.terminal.hold:
                await table.players.decide()
                await table.terminal.until(lambda state: state.step.code in ("reveal", "hold"))
            before_reveal = (list(seen), list(lines))
            await table.finish()
            return before_reveal

    seen = []
    with capture_logs() as lines:
        return run_virtual(play()), seen


@pytest.mark.parametrize(
    ("game", "rig", "mistake"),
    [
        *(("four-card-poker", rig, None) for rig in FASTEST_PACE),
        *(("crazy-4-poker", rig, None) for rig in ("basic", "standard", "shoe")),
        ("four-card-poker", "standard", "dealer-first"),
        ("four-card-poker", "standard", "short-packet"),
        ("crazy-4-poker", "standard", "late-play"),
    ],
)
def test_nothing_betrays_a_hidden_card_before_the_reveal(tmp_path, game, rig, mistake):
    (dull_signs, dull_logs), _ = seen_from_outside(tmp_path / "a", game, rig, DULL, mistake)
    (rich_signs, rich_logs), _ = seen_from_outside(tmp_path / "b", game, rig, RICH, mistake)

    assert any(sign[1] == "seat1.ante" for sign in dull_signs)
    assert any(sign[1] == topics.public_state("table-1") for sign in dull_signs)
    assert dull_logs
    assert rich_signs == dull_signs
    assert rich_logs == dull_logs


def seen_until_a_card_is_given(folder, game, rig, hands):
    """Both packets come down under the players' hands, so the results wait for a card."""

    async def play():
        now = asyncio.get_running_loop().time
        async with virtual_floor(folder) as floor:
            floor.broker.watch("#", lambda m: seen.append((now(), m.topic, m.payload)))
            table = await floor.add_table(game=game, rig=rig, seats=2)
            table.equipment.on_lamp = lambda *lamp: seen.append((now(), *lamp))
            bets = {"ante": 10} | ({} if game == "four-card-poker" else {"super_bonus": 10})
            seats = {1: seat(play=1, **bets), 2: seat(play=1, **bets)}
            table.round.plan = RoundPlan(seats, deck=deck_for(hands, game))
            await table.players.place_bets()
            await table.dealer.lock()
            with table.felt.shaded("seat1.cards"), table.felt.shaded("seat2.cards"):
                await asyncio.sleep(1)
                await table.dealer.deal()
            await table.players.decide()
            await table.dealer.reveal()
            await asyncio.sleep(10)
            return table.terminal.state.step, list(seen), list(lines)

    seen = []
    with capture_logs() as lines:
        return run_virtual(play())


@pytest.mark.parametrize("game", ["four-card-poker", "crazy-4-poker"])
@pytest.mark.parametrize("rig", ["standard", "shoe"])
def test_nothing_betrays_a_hidden_card_while_one_is_asked_for(tmp_path, game, rig):
    dull = seen_until_a_card_is_given(tmp_path / "a", game, rig, DULL)
    rich = seen_until_a_card_is_given(tmp_path / "b", game, rig, RICH)

    assert (dull[0].place, dull[0].cards) == ("seat2", 1)
    assert rich == dull


def test_a_folded_hand_and_the_stub_are_never_published(tmp_path):
    _, seen = seen_from_outside(tmp_path, "four-card-poker", "standard", RICH)

    published = b" ".join(sign[2] for sign in seen if isinstance(sign[2], bytes)).decode()
    shown = {card for card in NEW_DECK if f'"{card}"' in published}
    assert shown == {*RICH[0].split(), *RICH[2].split(), UP_CARD}


def test_a_planted_leak_of_one_bit_is_noticed(tmp_path, monkeypatch):
    show = publisher.Publisher.show

    def leaky(self, draft):
        show(self, draft)
        state = draft.state
        if state.round and state.round.deal.hands:
            self._bus.send(
                "upcard/v1/public/hint", bytes(["As" in state.round.deal.hands["seat1"]])
            )

    monkeypatch.setattr(publisher.Publisher, "show", leaky)

    (dull, _), _ = seen_from_outside(tmp_path / "a", "crazy-4-poker", "basic", DULL)
    (rich, _), _ = seen_from_outside(tmp_path / "b", "crazy-4-poker", "basic", RICH)
    assert rich != dull
