"""Each way to lose a history is survived, and its checkers fail on bugs planted in the product."""

import asyncio
from dataclasses import replace

import pytest

from upcard import twins
from upcard.audit.report.losses import Losses
from upcard.cli import recover
from upcard.journal import writer as journal_writer
from upcard.pool.ledger.writer import Ledger
from upcard.pool.service import loop
from upcard.round.prizes import earlier
from upcard.round.steps import losses, rulings
from upcard.table import losses as finding
from upcard.table import recovery
from upcard_sim.campaigns.soak.pcs import LOG, Pc
from upcard_sim.campaigns.soak.shift import Shift, Work
from upcard_sim.people.dealer import Dealer
from upcard_sim.plans import RoundPlan, seat

TABLE = "standard"


class AJackpot(Work):
    """A royal flush is paid, with no fault but the one that a test names."""

    harms = twin = clock_error_ms = None
    copied, struck = "verified", "paid"

    async def make_trouble(self):
        table, disasters = self.tables[TABLE], self.disasters
        equal = dict.fromkeys(table.settings.rules.game.equal_to_ante, 10)
        royal = seat(ante=10, progressive=1, hand="royal-flush", play=1, **equal)
        playing = self.floor.spawn(
            self.play_unless_lost(table, RoundPlan({1: royal}, dealer_hand="pair", quick=True))
        )

        async def paid():
            await asyncio.wait([playing])
            await asyncio.sleep(1)

        until = table.terminal.until
        moments = {
            "at once": lambda: asyncio.sleep(0),
            "claimed": lambda: until(lambda state: any(p.cents for p in state.prizes)),
            "verified": lambda: until(lambda state: any(p.verified_by for p in state.prizes)),
            "paid": paid,
            "closed": lambda: until(lambda state: state.round.number > 1),
        }
        if self.harms:
            patrol = self.floor.spawn(disasters.patrol(lambda: True))
            await disasters.lose(self.harms, moments[self.copied], moments[self.struck])
            patrol.cancel()
        if self.twin:
            await disasters.start_a_twin(self.twin)
        if self.clock_error_ms:
            await disasters.boot_with_clock(TABLE, self.clock_error_ms)
        await asyncio.wait([playing])


@pytest.fixture
def shift(tmp_path):
    async def run(**how):
        work = AJackpot(Shift(seed=1, number=1, rounds=1, rigs=(TABLE,)), tmp_path)
        vars(work).update(how)
        return await work.run()

    return run


@pytest.fixture
def found(shift):
    async def run(**how):
        return "\n".join(f"{each.checker}: {each.what}" for each in (await shift(**how)).violations)

    return run


@pytest.fixture
def whole_log_lost(monkeypatch):
    def delete(pc, _rng):
        pc.put_back({part: content for part, content in pc.image().items() if part != LOG})

    monkeypatch.setattr(Pc, "damage_the_log", delete)


@pytest.mark.usefixtures("whole_log_lost")
@pytest.mark.parametrize(
    ("how", "came_of_it"),
    [
        ({"harms": {TABLE: "restored"}}, {"named": 1, "prize-not-paid-again": 1}),
        ({"harms": {TABLE: "rolled-back"}}, {"named": 1, "prize-not-paid-again": 1}),
        (
            {"harms": {TABLE: "log-damaged"}, "copied": "at once", "struck": "claimed"},
            {"named": 1, "prize-settled-by-hand": 1},
        ),
        ({"harms": {"pool": "rolled-back"}}, {"named": 1, "request-recovered": 1}),
        ({"harms": {"pool": "restored"}}, {"named": 1, "request-recovered": 1}),
        ({"harms": {"pool": "replaced"}}, {"named": 1, "request-recovered": 3}),
        (
            {"harms": {TABLE: "restored", "pool": "log-damaged"}},
            {"named": 2, "request-recovered": 2, "prize-not-paid-again": 1},
        ),
        ({"twin": TABLE}, {"twin-stopped": 1}),
        ({"twin": "pool"}, {"twin-stopped": 1}),
        ({"clock_error_ms": 365 * 86_400_000}, {}),
    ],
    ids=str,
)
async def test_a_second_history_is_named_and_put_right(shift, how, came_of_it):
    report = await shift(**how)

    assert (report.violations, +report.histories) == ([], came_of_it)


