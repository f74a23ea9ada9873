"""At the template's terms, five bets of 1.00 bring the meter 1.00 and the reserve 0.15."""

import pytest

from tests.pool.floor import SEED, royal, straight_flush
from upcard.contract.pool import FixedPrizes
from upcard.pool.book.entries import Adjust


async def test_a_contribution_is_split_between_the_meter_and_the_reserve(floor):
    table = await floor.table()
    await table.contribute(bets=5)

    assert floor.meter.cents == SEED + 100
    assert floor.cents("meter", "reserve", "house") == (SEED + 100, 15, -SEED)


async def test_fractions_of_a_cent_are_kept_until_they_make_one(floor):
    await floor.start(rate='"33.3333%"')
    table = await floor.table()
    shown = []
    for _ in range(4):
        await table.contribute(bets=1)
        shown.append(floor.meter.cents - SEED)

    assert shown == [33, 66, 99, 133]


async def test_a_void_reverses_its_contribution_once(floor):
    table = await floor.table()
    contribution = await table.contribute()

    assert (await table.reverse(contribution)).ok
    assert (await table.reverse(contribution)).code == "already-reversed"
    assert floor.cents("meter", "reserve", "players") == (SEED, 0, 0)


async def test_a_table_cannot_reverse_or_collect_what_is_anothers(floor):
    one, other = await floor.table("t1"), await floor.table("t2")
    contribution, claim = await one.contribute(), await one.claim(royal(1))

    assert (await other.reverse(contribution)).code == "unknown-contribution"
    assert (await other.award(claim, 1)).code == "nothing-held"
    assert floor.cents("held") == (SEED + 100,)


async def test_a_royal_is_set_aside_and_the_meter_reseeded_from_the_reserve_first(floor):
    table = await floor.table()
    await table.contribute()
    claim = await table.claim(royal(3))

    assert claim.amounts == (SEED + 100,)
    assert floor.cents("meter", "held", "reserve", "house") == (SEED, SEED + 100, 0, 15 - 2 * SEED)
    (pending,) = floor.meter.pending
    assert (pending.table, pending.table_name, pending.cents) == ("t1", "T1", SEED + 100)

    floor.clock_error_ms = 600_000
    paid = pending.model_copy(update={"awarded_ms": floor.wall_ms()})
    await table.award(claim, 3)

    assert pending.awarded_ms is None
    assert (floor.meter.pending, floor.meter.hits) == ((), (paid,))
    await floor.restart()
    assert floor.meter.hits == (paid,)
    await table.join()
    assert floor.cents("held", "paid") == (0, SEED + 100)
    assert (await table.award(claim, 3)).code == "nothing-held"


async def test_a_full_reserve_pays_for_the_whole_seed(floor):
    table = await floor.table()
    await floor.change(Adjust(account="reserve", cents=SEED + 7))
    await table.claim(royal(1))

    assert floor.cents("meter", "reserve", "house") == (SEED, 7, -2 * SEED - 7)


async def test_a_share_rounds_down_and_does_not_reseed(floor):
    table = await floor.table()
    await floor.change(Adjust(account="meter", cents=19))

    assert (await table.claim(straight_flush(1))).amounts == (100_001,)
    assert floor.meter.cents == 900_018


@pytest.mark.parametrize(
    ("hits", "shared", "amounts", "meter"),
    [
        ((royal(5), royal(2)), False, (3_000_001, SEED), SEED),
        ((royal(5), straight_flush(2)), False, (3_000_001, 100_000), 900_000),
        ((straight_flush(5), royal(2)), False, (300_000, 2_700_001), SEED),
        ((straight_flush(5), straight_flush(2)), False, (300_000, 270_000), 2_430_001),
        ((royal(5), royal(2)), True, (1_500_000, 1_500_000), SEED + 1),
        ((royal(5), straight_flush(2)), True, (2_700_001, 300_000), SEED),
        ((straight_flush(5), straight_flush(2)), True, (150_000, 150_000), 2_700_001),
    ],
)
async def test_two_meter_prizes_in_one_round(floor, hits, shared, amounts, meter):
    table = await floor.table()
    await floor.change(Adjust(account="meter", cents=2_000_001))
    claim = await table.claim(*hits, shared=shared)

    assert (claim.amounts, floor.meter.cents) == (amounts, meter)

    for hit in hits:
        await table.reject(claim, hit.seat)

    assert floor.cents("meter", "held", "house") == (3_000_001, 0, -3_000_001)
    assert floor.alarms() == []


