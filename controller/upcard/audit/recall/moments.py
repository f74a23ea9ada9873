"""Each event of a round, in a sentence."""

from collections.abc import Iterable, Sequence

from upcard.audit.output.document import CardsCell, counted, duration, in_words
from upcard.contract import pool
from upcard.contract.base import Person
from upcard.game.money import format_money
from upcard.game.wording import bet_title, listed, seats_in_words, sentence_case
from upcard.round.events import (
    bets,
    changes,
    losses,
    order,
    play,
    progressive,
    retyping,
    sensing,
    sessions,
    showing,
    table,
    trial,
)
from upcard.round.events.base import Event
from upcard.round.places import Place, Spot
from upcard.round.rules import Limit
from upcard.round.state import Round, State

# What may be told of a round that is still open. Of a packet or the stub, only that it was taken.
TOLD_WHILE_OPEN = frozenset(
    (
        *("started", "restored", "rules-adopted", "table-opened", "table-closed", "dealer-changed"),
        *("spot-set", "by-hand-set", "pressed", "press-refused", "command-refused", "deviated"),
        *("ruled", "sensed", "chips-sensed", "device-changed", "shuffle-ready", "decks-changed"),
        *("packet-taken", "card-drawn", "stub-unloaded", "locked", "decisions-opened", "decided"),
        *("stake-entered", "hand-killed", "revealed", "pool-changed", "terms-told"),
        *("spot-queried", "hand-revived", "plays-fixed", "plays-lifted", "press-waiting"),
        *("unwatched", "spot-faulted", "moved-on", "deviation-withdrawn"),
        *("inferred", "bet-corrected", "deck-corrected"),
        *("hands-doubted", "card-asked", "card-placed", "entered-cards-withdrawn"),
        *("hand-shown", "hand-withdrawn", "deck-counted"),
        *("history-lost", "loss-accepted"),
        *("seat-rated", "session-ended"),
        *("setup-due", "setup-adopted", "edition-declined", "staff-changed", "dealer-dismissed"),
        *("limits-set", "limits-adopted", "limits-lapsed", "announced"),
    )
)

_MOST_SPOTS_NAMED = 8


def person(who: Person) -> str:
    return f"{who.name} ({who.id})"


def ruling_given(ruled: table.Ruled) -> str:
    return f"{ruled.ruling}, by {person(ruled.by)}: “{ruled.reason}”"


def after_a_loss(paid: progressive.PrizePaid) -> str:
    """Empty for a prize that was never in doubt."""
    if paid.after_loss == "already-paid":
        return "It was paid before the journal stepped back, and is only closed now."
    if paid.first_slip is not None:
        return (
            f"PAID TWICE: first {f'on slip “{paid.first_slip}”' if paid.first_slip else 'by hand'}."
        )
    return "It may also have been paid before the journal stepped back." if paid.after_loss else ""


def limits_in_words(limit: Limit) -> str:
    return f"{format_money(limit.minimum)} – {format_money(limit.maximum)}"


def closed_spot(name: str) -> str:
    return Spot.named(name).words if "." in name else Place(name).words


def spots_changed(spots: list[Spot], covered: bool | None) -> str:
    change = {True: "Covered", False: "Clear", None: "Cannot be read"}[covered]
    return f"{change}: {_spots(spots)}."


def _spots(spots: Sequence[Spot]) -> str:
    named = listed(spot.words for spot in spots)
    return named if len(spots) <= _MOST_SPOTS_NAMED else f"{len(spots)} spots"


def sentence(event: Event, state: State, *, with_cards: bool) -> str | None:
    """`state` is the one after the event. None for an event that only keeps the books."""
    text = (
        _of_table(event)
        or _of_changes(event)
        or _of_devices(event, with_cards)
        or _of_deal(event, state.round, with_cards)
        or _of_bets(event)
        or _of_play(event)
        or _of_wins(event, state)
        or _of_prizes(event)
    )
    return text and sentence_case(text)


