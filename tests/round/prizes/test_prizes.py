from tests.support.core import DEALER, MANAGER, SUPERVISOR, Core
from upcard.contract import commands as do
from upcard.contract.pool import Answer
from upcard.game.cards import parse_cards
from upcard.round import inputs
from upcard.table.views.staff import progressive

ROYAL = "As Ks Qs Js Ts"
NOTHING = "Qd 8c 6s 4c 2h"
DEALERS = "Kc 9d 7c 5d 3c 2d"
METER = 1_234_567


def royal(holder_bets=True):
    core = Core(pool="main")
    bets = ["seat1.progressive", "seat2.progressive"][0 if holder_bets else 1 :]
    core.play_to_results(1, 2, also=bets, stacked=f"{ROYAL} {NOTHING} {DEALERS}")
    return core


def verify(core, cards=ROYAL, by=SUPERVISOR):
    core.command(do.VerifyPrize(prize=core.state.prizes[0].id, cards=parse_cards(cards)), by)


def approval(core):
    return do.ApprovePrize(prize=core.state.prizes[0].id, slip="S-1")


def payment(core, seat, bet):
    return next((each for each in core.seat(seat).payments if each.bet == bet), None)


def test_a_royal_is_claimed_verified_blind_and_approved_by_a_second_person():
    core = royal()
    assert [body.do for body in core.answer_pool(METER)] == ["contribute", "claim"]
    assert (core.step.code, core.seat(1).hand.cards) == ("prize", ())
    assert payment(core, 2, "envy").waiting
    assert core.refusal(approval(core), MANAGER).code == "wrong-step"

    verify(core)
    assert not payment(core, 2, "envy").waiting
    assert core.refusal(approval(core), SUPERVISOR).code == "second-person"
    assert core.refusal(approval(core), DEALER).code == "not-permitted"
    core.command(approval(core), MANAGER)

    (paid,) = core.recorded("prize-paid")
    assert (paid.cents, paid.slip, paid.reportable) == (METER, "S-1", True)
    assert payment(core, 1, "progressive").hand_over == METER
    core.collect(2, 1)
    award, fixed = core.answer_pool()
    assert (award.seat, award.verified_by, award.approved_by) == (1, "2", "3")
    assert (fixed.prizes, fixed.envy) == (0, 100_000)


def test_the_table_stays_held_however_long_the_cards_are_off_the_felt():
    core = royal()
    core.collect(2, 1)
    core.wait(86_400_000)

    assert (core.state.phase, core.step.code) == ("settling", "prize")


def test_wrong_cards_verify_nothing():
    core = royal()
    verify(core, "As Ks Qs Js 9s")

    assert (core.raised, core.state.prizes[0].verified_by) == (["prize-mismatch"], None)


def test_the_supervisor_can_scan_the_five_cards():
    core = royal()
    core.command(do.VerifyPrize(prize=core.state.prizes[0].id), SUPERVISOR)
    for card in parse_cards(f"As {ROYAL}"):
        core.give(inputs.Scan(card))

    assert [(each.by, each.grade) for each in core.recorded("prize-verified")] == [
        (SUPERVISOR, "verified")
    ]


def test_a_rejected_claim_pays_neither_the_meter_nor_envy():
    core = royal()
    core.answer_pool(METER)
    core.command(do.RejectPrize(prize=core.state.prizes[0].id, reason="Late bet."), SUPERVISOR)

    assert payment(core, 1, "progressive").net == -100
    assert payment(core, 2, "envy") is None
    core.collect(2, 1)
    assert [body.do for body in core.answer_pool()] == ["reject"]


def test_envy_waits_for_a_hand_that_made_no_progressive_bet():
    core = royal(holder_bets=False)
    assert payment(core, 2, "envy").waiting

    verify(core)
    assert (core.step.code, payment(core, 2, "envy").waiting) == ("pay", False)
    assert [body.do for body in core.answer_pool()] == ["contribute"]


def test_a_hit_in_an_outage_lets_the_base_game_go_on_and_is_paid_later():
    core = royal()
    core.give(inputs.PoolHealth("Unreachable."))
    verify(core)
    core.collect(2, 1)
    core.shuffle("blue")
    core.lock(3, also=["seat3.progressive"])
    assert list(core.state.round.seats[3].bets) == ["ante"]

    core.give(inputs.PoolHealth(None))
    core.answer_pool(METER)
    core.command(approval(core), MANAGER)
    assert [(each.round, each.cents) for each in core.recorded("prize-paid")] == [(1, METER)]
    assert core.raised == []


