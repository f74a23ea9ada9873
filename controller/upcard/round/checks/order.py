"""Did each packet reach the right place? The judgement before decisions open.

A deal that is clearly wrong holds. A doubtful one plays on, and `placing` settles it with cards.
"""

from upcard.game.hands import HAND_SIZE
from upcard.round import deadlines
from upcard.round.checks import weighing
from upcard.round.checks.misdeals import name_misdeal
from upcard.round.checks.weighing import CLOSE, WRONG, WRONG_SO_FAR, can_check, is_refuted, weigh
from upcard.round.places import Place
from upcard.round.stories.doubt import doubts
from upcard.round.stories.evidence import packet_of
from upcard.round.stories.landing import Landing
from upcard.round.stories.search import Search, Story
from upcard.round.turn import Turn


def check_order(turn: Turn) -> bool:
    """False while there is not enough to judge by."""
    deal = turn.deal
    if deal.hands:
        return True
    if not deal.all_taken:
        _check_unfinished(turn)
        return turn.deal.in_doubt
    if not can_check(turn.rules, deal):
        weighing.take_up(turn, deal.places)
        turn.grade("order", "inconclusive" if turn.rules.card_spots else "assumed")
        return True
    search = _weigh_with_antennas(turn)
    planned, close = search.story_of(deal.places), search.within(CLOSE)
    best = close.found[0]
    open_doubts = doubts(planned, close, search.evidence) if planned else set()
    wrong = planned is None or is_refuted(planned, best, WRONG)
    clear = _at_rest(turn, best) and (wrong or not open_doubts)
    trial = turn.rules.procedure.observe_only  # It may make nobody wait.
    pressed = turn.state.press and (trial or turn.passed(deadlines.carry(turn)))
    if not (clear or pressed or turn.passed(deadlines.landing(turn))):
        return False
    if planned is None or wrong:
        weighing.stop(turn, search, weighing.most_playable(turn, close.found))
        return True
    weighing.take_up(turn, deal.places)
    weighing.mark_doubted(turn, open_doubts)
    weighing.grade_order(turn, search, planned)
    return True


def grade_again(turn: Turn) -> None:
    """The stub is out, so the dealer's second packet is no longer in hand."""
    deal, grade = turn.deal, turn.round.grades.get("order")
    if grade == "inconclusive" and not deal.in_doubt and can_check(turn.rules, deal):
        search = weigh(turn)
        if planned := search.story_of(deal.places):
            weighing.grade_order(turn, search, planned)


def explain_broken_deal(turn: Turn) -> None:
    """Names the misdeal, if there is one, behind a deal with too few cards or too many."""
    if story := _misdeal_so_far(turn, CLOSE):
        _spoil(turn, story)


def had_no_cards(turn: Turn, place: Place, at_ms: int) -> bool:
    """Whether this moment was certainly before the place's packet landed."""
    deal = turn.deal
    if deal.in_doubt or (deal.all_taken and at_ms > deal.taken_ms):
        return False
    if not deal.packets or at_ms < deal.takes[0].since_ms:
        return True
    landings, whole = _landings(turn, place)
    return whole and all(at_ms < landing.since_ms for landing in landings)


def had_cards(turn: Turn, place: Place, at_ms: int) -> bool:
    """Whether this moment was certainly after it landed. One that went unseen took a carry."""
    deal, carry_ms = turn.deal, turn.rules.timing.carry_ms
    if not deal.all_taken or deal.in_doubt:
        return False
    if at_ms > deal.taken_ms + carry_ms:
        return True
    landings, whole = _landings(turn, place)
    return whole and all(at_ms > min(it.until_ms, it.since_ms + carry_ms) for it in landings)


def _landings(turn: Turn, place: Place) -> tuple[list[Landing], bool]:
    """Its packet's, in the planned story and in each that fits. False if more may fit."""
    search = weigh(turn)
    planned = search.story_of(turn.deal.places)
    close, whole = search.within(CLOSE) if can_check(turn.rules, turn.deal) else ([], True)
    told = (story.landings.get(place) for story in (planned, *close) if story)
    return [*filter(None, told)], whole


def _check_unfinished(turn: Turn) -> None:
    deal = turn.deal
    if deal.stub is not None or (deal.packets and turn.passed(deadlines.next_packet(turn))):
        explain_broken_deal(turn)
        if not turn.deal.in_doubt:
            turn.spoil("packet-count", "The deal stopped before all of its cards were taken.")
    elif deal.packets and turn.passed(deadlines.landing(turn)):
        story = _misdeal_so_far(turn, WRONG_SO_FAR)
        # While only seats with a bet have cards, the deal may yet be played as it lies.
        if story and not set(story.packets) <= set(deal.places[:-1]):
            _spoil(turn, story)
        # The longer that something lies on a spot, the less it looks like a hand or a drink.
        turn.passed(deadlines.another_look(turn))


def _misdeal_so_far(turn: Turn, margin: int) -> Story | None:
    deal = turn.deal
    if not deal.packets or deal.hands or deal.in_doubt or not can_check(turn.rules, deal):
        return None
    search = weigh(turn)
    planned, best = search.story_of(deal.places), search.within(0).found[0]
    return best if planned and is_refuted(planned, best, margin) else None


def _spoil(turn: Turn, story: Story) -> None:
    code, what, seat = name_misdeal(turn.deal, story)
    turn.spoil(code, what, seat=seat)


def _weigh_with_antennas(turn: Turn) -> Search:
    """One that reads most of a packet, for longer than it takes to slide past, has it."""
    read: dict[int, Place] = {}
    for place in turn.deal.places[:-1] if turn.state.tags else ():
        tags = turn.state.tags.get(place.card_spot)
        if (
            not tags
            or len(tags.cards or ()) <= HAND_SIZE // 2
            or turn.state.is_closed(place.card_spot)
        ):
            continue
        packet, *others = {packet_of(turn.rules, turn.deal, card) for card in tags.cards or ()}
        if not others and turn.now_ms >= tags.at_ms + turn.rules.timing.brush_ms:
            read[packet] = place
    search = weigh(turn, read)
    if not read or search.within(0).found:
        return search
    return search.reading(weighing.packets_read(turn))


def _at_rest(turn: Turn, story: Story) -> bool:
    """Every packet has come down, and what lies there has outlasted a sleeve or is gone.

    Only time tells cards on an empty seat from a hand, or a seat passed over from a missed sensor.
    """
    landings = story.landings.values()
    last_ms = max(each.since_ms for each in landings)
    down = all(each.how not in ("missed", "in-hand") for each in landings)
    due = set(story.packets) == set(turn.deal.places)
    rested_ms = round(last_ms) + turn.rules.timing.brush_ms
    return down and due and turn.passed(max(rested_ms, deadlines.carry(turn)))
