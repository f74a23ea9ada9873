"""A table whose journal has stepped back says so before money moves, and two people accept it."""

import asyncio
import shutil
from dataclasses import replace

import pytest

from tests.audit.day import PACE, drained, plan, sheet
from tests.support.command_line import upcard
from tests.support.core import MANAGER, SUPERVISOR
from upcard.contract.commands import (
    ApprovePrize,
    CountStub,
    NextRound,
    RejectPrize,
    Rule,
    VerifyPrize,
)
from upcard.contract.pool import Answer
from upcard.pool.book.entries import Changed, SettlePrize
from upcard.pool.ledger.reader import LedgerReader
from upcard.pool.service.loop import PoolService
from upcard_config.files import beside
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.staff import DEALER_1, MANAGER_1, SUPERVISOR_1

ROYAL = "As Ks Qs Js Ts"


def to_verify(state):
    return [prize for prize in state.prizes if prize.step == "verify"]


class Pc:
    """A table's PC, and the ways in which its journal can go back in time."""

    def __init__(self, floor, table, outside):
        self.floor, self.table, self.outside = floor, table, outside
        self.journal, self.terminal = table.settings.journal_path, table.terminal

    def back_up(self):
        assert upcard("backup", self.journal, self.outside).exit_code == 0
        [self.backup] = self.outside.iterdir()
        self.witness = beside(self.journal, ".head").read_bytes()

    def restore(self):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("upcard.cli.restore.wall_ms", self.floor.wall_ms)
            result = upcard("restore", self.backup, self.table.settings.path, "--replace")
        assert result.exit_code == 0, result.output

    def copy_over(self):
        shutil.copyfile(self.backup, self.journal)

    def copy_to_a_new_pc(self):
        self.copy_over()
        beside(self.journal, ".head").unlink()

    def roll_the_disk_back(self):
        self.copy_over()
        beside(self.journal, ".head").write_bytes(self.witness)

    def delete(self):
        self.journal.unlink()

    def wipe(self):
        self.delete()
        beside(self.journal, ".head").unlink()

    async def restart(self, *harms):
        boot = self.terminal.state.boot
        await self.table.controller.kill()
        for harm in harms:
            harm(self)
        await self.table.controller.start()
        await self.terminal.until(lambda state: state.boot != boot, "the new start")
        await asyncio.sleep(10)
        return self.terminal.state

    async def accept(self, member):
        state = self.terminal.state
        [loss] = (each for each in (*state.holds, *state.warnings) if each.code == "history-lost")
        ruling = Rule(hold=loss.id, ruling="resume", reason="Checked with the cage")
        return await self.do(ruling, member)

    async def do(self, action, member):
        reply = await self.terminal.command(action, member.credential)
        await asyncio.sleep(1)
        return reply

    async def resume(self):
        """Both accept the loss, and the round that it came back in goes on."""
        for member in (SUPERVISOR_1, MANAGER_1):
            assert (await self.accept(member)).ok
        assert (await self.table.supervisor.rule("resume")).ok
        await asyncio.sleep(1)
        [prize] = self.terminal.state.prizes
        return prize

    async def pay_a_royal(self, back_up_at="verify"):
        self.table.round.plan = plan(ROYAL, "pair")
        await self.finish_with_a_backup(back_up_at)

    async def finish_with_a_backup(self, back_up_at="verify"):
        table = self.table

        def is_due(state):
            return back_up_at in (state.step.code, *(prize.step for prize in state.prizes))

        await self.terminal.work_until(is_due, table._follow_step, "the backup")
        await drained(self.floor)
        self.back_up()
        await table.finish()
        await drained(self.floor)

    def said(self, *command):
        result = upcard(*command, self.floor.folder)
        assert result.exit_code == 0, result.output
        return " ".join(result.stdout.split())


@pytest.fixture
def pc(floor, tmp_path_factory):
    async def build(running, *, pool=True, rig="standard"):
        if pool:
            await running.add_pool()
        table = await running.add_table(seats=2, pace=PACE, rig=rig)
        return Pc(running, table, tmp_path_factory.mktemp("outside"))

    return build


def everything(hold):
    return " ".join((hold.message, *hold.details))


