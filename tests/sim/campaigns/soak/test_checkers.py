"""Each checker is shown a bug that it should catch, planted in the real controller or pool."""

import asyncio
from dataclasses import replace

import pytest
import structlog

from tests.support.casts import CALM
from upcard.contract.views import Step
from upcard.pool.book import wagers
from upcard.pool.book.book import Book
from upcard.round.events.bets import HandRevived
from upcard.round.events.play import Graded
from upcard.round.events.progressive import PrizePaid
from upcard.round.state import State
from upcard.round.steps import closing, dealing, settling
from upcard.round.turn import Turn
from upcard.table import controller
from upcard.table.devices import hardware
from upcard.table.views import rounds, steps
from upcard_sim.campaigns.soak.checkers.replay import Shadow
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.shift import Shift, Work
from upcard_sim.plans import RoundPlan, seat

IN_DOUBT = {"crowd": CALM, "beside": ("seat3",)}


class OneRound(Work):
    """A royal flush, a fold and a played hand, with one restart and no other fault."""

    mistake = ruling = crowd = restarts_every_s = None
    beside = ()
    repeats_messages = False

    async def make_trouble(self):
        table = self.tables["standard"]
        equal = dict.fromkeys(table.settings.rules.game.equal_to_ante, 10)
        seats = {
            1: seat(ante=10, progressive=1, hand="royal-flush", play=1, **equal),
            2: seat(ante=10, hand="high-card", play=0, **equal),
            3: seat(ante=10, progressive=1, hand="pair", play=1, **equal),
        }
        if self.repeats_messages:
            self.floor.broker.fate = lambda client, _: (0, 0) if client == "pool" else (0,)
        plan = RoundPlan(seats, dealer_hand="high-card", mistake=self.mistake, ruling=self.ruling)
        plan.crowd, plan.beside = self.crowd, self.beside
        plan.mistake_seat = 2 if self.mistake == "late-play" else None
        if self.restarts_every_s:
            self.floor.spawn(self._keep_restarting(table))
        await self.play(table, plan)
        await table.controller.restart()

    async def _keep_restarting(self, table):
        while True:
            await asyncio.sleep(self.restarts_every_s)
            await table.controller.restart()


@pytest.fixture
def found(tmp_path):
    async def run(**how):
        work = OneRound(Shift(seed=1, number=1, rounds=1, rigs=("standard",)), tmp_path)
        vars(work).update(how)
        report = await work.run()
        return "\n".join(f"{each.checker}: {each.what}" for each in report.violations)

    return run


def after(monkeypatch, owner, name, spoil):
    """Passes the real function's result, and its arguments, through `spoil`."""
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: spoil(real(*args), *args))


async def test_with_no_bug_planted_nothing_is_found(found):
    assert await found(mistake="wrong-pay-order", repeats_messages=True) == ""


async def test_an_asked_card_and_a_reinstated_hand_break_no_promise(tmp_path):
    work = OneRound(Shift(seed=1, number=1, rounds=1, rigs=("standard",)), tmp_path)
    vars(work).update(IN_DOUBT, mistake="late-play", ruling="reinstate-hand")

    report = await work.run()

    assert (report.violations, report.rulings["reinstate-hand"]) == ([], 1)
    assert report.cards_asked


async def test_a_reinstated_hand_that_is_settled_as_a_fold(found, monkeypatch):
    monkeypatch.setattr(HandRevived, "apply", lambda event, state: state)

    said = await found(crowd=CALM, mistake="late-play", ruling="reinstate-hand")

    assert "settlement: " in said


async def test_a_misdeal_that_is_paid_with_no_card_asked_for(found, monkeypatch):
    monkeypatch.setattr(settling, "settle_doubt", lambda turn: True)

    said = await found(crowd=CALM, mistake="swapped-packets", beside=("seat1", "seat2", "seat3"))

    assert "the cards at seat" in said


async def test_results_that_show_while_a_card_is_asked_for(found, monkeypatch):
    after(monkeypatch, settling, "settle_doubt", lambda *_: True)

    assert "secrecy: a card is asked for after a result showed" in await found(**IN_DOUBT)


async def test_a_players_card_that_is_asked_for_before_the_reveal(found, monkeypatch):
    asks = Step(code="scan-cards", text="Scan any one of seat 3's cards.", place="seat3", cards=1)
    monkeypatch.setattr(steps, "_deciding", lambda *_: asks)

    assert "secrecy: a player's card is asked for before the reveal" in await found()


async def test_a_side_bet_left_out_of_the_settlement(found, monkeypatch):
    def forget(stakes, _):
        return {bet: cents for bet, cents in stakes.items() if bet != "progressive"}

    after(monkeypatch, settling, "_stakes", forget)

    assert "settlement: seat 3's winnings" in await found()