async def test_a_round_that_is_whole_but_still_being_cleared_up_keeps_its_chips(shift, monkeypatch):
    async def dawdle(_dealer):
        await asyncio.sleep(20)

    monkeypatch.setattr(Dealer, "clear_up", dawdle)

    report = await shift(harms={TABLE: "restored"}, copied="closed", struck="at once")

    assert (report.outcomes["lost"], report.violations) == (1, [])


async def test_a_journal_that_ignores_its_witness(found, monkeypatch, whole_log_lost):
    monkeypatch.setattr(recovery, "lost_at_opening", lambda *_, **__: None)
    monkeypatch.setattr(losses, "_record", lambda *_: None)

    said = await found(harms={TABLE: "log-damaged"})

    assert "history: a round was locked before the journal's loss was named" in said


async def test_a_table_that_ignores_what_its_pool_heard(found, monkeypatch):
    monkeypatch.setattr(loop, "last_heard", lambda *_: finding.Heard(entry=0))

    said = await found(harms={TABLE: "rolled-back"})

    assert "history: a prize was ended before the journal's loss was named" in said
    assert "history: its journal's loss was never named" in said


async def test_a_restored_prize_that_carries_no_warning(found, monkeypatch):
    monkeypatch.setattr(earlier, "settled_before", lambda *_: None)
    monkeypatch.setattr(earlier, "in_doubt", lambda *_: False)
    monkeypatch.setattr(rulings, "can_void", lambda *_: False)

    said = await found(harms={TABLE: "restored"})

    assert "history: round 1's prize was paid twice, with no warning" in said


async def test_a_pool_that_serves_on_after_a_loss(found, monkeypatch):
    monkeypatch.setattr(loop, "hold_to", lambda *_: None)

    said = await found(harms={"pool": "rolled-back"})

    assert "history: standard's money moved in a ledger that had lost entries" in said
    assert "is neither recovered nor listed" in said


async def test_a_recovery_that_leaves_a_request_out(found, monkeypatch):
    in_order = recover.in_order
    monkeypatch.setattr(recover, "in_order", lambda journals: list(in_order(journals))[1:])

    assert "-bets is neither recovered nor listed" in await found(harms={"pool": "replaced"})


async def test_a_recovery_that_is_a_cent_out(found, monkeypatch):
    in_order = recover.in_order

    def a_cent_more(lost):
        amounts = tuple(cents + 1 for cents in lost.answer.amounts)
        return replace(lost, answer=lost.answer.model_copy(update={"amounts": amounts}))

    monkeypatch.setattr(recover, "in_order", lambda journals: map(a_cent_more, in_order(journals)))

    assert "was not recovered to the cent" in await found(harms={"pool": "replaced"})


async def test_a_journal_that_names_a_loss_at_every_start(found, monkeypatch):
    monkeypatch.setattr(journal_writer, "lacks", lambda log, head: head[0] > 0)

    assert "history: a loss is named where there was none" in await found(clock_error_ms=1)


async def test_a_pool_that_takes_a_sound_ledger_for_a_lost_one(found, monkeypatch):
    monkeypatch.setattr(Ledger, "hash_at", lambda *_: None)
    monkeypatch.setattr(Pc, "damage_the_log", lambda *_: None)

    said = await found(harms={"pool": "log-damaged"})

    assert "history: a loss is named where there was none: The ledger lacks" in said


async def test_a_twin_that_displaces_the_first(found, monkeypatch):
    monkeypatch.setattr(twins, "_rank", lambda seniority, boot: (-seniority.running_ms,))

    assert "history: it was running, and gave way to its twin" in await found(twin=TABLE)


async def test_twins_that_never_meet(found, monkeypatch):
    monkeypatch.setattr(twins.SoleBus, "_hear", lambda *_: None)

    assert "history: its twin did not stop" in await found(twin="pool")


async def test_a_report_that_does_not_list_what_was_lost(found, monkeypatch):
    monkeypatch.setattr(Losses, "exhibits", lambda _: [])

    said = await found(harms={TABLE: "restored"}, copied="at once")

    assert "reports: Progressive bets at standard: 100 cents are unexplained" in said
    assert "reports: Progressive bets: 0 cents are listed, of 100 lost" in said
