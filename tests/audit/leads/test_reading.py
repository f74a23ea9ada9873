"""What is taken from a real journal, and what is left out because it could mislead."""

from tests.audit.day import simulate
from tests.audit.hands.conftest import listed
from upcard.audit.leads.reading import rounds
from upcard.audit.sources.days import Period
from upcard.audit.sources.shelf import open_shelf
from upcard.contract.commands import DealByHand, RateSeat, SetSpot
from upcard_sim.plans import RoundPlan, seat


def read(folder):
    with open_shelf([folder]) as shelf:
        return list(rounds(shelf.tables()[0], Period(), lambda records: None))


def play(folder, *plans, rig="standard"):
    """The simulator's truth of each round, and what the search is given."""

    async def script(floor):
        table = await floor.add_table(rig=rig, seats=3, pace=0.25)
        return [await table.play(plan) for plan in plans]

    return zip(simulate(folder, script), read(folder), strict=True)


def plan(**options):
    plays = {1: 0, 2: 1, 3: 3}
    return RoundPlan({n: seat(ante=10, play=play) for n, play in plays.items()}, **options)


def decisions(dealt):
    return [each.decision for each in dealt.sitters]


def test_every_card_is_read_where_it_lay(cheated):
    folder, deals = cheated
    for deal, dealt in zip(deals, read(folder), strict=True):
        assert (dealt.order, dealt.dealer_cards) == (deal.deck, deal.dealer)
        assert {each.seat: each.cards for each in dealt.sitters} == deal.hands
        assert dealt.as_drawn == deal.dealer


def test_a_doubt_that_a_card_settled_costs_no_hand(tmp_path):
    async def script(floor):
        table = await floor.add_table(seats=3, pace=0.25)
        for spot in ("seat1.cards", "seat2.cards"):
            await table.supervisor.command(SetSpot(spot=spot, closed=True))
        return await table.play(plan())

    truth, [dealt] = simulate(tmp_path, script), read(tmp_path)
    folded, played, _ = listed("hands", tmp_path)

    assert truth.cards_asked
    assert decisions(dealt) == ["fold", "play", "play"]
    assert [{*each.cards} for each in dealt.sitters] == [{*truth.hand(n)} for n in (1, 2, 3)]
    assert (folded["cards"], {*played["cards"]}) == (None, {*truth.hand(2)})


def test_a_raise_counts_where_the_chips_are_read(tmp_path):
    ((_, dealt),) = play(tmp_path, plan(), rig="rfid")

    assert decisions(dealt) == ["fold", "least", "raise"]


def test_what_is_ruled_before_the_reveal_counts_and_what_is_ruled_after_does_not(tmp_path):
    (_, late), (_, sixth), (misdealt, void), (_, killed) = play(
        tmp_path,
        plan(disputed_at=2, ruling="void"),
        plan(mistake="top-card-as-sixth", ruling="play-as-dealt"),
        plan(mistake="short-packet", mistake_seat=3),
        plan(mistake="pulled-bet", mistake_seat=2, ruling="kill-hand"),
    )

    assert (decisions(late), late.calls[-1].ruling) == (["fold", "play", "play"], "void")
    assert (decisions(sixth), sixth.calls[0].seat) == ([None] * 3, None)
    assert sixth.as_drawn != sixth.dealer_cards
    assert (decisions(void), void.dealer_cards) == ([None] * 3, ())
    assert list(void.sitters[0].cards) == misdealt.hands["seat1"]
    assert (decisions(killed), killed.calls[0].seat) == (["fold", None, "play"], 2)
    assert killed.calls[0].code == "pulled-bet"


def test_a_hand_can_be_killed_only_if_it_is_there_and_the_house_allows(tmp_path):
    async def script(floor):
        policy = {"deviations": {"capped-bet": {"rulings": ["bets-stand"]}}}
        table = await floor.add_table(seats=4, pace=0.25, rig="rfid", settings=policy)
        for mistake, at in (("pulled-bet", 2), ("capped-bet", 2), ("late-bet", 4)):
            await table.play(plan(mistake=mistake, mistake_seat=at, ruling="bets-stand"))

    simulate(tmp_path, script)

    assert [(call.code, call.could_kill) for dealt in read(tmp_path) for call in dealt.calls] == [
        ("pulled-bet", True),
        ("capped-bet", False),
        ("late-bet", False),
    ]


def test_hands_that_are_known_only_because_they_won_are_not_used(tmp_path):
    async def script(floor):
        await floor.add_pool()
        table = await floor.add_table(rig="retrofit", seats=3, pace=0.25)
        await table.play(RoundPlan({1: seat(ante=10, progressive=1, play=1, hand="flush")}))

    simulate(tmp_path, script)
    (dealt,) = read(tmp_path)

    assert [(each.cards, each.decision) for each in dealt.sitters] == [((), None)]
    assert (dealt.dealer_cards, dealt.order) == ((), ())


def test_a_late_card_number_new_decks_and_a_deal_by_hand(tmp_path):
    async def script(floor):
        table = await floor.add_table(seats=3, pace=0.25)
        await table.play(plan())
        await table.supervisor.command(RateSeat(seat=2, card="7001"))
        await table.supervisor.change_decks()
        await table.play(plan())
        await table.supervisor.command(DealByHand(on=True))
        await table.play(plan())

    simulate(tmp_path, script)
    first, second, by_hand = read(tmp_path)

    assert [each.player for each in first.sitters] == [None, "7001", None]
    assert (first.deck[1], second.deck[1], by_hand.deck) == (0, 1, None)
    assert (decisions(by_hand), by_hand.order) == ([None] * 3, ())


def test_a_shoe_gives_the_cards_that_were_drawn_and_names_no_deck(tmp_path):
    ((truth, dealt),) = play(tmp_path, plan(), rig="shoe")

    assert list(dealt.order[:5]) == truth.hands["seat1"]
    assert (decisions(dealt), dealt.deck) == (["fold", "play", "play"], None)
