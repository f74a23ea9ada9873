"""Observations become events. None is refused; only one that is already known is dropped."""

from upcard.round import inputs
from upcard.round.checks.order import explain_broken_deal, grade_again
from upcard.round.checks.paying import payouts_at_rest
from upcard.round.events import sensing
from upcard.round.events.table import FeltSurveyed
from upcard.round.state import Chips, Deal, Tags
from upcard.round.steps.closing import close_round, settled
from upcard.round.steps.floor import shoe_is_live
from upcard.round.steps.trial import following
from upcard.round.turn import Turn


def spots(turn: Turn, seen: inputs.Spots) -> None:
    known = {spot: sight.covered for spot, sight in turn.state.felt.items()}
    changes = []
    for change in seen.changes:
        if known.get(change.spot) != change.covered:
            known[change.spot] = change.covered
            changes.append(change)
    if changes:
        turn.record(sensing.Sensed(changes=tuple(changes)))


def chips(turn: Turn, seen: inputs.ChipValue) -> None:
    if turn.state.chips.get(seen.spot, Chips(None, 0)).cents != seen.cents:
        turn.record(sensing.ChipsSensed(spot=seen.spot, cents=seen.cents, at_ms=seen.at_ms))


def tags(turn: Turn, seen: inputs.CardTags) -> None:
    if turn.state.tags.get(seen.spot, Tags(None, 0)).cards != seen.cards:
        turn.record(sensing.TagsSensed(spot=seen.spot, cards=seen.cards, at_ms=seen.at_ms))


def survey_done(turn: Turn, done: inputs.SurveyDone) -> None:
    press = turn.state.press
    if press and press.token == done.token and not press.surveyed:
        turn.record(FeltSurveyed())


def health(turn: Turn, seen: inputs.DeviceHealth) -> None:
    before = turn.state.devices[seen.name]
    replaced = bool(seen.identity and before.identity and seen.identity != before.identity)
    if (before.online, before.why) == (seen.online, seen.why) and not replaced:
        return
    turn.record(
        sensing.DeviceChanged(
            name=seen.name,
            online=seen.online,
            why=seen.why,
            identity=seen.identity,
            at_ms=turn.now_ms,
        )
    )
    if replaced:
        what = f'The device "{seen.name}" was {before.identity}, and is now {seen.identity}.'
        turn.deviate("identity-changed", what, about=seen.name, again=True)
    if seen.online:
        return
    if before.role == "deals" and turn.state.phase == "dealing" and shoe_is_live(turn):
        turn.spoil("source-lost", "The shoe was lost during the deal, so cards may be unread.")
    else:
        turn.deviate("device-fault", f'The device "{seen.name}" has a fault.', about=seen.name)


def alarm(turn: Turn, seen: inputs.DeviceAlarm) -> None:
    if seen.kind == "lid-open":
        turn.deviate("lid-open", "The shuffler's lid was opened.", again=True)
    elif seen.kind == "warning":
        turn.deviate("device-warning", f'"{seen.name}" warns: {seen.text.rstrip(".")}.', again=True)
    elif _cards_to_come(turn) and (seen.shuffle is None or _dealt_from(turn, seen.shuffle)):
        turn.spoil("jam", "The cards jammed during the deal.")
    else:
        turn.deviate("shuffle-jam", "The shuffler jammed while shuffling.", again=True)


def _cards_to_come(turn: Turn) -> bool:
    if turn.state.phase != "dealing":
        return False
    return turn.deal.stub is None if turn.deal.shuffle else shoe_is_live(turn)


def deck_in(turn: Turn, seen: inputs.DeckIn) -> None:
    for shuffle in turn.state.ready:
        if shuffle.deck == seen.deck:
            turn.record(sensing.ShuffleGone(shuffle=shuffle.id))
    following.deck_loaded(turn, seen.deck)
    _close_if_reloaded(turn, seen.deck)


def shuffled(turn: Turn, seen: inputs.Shuffled) -> None:
    if seen.shuffle.id not in turn.state.used and seen.shuffle not in turn.state.ready:
        turn.record(sensing.ShuffleReady(shuffle=seen.shuffle))
        following.deck_loaded(turn, seen.shuffle.deck)
        _close_if_reloaded(turn, seen.shuffle.deck)


def _close_if_reloaded(turn: Turn, deck: str) -> None:
    live = turn.state.round
    reloaded = live and live.deal.shuffle and live.deal.shuffle.deck == deck
    if reloaded and settled(turn.state) and payouts_at_rest(turn):
        close_round(turn)


def _dealt_from(turn: Turn, shuffle: int) -> Deal | None:
    deal = turn.state.round and turn.state.round.deal
    return deal if deal and deal.shuffle and deal.shuffle.id == shuffle else None


def packet_out(turn: Turn, seen: inputs.PacketOut) -> None:
    following.first_packet(turn, seen.shuffle)
    deal, cards = _dealt_from(turn, seen.shuffle), seen.packet.cards
    if deal is None:
        if seen.shuffle not in turn.state.used:
            turn.record(sensing.ShuffleDiscarded(shuffle=seen.shuffle))
            if _cards_to_come(turn):
                # A deck that was released in lost history says nothing until a packet is taken.
                turn.spoil("misdeal", "Cards of another deck left the shuffler during the deal.")
            else:
                turn.deviate("stray-cards", "Cards left the shuffler with no bets locked.")
    elif seen.index < len(deal.packets):
        if deal.packets[seen.index].cards != cards:
            turn.spoil("misdeal", "The shuffler gave two accounts of one packet.")
    elif seen.index == len(deal.packets):
        # A later index means that a restart lost a report. The shuffler repeats them in order.
        turn.record(sensing.PacketTaken(packet=seen.packet))
        due = deal.plan[seen.index].size if seen.index < len(deal.plan) else 0
        if len(cards) < due:
            turn.spoil("short-packet", f"A packet had {len(cards)} cards instead of {due}.")
        elif len(cards) > due:
            turn.spoil("packet-count", "More cards left the shuffler than the deal needs.")
        elif None in cards:
            turn.spoil("unreadable-card", "The shuffler could not read a card that was dealt.")


def stub_out(turn: Turn, seen: inputs.StubOut) -> None:
    if deal := _dealt_from(turn, seen.shuffle):
        if deal.stub is None:
            turn.record(sensing.StubUnloaded(cards=seen.cards, at_ms=turn.now_ms))
            grade_again(turn)
    elif seen.shuffle in turn.state.discards or seen.shuffle not in turn.state.used:
        turn.record(sensing.ShuffleGone(shuffle=seen.shuffle))
        last = turn.state.previous.round.deal.shuffle if turn.state.previous else None
        if last and last.id == seen.shuffle:
            cards = tuple(card for card in seen.cards if card)
            turn.record(sensing.OrderCompleted(deck=last.deck, cards=cards))


def card_out(turn: Turn, seen: inputs.CardOut) -> None:
    following.card_drawn(turn)
    live = turn.state.round
    if live is None or live.deal.by_hand or turn.state.phase == "settling":
        turn.deviate("stray-cards", "A card left the shoe outside a deal.")
        return
    if len(live.deal.packets) <= len(live.deal.plan):
        turn.record(sensing.CardDrawn(card=seen.card, at_ms=seen.at_ms))
    if live.deal.all_taken:
        explain_broken_deal(turn)
        turn.spoil("packet-count", "More cards left the shoe than the deal needs.")
    elif seen.card is None:
        turn.spoil("unreadable-card", "The shoe could not read a card that was dealt.")
