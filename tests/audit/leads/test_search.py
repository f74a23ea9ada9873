"""Each kind of lead is found, is laid at the right door, and is not found in honest play."""

import random
from dataclasses import replace

import pytest

from upcard.audit.leads.chart import chart
from upcard.audit.leads.dealt import Call
from upcard.audit.leads.search import Search
from upcard.game.library import load_game
from upcard_sim.campaigns.leads import pit
from upcard_sim.people.strategies import Cheat, Deal, best, reckless, timid

GAME = load_game("four-card-poker")
SEATS = range(1, 8)
KEYS = ["kind", "table", "seat", "dealer", "p", "rounds"]


@pytest.fixture
def rng(request):
    return random.Random(request.node.name)


def round_(rng, number, *, cheats=(), cheat=None, stay=1000, deal=None, card=None, **options):
    """A full table of best play, but for `cheats`. Everyone leaves after each `stay` of rounds."""
    guests = {
        seat: pit.Guest(best, f"{seat}.{number // stay}")
        if seat not in cheats
        else pit.Guest(cheat or Cheat(), f"{seat}.{number // stay}", card)
        for seat in SEATS
    }
    return pit.played(deal or Deal.shuffled(GAME, SEATS, rng), guests, number, rng, **options)


def leads(rounds):
    search = Search()
    for dealt in rounds:
        search.add(dealt)
    return search.findings().leads


def named(found):
    return [(lead.subject.kind, lead.subject.name, lead.seat) for lead in found]


def test_an_honest_floor_gives_none(rng):
    assert leads(pit.honest_day(GAME, 4, 120, rng)) == []


def test_one_cheat_casts_no_doubt_on_the_dealer_the_decks_or_the_neighbours(rng):
    assert named(leads(round_(rng, n, cheats=[5]) for n in range(150))) == [("seat", "", 5)]


def test_a_seat_that_begins_to_cheat_late_is_found_by_its_late_rounds(rng):
    (lead,) = leads(round_(rng, n, cheats=[2] * (n >= 200)) for n in range(280))

    assert lead.seat == 2
    assert sum(number >= 200 for number in lead.rounds["table-1"]) >= 10
    assert lead.seen.endswith("of the 280 rounds weighed.")


def test_a_seat_that_sees_one_card_is_found_and_the_card_is_named(rng):
    rounds = (round_(rng, n, cheats=[1], cheat=Cheat(1), chips_read=True) for n in range(600))
    (lead,) = leads(rounds)

    assert lead.seat == 1
    assert "the dealer's first card" in lead.seen


def test_a_cheat_who_takes_breaks_is_gathered_by_seat(rng):
    (lead,) = leads(round_(rng, n, cheats=[4], stay=6) for n in range(90))

    assert lead.title == "Seat 4 at table-1, in several sessions"


def test_a_dealer_who_flashes_is_followed_from_table_to_table(rng):
    def dealt(number):
        who, table = 1 + number // 5 % 3, f"table-{1 + number // 15 % 2}"
        seen = round_(rng, number, cheats=[1] * (who == 2), stay=10, table=table)
        return replace(seen, dealer=pit.dealer(who))

    (lead,) = leads(map(dealt, range(210)))

    assert lead.title == "Hands dealt by Dealer 2 (102), at seat 1"
    assert [[*each] for each in lead.as_data()] == [KEYS, KEYS]
    assert {(each["table"], each["dealer"]) for each in lead.as_data()} == {
        ("table-1", "102"),
        ("table-2", "102"),
    }


def test_a_marked_deck_is_told_from_its_twin_and_from_the_dealer(rng):
    (lead,) = leads(round_(rng, n, cheats=SEATS[: 7 * (n % 2)], stay=6) for n in range(120))
    (data,) = lead.as_data()

    assert (data["kind"], data["deck"], data["dealer"]) == ("deck", "deck-2", None)
    assert all(number % 2 for number in data["rounds"])