async def lose_two_rounds(pc, harm):
    await pc.table.play(plan("pair"))
    await drained(pc.floor)
    pc.back_up()
    for _ in range(2):
        await pc.table.play(plan("pair", "pair"))
    await drained(pc.floor)
    return await pc.restart(harm)


NOTICED_ALONE = {
    Pc.restore: "restored from a backup that ends before round 2",
    Pc.copy_over: "and ends before round 2. Its -wal file",
    Pc.copy_to_a_new_pc: "copied here without its .head file",
    Pc.delete: "The journal was deleted",
}
NOTICED_BY_THE_POOL = {
    Pc.roll_the_disk_back: "close round 3, which is missing here",
    Pc.wipe: "close round 3, in another journal",
}


@pytest.mark.parametrize("harm", NOTICED_ALONE)
async def test_a_table_with_no_pool_names_its_loss_and_plays_on_after_a_ruling(floor, pc, harm):
    pc, plain = await pc(floor, pool=False), RoundPlan({1: seat(ante=10, play=1, hand="pair")})
    await pc.table.play(plain)
    pc.back_up()
    await pc.table.play(plain)

    [hold] = (await pc.restart(harm)).holds
    assert (hold.code, hold.rulings) == ("history-lost", ("resume",))
    assert NOTICED_ALONE[harm] in hold.message
    assert (await pc.restart()).holds == (hold,)

    await pc.table.open()
    assert pc.table.differences(await pc.table.play(plain)) == []
    state = await pc.restart()
    assert (state.holds, state.warnings) == ((), ())
    assert NOTICED_ALONE[harm] in pc.said("verify")


@pytest.mark.parametrize("harm", [*NOTICED_ALONE, *NOTICED_BY_THE_POOL])
async def test_a_linked_table_is_told_what_it_lost_and_is_told_once(floor, pc, harm):
    pc = await pc(floor)
    state = await lose_two_rounds(pc, harm)

    [hold] = state.holds
    assert (NOTICED_ALONE | NOTICED_BY_THE_POOL)[harm] in everything(hold)
    assert "close round 3" in everything(hold)
    assert not state.progressive.open

    await pc.table.open()
    for _ in range(2):
        await floor.pool.restart()
        state = await pc.restart()
        assert (state.holds, state.warnings, state.progressive.open) == ((), (), True)
        await pc.table.play(RoundPlan({1: seat(ante=10, play=1, hand="pair")}))
    await drained(floor)
    lost = "5.00" if harm in (Pc.delete, Pc.wipe) else "4.00"
    assert f"requests with {lost} in progressive bets" in pc.said("verify")
    assert "history-lost" in pc.said("rounds")


async def test_the_base_game_needs_one_person_and_the_progressive_a_manager_too(floor, pc):
    pc = await pc(floor)
    await lose_two_rounds(pc, Pc.roll_the_disk_back)

    assert (await pc.accept(DEALER_1)).code == "not-permitted"
    assert (await pc.accept(SUPERVISOR_1)).ok
    assert (await pc.accept(SUPERVISOR_1)).code == "second-person"
    await pc.table.bet(seat=1, ante=10, progressive=1)
    assert await pc.table.dealer.lock()
    assert pc.terminal.state.progressive.refused == (1,)

    assert (await pc.accept(MANAGER_1)).ok
    assert pc.terminal.state.progressive.open
    await pc.table.finish()
    shown = pc.said("show", 2)
    assert "Supervisor 1 (201) accepts" in shown
    assert "Manager 1 (301) accepts" in shown


async def test_both_people_can_accept_it_on_the_keypad(floor, pc):
    pc = await pc(floor)
    await lose_two_rounds(pc, Pc.restore)

    for member, holds, is_open in ((MANAGER_1, (), False), (SUPERVISOR_1, (), True)):
        await pc.table.equipment.console.press("enter")
        await pc.table.equipment.console.identify(member)
        await asyncio.sleep(2)
        assert (pc.terminal.state.holds, pc.terminal.state.progressive.open) == (holds, is_open)