async def test_a_pay_order_that_is_always_verified(found, monkeypatch):
    monkeypatch.setattr(closing, "grade_pay_order", lambda t: t.grade("pay-order", "verified"))

    assert "grades: pay-order is graded verified" in await found(mistake="wrong-pay-order")


async def test_a_deck_that_is_verified_without_a_look(found, monkeypatch):
    def trust(turn):
        turn.grade("deck", "verified")
        return turn.deal.stub is not None

    monkeypatch.setattr(dealing, "check_deck", trust)

    assert "grades: deck is graded verified" in await found(mistake="unshuffled-deck")


async def test_a_prize_that_stays_open_once_it_is_paid(found, monkeypatch):
    def stay_open(paid, event, before):
        first_time = before.round.seats[event.seat].prize is None
        return replace(paid, prizes=before.prizes, slips=()) if first_time else paid

    after(monkeypatch, PrizePaid, "apply", stay_open)

    assert "awards: its prize was paid 2 times" in await found()


async def test_an_award_that_the_pool_is_never_told_of(found, monkeypatch):
    request = Turn.request
    monkeypatch.setattr(
        Turn, "request", lambda turn, id, body: body.do == "award" or request(turn, id, body)
    )

    assert "awards: the pool's awards: [], where [1000" in await found()


async def test_a_pool_that_forgets_what_it_has_served(found, monkeypatch):
    monkeypatch.setattr(Book, "_earlier", lambda *_: None)
    # Or it would take its own forgetting for a lost ledger, and stop.
    monkeypatch.setattr("upcard.pool.ledger.writer.Ledger.has_served", lambda *_: True)
    monkeypatch.setattr("upcard.pool.book.entries.Entry.request_id", None)

    assert "money: " in await found(repeats_messages=True)


async def test_a_millionth_of_a_cent_skimmed_from_each_contribution(found, monkeypatch):
    def skim(wins, state, funds, *_):
        funds["meter"].units("contribution", "meter", "players", 1)
        return wins

    after(monkeypatch, wagers, "contribute", skim)

    assert "money: millionths of a cent contributed" in await found()


async def test_a_folded_hand_that_is_shown_with_the_results(found, monkeypatch):
    result = rounds._result
    monkeypatch.setattr(
        rounds,
        "_result",
        lambda account, live, seat, *rest: result(account, live, replace(seat, shown=True), *rest),
    )

    assert "which the felt hides" in await found()


async def test_a_hole_card_shown_in_place_of_the_up_card(found, monkeypatch):
    def peek(_, turn):
        if turn.deal.hands:
            peeked = replace(turn.deal, up_card=turn.deal.hands["dealer"][0])
            turn.state = replace(turn.state, round=replace(turn.round, deal=peeked))

    after(monkeypatch, dealing, "review_deal", peek)

    assert "secrecy: upcard/v1/dealer/standard/state names" in await found()


async def test_a_packet_written_to_the_log(found, monkeypatch):
    def log_it(_, table, number, event):
        structlog.get_logger().debug(event.kind, body=event.dump())

    after(monkeypatch, controller, "log_event", log_it)

    assert "is named outside any round's view" in await found()


async def test_a_record_that_is_stored_wrongly(found, monkeypatch):
    after(monkeypatch, Graded, "dump", lambda body, _: body.replace("verified", "assumed"))

    assert "replay: the state live differs from replay in round" in await found()


async def test_a_restart_that_forgets_how_the_decks_were_last_dealt(found, monkeypatch):
    def forget(recovered, *_):
        return recovered._replace(state=replace(recovered.state, last_orders={}))

    after(monkeypatch, controller, "recover", forget)

    assert "replay: the state recovered at a start differs" in await found()


@pytest.mark.parametrize(("trouble", "violations"), [("It is away.", 0), (None, 1)])
def test_replay_must_agree_that_the_pool_is_away_but_not_on_the_words(trouble, violations):
    notebook = Notebook(1)

    Shadow("table-1", notebook).compare(State(pool_trouble=trouble), "recovered at a start")

    assert len(notebook.report.violations) == violations


async def test_a_shuffler_that_is_never_told_to_unload(found, monkeypatch):
    def never(orders, _):
        return [order for order in orders if type(order).__name__ != "Unload"]

    after(monkeypatch, hardware, "_card_orders", never)

    assert "liveness: standard: gave up waiting for the round to close" in await found()


async def test_a_round_that_never_ends_though_restarts_keep_changing_its_screen(found, monkeypatch):
    after(monkeypatch, hardware, "_card_orders", lambda *_: [])
    monkeypatch.setattr("upcard_sim.campaigns.soak.shift._LONGEST_ROUND_S", 20)

    said = await found(restarts_every_s=5)

    assert "liveness: standard: gave up waiting for the round to be ended" in said


async def test_a_controller_that_dies_of_an_exception(found, monkeypatch):
    after(monkeypatch, closing, "grade_payouts", lambda *_: 1 / 0)

    assert "liveness: ZeroDivisionError" in await found()