def _of_table(event: Event) -> str | None:
    match event:
        case table.Started():
            after = f", {duration(event.blind_ms)} after its last record" if event.blind_ms else ""
            return f"The controller starts (Upcard {event.version}){after}."
        case table.Restored():
            return "The journal is restored from a backup. What followed the backup is lost."
        case losses.HistoryLost():
            return " ".join(event.found)
        case losses.LossAccepted():
            return f"{person(event.by)} accepts the journal's loss: “{event.reason}”"
        case table.RulesAdopted():
            return f"New rules come into force for {event.rules.game.title}."
        case table.TableOpened():
            return f"{person(event.by)} opens the table."
        case table.TableClosed():
            return f"{person(event.by)} closes the table."
        case table.DealerChanged(dealer=dealer):
            return f"{person(dealer)} signs in." if dealer else "The dealer signs out."
        case table.SpotSet():
            verb = "closes" if event.closed else "reopens"
            return f"{person(event.by)} {verb} {event.spot.words}."
        case table.ByHandSet():
            return f"{person(event.by)} {'allows' if event.on else 'ends'} dealing by hand."
        case sessions.SeatRated():
            return f"{person(event.by)} rates the player at seat {event.seat}."
        case sessions.SessionEnded(by=by) if by:
            return f"{person(by)} ends the session at seat {event.seat}."
        case table.MovedOn():
            return f"{person(event.by)} has moved the chips that were still listed."
        case table.Pressed():
            return f"{event.press.key.upper()} is pressed."
        case trial.BetCorrected():
            was = "was only being restacked" if event.stands else "was only something passing"
            return f"Seat {event.seat}'s {bet_title(event.bet)} {was} as the deal began."
        case trial.DeckCorrected():
            return f"The cards come from shuffle {event.shuffle.id}, which was released earlier."
        case trial.Inferred(step="stub"):
            return "The deal has paused, so the trial lets the stub out."
        case trial.Inferred(step=step):
            cost = " No result is given." * (step == "reveal")
            return f"{step.upper()} is not pressed, and the trial infers it from the felt.{cost}"
        case table.PressRefused():
            return f"The press is refused: {event.message}"
        case table.CommandRefused():
            return _refusal(event)
        case table.Deviated(deviation=raised):
            level = "would hold" if raised.observed else raised.level
            return f"{level} ({raised.code}): {raised.message}"
        case retyping.DeviationWithdrawn():
            return f"The {event.code} is withdrawn, as what was typed is typed again."
        case table.Ruled():
            return f"{person(event.by)} rules {event.ruling} on {event.code}: “{event.reason}”"
    return None


def _refusal(event: table.CommandRefused) -> str:
    what = f"The command “{event.command.replace('_', ' ')}”" if event.command else "A command"
    who = f" from {person(event.by)}" if event.by else ""
    where = "on the keypad" if event.source == "keypad" else "over MQTT"
    others = f" Refusals left unrecorded before it: {event.unrecorded}." * bool(event.unrecorded)
    return f"{what}{who}, {where}, is refused: {event.message}{others}"


def _of_changes(event: Event) -> str | None:
    match event:
        case changes.SetupDue(setup=setup) if setup.edition:
            return f"Edition {setup.edition} arrives from the office."
        case changes.SetupAdopted(setup=setup) if setup.edition:
            return f"Edition {setup.edition} comes into force."
        case changes.EditionDeclined(declined=declined) if declined:
            return str(declined)
        case changes.DealerDismissed():
            return f"{person(event.dealer)} is no longer on the staff."
        case changes.LimitsSet():
            limits = f"{bet_title(event.bet)}'s limits to {limits_in_words(event.new.limit)}"
            return f"{person(event.by)} sets the {limits}, from the next lock."
        case changes.LimitsAdopted():
            return "The supervisor's limits come into force."
        case changes.LimitsLapsed():
            return f"The supervisor's limits for the {bet_title(event.bet)} give way to new ones."
        case changes.Announced():
            return f"The terminal says: {event.message}"
    return None


def _of_devices(event: Event, with_cards: bool) -> str | None:
    match event:
        case sensing.ChipsSensed(cents=None) | sensing.TagsSensed(cards=None):
            return f"The antenna of {event.spot.words} cannot be read."
        case sensing.ChipsSensed(cents=int(cents)):
            return f"{event.spot.words} reads {format_money(cents)}."
        case sensing.TagsSensed(cards=cards) if cards:
            read = _cards(cards) if with_cards else counted(len(cards), "card")
            return f"{event.spot.words} reads {read}."
        case sensing.DeviceChanged():
            state = "is online." if event.online else f"is offline: {event.why}"
            return f'The device "{event.name}" {state}'
        case sensing.ShuffleReady(shuffle=shuffle):
            return f"Shuffle {shuffle.id} is ready, with {shuffle.count} cards of “{shuffle.deck}”."
        case sensing.ShuffleDiscarded():
            return f"Shuffle {event.shuffle} is to be unloaded, not dealt."
        case sensing.ShuffleGone():
            return f"Shuffle {event.shuffle} leaves the shuffler."
        case sensing.DeckRetired():
            return f"The deck “{event.deck}” {'is retired' if event.retired else 'is let back in'}."
        case sensing.DecksChanged():
            return f"{person(event.by)} changes the decks."
    return None