async def test_a_rollback_is_found_when_the_pool_comes_back_and_before_any_bet_on_it(floor, pc):
    pc = await pc(floor)
    await pc.table.play(plan("pair"))
    pc.back_up()
    await pc.table.play(plan("pair"))
    await drained(floor)
    await floor.pool.kill()
    assert (await pc.restart(Pc.roll_the_disk_back)).holds == ()
    # Its new anchors must not reach the pool first, and hide the ones that it has lost.
    for _ in range(2):
        await pc.table.play(RoundPlan({1: seat(ante=10, play=1, hand="pair")}))

    await floor.pool.start()
    state = await pc.terminal.until(lambda s: s.holds or s.progressive.open, "the join")
    assert ([hold.code for hold in state.holds], state.progressive.open) == (
        ["history-lost"],
        False,
    )
    assert "lost in a step back: 1 request" in pc.said("verify")


async def test_a_loss_that_was_accepted_in_an_outage_is_not_raised_again_by_the_pool(floor, pc):
    pc = await pc(floor)
    await lose_two_rounds(pc, lambda _: None)
    await floor.pool.kill()
    await pc.restart(Pc.restore)
    await pc.table.supervisor.rule()

    await floor.pool.start()
    state = await pc.terminal.until(lambda s: s.holds or s.progressive.open, "the join")
    assert state.holds == ()
    assert "close round 3" in pc.said("verify")


@pytest.mark.parametrize("harm", [Pc.restore, Pc.roll_the_disk_back])
@pytest.mark.parametrize("rig", ["standard", "retrofit"])
async def test_a_prize_that_the_pool_has_paid_is_closed_with_no_second_slip(floor, pc, harm, rig):
    pc = await pc(floor, rig=rig)
    await pc.pay_a_royal()
    state = await pc.restart(harm)

    paid = "Seat 1's 10,000.40 in round 1 is already paid, on slip “SIM-1-1”"
    assert any(paid in everything(hold) for hold in state.holds)
    assert all("void" not in hold.rulings for hold in state.holds)
    prize = await pc.resume()
    assert (prize.in_doubt, prize.first_slip, paid in prize.text) == ("paid", "SIM-1-1", True)
    for wrong in (ApprovePrize(prize=prize.id, slip="2"), RejectPrize(prize=prize.id, reason="No")):
        reply = await pc.do(wrong, MANAGER_1)
        assert (reply.code, paid in reply.message) == ("prize-in-doubt", True)

    closing = ApprovePrize(prize=prize.id, slip="0", after_loss="already-paid")
    assert (await pc.do(closing, SUPERVISOR_1)).ok
    for move in pc.terminal.state.moves:
        assert move.do != "pay" or (not move.slip and "unless done" in " ".join(move.remarks))
    await pc.do(NextRound(), DEALER_1)
    await drained(floor)

    assert not pc.terminal.state.warnings
    report = sheet(floor.folder)
    [row] = (r for r in report["Jackpots and tax flags"] if "SIM-1-1" in r["How"])
    assert (row["Off meter"], "only closed now" in row["How"]) == ("10000.40", True)
    assert {row["Unexplained"] for row in report["Tables against the pool"]} == {"0.00"}
    assert "TWICE" not in pc.said("verify")


@pytest.mark.parametrize("cards", ["gone", "still there"])
async def test_a_retrofits_claim_that_only_the_pool_remembers_is_named(floor, pc, cards):
    def prizes():
        with LedgerReader(floor.pool_settings.ledger) as ledger:
            return [each.cents for each in ledger.state().pending()]

    pc = await pc(floor, rig="retrofit")
    pc.table.round.plan = plan(ROYAL, "pair")
    await pc.terminal.work_until(lambda s: s.step.code == "count-stub", pc.table._follow_step, "")
    pc.back_up()
    assert (await pc.do(CountStub(count=52), DEALER_1)).ok
    state = await pc.restart(Pc.roll_the_disk_back)

    aside = "10,000.40 is set aside for seat 1 in this round. Unless it is claimed again, settle it"
    assert any(aside in everything(hold) for hold in state.holds)
    prize = await pc.resume()
    assert "If the cards are gone, reject it" in prize.text
    if cards == "gone":
        assert (await pc.do(RejectPrize(prize=prize.id, reason="Paid"), SUPERVISOR_1)).ok
    else:
        assert (await pc.do(CountStub(count=52), DEALER_1)).ok
        approval = ApprovePrize(prize=prize.id, slip="2", after_loss="pay-anyway")
        assert (await pc.do(approval, MANAGER_1)).ok

    assert not pc.terminal.state.prizes
    assert prizes() == ([1_000_040] if cards == "gone" else [])


