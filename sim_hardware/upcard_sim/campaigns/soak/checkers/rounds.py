"""Each round settles as the felt says or is held, and no grade claims more than is true."""

from collections.abc import Container

from upcard.table.settings.coverage import coverage
from upcard_sim.campaigns.soak.notebook import Notebook
from upcard_sim.campaigns.soak.report import RoundEnding
from upcard_sim.rig.card_sources import DECK_FAULTS
from upcard_sim.table import Table
from upcard_sim.truth.catches import can_mislead, caught, mistake_of
from upcard_sim.truth.rounds import Round, paid_on_wrong_cards
from upcard_sim.world.felt import NEW_DECK, card_spot, seat_place
from upcard_sim.world.mistakes import MISTAKES, OF_A_STAKE

# The check that each mistake makes untrue: by its name, or else by its family.
_CHECKS = {"card-swap": "hands", "overpay": "payouts", "capped-bet": "bets", "over-raise": "bets"}
_ABOUT_BETS = ("late-bet", "pulled-bet", "late-play", "capped-bet")
# These may be put right before the lock, or come to nothing, so the felt is asked instead.
_NOT_BY_NAME = ("wrong-pay-order", "missing-super-bonus", *DECK_FAULTS)


class RoundChecker:
    """What a rig can see is what `upcard check` promises of it."""

    def __init__(self, table: Table, notebook: Notebook) -> None:
        self._table, self._notebook = table, notebook
        self._promised = coverage(table.settings.rules)
        self._cleared: dict[str, None] = {}
        table.felt.watch(self._moved)

    def judge(self, round_: Round, *, blinded: bool, unaware: bool = False) -> RoundEnding:
        """`blinded` says that the controller or a device was down, or a line was noisy.

        A table is `unaware` if its journal stepped back with no trace, losing its decks' orders.
        """
        mistake = mistake_of(round_)
        where = f"{self._table.id}, round {round_.number}" + (f" ({mistake})" if mistake else "")
        knowable = None if unaware and mistake == "repeated-run" else mistake
        for check in self._untrue_checks(round_, knowable):
            # The other checks may be verified, and only then be spoiled by the mistake.
            withdrawn = check == "order" and check in round_.once_verified
            if withdrawn or round_.checks.get(check) == "verified":
                self._notebook.complain("grades", where, f"{check} is graded verified, untruly")
        self._cleared.clear()

        if round_.void and not any(each.level == "hold" for each in round_.deviations):
            self._notebook.complain("settlement", where, "it was voided with no hold")
        misleading = mistake if can_mislead(mistake, self._table.settings.rules) else None
        if misleading and self._promised[misleading] not in ("catches", "warns", "notes"):
            return "unseen"
        if differences := self._differences(round_, mistake):
            ruled = ruled_on_innocent_chips(round_, mistake)
            if ruled and not self._differences(round_, mistake, but=ruled):
                return "ruled"
            if misleading and blinded and _admits_doubt(round_, misleading):
                return "blinded"
            self._notebook.complain("settlement", where, "; ".join(differences))
        return "void" if round_.void else "settled"

    def forget(self) -> None:
        """The round in play is not to be judged."""
        self._cleared.clear()

    def _differences(
        self, round_: Round, mistake: str | None, but: Container[int | None] = ()
    ) -> list[str]:
        rules, shown = self._table.settings.rules, round_.shown
        # Nobody in a soak deals by hand.
        if rules.rig.deals and shown and not shown.void and shown.dealer is None:
            return ["it closed with no results"]
        found = self._table.differences(round_, but=but)
        if mistake and MISTAKES[mistake].family == "order":
            found += paid_on_wrong_cards(round_, rules.game)
        return found

    def _moved(self, spot: str) -> None:
        if spot.endswith(".cards"):
            if self._table.felt.cards(spot):
                self._cleared.pop(spot, None)
            else:
                self._cleared.setdefault(spot)

    def _untrue_checks(self, round_: Round, mistake: str | None) -> list[str]:
        untrue = [] if self._paid_from_the_right(round_) else ["pay-order"]
        if sorted(round_.order) != sorted(NEW_DECK):
            untrue.append("deck")
        if mistake is None or mistake in _NOT_BY_NAME or (round_.masked and not caught(round_)):
            return untrue
        if mistake in OF_A_STAKE and not self._table.settings.rules.rig.chip_antennas:
            return untrue
        return [*untrue, _check_of(mistake)]

    def _paid_from_the_right(self, round_: Round) -> bool:
        played = [
            card_spot(seat_place(seat))
            for seat in sorted(round_.stakes, reverse=True)
            if not round_.folded(seat) and seat not in round_.dead and round_.hand(seat)
        ]
        return [spot for spot in self._cleared if spot in played] == played


def _check_of(mistake: str) -> str:
    return _CHECKS.get(mistake, MISTAKES[mistake].family)


def ruled_on_innocent_chips(round_: Round, mistake: str | None) -> set[int | None]:
    """The seats held over a bet that nobody meant to cheat with, which a ruling decided."""
    meant = mistake, round_.plan.mistake_seat
    held = (each for each in round_.deviations if each.code in _ABOUT_BETS)
    return {each.seat for each in held if (each.code, each.seat) != meant}


def _admits_doubt(round_: Round, mistake: str) -> bool:
    return round_.checks.get(_check_of(mistake)) in ("inconclusive", "assumed", "attested")
