"""Two rounds that differ only in the cards that stayed face down give the same veiled bytes."""

import contextlib
import random
from dataclasses import replace
from datetime import date, time
from zoneinfo import ZoneInfo

import pytest

from tests.audit.day import CARD, simulate
from tests.audit.recall.test_endings import ENDINGS, Table
from tests.round.checks.test_doubt import two_in_hand
from tests.round.test_every_input import every_input, rule_until_free
from tests.support.command_line import upcard
from tests.support.core import DEALER, SUPERVISOR, rules_for
from upcard.audit.output.page import as_html
from upcard.audit.output.terminal import as_text
from upcard.audit.recall import veil
from upcard.audit.recall.dispute import read_dispute, write_dispute
from upcard.audit.recall.extract import extract
from upcard.audit.recall.story import story
from upcard.audit.recall.veil import veiled
from upcard.audit.report.assemble import report
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.shelf import open_shelf
from upcard.contract import commands as do
from upcard.contract.base import Refused
from upcard.game.cards import DECK
from upcard.round import inputs
from upcard.round.events.base import KINDS
from upcard.round.rules import Procedure
from upcard.staff import hashing
from upcard_sim.plans import RoundPlan, seat
from upcard_sim.rig.shipped import FASTEST_PACE

CALENDAR = Calendar(time(0), ZoneInfo("UTC"))
PLAYED, DEALERS = "Qd Qc 7h 5s 3d", "Tc 8h 6d 4s 3c 2h"
# The second would take the jackpot, and neither has a pair of queens to win a standing side bet.
HIDDEN = "Jc 8d 6s 4h 2c", "As Ks Qs Js Ts"
LOSERS = "Jc 8d 6s 4h 2c", "9d 9h Ks Jh Ad"


def deck(hidden, first=PLAYED, last=DEALERS):
    top = f"{first} {hidden} {last}".split()
    rest = [card for card in DECK if card not in top]
    return (*top, *random.Random(hidden).sample(rest, len(rest)))


def dealt(hidden, *, order=None, also=("seat2.progressive",), **how):
    table = Table(pool="floor", **how)
    table.lock(1, 2, also=also, order=order or deck(hidden))
    table.clear("seat2.progressive")
    table.deal()
    return table


def finished(table, *, folding=(2,)):
    table.play(*{1, 2}.difference(folding))
    for number in folding:
        table.fold(number)
    table.wait(3000)
    table.reveal()
    return table


def folded(hidden, **how):
    return finished(dealt(hidden, **how))


def read_by_antennas(hidden):
    table = dealt(hidden, rig="rfid")
    table.give(inputs.CardTags("seat2.cards", tuple(hidden.split()), table.now_ms))
    assert table.recorded("tags-sensed")
    return finished(table)


def killed(hidden):
    table = dealt(hidden)
    table.play(1, 2)
    table.cover("seat2.aces_up")
    table.reveal()
    table.rule("kill-hand")
    table.reveal()
    return table


def void_before_the_reveal(hidden):
    table = dealt(hidden, order=random.Random(hidden).sample(DECK, 52))
    table.call_and_rule("void")
    return table


def void_after_the_results(hidden):
    table = folded(hidden)
    table.call_and_rule("void")
    return table


def exposed(hidden):
    table = dealt(hidden)
    table.give(inputs.Scan(hidden.split()[0]))
    table.rule("void")
    return table


def a_card_missing(hidden):
    table = Table()
    table.shuffle(count=51, missing=(hidden.split()[0],))
    table.rule("retire-deck")
    table.shuffle("blue")
    table.lock(1, 2, order=deck(hidden))
    table.deal()
    return finished(table)


def shown_in_part(hidden):
    """A retrofit's dealer begins to key a hand, and the round is then void."""
    table = Table(rig="retrofit", pool="floor")
    table.play_to_results(1, 2, also=["seat2.progressive"])
    table.command(do.ScanHand(place="seat2"), DEALER)
    table.command(do.KeyCards(cards=hidden.split()[:1]), DEALER)
    table.call_and_rule("void")
    return table


def keyed_for_a_standing_bet(hidden):
    """A retrofit's folded hand is keyed for its Queens Up, which loses."""
    every_hand = Procedure(showdown="all")
    table = Table(rig="retrofit", game="crazy-4-poker", procedure=every_hand)
    table.lock(1, 2, also=["seat2.queens_up"])
    table.play(1)
    table.clear("seat2.ante", "seat2.super_bonus")
    table.wait(3000)
    table.reveal()
    for hand in (DEALERS[:14], PLAYED, hidden):
        table.command(do.KeyCards(cards=hand.split()), DEALER)
    assert table.recorded("settled")
    return table