async def test_no_void_puts_a_prize_that_may_have_been_paid_back_on_the_meter(floor, pc):
    pc = await pc(floor)
    await pc.pay_a_royal()
    await floor.pool.kill()
    state = await pc.restart(Pc.restore)

    assert [prize.in_doubt for prize in state.prizes] == ["may-be-paid"]
    assert [hold.rulings for hold in state.holds] == [("resume",), ("resume",)]


async def pay_again(pc, prize):
    cards = tuple(ROYAL.split())
    assert (await pc.do(VerifyPrize(prize=prize.id, cards=cards), SUPERVISOR_1)).ok
    plain = await pc.do(ApprovePrize(prize=prize.id, slip="B-2"), MANAGER_1)
    assert plain.code == "prize-in-doubt"
    again = ApprovePrize(prize=prize.id, slip="B-2", after_loss="pay-anyway")
    assert (await pc.do(again, SUPERVISOR_1)).code == "not-permitted"
    assert (await pc.do(again, MANAGER_1)).ok
    await pc.do(NextRound(), DEALER_1)


@pytest.mark.parametrize("pool", ["up", "down", "old"])
async def test_paying_again_is_deliberate_and_both_slips_are_reported(floor, pc, pool, monkeypatch):
    pc = await pc(floor)
    await pc.pay_a_royal()
    if pool == "down":
        await floor.pool.kill()
    if pool == "old":
        dump = Answer.model_dump_json
        monkeypatch.setattr(Answer, "model_dump_json", lambda self: dump(self, exclude={"heard"}))
    await pc.restart(Pc.restore)

    prize = await pc.resume()
    assert ("already paid" if pool == "up" else "may have been paid") in prize.text
    await pay_again(pc, prize)
    await floor.pool.start()
    await drained(floor)

    report = sheet(floor.folder)
    [money] = (row for row in report["Tables against the pool"] if row["Money"] == "Meter prizes")
    assert (money["At the table"], money["Unexplained"]) == ("20000.80", "-10000.40")
    [twice] = (warning for warning in report["warnings"] if "twice" in warning)
    assert "“SIM-1-1” and “B-2”" in twice
    assert "PAID TWICE, on slips “SIM-1-1” and “B-2”" in pc.said("verify")
    [second] = report["Only the table has"]
    assert ("“B-2”" in second["What"], second["Amount"]) == (True, "10000.40")


@pytest.mark.parametrize("ending", ["paid", "rejected"])
async def test_a_prize_that_others_end_alike_with_the_pool_away_is_no_conflict(floor, pc, ending):
    pc = await pc(floor)
    pc.table.round.plan = replace(plan(ROYAL, "pair"), reject_prizes=ending == "rejected")
    await pc.finish_with_a_backup()
    await floor.pool.kill()
    await pc.restart(Pc.restore)

    prize = await pc.resume()
    closing = ApprovePrize(prize=prize.id, slip="sim 1 01", after_loss="already-paid")
    again = closing if ending == "paid" else RejectPrize(prize=prize.id, reason="As before")
    assert (await pc.do(again, MANAGER_1)).ok
    await floor.pool.start()
    await drained(floor)

    assert "only the pool has" not in pc.said("verify")
    assert "pool-refused" not in [each.code for each in pc.terminal.state.warnings]
    with LedgerReader(floor.pool_settings.ledger) as ledger:
        assert not ledger.state().alarms
    assert {row["Unexplained"] for row in sheet(floor.folder)["Tables against the pool"]} == {
        "0.00"
    }


