"""What a table's devices can and cannot catch, mistake by mistake.

The simulator's detection matrix measures the same thing, and a test holds the two together.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

from upcard.round.deviations import CATALOGUE
from upcard.round.places import DEALER, HAND_SIZE, spot_of
from upcard.round.rules import Rules

Verdict = Literal["catches", "warns", "notes", "partly", "cannot see", "not possible"]


class Finding(NamedTuple):
    verdict: Verdict
    reason: str


@dataclass(frozen=True, slots=True)
class Mistake:
    code: str  # The deviation that it raises.
    judge: Callable[[Rules], Finding]


_NO_SOURCE = Finding("cannot see", "No shuffler or shoe reads the cards.")


def coverage(rules: Rules) -> dict[str, Verdict]:
    return {name: finding.verdict for name, finding in findings(rules).items()}


def findings(rules: Rules) -> dict[str, Finding]:
    return {name: _under_policy(rules, mistake) for name, mistake in MISTAKES.items()}


def _under_policy(rules: Rules, mistake: Mistake) -> Finding:
    """What is seen stops play only if the house lets it."""
    seen = mistake.judge(rules)
    if seen.verdict != "catches":
        return seen
    if rules.procedure.observe_only:
        return Finding("notes", seen.reason)
    handling = rules.deviations.get(mistake.code)
    level = (handling and handling.level) or CATALOGUE[mistake.code].level
    if level == "hold" or mistake.code == "lock-refused":
        return seen
    return Finding("warns" if level == "warn" else "notes", seen.reason)


def _at_seats(rules: Rules, *names: str) -> set[str]:
    return {spot_of(seat, name) for seat in range(1, rules.rig.seats + 1) for name in names}


def _by_wiring(needed: set[str], wired: Collection[str], what: str) -> Finding:
    if needed <= set(wired):
        return Finding("catches", f"Every seat has {what}.")
    if needed & set(wired):
        return Finding("partly", f"Not every place has {what}.")
    return Finding("cannot see", f"It needs {what}.")


def _card_spots(rules: Rules, *also: str) -> Finding:
    return _by_wiring({*_at_seats(rules, "cards"), *also}, rules.rig.sensed, "a card-spot sensor")


def _order(rules: Rules) -> Finding:
    if rules.rig.deals is None:
        return _NO_SOURCE
    seen = _card_spots(rules, f"{DEALER}.cards")
    if seen.verdict == "catches" and rules.game.deal.method == "card-by-card":
        return Finding("partly", "A sensor sees only the first card to reach each place.")
    return seen


def _among(seats: int) -> Callable[[Rules], Finding]:
    def judge(rules: Rules) -> Finding:
        if rules.rig.seats < seats:
            return Finding("not possible", "The table has too few seats.")
        return _order(rules)

    return judge


def _skipped_seat(rules: Rules) -> Finding:
    seen = _order(rules)
    if seen.verdict == "cannot see" and rules.rig.deals:
        return Finding("partly", "Only as a packet that is left over.")
    return seen


def _short_packet(rules: Rules) -> Finding:
    if rules.game.deal.method == "card-by-card":
        return Finding("not possible", "This game is dealt card by card.")
    if rules.rig.deals == "cards":
        return Finding("partly", "Only as a deal that stops a card short.")
    return Finding("catches", "The shuffler counts each packet.") if rules.rig.deals else _NO_SOURCE


def _sixth_card(rules: Rules) -> Finding:
    if rules.game.dealer_cards == HAND_SIZE:
        return Finding("not possible", "The dealer has no sixth card in this game.")
    if rules.rig.deals is None:
        return _NO_SOURCE
    way = rules.procedure.up_card
    if way == "key":
        return Finding("catches", "The sixth card is keyed in blind.")
    if way == "scan" or (way == "auto" and rules.rig.scanner):
        return Finding("catches", "The sixth card is scanned.")
    if rules.procedure.showdown != "optional":
        return Finding("catches", "The dealer's hand is entered, but only at the showdown.")
    if way == "sample":
        percent = rules.procedure.sample_percent
        verdict: Verdict = "catches" if percent == 100 else "partly"
        return Finding(verdict, f"The sixth card is keyed in for {percent}% of rounds.")
    if f"{DEALER}.cards" in rules.rig.card_antennas:
        return Finding("partly", "The dealer's antenna grades the hand, but may not stop play.")
    return Finding("cannot see", "The sixth card is neither scanned nor keyed in.")


def _taken_from(*ways: str) -> Callable[[Rules], Finding]:
    def judge(rules: Rules) -> Finding:
        if rules.game.dealer_cards > HAND_SIZE and rules.game.deal.sixth_card not in ways:
            return Finding("not possible", "This game takes the sixth card another way.")
        return _sixth_card(rules)

    return judge


def _whole_deck(rules: Rules) -> Finding:
    if rules.rig.deals == "packets":
        return Finding("catches", "The shuffler reads the whole deck.")
    every = rules.procedure.stub_count_every
    if every == 1:
        return Finding("catches", "The stub is counted every round.")
    if every:
        return Finding("partly", f"The stub is counted once in {every} rounds.")
    return Finding("cannot see", "Nothing counts the deck.")


def _duplicate_card(rules: Rules) -> Finding:
    seen = _whole_deck(rules)
    if seen.verdict == "cannot see" and rules.rig.deals:
        return Finding("partly", "Only when both copies are dealt.")
    return seen


def _unshuffled(rules: Rules) -> Finding:
    return Finding("catches", "The order of the cards is read.") if rules.rig.deals else _NO_SOURCE


def _repeated_run(rules: Rules) -> Finding:
    if rules.rig.deals == "cards":
        return Finding("partly", "A shoe reads only the cards that are dealt.")
    return _unshuffled(rules)


def _bets(rules: Rules) -> Finding:
    return Finding("catches", "Every bet that is offered is sensed.")


def _super_bonus(rules: Rules) -> Finding:
    if "super_bonus" not in rules.game.equal_to_ante:
        return Finding("not possible", "This game has no Super Bonus.")
    return Finding("catches", "The lock is refused.")


def _capped_bet(rules: Rules) -> Finding:
    return _by_wiring(_at_seats(rules, "ante"), rules.rig.chip_antennas, "a chip antenna")


def _over_raise(rules: Rules) -> Finding:
    needed = _at_seats(rules, "ante", "play")
    return _by_wiring(needed, rules.rig.chip_antennas, "Ante and Play antennas")


def _card_swap(rules: Rules) -> Finding:
    if rules.rig.deals is None:
        return _NO_SOURCE
    seen = _by_wiring(_at_seats(rules, "cards"), rules.rig.card_antennas, "a card antenna")
    if seen.verdict != "catches" and rules.procedure.showdown == "all":
        return Finding("catches", "Every played hand is entered at the showdown.")
    return seen


def _overpay(rules: Rules) -> Finding:
    needed = _at_seats(rules, "ante", "play", "payout")
    if _at_seats(rules, "payout").isdisjoint(rules.rig.chip_antennas):
        return Finding("cannot see", "It needs a payout antenna.")
    return _by_wiring(needed, rules.rig.chip_antennas, "bet and payout antennas")


_second_packet = _taken_from("bottom-of-second", "top-of-second")

MISTAKES = {
    "skipped-seat": Mistake("skipped-seat", _skipped_seat),
    "packet-to-empty-seat": Mistake("packet-to-empty-seat", _among(2)),
    "counterclockwise-deal": Mistake("counterclockwise-deal", _among(2)),
    "swapped-packets": Mistake("swapped-packets", _among(2)),
    "dealer-first": Mistake("dealer-first", _order),
    "short-packet": Mistake("short-packet", _short_packet),
    "top-card-as-sixth": Mistake("wrong-sixth-card", _taken_from("bottom-of-second")),
    "middle-card-as-sixth": Mistake("wrong-sixth-card", _second_packet),
    "no-sixth-card": Mistake("no-sixth-card", _sixth_card),
    "units-reversed": Mistake("wrong-sixth-card", _second_packet),
    "missing-card": Mistake("missing-card", _whole_deck),
    "duplicate-card": Mistake("duplicate-card", _duplicate_card),
    "unshuffled-deck": Mistake("unshuffled-deck", _unshuffled),
    "repeated-run": Mistake("repeated-run", _repeated_run),
    "late-bet": Mistake("late-bet", _bets),
    "pulled-bet": Mistake("pulled-bet", _bets),
    "late-play": Mistake("late-play", _bets),
    "missing-super-bonus": Mistake("lock-refused", _super_bonus),
    "wrong-pay-order": Mistake("wrong-pay-order", _card_spots),
    "capped-bet": Mistake("capped-bet", _capped_bet),
    "over-raise": Mistake("over-raise", _over_raise),
    "card-swap": Mistake("card-swap", _card_swap),
    "overpay": Mistake("overpay", _overpay),
}