def perhaps_the_dealers(hidden):
    """The one player folds, and the sensors cannot say which packet was whose."""
    table = Table(game="crazy-4-poker")
    table.lock(1, order=random.Random(hidden).sample(DECK, 52))
    two_in_hand(table, "seat1", "dealer")
    table.fold(1)
    table.wait(3000)
    table.reveal()
    assert table.view.dealer.title == "Not shown"
    return table


def beside_a_jackpot(hidden):
    royal = "Ah Kh Qh Jh Th"
    table = finished(dealt(hidden, order=deck(hidden, royal), also=["seat1.progressive"]))
    (prize,) = table.state.prizes
    table.command(do.VerifyPrize(prize=prize.id, cards=royal.split()), SUPERVISOR)
    table.answer_pool(1_000_000)
    table.command(do.RejectPrize(prize=prize.id, reason="Seen on video"), SUPERVISOR)
    return table


PAIRS = {
    "folded": (folded, HIDDEN),
    "from_a_shoe": (lambda hidden: folded(hidden, rig="shoe"), HIDDEN),
    "face_up": (lambda hidden: folded(hidden, deal={"players_face_up": True}), HIDDEN),
    "keyed_for_a_standing_bet": (keyed_for_a_standing_bet, LOSERS),
    **{
        each.__name__: (each, HIDDEN)
        for each in (
            *(killed, void_before_the_reveal, void_after_the_results, exposed, a_card_missing),
            *(shown_in_part, read_by_antennas, perhaps_the_dealers, beside_a_jackpot),
        )
    },
}


def closed(table, folder):
    table.collect(2, 1)
    table.wait(10_000)
    if table.state.round:
        table.command(do.NextRound(), DEALER)
    assert table.state.number == 2
    return table.written(folder)


def first_round(folder):
    with open_shelf([folder]) as shelf:
        return extract(shelf.histories[0], 1)


def told(folder, veiling=veiled):
    """All that an auditor can get. Each journal has a random id, so that is set aside."""
    found = replace(veiling(first_round(folder)), journal="journal")
    with open_shelf([folder]) as shelf:
        days = date(2020, 1, 1), date(2030, 1, 1)
        quietly = lambda *_: contextlib.nullcontext(lambda _: None)  # noqa: E731
        day = report(
            shelf.histories, [], shelf.first_heads, CALENDAR, days, quietly, veiled=found.veiled
        )
    page = as_text(story(found, CALENDAR), for_screen=False)
    return page, write_dispute(found, CALENDAR), as_html(day)


@pytest.mark.parametrize("ending", PAIRS)
def test_hidden_cards_change_no_byte(tmp_path, ending):
    play, hands = PAIRS[ending]
    one, other = (closed(play(hand), tmp_path / str(n)) for n, hand in enumerate(hands))

    assert told(one) == told(other)
    if ending != "a_card_missing":
        assert told(one, lambda found: found)[1] != told(other, lambda found: found)[1]


def test_a_whole_report_of_one_round_would_give_its_folded_hand_away(tmp_path):
    one, other = (closed(folded(hand), tmp_path / str(n)) for n, hand in enumerate(HIDDEN))

    assert told(one, lambda found: found)[2] != told(other, lambda found: found)[2]


def test_hidden_cards_change_no_byte_at_a_simulated_table(tmp_path, monkeypatch):
    # The journal has the staff file's digest, so both floors need the same salts.
    monkeypatch.setattr(hashing, "new_recipe", lambda cost: f"{cost}${'0' * 32}")

    def played(hidden):
        async def script(floor):
            table = await floor.add_table(rig="rfid", seats=2, pace=FASTEST_PACE["rfid"])
            seats = {1: seat(ante=10, play=1), 2: seat(ante=10, aces_up=5, play=0)}
            await table.play(RoundPlan(seats, deck=deck(hidden)))
            return floor.folder

        return simulate(tmp_path / hidden, script)

    one, other = map(played, HIDDEN)

    assert told(one) == told(other)


def test_the_shown_hands_are_told_and_the_rest_are_said_to_be_left_out(tmp_path):
    page, (file, _), _ = told(closed(folded(HIDDEN[1]), tmp_path))
    said = " ".join(page.split())

    assert set(CARD.findall(page + file)) == {*PLAYED.split(), *DEALERS.split()}
    assert f"Seat 1 {PLAYED}" in said
    assert "Seat 2 Left out Folded" in said
    assert "are left out with the stub and the order of the deck" in file


