"""One round in words: its cards, its money, its checks, its rulings and its timeline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from upcard.audit.output.document import Cell, Document, Exhibit, Marked, Moment, Row, graded
from upcard.audit.recall import money
from upcard.audit.recall.cards import cancelled_showdown, cards
from upcard.audit.recall.extract import Excerpt, Extract
from upcard.audit.recall.moments import closed_spot, person, ruling_given
from upcard.audit.recall.timeline import timeline
from upcard.audit.sources import evidence
from upcard.audit.sources.days import Calendar
from upcard.audit.sources.replay import Unsound
from upcard.game.wording import listed
from upcard.round.events.play import Locked
from upcard.round.events.retyping import DeviationWithdrawn
from upcard.round.events.table import Deviated, Ruled
from upcard.round.state import Round, State
from upcard.table.views.account import Account, Accounts
from upcard.table.views.recall import recalled

_OPEN = "This round is still open, so its cards, and all that follows from them, are left out."
VEILED = (
    "Only the hands that the results showed are here. Those that stayed face down, such as folded "
    "hands, are left out with the stub and the order of the deck. They are for surveillance."
)


def story(found: Extract, calendar: Calendar) -> Document:
    """Raises Unsound if the round does not settle again to what was recorded."""
    replayed = list(found.replayed())
    account = account_of(found, replayed)
    closed = account.round if found.closed else None
    exhibits = _of_closed(account, closed, found.veiled) if closed else []
    if not closed and replayed and (live := replayed[-1][1].round):
        exhibits.append(money.bets(live))
    exhibits += [
        *money.stake_entries(account.stakes, calendar),
        _deviations(account, [line for line, _ in replayed], calendar),
        timeline_of(found, replayed, calendar),
    ]
    facts = list(_facts(found, replayed, closed, calendar))
    if account.closed_spots:
        facts.append(("Closed", listed(map(closed_spot, account.closed_spots))))
    title = f"Round {found.number} at {found.table}"
    warnings = [VEILED] * found.veiled if closed else [_OPEN]
    return Document(title, facts, exhibits, warnings, bool(found.simulated))


def account_of(found: Extract, replayed: Sequence[tuple[Excerpt, State]]) -> Account:
    accounts = Accounts(found.opening)
    for line, state in replayed:
        accounts.note(line.event, state, line.at_ms)
    return accounts.of(found.number) or Account(found.number)


def timeline_of(
    found: Extract, replayed: Sequence[tuple[Excerpt, State]], calendar: Calendar
) -> Exhibit:
    timed = [each for each in replayed if _is_timed(found, *each)]
    return timeline(timed, calendar, found.closed, found.veiled)


def _of_closed(account: Account, closed: Round, veiled: bool) -> list[Exhibit]:
    told = recalled(account)
    return [
        cards(closed, told, veiled),
        money.money(closed, told),
        *cancelled_showdown(closed, told),
        *money.cancelled_payments(closed, told),
        *money.prizes(account),
        *money.chips(told),
        _checks(closed),
    ]


def _is_timed(found: Extract, line: Excerpt, state: State) -> bool:
    """Between rounds, a dispute is timed with the last one, and any other hold with the next."""
    match line.event:
        case Deviated(deviation=raised):
            of_the_last = raised.disputes_a_closed_round
        case Ruled(code=code):
            of_the_last = code == "dispute" and state.round is None
        case _:
            return True
    return of_the_last == (state.number != found.number)


def _facts(
    found: Extract,
    replayed: Sequence[tuple[Excerpt, State]],
    closed: Round | None,
    calendar: Calendar,
) -> Iterator[tuple[str, Cell]]:
    rules = None
    for line, state in replayed:
        if isinstance(line.event, Locked):
            if state.rules is None:
                raise Unsound(f"record {line.seq} locks bets with no rules in force")
            yield "Game", state.rules.game.title
            yield "Locked", Moment(calendar.local(line.at_ms), "%Y-%m-%d %H:%M:%S.%f %Z")
            yield "Gaming day", str(calendar.day_of(line.at_ms))
            yield "Dealer", person(line.event.dealer)
            rules = state.rules
    if closed is None:
        yield "Outcome", "Still open"
    elif closed.refunds is not None:
        yield "Outcome", graded("void")
    elif closed.showdown.settlement is None:
        why = "no hand was shown" if closed.deal.unrecorded else "dealt by hand"
        yield "Outcome", f"No result: {why}" if closed.deal.by_hand else "No result"
        yield "Evidence", graded("unverified")
    elif not closed.showdown.settlement.whole:
        yield "Outcome", "Only the progressive was settled, and settles again to the same"
        yield "Evidence", graded("unverified")
    else:
        again = "its shown hands settle" if found.veiled else "settles"
        yield "Outcome", f"Settled, and {again} again to the same"
        yield "Evidence", graded(evidence.overall(closed.grades))
    if found.lines:
        records = f"{found.lines[0].seq} to {found.lines[-1].seq}"
        yield "Records", f"{records} of journal {found.journal}"
    if rules:
        yield "Rules digest", rules.game.digest()


def _checks(closed: Round) -> Exhibit:
    checks = evidence.UNRECORDED_CHECKS if closed.deal.unrecorded else evidence.CHECKS
    rows = [
        (check, question, graded(grade), evidence.MEANINGS[grade])
        for check, question in checks.items()
        if (grade := closed.grades.get(check))
    ]
    return Exhibit("Checks", ("Check", "That", "Grade", "Meaning"), rows, empty="None was reached.")


def _deviations(account: Account, lines: Sequence[Excerpt], calendar: Calendar) -> Exhibit:
    """The records add what the account leaves out: the wall time, and the staff id."""
    ours = {raised.id for raised in account.deviations}
    endings: dict[int, list[str]] = defaultdict(list)
    for _, _, event in lines:
        if isinstance(event, Ruled):
            endings[event.hold].append(ruling_given(event))
        elif isinstance(event, DeviationWithdrawn):
            endings[event.deviation].append("Withdrawn, as a typing error")
    rows: list[Row] = []
    for _, at_ms, event in lines:
        if isinstance(event, Deviated) and event.deviation.id in ours:
            raised = event.deviation
            level = "observed" if raised.observed else raised.level
            rows.append(
                (
                    Moment(calendar.local(at_ms)),
                    raised.code,
                    Marked(level, "bad" if level == "hold" else "fair"),
                    raised.message,
                    " ".join(endings[raised.id]),
                )
            )
    return Exhibit("Deviations and rulings", ("Time", "Code", "Level", "What", "Ruling"), rows)
