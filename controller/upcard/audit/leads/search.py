"""Gathers clues by subject, weighs each subject, and allows for how many were looked at."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from upcard.audit.leads import favours, mercy, shuffles, sight, wording
from upcard.audit.leads.clues import Clues, Decks, Played
from upcard.audit.leads.dealt import Dealt, Sitter
from upcard.audit.leads.evidence import Growth, onset
from upcard.audit.leads.lead import FALSE_ALARMS, ROUNDS_TO_PULL, Kind, Lead, Subject
from upcard.audit.output.document import counted
from upcard.contract.base import Person
from upcard.odds.unseen import Floats, Longs

# A search holds all of its clues at once, so a report or a page takes no more days than this.
MOST_DAYS = 7

_GATHERED: tuple[Kind, ...] = ("dealer", "deck", "voids", "rulings")
# Sessions have half of the false alarms. Whole seats, mercy and six more kinds share the rest.
_SESSIONS_SHARE, _OTHERS_SHARE = 1 / 2, 1 / 16


@dataclass(frozen=True, slots=True)
class Findings:
    """Leads are strongest first. Of all the `rounds`, so many had decisions that were `weighed`."""

    leads: list[Lead]
    rounds: int
    weighed: int

    @property
    def summary(self) -> str:
        """It says what could not be looked at, lest finding nothing be taken for a clean bill."""
        found = counted(len(self.leads), "lead") if self.leads else "No leads"
        sentences = [f"{found} in {counted(self.rounds, 'closed round')}."]
        if self.leads:
            sentences.append("A lead says where to look, and accuses nobody.")
        if self.weighed < self.rounds:
            sentences.append(
                f"Decisions could not be weighed in {self.rounds - self.weighed:,} of the rounds, "
                "which were void before the reveal or whose cards are not all on record."
            )
        return " ".join(sentences)


class _Trail(NamedTuple):
    clues: Clues
    describe: Callable[[Floats, int], str]


class _Case(NamedTuple):
    subject: Subject
    numbers: Longs
    growth: Growth
    allowance: float

    @property
    def standing(self) -> tuple[float, bool]:
        return self.growth.greatest, _is_one_person(self.subject)


class Search:
    """Give it every round, in any order, and then ask for its findings."""

    def __init__(self) -> None:
        self._decisions = Clues(sight.factors, sight.THEORIES)
        self._rulings = Clues(favours.factors, favours.THEORIES)
        self._decks = Decks(shuffles.factors, shuffles.THEORIES)
        self._numbers: defaultdict[Subject, array[int]] = defaultdict(partial(array, "q"))
        self._sessions: defaultdict[Subject, set[str]] = defaultdict(set)
        self._mercy = mercy.Mercy()
        self._staff: dict[str, Person] = {}
        self._rounds = self._weighed = 0

    def add(self, dealt: Dealt) -> None:
        played = Played(dealt.locked_ms, dealt.table, dealt.number)
        self._rounds += 1
        self._staff[dealt.dealer.id] = dealt.dealer
        if dealt.dealer_cards and (deciding := [each for each in dealt.sitters if each.decision]):
            self._add_decisions(dealt, played, deciding)
        if dealt.calls:
            self._add_rulings(dealt, played)
        if dealt.order:
            numbers = self._decks.add(played, [0], np.array([shuffles.clue(dealt)]))
            self._numbers[Subject("shuffler", dealt.table)].extend(numbers)

    def sessions(self) -> Iterator[tuple[str, Floats]]:
        """Each one's name, and the evidence after each of its rounds."""
        for subject in filter(_is_session, self._numbers):
            yield str(subject.spell), self._weigh(subject, self._in_order(subject)).evidence

    def findings(self) -> Findings:
        strong = (case for case in self._cases() if _is_a_lead(case.growth, case.allowance))
        shown: list[_Case] = []
        for case in sorted(strong, key=lambda case: case.standing, reverse=True):
            if not any(self._accounts_for(stronger, case) for stronger in shown):
                shown.append(case)
        mercies = self._mercy.leads(_OTHERS_SHARE, self._looked_at())
        leads = sorted((*map(self._lead, shown), *mercies), key=lambda lead: lead.p)
        return Findings(leads, self._rounds, self._weighed)

    def _add_decisions(self, dealt: Dealt, played: Played, sitters: list[Sitter]) -> None:
        self._weighed += 1
        seats = [each.seat for each in sitters]
        numbers = self._decisions.add(played, seats, sight.clues(dealt, sitters))
        self._numbers[Subject("dealer", name=dealt.dealer.id)].extend(numbers)
        if dealt.deck:
            self._numbers[Subject("deck", dealt.table, None, *dealt.deck)].extend(numbers)
        for number, sitter in zip(numbers, sitters, strict=True):
            seat = Subject("seat", dealt.table, sitter.seat)
            self._numbers[seat._replace(spell=sitter.session)].append(number)
            players = [Subject("player", name=sitter.player)] if sitter.player else []
            for whole in (seat, *players):
                self._numbers[whole].append(number)
                self._sessions[whole].add(sitter.session)

    def _add_rulings(self, dealt: Dealt, played: Played) -> None:
        self._staff.update((call.by.id, call.by) for call in dealt.calls)
        self._mercy.add(dealt, played)
        if not (found := list(favours.clues(dealt))):
            return
        calls, sitters, rows = zip(*found, strict=True)
        numbers = self._rulings.add(played, [each.seat for each in sitters], np.array(rows))
        self._numbers[Subject("voids", name=dealt.dealer.id)].extend(numbers)
        for number, call in zip(numbers, calls, strict=True):
            self._numbers[Subject("rulings", name=call.by.id)].append(number)

    def _subjects(self) -> list[Subject]:
        """A seat or a player with one session is that session over again."""
        once = {subject for subject, sessions in self._sessions.items() if len(sessions) == 1}
        return [subject for subject in self._numbers if subject not in once]

    def _looked_at(self) -> int:
        return len(self._subjects()) + len(self._mercy.ruled_on())

    def _cases(self) -> Iterator[_Case]:
        subjects = self._subjects()
        alike = Counter(map(_family, subjects))
        for subject in subjects:
            numbers = self._in_order(subject)
            share = _SESSIONS_SHARE if _is_session(subject) else _OTHERS_SHARE
            growth = self._weigh(subject, numbers)
            yield _Case(subject, numbers, growth, alike[_family(subject)] / share)

    def _trail(self, subject: Subject) -> _Trail:
        if subject.kind == "shuffler":
            return _Trail(self._decks, wording.of_shuffles)
        if subject.kind in ("voids", "rulings"):
            return _Trail(self._rulings, wording.of_rulings)
        return _Trail(self._decisions, wording.of_decisions)

    def _in_order(self, subject: Subject) -> Longs:
        return self._trail(subject).clues.in_order(np.asarray(self._numbers[subject]))

    def _weigh(self, subject: Subject, numbers: Longs) -> Growth:
        return self._trail(subject).clues.weigh(numbers, by_seat=subject.kind in _GATHERED)

    def _accounts_for(self, stronger: _Case, case: _Case) -> bool:
        """One cheat's hands are also a dealer's and a deck's, who must not be doubted for that."""
        alike = self._trail(stronger.subject).clues is self._trail(case.subject).clues
        if _is_one_person(case.subject) or not alike or stronger.standing == case.standing:
            return False
        rest = case.numbers[~np.isin(case.numbers, stronger.numbers)]
        return not (len(rest) and _is_a_lead(self._weigh(case.subject, rest), case.allowance))

    def _lead(self, case: _Case) -> Lead:
        (clues, describe), numbers, growth = self._trail(case.subject), case.numbers, case.growth
        starts = clues.starts(numbers)
        rounds = [clues.played(number) for number in numbers[starts[:-1]]]
        factors = clues.factors_of(numbers, growth.theory)[: growth.peak + 1]
        first = onset(factors)
        telling = first + np.argsort(-factors[first:], kind="stable")[:ROUNDS_TO_PULL]
        seat, theory = clues.split(growth.theory)
        spell = numbers[starts[first] : starts[growth.peak + 1]]
        spell = spell[clues.seats(spell) == seat] if seat else spell
        seats = set(clues.seats(spell).tolist())
        run = wording.of_a_run(growth.peak + 1 - first, len(rounds))
        staff = case.subject.kind in ("dealer", "voids", "rulings")
        pulled = [at for at in sorted(telling) if factors[at] > 1]
        sat = {rounds[at]: clues.seats(numbers[starts[at] : starts[at + 1]]) for at in pulled}
        return Lead(
            subject=case.subject,
            person=self._staff[case.subject.name] if staff else None,
            seat=(seats.pop() or None) if len(seats) == 1 else None,
            seen=describe(clues.rows(spell), theory) + run,
            p=float(f"{case.allowance / growth.greatest:.3g}"),
            looked_at=self._looked_at(),
            pull=tuple(sat),
            growth=tuple(zip(rounds, growth.evidence.tolist(), strict=True)),
            bar=case.allowance / FALSE_ALARMS,
            sat={at: sat[at].tolist() for at in sat if case.subject.kind == "player"},
        )


def bar_for(sessions: int) -> float:
    """The evidence that makes a lead of one session among so many."""
    return sessions / _SESSIONS_SHARE / FALSE_ALARMS


def _is_a_lead(growth: Growth, allowance: float) -> bool:
    return allowance / growth.greatest <= FALSE_ALARMS


def _is_session(subject: Subject) -> bool:
    return subject.kind == "seat" and subject.spell is not None


def _is_one_person(subject: Subject) -> bool:
    return subject.kind == "player" or _is_session(subject)


def _family(subject: Subject) -> tuple[Kind, bool]:
    return subject.kind, _is_session(subject)