def _of_deal(event: Event, live: Round | None, with_cards: bool) -> str | None:
    def naming(cards: Iterable[str | None]) -> str:
        return f": {_cards(cards)}." if with_cards else "."

    match event:
        case play.Locked() if not event.bets:
            return "The bets are locked, with none on the progressive."
        case play.Locked():
            return f"The bets are locked, at {seats_in_words(event.bets)}."
        case sensing.PacketTaken() if live:
            return (
                f"Packet {len(live.deal.packets)} is taken{_due(live)}{naming(event.packet.cards)}"
            )
        case sensing.CardDrawn() if live:
            return f"A card is drawn{_due(live)}{naming([event.card])}"
        case sensing.StubUnloaded():
            return f"The stub is unloaded, with {counted(len(event.cards), 'card')}."
        case sensing.StubCounted():
            return f"The dealer counts {counted(event.count, 'card')} in the stub."
        case play.CardsInDoubt():
            return "Nobody can now say who holds what."
        case order.HandsDoubted() if event.places:
            places = listed(at.words for at in event.places)
            return f"The sensors leave in doubt which packet went to {places}. Play goes on."
        case order.CardAsked(place=place) if place:
            return f"The results wait for any one card of {place.words}'s hand, to show its packet."
        case order.CardAsked():
            return "The card that was asked for is no longer needed."
        case order.CardPlaced():
            how = "keyed in" if event.keyed else "read"
            return f"A card of {event.place.words}'s hand is {how}{naming([event.card])}"
        case order.EnteredCardsWithdrawn():
            return "The cards that were entered are set aside."
        case play.SixthCardEntered(entry=entry) if entry:
            return f"The sixth card is {_entered(entry.keyed)}{naming(entry.cards)}"
        case play.Settled(settlement=None) if live and live.deal.unrecorded:
            return "The dealer reads the hands. None has a result until it is shown."
        case showing.HandShown():
            how = "read by its antenna" if event.way == "read" else _entered(event.way == "keyed")
            return f"{event.place.words}'s hand is {how}{naming(event.cards)}"
        case showing.HandWithdrawn():
            return f"{person(event.by)} withdraws the hand that was shown for {event.place.words}."
        case showing.DeckCounted():
            return f"{person(event.by)} counts {counted(event.count, 'card')} in the deck."
        case play.UpCardShown():
            return f"The up card is shown{naming([event.card])}"
        case play.EntryChanged(entry=entry) if entry and entry.cards:
            return f"{_entered(entry.keyed)} so far{naming(entry.cards)}"
        case play.HandProved(grade="inconclusive"):
            return f"The comparison of {event.place.words}'s hand is withdrawn."
        case play.HandProved():
            return f"{event.place.words}'s hand is compared whole: {event.grade}."
        case play.Graded():
            return f"The {event.check} check is graded {event.grade}."
    return None


def _of_bets(event: Event) -> str | None:
    match event:
        case bets.SpotQueried(query=query) if query.shown:
            how = "is off its spot" if query.code == "pulled-bet" else "spot is covered"
            return f"The dealer is warned that {event.spot.words} {how}."
        case bets.HandRevived():
            why = "is reinstated" if event.ruled_ms else "is live again, as its Ante is back"
            return f"Seat {event.seat}'s hand {why}."
        case bets.PlaysFixed():
            return f"REVEAL cannot go on yet. The Play is final at {seats_in_words(event.plays)}."
        case bets.PlaysLifted():
            return f"The Play has just been lifted at {seats_in_words(event.seats)}."
        case bets.PressWaiting():
            return f"The press waits: {event.message}"
        case bets.Unwatched():
            seconds = f"{(event.at_ms - event.since_ms) / 1000:.1f} s"
            return f"Not watched for {seconds}: {_spots(event.spots)}."
        case bets.SpotFaulted():
            return f"The sensor of {event.spot.words} chatters, and is set aside until it stops."
    return None