async def test_a_rejected_claim_restores_the_meter_with_the_contributions_since(floor):
    one, other = await floor.table("t1"), await floor.table("t2")
    await one.contribute()
    claim = await one.claim(royal(1))
    await other.contribute()
    await one.reject(claim, 1)

    assert floor.cents("meter", "reserve", "held", "house") == (SEED + 200, 30, 0, -SEED)
    assert (floor.meter.pending, floor.meter.hits) == ((), ())


async def test_a_void_after_a_claim_leaves_no_trace_in_the_accounts(floor):
    table = await floor.table()
    before = floor.state().balances
    contribution, claim = await table.contribute(), await table.claim(royal(1))
    await table.reject(claim, 1)
    await table.reverse(contribution)

    assert floor.state().balances == before


async def test_a_void_after_another_table_won_the_meter_does_not_dent_the_new_seed(floor):
    voided, winner = await floor.table("t1"), await floor.table("t2")
    contribution = await voided.contribute()
    claim = await winner.claim(royal(1))
    await winner.award(claim, 1)
    await voided.reverse(contribution)

    assert floor.cents("meter", "paid", "players", "reserve") == (SEED, SEED + 100, 0, -15)


async def test_that_top_up_goes_back_if_the_win_is_rejected_even_after_a_restart(floor):
    voided, winner = await floor.table("t1"), await floor.table("t2")
    before = floor.state().balances
    contribution = await voided.contribute()
    claim = await winner.claim(royal(1))
    await voided.reverse(contribution)
    assert floor.meter.cents == SEED
    await floor.restart()
    await winner.reject(claim, 1)

    assert floor.state().balances == before


@pytest.mark.parametrize("paid_first", [True, False])
async def test_rejecting_a_claim_that_undercut_a_later_winner_raises_an_alarm(floor, paid_first):
    false, true = await floor.table("t1"), await floor.table("t2")
    await floor.change(Adjust(account="meter", cents=4 * SEED))
    first, second = await false.claim(royal(1)), await true.claim(royal(1))
    rulings = [false.reject(first, 1), true.award(second, 1)]
    for ruling in reversed(rulings) if paid_first else rulings:
        await ruling

    assert floor.cents("meter", "paid", "house") == (5 * SEED, SEED, -6 * SEED)
    assert floor.alarms() == ["prize-undercut"]
    assert floor.meter.alarms == 1


async def test_a_shared_prize_keeps_its_reseed_if_one_winner_stands(floor):
    table = await floor.table()
    claim = await table.claim(royal(2), royal(1), shared=True)
    await table.award(claim, 2)
    await table.reject(claim, 1)

    assert floor.cents("meter", "paid", "house") == (SEED + SEED // 2, SEED // 2, -2 * SEED)
    assert floor.alarms() == ["prize-undercut"]


async def test_what_comes_in_above_the_cap_waits_for_the_next_meter(floor):
    await floor.start(cap="10_000.50")
    table = await floor.table()
    await table.contribute()
    assert floor.cents("meter", "overflow") == (SEED + 50, 50)

    claim = await table.claim(royal(1))
    assert claim.amounts == (SEED + 50,)
    assert floor.cents("meter", "overflow") == (SEED + 50, 0)

    await table.reject(claim, 1)
    assert floor.cents("meter", "overflow") == (SEED + 50, 50)


async def test_a_void_at_the_cap_comes_out_of_the_overflow(floor):
    await floor.start(cap="10_000.50")
    table = await floor.table()
    first, _ = await table.contribute(), await table.contribute()
    await table.reverse(first)

    assert floor.cents("meter", "overflow") == (SEED + 50, 50)


@pytest.mark.parametrize(
    ("purses", "meter", "paid"),
    [
        ({}, SEED + 50_000, 0),
        ({"fixed_prizes": '"meter"'}, SEED + 45_000, 5000),
        ({"fixed_prizes": '"meter"', "envy": '"meter"'}, SEED, 105_000),
    ],
)
async def test_fixed_prizes_come_off_the_meter_only_if_set_and_never_dent_the_seed(
    floor, purses, meter, paid
):
    await floor.start(**purses)
    table = await floor.table()
    await floor.change(Adjust(account="meter", cents=50_000))
    await table.ask(FixedPrizes(round=1, prizes=5000, envy=100_000))

    assert floor.cents("meter", "paid") == (meter, paid)


async def test_what_can_never_be_right_is_refused_for_good_and_moves_nothing(floor):
    table = await floor.table()
    before = floor.state().balances
    await table.contribute(stake=500)
    await table.claim(royal(1), royal(1))
    await table.claim(royal(1), straight_flush(2).model_copy(update={"percent": 50}))

    assert floor.alarms() == ["wrong-stake", "seat-twice", "wrong-prize"]
    assert [answer.code for answer in table.answers[1:]] == floor.alarms()
    assert floor.state().balances == before