def test_a_void_rejects_the_claim_and_reverses_the_racked_chips_once():
    core = royal()
    core.command(do.CallFloor(about="dispute"))
    core.rule("void")

    assert [body.do for body in core.answer_pool(METER)] == [
        "contribute",
        "claim",
        "reject",
        "reverse",
    ]
    (voided,) = core.recorded("voided")
    assert [(seat, cents) for seat, bet, cents in voided.refunds if bet == "progressive"] == [
        (2, 100),
        (1, 100),
    ]


def test_a_round_whose_prize_has_been_paid_cannot_be_voided():
    core = royal()
    core.answer_pool(METER)
    verify(core)
    core.command(approval(core), MANAGER)
    core.command(do.CallFloor(about="misdeal"))

    assert core.offered == ("resume",)


def test_a_bad_beat_at_long_odds_needs_its_stake_and_then_the_same_steps():
    core = Core()
    hand = "Ah Kh Qh Jh 3c"
    core.play_to_results(1, also=["seat1.bad_beat"], stacked=f"{hand} 2c 2d 2h 2s 9d 7c")
    action = do.VerifyPrize(prize=core.state.prizes[0].id, cards=parse_cards(hand))
    assert core.refusal(action, SUPERVISOR).message == "Enter the stake first."

    core.command(do.EnterStake(seat=1, bet="bad_beat", cents=100))
    verify(core, hand)
    assert core.refusal(do.EnterStake(seat=1, bet="bad_beat", cents=900)).code == "stake-final"
    core.command(approval(core), MANAGER)
    assert [(each.cents, each.reportable) for each in core.recorded("prize-paid")] == [
        (1_000_000, True)
    ]
    assert core.state.requests == ()


def test_a_small_progressive_prize_needs_no_supervisor():
    core = Core(pool="main")
    core.play_to_results(1, also=["seat1.progressive"], stacked=f"7h 7d 7s Ks Kh {DEALERS}")

    assert (core.step.code, payment(core, 1, "progressive").hand_over) == ("pay", 5000)
    core.collect(1)
    assert core.answer_pool()[-1].prizes == 5000


def test_a_claim_that_the_pool_refuses_says_so_and_can_be_rejected():
    core = royal()
    verify(core)
    for request in core.state.requests:
        core.give(inputs.PoolAnswer(Answer(id=request.id, ok=False, message="No.")))
    assert "refused" in core.step.text

    core.command(do.RejectPrize(prize=core.state.prizes[0].id, reason="Refused."), SUPERVISOR)
    assert core.step.code == "pay"


def test_a_prize_rejected_during_a_hold_is_never_shown_as_ready_to_pay():
    core = Core()
    core.play_to_results(1, also=["seat1.bad_beat"], stacked="Ah Kh Qh Jh 3c 2c 2d 2h 2s 9d 7c")
    core.command(do.EnterStake(seat=1, bet="bad_beat", cents=100))
    core.command(do.CallFloor(about="dispute"))
    core.command(do.RejectPrize(prize=core.state.prizes[0].id, reason="Late."), SUPERVISOR)
    assert payment(core, 1, "bad_beat").waiting

    core.rule("resume")
    assert payment(core, 1, "bad_beat").net == -100


def test_scans_that_end_during_a_hold_release_no_envy():
    core = royal(holder_bets=False)
    core.command(do.VerifyPrize(prize=core.state.prizes[0].id), SUPERVISOR)
    core.command(do.CallFloor(about="misdeal"))
    for card in parse_cards(ROYAL):
        core.give(inputs.Scan(card))

    assert (payment(core, 2, "envy").waiting, core.offered) == (True, ("void",))


def test_a_stray_report_after_a_prize_is_paid_does_not_wipe_the_results():
    core = royal()
    core.answer_pool(METER)
    verify(core)
    core.command(approval(core), MANAGER)
    core.take(5)
    core.rule("resume")
    core.command(do.EnterStake(seat=2, bet="ante", cents=1000))
    core.collect(2, 1)

    assert core.answer_pool()[-1].envy == 100_000


def test_a_refused_chip_stays_on_the_terminal_until_it_is_seen_to_go():
    core = Core(pool="main")
    core.give(inputs.PoolHealth("Unreachable."))
    core.lock(3, also=["seat3.progressive"])
    core.sense({"seat3.progressive": None})
    assert progressive(core.rules, core.state).refused == (3,)

    core.clear("seat3.progressive")
    assert progressive(core.rules, core.state).refused == ()