def test_a_player_is_gathered_across_seats_tables_and_days(rng):
    def visit(number):
        seat, table = 1 + number // 6 % 7, f"table-{1 + number // 6 % 3}"
        dealt = round_(rng, number, cheats=[seat], card="7001", stay=6, table=table)
        return replace(dealt, locked_ms=dealt.locked_ms + number // 6 * 86_400_000)

    (lead,) = leads(map(visit, range(72)))

    assert named([lead]) == [("player", "7001", None)]
    assert {each["player"] for each in lead.as_data()} == {"7001"}
    for played in lead.pull:
        assert lead.where(played) == f"{played.table}, seat {1 + played.number // 6 % 7}"


@pytest.mark.parametrize(("player", "wins"), [(reckless, True), (timid, False)])
def test_neither_winning_every_hand_nor_losing_every_hand_is_evidence(rng, player, wins):
    def dealt(number):
        while (deal := Deal.shuffled(GAME, SEATS, rng)).beats(3) == wins:
            pass
        return round_(rng, number, cheats=[3], cheat=player, deal=deal)

    assert 3 not in [lead.seat for lead in leads(map(dealt, range(100)))]


def test_seats_that_share_a_run_of_the_dealers_hands_count_it_once(rng):
    """Seven cheats for eight rounds. Multiplied together, their 56 hands would be a lead."""
    assert leads(round_(rng, n, cheats=SEATS) for n in range(8)) == []


def ruled(rng, ruling, crooked):
    """Two dealers and two supervisors take turns, and rule on every round in which they can."""
    for number in range(500):
        dealer, supervisor = pit.dealer(1 + number % 2), pit.supervisor(1 + number // 2 % 2)
        deal = Deal.shuffled(GAME, SEATS, rng)
        helps = deal.beats(6) == (ruling == "void")
        if helps or crooked not in (dealer, supervisor):
            dealt = round_(rng, number, deal=deal)
            sitters = tuple(replace(each, decision=None) for each in dealt.sitters)
            calls = (Call(ruling, supervisor, None if ruling == "void" else 6),)
            yield replace(dealt, dealer=dealer, calls=calls, sitters=sitters, order=())


def test_a_dealer_whose_voids_come_with_a_seats_losing_hands(rng):
    (lead,) = leads(ruled(rng, "void", pit.dealer(2)))

    assert named([lead]) == [("voids", "102", 6)]
    assert lead.as_data()[0]["dealer"] == "102"


@pytest.mark.parametrize("ruling", ["void", "bets-stand"])
def test_a_supervisor_whose_rulings_favour_a_seat(rng, ruling):
    (lead,) = leads(ruled(rng, ruling, pit.supervisor(1)))
    (data,) = lead.as_data()

    assert (data["kind"], data["seat"], data["dealer"]) == ("rulings", 6, None)
    assert data["supervisor"] == "901"


def late_bets(rng, spares, codes=None):
    """One supervisor rules on one seat in each round, of which no card is on record."""
    blank = replace(round_(rng, 0), dealer_cards=(), order=())
    for number in range(140):
        seat = rng.choice(SEATS)
        ruling = "bets-stand" if rng.random() < spares(seat) else "kill-hand"
        call = Call(ruling, pit.supervisor(1), seat, (codes or {}).get(seat, "late-bet"))
        yield replace(blank, number=number, locked_ms=number, calls=(call,))


def test_a_supervisor_who_spares_one_seat_whatever_its_cards(rng):
    rounds = [*late_bets(rng, lambda seat: 1 if seat == 3 else 0.15)]
    (lead,) = leads(rounds)
    (data,) = lead.as_data()
    here = [each.number for each in rounds if each.calls[0].seat == 3]

    assert lead.title == "Rulings by Supervisor 1 (901) on seat 3 at table-1"
    assert lead.seen.startswith(f"Of {len(here)} late-bet rulings that could have killed this ")
    assert (data["kind"], data["seat"], data["supervisor"]) == ("rulings", 3, "901")
    assert data["rounds"] == here[-12:]


@pytest.mark.parametrize("rate", [0, 0.1, 0.5, 1])
def test_a_supervisor_who_is_as_strict_with_every_seat_gives_none(rng, rate):
    assert leads(late_bets(rng, lambda seat: rate)) == []


def test_harshness_to_one_seat_is_no_favour_to_it(rng):
    assert 3 not in [lead.seat for lead in leads(late_bets(rng, lambda seat: seat != 3))]


def test_a_seat_is_compared_only_with_others_that_did_the_same(rng):
    assert leads(late_bets(rng, lambda seat: seat == 3, {3: "late-play"})) == []


def rulings(rng, *turns):
    """A round for each turn: a table, and then each call as a seat, a code and a ruling."""
    blank = replace(round_(rng, 0), dealer_cards=(), order=())
    for number, (table, *given) in enumerate(turns):
        calls = tuple(Call(ruling, pit.supervisor(1), seat, code) for seat, code, ruling in given)
        yield replace(blank, table=table, number=number, locked_ms=number, calls=calls)


def spared(seat, code="late-bet"):
    return seat, code, "bets-stand"


def killed(seat, code="late-bet"):
    return seat, code, "kill-hand"


def test_a_supervisor_may_be_stricter_at_one_table_than_at_another(rng):
    assert leads(rulings(rng, *[("table-1", killed(1)), ("table-2", spared(1))] * 40)) == []


def test_a_ruling_that_could_not_have_killed_the_hand_is_no_mercy(rng):
    rounds = [*rulings(rng, *[("table-1", killed(1), spared(2))] * 40)]
    forced = (rounds[0].calls[0], replace(rounds[0].calls[1], could_kill=False))

    assert named(leads(rounds)) == [("rulings", "901", 2)]
    assert leads(replace(each, calls=forced) for each in rounds) == []


def test_harshness_over_one_deviation_is_no_evidence_of_mercy_over_another(rng):
    harsh = [("table-1", killed(1), spared(2))] * 20
    even = [
        (
            "table-1",
            (spared if n % 20 < 11 else killed)(1, "late-play"),
            (spared if n % 20 < 9 else killed)(2, "late-play"),
        )
        for n in range(240)
    ]

    assert [lead.seat for lead in leads(rulings(rng, *even, *harsh))] == [2]


def test_mercy_is_counted_and_pulled_only_where_it_was_shown(rng):
    favour = [("table-1", killed(1), spared(2))] * 20
    to_all = [("table-1", spared(1, "late-play"), spared(2, "late-play"))]
    ended = [("table-1", spared(1), spared(2))] * 30
    (lead,) = leads(rulings(rng, *favour[:15], *to_all, *favour[15:], *ended))

    assert lead.seen == (
        "Of 20 late-bet rulings that could have killed this seat's hand, 20 spared it. "
        "At the table's other seats, 0 of 20 did. "
        "That is over the most telling run: 21 of the 51 rounds weighed."
    )
    assert lead.rounds == {"table-1": [*range(8, 15), *range(16, 21)]}
    assert len(chart(lead).pulls) == 12


def test_voids_that_ignore_the_cards_give_none_however_many(rng):
    assert leads(ruled(rng, "void", None)) == []


@pytest.mark.parametrize(
    ("place", "words"), [(40, "the dealer's sixth card"), (50, "card 51 of the deck")]
)
def test_a_shuffler_that_often_puts_an_ace_in_one_place(rng, place, words):
    def dealt(number):
        deck = [*Deal.shuffled(GAME, SEATS, rng).deck]
        if rng.random() < 0.3:
            ace = deck.index(f"A{rng.choice('cdhs')}")
            deck[place], deck[ace] = deck[ace], deck[place]
        return round_(rng, number, deal=Deal.of(GAME, SEATS, deck))

    rounds = [*map(dealt, range(200))]
    (lead,) = leads(rounds)

    assert lead.subject.kind == "shuffler"
    assert f"{words} was an ace" in lead.seen
    assert {rounds[number].order[place][0] for number in lead.rounds["table-1"]} == {"A"}


def test_the_same_evidence_counts_for_less_among_more_seats(rng):
    cheated = [round_(rng, n, cheats=[5]) for n in range(60)]
    others = [round_(rng, n, stay=1, table="table-2") for n in range(10)]
    (alone,), (among,) = leads(cheated), leads([*others, *cheated])

    assert among.p / alone.p == pytest.approx(77 / 7, rel=0.02)
    assert leads([*cheated, *others][::-1]) == [among]