async def test_a_prize_that_was_rejected_and_is_paid_with_the_pool_away_is_named(floor, pc):
    pc = await pc(floor)
    pc.table.round.plan = replace(plan(ROYAL, "pair"), reject_prizes=True)
    await pc.finish_with_a_backup()
    await floor.pool.kill()
    await pc.restart(Pc.restore)
    prize = await pc.resume()
    assert "ask surveillance if it was rejected" in prize.text
    await pay_again(pc, prize)
    await floor.pool.start()
    await drained(floor)

    assert [row["Amount"] for row in sheet(floor.folder)["Only the table has"]] == ["10000.40"]
    assert "only the table has slip “B-2”, which paid seat 1 in round 1" in pc.said("verify")


@pytest.mark.parametrize("hands", [(ROYAL,), (ROYAL, "9h 8h 7h 6h 5h")], ids=["last", "not last"])
@pytest.mark.parametrize("again", ["B-2", "A-1"], ids=["on a new slip", "just as before"])
async def test_a_prize_paid_again_unaware_is_named_before_money_moves(floor, pc, hands, again):
    async def next_prize():
        await pc.terminal.work_until(to_verify, pc.table._follow_step, "a prize")
        return to_verify(pc.terminal.state)[0]

    async def pay(*slips):
        for slip in slips[: len(hands)]:
            prize = await next_prize()
            cards = tuple(hands[prize.seat - 1].split())
            assert (await pc.do(VerifyPrize(prize=prize.id, cards=cards), SUPERVISOR_1)).ok
            assert (await pc.do(ApprovePrize(prize=prize.id, slip=slip), MANAGER_1)).ok

    pc = await pc(floor)
    pc.table.round.plan = plan(*hands)
    await next_prize()
    await drained(floor)
    pc.back_up()
    await pay("A-1", "A-2")
    await drained(floor)
    await floor.pool.kill()
    await pc.restart(Pc.roll_the_disk_back)
    assert (await pc.table.supervisor.rule("resume")).ok
    await pay(again, "A-2")

    await floor.pool.start()
    await drained(floor)
    holds = pc.terminal.state.holds
    if again == "A-1":
        assert holds == ()
    else:
        assert [hold.code for hold in holds] == ["history-lost"]
        assert "is already paid, on slip “A-1”" in everything(holds[0])
        assert "PAID TWICE, on slips “A-1” and “B-2”" in pc.said("verify")
        for member in (SUPERVISOR_1, MANAGER_1):
            assert (await pc.accept(member)).ok
    assert "history-lost" not in [hold.code for hold in (await pc.restart()).holds]


@pytest.mark.parametrize("paid_there", [False, True])
@pytest.mark.parametrize("here", ["open", "paid", "rejected"])
async def test_a_prize_settled_by_hand_at_the_pool_holds_unless_both_refused_it(
    floor, pc, here, paid_there, monkeypatch
):
    def lost(state):
        return [hold for hold in state.holds if hold.code == "history-lost"]

    def made(pool, *args, **named):
        make(pool, *args, **named)
        pools.put_nowait(pool)

    pools, make = asyncio.Queue(), PoolService.__init__
    pc = await pc(floor)
    pc.table.round.plan = plan(ROYAL)
    await pc.terminal.work_until(to_verify, pc.table._follow_step, "a prize")
    await drained(floor)
    [prize] = to_verify(pc.terminal.state)
    await floor.pool.kill()
    if here == "rejected":
        assert (await pc.do(RejectPrize(prize=prize.id, reason="misdeal"), SUPERVISOR_1)).ok
    if here == "paid":
        cards = tuple(ROYAL.split())
        assert (await pc.do(VerifyPrize(prize=prize.id, cards=cards), SUPERVISOR_1)).ok
        assert (await pc.do(ApprovePrize(prize=prize.id, slip="B-2"), MANAGER_1)).ok
    await pc.table.controller.kill()
    monkeypatch.setattr(PoolService, "__init__", made)
    await floor.pool.start()
    pool = await pools.get()
    with LedgerReader(floor.pool_settings.ledger) as ledger:
        [aside] = ledger.state().earmarks
    settle = SettlePrize(table=aside.table, claim=aside.claim, seat=1, paid=paid_there)
    change = Changed(change=settle, reason="A-1", asked_by=SUPERVISOR, approved_by=MANAGER)
    await pool.change(change)

    await pc.table.controller.start()
    await drained(floor)
    await pc.terminal.until(lambda state: state.progressive.open or lost(state), "the pool")

    if here == "rejected" and not paid_there:
        assert not lost(pc.terminal.state)
        return
    [hold] = lost(pc.terminal.state)
    assert ("as two people have told" if paid_there else "been rejected") in everything(hold)
    assert ("This table paid it on slip “B-2”." in everything(hold)) == (here == "paid")
    assert "stepped back" not in everything(hold)
    for member in (SUPERVISOR_1, MANAGER_1):
        assert (await pc.accept(member)).ok
    assert "history-lost" not in [hold.code for hold in (await pc.restart()).holds]


