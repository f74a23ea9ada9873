"""Lost history in the core: what the pool's word does to a prize, and who may go on."""

import pytest

from tests.support.core import MANAGER, SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.contract.pool import Anchor, Award, Heard, HeardPrize, Reject, Request
from upcard.round import inputs
from upcard.round.rules import Procedure
from upcard.round.values import Device
from upcard.table.commands.keyed import prize_step
from upcard.table.views.prizes import prize_view

ROYAL, CLAIM, CENTS = "As Ks Qs Js Ts", "boot1-1-claim", 1_000_020
AWARD = Award(round=1, claim=CLAIM, seat=1, verified_by="2", approved_by="3", slip="A-17")
REJECT = Reject(round=1, claim=CLAIM, seat=1, by="2", reason="Surveillance refused it")


def restart(core, lost="The journal was restored."):
    devices = {name: Device(each.role) for name, each in core.state.devices.items()}
    core.give(inputs.Start("later", "0", {}, True, devices, 5, lost))
    for name in devices:
        core.give(inputs.DeviceHealth(name, True))
    core.sense(core.felt)
    core.wait(3000)


def pool_says(core, ruling):
    request = Request(id=f"boot1-1-seat1-{ruling.do}", body=ruling)
    outcome = "paid" if ruling is AWARD else "rejected"
    prize = HeardPrize(claim=CLAIM, round=1, seat=1, cents=CENTS, outcome=outcome, ruling=request)
    core.give(inputs.PoolHeard(Heard(entry=9, prizes=(prize,))))
    core.give(inputs.PoolHealth(None))


def both_accept(core):
    ruling = do.Rule(hold=core.state.loss.hold, ruling="resume", reason="Checked.")
    for person in (SUPERVISOR, MANAGER):
        core.command(ruling, person)


def view(core):
    return prize_view(core.rules, core.state, core.state.prizes[0])


@pytest.fixture
def core():
    """A royal flush has been dealt and played, and is still face down."""
    core = Core(pool="main")
    core.lock(1, also=["seat1.progressive"], stacked=ROYAL)
    core.deal()
    core.play(1)
    core.answer_pool()
    return core


def reveal_again(core, ruling):
    restart(core)
    pool_says(core, ruling)
    both_accept(core)
    core.rule("resume")
    core.reveal()
    core.answer_pool(CENTS)


def test_a_claim_that_is_made_again_gets_its_old_amount_and_is_known_to_be_paid(core):
    reveal_again(core, AWARD)
    assert (view(core).cents, view(core).in_doubt) == (CENTS, "paid")

    core.command(prize_step(core.state, ["0", "1"]), SUPERVISOR)

    assert core.answer_pool() == [AWARD]
    [paid] = core.recorded("prize-paid")
    assert (paid.slip, paid.after_loss) == ("A-17", "already-paid")
    assert core.replayed() == core.state


def test_a_slip_of_the_lost_history_pays_nothing_more(core):
    reveal_again(core, AWARD)
    core.command(do.VerifyPrize(prize=view(core).id, cards=tuple(ROYAL.split())), SUPERVISOR)

    again = do.ApprovePrize(prize=view(core).id, slip="a17", after_loss="pay-anyway")
    assert core.refusal(again, MANAGER).code == "slip-used"
    core.command(prize_step(core.state, ["18", "2"]), MANAGER)
    assert [(each.slip, each.first_slip) for each in core.recorded("prize-paid")] == [
        ("18", "A-17")
    ]


def test_a_prize_that_the_pool_has_taken_back_can_only_be_rejected(core):
    reveal_again(core, REJECT)

    for choice in (None, "already-paid", "pay-anyway"):
        approval = do.ApprovePrize(prize=view(core).id, slip="1", after_loss=choice)
        assert "already been rejected" in core.refusal(approval, MANAGER).message
    core.command(do.RejectPrize(prize=view(core).id, reason="As before"), MANAGER)
    assert core.answer_pool() == [REJECT]


def test_word_of_a_paid_prize_holds_again_a_table_that_accepted_its_loss_without_it(core):
    restart(core)
    both_accept(core)
    core.rule("resume")

    pool_says(core, AWARD)
    assert (core.holds, core.state.loss.accepted_by) == (["history-lost"], ())


def test_a_round_locked_since_a_loss_is_not_taken_for_one_that_the_pool_heard_close():
    core = Core(pool="main")
    restart(core)
    both_accept(core)
    core.shuffle()
    core.lock(1)
    core.give(inputs.Start("third", "0", {}, True, core.state.devices, 5))
    anchor = Anchor(journal="j", round=3, seq=900, head="lost")
    prize = HeardPrize(claim="boot1-3-claim", round=3, seat=1, cents=CENTS, outcome="set-aside")

    core.give(inputs.PoolHeard(Heard(entry=9, anchor=anchor, prizes=(prize,))))

    assert core.state.loss.open
    assert (core.state.replays_lost_round, core.state.loss.finished) == (True, "")


def test_a_prize_off_the_meter_at_a_table_with_no_pool_may_have_been_paid():
    core = Core(rig="rfid")
    core.cover("seat1.aces_up", cents=10_000)
    core.play_to_results(1, stacked="9s 9h 9d 9c 2s")
    restart(core)
    ruling = do.Rule(hold=core.state.loss.hold, ruling="resume", reason="Checked.")
    core.command(ruling, SUPERVISOR)
    core.rule("resume")

    assert (core.state.prizes[0].claim, view(core).in_doubt) == (None, "may-be-paid")
    closing = do.ApprovePrize(prize=view(core).id, slip="7", after_loss="already-paid")
    assert core.refusal(closing, MANAGER).code == "history-lost"
    assert core.refusal(ruling, SUPERVISOR.model_copy(update={"id": "9"})).code == "second-person"
    core.command(ruling, MANAGER)
    assert core.refusal(closing, SUPERVISOR).code == "not-permitted"
    core.command(closing, MANAGER)
    assert [(move.do, move.text) for move in core.moves if move.bet == "aces_up"] == [
        ("leave", "Already paid")
    ]


def test_a_prize_in_no_doubt_cannot_be_closed_unverified(core):
    core.reveal()
    core.answer_pool(CENTS)

    closing = do.ApprovePrize(prize=view(core).id, slip="7", after_loss="already-paid")
    assert core.refusal(closing, MANAGER).code == "not-offered"


def test_a_restart_that_cannot_ask_the_pool_cautions_until_it_can(core):
    core.reveal()
    core.answer_pool(CENTS)
    restart(core, lost=None)
    assert "cannot ask the pool whether this was paid" in view(core).text

    core.give(inputs.PoolHealth(None))
    assert view(core).warning == ""


def test_a_trial_records_its_loss_and_stops_nothing():
    core = Core(procedure=Procedure(observe_only=True))
    restart(core)

    assert (core.raised, core.holds, core.state.loss.open) == (["history-lost"], [], False)


def test_a_void_leaves_the_loss_to_be_accepted(core):
    core.command(do.CallFloor(about="misdeal"), SUPERVISOR)
    restart(core)
    core.rule("void")
    assert core.holds == ["history-lost"]

    both_accept(core)

    assert not core.state.loss.open


def test_a_deck_is_not_verified_until_it_has_been_dealt_since_the_loss():
    core, grades = Core(), []
    restart(core)
    core.rule("resume")
    for deck in ("blue", "red", "blue"):
        core.shuffle(deck)
        core.wait(3000)
        core.play_to_results(1)
        grades.append(core.grades["deck"])
        core.collect(1)

    assert grades == ["inconclusive", "inconclusive", "verified"]