def _of_play(event: Event) -> str | None:
    match event:
        case play.DecisionsOpened():
            return "Decisions open."
        case play.Decided():
            how = ", as the dealer declares" if event.declared else ""
            return f"Seat {event.seat} {'plays' if event.decision == 'play' else 'folds'}{how}."
        case play.StakeEntered():
            bets = f"seat {event.seat}'s {listed(map(bet_title, event.bets))}"
            return f"{person(event.by)} enters {format_money(event.cents)} for {bets}."
        case play.HandKilled():
            return f"Seat {event.seat}'s hand is killed{', with its Play' if event.play else ''}."
        case play.Revealed() if not event.plays:
            return "The reveal: decisions are final, and no Play is seen."
        case play.Revealed(plays=plays):
            return (
                f"The reveal: decisions are final, with a Play at {seats_in_words(sorted(plays))}."
            )
        case play.Settled(settlement=settlement) if settlement and not settlement.whole:
            return "The progressive is settled, on the hands that have been shown."
        case play.Settled():
            return "The round is settled." if event.settlement else "No result can be given."
        case play.PayoutSeen():
            return f"Seat {event.seat} is seen to be paid {format_money(event.cents)}."
        case play.Voided():
            return f"The round is void, with {counted(len(event.refunds), 'wager')} to refund."
        case play.RoundClosed():
            return "The round closes."
    return None


def _of_wins(event: Event, state: State) -> str | None:
    match event:
        case progressive.Answered(answer=answer) if answer.wins:
            return " ".join((f"The pool accepts {answer.id}.", *map(_win, answer.wins)))
        case progressive.PrizeOpened(prize=prize) if prize.by_chip:
            return f"Seat {prize.seat}'s {prize.level} of round {prize.round} needs a supervisor."
        case progressive.PrizeVerified(by=by):
            for prize in state.prizes:
                if prize.id == event.prize and prize.by_chip:
                    return (
                        f"{person(by)} confirms seat {prize.seat} and its chip, for {prize.level}."
                    )
    return None


def _win(win: pool.Win) -> str:
    passed = f"Seat {win.seat}'s chip takes {win.title} past its secret, {format_money(win.secret)}"
    return f"{passed}, and {format_money(win.cents)} is set aside."


def _of_prizes(event: Event) -> str | None:
    match event:
        case progressive.PoolChanged():
            return event.trouble or "The progressive is reached, and takes bets."
        case progressive.TermsTold(terms=terms) if terms:
            return f"The pool tells its terms, for {listed(each.title for each in terms.levels)}."
        case progressive.TermsTold():
            return "The pool no longer tells its terms."
        case progressive.Requested():
            return _request(event.request)
        case progressive.Answered(answer=answer) if not answer.ok:
            return f"The pool refuses request {answer.id}: {answer.message}"
        case progressive.Answered(answer=answer):
            amounts = listed(map(format_money, answer.amounts)) if answer.amounts else ""
            return f"The pool accepts {answer.id}{amounts and f', and sets aside {amounts}'}."
        case progressive.PrizeOpened(prize=prize) if prize.verified_by:
            return f"Seat {prize.seat}'s prize stands as verified: {prize.title}."
        case progressive.PrizeOpened(prize=prize):
            return f"Seat {prize.seat}'s prize needs a supervisor: {prize.title}."
        case progressive.PrizeSeatMatched():
            return f"{person(event.by)} enters the seat's cards blind. The dealer's are next."
        case progressive.PrizeVerified():
            return f"{person(event.by)} enters the prize's cards blind, and they match."
        case progressive.PrizeWithdrawn():
            return "With the stakes now entered, the prize needs no supervisor."
        case progressive.PrizePaid() if event.slip:
            what = f"{format_money(event.cents)} for seat {event.seat} of round {event.round}"
            said = f"{person(event.approved_by)} approves {what}, on slip “{event.slip}”."
            return f"{said} {after_a_loss(event)}".strip()
        case progressive.PrizeRejected():
            return f"{person(event.by)} rejects seat {event.seat}'s prize: “{event.reason}”"
    return None


def _request(request: pool.Request) -> str | None:
    match body := request.body:
        case pool.Contribute():
            what = f"take {counted(body.bets, 'bet')} of {format_money(body.stake)}"
        case pool.Reverse():
            what = "give the bets back"
        case pool.Claim():
            what = "set aside " + listed(f"{hit.percent}% for seat {hit.seat}" for hit in body.hits)
        case pool.Award():
            what = f"pay seat {body.seat}'s prize"
        case pool.Reject():
            what = f"take back seat {body.seat}'s prize"
        case pool.FixedPrizes():
            what = f"note {format_money(body.prizes)} in prizes, {format_money(body.envy)} in envy"
        case _:
            return None
    return f"The pool is asked to {what} ({request.id})."


def _due(live: Round) -> str:
    """The shuffler does not see where a packet goes, so this is only where it should."""
    due = live.deal.plan[len(live.deal.packets) - 1 :]
    return f", due to {due[0].place.words}" if due else ""


def _entered(keyed: bool) -> str:
    return "keyed in" if keyed else "scanned"


def _cards(cards: Iterable[str | None]) -> str:
    return in_words(CardsCell(tuple(cards)))