def test_a_folded_hand_that_won_was_shown_and_one_that_pushed_was_not(tmp_path):
    rules = rules_for("crazy-4-poker", pool="floor")
    standing = rules.game.super_bonus.model_copy(update={"on_fold": "stand"})
    rules = rules.model_copy(
        update={"game": rules.game.model_copy(update={"super_bonus": standing})}
    )
    pages = []
    for number, hand in enumerate((HIDDEN[1], LOSERS[1])):
        table = dealt(hand, rules=rules, also=())
        table.play(1)
        table.clear("seat2.ante")
        table.wait(3000)
        table.reveal()
        pages.append(" ".join(told(closed(table, tmp_path / str(number)))[0].split()))

    assert HIDDEN[1] in pages[0]
    assert "Seat 2 Left out Folded" in pages[1]
    assert "Seat 2 Super Bonus unknown pushes" in pages[1]


def test_every_kind_of_record_has_been_judged():
    assert set(KINDS) - veil.KEPT == {"checkpoint"}


def test_a_kind_that_nobody_has_judged_is_dropped(tmp_path, monkeypatch):
    found = first_round(closed(folded(HIDDEN[0]), tmp_path))
    monkeypatch.setattr(veil, "KEPT", veil.KEPT - {"order-kept"})

    kinds = [{line.event.kind for line in each.lines} for each in (found, veiled(found))]
    assert kinds[0] - kinds[1] == {"order-kept"}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_veiled_round_has_the_same_money_and_verifies(tmp_path, ending):
    whole = first_round(ENDINGS[ending]().written(tmp_path))
    (path := tmp_path / "1.dispute.html").write_text(write_dispute(veiled(whole), CALENDAR)[0])

    money = [
        [each for each in story(found, CALENDAR).exhibits if "Hand" not in each.heads][:-1]
        for found in (whole, read_dispute(path).extract)
    ]
    assert money[0] == money[1]
    said = " ".join(upcard("verify", tmp_path, "--partial").stdout.split())
    assert "settles its shown hands again, and is as in its journal" in said
    assert "cannot show that the shown hands came from the deal" in said


def test_a_veiled_file_sealed_afresh_with_a_better_dealers_hand_is_a_fault(tmp_path, monkeypatch):
    found = veiled(first_round(closed(folded(HIDDEN[0]), tmp_path)))

    def forged(line):
        body = line.event.dump().replace('"2h"', '"5h"')
        return line._replace(event=line.event.model_validate_json(body))

    with monkeypatch.context() as forger:
        forger.setattr("upcard.audit.recall.extract.settled_as_shown", lambda _, event: event)
        text, _ = write_dispute(replace(found, lines=tuple(map(forged, found.lines))), CALENDAR)
    (path := tmp_path / "1.dispute.html").write_text(text)

    result = upcard("verify", path)
    assert result.exit_code != 0
    assert "shown hands, bets and rules settle to" in " ".join(result.output.split())


def sweep(seed, folder):
    dice = random.Random(seed)
    rig = dice.choice(["basic", "standard", "shoe", "rfid", "retrofit", "retrofit+scanner"])
    table = Table(pool="floor", rig=rig, game=dice.choice(["four-card-poker", "crazy-4-poker"]))
    table.random, on_screen = dice, set()
    steps = [
        lambda: table.lock(1, 2, also=["seat1.progressive"]),
        table.deal,
        lambda: finished(table, folding=dice.choice([(), (2,), (1, 2)])),
    ]
    for step in steps[: dice.randint(1, 5)]:
        step()
    for _ in range(dice.choice([5, 40])):
        on_screen.update(CARD.findall(table.view.model_dump_json()))
        with contextlib.suppress(Refused):
            table.give(dice.choice(every_input(table, dice.choice)))
        on_screen.update(CARD.findall(table.view.model_dump_json()))
        table.wait(dice.choice([0, 300, 3000]))
    on_screen.update(CARD.findall(table.view.model_dump_json()))
    with contextlib.suppress(Refused):
        table.command(do.CallFloor(about="dispute"))
    rule_until_free(table)
    on_screen.update(CARD.findall(table.view.model_dump_json()))
    if table.state.round:
        table.call_and_rule("void")
    table.collect(2, 1)
    return first_round(table.written(folder)), on_screen


@pytest.mark.parametrize("seed", range(12))
def test_whatever_happens_a_veiled_file_holds_no_card_that_was_not_on_a_screen(tmp_path, seed):
    found, on_screen = sweep(seed, tmp_path)

    assert set(CARD.findall(write_dispute(veiled(found), CALENDAR)[0])) <= on_screen