async def test_a_round_that_is_closed_again_otherwise_is_listed_as_each_side_has_it(floor, pc):
    pc = await pc(floor)
    pc.table.round.plan = plan("four-of-a-kind", "three-of-a-kind")
    await pc.finish_with_a_backup(back_up_at="stake")
    await pc.restart(Pc.restore)
    rejection = RejectPrize(prize=(await pc.resume()).id, reason="The cards are gone")
    assert (await pc.do(rejection, SUPERVISOR_1)).ok
    await pc.do(NextRound(), DEALER_1)
    await drained(floor)

    report = sheet(floor.folder)
    [at_pool], [at_table] = (report[f"Only the {side} has"] for side in ("pool", "table"))
    assert (at_pool["Amount"], at_table["Amount"]) == ("309.00", "9.00")
    assert report["Tables against the pool"][2]["Unexplained"] == "300.00"


async def test_a_round_restored_to_before_its_reveal_is_voided_and_leaves_the_pool_alone(floor, pc):
    pc = await pc(floor)
    await pc.pay_a_royal(back_up_at="decisions")
    await pc.restart(Pc.restore)
    for member in (SUPERVISOR_1, MANAGER_1):
        await pc.accept(member)

    assert "This round was finished in the lost history." in pc.terminal.hold.details
    await pc.table.supervisor.command(Rule(hold=pc.terminal.hold.id, ruling="void", reason="Gone"))
    await drained(floor)

    assert "Return no bet that was settled before" in pc.terminal.state.step.text
    assert "only the pool has slip “SIM-1-1”" in pc.said("verify")
    report = sheet(floor.folder)
    assert report["Tables against the pool"][0]["At the pool"] == "2.00"
    assert [row["What"] for row in report["Only the pool has"] if "SIM-1-1" in row["What"]]


async def test_a_void_does_not_take_the_loss_away_with_the_round(floor, pc):
    pc = await pc(floor)
    await pc.pay_a_royal(back_up_at="decisions")
    state = await pc.restart(Pc.roll_the_disk_back)

    [restart] = (hold for hold in state.holds if hold.code == "restart")
    assert (await pc.do(Rule(hold=restart.id, ruling="void", reason="Gone"), SUPERVISOR_1)).ok

    assert [hold.code for hold in pc.terminal.state.holds] == ["history-lost"]
    for member in (SUPERVISOR_1, MANAGER_1):
        assert (await pc.accept(member)).ok
    assert pc.terminal.state.progressive.open


async def test_a_prize_that_only_the_pool_has_set_aside_is_named(floor, pc):
    pc = await pc(floor)
    await pc.table.play(plan("pair"))
    pc.back_up()
    pc.table.round.plan = plan(ROYAL)
    await pc.terminal.work_until(lambda state: state.prizes, pc.table._follow_step, "the royal")
    await drained(floor)

    [hold] = (await pc.restart(Pc.roll_the_disk_back)).holds
    said = "10,000.40 is set aside for seat 1 in the lost round 2. Settle it with `upcard meter`."
    assert said in hold.details


async def test_a_rollback_is_found_at_a_table_that_the_pool_last_heard_long_ago(
    floor, pc, monkeypatch
):
    monkeypatch.setattr("upcard.pool.ledger.log._RECENT", -1)
    pc = await pc(floor)

    [hold] = (await lose_two_rounds(pc, Pc.roll_the_disk_back)).holds
    assert "close round 3" in everything(hold)
